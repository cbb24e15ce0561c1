"""Subtyping by ranked factorisation (Le Van et al. 2016), of mutations and expression together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, ward

from cohortgraph.analyses.subtypes.assignment import members
from cohortgraph.analyses.subtypes.finder import UNASSIGNED
from cohortgraph.analyses.subtypes.genes.diffused import OnNetwork, table_of
from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.data.batches import require_same_nodes
from cohortgraph.data.individuals import Individuals
from cohortgraph.networks.standardise import mean_ranks

MOST_ROUNDS = 100


def best_cover(gains: Floats, given: Array, allowed: Array | None = None) -> Array:
    """For each row, the set of factors whose columns hold most of its `gains`, each counted once.

    `given` is columns by factors, and `allowed` and the result are rows by factors. All sets are
    tried; of equally good ones, the smallest wins.

    >>> best_cover(np.array([[3, -1, -1.0]]), np.array([[1, 0], [1, 1], [0, 1]])).tolist()
    [[True, False]]
    """
    bits = 1 << np.arange(given.shape[1])
    sets = np.argsort(np.bitwise_count(np.arange(2 * bits[-1])), kind="stable")
    patterns, group = np.unique(given @ bits, return_inverse=True)
    sums = gains @ members(group, len(patterns))
    scores = sums @ (patterns[:, None] & sets > 0)
    if allowed is not None:
        scores[sets & ~(allowed @ bits)[:, None] > 0] = -np.inf
    return np.asarray(sets[scores.round(6).argmax(axis=1), None] & bits > 0)


def ranked_factors(
    gains: Floats, carriers: Floats, fewest: int, start: Array
) -> tuple[Array, Array]:
    """Features by factors, and patients by factors, that cover the most of the `gains`.

    `gains` are features by patients. The first rows are those of `carriers`: such a gene joins a
    factor only if `fewest` of its patients carry a mutation in it.
    """
    patients, allowed = start, np.ones((len(gains), start.shape[1]), bool)
    for _ in range(MOST_ROUNDS):
        allowed[: len(carriers)] = carriers @ patients >= fewest
        features = best_cover(gains, patients, allowed)
        before, patients = patients, best_cover(gains.T, features)
        if np.array_equal(before, patients):
            break
    return features, patients


@dataclass(kw_only=True)
class RankedFactorisation(OnNetwork):
    """A patient may belong to several factors, and takes the subtype of that which gains most."""

    expression: str
    mutation_rank: float
    expression_rank: float
    expression_weight: float
    fewest_carriers: int

    holds_individuals = True

    def fit(self, X: Individuals, generator: np.random.Generator | None = None) -> Self:
        self.calls.fit(X, self.layer)
        self.measured_ = X.variables(self.expression)
        self.ordered_ = np.sort(X.layers[self.expression].matrix(X.ids).T, axis=1)
        seeds = self._seeds(X)
        profiles = self._profiles(X, self._spread(seeds))
        self.neighbourhood.fit(profiles)
        self._tree, self._carriers = ward(self.neighbourhood.scores_), 1.0 * (seeds != 0)
        genes = len(seeds)
        self._gains = np.vstack(
            [
                (profiles.T[:genes] - self.mutation_rank) * genes,
                (profiles.T[genes:] - self.expression_rank) * len(X) * self.expression_weight,
            ]
        )
        return self

    def partition(self, count: int) -> Integers:
        features, patients = self._factors(fcluster(self._tree, count, "maxclust") - 1, count)
        gains = np.where(patients, self._gains.T @ features, -np.inf)
        return np.where(patients.any(axis=1), gains.argmax(axis=1), UNASSIGNED)

    def profiles(self, X: Individuals) -> Mapping[str, pd.DataFrame]:
        return {**super().profiles(X), self.expression: table_of(X, self.expression)}

    def tables(self, X: Individuals, subtypes: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
        """The factors, fitted on from the subtypes so that they bear their numbers."""
        yield from super().tables(X, subtypes)
        labels = subtypes.fillna(0).to_numpy(int) - 1
        features, patients = self._factors(labels, labels.max() + 1)
        factor, row = np.nonzero(features.T)
        genes = self.network.interactome.genes
        layers = np.where(row < len(genes), self.layer, self.expression)
        names = np.array([*genes, *self.measured_])[row]
        yield "factor_genes", pd.DataFrame({"subtype": factor + 1, "layer": layers, "gene": names})
        row, factor = np.nonzero(patients)
        yield "memberships", pd.DataFrame({"id": X.table.index[row], "subtype": factor + 1})

    def _factors(self, labels: Integers, count: int) -> tuple[Array, Array]:
        start = members(labels, count) > 0
        return ranked_factors(self._gains, self._carriers, self.fewest_carriers, start)

    def _profiles(self, X: Individuals, heat: Floats) -> Floats:
        """Ranks up to 1: of genes within a patient, then of the patient among the fitted ones."""
        found = X.variables(self.expression)
        require_same_nodes(found, f"the layer {self.expression!r}", self.measured_, "the model")
        values = X.layers[self.expression].matrix(X.ids).T
        doubled = [
            np.searchsorted(known, new) + np.searchsorted(known, new, "right") + 1
            for known, new in zip(self.ordered_, values, strict=True)
        ]
        counts = np.maximum((~np.isnan(self.ordered_)).sum(axis=1, keepdims=True), 1)
        among = np.where(np.isnan(values), 0.5, np.array(doubled) / (2 * counts))
        return np.hstack([mean_ranks(heat.T).T / heat.shape[1], among.T])
