"""The non-negative factorisation of NBS, whose gene factors are smooth over a graph."""

from typing import Any

import numba
import numpy as np
from scipy import sparse

from cohortgraph.arrays import Array, Floats

FLOOR = 1e-15
SETTLED = 1e-10  # the relative change of the loadings at which the rounds stop
GENES_AT_ONCE = 4
FAST = {"reassoc", "contract"}


def smooth_factors(
    values: Floats, neighbours: Any, start: tuple[Floats, Floats], penalty: float, rounds: int
) -> tuple[Floats, Floats]:
    """W and H, not negative, for |values - W H|^2 + penalty * tr(W' L W) (Hofree et al. 2013).

    `values` are genes by patients, and L is the Laplacian of the genes' `neighbours`. A round
    updates W multiplicatively, scales its columns to sum to one, and solves for H exactly.
    """
    graph = sparse.csr_array(neighbours, dtype=float) * penalty
    factors, loadings = (np.array(each, float, order="C") for each in start)
    links = graph.indptr.astype(np.int64), graph.indices.astype(np.int64), graph.data
    (genes, count), patients = factors.shape, loadings.shape[1]
    # Allocating inside a kernel takes longer to compile than all else that it does.
    spare = (genes + GENES_AT_ONCE, count), (GENES_AT_ONCE, count), (count, patients)
    updated, fits, sums, gram, tableau = map(np.zeros, (*spare, (count, count), (count, count + 1)))
    values, totals = np.ascontiguousarray(values, float), np.zeros(count)
    active = np.ones((patients, count), bool)
    for _ in range(rounds):
        sums.fill(0)
        np.dot(loadings, loadings.T, gram)
        _update_factors(values, *links, factors, loadings, gram, updated, fits, sums, totals)
        np.dot(factors.T, factors, gram)
        if _solve_loadings(gram, sums, totals, active, loadings, tableau) <= SETTLED:
            break
    return factors, loadings


def random_start(
    values: Floats, count: int, generator: np.random.Generator
) -> tuple[Floats, Floats]:
    """Uniform loadings, and the factors that fit them best."""
    loadings = generator.uniform(FLOOR, 1, (count, values.shape[1]))
    factors = values @ np.linalg.pinv(loadings)
    return np.maximum(factors / factors.sum(axis=0), FLOOR), loadings


@numba.njit(cache=True, fastmath=FAST)
def _update_factors(
    values: Floats,
    starts: Array,
    others: Array,
    weights: Floats,
    factors: Floats,
    loadings: Floats,
    overlap: Floats,
    updated: Floats,
    fits: Floats,
    sums: Floats,
    totals: Floats,
) -> None:
    """It reads `values` once: a gene's new factors go straight into W' values."""
    genes, count = factors.shape
    for first in range(0, genes, GENES_AT_ONCE):
        last = min(first + GENES_AT_ONCE, genes) - 1
        # Past the last gene its row stands in, with factors of zero.
        a, b = values[first], values[min(first + 1, last)]
        c, d = values[min(first + 2, last)], values[last]
        for k in range(count):
            row, fa, fb, fc, fd = loadings[k], 0.0, 0.0, 0.0, 0.0
            for j in range(len(row)):
                fa += a[j] * row[j]
                fb += b[j] * row[j]
                fc += c[j] * row[j]
                fd += d[j] * row[j]
            fits[0, k], fits[1, k], fits[2, k], fits[3, k] = fa, fb, fc, fd
        for gene in range(first, last + 1):
            for k in range(count):
                up, down = fits[gene - first, k] + FLOOR, FLOOR
                for link in range(starts[gene], starts[gene + 1]):
                    up += weights[link] * factors[others[link], k]
                    down += weights[link] * factors[gene, k]
                for m in range(count):
                    down += factors[gene, m] * overlap[m, k]
                updated[gene, k] = max(factors[gene, k] * up / down, FLOOR)
        for k in range(count):
            row, wa, wb = sums[k], updated[first, k], updated[first + 1, k]
            wc, wd = updated[first + 2, k], updated[first + 3, k]
            for j in range(len(row)):
                row[j] += wa * a[j] + wb * b[j] + wc * c[j] + wd * d[j]
    for k in range(count):
        totals[k] = 0
    for gene in range(genes):
        for k in range(count):
            totals[k] += updated[gene, k]
    for gene in range(genes):
        for k in range(count):
            factors[gene, k] = updated[gene, k] / totals[k]


@numba.njit(cache=True)
def _solve_loadings(
    gram: Floats, sums: Floats, totals: Floats, active: Array, loadings: Floats, tableau: Floats
) -> float:
    """Non-negative least squares for each patient. Returns the greatest relative change.

    Each starts from the factors that were `active` in the last round, and exchanges the last
    one that breaks a condition until none does (Murty's rule).
    """
    count = len(gram)
    change, largest = 0.0, FLOOR
    for patient in range(loadings.shape[1]):
        for _ in range(4 * count * count):
            for k in range(count):
                for m in range(count):
                    tableau[k, m] = gram[k, m]
                tableau[k, count] = sums[k, patient] / totals[k]
            for k in range(count):
                active[patient, k] &= tableau[k, k] > 1e-13 * gram[k, k]
                if active[patient, k]:
                    _eliminate(tableau, k)
            # The last column now holds the active loadings, and the others' pull upwards.
            broken = -1
            for k in range(count):
                value = tableau[k, count]
                if value < 0 if active[patient, k] else value > 1e-12 * gram[k, k]:
                    broken = k
            if broken < 0:
                break
            active[patient, broken] = not active[patient, broken]
        for k in range(count):
            new = max(tableau[k, count] * active[patient, k], FLOOR)
            change, largest = max(change, abs(new - loadings[k, patient])), max(largest, new)
            loadings[k, patient] = new
    return change / largest


@numba.njit(cache=True)
def _eliminate(tableau: Floats, pivot: int) -> None:
    rows, columns = tableau.shape
    scale = 1 / tableau[pivot, pivot]
    for column in range(columns):
        tableau[pivot, column] *= scale
    for row in range(rows):
        share = tableau[row, pivot] * (row != pivot)
        for column in range(columns):
            tableau[row, column] -= share * tableau[pivot, column]
