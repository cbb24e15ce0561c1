"""Information filters: steps that choose edges by a rule of their own, from the field's papers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cohortgraph.arrays import Array
from cohortgraph.errors import InputError
from cohortgraph.graph.edges import EdgeList, count_at_density
from cohortgraph.graph.sparsifiers.thresholds import (
    Nested,
    Sparsifier,
    Unsparsified,
    nested_by,
    strongest,
)


@dataclass
class MeanDegree(Sparsifier):
    """Keep the strongest edges, up to a mean degree. That of 3 is the ECO criterion."""

    thresholds: ArrayLike = 3
    name, highest = "eco", np.inf

    def reach(self) -> dict[str, Any]:
        return {"mean_degree": self.grid.max()}

    def cut(self, edges: EdgeList, whole: Unsparsified) -> Nested:
        wanted = self.grid if edges.directed else self.grid / 2
        return strongest(edges, count_at_density(wanted, edges.nodes))


@dataclass
class Disparity(Sparsifier):
    """Keep the edges that hold a surprising share of the strength of either end.

    At a node with k edges and strength s, an edge has the p-value (1 - |w| / s) ** (k - 1), which
    must be at most the threshold. A directed edge is judged among its source's outgoing edges and
    its target's incoming ones.
    """

    thresholds: ArrayLike = 0.05
    name = "disparity"

    def reach(self) -> dict[str, Any]:
        return {"ranked": False}

    def cut(self, edges: EdgeList, whole: Unsparsified) -> Nested:
        from cohortgraph.graph.sparsifiers.edge_order import disparities, strongest_first

        highest = self.grid.max()
        chances = disparities(edges.nodes, edges.ends, edges.weights, edges.directed, highest)
        kept = np.flatnonzero(chances <= highest)
        kept = kept[strongest_first(edges.ends.take(kept, axis=0), edges.weights[kept])]
        return nested_by(edges.take(kept), chances[kept], self.grid)


class PlanarFilter(Sparsifier):
    """Keeps 3 edges a node, less 6, if the network has all its edges. It takes no threshold."""

    def __init__(self) -> None:
        super().__init__(1)

    def keeps(self, edges: EdgeList) -> Array:
        raise NotImplementedError

    def cut(self, edges: EdgeList, whole: Unsparsified) -> Nested:
        if edges.directed:
            raise InputError(f"`{self.name}` is not defined for a directed network. Use density.")
        kept, sizes = self.keeps(edges), np.abs(edges.weights)

        def doubt() -> tuple[bool, bool]:
            return bool(np.isin(sizes[kept], sizes[~kept]).any()), False

        return Nested(edges, np.array([kept.sum()]), np.flatnonzero(kept), [doubt])


class Tmfg(PlanarFilter):
    """Keep the triangulated maximally filtered graph. An absent edge counts as a weight of zero."""

    name = "tmfg"

    def keeps(self, edges: EdgeList) -> Array:
        from cohortgraph.graph.sparsifiers.triangulation import tmfg_cliques, within

        sizes, (one, other) = np.zeros((edges.nodes, edges.nodes)), edges.ends.T
        sizes[one, other] = sizes[other, one] = np.abs(edges.weights)
        return within(tmfg_cliques(sizes), edges.nodes)[one, other]


class Pmfg(PlanarFilter):
    """Keep each edge, from the strongest on, unless the graph would stop being planar."""

    name = "pmfg"

    def keeps(self, edges: EdgeList) -> Array:
        from cohortgraph.graph.sparsifiers.planarity import stays_planar

        return stays_planar(edges.nodes, edges.ends)
