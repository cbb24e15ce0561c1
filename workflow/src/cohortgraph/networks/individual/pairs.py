"""Networks as vectors over the pairs of nodes that may be joined: all, or an interactome's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.node_lists import LEAST_OVERLAP, Pair, node_overlap
from cohortgraph.errors import InputError, about
from cohortgraph.graph.edges import edge_places
from cohortgraph.limits import require_room_for_network
from cohortgraph.networks.base import Network, NetworkSource

EDGES_AT_ONCE = 1024


@dataclass
class Pairs:
    """Every pair, row by row: of the upper triangle or, if `directed`, off the diagonal."""

    directed: bool = False

    def learn(self, variables: Sequence[str]) -> None:
        require_room_for_network(len(variables))
        self.size_ = len(variables)
        self.overlap_: dict[str, int] = {}

    def nodes(self, variables: Sequence[str]) -> list[str]:
        return list(variables)

    def listed(self) -> Integers | None:
        """`ends`, unless they are the upper triangle, which needs no list."""
        return self.ends() if self.directed else None

    def ends(self) -> Integers:
        """Two rows: the variables at which each edge starts and ends."""
        return np.array(np.nonzero(edge_places(self.size_, self.directed)))

    def index(self, variables: Iterable[object]) -> pd.MultiIndex:
        labels = pd.Index(variables, tupleize_cols=False)
        names = ["node", "other"]
        return pd.MultiIndex([labels, labels], self.ends(), names=names, verify_integrity=False)

    def take(self, matrix: Floats) -> Floats:
        ends = self.listed()
        return squareform(matrix, checks=False) if ends is None else matrix[*ends]

    def products(self, values: Floats) -> Floats:
        """For each edge, the inner product of its two columns."""
        return self.take(values.T @ values)

    def matrix(self, edges: Floats) -> Floats:
        """Nodes by nodes. A node whose edges are all missing is missing for every other node."""
        if (ends := self.listed()) is None:
            return squareform(edges, checks=False)
        nodes, places = np.unique(ends, return_inverse=True)
        require_room_for_network(len(nodes))
        matrix = np.zeros((len(nodes), len(nodes)))
        matrix[*places] = edges
        if not self.directed:
            matrix.T[*places] = edges
        unknown = np.setdiff1d(places, places[:, ~np.isnan(edges)])
        matrix[unknown] = matrix[:, unknown] = np.nan
        np.fill_diagonal(matrix, 0)
        return matrix


@dataclass(kw_only=True)
class ListedPairs(Pairs):
    """The listed pairs among the data's variables. Only `learn` reads the list."""

    read: Callable[[Sequence[str]], Iterable[Pair]]
    min_overlap: float = LEAST_OVERLAP

    def learn(self, variables: Sequence[str]) -> None:
        pairs = {(min(pair), max(pair)) for pair in self.read(variables) if pair[0] != pair[1]}
        place = {name: number for number, name in enumerate(variables)}
        ends = {(place[a], place[b]) for a, b in pairs if a in place and b in place}
        with about("The interactome"):
            nodes = {node for pair in pairs for node in pair}
            overlap = node_overlap(variables, nodes, self.min_overlap)
            if not ends:
                raise InputError(
                    f"None of its {len(pairs):,} edges joins two nodes of the data. "
                    "Give more edges, or more variables."
                )
        ends |= {(b, a) for a, b in ends}
        self.ends_ = np.array(sorted(end for end in ends if self.directed or end[0] < end[1])).T
        self.overlap_ = overlap | {"listed": len(pairs), "kept": len(ends) // 2}
        self.overlap_["joined_nodes"] = len(np.unique(self.ends_))

    def nodes(self, variables: Sequence[str]) -> list[str]:
        return [variables[place] for place in np.unique(self.ends_)]

    def listed(self) -> Integers:
        return self.ends_

    ends = listed

    def products(self, values: Floats) -> Floats:
        columns = np.ascontiguousarray(values.T)
        parts = np.array_split(self.ends_, self.ends_.shape[1] // EDGES_AT_ONCE + 1, axis=1)
        return np.concatenate([np.vecdot(columns[one], columns[other]) for one, other in parts])


@dataclass
class PairSource(NetworkSource):
    """Gives each individual of a table layer a weight for each of some pairs."""

    layer: str
    pairs: Pairs

    def __post_init__(self) -> None:
        self.directed = self.pairs.directed

    def nodes(self, variables: Sequence[str]) -> list[str]:
        return self.pairs.nodes(variables)

    def networks(self, X: Individuals, trained: bool) -> Iterator[Network]:
        return (Network(self.pairs.matrix(edges)) for edges in self.edges(X, trained))

    def edges(self, X: Individuals, trained: bool) -> Iterator[Floats]:
        """As `networks`, but each as a vector over the pairs."""
        raise NotImplementedError
