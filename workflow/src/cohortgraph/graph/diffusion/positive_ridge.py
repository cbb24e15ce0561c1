"""Ridge regressions that drop every predictor whose coefficient is not positive, until none is.

Many such problems share their predictors, so conjugate gradients solve them side by side with no
Gram matrix. A round ends as soon as every sign is certain.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from cohortgraph.arrays import Array, Floats, aligned_zeros
from cohortgraph.graph.diffusion.kernels import LANES, there_and_back

TOLERANCE = 1e-12
TINY = 1e-300


def positive_ridge(
    matrix: sparse.csc_array,
    counts: Floats,
    targets: Floats,
    rows: Floats,
    ridge: float,
    signs_only: bool = False,
) -> Floats:
    """Predictors by problems. This is not non-negative least squares: none ever comes back.

    `matrix` is predictors by observations. Each problem counts an observation `counts` times, and
    has `rows` in all, of which those not listed are zero for every predictor. `targets` are
    centred over all rows, and the intercept is free. With `signs_only`, the coefficients are only
    exact enough to tell which are zero.
    """
    sums, wanted = matrix @ counts, matrix @ (counts * targets)
    active, found = np.ones(wanted.shape, bool), np.zeros(wanted.shape)

    def solve(problems: Array, least_eigenvalue: float) -> None:
        predictors = np.flatnonzero(active[:, problems].any(axis=1))
        part = np.ix_(predictors, problems)
        own = matrix if len(predictors) == len(active) else matrix[predictors]
        times = _product(own, counts[:, problems], sums[part], rows[problems], ridge)
        found[part] = _solved(times, wanted[part], found[part], active[part], least_eigenvalue)

    problems = everything = np.arange(wanted.shape[1])
    while problems.size:
        solve(problems, ridge)
        dropped = active & (found <= 0)
        active &= ~dropped
        found *= active
        problems = np.flatnonzero(dropped.any(axis=0))
    if not signs_only:
        solve(everything, 0)
    return found


def _product(
    matrix: sparse.csc_array, counts: Floats, sums: Floats, rows: Floats, ridge: float
) -> Callable[[Floats], Floats]:
    entries = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data
    lanes = [slice(first, first + LANES) for first in range(0, len(rows), LANES)]
    by_lanes = [np.ascontiguousarray(counts[:, some]) for some in lanes]

    def times(trial: Floats) -> Floats:
        image = ridge * trial - sums * (_dot(sums, trial) / rows)
        for some, own in zip(lanes, by_lanes, strict=True):
            block, out = aligned_zeros(2, len(trial), LANES)
            block[:, : own.shape[1]] = trial[:, some]
            there_and_back(*entries, own, block, out)
            image[:, some] += out[:, : own.shape[1]]
        return image

    return times


def _solved(
    times: Callable[[Floats], Floats],
    wanted: Floats,
    found: Floats,
    active: Array,
    least_eigenvalue: float,
) -> Floats:
    """No coefficient is further off than the residual's length over the least eigenvalue."""
    residual = active * (wanted - times(found))
    direction, size = residual.copy(), _dot(residual, residual)
    floor = TOLERANCE**2 * np.maximum(_dot(wanted, wanted), size)
    while True:
        margin = np.abs(found).min(axis=0, where=active, initial=1 / TOLERANCE) * least_eigenvalue
        if not (is_open := size > np.maximum(floor, margin**2)).any():
            return found
        image = active * times(direction)
        step = is_open * size / np.maximum(_dot(direction, image), TINY)
        found += step * direction
        residual -= step * image
        before, size = size, _dot(residual, residual)
        direction = residual + is_open * size / np.maximum(before, TINY) * direction


def _dot(one: Floats, other: Floats) -> Floats:
    return np.einsum("ij,ij->j", one, other)
