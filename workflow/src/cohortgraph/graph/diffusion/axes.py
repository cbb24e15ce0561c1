"""The leading singular vectors of a matrix, exactly, from the smaller of its two Gram matrices."""

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import eigsh

from cohortgraph.arrays import Floats

ROWS_A_VECTOR = 40  # from so many, Lanczos iteration beats a full reduction


def leading_axes(values: Floats, most: int) -> tuple[Floats, Floats]:
    """Up to `most` right singular vectors as columns, and their singular values, none zero.

    >>> leading_axes(np.array([[3.0, 0, 0], [4, 0, 0]]), 2)[1].tolist()
    [5.0]
    """
    is_wide = values.shape[1] > len(values)
    gram = values @ values.T if is_wide else values.T @ values
    size, count = len(gram), min(most, len(gram))
    if size > ROWS_A_VECTOR * count and gram.any():
        squares, vectors = eigsh(gram, count, v0=np.random.default_rng(0).random(size))
    else:
        squares, vectors = linalg.eigh(gram, subset_by_index=[size - count, size - 1])
    kept = np.flatnonzero(squares > 1e-14 * squares[-1])[::-1]
    sizes, vectors = np.sqrt(squares[kept]), vectors[:, kept]
    return values.T @ (vectors / sizes) if is_wide else vectors, sizes
