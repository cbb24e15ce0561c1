"""Rank a network's edges once, so that each threshold is a count of the strongest."""

from typing import Any

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import InputError
from cohortgraph.graph.edges import EdgeList, pair_count

NODE_BITS = 14
MOST_NODES = 16_000  # a node fits in NODE_BITS, and the sum of two distances in 16
SYMMETRY_TOLERANCE = 1e-6  # passes matrices that were stored in single precision
ENDS = (1 << 2 * NODE_BITS) - 1  # the bits of a key that hold them
TILE = 128  # rows that are read together, so that their mirrors come from the cache
WITHOUT_SIGN = (1 << 63) - 1
MOST_SHIFTS = 64  # beyond which sorting by insertion is given up


def rank_edges(
    weights: Floats,
    directed: bool = False,
    negative: str = "drop",
    density: float = 1.0,
    mean_degree: float = np.inf,
    above: float = 0.0,
    ranked: bool = True,
) -> EdgeList:
    """The edges of a matrix from strongest to weakest. Ties keep the order of their node pairs.

    `negative` weights are dropped, or rank by their size and are made `absolute` or kept. The
    diagonal, zero and missing weights never become edges. To save memory, the list may stop
    just after a `density` or a `mean_degree`, and holds only edges stronger than `above`.
    Unless `ranked`, it is in no useful order.
    """
    if len(weights) > MOST_NODES:
        raise InputError(f"The network has {len(weights)} nodes; the limit is {MOST_NODES}.")
    if weights.dtype != np.uint8:  # as visibility graphs are, in an eighth of the memory
        weights = weights.astype(float, copy=False)
    weights = np.ascontiguousarray(weights)
    keys, known, row, column = _sort_keys(weights, directed, negative != "drop", above)
    if row >= 0:
        raise InputError(
            f"The network must {'have' if directed else 'be symmetric with'} finite weights, but "
            f"row {row + 1}, column {column + 1} holds {weights[row, column]} and its mirror "
            f"{weights[column, row]}. Mark unknown edges as NaN"
            + ("." if directed else ", mirror a triangular matrix, or say that it is directed.")
        )
    rows = known.nonzero()[0]
    if len(rows) < 2:
        raise InputError("The network has no pair of nodes with a known weight.")
    most = int(min(density * pair_count(len(rows), directed), mean_degree * len(rows))) + 2
    if most < len(keys):
        keys.partition(most - 1)
        keys = keys[keys <= keys[most - 1] | ENDS]  # with all that share the last one's size
    if ranked:
        keys.sort()  # many times faster than a stable argsort of the weights
    ends, values, in_order = _edges_of(keys, weights, negative == "keep", ranked)
    del keys
    if ranked and not in_order:
        order = strongest_first(ends, values)
        ends, values = ends[order], values[order]
    if len(rows) < len(weights):
        ends = (np.cumsum(known > 0) - 1).astype(ends.dtype)[ends]
    return EdgeList(rows, ends, values, directed)


def strongest_first(ends: Array, weights: Floats) -> Integers:
    """The order that `rank_edges` gives, for a list of edges."""
    places = np.unique(-np.abs(weights), return_inverse=True)[1]
    return np.argsort((places << NODE_BITS | ends[:, 0]) << NODE_BITS | ends[:, 1])


@numba.njit(inline="always")
def _key(weight: Any, i: Any, j: Any) -> Any:
    """The leading bits of an edge's size, inverted, then its ends."""
    return ~(weight.view(np.int64) & WITHOUT_SIGN | ENDS) | np.int64(i) << NODE_BITS | np.int64(j)


@numba.njit(cache=True)
def _sort_keys(
    weights: Floats, directed: bool, both_signs: bool, above: float
) -> tuple[Array, Array, Any, Any]:
    """The edges' keys, each node's known pairs, and a cell that is infinite or asymmetric."""
    size, kept = len(weights), np.uint64(0)
    keys = np.empty(size * size // (1 if directed else 2) + 1, np.int64)
    known, below = np.full(size, size - 1), -above if both_signs else -np.inf
    for first in range(0, size, TILE):
        for j in range(np.uint64(first + 1), np.uint64(size)):
            for i in range(np.uint64(first), min(np.uint64(first + TILE), np.uint64(j))):
                weight, mirror = np.float64(weights[i, j]), np.float64(weights[j, i])
                if not abs(weight - mirror) - SYMMETRY_TOLERANCE * abs(weight) <= 1e-12:
                    if np.isnan(weight) and np.isnan(mirror):
                        known[i] -= 1
                        known[j] -= 1
                    elif not directed or np.isinf(weight) or np.isinf(mirror):
                        return keys, known, np.intp(i), np.intp(j)
                keys[kept] = _key(weight, i, j)
                kept += np.uint64((weight > above) | (weight < below))
                if directed:
                    keys[kept] = _key(mirror, j, i)
                    kept += np.uint64((mirror > above) | (mirror < below))
    return keys[:kept], known, -1, -1


@numba.njit(cache=True)
def _edges_of(
    keys: Array, weights: Floats, signed: bool, in_order: bool
) -> tuple[Array, Floats, bool]:
    count, mask = len(keys), (1 << NODE_BITS) - 1
    ends, values = np.empty((count, 2), np.uint16), np.empty(count)
    for rank in range(count):
        i, j = keys[rank] >> NODE_BITS & mask, keys[rank] & mask
        weight, place = np.float64(weights[i, j]), rank
        # Weights that agree to seven digits share their leading bits: finish by insertion.
        while in_order and place > 0 and abs(values[place - 1]) < abs(weight):
            ends[place, 0], ends[place, 1] = ends[place - 1, 0], ends[place - 1, 1]
            values[place] = values[place - 1]
            place -= 1
            in_order = rank - place < MOST_SHIFTS
        ends[place, 0], ends[place, 1], values[place] = i, j, weight if signed else abs(weight)
    return ends, values, in_order


@numba.njit(cache=True)
def add_edges(
    total: Floats, rows: Array, ends: Array, values: Floats, counts: Array, directed: bool
) -> None:
    """Add the graph of the first edges to a matrix, for each of the ascending `counts`."""
    for place in range(len(counts)):
        for edge in range(counts[place - 1] if place else 0, counts[place]):
            i, j = np.uint64(rows[ends[edge, 0]]), np.uint64(rows[ends[edge, 1]])
            total[i, j] += values[edge] * (len(counts) - place)
            if not directed:
                total[j, i] = total[i, j]


@numba.njit(cache=True)
def joins(nodes: int, ends: Array) -> Array:
    """Which edges join two components when inserted in turn, whatever their direction."""
    label = np.arange(nodes)
    joining = np.zeros(len(ends), np.bool_)
    for edge in range(len(ends)):
        kept, merged = label[ends[edge, 0]], label[ends[edge, 1]]
        if kept != merged:
            joining[edge] = True
            for x in range(nodes):
                label[x] = kept if label[x] == merged else label[x]
    return joining


@numba.njit(cache=True, error_model="numpy")
def disparities(nodes: int, ends: Array, weights: Floats, directed: bool, highest: float) -> Floats:
    """The lower of each edge's p-values at its two ends, or 1 if both are above `highest`."""
    degrees, strengths = np.zeros(2 * nodes), np.zeros(2 * nodes)
    for edge in range(len(ends)):
        for side in range(2):
            judge = np.uint64(ends[edge, side] + side * directed * nodes)
            degrees[judge] += 1
            strengths[judge] += abs(weights[edge])
    least, chances = np.empty(2 * nodes), np.ones(len(ends))
    for node in range(2 * nodes):
        least[node] = strengths[node] * (1 - highest ** (1 / max(degrees[node] - 1, 1)) - 1e-12)
    for edge in range(len(ends)):
        for side in range(2):
            judge = np.uint64(ends[edge, side] + side * directed * nodes)
            if abs(weights[edge]) >= least[judge]:
                chance = (1 - abs(weights[edge]) / strengths[judge]) ** (degrees[judge] - 1)
                chances[edge] = min(chances[edge], chance)
    return chances


@numba.njit(cache=True)
def neighbour_places(
    nodes: int, ends: Array, weights: Floats, directed: bool, mutual: bool
) -> tuple[Array, Array]:
    """The least k that keeps each edge, and for each k whether some node has a tie there."""
    seen, last = np.zeros(2 * nodes, np.uint16), np.zeros(2 * nodes)
    places, ties = np.empty(len(ends), np.uint16), np.zeros(nodes + 1, np.bool_)
    choosers = 1 if directed and not mutual else 2
    for edge in range(len(ends)):
        place = 0 if mutual else nodes
        for side in range(choosers):
            chooser = ends[edge, side] + side * directed * nodes
            ties[seen[chooser]] |= last[chooser] == abs(weights[edge])
            seen[chooser] += 1
            last[chooser] = abs(weights[edge])
            place = max(place, seen[chooser]) if mutual else min(place, seen[chooser])
        places[edge] = place
    return places, ties
