"""Steps that choose edges. Each gives nested graphs, one for each of its thresholds.

Kernels are imported where they are used, since jobs that read stored curves need no numba.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import InputError, require_choice
from cohortgraph.graph.edges import EdgeList, count_at_density, edge_places

CORRECTIONS = ("none", "fdr", "bonferroni")


class Unsparsified(NamedTuple):
    """A network before any edge is removed."""

    weights: Floats
    observations: Callable[[], float] | None = None  # how many independent ones it rests on


class Nested(NamedTuple):
    """At each threshold, the first `counts` of the edges, taken in `order` or by strength."""

    edges: EdgeList
    counts: Integers
    order: Integers | None = None
    # Where node order decided between equal edges, and where a density was not reached.
    doubts: Sequence[Callable[[], tuple[Array | bool, Array | bool]]] = ()

    def in_order(self) -> EdgeList:
        used = slice(self.counts.max())
        return self.edges.take(used if self.order is None else self.order[used])

    def at(self, place: int) -> EdgeList:
        """One graph's edges, from strongest to weakest."""
        used = slice(self.counts[place])
        return self.edges.take(used if self.order is None else np.sort(self.order[used]))

    def flags(self) -> Array:
        """The two kinds of doubt by thresholds, worked out only on request."""
        flags = np.zeros((2, len(self.counts)), bool)
        for doubt in self.doubts:
            tied, short = doubt()
            flags[0] |= tied
            flags[1] |= short
        return flags


@dataclass
class Sparsifier:
    """One number makes a fixed step; a list makes the step that carries the grid."""

    thresholds: ArrayLike
    name: ClassVar[str]
    highest: ClassVar[float] = 1

    def __post_init__(self) -> None:
        given = np.array(self.thresholds, dtype=float)
        self.carries_grid = given.ndim > 0
        self.grid = grid = given if self.carries_grid else given[None]
        if grid.ndim != 1 or not grid.size or not 0 <= grid.min() <= grid.max() <= self.highest:
            raise InputError(
                f"{self.name} must list thresholds from 0 to {self.highest}, but is {grid}."
            )

    def reach(self) -> dict[str, Any]:
        """Which edges need no ranking if this step comes first: arguments of `rank_edges`."""
        return {}

    def cut(self, edges: EdgeList, whole: Unsparsified) -> Nested:
        """`edges` go from strongest to weakest, unless `reach` says that they need not."""
        raise NotImplementedError


class Weight(Sparsifier):
    """Keep the edges that are strictly stronger than the threshold."""

    name, highest = "weight", np.inf

    def reach(self) -> dict[str, Any]:
        return {"above": self.grid.min()}

    def cut(self, edges: EdgeList, whole: Unsparsified) -> Nested:
        return Nested(edges, _count_above(edges, self.grid))


class Density(Sparsifier):
    """Keep the strongest edges, up to a share of all node pairs."""

    name = "density"

    def reach(self) -> dict[str, Any]:
        return {"density": self.grid.max()}

    def cut(self, edges: EdgeList, whole: Unsparsified) -> Nested:
        return strongest(edges, count_at_density(self.grid, edges.pairs))


@dataclass
class SpanningTree(Sparsifier):
    """Keep the maximum spanning forest, then the strongest other edges up to a density."""

    thresholds: ArrayLike = 0

    name = "spanning_tree"

    def cut(self, edges: EdgeList, whole: Unsparsified) -> Nested:
        from cohortgraph.graph.sparsifiers.edge_order import joins

        if edges.directed:
            raise InputError("A spanning tree is not defined for a directed network. Use density.")
        joining = joins(edges.nodes, edges.ends)
        wanted = count_at_density(self.grid, edges.pairs)
        tree = np.flatnonzero(joining)
        others = np.flatnonzero(~joining[: wanted.max() + 1])
        counts = np.clip(wanted, len(tree), len(edges.weights))
        tied = _cuts_tie(edges.weights[others], counts - len(tree))
        return Nested(
            edges, counts, np.concatenate([tree, others]), [lambda: (tied, counts < wanted)]
        )


@dataclass
class NearestNeighbours(Sparsifier):
    """Keep an edge among the k strongest of either end, or of both if `mutual`.

    In a directed network a node chooses among its outgoing edges; with `mutual`, the edge must
    also be among the k strongest that come into its other end.
    """

    mutual: bool = False
    name, highest = "nearest_neighbours", np.inf

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.grid % 1).any() or self.grid.min() < 1:
            raise InputError(f"Count neighbours in whole numbers from 1, not as {self.grid}.")

    def cut(self, edges: EdgeList, whole: Unsparsified) -> Nested:
        from cohortgraph.graph.sparsifiers.edge_order import neighbour_places

        places, ties = neighbour_places(
            edges.nodes, edges.ends, edges.weights, edges.directed, self.mutual
        )
        tied = ties[np.minimum(self.grid, edges.nodes).astype(np.intp)]
        return nested_by(edges, places, self.grid)._replace(doubts=[lambda: (tied, False)])


@dataclass
class Significance(Sparsifier):
    """Keep the correlations whose two-sided t test has a p-value of at most the threshold.

    A `correction` (fdr: Benjamini and Hochberg) runs over all known edges, of either sign.
    `partial`: each correlation is given all other nodes.
    """

    correction: str = "none"
    partial: bool = False
    observations: int | None = None  # independent ones, in place of the network's own number
    name = "significance"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("correction", self.correction, CORRECTIONS)

    def cut(self, edges: EdgeList, whole: Unsparsified) -> Nested:
        from scipy.special import betaincinv

        observations = self.observations or (whole.observations and whole.observations())
        if not observations:
            raise InputError("A test of edges needs their number of `observations`. Give it.")
        freedom = observations - (edges.nodes if self.partial else 2)
        if freedom < 1:
            raise InputError(
                f"{observations:.0f} independent observations leave no degree of freedom to test "
                f"the edges of {edges.nodes} nodes. Sparsify by density or weight."
            )
        if edges.directed or np.abs(edges.weights[:1]).sum() > 1 + 1e-9:
            raise InputError("Only correlations can be tested. Sparsify by density or weight.")

        def critical_at(levels: Floats) -> Floats:
            return np.sqrt(1 - betaincinv(freedom / 2, 0.5, levels))

        critical = critical_at(self.grid)
        if self.correction != "none":
            known = whole.weights[edge_places(len(whole.weights))]
            levels = self.grid / (len(known) - np.isnan(known).sum())
            sizes = np.sort(known[np.abs(known, out=known) >= critical.min()])
            # Benjamini and Hochberg's level grows with the number that pass. Counting down from
            # all that might finds the largest number that sustains itself, with few p-values.
            passing = np.full(len(levels), len(sizes) if self.correction == "fdr" else 1)
            before = np.zeros_like(passing)
            while (passing != before).any():
                critical, before = critical_at(levels * passing), passing
                passing = np.minimum(passing, len(sizes) - np.searchsorted(sizes, critical))
        return Nested(edges, _count_above(edges, np.nextafter(critical, 0)))


def strongest(edges: EdgeList, wanted: Integers) -> Nested:
    """At each count, that many edges, or all that there are."""
    counts = np.minimum(wanted, len(edges.weights))
    doubts = [lambda: (_cuts_tie(edges.weights, counts), counts < wanted)]
    return Nested(edges, counts, None, doubts)


def nested_by(edges: EdgeList, scores: Array, limits: Floats) -> Nested:
    """At each limit, the edges whose score is at most that."""
    order = np.flatnonzero(scores <= limits.max())
    order = order[np.argsort(scores[order], kind="stable")]
    return Nested(edges, np.searchsorted(scores[order], limits, side="right"), order)


def sparsified(
    whole: Unsparsified, steps: Sequence[Sparsifier], directed: bool, negative: str
) -> Iterator[Nested]:
    """Apply the sign rule, then each step to what the one before left.

    The thresholds of the results, one after the other, are those of the grid. There is a single
    result, to be measured in one sweep, unless a step follows the one that carries the grid.
    """
    from cohortgraph.graph.sparsifiers.edge_order import rank_edges

    reach = steps[0].reach() if steps else {}
    edges = rank_edges(whole.weights, directed, negative, **reach)
    if not steps:
        return iter([Nested(edges, np.array([len(edges.weights)]))])
    return _continued(steps[0].cut(edges, whole), steps[1:], whole)


def _continued(
    graphs: Nested, steps: Sequence[Sparsifier], whole: Unsparsified
) -> Iterator[Nested]:
    if not steps:
        yield graphs
        return
    for place, flags in enumerate(graphs.flags().T):
        cut = steps[0].cut(graphs.at(place), whole)
        cut = cut._replace(doubts=[*cut.doubts, flags.tolist])
        yield from _continued(cut, steps[1:], whole)


def _count_above(edges: EdgeList, thresholds: Floats) -> Integers:
    ascending = np.abs(edges.weights[::-1])
    return len(ascending) - np.searchsorted(ascending, thresholds, side="right")


def _cuts_tie(weights: Floats, counts: Integers) -> Array | bool:
    if not len(weights):
        return False
    last, following = weights.take(counts - 1, mode="clip"), weights.take(counts, mode="clip")
    return (np.abs(last) == np.abs(following)) & (counts > 0) & (counts < len(weights))
