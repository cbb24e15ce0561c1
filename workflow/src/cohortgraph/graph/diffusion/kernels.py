"""Sparse sweeps over a block of LANES samples, which share each look-up of an edge.

A block is nodes by LANES. No lane reads another, so a sample's result is the same, bit for bit,
whichever samples are beside it.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from cohortgraph.arrays import Array, Floats

LANES = 16
TINY = 1e-300


@intrinsic
def _gather(_: Any, out: Any, block: Any, tails: Any, weights: Any, start: Any, stop: Any) -> Any:
    """out[:] = weights[start:stop] @ block[tails[start:stop]], summed in vector registers.

    numba unrolls a loop this short into scalar code, which is several times slower.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        out, block, tails, weights = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:4], values, strict=False)
        )
        row, index = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(64)
        rows, first_lane = builder.bitcast(block, row.as_pointer()), ir.IntType(32)(0)
        everywhere = ir.VectorType(ir.IntType(32), LANES)(None)
        total = cgutils.alloca_once_value(builder, row(None))
        with cgutils.for_range(builder, values[5], start=values[4]) as loop:
            tail = builder.zext(builder.load(builder.gep(tails, [loop.index])), index)
            weight = builder.load(builder.gep(weights, [loop.index]))
            spread = builder.insert_element(row(None), weight, first_lane)
            spread = builder.shuffle_vector(spread, spread, everywhere)
            sent = builder.fmul(spread, builder.load(builder.gep(rows, [tail]), align=8))
            builder.store(builder.fadd(builder.load(total), sent), total)
        builder.store(builder.load(total), builder.bitcast(out, row.as_pointer()), align=8)

    return numba.void(out, block, tails, weights, numba.int64, numba.int64), generate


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
            _gather(arriving, heat, tails, weights, starts[node], starts[node + 1])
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
            _gather(arriving, term, tails, weights, starts[node], starts[node + 1])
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
