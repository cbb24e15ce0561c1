"""Choose the subtypes, and set them beside what other methods and settings would give."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cohortgraph.analyses.sample import FEWEST_INDIVIDUALS, Sample
from cohortgraph.analyses.subtypes import consensus, pictures
from cohortgraph.analyses.subtypes.assignment import numbered
from cohortgraph.analyses.subtypes.consensus import Resampler, Resamples, adjusted_rand
from cohortgraph.analyses.subtypes.finder import UNASSIGNED, Finder
from cohortgraph.analyses.subtypes.outcome_tests import Contrast
from cohortgraph.arrays import Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError
from cohortgraph.networks.patients.spectral import by_falling_size

RIVAL_RESAMPLES = 10
FINER_AGREEMENT, FINER_LEVEL = 0.9, 0.01

Tables = Iterator[tuple[str, pd.DataFrame]]


@dataclass
class Discovery:
    """The outcome, in `sample`, is only ever tested. It decides nothing."""

    finder: Finder
    X: Individuals
    resamples: Resamples
    by_consensus: bool
    sample: Sample | None
    partitions: dict[int, Integers] = field(init=False)

    def __post_init__(self) -> None:
        self.finder.fit(self.X)
        self.counts, self.partitions = sorted(self.resamples.labels), {}
        self.adjustments, ambiguity = self.finder.adjustments(self.X), {}
        for count in reversed(self.counts):
            together = self.resamples.consensus(count)
            found = (
                consensus.cut(together, count)
                if self.by_consensus
                else self.finder.partition(count)
            )
            self.partitions[count] = by_falling_size(found)
            ambiguity[count] = consensus.ambiguity(together)
        self.numbers = pd.DataFrame({"ambiguity": ambiguity}).sort_index().rename_axis("number")
        criterion = self.finder.criterion(self.counts)
        self.numbers["criterion"] = np.nan if criterion is None else criterion
        scores = -self.numbers["ambiguity"] if criterion is None else self.numbers["criterion"]
        self.count = int(scores.idxmax())
        for count in self.counts:
            if count > self.count and self._splits_into(count):
                self.count = count
        self.labels = self.partitions[self.count]
        self.subtypes = numbered(self.labels, self.X.table.index)
        if self.labels.max() < 1:
            raise InputError("All patients fell into one group, so there are no subtypes to show.")

    def _splits_into(self, count: int) -> bool:
        """The largest gap overlooks subtypes where another stands further apart than they do.

        A continuum also splits stably, so the new parts must be separate groups as well.
        """
        coarse, fine = self.partitions[self.count], self.partitions[count]
        if self.resamples.agreement(fine, count) < FINER_AGREEMENT:
            return False
        counts = pd.crosstab(fine[fine >= 0], coarse[fine >= 0])
        families = counts.sum(axis="columns").groupby(counts.idxmax(axis="columns"))
        split = [sizes for _, sizes in families if len(sizes) > 1]
        if not split or min(map(min, split)) < FEWEST_INDIVIDUALS:
            return False
        parts = (np.where(np.isin(fine, sizes.index), fine, UNASSIGNED) for sizes in split)
        return all(self.finder.separation(self.X, labels) <= FINER_LEVEL for labels in parts)

    def tables(self) -> Tables:
        together = self.resamples.consensus(self.count)
        similarity = self.finder.similarity()
        similarity = together if similarity is None else similarity
        widths = consensus.silhouettes(similarity, self.labels, self.count)
        patients = self.subtypes.to_frame().assign(
            consensus=consensus.closeness(together, self.labels, self.count)[0], silhouette=widths
        )
        layers = self.X.layers.values()
        patients["layers"] = [sum(i in each.arrays for each in layers) for i in patients.index]
        patients[["x", "y"]] = pictures.layout(similarity)
        yield "subtypes", patients.reset_index()
        groups = patients.groupby("subtype").agg(
            individuals=("x", "size"),
            consensus=("consensus", "mean"),
            silhouette=("silhouette", "mean"),
        )
        stability, reassigned = self.resamples.recovery(self.labels, self.count)
        groups = groups.assign(
            stability=stability[: len(groups)], reassigned=reassigned[: len(groups)]
        )
        yield "groups", groups.reset_index()
        edges, ids = pictures.strongest_edges(similarity), self.X.table.index
        ends = {"id": ids[edges.row], "other": ids[edges.col]}
        yield "network", pd.DataFrame(ends | {"weight": edges.data})
        order = np.lexsort((-widths, self.labels, self.labels < 0))
        name = "consensus_map" if similarity is together else "heat_map"
        yield name, pictures.heat_map(similarity, order)
        rows = [
            self._compared(self.partitions[count])
            | {"stability": self.resamples.agreement(self.partitions[count], count)}
            for count in self.counts
        ]
        numbers = self.numbers.reset_index().join(pd.DataFrame(rows))
        yield "numbers", numbers.assign(chosen=numbers["number"] == self.count)
        if not np.isnan(p_value := self.finder.separation(self.X, self.labels)):
            yield "separation", pd.DataFrame({"p_value": [p_value]})

    def comparisons(self, name: str, resampler: Resampler) -> Tables:
        """Each rival gets the same number of subtypes, and the patients that it can take."""
        own = {"stability": self.resamples.agreement(self.labels, self.count)}
        rows = [{"method": name} | self._compared(self.labels) | own]
        for label, rival in self.finder.rivals(self.X).items():
            try:
                labels, X = self._found_by(rival)
                again = resampler.run(rival, X, [self.count], range(RIVAL_RESAMPLES), assign=False)
            except InputError as error:
                yield note(f"There is no comparison with {label}. {error}")
                continue
            stability = again.agreement(labels[self.X.table.index.isin(X.ids)], self.count)
            rows.append({"method": label} | self._compared(labels) | {"stability": stability})
        yield "comparisons", pd.DataFrame(rows)

    def sensitivity(self, variants: Iterator[tuple[str, Finder]]) -> Tables:
        """Other settings, each fitted once to everyone."""
        for label, finder in variants:
            try:
                labels, _ = self._found_by(finder)
            except InputError as error:
                yield note(f"The setting {label} could not be tried. {error}")
                continue
            scores = finder.criterion(self.counts)
            number = np.nan if scores is None else self.counts[scores.argmax()]
            row = {"setting": label, "number": number} | self._compared(labels)
            yield "sensitivity", pd.DataFrame([row])

    def _found_by(self, finder: Finder) -> tuple[Integers, Individuals]:
        usable = ~self.X.table.index.isin(finder.unusable(self.X).index)
        if usable.sum() < max(FEWEST_INDIVIDUALS, 2 * self.counts[-1]):
            raise InputError(f"Only {usable.sum()} patients have what it needs.")
        labels = np.full(len(self.X), UNASSIGNED)
        labels[usable] = by_falling_size(finder.fit(self.X[usable]).partition(self.count))
        return labels, self.X[usable]

    def _compared(self, labels: Integers) -> dict[str, object]:
        sizes = np.bincount(labels[labels >= 0], minlength=1)
        row: dict[str, object] = {
            "individuals": sizes.sum(),
            "smallest": sizes.min(),
            "agreement": adjusted_rand(labels, self.labels),
        }
        if self.sample and sizes.any():
            subtypes = numbered(labels, self.X.table.index)
            row |= Contrast.of(self.sample, subtypes, self.adjustments).p_values()
        return row


def note(text: str) -> tuple[str, pd.DataFrame]:
    return "notes", pd.DataFrame({"note": [text]})
