"""Centre and scale variables that may be constant, empty or have gaps."""

import numpy as np

from cohortgraph.arrays import Array, Floats

ROUNDING = 1e-12  # a smaller spread, as a share of the mean, counts as none
CACHED_CELLS = 30_000  # as many as stay in the processor's cache while they are ranked


def known_mean(values: Floats) -> Floats:
    """Each column's mean over its known values: exact if it is constant, NaN if it is empty."""
    return np.clip(_average(values), np.fmin.reduce(values), np.fmax.reduce(values))


def _average(values: Floats) -> Floats:
    if not (gaps := np.isnan(values)).any():
        return values.mean(axis=0)
    return values.sum(axis=0, where=~gaps) / np.maximum(len(values) - gaps.sum(axis=0), 1)


def mean_and_spread(values: Floats) -> tuple[Floats, Floats]:
    """The spread is the root mean square about the mean, and NaN where nothing varies."""
    mean = known_mean(values)
    spread = np.sqrt(_average((values - mean) ** 2))
    return mean, np.where(spread > ROUNDING * np.abs(mean), spread, np.nan)


def clearly_varies(values: Floats) -> Array:
    """Whether each column's range is wide enough to ensure a spread."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return high - low > ROUNDING * np.sqrt(2 * len(values)) * np.maximum(-low, high)


def z_scores(values: Floats) -> Floats:
    """Columns of mean zero and variance one; NaN where nothing varies."""
    mean, spread = mean_and_spread(values)
    return (values - mean) / spread


def filled(values: Floats, mean: Floats) -> Floats:
    return np.where(np.isnan(values), mean, values)


def mean_ranks(values: Floats) -> Floats:
    """Within each column, from 1. Equal values share their mean rank, and a NaN stays.

    It takes a fraction of the time of pandas' or SciPy's, which sort stably.

    >>> mean_ranks(np.array([[7.0], [2], [np.nan], [7]])).ravel().tolist()
    [2.5, 1.0, nan, 2.5]
    """
    columns, step = np.array(values.T, float, order="C"), 1 + CACHED_CELLS // (1 + len(values))
    for first in range(0, len(columns), step):
        _rank_in_place(columns[first : first + step])
    return columns.T


def _rank_in_place(columns: Floats) -> None:
    size = columns.shape[1]
    gaps = np.isnan(columns)
    columns[gaps] = np.inf  # NumPy sorts slowly if there is a NaN
    order = columns.argsort(axis=1) + size * np.arange(len(columns))[:, None]
    ordered, is_first = columns.take(order), np.ones(columns.shape, bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=is_first[:, 1:])
    ranks: Array = np.arange(1.0, size + 1)
    if not is_first.all():
        firsts = np.flatnonzero(is_first)
        counts = np.diff(firsts, append=columns.size)
        ranks = np.repeat(firsts % size + (counts + 1) / 2, counts).reshape(order.shape)
    columns.ravel()[order] = ranks
    columns[gaps] = np.nan
