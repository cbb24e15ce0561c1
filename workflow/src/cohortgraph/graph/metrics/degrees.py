"""Metrics of degree and strength. In a directed network both count edges in and out."""

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.graph.arcs import arcs_of
from cohortgraph.graph.edges import pair_count
from cohortgraph.graph.metrics.sweep import Sweep, ratio, shared


def _sums(sweep: Sweep, values: Floats, side: int | None = None) -> Floats:
    """Each node's sum over its edges, or over those that have it on one side."""
    sides = (side, side + 1) if side is not None and sweep.edges.directed else (0, 2)
    return _sweep_sums(sweep.nodes, sweep.edges.ends, values, sweep.counts, *sides)


@shared
def degree(sweep: Sweep) -> Floats:
    return _sums(sweep, np.ones(len(sweep.weights)))


def out_degree(sweep: Sweep) -> Floats:
    return _sums(sweep, np.ones(len(sweep.weights)), 0)


def in_degree(sweep: Sweep) -> Floats:
    return _sums(sweep, np.ones(len(sweep.weights)), 1)


def strength(sweep: Sweep) -> Floats:
    """The sum of a node's weights, with their signs."""
    return _sums(sweep, sweep.weights)


def out_strength(sweep: Sweep) -> Floats:
    return _sums(sweep, sweep.weights, 0)


def in_strength(sweep: Sweep) -> Floats:
    return _sums(sweep, sweep.weights, 1)


def positive_strength(sweep: Sweep) -> Floats:
    return _sums(sweep, np.maximum(sweep.weights, 0))


def negative_strength(sweep: Sweep) -> Floats:
    """The summed size of a node's negative weights."""
    return _sums(sweep, np.maximum(-sweep.weights, 0))


def assortativity(sweep: Sweep) -> Floats:
    """Correlation of the strengths at an edge's ends (out with in); missing if they are equal."""
    sides = []
    for strengths, edges in (out_strength, out_degree), (in_strength, in_degree):
        values, counts = strengths(sweep), edges(sweep)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        mean = (shares * values).sum(axis=1, keepdims=True)
        spread = np.sqrt((shares * (values - mean) ** 2).sum(axis=1, keepdims=True))
        sides.append((values - mean) / np.where(spread > 1e-12 * mean, spread, np.nan))
    graphs = zip(*sides, sweep.graphs(), strict=True)
    products = [x.take(ends[:, 0]) @ y.take(ends[:, 1]) for x, y, (ends, _) in graphs]
    return ratio(np.array(products), sweep.counts)


def rich_club(sweep: Sweep) -> Floats:
    """The density among the nodes above a degree; missing if there are fewer than two.

    Weighted (Opsahl et al. 2008): their edges' weight over that of as many strongest edges.
    """
    values, level = np.full(len(sweep.counts), np.nan), sweep.options.rich_club_degree
    for step, (ends, weights) in enumerate(sweep.graphs()):
        degrees = degree(sweep)[step]
        club = degrees > (degrees.mean() if level is None else level)
        if club.sum() < 2:
            continue
        inside = weights[club.take(ends[:, 0]) & club.take(ends[:, 1])]
        most = pair_count(club.sum(), sweep.edges.directed)
        if sweep.options.weighted and len(inside):
            most = np.partition(weights, -len(inside))[-len(inside) :].sum()
        values[step] = inside.sum() / most
    return values


def core_number(sweep: Sweep) -> Floats:
    """The largest k such that the node is in a subgraph whose degrees are all at least k."""
    graphs = (arcs_of(sweep.nodes, ends, np.ones(len(ends))) for ends, _ in sweep.graphs())
    return np.array([_cores(*arcs) for arcs in graphs])


def core_strength(sweep: Sweep) -> Floats:
    """The core number with strengths in place of degrees: the s-core."""
    return np.array([_cores(*arcs_of(sweep.nodes, *graph)) for graph in sweep.graphs()])


@numba.njit(cache=True)
def _sweep_sums(
    nodes: int, ends: Array, values: Floats, counts: Array, first_side: int, stop_side: int
) -> Floats:
    sums, sums_at = np.zeros(nodes), np.empty((len(counts), nodes))
    inserted = 0
    for step in range(len(counts)):
        for edge in range(inserted, counts[step]):
            for side in range(first_side, stop_side):
                sums[ends[edge, side]] += values[edge]
        inserted = counts[step]
        for x in range(nodes):
            sums_at[step, x] = sums[x]
    return sums_at


@numba.njit(cache=True)
def _cores(starts: Array, heads: Array, weights: Floats) -> Floats:
    """Peel off the weakest node, or any that has fallen to the level reached."""
    nodes = len(starts) - 1
    left, cores = np.zeros(nodes), np.empty(nodes)
    for u in range(nodes):
        for arc in range(starts[u], starts[u + 1]):
            left[u] += weights[arc]
    level, peeled = 0.0, 0
    while peeled < nodes:
        weakest = np.inf
        for u in range(nodes):
            weakest = min(weakest, left[u])
        level = max(level, weakest)
        for u in range(nodes):
            if left[u] <= level:
                cores[u], left[u] = level, np.inf
                peeled += 1
                for arc in range(starts[u], starts[u + 1]):
                    left[heads[arc]] -= weights[arc]
    return cores
