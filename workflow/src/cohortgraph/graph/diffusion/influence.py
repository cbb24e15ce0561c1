"""Join each node to those on which it has most influence, as NBS does for its penalty."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import linalg, sparse

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.limits import require_memory

COLUMNS_AT_ONCE = 128
DENSE_ENOUGH = 0.03  # the share of filled cells from which a dense inverse is the quicker
TIED = 1e-9


def influence_neighbours(adjacency: Any, count: int = 11, loss: float = 0.01) -> sparse.csr_array:
    """Each node's `count` largest entries of (L + loss * I) ** -1, as a symmetric 0/1 matrix.

    A node counts as its own nearest, but gets no loop. Equal influences go by the nodes' order.

    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> influence_neighbours(path, 3).toarray()[0].tolist()
    [0.0, 1.0, 1.0, 0.0]
    """
    edges = sparse.csr_array(adjacency, dtype=float)
    size, pairs = edges.shape[0], []
    system = sparse.csr_array(sparse.diags_array(edges.sum(axis=1) + loss) - edges)
    for nodes, influence in _inverse_rows(system):
        least = np.partition(influence, -min(count, size), axis=1)[:, [-min(count, size)]]
        rows, others = np.nonzero((influence >= least * (1 - TIED)) & (influence > 0))
        only_tied = influence[rows, others] <= least[rows, 0] * (1 + TIED)
        order = np.lexsort((others, only_tied, rows))
        kept = order[np.arange(len(rows)) - np.searchsorted(rows, rows) < count]
        pairs.append([nodes[rows[kept]], others[kept]])
    ends = np.hstack(pairs)
    ends = ends[:, ends[0] != ends[1]]
    joined = sparse.csr_array((np.ones(ends.shape[1]), ends), (size, size))
    return joined.maximum(joined.T)


def _inverse_rows(system: sparse.csr_array) -> Iterator[tuple[Integers, Floats]]:
    """The inverse of a sparse positive definite matrix, some rows at a time.

    Nodes of low degree are eliminated in rounds, which leaves a small core to invert densely.
    """
    size, rounds = system.shape[0], []
    nodes, right = np.arange(size), sparse.eye_array(size, format="csr")
    while system.nnz < DENSE_ENOUGH * len(nodes) ** 2:
        gone = _unconnected_minima(system)
        pivots = sparse.diags_array(1 / system.diagonal()[gone])
        links = system[gone][:, ~gone]
        shares = pivots @ links
        # In the nodes' own numbers, so that one array can hold the whole solution.
        back = sparse.csr_array(
            (-shares.data, nodes[~gone][shares.indices], shares.indptr), (gone.sum(), size)
        )
        rounds.append((nodes[gone], (pivots @ right[gone]).tocsc(), back))
        system = (system[~gone][:, ~gone] - links.T @ shares).tocsr()
        right, nodes = (right[~gone] - shares.T @ right[gone]).tocsr(), nodes[~gone]
    require_memory(
        16 * len(nodes) ** 2,
        f"The neighbours of genes in a network with a dense core of {len(nodes):,}",
        "Keep fewer edges, with `where`.",
    )
    core = linalg.inv(system.toarray("F"), overwrite_a=True, check_finite=False, assume_a="pos")
    core, right = np.ascontiguousarray(core.T), right.T.tocsr()
    for start in range(0, size, COLUMNS_AT_ONCE):
        some = slice(start, min(start + COLUMNS_AT_ONCE, size))
        solution = np.zeros((size, some.stop - start))
        solution[nodes] = (right[some] @ core).T
        for gone, own, back in reversed(rounds):
            solution[gone] = own[:, some].toarray() + back @ solution
        yield np.arange(size)[some], np.ascontiguousarray(solution.T)


def _unconnected_minima(system: sparse.csr_array) -> Array:
    """The nodes of the lower half by degree that come before all their neighbours."""
    degree = np.diff(system.indptr)
    rank = np.argsort(np.argsort(degree, kind="stable"))
    first = np.minimum.reduceat(rank[system.indices], system.indptr[:-1])
    return np.asarray((rank == first) & (degree <= np.median(degree)))
