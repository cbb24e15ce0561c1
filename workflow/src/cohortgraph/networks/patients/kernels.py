"""Loops over all pairs of patients that NumPy would need several passes for."""

import numba
import numpy as np

from cohortgraph.arrays import Floats

TIED = 1e-11  # the relative gap below which only rounding tells two affinities apart


@numba.njit(cache=True, fastmath={"reassoc"}, error_model="numpy")
def keep_highest(block: Floats, last: Floats, neighbours: int) -> None:
    """Zero each row's entries below its `last`, share the last places, and scale to sum to one."""
    for i in range(len(block)):
        row, low, high = block[i], last[i] * (1 - TIED), last[i] * (1 + TIED)
        above, reached, above_sum, reached_sum = 0, 0, 0.0, 0.0
        for j in range(len(row)):
            above += row[j] > high
            reached += row[j] > low
            above_sum += row[j] * (row[j] > high)
            reached_sum += row[j] * (row[j] > low)
        share = (neighbours - above) / max(reached - above, 1)
        scale = 1 / (above_sum + share * (reached_sum - above_sum)) if reached else 0.0
        for j in range(len(row)):
            row[j] *= scale if row[j] > high else share * scale if row[j] > low else 0.0


@numba.njit(cache=True, error_model="numpy")
def mean_agreement(rows: Floats, columns: Floats, out: Floats, known: Floats) -> None:
    """One less the mean difference, each at most 1, over the variables that both have.

    `rows` are patients by variables, and `columns` variables by patients. `known` is spare.
    """
    for i in range(len(rows)):
        sums = out[i]
        for j in range(len(sums)):
            sums[j] = known[j] = 0
        for variable in range(len(columns)):
            own, others = rows[i, variable], columns[variable]
            for j in range(len(sums)):
                gap = abs(own - others[j])
                sums[j] += gap if gap < 1 else 1.0 if gap >= 1 else 0.0
                known[j] += 1.0 if gap >= 0 else 0.0
        for j in range(len(sums)):
            sums[j] = 1 - sums[j] / known[j] if known[j] else np.nan
