"""How many patients have both codes of each pair."""

import numba
import numpy as np
from scipy import sparse

from cohortgraph.arrays import Array


def counts_together(has: sparse.csr_array) -> sparse.coo_array:
    """The upper triangle of `has.T @ has`, without the diagonal, for a matrix of 0 and 1.

    >>> counts_together(sparse.csr_array([[1, 1], [1, 0], [1, 1]])).toarray().tolist()
    [[0.0, 2.0], [0.0, 0.0]]
    """
    has.sort_indices()
    codes, sizes, carriers = has.shape[1], np.diff(has.indptr).astype(np.int64), has.tocsc()
    room = min(codes * (codes - 1), int(sizes @ (sizes - 1))) // 2 + 1
    found, sums = np.empty((3, room), np.int32), np.zeros(codes, np.int32)
    arrays = has.indptr, has.indices, carriers.indptr, carriers.indices
    first, second, counts = found[:, : _count(*arrays, sums, found)]
    return sparse.coo_array((counts.astype(float), (first, second)), (codes, codes))


@numba.njit(cache=True)
def _count(
    starts: Array, had: Array, bounds: Array, carriers: Array, sums: Array, found: Array
) -> int:
    pairs, reached = 0, starts.copy()
    for code in range(len(sums)):
        for place in range(bounds[code], bounds[code + 1]):
            patient = carriers[place]
            reached[patient] += 1
            for later in range(reached[patient], starts[patient + 1]):
                sums[np.uint64(had[np.uint64(later)])] += 1
        for other in range(code + 1, len(sums)):
            found[0, pairs], found[1, pairs], found[2, pairs] = code, other, sums[other]
            pairs += sums[other] > 0
            sums[other] = 0
    return pairs
