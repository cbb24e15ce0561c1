"""Information filtering networks: correlations chosen by their size, and kept with their sign."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cohortgraph.arrays import Floats, Integers
from cohortgraph.graph.sparsifiers.catalogue import sparsifier
from cohortgraph.graph.sparsifiers.thresholds import (
    Unsparsified,
    sparsified,
)
from cohortgraph.graph.sparsifiers.triangulation import tmfg_cliques, within
from cohortgraph.networks.base import Network
from cohortgraph.networks.correlation import partial_from_precision
from cohortgraph.networks.observations import refuse_empty
from cohortgraph.networks.psychometric.matrices import (
    SINGULAR,
    Correlations,
    from_matrix,
    require_definite,
)


@dataclass(frozen=True)
class Filtered:
    """The edges that the sparsifier of this name keeps."""

    method: str
    threshold: float | None = None
    partial: bool = False
    allow_empty: bool = False

    def __call__(self, given: Correlations) -> Network:
        whole = _to_filter(given, self.partial)
        step = sparsifier({"method": self.method, "threshold": self.threshold})
        kept = next(sparsified(Unsparsified(whole), [step], False, "keep")).at(0)
        refuse_empty(
            kept.weights,
            self.allow_empty,
            "No correlation stands out from the others of its items. Loosen the filter, use `tmfg`",
        )
        return _masked(given, whole, kept.cells, self.partial)


def triangulated(given: Correlations, partial: bool = False) -> Network:
    """Unlike the other filters, it needs no ranking of all edges."""
    whole = _to_filter(given, partial)
    return _masked(given, whole, np.nonzero(within(_cliques(whole), len(whole))), partial)


def local_global(given: Correlations) -> Network:
    cliques = _cliques(given.matrix)
    precision = _on_cliques(given, cliques)

    def again(other: Correlations) -> Floats:
        return partial_from_precision(_on_cliques(other, cliques))

    return Network(partial_from_precision(precision), given.cases, precision, again=again)


def _on_cliques(given: Correlations, cliques: Integers) -> Floats:
    """The inverses of the cliques, less those of the faces that they share."""
    matrix, precision = given.matrix, np.zeros_like(given.matrix)
    blocks = matrix[cliques[:, :, None], cliques[:, None]]
    for place in np.flatnonzero(np.linalg.eigvalsh(blocks)[:, 0] <= SINGULAR):
        items = [given.items[node] for node in cliques[place]]
        require_definite(Correlations(blocks[place], given.cases, items), invertible=True)
    inverses = np.linalg.inv(blocks)
    inverses[1:, :3, :3] -= np.linalg.inv(blocks[1:, :3, :3])
    np.add.at(precision, (cliques[:, :, None], cliques[:, None]), inverses)
    return precision


def _masked(
    given: Correlations, whole: Floats, cells: tuple[Integers, ...], partial: bool
) -> Network:
    def masked(matrix: Floats) -> Floats:
        weights = np.zeros(matrix.shape)
        weights[cells] = weights.T[cells] = matrix[cells]
        return weights

    return Network(masked(whole), given.cases, again=lambda new: masked(_to_filter(new, partial)))


def _to_filter(given: Correlations, partial: bool) -> Floats:
    if not partial:
        return given.matrix
    require_definite(given, invertible=True)
    return partial_from_precision(np.linalg.inv(given.matrix))


def _cliques(matrix: Floats) -> Integers:
    sizes = np.abs(matrix)
    np.fill_diagonal(sizes, 0)
    return tmfg_cliques(sizes)


def tmfg(correlation: Any) -> Any:
    """The triangulated maximally filtered graph (Massara et al. 2016) of a correlation matrix.

    It keeps 3 edges a node, less 6, by the size of the correlations, and gives them with their
    sign. They are not partial correlations: `logo` gives those. A data frame keeps its labels.

    >>> falling = 0.8 ** np.abs(np.subtract.outer(range(5), range(5)))
    >>> tmfg(falling)[0].round(2).tolist()
    [0.0, 0.8, 0.64, 0.51, 0.0]
    """
    return from_matrix(triangulated, correlation)


def logo(correlation: Any) -> Any:
    """The partial correlations of the likeliest model on the TMFG's edges (Barfuss et al. 2016)."""
    return from_matrix(local_global, correlation)


def pmfg(correlation: Any) -> Any:
    """The largest correlations that can be drawn in a plane without crossing."""
    return from_matrix(Filtered("pmfg"), correlation)


def spanning_tree(correlation: Any) -> Any:
    """The tree that joins all items with the largest correlations."""
    return from_matrix(Filtered("spanning_tree"), correlation)


def eco(correlation: Any, mean_degree: float = 3) -> Any:
    """The largest correlations, up to a mean number of edges at a node."""
    return from_matrix(Filtered("eco", mean_degree), correlation)


def disparity(correlation: Any, significance: float = 0.05, allow_empty: bool = False) -> Any:
    """The correlations that hold a significant share of the strength of either item."""
    return from_matrix(Filtered("disparity", significance, allow_empty=allow_empty), correlation)
