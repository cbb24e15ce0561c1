"""Sparse sweeps over a block of LANES samples, which share each look-up of an edge.

A block is nodes by LANES, or by one. No lane reads another, so a sample's result is the same,
bit for bit, whichever samples are beside it.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from cohortgraph.arrays import Array, Floats

LANES = 16
TINY = 1e-300


def _over_entries(step: Callable[..., None], from_zero: bool) -> Any:
    """Compile a loop over a sparse row that holds the LANES of `own` in vector registers.

    numba unrolls a loop this short into scalar code, which is several times slower. For each
    entry from `start` to `stop`, `step` gets the addresses of `own` and of the entry's row of
    `block`, and the entry's weight in every lane.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        own, block, tails, weights = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:4], values, strict=False)
        )
        row, index = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(64)
        own, rows = (builder.bitcast(each, row.as_pointer()) for each in (own, block))
        first_lane, everywhere = ir.IntType(32)(0), ir.VectorType(ir.IntType(32), LANES)(None)
        held = cgutils.alloca_once_value(builder, row(None))
        if not from_zero:
            builder.store(builder.load(own, align=8), held)
        with cgutils.for_range(builder, values[5], start=values[4]) as loop:
            tail = builder.zext(builder.load(builder.gep(tails, [loop.index])), index)
            weight = builder.load(builder.gep(weights, [loop.index]))
            weight = builder.insert_element(row(None), weight, first_lane)
            weight = builder.shuffle_vector(weight, weight, everywhere)
            step(builder, held, builder.gep(rows, [tail]), weight)
        builder.store(builder.load(held), own, align=8)

    def typed(_: Any, own: Any, block: Any, tails: Any, weights: Any, start: Any, stop: Any) -> Any:
        return numba.void(own, block, tails, weights, numba.int64, numba.int64), generate

    return intrinsic(typed)


def _add(builder: Any, total: Any, term: Any, weight: Any) -> None:
    sent = builder.fmul(weight, builder.load(term, align=8))
    builder.store(builder.fadd(builder.load(total, align=8), sent), total, align=8)


# own[:] = weights[start:stop] @ block[tails[start:stop]], and its transpose, which adds to `block`
_gather = _over_entries(_add, from_zero=True)
_scatter = _over_entries(lambda builder, own, row, weight: _add(builder, row, own, weight), False)


@numba.njit(inline="always")
def _arrive(
    out: Floats, block: Floats, tails: Array, weights: Floats, start: int, stop: int
) -> None:
    """`_gather`, or the same sum in the same order for a block of one lane."""
    if len(out) == LANES:
        _gather(out, block, tails, weights, start, stop)
    else:
        total = 0.0
        for entry in range(np.uint64(start), np.uint64(stop)):
            total += weights[entry] * block[tails[entry], 0]
        out[0] = total


@numba.njit(cache=True)
def there_and_back(
    starts: Array, tails: Array, weights: Floats, counts: Floats, block: Floats, out: Floats
) -> None:
    """Add A' (counts * (A @ block)) to `out`, reading the sparse A once. `counts` has lanes too."""
    between = np.zeros(LANES)
    for row in range(len(counts)):
        _gather(between, block, tails, weights, starts[row], starts[row + 1])
        for lane in range(counts.shape[1]):
            between[lane] *= counts[row, lane]
        _scatter(between, out, tails, weights, starts[row], starts[row + 1])


@numba.njit(cache=True)
def relax(
    starts: Array,
    tails: Array,
    weights: Floats,
    sources: Floats,
    heat: Floats,
    factor: float,
    enough: float,
) -> None:
    """Solve heat = weights @ heat + sources by Gauss-Seidel sweeps, over-relaxed by `factor`.

    A lane stops once a sweep moves it by the share `enough` or less, in the L1 norm.
    """
    lanes = heat.shape[1]
    arriving, excess, step = np.empty(lanes), np.empty(lanes), np.full(lanes, factor)
    heat[:] = 0
    while step.any():
        excess[:] = 0
        for node in range(len(heat)):
            _arrive(arriving, heat, tails, weights, starts[node], starts[node + 1])
            for lane in range(lanes):
                move = step[lane] * (arriving[lane] + sources[node, lane] - heat[node, lane])
                heat[node, lane] += move
                excess[lane] += abs(move) - enough * abs(heat[node, lane])
        for lane in range(lanes):
            if not excess[lane] > TINY:
                step[lane] = 0


@numba.njit(cache=True)
def sum_series(
    starts: Array,
    tails: Array,
    weights: Floats,
    term: Floats,
    total: Floats,
    earlier: Floats,
    coefficients: Floats,
    chebyshev: bool,
) -> None:
    """Weigh and sum the powers of the matrix, or its Chebyshev polynomials, applied to `term`."""
    lanes = term.shape[1]
    arriving = np.empty(lanes)
    earlier[:] = 0
    for node in range(len(term)):
        for lane in range(lanes):
            total[node, lane] = coefficients[0] * term[node, lane]
    for degree in range(1, len(coefficients)):
        ahead, back = (2.0, 1.0) if chebyshev and degree > 1 else (1.0, 0.0)
        coefficient = coefficients[degree]
        for node in range(len(term)):
            _arrive(arriving, term, tails, weights, starts[node], starts[node + 1])
            for lane in range(lanes):
                value = ahead * arriving[lane] - back * earlier[node, lane]
                earlier[node, lane] = value
                total[node, lane] += coefficient * value
        term, earlier = earlier, term


@numba.njit(cache=True)
def load(block: Floats, seeds: Floats, order: Array, scale: Floats) -> Array:
    """Fill a block with scaled seeds, the nodes in `order`. Says which lanes have a negative."""
    lanes = seeds.shape[1]
    signed = np.zeros(LANES, np.bool_)
    block[:, lanes:] = 0
    for place, node in enumerate(order):
        for lane in range(lanes):
            block[place, lane] = scale[place] * seeds[node, lane]
            signed[lane] |= block[place, lane] < 0
    return signed


@numba.njit(cache=True)
def unload(block: Floats, result: Floats, first: int, order: Array, signed: Array) -> None:
    """Write a block from column `first` on. Without a negative seed, no heat is below zero."""
    for place, node in enumerate(order):
        for lane in range(min(LANES, result.shape[1] - first)):
            value = block[place, lane]
            result[node, first + lane] = value if signed[lane] else max(value, 0.0)
