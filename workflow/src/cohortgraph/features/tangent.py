"""Edges in the tangent space at the training individuals' mean (Varoquaux et al. 2010)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError
from cohortgraph.features.labels import edge_labels
from cohortgraph.features.sources import FeatureSource
from cohortgraph.graph.edges import edge_places
from cohortgraph.networks.base import for_each
from cohortgraph.networks.correlation import shrunk_matrix
from cohortgraph.networks.individual.pairs import Pairs
from cohortgraph.networks.observations import (
    TOO_FEW,
    labelled,
    of_usable,
    require_same_columns,
)

MOST_STEPS = 50


@dataclass
class TangentEdges(FeatureSource):
    """The logarithm of each shrunk correlation matrix, whitened by the geometric mean."""

    layer: str
    tolerance: float = 0.05

    def learn(self, X: Individuals) -> None:
        self.mean_ = geometric_mean(list(for_each(X, self.layer, _shrunk)), self.tolerance)

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        return edge_labels(variables, "tangent")

    def rows(self, X: Individuals, trained: bool = False) -> Iterator[Floats]:
        return _projected(for_each(X, self.layer, _shrunk), self.mean_)


def tangent(group: Sequence[Any], *, new: Sequence[Any] | None = None) -> Any:
    """Tangent edges of each table of time points by nodes in `group`, as individuals by edges.

    With `new`, of each of those instead, at the mean that `group` alone decides. The edges are
    the upper triangle, row by row. Data frames keep their labels.
    """
    require_same_columns(group, new)
    matrices = [np.asarray(labelled(_shrunk)(each)) for each in group]
    mean = geometric_mean(matrices, TangentEdges.tolerance)
    scored = matrices if new is None else (np.asarray(labelled(_shrunk)(each)) for each in new)
    pairs = Pairs()
    pairs.learn(list(pd.DataFrame(group[0]).columns))
    rows = np.reshape(list(_projected(scored, mean)), (-1, pairs.ends().shape[1]))
    if isinstance(group[0], pd.DataFrame):
        return pd.DataFrame(rows, columns=pairs.index(group[0].columns))
    return rows


def _projected(matrices: Iterable[Floats], mean: Floats) -> Iterator[Floats]:
    whitener = _apply(lambda values: values**-0.5, mean)
    edges = edge_places(len(whitener))
    for matrix in matrices:
        yield np.where(np.isnan(matrix), np.nan, _logarithm(matrix, mean, whitener))[edges]


def _shrunk(observations: Floats) -> Floats:
    """Ledoit and Wolf's estimate on standardised series; NaN for constant or empty nodes."""
    return of_usable(lambda part: shrunk_matrix(part, "ledoit_wolf"), observations)


def geometric_mean(matrices: list[Floats], tolerance: float) -> Floats:
    """The matrix at which the logarithms average to zero.

    Gradient descent in a frame that moves with the mean. It ends with the step from a gradient
    below `tolerance` (spectral norm), which leaves about a tenth of that.
    """
    root, previous, step = _first_root(matrices), None, 1.0
    identity = np.eye(len(root))
    for _ in range(MOST_STEPS):
        mean, whitener = root @ root.T, np.linalg.inv(root)
        gradient, spread = np.zeros_like(mean), 0.0
        for matrix in matrices:
            logarithm = _logarithm(matrix, mean, whitener)
            gradient += logarithm / len(matrices)
            spread += np.vdot(logarithm, logarithm) / (len(matrices) * len(root))
        scale = np.trace(gradient) / len(root) * identity  # a full step settles this part
        shape = gradient - scale
        if previous is None:  # the inverse of the mean curvature
            step = (1 + spread / 3) ** -0.5
        elif change := abs(np.vdot(previous, previous - shape)):  # Barzilai and Borwein's
            step = float(np.clip(step * np.vdot(previous, previous) / change, 0.05, 2))
        root, previous = root @ _apply(np.exp, (scale + step * shape) / 2), shape
        if np.linalg.norm(gradient, 2) < tolerance:
            return root @ root.T
    raise InputError(
        f"The mean of the tangent features did not converge in {MOST_STEPS} steps. Leave out "
        f"nodes that repeat others with the layer's `columns`. {TOO_FEW}"
    )


def _first_root(matrices: list[Floats]) -> Floats:
    """Of the point midway between the arithmetic and the harmonic mean."""
    identity = np.eye(len(matrices[0]))
    arithmetic = _average(_completed(matrix, identity, identity) for matrix in matrices)
    root = np.linalg.cholesky(arithmetic)
    whitener = np.linalg.inv(root)
    inverse = _average(np.linalg.inv(_completed(each, arithmetic, whitener)) for each in matrices)
    return root @ _apply(lambda values: values**-0.25, root.T @ inverse @ root)


def _average(matrices: Iterable[Floats]) -> Floats:
    total, count = np.zeros(()), 0
    for matrix in matrices:
        total, count = total + matrix, count + 1
    return total / count


def _logarithm(matrix: Floats, mean: Floats, whitener: Floats) -> Floats:
    values, vectors = np.linalg.eigh(whitener @ _completed(matrix, mean, whitener) @ whitener.T)
    logs = np.log(values)
    vectors *= np.sqrt(logs - logs[0])  # a matrix times its own transpose takes half the work
    logarithm = vectors @ vectors.T
    logarithm.flat[:: len(logs) + 1] += logs[0]
    return logarithm


def _completed(matrix: Floats, mean: Floats, whitener: Floats) -> Floats:
    """Give missing nodes the mean's relation to the others, so that they add no deviation."""
    missing = np.flatnonzero(np.isnan(np.diag(matrix)))
    if not len(missing):
        return matrix
    precision = whitener[:, missing].T @ whitener
    regression = -np.linalg.solve(precision[:, missing], precision)
    deviation = matrix - mean
    deviation[missing] = deviation[:, missing] = regression[:, missing] = 0
    deviation[missing] = regression @ deviation
    deviation[:, missing] = deviation @ regression.T
    return mean + deviation


def _apply(function: Callable[[Floats], Floats], symmetric: Floats) -> Floats:
    values, vectors = np.linalg.eigh(symmetric)
    return (vectors * function(values)) @ vectors.T
