"""Distances in binary graphs by breadth-first search towards 64 nodes at once.

Each graph is searched anew, which beats keeping every distance up to date when there are few
steps, or when most distances are one or two hops.
"""

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats, Integers

ONE = np.uint64(1)


@numba.njit(cache=True, inline="always")
def _bit_count(word: np.uint64) -> int:
    """The compiler turns this into one instruction."""
    word -= word >> ONE & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + (word >> np.uint64(2) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.intp(word * np.uint64(0x0101010101010101) >> np.uint64(56))  # type: ignore[return-value]


@numba.njit(cache=True, error_model="numpy")
def hop_totals(sizes: Integers, ends: Array, counts: Integers, directed: bool) -> Floats:
    """Reachable pairs, the sum of their distances, and of its inverse: three rows by steps.

    A step's graph has the first `sizes[step]` nodes and the first `counts[step]` edges.
    """
    nodes = sizes[-1]
    neighbours, degree = np.empty((nodes, nodes), np.uint16), np.zeros(nodes, np.uint32)
    within_one = np.zeros((-(-nodes // 64), nodes), np.uint64)
    label, unfinished = np.empty(nodes, np.uint16), np.empty(nodes, np.uint16)
    for u in range(nodes):
        within_one[u >> 6, u], label[u] = ONE << np.uint64(u & 63), u
    seen, grown = np.empty(nodes, np.uint64), np.empty(nodes, np.uint64)
    component = np.empty(nodes, np.uint64)
    totals = np.empty((3, len(counts)))
    share, inserted = 1.0 if directed else 0.5, 0
    for step in range(len(counts)):
        for edge in range(inserted, counts[step]):
            for side in range(1 if directed else 2):
                tail, head = ends[edge, side], ends[edge, 1 - side]
                neighbours[tail, degree[tail]] = head
                degree[tail] += 1
                within_one[head >> 6, tail] |= ONE << np.uint64(head & 63)
            kept, merged = label[ends[edge, 0]], label[ends[edge, 1]]
            if kept != merged:
                for x in range(nodes):
                    label[x] = kept if label[x] == merged else label[x]
        inserted, size = counts[step], sizes[step]
        reachable = total = inverse = float(inserted)
        for block in range(-(-size // 64)):
            # A node is finished once it has seen its whole component.
            for x in range(size):
                component[label[x]], seen[x] = 0, within_one[block, x]
            for x in range(64 * block, min(64 * block + 64, size)):
                component[label[x]] |= ONE << np.uint64(x & 63)
            waiting = np.uint64(0)
            for x in range(size):
                unfinished[waiting] = x
                waiting += np.uint64(seen[x] != component[label[x]])
            hops, found = 1, 1
            while waiting and found:
                for i in range(waiting):
                    node = unfinished[i]
                    word, whole, left = seen[node], component[label[node]], np.uint64(degree[node])
                    # The latest edges are the weakest, and so lead farthest afield.
                    while left >= np.uint64(4) and word != whole:
                        left -= np.uint64(4)
                        for turn in range(4):
                            word |= seen[neighbours[node, left + np.uint64(turn)]]
                    while left and word != whole:
                        left -= ONE
                        word |= seen[neighbours[node, left]]
                    grown[i] = word
                hops, found, still = hops + 1, 0, np.uint64(0)
                for i in range(waiting):
                    node = unfinished[i]
                    found += _bit_count(grown[i] ^ seen[node])
                    seen[node], unfinished[still] = grown[i], node
                    still += np.uint64(grown[i] != component[label[node]])
                waiting = still
                reachable += share * found
                total += share * found * hops
                inverse += share * found / hops
        totals[0, step], totals[1, step], totals[2, step] = reachable, total, inverse
    return totals
