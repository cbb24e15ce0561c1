"""Metrics relative to random graphs with the same degrees (Maslov and Sneppen 2002)."""

import hashlib
from collections.abc import Iterator

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.graph.edges import EdgeList
from cohortgraph.graph.metrics.paths import path_length
from cohortgraph.graph.metrics.sweep import Sweep, ratio, shared
from cohortgraph.graph.metrics.triangles import clustering


def normalised_clustering(sweep: Sweep) -> Floats:
    """Mean clustering over its mean in the nulls; missing if they have no triangle."""
    return ratio(clustering(sweep).mean(axis=1), _null_means(sweep)[0])


def normalised_path_length(sweep: Sweep) -> Floats:
    """Path length over its mean in the nulls; missing without edges."""
    return ratio(path_length(sweep), _null_means(sweep)[1])


def small_worldness(sweep: Sweep) -> Floats:
    """Normalised clustering over normalised path length (Humphries and Gurney 2008)."""
    return normalised_clustering(sweep) / normalised_path_length(sweep)


def rewired(edges: EdgeList, count: int, swaps: int = 10) -> Iterator[EdgeList]:
    """Null graphs, each after `swaps` attempts an edge. An edge takes its weight along.

    The seed is a digest of which node pairs are edges, so nothing else decides the result.
    """
    order = np.argsort(edges.ends[:, 0].astype(np.int32) << 16 | edges.ends[:, 1])
    ends, back = edges.ends.take(order, axis=0), np.argsort(order)
    digest = hashlib.shake_128(ends.astype("<u2").tobytes()).digest(8 * count)
    for seed in np.frombuffer(digest, "<u8"):
        swapped = _swap_ends(edges.nodes, ends.copy(), edges.directed, swaps * len(ends), seed)
        yield edges._replace(ends=swapped.take(back, axis=0))


@shared
def _null_means(sweep: Sweep) -> Floats:
    """Clustering and path length, by steps."""
    options, means = sweep.options, np.zeros((2, len(sweep.counts)))
    for step, count in enumerate(sweep.counts):
        for edges in rewired(sweep.edges.take(slice(count)), options.nulls, options.swaps):
            null = Sweep(edges, np.array([count]), options)
            means[:, step] += clustering(null).mean(), path_length(null)[0]
    return means / options.nulls


@numba.njit(cache=True)
def _swap_ends(nodes: int, ends: Array, directed: bool, attempts: int, state: np.uint64) -> Array:
    """Turn a-b and c-d into a-d and c-b, unless that makes a loop or a double edge.

    A rejected attempt counts as a step, which makes all graphs with these degrees equally likely.
    """
    taken = np.zeros((nodes, nodes), np.uint8)
    mirror = np.uint8(not directed)
    for u in range(nodes):
        taken[u, u] = 1
    for edge in range(len(ends)):
        taken[ends[edge, 0], ends[edge, 1]] = 1
        taken[ends[edge, 1], ends[edge, 0]] |= mirror
    count, half = np.uint64(len(ends)), np.uint64(32)
    for _ in range(attempts):
        # SplitMix64: half of its bits choose each edge, and the lowest turns the second round.
        state += np.uint64(0x9E3779B97F4A7C15)
        bits = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        bits ^= bits >> np.uint64(31)
        first, second = (bits >> half) * count >> half, (bits << half >> half) * count >> half
        turn = bits & np.uint64(mirror)
        a, b = ends[first, 0], ends[first, 1]
        c, d = ends[second, turn], ends[second, turn ^ np.uint64(1)]
        if taken[a, d] | taken[c, b]:
            continue
        taken[a, b] = taken[c, d] = 0
        taken[a, d] = taken[c, b] = 1
        if not directed:
            taken[b, a] = taken[d, c] = 0
            taken[d, a] = taken[b, c] = 1
        ends[first, 1], ends[second, turn ^ np.uint64(1)] = d, b
    return ends
