"""Tables of individuals by features, which may be sparse or too large to copy."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from cohortgraph.arrays import Floats
from cohortgraph.features.held import dense

ROUNDING = 1e-11  # a smaller spread, as a share of the mean, counts as none
CELLS_AT_ONCE, FEWEST_AT_ONCE = 1 << 17, 16  # the first fits the processor's cache


def dense_blocks(values: Floats, fewest: int = FEWEST_AT_ONCE) -> Iterator[tuple[slice, Floats]]:
    """A few columns at a time, with their places. There is always one block."""
    step = max(CELLS_AT_ONCE // max(values.shape[0], 1), fewest)
    columns = sparse.csc_array(values) if sparse.issparse(values) else values
    for start in range(0, max(values.shape[1], 1), step):
        block = columns[:, (places := slice(start, start + step))]
        yield places, dense(block)


def centred(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Columns of mean zero, their means and their `spread`."""
    centre = values.mean(axis=0)
    deviations = values - centre
    squares = np.einsum("ij,ij->j", deviations, deviations)
    return deviations, centre, _or_endless(np.sqrt(squares / len(values)), centre)


def spread(values: Floats) -> Floats:
    """Each column's standard deviation; infinite, so that it drops out, if only rounding varies."""
    if not sparse.issparse(values):
        return np.concatenate([centred(block)[2] for _, block in dense_blocks(values)])
    rows, (count, width) = sparse.csr_array(values), values.shape
    mean, filled = rows.mean(axis=0), np.bincount(rows.indices, minlength=width)
    squares = np.bincount(rows.indices, (rows.data - mean[rows.indices]) ** 2, width)
    return _or_endless(np.sqrt((squares + (count - filled) * mean**2) / count), mean)


def standardised(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Columns of mean zero and variance one (all zero if constant), their means and scales."""
    standard, centre, scale = centred(values)
    standard *= 1 / scale
    return standard, centre, scale


def _or_endless(deviation: Floats, centre: Floats) -> Floats:
    return np.where(deviation > ROUNDING * np.abs(centre), deviation, np.inf)
