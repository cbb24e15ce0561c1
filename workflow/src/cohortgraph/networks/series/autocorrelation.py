"""How many independent observations an autocorrelated series is worth."""

import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.networks.observations import complete_rows, usable_part
from cohortgraph.networks.standardise import z_scores


def independent_observations(series: Floats) -> float:
    """For a correlation between two of its nodes: one number for all pairs, at most its length.

    By Bartlett's formula, the variance of a correlation between unrelated series grows by the sum
    over lags of the products of their autocorrelations. Lags past 2 √n would add mostly noise.
    """
    part, complete = usable_part(series)[0], complete_rows(series)
    rows, nodes = part.shape
    scores = np.zeros((nodes, len(series)))
    scores[:, complete] = z_scores(part).T
    lags = min(int(2 * np.sqrt(rows)), rows - 1)
    sums, pairs = _lagged_sums(scores, lags), _lagged_sums(complete, lags).round()
    products = (sums.sum(axis=0) ** 2 - (sums**2).sum(axis=0)) / max(nodes * (nodes - 1), 1)
    return rows / max(1 + 2 * np.sum(products / np.maximum(pairs, 1)) / rows, 1)


def _lagged_sums(series: Array, lags: int) -> Floats:
    """Along the last axis: the summed products of the values 1 to `lags` steps apart."""
    length = series.shape[-1] + lags
    return np.fft.irfft(np.abs(np.fft.rfft(series, length)) ** 2, length)[..., 1 : lags + 1]
