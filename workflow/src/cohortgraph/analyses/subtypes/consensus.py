"""Find the subtypes again in resamples of the patients, and see what stays the same."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import squareform

from cohortgraph.analyses.subtypes.assignment import likeliest, members, votes
from cohortgraph.analyses.subtypes.finder import Finder
from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import about

AMBIGUOUS = (0.1, 0.9)


@dataclass(frozen=True)
class Resamples:
    """Each array is resamples by patients. Those who were not drawn are labelled as new ones."""

    drawn: Array
    labels: dict[int, Integers]  # by the number of subtypes

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        labels = {k: np.vstack([part.labels[k] for part in parts]) for k in parts[0].labels}
        return cls(np.vstack([part.drawn for part in parts]), labels)

    def consensus(self, count: int) -> Floats:
        """Of the resamples that placed both patients, the share that put them together."""
        kept = np.where(self.drawn, self.labels[count], -1)
        groups = np.hstack([members(labels, count) for labels in kept]).astype(np.float32)
        placed = (kept >= 0).astype(np.float32)
        together = groups @ groups.T
        together /= np.maximum(placed.T @ placed, 1)
        np.fill_diagonal(together, 1)
        return together

    def agreement(self, subtypes: Integers, count: int) -> float:
        """The mean adjusted Rand index of the resamples with the subtypes."""
        pairs = zip(self.labels[count], self.drawn, strict=True)
        return float(np.mean([adjusted_rand(subtypes[rows], own[rows]) for own, rows in pairs]))

    def recovery(self, subtypes: Integers, count: int) -> tuple[Floats, Floats]:
        """For each subtype: its mean Jaccard index with the most similar cluster of a resample,
        and how often one of its members who was left out was assigned to its counterpart."""
        indices, present, right, left_out = np.zeros((4, count))
        whole = members(subtypes, count)
        for labels, drawn in zip(self.labels[count], self.drawn, strict=True):
            own, drawn, away = members(labels, count), drawn & (labels >= 0), ~drawn
            shared, sizes = whole[drawn].T @ own[drawn], whole[drawn].sum(axis=0)
            either = sizes[:, None] + own[drawn].sum(axis=0) - shared
            indices += (shared / np.maximum(either, 1)).max(axis=1)
            present += sizes > 0
            _, counterparts = linear_sum_assignment(shared, maximize=True)
            right += (whole[away] * own[away][:, counterparts]).sum(axis=0)
            left_out += whole[away].sum(axis=0)
        with np.errstate(invalid="ignore"):
            return indices / present, right / left_out


@dataclass(frozen=True)
class Resampler:
    """Of those who are drawn, at most `max_refitted` are fitted. The others are assigned."""

    share: float
    seed: int
    max_refitted: int | None = None

    def sizes(self, patients: int) -> tuple[int, int]:
        """How many are drawn, and how many are fitted."""
        drawn = round(self.share * patients)
        return drawn, min(drawn, self.max_refitted or drawn)

    def notes(self, patients: int) -> list[str]:
        drawn, fitted = self.sizes(patients)
        text = (
            f"Each resample found subtypes in {fitted:,} of its {drawn:,} patients and assigned "
            "the others, so a small subtype may seem less stable than it is. To refit them all, "
            "raise `max_refitted`."
        )
        return [text] * (fitted < drawn)

    def run(
        self,
        finder: Finder,
        X: Individuals,
        counts: Sequence[int],
        numbers: Iterable[int],
        assign: bool = True,
    ) -> Resamples:
        """A resample is decided by the seed and its number, however they are split over jobs."""
        parts = []
        for number in numbers:
            generator = np.random.default_rng([self.seed, number])
            places = generator.permutation(len(X))
            drawn, fitted = (places < size for size in self.sizes(len(X)))
            with about(f"In a resample of {fitted.sum():,} of the {len(X):,} patients"):
                finder.fit(X[fitted], generator)
            nearness = finder.nearness(X[~fitted]) if assign else np.zeros((1, fitted.sum()))
            labels = {count: np.empty((1, len(X)), int) for count in sorted(counts, reverse=True)}
            for count, (own,) in labels.items():
                own[fitted] = finder.partition(count)
                own[~fitted] = likeliest(votes(nearness, own[fitted], count))
            parts.append(Resamples(drawn[None], labels))
        return Resamples.joined(parts)


def cut(consensus: Floats, count: int) -> Integers:
    """Clusters by average linkage (Monti et al. 2003)."""
    tree = linkage(1 - squareform(consensus, checks=False), "average")
    return fcluster(tree, count, "maxclust") - 1


def ambiguity(consensus: Floats) -> float:
    """The share of pairs that are neither nearly always together nor nearly always apart."""
    unclear = np.count_nonzero((consensus > AMBIGUOUS[0]) & (consensus < AMBIGUOUS[1]))
    return float(unclear / (len(consensus) * (len(consensus) - 1)))


def adjusted_rand(labels: Integers, others: Integers) -> float:
    """One for the same groups, and zero for chance. Those unassigned in either do not count.

    >>> adjusted_rand(np.array([0, 0, 1, 1, -1]), np.array([1, 1, 0, 0, 0]))
    1.0
    """
    from sklearn.metrics import adjusted_rand_score

    both = (labels >= 0) & (others >= 0)
    return float(adjusted_rand_score(labels[both], others[both])) if both.any() else np.nan


def closeness(similarity: Floats, subtypes: Integers, count: int) -> tuple[Floats, Floats]:
    """Each patient's mean similarity to the rest of their subtype, and to the nearest other."""
    groups = members(subtypes, count)
    sums = similarity @ groups.astype(similarity.dtype) - similarity.diagonal()[:, None] * groups
    means = sums / np.maximum(groups.sum(axis=0) - groups, 1)
    own = np.where(subtypes < 0, np.nan, (means * groups).sum(axis=1))
    return own, (means * (1 - groups)).max(axis=1)


def silhouettes(similarity: Floats, subtypes: Integers, count: int) -> Floats:
    own, other = closeness(similarity, subtypes, count)
    return (own - other) / np.maximum(np.maximum(own, other), np.finfo(float).tiny)
