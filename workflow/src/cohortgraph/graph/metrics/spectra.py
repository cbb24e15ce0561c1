"""Centralities that are the leading eigenvector of some matrix."""

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.graph.arcs import Arcs, arcs_of
from cohortgraph.graph.metrics.degrees import out_strength
from cohortgraph.graph.metrics.sweep import Sweep, ratio, shared

DAMPING = 0.85
TOLERANCE = 1e-13
STEPS_BETWEEN_CHECKS = 8


@shared
def eigenvector_centrality(sweep: Sweep) -> Floats:
    """The leading eigenvector, of length one; zero without edges.

    Where components tie for the lead, it is the one nearest to equal values for all nodes.
    """
    values = np.zeros((len(sweep.counts), sweep.nodes))
    for step, (ends, weights) in enumerate(sweep.graphs()):
        if len(ends):
            values[step] = _leading_vector(arcs_of(sweep.nodes, ends, weights / weights.max()))
    return values


def pagerank(sweep: Sweep) -> Floats:
    """Share of time that a walk along the edges, restarted anywhere, spends at a node."""
    shares = ratio(np.ones(1), out_strength(sweep), 0.0)
    arcs = (arcs_of(sweep.nodes, *graph, out=not sweep.edges.directed) for graph in sweep.graphs())
    visits = np.array([_visits(*into, share) for into, share in zip(arcs, shares, strict=True)])
    return visits / visits.sum(axis=1, keepdims=True)


def _leading_vector(arcs: Arcs) -> Floats:
    """Lanczos' method from equal values. ARPACK restarts at random, and so breaks ties by luck."""
    from scipy.linalg.lapack import dstev

    nodes = len(arcs.starts) - 1
    basis = np.empty((nodes + 1, nodes))  # only the rows used take up memory
    basis[0] = nodes**-0.5
    diagonal, beside, size = np.zeros(nodes), np.zeros(nodes), 0
    while True:
        size = _extend(*arcs, basis, diagonal, beside, size, size // 4 + STEPS_BETWEEN_CHECKS)
        values, vectors, _ = dstev(diagonal[:size], beside[: max(size - 1, 1)])
        if beside[size - 1] * abs(vectors[-1, -1]) <= TOLERANCE * values[-1] or size == nodes:
            vector = np.abs(vectors[:, -1] @ basis[:size])
            return np.where(vector > 1e-10, vector, 0)  # models would scale the noise up


@numba.njit(cache=True, fastmath={"reassoc", "contract"})
def _multiply(starts: Array, heads: Array, weights: Floats, vector: Floats, out: Floats) -> None:
    for u in range(len(out)):
        total = 0.0
        for arc in range(starts[u], starts[u + 1]):
            total += weights[arc] * vector[heads[arc]]
        out[u] = total


@numba.njit(cache=True, fastmath={"reassoc", "contract"})
def _extend(
    starts: Array,
    heads: Array,
    weights: Floats,
    basis: Floats,
    diagonal: Floats,
    beside: Floats,
    size: int,
    more: int,
) -> int:
    """Add orthogonal vectors to the basis, until it spans all that it can. Return its size."""
    nodes = len(diagonal)
    for last in range(size, min(size + more, nodes)):
        new = basis[last + 1]
        _multiply(starts, heads, weights, basis[last], new)
        for _ in range(2):  # once leaves rounding errors that grow
            for earlier in range(last + 1):
                overlap = 0.0
                for x in range(nodes):
                    overlap += new[x] * basis[earlier, x]
                for x in range(nodes):
                    new[x] -= overlap * basis[earlier, x]
            diagonal[last] += overlap
        squares = 0.0
        for x in range(nodes):
            squares += new[x] * new[x]
        if squares < 1e-20:
            return last + 1
        beside[last] = squares**0.5
        for x in range(nodes):
            new[x] /= beside[last]
    return min(size + more, nodes)


@numba.njit(cache=True)
def _visits(starts: Array, tails: Array, weights: Floats, shares: Floats) -> Floats:
    """Power iteration. What a step loses, to damping or at a dead end, is spread evenly."""
    nodes = len(shares)
    visits, sent, arrived = np.full(nodes, 1 / nodes), np.empty(nodes), np.empty(nodes)
    change = 1.0
    while change > 10 * TOLERANCE:
        lost, change = 1.0, 0.0
        for u in range(nodes):
            sent[u] = DAMPING * visits[u] * shares[u]
        _multiply(starts, tails, weights, sent, arrived)
        for u in range(nodes):
            lost -= arrived[u]
        for u in range(nodes):
            change += abs(arrived[u] + lost / nodes - visits[u])
            visits[u] = arrived[u] + lost / nodes
    return visits
