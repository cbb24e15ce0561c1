"""Networks between patients, as the affinities that fusion takes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.node_lists import LEAST_OVERLAP, node_overlap
from cohortgraph.errors import InputError, about
from cohortgraph.features.patient_networks import PatientNetworks, has_values
from cohortgraph.networks.fusion.nemo import nemo_neighbours
from cohortgraph.networks.patients.affinity import among_all, neighbour_radii, scaled_exponential
from cohortgraph.networks.patients.similarity import (
    ScaledEuclidean,
    Similarity,
)

REMOTE = 1.2
DIFFERENT_VALUES = 10


@dataclass
class Kernel:
    """A network's distances, whatever its measure, through the scaled exponential kernel.

    A network by pathway has several parts. Whoever lacks a part has NaN in it.
    """

    network: PatientNetworks
    neighbours: int | None  # by default a sixth of those who have the part
    width: float

    def fit(self, X: Individuals) -> None:
        self.network.fit(X)
        self.radii_: list[list[float]] = [[] for _ in self.parts]
        self._strangers = np.zeros(len(self.parts), int)

    @property
    def parts(self) -> range:
        return range(len(self.network.names_))

    def among(self, part: int) -> Floats:
        """Two patients who have no variable in common count as an average pair."""
        distances = self._measure(part).distances_among()
        np.fill_diagonal(distances, 0)
        if count := np.count_nonzero(unknown := np.isnan(distances)):
            known = distances.size - count - len(distances)
            distances[unknown] = np.nansum(distances) / known if known else 1
            self._strangers[part] = count // 2
        radii = self._radii(distances, own=True)
        self.radii_[part] = radii.tolist()
        present = self.network.present(part)
        return among_all(scaled_exponential(distances, radii, radii, self.width), present, present)

    def to(self, values: Floats, part: int) -> Floats:
        """From new patients' `values` to the fitted patients."""
        has, distances = self._distances_to(values, part)
        radii = self._radii(distances, own=False)
        affinities = scaled_exponential(distances, radii, np.array(self.radii_[part]), self.width)
        return among_all(affinities, has, self.network.present(part))

    def are_remote(self, values: Floats) -> Array:
        """Whether new patients are much further from their neighbours than any fitted one was."""
        remote = np.zeros(len(values), bool)
        for part in self.parts:
            has, distances = self._distances_to(values, part)
            remote[has] |= self._radii(distances, own=False) > REMOTE * max(self.radii_[part])
        return remote

    def profile(self, X: Individuals) -> pd.DataFrame:
        """The fitted patients' measurements: neither codes of categories nor given similarities."""
        labels = self.network.labels(X)
        place = (labels["node"] + (" - " + labels["other"]).fillna("")).fillna("")
        plain = (labels["metric"] == "value") | labels["other"].notna()
        at = labels["threshold"].map(lambda value: "" if np.isnan(value) else f" at {value:g}")
        names = place.where(plain, (labels["metric"] + " " + place).str.strip()) + at
        values = pd.DataFrame(self.network.training_, X.table.index, names.tolist(), copy=False)
        return values.loc[:, self.network.are_quantities()]

    def notes(self) -> list[str]:
        text = (
            f"In {self.network.name}, {self._strangers.sum():,} pairs of patients could not be "
            "compared, for want of common values, and got the average distance."
        )
        copies = copied_rows(self.network.training_)
        copied = (
            f"In {self.network.name}, {copies:,} patients have exactly the values of another. "
            "Copies can form a stable subtype, so check for repeated or filled-in rows."
        )
        return [text] * bool(self._strangers.any()) + [copied] * bool(copies)

    def _measure(self, part: int) -> Similarity:
        return self.network.fitted(part)

    def _distances_to(self, values: Floats, part: int) -> tuple[Array, Floats]:
        has = has_values(values := values[:, self.network.members(part)])
        return has, self._measure(part).distances_to(values[has])

    def _radii(self, distances: Floats, own: bool) -> Floats:
        with about(f"The network {self.network.name!r}"):
            neighbours = self.neighbours or nemo_neighbours(distances.shape[1])
            return neighbour_radii(distances, neighbours, own)


@dataclass
class RankedKernel(Kernel):
    """For weighted SNF: each variable counts by its rank and its spread."""

    ranking: Callable[[], pd.DataFrame]
    share: float
    _ranks: Floats | None = None

    def fit(self, X: Individuals) -> None:
        super().fit(X)
        with about(f"The ranking of {self.network.name!r}"):
            if self._ranks is None:
                self._ranks = self._read(self.network.labels(X)["node"])
            self.weights_ = ranked_weights(self.network.training_, self._ranks, self.share)

    def notes(self) -> list[str]:
        count = 0 if self._ranks is None else int(np.isnan(self._ranks).sum())
        text = f"{count:,} variables of {self.network.name} have no rank, and got the lowest."
        return [*super().notes(), *[text] * bool(count)]

    def _read(self, nodes: pd.Series) -> Floats:
        if (table := self.ranking()).shape[1] > 1:
            raise InputError(f"It has {table.shape[1]} columns. Name one under `scores`.")
        ranks = table.iloc[:, 0].dropna()
        node_overlap(nodes.tolist(), set(ranks.index), LEAST_OVERLAP)
        return ranks.reindex(nodes).to_numpy(float)

    def _measure(self, part: int) -> Similarity:
        cast(ScaledEuclidean, self.network.measure).weights = self.weights_
        return super()._measure(part)


def ranked_weights(values: Floats, ranks: Floats, share: float = 0.8) -> Floats:
    """Each variable's part of the ranks, mixed with its part of the median absolute deviations.

    Higher ranks weigh more, and one that is NaN counts as the lowest (Xu et al. 2016).

    >>> ranked_weights(np.array([[0.0, 0], [1, 3], [2, 6]]), np.array([3.0, 1]), 0.5).tolist()
    [0.5, 0.5]
    """
    ranks = np.where(np.isnan(ranks), np.nanmin(ranks), ranks)
    if ranks.min() < 0 or not ranks.any():
        raise InputError("Its scores are weights, so none may be negative, and not all zero.")
    table = pd.DataFrame(values)
    deviations = (table - table.median()).abs().median().fillna(0).to_numpy()
    return share * ranks / ranks.sum() + (1 - share) * deviations / (deviations.sum() or 1)


def copied_rows(values: Floats) -> int:
    """How many rows equal another, of those with too many different values for that to be chance.

    >>> copied_rows(np.array([range(20), range(20), [1] * 20, [1] * 20]))
    2
    """
    varied = (np.diff(np.sort(values), axis=1) > 0).sum(axis=1) >= DIFFERENT_VALUES
    rows = Counter(row.tobytes() for row in values[varied])
    return sum(count for count in rows.values() if count > 1)
