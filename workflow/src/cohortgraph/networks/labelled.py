"""One network with its node labels, as pictures and files need it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from cohortgraph.arrays import Floats, Integers
from cohortgraph.errors import InputError, require
from cohortgraph.graph.edges import edge_places
from cohortgraph.graph.square import SAME_LABEL, square
from cohortgraph.networks.exchange import in_xml


@dataclass(frozen=True)
class Labelled:
    weights: Floats
    nodes: Sequence[str]
    directed: bool

    @classmethod
    def of(cls, network: Any, directed: bool | None = None) -> Self:
        """From a square array or data frame, or from one labelled row of edges.

        Unless told, a network is taken for directed if it is not symmetric. Only a directed one
        keeps its diagonal.
        """
        weights, labels = square(network)
        weights = weights.copy()
        if directed is None:
            directed = not np.allclose(weights, weights.T, equal_nan=True)
        if not directed:
            np.fill_diagonal(weights, 0)
        if np.isinf(weights).any():
            raise InputError("A weight is infinite. Mark unknown edges as NaN.")
        nodes = list(map(str, labels))
        require(len(set(nodes)) == len(nodes), SAME_LABEL)
        return cls(weights, nodes, directed)

    def strongest(self, most: int | None, loops: bool = False) -> tuple[Integers, Integers, int]:
        """The ends of the largest edges by size, largest first, and how many edges there are."""
        cells = edge_places(len(self.weights), self.directed, loops)
        places = np.flatnonzero(cells & ((self.weights > 0) | (self.weights < 0)))
        sizes, count = np.abs(self.weights.flat[places]), len(places)
        if most is not None and most < count:
            kept = sizes >= np.partition(sizes, -most)[-most]
            places, sizes = places[kept], sizes[kept]
        rows, columns = np.divmod(places[np.argsort(-sizes, kind="stable")[:most]], len(cells))
        return rows, columns, count

    def write_graphml(self, path: Path | str, edges: int | None = None) -> None:
        import networkx as nx

        rows, columns, count = self.strongest(edges, loops=True)
        graph = (nx.DiGraph if self.directed else nx.Graph)(edges_left_out=count - len(rows))
        known = ~np.isnan(self.weights) & ~np.eye(len(self.nodes), dtype=bool)
        missing = np.count_nonzero(known | known.T, axis=0) == 0
        labels = np.array(list(map(in_xml, self.nodes)), dtype=object)
        for node, absent in zip(labels, missing.tolist(), strict=True):
            graph.add_node(node, missing=absent)
        weights = self.weights[rows, columns].tolist()
        graph.add_weighted_edges_from(zip(labels[rows], labels[columns], weights, strict=True))
        nx.write_graphml(graph, path)


def write_graphml(
    path: Path | str, network: Any, *, edges: int | None = None, directed: bool | None = None
) -> None:
    """Write a square array or data frame, or a labelled row of `lioness`, as GraphML.

    Zero and missing weights make no edge. `edges` keeps only that many, the largest by size.
    A node whose edges are all NaN is marked `missing`.
    """
    if edges is not None and edges < 1:
        raise InputError(f"edges is {edges}. Keep at least one.")
    Labelled.of(network, directed).write_graphml(path, edges)
