"""The planar maximally filtered graph, by the left-right planarity test.

The test is that of de Fraysseix and Rosenstiehl, as Brandes sets it out. It is compiled because
the graph needs one for nearly every pair of nodes, and it only answers yes or no.
"""

import numba
import numpy as np

from cohortgraph.arrays import Array, Integers

NONE = -1
LOW, HIGH = 0, 1  # the ends of an interval of back edges; a conflict pair has two intervals
LEFT, RIGHT = 0, 2

kernel = numba.njit(cache=True)


@kernel
def stays_planar(nodes: int, ends: Array) -> Array:
    """Which edges are kept if each in turn is added unless the graph would stop being planar."""
    most = max(3 * nodes - 6, nodes - 1)
    kept, graph, count = np.zeros(len(ends), np.bool_), np.empty((most, 2), np.intp), 0
    for edge in range(len(ends)):
        if count == most:
            break
        graph[count, 0], graph[count, 1] = ends[edge, 0], ends[edge, 1]
        kept[edge] = is_planar(nodes, graph[: count + 1])
        count += kept[edge]
    return kept


@kernel
def is_planar(nodes: int, ends: Integers) -> bool:
    """Whether a graph without loops or repeated edges can be drawn with no crossing."""
    edges = len(ends)
    height, parent, source, target, lowest, nesting = _orient(nodes, ends)
    # Each node's outgoing edges, as a linked list from the least nested to the most.
    first, following = np.full(nodes, NONE), np.empty(edges, np.intp)
    by_depth = np.full(2 * nodes + 1, NONE)
    for edge in range(edges):
        following[edge], by_depth[nesting[edge]] = by_depth[nesting[edge]], edge
    for depth in range(2 * nodes, -1, -1):
        edge = by_depth[depth]
        while edge != NONE:
            later = following[edge]
            following[edge], first[source[edge]] = first[source[edge]], edge
            edge = later
    pairs, size = np.empty((edges + 1, 4), np.intp), 0
    bottom, below = np.empty(edges, np.intp), np.full(edges + 1, NONE)
    for root in range(nodes):
        node = root
        edge = first[root] if height[root] == 0 else NONE
        while edge != NONE or node != root:
            if edge == NONE:
                edge = parent[node]
                node = source[edge]
                size = _trim(pairs, size, below, lowest, height[node])
            else:
                bottom[edge] = size
                if parent[target[edge]] == edge:
                    node = target[edge]
                    edge = first[node]
                    continue
                pairs[size, LEFT + LOW] = pairs[size, LEFT + HIGH] = NONE
                pairs[size, RIGHT + LOW] = pairs[size, RIGHT + HIGH] = edge
                size += 1
            if lowest[edge] < height[node] and edge != first[node]:
                size = _constrain(pairs, size, bottom[edge], below, lowest, edge, parent[node])
                if size == NONE:
                    return False
            edge = following[edge]
    return True


@kernel
def _orient(
    nodes: int, ends: Integers
) -> tuple[Integers, Integers, Integers, Integers, Integers, Integers]:
    """Search depth first. For each edge, find the two lowest heights that it leads back to."""
    edges = len(ends)
    unseen, following = np.full(nodes, NONE), np.empty(2 * edges, np.intp)
    for half in range(2 * edges):
        node = ends[half >> 1, half & 1]
        following[half], unseen[node] = unseen[node], half
    height, parent = np.full(nodes, NONE), np.full(nodes, NONE)
    source, target = np.full(edges, NONE), np.empty(edges, np.intp)
    lowest, second = np.empty(edges, np.intp), np.empty(edges, np.intp)
    nesting = np.empty(edges, np.intp)
    for root in range(nodes):
        if height[root] != NONE:
            continue
        node = root
        height[root] = 0
        while unseen[node] != NONE or node != root:
            half = unseen[node]
            if half == NONE:
                edge = parent[node]
                node = source[edge]
            else:
                edge = half >> 1
                unseen[node] = following[half]
                if source[edge] != NONE:
                    continue
                source[edge], target[edge] = node, ends[edge, 1 - (half & 1)]
                lowest[edge] = second[edge] = height[node]
                if height[target[edge]] == NONE:
                    node = target[edge]
                    parent[node], height[node] = edge, lowest[edge] + 1
                    continue
                lowest[edge] = height[target[edge]]
            nesting[edge] = 2 * lowest[edge] + (second[edge] < height[node])
            above = parent[node]
            if above != NONE:
                rival = second[edge] if lowest[edge] == lowest[above] else lowest[edge]
                if lowest[edge] < lowest[above]:
                    rival, lowest[above] = min(lowest[above], second[edge]), lowest[edge]
                second[above] = min(second[above], rival)
    return height, parent, source, target, lowest, nesting


@kernel
def _constrain(
    pairs: Integers,
    size: int,
    bottom: int,
    below: Integers,
    lowest: Integers,
    edge: int,
    above: int,
) -> int:
    """Put an edge's back edges on one side, and those they would cross on the other.

    Gives the new size of the stack of conflict pairs, or NONE if that cannot be done.
    """
    new = len(pairs) - 1
    for end in range(4):
        pairs[new, end] = NONE
    while size > bottom:
        size -= 1
        side = RIGHT if pairs[size, LEFT + HIGH] == NONE else LEFT
        if pairs[size, RIGHT - side + HIGH] != NONE:
            return NONE
        if lowest[pairs[size, side + LOW]] > lowest[above]:
            _append(pairs, new, RIGHT, size, side, below)
    while size:
        left, right = pairs[size - 1, LEFT + HIGH], pairs[size - 1, RIGHT + HIGH]
        crosses_left = left != NONE and lowest[left] > lowest[edge]
        crosses_right = right != NONE and lowest[right] > lowest[edge]
        if crosses_left == crosses_right:
            if crosses_left:
                return NONE
            break
        size -= 1
        _append(pairs, new, LEFT, size, LEFT if crosses_left else RIGHT, below)
        _append(pairs, new, RIGHT, size, RIGHT if crosses_left else LEFT, below)
    for end in range(4):
        pairs[size, end] = pairs[new, end]
    return size + (pairs[new, LEFT + HIGH] != NONE or pairs[new, RIGHT + HIGH] != NONE)


@kernel
def _append(pairs: Integers, to: int, to_side: int, pair: int, side: int, below: Integers) -> None:
    """Hang one interval of back edges below another."""
    high = pairs[pair, side + HIGH]
    if high != NONE:
        if pairs[to, to_side + HIGH] == NONE:
            pairs[to, to_side + HIGH] = high
        else:
            below[pairs[to, to_side + LOW]] = high
        pairs[to, to_side + LOW] = pairs[pair, side + LOW]


@kernel
def _trim(pairs: Integers, size: int, below: Integers, lowest: Integers, height: int) -> int:
    """Forget the back edges that end at the node to which the search returns."""
    while size:
        for side in (LEFT, RIGHT):
            high = pairs[size - 1, side + HIGH]
            while high != NONE and lowest[high] == height:
                high = below[high]
            pairs[size - 1, side + HIGH] = high
        if pairs[size - 1, LEFT + HIGH] != NONE or pairs[size - 1, RIGHT + HIGH] != NONE:
            break
        size -= 1
    return size
