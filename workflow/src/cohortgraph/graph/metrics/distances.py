"""Shortest distances, kept up to date while edges are inserted.

A whole grid then costs about as much as its densest graph. Binary and weighted graphs share the
code: the types of the arrays passed in decide the arithmetic.
"""

from typing import Any

import numba
import numpy as np
from numba.core.cgutils import get_item_pointer, ir
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.graph.sparsifiers.edge_order import MOST_NODES

BLOCK = 64  # rows of whole vectors spare the inner loops their scalar remainders


def without_edges(nodes: int, lengths: Array, directed: bool) -> tuple[Array, Array | None, float]:
    """Distances in padded rows, their transpose if it differs, and the mark for no path."""
    unreachable = np.inf if lengths.dtype.kind == "f" else MOST_NODES
    distance = np.full((nodes, -(-nodes // BLOCK) * BLOCK), unreachable, lengths.dtype)
    distance.ravel()[:: distance.shape[1] + 1] = 0
    return distance, distance.copy() if directed else None, unreachable


@intrinsic
def _sooner_bits(context: Any, matrix: Any, via: Any, row: Any, start: Any, length: Any) -> Any:
    """A bit for each of 64 columns x from `start`: matrix[via, x] + length < matrix[row, x].

    numba has no way to say that a vector comparison should be read as one word.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(matrix)(context, builder, arguments[0])
        vector = ir.VectorType(arguments[4].type, BLOCK)
        near, far = (
            builder.load(builder.bitcast(place, vector.as_pointer()), align=1)
            for index in arguments[1:3]
            for place in [get_item_pointer(context, builder, matrix, array, [index, arguments[3]])]
        )
        first = builder.insert_element(vector(None), arguments[4], ir.IntType(32)(0))
        lengths = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), BLOCK)(None))
        if isinstance(matrix.dtype, numba.types.Float):
            sooner = builder.fcmp_ordered("<", builder.fadd(near, lengths), far)
        else:
            sooner = builder.icmp_signed("<", builder.add(near, lengths), far)
        return builder.bitcast(sooner, ir.IntType(BLOCK))

    return numba.uint64(matrix, numba.intp, numba.intp, numba.intp, matrix.dtype), emit


@numba.njit(cache=True, inline="always")
def _sooner(matrix: Array, via: int, row: int, length: float, nodes: Array) -> np.uint64:
    """List the columns where a step of `length` to the row `via` beats `row`. Count them."""
    count = np.uint64(0)
    for start in range(0, matrix.shape[1], BLOCK):
        hits = _sooner_bits(matrix, via, row, start, length)
        while hits:
            nodes[count] = start + np.intp(trailing_zeros(hits))
            count += np.uint64(1)
            hits &= hits - np.uint64(1)
    return count


@numba.njit(cache=True, error_model="numpy")
def insert_edges(
    distance: Array,
    transpose: Array | None,
    unreachable: float,
    ends: Array,
    lengths: Array,
    counts: Integers,
) -> Floats:
    """Update the distances. After each of `counts` edges, report three gains, as rows by steps:
    in reachable pairs, in the sum of their distances, and in the sum of its inverse.

    A new edge u-v can only shorten paths from a node that now reaches v sooner through u to
    a node that u reaches sooner through v. Both sets are tiny once the graph is dense.
    """
    width = distance.shape[1]
    back = distance if transpose is None else transpose
    near_u, near_v = np.empty(width, np.uint32), np.empty(width, np.uint32)
    totals = np.empty((3, len(counts)))
    reachable, total, inverse = 0, 0.0, 0.0
    inserted = 0
    for step in range(len(counts)):
        for edge in range(inserted, counts[step]):
            u, v, length = ends[edge, 0], ends[edge, 1], lengths[edge]
            if distance[u, v] <= length:
                continue
            count_u = _sooner(back, u, v, length, near_u)
            count_v = _sooner(distance, v, u, length, near_v)
            for i in range(count_u):
                a = near_u[i]
                through = back[u, a] + length
                for j in range(count_v):
                    b = near_v[j]
                    old = distance[a, b]
                    new = min(old, through + distance[v, b])
                    distance[a, b] = back[b, a] = new
                    known = old != unreachable
                    reachable += not known
                    total += new - (old if known else 0)
                    if transpose is None or a != b:  # a directed edge may close a cycle
                        inverse += (old - new if known else 1) / (new * (old if known else 1))
        inserted = counts[step]
        totals[0, step], totals[1, step], totals[2, step] = reachable, total, inverse
    return totals


@numba.njit(cache=True, error_model="numpy", fastmath={"reassoc"})
def row_totals(distance: Array, unreachable: float) -> Floats:
    """From each node: the others that it reaches, their summed distance, and summed inverse."""
    totals = np.empty((3, len(distance)))
    for u in range(len(distance)):
        reachable, total, inverse = 0.0, 0.0, 0.0
        for x in range(distance.shape[1]):
            length = np.float64(distance[u, x])
            known = (length > 0) & (length < unreachable)
            reachable += known
            total += length if known else 0.0
            inverse += 1 / length if known else 0.0
        totals[0, u], totals[1, u], totals[2, u] = reachable, total, inverse
    return totals


@numba.njit(cache=True, error_model="numpy", fastmath={"reassoc"})
def pulled_inverse(distance: Floats, pull: Floats) -> float:
    """The sum of pull[j] pull[h] / distance[j, h] over ordered pairs."""
    total = 0.0
    for j in range(len(pull)):
        row = 0.0
        for h in range(len(pull)):
            row += pull[h] / distance[j, h] if h != j else 0.0
        total += pull[j] * row
    return total
