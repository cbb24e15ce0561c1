"""Coordinate descent on one weighted least-squares problem with an elastic-net penalty."""

import numpy as np
from numba import njit

from cohortgraph.arrays import Floats

MOST_SWEEPS = 10_000
ROUGHLY = 0.03  # of the first sweep's gain


@njit(cache=True, fastmath=True)
def descend(
    columns: Floats,
    free: int,
    weights: Floats,
    slope: Floats,
    coefficients: Floats,
    absolute: float,
    quadratic: float,
    tolerance: float,
    is_exact: bool,
) -> None:
    """Moves the `coefficients`, one for each row of `columns`, and the loss's `slope` in eta.

    The first `free` of them have no penalty. It stops when a sweep gains less than `tolerance`,
    and sooner if the problem only approximates the loss.
    """
    count, squares, sweeps_all = len(weights), np.zeros(len(columns)), True
    for sweep in range(MOST_SWEEPS):
        gain = 0.0
        for place in range(len(columns)):
            old = coefficients[place]
            if old == 0 and not sweeps_all:
                continue
            column, pull = columns[place], 0.0
            for row in range(count):
                pull -= column[row] * slope[row]
            lasso, ridge = (0.0, 0.0) if place < free else (absolute, quadratic)
            if old == 0 and abs(pull) <= lasso:
                continue
            if squares[place] == 0:
                square = 1e-300
                for row in range(count):
                    square += weights[row] * column[row] * column[row]
                squares[place] = square
            pull += squares[place] * old
            new = (pull - min(max(pull, -lasso), lasso)) / (squares[place] + ridge)
            coefficients[place], step = new, new - old
            gain += (squares[place] + ridge) * step * step / 2
            for row in range(count):
                slope[row] += step * weights[row] * column[row]
        if sweep == 0 and not is_exact:
            tolerance = max(tolerance, ROUGHLY * gain)
        if gain <= tolerance and (sweeps_all or not is_exact):
            return
        sweeps_all = gain <= tolerance
