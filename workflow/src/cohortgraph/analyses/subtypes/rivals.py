"""Two ways to group patients on several layers that fuse no networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cohortgraph.analyses.subtypes.finder import Finder, Spectral
from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.networks.fusion.nemo import nemo_neighbours
from cohortgraph.networks.patients.similarity import ScaledEuclidean
from cohortgraph.networks.standardise import z_scores

MOST_STEPS = 200
LEAST_NOISE = 0.01  # of a variable's variance, or one factor would copy a duplicated variable


def _side_by_side(profiles: Sequence[pd.DataFrame], X: Individuals) -> Floats:
    return np.hstack([each.loc[X.ids].to_numpy() for each in profiles])


def _lacking(profiles: Sequence[pd.DataFrame], X: Individuals) -> pd.DataFrame:
    return pd.DataFrame([each.loc[X.ids].isna().all(axis="columns") for each in profiles])


@dataclass
class Concatenation(Spectral):
    """One network from all standardised variables, of the patients who have every layer."""

    layers: Sequence[pd.DataFrame]
    neighbours: int | None

    def unusable(self, X: Individuals) -> pd.Series:
        return pd.Series("lacks a layer", X.table.index[_lacking(self.layers, X).any()])

    def fit(self, X: Individuals, generator: np.random.Generator | None = None) -> Self:
        measure = ScaledEuclidean(self.neighbours or nemo_neighbours(len(X)))
        self._cluster(np.nan_to_num(measure.fit(_side_by_side(self.layers, X)).among()))
        return self


@dataclass
class JointFactors(Finder):
    """k-means on k - 1 factors that all layers share, as in iCluster without its penalty."""

    layers: Sequence[pd.DataFrame]

    def unusable(self, X: Individuals) -> pd.Series:
        return pd.Series("lacks all layers", X.table.index[_lacking(self.layers, X).all()])

    def fit(self, X: Individuals, generator: np.random.Generator | None = None) -> Self:
        self._values = _side_by_side(self.layers, X)
        return self

    def partition(self, count: int) -> Integers:
        from sklearn.cluster import KMeans

        scores = factor_scores(self._values, count - 1)
        return KMeans(count, n_init=10, random_state=0).fit_predict(scores)


def factor_scores(values: Floats, factors: int, tolerance: float = 1e-4) -> Floats:
    """Each patient's expected factors, from a factor analysis of the standardised variables.

    It is fitted by EM to the cells that are known, so nothing stands in for a missing one.
    """
    from sklearn.utils.extmath import randomized_svd

    values = z_scores(values)
    values = values[:, ~np.isnan(values).all(axis=0)]
    known, values = 1.0 - np.isnan(values), np.nan_to_num(values)  # zeros drop out of the sums
    _, sizes, right = randomized_svd(values, factors, random_state=0)
    factors = len(sizes)
    loadings, noise = right.T * sizes / np.sqrt(len(values)), np.full(values.shape[1], 0.5)
    counts, scores = known.sum(axis=0), np.zeros((len(values), factors))

    def summed(weights: Floats, matrices: Floats) -> Floats:
        return (weights @ matrices.reshape(len(matrices), -1)).reshape(-1, factors, factors)

    for _ in range(MOST_STEPS):
        scaled = loadings / noise[:, None]
        doubt = np.linalg.inv(
            np.eye(factors) + summed(known, scaled[:, None] * loadings[..., None])
        )
        before, scores = scores, np.einsum("ikl,il->ik", doubt, values @ scaled)
        if np.abs(scores - before).max() < tolerance:
            break
        moments, cross = doubt + scores[:, None] * scores[..., None], values.T @ scores
        loadings = np.linalg.solve(summed(known.T, moments), cross[..., None])[..., 0]
        noise = np.maximum(1 - (loadings * cross).sum(axis=1) / counts, LEAST_NOISE)
        # Rescaling the factors to unit variance at each step (parameter expansion) is what
        # makes EM converge in tens of steps rather than thousands.
        variances, axes = np.linalg.eigh(moments.mean(axis=0))
        loadings = loadings @ (axes * np.sqrt(variances)) @ axes.T
    return scores
