"""Scores for all pairs of nodes, from the topology of an undirected graph of 0 and 1."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

from cohortgraph.arrays import Floats

KATZ_DAMPING = 0.5  # as a share of the largest at which the series converges


def _through(edges: sparse.csr_array, weights: Floats) -> Floats:
    return edges @ (weights[:, None] * edges.toarray())


def common_neighbours(edges: sparse.csr_array) -> Floats:
    """
    >>> float(common_neighbours(sparse.csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]))[0, 2])
    1.0
    """
    return _through(edges, np.ones(edges.shape[0]))


def jaccard(edges: sparse.csr_array) -> Floats:
    shared, degree = common_neighbours(edges), edges.sum(axis=0)
    return shared / np.maximum(degree + degree[:, None] - shared, 1)


def adamic_adar(edges: sparse.csr_array) -> Floats:
    return _through(edges, 1 / np.log(np.maximum(edges.sum(axis=0), 2)))


def resource_allocation(edges: sparse.csr_array) -> Floats:
    return _through(edges, 1 / np.maximum(edges.sum(axis=0), 1))


def katz(edges: sparse.csr_array) -> Floats:
    """The walks of every length between two nodes, each damped by its length."""
    size = edges.shape[0]
    if not edges.nnz:
        return np.zeros((size, size))
    radius = eigsh(edges.astype(float), 1, which="LA", v0=np.ones(size))[0][0]
    return linalg.inv(np.eye(size) - KATZ_DAMPING / radius * edges.toarray()) - np.eye(size)


LINK_SCORES: dict[str, Callable[[sparse.csr_array], Floats]] = {
    each.__name__: each
    for each in (common_neighbours, jaccard, adamic_adar, resource_allocation, katz)
}
