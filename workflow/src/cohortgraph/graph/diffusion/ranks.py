"""Ranks of diffused profiles, which are too many for SciPy's stable sort."""

import numpy as np

from cohortgraph.arrays import Floats


def mean_ranks(rows: Floats) -> Floats:
    """`scipy.stats.rankdata` within each row, none of whose values is missing.

    >>> mean_ranks(np.array([[5.0, 1, 5, 0]])).tolist()
    [[3.5, 2.0, 3.5, 1.0]]
    """
    ranks = np.empty(rows.shape)
    for row, own in zip(rows, ranks, strict=True):
        ordered = row[order := np.argsort(row)]
        bounds = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
        own[order] = np.repeat((bounds[1:] + bounds[:-1] + 1) / 2, np.diff(bounds))
    return ranks
