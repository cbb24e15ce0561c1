"""Each patient's temporal graph as a mixture of a few sparse graphs (Liu et al. 2015)."""

import numba
import numpy as np
from scipy import sparse

from cohortgraph.arrays import Floats

MOST_ROUNDS, LEAST_GAIN = 100, 1e-5
MOST_MOVES, TOLERANCE = 10_000, 1e-9  # of one patient's mixture


def fit_phenotypes(graphs: sparse.csr_array, count: int, sparsity: float, seed: int) -> Floats:
    """Phenotypes by arcs, not negative, from patients by arcs; the most used phenotype first.

    With mixtures A on the simplex, it lowers half the mean over patients of |W - A P|^2, plus
    the sum of P times `sparsity` times the mean of W, by turns in A and in P.
    """
    graphs = graphs.astype(float)
    charge = sparsity * graphs.sum() / graphs.shape[1]
    shares = np.random.default_rng(seed).dirichlet(np.full(count, 0.2), graphs.shape[0])
    by_arc, gain = np.zeros((graphs.shape[1], count)), 0.0
    for _ in range(MOST_ROUNDS):
        before, gain = gain, _refit(by_arc, shares.T @ shares, graphs.T @ shares, charge)
        if gain - before <= LEAST_GAIN * gain:
            break
        _improve(shares, by_arc.T @ by_arc, graphs @ by_arc, count)
    return by_arc.T[np.argsort(-shares.sum(axis=0), kind="stable")]


@numba.njit(cache=True)
def _refit(by_arc: Floats, overlap: Floats, products: Floats, charge: float) -> float:
    """Three sweeps of coordinate descent for each arc. Returns what they take off the loss."""
    count, gain = len(overlap), 0.0
    rest = np.empty(count)
    for arc in range(len(by_arc)):
        own = by_arc[arc]
        for k in range(count):
            rest[k] = products[arc, k] - charge
        for k in range(count):
            weight = own[k]
            if weight:
                for other in range(count):
                    rest[other] -= weight * overlap[k, other]
        for _ in range(3):
            for k in range(count):
                if (own[k] or rest[k] > 0) and overlap[k, k]:
                    step = max(rest[k] / overlap[k, k], -own[k])
                    own[k] += step
                    for other in range(count):
                        rest[other] -= step * overlap[k, other]
        for k in range(count):
            gain += own[k] * (products[arc, k] - charge + rest[k]) / 2
    return gain


def mixtures(graphs: sparse.csr_array, phenotypes: Floats) -> Floats:
    """Patients by phenotypes: the shares, which add up to one, that fit each graph best."""
    shares = np.full((graphs.shape[0], len(phenotypes)), 1 / len(phenotypes))
    _improve(shares, phenotypes @ phenotypes.T, graphs @ phenotypes.T, MOST_MOVES)
    return shares


@numba.njit(cache=True)
def _improve(shares: Floats, gram: Floats, products: Floats, moves: int) -> None:
    """Move weight from the phenotype of the highest slope to that of the lowest, repeatedly."""
    count, scale = len(gram), 0.0
    for k in range(count):
        scale = max(scale, gram[k, k])
    slope = np.empty(count)
    for patient in range(len(shares)):
        own = shares[patient]
        for k in range(count):
            slope[k] = -products[patient, k]
        for other in range(count):
            share = own[other]
            if share:
                for k in range(count):
                    slope[k] += gram[other, k] * share
        for _ in range(moves):
            low, high, lowest, highest = 0, 0, np.inf, -np.inf
            for k in range(count):
                held = slope[k] if own[k] > 0 else -np.inf
                low, lowest = (k, slope[k]) if slope[k] < lowest else (low, lowest)
                high, highest = (k, held) if held > highest else (high, highest)
            gap = highest - lowest
            if gap <= TOLERANCE * scale:
                break
            curvature = gram[low, low] + gram[high, high] - 2 * gram[low, high]
            step = own[high] if gap >= curvature * own[high] else gap / curvature
            own[low], own[high] = own[low] + step, own[high] - step
            for k in range(count):
                slope[k] += step * (gram[low, k] - gram[high, k])
