"""A network as a list of edges."""

from typing import NamedTuple

import numpy as np

from cohortgraph.arrays import Array, Floats, Integers


class EdgeList(NamedTuple):
    """An undirected edge is listed once, a directed one from its first end to its second."""

    rows: Integers  # of each node in the network's matrix; nodes with no known edge are left out
    ends: Array  # edges by 2
    weights: Floats
    directed: bool

    @property
    def nodes(self) -> int:
        return len(self.rows)

    @property
    def pairs(self) -> int:
        return pair_count(self.nodes, self.directed)

    @property
    def cells(self) -> tuple[Integers, Integers]:
        """Where the edges are in the network's matrix."""
        return self.rows.take(self.ends[:, 0]), self.rows.take(self.ends[:, 1])

    def take(self, which: Integers | slice) -> "EdgeList":
        ends = self.ends[which] if isinstance(which, slice) else self.ends.take(which, axis=0)
        return EdgeList(self.rows, ends, self.weights[which], self.directed)


def pair_count(nodes: int, directed: bool) -> int:
    return nodes * (nodes - 1) // (1 if directed else 2)


def count_at_density(densities: Floats | float, pairs: int) -> Integers:
    """Edges wanted at each density, floor(d M + 1/2)."""
    # The nudge makes a product that is exactly half in decimals round up in binary too.
    return np.floor(densities * pairs * (1 + 1e-15) + 0.5).astype(np.intp)


def edge_places(nodes: int, directed: bool = False, self_loops: bool = False) -> Array:
    """Which cells of a network are its edges: the upper triangle, or all ordered pairs.

    >>> edge_places(2, directed=True).tolist()
    [[False, True], [True, False]]
    """
    places = np.ones((nodes, nodes), dtype=bool) if directed else ~np.tri(nodes, dtype=bool)
    np.fill_diagonal(places, self_loops)
    return places
