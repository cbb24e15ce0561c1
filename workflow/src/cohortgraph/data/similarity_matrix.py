"""A table of similarities between individuals, whose columns are ids too."""

import numpy as np
import pandas as pd

from cohortgraph.errors import InputError

ITSELF = np.inf  # marks an individual's own column; no reader lets an infinite value through
ASYMMETRY = 1e-4  # of the largest value: room for rounding in the file


def similarity_matrix(values: pd.DataFrame, source: object) -> pd.DataFrame:
    """Those who have a row and a column must agree in both. One triangle will do."""
    both = values.index.intersection(values.columns)
    square = values.loc[both, both].to_numpy()
    mirrored = np.fmax(square, square.T)
    apart = mirrored - square > ASYMMETRY * np.fmax.reduce(np.abs(square), axis=None, initial=0)
    for row, column in np.argwhere(apart | apart.T)[:1] if apart.any() else ():
        raise InputError(
            f"{source} gives {both[row]!r} and {both[column]!r} the similarity "
            f"{square[row, column]:g} in one place and {square[column, row]:g} in the other. "
            "Make the matrix symmetric, for example by averaging it with its transpose."
        )
    if len(both) > 2 and not square.diagonal().any() and _is_metric(square):
        raise InputError(
            f"{source} seems to hold distances: its diagonal is zero, and its values obey the "
            "triangle inequality. Convert them so that more means more alike; or, if they are "
            "similarities, leave the diagonal empty."
        )
    np.fill_diagonal(mirrored, ITSELF)
    if both.equals(values.index) and both.equals(values.columns):
        return pd.DataFrame(mirrored, values.index, values.columns, copy=False)
    whole = values.to_numpy(copy=True)
    whole[np.ix_(values.index.get_indexer(both), values.columns.get_indexer(both))] = mirrored
    return pd.DataFrame(whole, values.index, values.columns)


def _is_metric(square: np.ndarray) -> bool:
    """Judged on the first individuals, which is enough to tell."""
    some = square[:100, :100]
    detours = (some[:, None] + some[None]).min(axis=2)
    return bool(some.any() and (some <= detours + ASYMMETRY * some.max()).all())
