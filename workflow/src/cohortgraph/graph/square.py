"""A caller's network as a matrix with its nodes' labels."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.batches import node_order
from cohortgraph.errors import InputError, require

SAME_LABEL = "Two nodes have the same label. Rename or merge them."


def square(network: Any, remedy: str = "") -> tuple[Floats, Sequence[Any]]:
    """From an array, a data frame, or one labelled row of edges. It may be the caller's array."""
    if isinstance(network, pd.Series) and network.index.nlevels == 2:
        network = _of_edges(network)
    if isinstance(network, pd.DataFrame):
        rows, columns = network.index, network.columns
        require(columns.is_unique, SAME_LABEL)
        if not rows.equals(columns) and set(rows) == set(columns):
            network = network.loc[columns]
    matrix = np.ascontiguousarray(network, dtype=float)
    if matrix.ndim != 2 or not 1 < len(matrix) == matrix.shape[1]:
        raise InputError(
            f"A network is nodes by nodes, or one labelled row of edges, but this one has shape "
            f"{matrix.shape}.{remedy}"
        )
    return matrix, getattr(network, "columns", range(len(matrix)))


class Ordered(NamedTuple):
    matrix: Floats
    nodes: Sequence[Any]  # in the caller's order
    back: Integers | slice  # takes the matrix's rows to that order

    def ordered_nodes(self) -> list[str]:
        return node_order(map(str, self.nodes))


def in_node_order(network: Any) -> Ordered:
    """Labels decide ties, found modules and null networks, as they do in the workflow."""
    matrix, nodes = square(network)
    if isinstance(nodes, range):
        return Ordered(matrix, nodes, slice(None))
    order = _order(tuple(map(str, np.asarray(nodes))))
    return Ordered(matrix.take(order, axis=0).take(order, axis=1), nodes, order.argsort())


@lru_cache(maxsize=8)
def _order(labels: tuple[str, ...]) -> Integers:
    """Cached, since a cohort's networks share their labels."""
    require(len(set(labels)) == len(labels), SAME_LABEL)
    return pd.Index(labels).get_indexer(node_order(labels))


def _of_edges(edges: pd.Series) -> pd.DataFrame:
    """Nodes by nodes, from a row of edges by their two ends. Other pairs are zero."""
    index = edges.index
    nodes = index.levels[0].union(index.levels[1], sort=False)
    nodes = nodes[nodes.isin(index.unique(0)) | nodes.isin(index.unique(1))]
    rows, columns = (nodes.get_indexer(index.get_level_values(end)) for end in (0, 1))
    weights = np.zeros((len(nodes), len(nodes)))
    weights[columns, rows] = edges
    weights[rows, columns] = edges  # last, so that an edge given both ways keeps each weight
    return pd.DataFrame(weights, nodes, nodes)
