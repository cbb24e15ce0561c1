"""Network-based stratification (Hofree et al. 2013), on mutations or, as NetBag, on expression."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from cohortgraph.analyses.subtypes.finder import UNASSIGNED, Finder
from cohortgraph.analyses.subtypes.genes.diffused import OnNetwork
from cohortgraph.analyses.subtypes.genes.smooth_factors import random_start, smooth_factors
from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError
from cohortgraph.graph.diffusion.influence import influence_neighbours
from cohortgraph.networks.standardise import mean_ranks


def mean_quantiles(profiles: Floats) -> Floats:
    return np.asarray(np.sort(profiles, axis=1).mean(axis=0))


def with_quantiles(profiles: Floats, quantiles: Floats) -> Floats:
    """Each row takes these values in its own order. Ties take that of their mean rank, floored."""
    return np.asarray(quantiles[mean_ranks(profiles.T).T.astype(int) - 1])


@dataclass(kw_only=True)
class Stratification(OnNetwork):
    """Diffuse, give all patients the same quantiles, and factorise."""

    gene_share: float
    neighbours: int
    penalty: float
    rounds: int
    seed: int

    def prepare(self, like: Finder | None = None) -> None:
        super().prepare()
        self._graph: sparse.csr_array = (
            like._graph
            if isinstance(like, Stratification) and like.neighbours == self.neighbours
            else influence_neighbours(self.network.interactome.either_way, self.neighbours)
        )

    def fit(self, X: Individuals, generator: np.random.Generator | None = None) -> Self:
        self.calls.fit(X, self.layer)
        seeds = self._seeds(X)
        if generator:
            seeds[generator.permutation(len(seeds)) >= self.gene_share * len(seeds)] = 0
        self._start = int(generator.integers(1 << 32)) if generator else self.seed
        self._seeded, heat = np.asarray(seeds.any(axis=0)), self._spread(seeds)
        if not self._seeded.any():
            raise InputError("No patient has a seed among the drawn genes. Raise `gene_share`.")
        self.quantiles_ = mean_quantiles(heat[self._seeded])
        profiles = self._profiles(X, heat)
        self.neighbourhood.fit(profiles)
        self._values = np.ascontiguousarray(profiles[self._seeded].T)
        return self

    def partition(self, count: int) -> Integers:
        start = random_start(self._values, count, np.random.default_rng([self._start, count]))
        _, loadings = smooth_factors(self._values, self._graph, start, self.penalty, self.rounds)
        labels = np.full(len(self._seeded), UNASSIGNED)
        labels[self._seeded] = loadings.argmax(axis=0)
        return labels

    def rivals(self, X: Individuals) -> Mapping[str, Finder]:
        plain = replace(self, diffusion=None, penalty=0, calls=copy(self.calls))
        plain.prepare(self)
        return {"the same with no network": plain, **super().rivals(X)}

    def _profiles(self, X: Individuals, heat: Floats) -> Floats:
        return with_quantiles(heat, self.quantiles_) if self.diffusion else heat
