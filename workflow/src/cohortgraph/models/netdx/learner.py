"""netDx's scores (Pai et al. 2019), for every kind of outcome."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from cohortgraph.arrays import Floats, Integers
from cohortgraph.graph.diffusion.genemania import NetworkStack, propagate_labels
from cohortgraph.limits import require_memory
from cohortgraph.models.design import Design, Learner
from cohortgraph.models.families import Family
from cohortgraph.models.netdx.edges import Similarities, Sparsified, attached

USUAL_NEIGHBOURS = 5, 50
BYTES_AN_EDGE = 20


def class_labels(outcome: Family) -> Floats:
    """Patients by classes, centred; those above zero are in the class.

    They are the residuals of a model without predictors, which for classes is GeneMANIA's own
    coding. A number or a time has two graded classes, below and above what is expected.
    """
    labels = outcome.residuals()
    labels[np.abs(labels) < 1e-12 * np.abs(labels).max()] = 0
    return np.hstack([-labels, labels]) if outcome.width == 1 else labels


def network_scores(stack: NetworkStack, labels: Floats, queries: int, seed: int) -> Integers:
    """In how many queries each network gets a weight. Each query omits a part of the class."""
    inside = labels > 0
    members = np.random.default_rng(seed).permutation(np.flatnonzero(inside))
    asked = np.repeat(inside[:, None], queries, axis=1)
    if len(members) > 1:
        turns = np.arange(max(len(members), queries))
        asked[members[turns % len(members)], turns % queries] = False
    relabelled = np.where(asked == inside[:, None], labels[:, None], labels[~inside].mean())
    return np.count_nonzero(stack.coefficients(asked, relabelled, signs_only=True), axis=1)


class LabelPropagation(Learner):
    """A design's one column holds each patient's place among the `similarities`."""

    needs_calibration = True
    holds_individuals = True

    def __init__(
        self,
        similarities: Callable[[], Similarities],
        neighbours: Sequence[int],
        min_scores: Sequence[int],
        smoothings: Sequence[float],
        queries: int,
        seed: int,
    ) -> None:
        self.similarities = similarities
        self.neighbours = neighbours
        self.min_scores = min_scores
        self.smoothings = smoothings
        self.queries = queries
        self.seed = seed

    def candidate_count(self) -> int:
        return len(self._candidates())

    def fit(self, design: Design, outcome: Family, candidate: int) -> None:
        next(self._each_fit(design, outcome, [self._candidates()[candidate]]))

    def path(self, train: Design, outcome: Family, test: Design) -> Floats:
        rows = partial(self.similarities().among, rows=_places(test), columns=_places(train))
        fits = self._each_fit(train, outcome, self._candidates())
        return np.array([self.scores(self.pulls(rows).sum(axis=0)) for _ in fits])

    def choices(self) -> list[dict[str, Any]]:
        settings = {
            "neighbours": self.neighbours_,
            "lowest score": self.min_score_,
            "smoothing": self.smoothing_,
            "networks used": len(self.used_),
        }
        return [{"setting": setting, "value": value} for setting, value in settings.items()]

    def edges(self, rows: Callable[[Integers], Floats]) -> Iterator[tuple[Integers, Floats]]:
        """Some places in `used_`, with those networks' edges from new to training patients."""
        for places in self.similarities().blocks(np.arange(len(self.used_))):
            frozen = self.weakest_[places], self.degrees_[places]
            yield places, attached(rows(self.used_[places]), self.neighbours_, *frozen)

    def pulls(self, rows: Callable[[Integers], Floats]) -> Floats:
        """Used networks by new patients by classes: the summed neighbours' values, and weights."""
        parts = [
            np.stack(np.broadcast_arrays(edges @ self.spread_, edges.sum(2, keepdims=True)), -1)
            * self.weights_[places, None, :, None]
            for places, edges in self.edges(rows)
        ]
        return np.concatenate(parts)

    def scores(self, pulls: Floats) -> Floats:
        """A new patient's row of (I + smoothing L) f = y, where its own label is the average."""
        values = pulls[..., 0] / (1 / self.smoothing_ + pulls[..., 1])
        return np.diff(values, axis=-1) if self.is_two_sided_ else values

    def _candidates(self) -> list[tuple[int, int, float]]:
        return list(product(self.neighbours or [0], self.min_scores, self.smoothings))

    def _each_fit(
        self, design: Design, outcome: Family, candidates: Sequence[tuple[int, int, float]]
    ) -> Iterator[None]:
        """Be fitted as each candidate in turn, and redo only what its settings change."""
        self.labels_, self.is_two_sided_ = class_labels(outcome), outcome.width == 1
        before: tuple[int, ...] = ()
        for neighbours, self.min_score_, self.smoothing_ in candidates:
            if before[:1] != (neighbours,):
                networks = self._score(_places(design), neighbours)
            if before != (neighbours, self.min_score_):
                combined = self._weigh(networks)
            before = neighbours, self.min_score_
            spread = map(
                partial(propagate_labels, smoothing=self.smoothing_), combined, self.labels_.T
            )
            self.spread_ = np.column_stack(list(spread))
            yield

    def _score(self, patients: Integers, neighbours: int) -> Sparsified:
        usual = np.clip((self.labels_ > 0).sum(axis=0).min(), *USUAL_NEIGHBOURS)
        self.neighbours_, similarities = neighbours or int(usual), self.similarities()
        require_memory(
            BYTES_AN_EDGE * len(similarities.places) * len(patients) * self.neighbours_,
            f"{len(similarities.places):,} networks of {len(patients):,} patients",
            "Lower `neighbours`, or use fewer pathways or variables.",
        )
        blocks = (similarities.among(each, patients, patients) for each in similarities.blocks())
        networks = Sparsified.of(blocks, self.neighbours_)
        self.scores_ = np.column_stack(
            [network_scores(networks.stack, own, self.queries, self.seed) for own in self.labels_.T]
        )
        return networks

    def _weigh(self, networks: Sparsified) -> list[Any]:
        """If no network reaches the lowest score, a class takes those that come nearest."""
        weights = np.zeros(self.scores_.shape)
        for own, scores, labels in zip(weights.T, self.scores_.T, self.labels_.T, strict=True):
            kept = np.flatnonzero(scores >= min(self.min_score_, scores.max()))
            own[kept] = networks.stack.only(kept).weights(labels > 0, labels)
        self.used_ = used = np.flatnonzero(weights.any(axis=1))
        self.weights_ = weights[used]
        self.weakest_, self.degrees_ = networks.weakest[used], networks.degrees[used]
        return [networks.stack.combined(own) for own in weights.T]


def _places(design: Design) -> Integers:
    return design.values[:, 0].astype(np.intp)
