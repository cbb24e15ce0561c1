"""Betweenness, by the recursion of Brandes (2001) on distances that the sweep already knows."""

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cohortgraph.arrays import Array, Floats
from cohortgraph.graph.arcs import Arcs, arcs_of
from cohortgraph.graph.metrics.paths import distances, pair_totals
from cohortgraph.graph.metrics.sweep import Sweep, shared

EQUAL_LENGTH = 1 + 1e-11  # sums of the same lengths in another order differ by less


@shared
def betweenness(sweep: Sweep) -> Floats:
    """Mean share of the shortest paths between two other nodes that pass through a node."""
    through = _weighted if sweep.options.weighted else _binary
    steps = zip(distances(sweep), sweep.graphs(), strict=True)
    paths = np.array([through(*known, *graph, sweep.edges.directed) for known, graph in steps])
    return paths / max((sweep.nodes - 1) * (sweep.nodes - 2), 1)


def mean_betweenness(sweep: Sweep) -> Floats:
    """Without weights no path need be counted: each of d hops passes through d - 1 nodes."""
    if sweep.options.weighted:
        return betweenness(sweep).mean(axis=1)
    reachable, total, _ = pair_totals(sweep)
    return (total - reachable) / (sweep.edges.pairs * max(sweep.nodes - 2, 1))


def _binary(
    distance: Array, unreachable: float, ends: Array, weights: Floats, directed: bool
) -> Floats:
    out = arcs_of(len(distance), ends, weights, into=not directed)
    into = arcs_of(len(distance), ends, weights, out=False) if directed else out
    return _through_levels(distance, out, into)


def _weighted(
    distance: Floats, unreachable: float, ends: Array, weights: Floats, directed: bool
) -> Floats:
    lengths = 1 / weights
    useful = np.flatnonzero(lengths <= distance[ends[:, 0], ends[:, 1]] * EQUAL_LENGTH)
    arcs = arcs_of(len(distance), ends.take(useful, axis=0), lengths[useful], into=not directed)
    return _through_lengths(distance, *arcs)


@numba.njit(cache=True)
def _through_lengths(distance: Floats, starts: Array, heads: Array, lengths: Floats) -> Floats:
    """Find the edges on shortest paths for 64 sources at once, a bit each, then count paths."""
    nodes = len(distance)
    through, from_sources = np.zeros(nodes), np.empty((nodes, 64))
    used_by, filled = np.empty(len(heads), np.uint64), np.empty(64, np.uint32)
    firsts = np.empty((nodes + 1, 64), np.uint32)
    onto = np.empty((64, len(heads)), np.uint16)  # only what is used takes up memory
    for start in range(0, nodes, 64):
        for source in range(64):
            filled[source] = 0
            for u in range(nodes):
                known = start + source < nodes
                from_sources[u, source] = distance[start + source, u] if known else np.inf
        for u in range(nodes + 1):
            for source in range(64):
                firsts[u, source] = filled[source]
            count = np.uint64(0)
            for arc in range(starts[u], starts[min(u + 1, nodes)]):
                v, length, sources = heads[arc], lengths[arc], np.uint64(0)
                for source in range(64):
                    near, far = from_sources[u, source], from_sources[v, source]
                    tight = (near + length <= far * EQUAL_LENGTH) & (near < far)
                    sources |= np.uint64(tight) << np.uint64(source)
                used_by[count] = sources
                count += np.uint64(1)
            for place in range(np.intp(count)):
                v, sources = heads[starts[u] + place], used_by[place]
                while sources:
                    user = trailing_zeros(sources)
                    onto[user, filled[user]] = v
                    filled[user] += 1
                    sources &= sources - np.uint64(1)
        for source in range(min(64, nodes - start)):
            _add_paths(start + source, firsts[:, source], onto[source], through)
    return through


@numba.njit(cache=True, error_model="numpy")
def _add_paths(source: int, starts: Array, heads: Array, through: Floats) -> None:
    """Count the paths along one source's edges, leaving a node once all have arrived at it."""
    nodes, count = len(through), starts[-1]
    paths, onward, awaited = np.zeros(nodes), np.zeros(nodes), np.zeros(nodes, np.uint16)
    order = np.empty(nodes + 1, np.uint16)
    for arc in range(count):
        awaited[heads[arc]] += 1
    order[0], paths[source] = source, 1.0
    left, reached = np.uint64(0), np.uint64(1)
    while left < reached:
        u = order[left]
        left += np.uint64(1)
        for arc in range(starts[u], starts[u + 1]):
            v = order[reached] = heads[arc]
            paths[v] += paths[u]
            awaited[v] -= 1
            reached += np.uint64(awaited[v] == 0)
    for place in range(np.intp(reached) - 1, 0, -1):
        u, beyond = order[place], 0.0
        for arc in range(starts[u], starts[u + 1]):
            beyond += onward[heads[arc]]
        through[u] += paths[u] * beyond
        onward[u] = beyond + 1 / paths[u]


@numba.njit(cache=True, error_model="numpy")
def _through_levels(distance: Array, out: Arcs, into: Arcs) -> Floats:
    """Pass path counts from each level to the next and back, along the side with fewer edges."""
    nodes = len(distance)
    through, paths, onward = np.zeros(nodes), np.empty(nodes), np.empty(nodes)
    given, received = np.zeros(nodes), np.zeros(nodes)
    order, first = np.empty(nodes, np.uint16), np.empty(nodes + 3, np.intp)
    for source in range(nodes):
        row, levels = distance[source], 0
        for u in range(nodes):
            levels = max(levels, row[u] + 1 if row[u] < nodes else 0)
        filled = np.uint64(0)
        for level in range(levels):
            first[level] = filled
            for u in range(nodes):
                if filled < nodes:
                    order[filled] = u
                filled += np.uint64(row[u] == level)
        first[levels] = filled
        for u in range(nodes):
            paths[u], onward[u] = 1.0, 0.0
        for level in range(1, levels - 1):
            near = order[first[level] : first[level + 1]]
            far = order[first[level + 1] : first[level + 2]]
            for u in near:
                given[u] = paths[u]
            _pass_on(near, far, out, into, given, received)
            for v in far:
                paths[v] = received[v]
        for level in range(levels - 2, 0, -1):
            near = order[first[level] : first[level + 1]]
            far = order[first[level + 1] : first[level + 2]]
            for v in far:
                given[v] = onward[v] + 1 / paths[v]
            _pass_on(far, near, into, out, given, received)
            for u in near:
                onward[u] = received[u]
                through[u] += paths[u] * onward[u]
    return through


@numba.njit(cache=True)
def _pass_on(
    givers: Array, takers: Array, forth: Arcs, back: Arcs, given: Floats, received: Floats
) -> None:
    """Each taker receives the sum over its neighbours among the givers, who are left with zero."""
    to_push = to_pull = np.intp(0)
    for u in givers:
        to_push += np.intp(forth.starts[u + 1] - forth.starts[u])
    for v in takers:
        to_pull += np.intp(back.starts[v + 1] - back.starts[v])
        received[v] = 0.0
    if 3 * to_push < 2 * to_pull:  # a write costs more than a read
        for u in givers:
            amount = given[u]
            for arc in range(forth.starts[u], forth.starts[u + 1]):
                received[forth.heads[arc]] += amount
    else:
        one, two = np.uint64(1), np.uint64(2)
        for v in takers:
            place, stop = np.uint64(back.starts[v]), np.uint64(back.starts[v + 1])
            even = odd = 0.0
            while place + one < stop:
                even += given[back.heads[place]]
                odd += given[back.heads[place + one]]
                place += two
            received[v] = even + odd + (given[back.heads[place]] if place < stop else 0.0)
    for u in givers:
        given[u] = 0.0
