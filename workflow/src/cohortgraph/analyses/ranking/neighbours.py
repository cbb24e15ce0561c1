"""Sums over genes' neighbours that no product of matrices gives quickly."""

import numba
import numpy as np
from scipy import sparse

from cohortgraph.arrays import Array, Floats, Integers


def top_neighbours(adjacency: sparse.csr_array, scores: Floats, count: int) -> Floats:
    """For genes by columns of scores that are not negative. A gene with no neighbour gets 0.

    >>> star = sparse.csr_array([[0, 1, 1, 1], [1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]])
    >>> top_neighbours(star, np.array([[9.0], [1], [2], [4]]), 2).ravel().tolist()
    [3.0, 9.0, 9.0, 9.0]
    """
    starts, heads = _lists(adjacency)
    sums = np.zeros(scores.shape)
    best, carried = np.empty((count, scores.shape[1])), np.empty(scores.shape[1])
    _sum_highest(starts, heads, np.ascontiguousarray(scores), best, carried, sums)
    return sums / np.clip(np.diff(starts), 1, count)[:, None]


@numba.njit(cache=True, fastmath=True)
def _sum_highest(
    starts: Array, heads: Array, scores: Floats, best: Floats, carried: Floats, sums: Floats
) -> None:
    """An insertion sort with no branch, which treats all columns at once."""
    count, columns = best.shape
    for gene in range(len(sums)):
        for place in range(count):
            for column in range(columns):
                best[place, column] = 0
        for edge in range(starts[gene], starts[gene + 1]):
            row = scores[heads[edge]]
            for column in range(columns):
                carried[column] = row[column]
            for place in range(count):
                held = best[place]
                for column in range(columns):
                    one, other = held[column], carried[column]
                    held[column], carried[column] = max(one, other), min(one, other)
        for place in range(count):
            for column in range(columns):
                sums[gene, column] += best[place, column]


def omega(adjacency: sparse.csr_array, genes: Integers, scores: Floats) -> Floats:
    """For each n, the sum of the products of scores over the edges among the first n genes.

    `genes` and `scores` have a row for each ranking.
    """
    sums, earlier = np.zeros(scores.shape), np.zeros(adjacency.shape[0])
    _sum_earlier(
        *_lists(adjacency),
        genes.astype(np.int64, order="C"),
        scores.astype(float, order="C"),
        earlier,
        sums,
    )
    return np.cumsum(scores * sums, axis=1)


@numba.njit(cache=True)
def _sum_earlier(
    starts: Array, heads: Array, genes: Array, scores: Floats, earlier: Floats, sums: Floats
) -> None:
    for row in range(len(genes)):
        for place, gene in enumerate(genes[row]):
            total = 0.0
            for edge in range(starts[gene], starts[gene + 1]):
                total += earlier[heads[edge]]
            sums[row, place], earlier[gene] = total, scores[row, place]
        for gene in genes[row]:
            earlier[gene] = 0


def two_steps(
    adjacency: sparse.csr_array, mutated: sparse.csr_array, outlying: sparse.csr_array
) -> sparse.coo_array:
    """In each patient, send the mutated genes' frequencies to adjacent outliers and back."""
    found, is_outlier = sparse.csc_array(mutated, dtype=float), outlying.T.astype(bool).toarray("C")
    frequency, held = np.diff(mutated.indptr) / len(is_outlier), np.zeros((2, mutated.shape[0]))
    _send_and_return(*_lists(adjacency), *_lists(found), is_outlier, frequency, held, found.data)
    found.eliminate_zeros()
    return found.tocoo()


@numba.njit(cache=True)
def _send_and_return(
    starts: Array,
    heads: Array,
    firsts: Array,
    mutated: Array,
    is_outlier: Array,
    frequency: Floats,
    held: Floats,
    returned: Floats,
) -> None:
    """Each step shares evenly. `held` is what each gene has got, and from how many."""
    for patient in range(len(is_outlier)):
        own = is_outlier[patient]
        for gene in range(len(own)):
            held[0, gene] = held[1, gene] = 0
        for gene in mutated[firsts[patient] : firsts[patient + 1]]:
            near, outliers = heads[starts[gene] : starts[gene + 1]], 0
            for other in near:
                outliers += own[other]
            for other in near:
                if own[other]:
                    held[0, other] += frequency[gene] / outliers
                    held[1, other] += 1
        for place in range(firsts[patient], firsts[patient + 1]):
            returned[place] = 0
            for other in heads[starts[mutated[place]] : starts[mutated[place] + 1]]:
                if own[other]:
                    returned[place] += held[0, other] / held[1, other]


def _lists(matrix: sparse.sparray) -> tuple[Array, Array]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
