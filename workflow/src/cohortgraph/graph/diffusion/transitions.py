"""Sparse networks and seeds as a walk needs them: checked, aligned and normalised."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Floats
from cohortgraph.errors import InputError, about, listing, suggestion

DEAD_ENDS = ("stay", "lose", "restart")


def node_labels(adjacency: Any) -> pd.Index | None:
    return adjacency.index if isinstance(adjacency, pd.DataFrame) else None


def sparse_weights(matrix: Any) -> sparse.csr_array:
    """A copy with sorted entries and no stored zero, all of them finite and positive."""
    if np.ndim(matrix) != 2:
        raise InputError(f"A network is a matrix, but this one has shape {np.shape(matrix)}.")
    weights = sparse.csr_array(
        matrix if sparse.issparse(matrix) else np.asarray(matrix, float), dtype=float, copy=True
    )
    weights.sum_duplicates()
    weights.eliminate_zeros()
    if (bad := ~np.isfinite(weights.data) | (weights.data < 0)).any():
        tail, head = (int(ends[bad][0]) for ends in weights.tocoo().coords)
        if isinstance(matrix, pd.DataFrame):
            tail, head = matrix.index[tail], matrix.columns[head]
        raise InputError(
            f"The edge from node {tail} to node {head} has the weight {weights.data[bad][0]:g} "
            f"({bad.sum():,} such entries in all). A walk needs finite weights of 0 or more: "
            "drop these edges or take absolute values."
        )
    return weights


def arcs_in(adjacency: Any) -> sparse.csr_array:
    """`sparse_weights` of a square matrix, with a frame's columns put in the order of its rows."""
    if (nodes := node_labels(adjacency)) is not None:
        if nodes.has_duplicates or set(nodes) != set(adjacency.columns):
            raise InputError(
                "The network's rows and columns must carry the same node labels, each once."
            )
        adjacency = adjacency[nodes]
    arcs = sparse_weights(adjacency)
    if not 0 < arcs.shape[0] == arcs.shape[1]:
        raise InputError(f"A network is nodes by nodes, but this one has shape {arcs.shape}.")
    return arcs


def on_common_nodes(networks: Sequence[Any]) -> tuple[list[sparse.csr_array], pd.Index | None]:
    """`arcs_in` of each. Frames are put on the union of their nodes, which is returned too."""
    nodes, aligned = None, []
    if not isinstance(networks, list | tuple) or not networks:
        raise InputError("Give a list of networks, even if there is only one.")
    if all(node_labels(network) is not None for network in networks):
        nodes = reduce(pd.Index.union, map(node_labels, networks))
    for number, network in enumerate(networks, 1):
        with about(f"Network {number}"):
            arcs = arcs_in(network)
        if nodes is not None:
            place = sparse.eye_array(len(nodes), format="csr")[nodes.get_indexer(network.index)]
            arcs = (place.T @ arcs @ place).tocsr()
        aligned.append(arcs)
    if len(sizes := {arcs.shape[0] for arcs in aligned}) > 1:
        raise InputError(f"The networks have {sorted(sizes)} nodes. Give all the same nodes.")
    return aligned, nodes


def is_undirected(arcs: sparse.csr_array) -> bool:
    """Freivalds' check, by two products with a random vector, since transposing takes longer."""
    probe = np.random.default_rng(0).uniform(1, 2, arcs.shape[0])
    return np.allclose(arcs @ probe, probe @ arcs, rtol=1e-13, atol=0)


def scaled(matrix: sparse.csr_array, rows: Any = 1.0, columns: Any = 1.0) -> sparse.csr_array:
    """Multiply each row, and each column, by a factor."""
    weights = matrix.data * (np.repeat(rows, np.diff(matrix.indptr)) if np.ndim(rows) else rows)
    weights *= columns.take(matrix.indices) if np.ndim(columns) else columns
    return sparse.csr_array((weights, matrix.indices, matrix.indptr), matrix.shape)


def reciprocal(totals: Floats) -> Floats:
    """One over each total, and zero for a total of zero."""
    return np.divide(1, totals, out=np.zeros(np.shape(totals)), where=totals != 0)


def transition_matrix(
    arcs: sparse.csr_array, symmetric: bool = False, dead_ends: str = "stay"
) -> sparse.csr_array:
    """One step of a walk, applied as `W @ heat`, from what `arcs_in` has checked.

    An arc's weight is divided by its tail's out-strength or, if `symmetric`, by the geometric mean
    of that and its head's in-strength. A node with no arc out gets a loop under `stay`.

    >>> transition_matrix(arcs_in([[0, 1, 3], [0, 0, 1], [0, 0, 0]])).toarray().tolist()
    [[0.0, 0.0, 0.0], [0.25, 0.0, 0.0], [0.75, 1.0, 1.0]]
    """
    if dead_ends not in DEAD_ENDS:
        raise InputError(f"There is no rule {dead_ends!r}. {suggestion(dead_ends, DEAD_ENDS)}")
    flow = arcs.T.tocsr()
    sent = flow.sum(axis=0)
    if dead_ends == "stay" and not sent.all():
        # A loop as heavy as all that comes in keeps the result free of the weights' unit.
        received = flow.sum(axis=1)
        loops = np.where(sent > 0, 0, np.where(received > 0, received, 1))
        flow, sent = flow + sparse.diags_array(loops), sent + loops
    if symmetric:
        return scaled(flow, np.sqrt(reciprocal(flow.sum(axis=1))), np.sqrt(reciprocal(sent)))
    return scaled(flow, columns=reciprocal(sent))


def seed_columns(seeds: Any, count: int, nodes: pd.Index | None = None) -> Any:
    """Finite seeds as a dense or sparse matrix of `count` nodes by samples.

    Labelled seeds join a labelled network by name, and a node that they leave out has none.
    """
    if nodes is not None and isinstance(seeds, pd.Series | pd.DataFrame):
        if len(twice := seeds.index[seeds.index.duplicated()]):
            raise InputError(f"The seeds repeat {listing(twice.unique())}. Keep a row a node.")
        if len(unknown := seeds.index.difference(nodes, sort=False)):
            raise InputError(
                f"{len(unknown):,} of {len(seeds):,} seeds name no node of the network: "
                f"{listing(unknown, 3)}. Its nodes are {listing(nodes, 3)}. Rename or drop them."
            )
        seeds = seeds.astype(float).reindex(nodes, fill_value=0)
    if np.ndim(seeds) not in (1, 2) or np.shape(seeds)[0] != count:
        raise InputError(
            f"The network has {count:,} nodes, but the seeds have shape {np.shape(seeds)}. "
            "Give a row a node and a column a sample."
        )
    if sparse.issparse(seeds):
        columns = sparse.csc_array(seeds.reshape((count, -1)) if seeds.ndim == 1 else seeds)
    else:
        columns = np.asarray(seeds).reshape(count, np.size(seeds) // count)
        columns = columns.astype(float) if columns.dtype == object else columns
    if len(unknown := np.flatnonzero(~np.isfinite(columns.sum(axis=0)))):
        samples = seeds.columns[unknown] if isinstance(seeds, pd.DataFrame) else unknown
        raise InputError(
            f"A seed is missing or infinite in the columns {listing(samples)}. "
            "Give an unmeasured node the value 0."
        )
    return columns


def shaped_like(seeds: Any, result: Floats, nodes: pd.Index | None) -> Any:
    """A result of nodes by samples, with the dimensions and labels of its seeds."""
    if isinstance(seeds, pd.DataFrame):
        rows = seeds.index if nodes is None else nodes
        return pd.DataFrame(result, rows, seeds.columns, copy=False)
    if isinstance(seeds, pd.Series):
        return pd.Series(result[:, 0], seeds.index if nodes is None else nodes, name=seeds.name)
    return result[:, 0] if np.ndim(seeds) == 1 else result
