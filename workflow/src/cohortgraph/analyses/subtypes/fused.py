"""Subtypes as the spectral clusters of fused networks between patients."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from cohortgraph.analyses.subtypes.finder import Finder, Spectral
from cohortgraph.analyses.subtypes.kernels import Kernel
from cohortgraph.analyses.subtypes.rivals import Concatenation, JointFactors
from cohortgraph.analyses.subtypes.separation import separation_p_value
from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError, listing
from cohortgraph.limits import require_memory
from cohortgraph.networks.fusion.inputs import Fusion
from cohortgraph.networks.fusion.nemo import nemo_neighbours
from cohortgraph.networks.patients.affinity import nearest_shares


@dataclass
class Fused(Spectral):
    kernels: Sequence[Kernel]
    fusion: Fusion
    neighbours: int | None  # who vote on a new patient, in each network
    takes_missing_layers: bool = False
    favours_more: bool = False  # NEMO multiplies each gap by its number of subtypes

    def fit(self, X: Individuals, generator: np.random.Generator | None = None) -> Self:
        for kernel in self.kernels:
            kernel.fit(X)
        count = sum(len(kernel.parts) for kernel in self.kernels)
        require_memory(
            8 * len(X) ** 2 * (2 * count + 1),
            f"Fusing {count:,} networks of {len(X):,} patients",
            "Use fewer networks, or choose a part of the patients with `where`.",
        )
        affinities = [kernel.among(part) for kernel in self.kernels for part in kernel.parts]
        self._cluster(self.fusion(affinities) if count > 1 else affinities[0])
        return self

    def criterion(self, counts: Sequence[int]) -> Floats:
        return super().criterion(counts) * np.power(counts, self.favours_more)

    def nearness(self, X: Individuals) -> Floats:
        """Each network that a new patient has gives one vote, shared among their neighbours.

        A network that knows nothing would vote for the largest subtype, and many such would
        outvote one that knows. So what chance would give is taken from all votes but one.
        """
        total, chance = np.zeros((2, len(X), len(self.kernels[0].network.training_)))
        for kernel in self.kernels:
            values = kernel.network.values(X)
            for part in kernel.parts:
                present = kernel.network.present(part)
                neighbours = self.neighbours or nemo_neighbours(present.sum())
                shares = nearest_shares(kernel.to(values, part), neighbours)
                total += shares
                chance += np.outer(shares.sum(axis=1), present / present.sum())
        cast = np.maximum(total.sum(axis=1, keepdims=True), 1)
        return total - chance * (1 - 1 / cast)

    def doubts(self, X: Individuals) -> Iterable[tuple[str, str]]:
        for kernel in self.kernels:
            text = (
                f"In {kernel.network.name} they are far from all who define the subtypes. Check "
                "that it was measured and scaled alike."
            )
            remote = kernel.are_remote(kernel.network.values(X))
            yield from ((person, text) for person in X.table.index[remote])

    def separation(self, X: Individuals, labels: Integers) -> float:
        return separation_p_value(list(self.profiles(X).values()), labels)

    def unusable(self, X: Individuals) -> pd.Series:
        for kernel in self.kernels:
            kernel.fit(X)
        has = pd.concat(
            [
                pd.Series(kernel.network.present(part), X.ids, name=kernel.network.names_[part])
                for kernel in self.kernels
                for part in kernel.parts
            ],
            axis="columns",
        )
        if self.takes_missing_layers:
            _require_overlap(has)
        lacking = ~(has.any if self.takes_missing_layers else has.all)(axis="columns")
        return "no values for the network " + has[lacking].idxmin(axis="columns").astype("str")

    def rivals(self, X: Individuals) -> Mapping[str, Finder]:
        if len(self.kernels) < 2:
            return {}
        found: dict[str, Finder] = {
            f"{kernel.network.name} alone": replace(self, kernels=[deepcopy(kernel)])
            for kernel in self.kernels
        }
        if len(profiles := list(self.profiles(X).values())) > 1:
            found["concatenation"] = Concatenation(profiles, self.neighbours)
            found["joint factors"] = JointFactors(profiles)
        return found

    def profiles(self, X: Individuals) -> Mapping[str, pd.DataFrame]:
        every = {kernel.network.name: kernel.profile(X) for kernel in self.kernels}
        return {name: values for name, values in every.items() if values.shape[1]}

    def tables(self, X: Individuals, subtypes: pd.Series) -> Iterable[tuple[str, pd.DataFrame]]:
        for kernel in self.kernels:
            yield "networks", kernel.network.checks()

    def notes(self, X: Individuals) -> list[str]:
        return [note for kernel in self.kernels for note in kernel.notes()]


def _require_overlap(has: pd.DataFrame) -> None:
    """`has` is patients by networks. Without someone in both, two networks cannot be matched."""
    has = has.loc[:, has.any()]
    count, sides = connected_components(has.T.to_numpy(float) @ has.to_numpy(float))
    if count > 1:
        raise InputError(
            f"Nobody who has {listing(has.columns[sides == 0])} also has "
            f"{listing(has.columns[sides > 0])}, so their patients cannot be compared. Find "
            "subtypes in each set of layers apart."
        )
