"""Random walks on a sparse graph: uniform (DeepWalk), biased (node2vec) or along a metapath.

A biased step is drawn by rejection, so no table grows with the square of a hub's degree.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import InputError, listing
from cohortgraph.graph.diffusion.transitions import arcs_in
from cohortgraph.limits import require_memory

MOST_BIAS = 1000  # a step can take about as many draws
TOGETHER = 64  # walks that advance in turn, so that their waits for memory overlap


def random_walks(
    adjacency: Any,
    walks: int = 10,
    length: int = 40,
    p: float = 1,
    q: float = 1,
    seed: int = 1,
    *,
    starts: ArrayLike | None = None,
    kinds: ArrayLike | None = None,
    metapath: Sequence[str] = (),
) -> Array:
    """A row of `length` node indices a walk: one from each of the `starts`, `walks` times over.

    `adjacency[i, j]` is the weight of the arc from i to j. After a step
    from t, the weight of going back to t is divided by `p`, and that of going to a node which t
    has no arc to by `q` (Grover and Leskovec 2016). With each node's kind in `kinds`, a `metapath`
    such as ["code", "patient", "code"] is followed again and again (Dong et al. 2017). By default
    walks start from every node, or every node of the metapath's first kind. A walk that can go
    no further is filled up with -1.

    >>> random_walks([[0, 1, 0], [0, 0, 1], [0, 0, 0]], walks=1, length=3).tolist()
    [[0, 1, 2], [1, 2, -1], [2, -1, -1]]
    """
    if walks < 1 or length < 1 or not all(1 / MOST_BIAS <= each <= MOST_BIAS for each in (p, q)):
        raise InputError(
            f"`walks` and `length` must be at least 1, and `p` and `q` between {1 / MOST_BIAS:g} "
            f"and {MOST_BIAS}. They are {walks}, {length}, {p:g} and {q:g}."
        )
    arcs = arcs_in(adjacency)
    arcs.sort_indices()
    nodes = arcs.shape[0]
    steps, eligible = _along(arcs, kinds, metapath) if len(metapath) else (arcs, np.arange(nodes))
    first = eligible if starts is None else np.ravel(starts)
    if len(stray := first[~np.isin(first, eligible)]):
        raise InputError(
            f"No walk can start at {listing(stray.tolist())}. Give indices of nodes"
            f"{' of the first kind in the metapath' * bool(len(metapath))}."
        )
    require_memory(
        4 * walks * len(first) * length,
        f"{walks * len(first):,} walks of {length} nodes",
        "Lower `walks` or `length`.",
    )
    found = np.full((walks * len(first), length), -1, np.int32)
    found[:, 0] = np.tile(first, walks)
    graph = arcs.indptr.astype(np.int64), arcs.indices.astype(np.int32, copy=False)
    bounds, heads = steps.indptr.astype(np.int64), steps.indices.astype(np.int32, copy=False)
    key = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
    _walk(
        found, *graph, bounds, heads, *_alias_tables(bounds, heads, steps.data), 1 / p, 1 / q, key
    )
    return found


def _along(
    arcs: sparse.csr_array, given: ArrayLike | None, metapath: Sequence[str]
) -> tuple[sparse.csr_array, Array]:
    """The arcs of each step of a metapath, one block below the other, and where it can start."""
    kinds = np.asarray(given)
    if kinds.shape != arcs.shape[:1]:
        raise InputError(f"A metapath needs `kinds`, one for each of the {arcs.shape[0]:,} nodes.")
    if len(metapath) < 2 or metapath[0] != metapath[-1]:
        raise InputError("A metapath must end with the kind that it starts with, to be repeated.")
    blocks = []
    for before, after in itertools.pairwise(metapath):
        kept = np.repeat(kinds == before, np.diff(arcs.indptr)) & (kinds == after)[arcs.indices]
        places = np.flatnonzero(kept)
        parts = arcs.data[places], arcs.indices[places], places.searchsorted(arcs.indptr)
        blocks.append(sparse.csr_array(parts, arcs.shape))
        if not blocks[-1].nnz:
            raise InputError(
                f"No edge leads from a node of the kind {before!r} to one of {after!r}. Mend the "
                f"metapath. The graph has the kinds {listing(np.unique(kinds).tolist())}."
            )
    return sparse.vstack(blocks, format="csr"), np.flatnonzero(kinds == metapath[0])


@numba.njit(cache=True)
def _alias_tables(bounds: Array, heads: Array, weights: Floats) -> tuple[Floats, Floats, Array]:
    """Each arc's share of its node's weight, and Walker's tables; those are empty if not needed.

    A slot that is drawn uniformly stands for its own arc with the chance `own`, else for `other`.
    """
    shares, even = np.empty(len(heads), np.float32), True
    for node in range(len(bounds) - 1):
        total = weights[bounds[node] : bounds[node + 1]].sum()
        for arc in range(bounds[node], bounds[node + 1]):
            shares[arc] = weights[arc] / total
            even &= weights[arc] == weights[bounds[node]]
    if even:
        return shares, np.empty(0, np.float32), heads[:0].copy()
    own, other = np.ones(len(heads), np.float32), heads.copy()
    widest = np.diff(bounds).max()
    mass, queue = np.empty(widest), np.empty(widest, np.int64)
    for node in range(len(bounds) - 1):
        first, degree = bounds[node], bounds[node + 1] - bounds[node]
        light, heavy = 0, degree  # the queue holds light slots at its start and heavy at its end
        for slot in range(degree):
            mass[slot] = np.float64(shares[first + slot]) * degree
            if mass[slot] < 1:
                queue[light], light = slot, light + 1
            else:
                queue[heavy - 1], heavy = slot, heavy - 1
        while light > 0 and heavy < degree:
            taker, giver = queue[light - 1], queue[heavy]
            own[first + taker], other[first + taker] = mass[taker], heads[first + giver]
            mass[giver] -= 1 - mass[taker]
            if mass[giver] < 1:
                queue[light - 1], heavy = giver, heavy + 1
            else:
                light -= 1
    return shares, own, other


@numba.njit(inline="always")
def _draw(states: Array, walk: int) -> float:
    """Uniform on [0, 1), by SplitMix64."""
    states[walk] += np.uint64(0x9E3779B97F4A7C15)
    bits = (states[walk] ^ (states[walk] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@numba.njit(inline="always")
def _find(heads: Array, first: int, stop: int, node: int) -> int:
    """The arc that leads to `node` in a sorted run, or -1."""
    size = stop - first
    while size > 1:
        half = size >> 1
        first += half * (heads[np.uint64(first + half)] <= node)
        size -= half
    return first if size == 1 and heads[first] == node else -1


@numba.njit(cache=True)
def _walk(
    found: Array,
    all_bounds: Array,
    all_heads: Array,
    bounds: Array,
    heads: Array,
    shares: Floats,
    own: Floats,
    other: Array,
    back: float,
    away: float,
    key: np.uint64,
) -> None:
    nodes, ceiling = len(all_bounds) - 1, max(1.0, away)
    floor, biased = min(1.0, away), back != 1 or away != 1
    states = np.empty(TOGETHER, np.uint64)
    for block in range(0, len(found), TOGETHER):
        some = found[block : block + TOGETHER]
        for walk in range(len(some)):
            states[walk] = key + np.uint64(block + walk)
            states[walk] = np.uint64(_draw(states, walk) * 2.0**53)
        for step in range(1, found.shape[1]):
            phase = (step - 1) * nodes % (len(bounds) - 1)
            for walk in range(len(some)):
                here = some[walk, step - 1]
                if here < 0 or bounds[phase + here] == bounds[phase + here + 1]:
                    continue
                first, stop = bounds[phase + here], bounds[phase + here + 1]
                before = some[walk, step - 2] if biased and step > 1 and stop - first > 1 else -1
                # The way back may stand above the ceiling. That part is drawn apart.
                excess = 0.0
                if before >= 0 and back > ceiling:
                    arc = _find(heads, first, stop, before)
                    excess = (back - ceiling) * shares[arc] * (arc >= 0)
                while True:
                    spot = _draw(states, walk) * (stop - first)
                    slot = first + np.int64(spot)
                    there = heads[slot]
                    if len(own) and spot - np.int64(spot) >= own[slot]:
                        there = other[slot]
                    if before < 0:
                        break
                    height = _draw(states, walk) * (ceiling + excess)
                    if height >= ceiling:
                        there = before
                        break
                    if there == before:
                        if height < back:
                            break
                    elif height < floor:
                        break
                    else:
                        near = _find(all_heads, all_bounds[before], all_bounds[before + 1], there)
                        if (near >= 0) == (away < 1):
                            break
                some[walk, step] = there
