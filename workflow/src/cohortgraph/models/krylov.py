"""The few directions of a large matrix that a path of ridge solutions needs."""

import numpy as np
from scipy.linalg import eigh_tridiagonal
from scipy.linalg.blas import dsymv

from cohortgraph.arrays import Floats

TOLERANCE = 1e-11  # of the residual, relative to `start`


def ritz_pairs(
    matrix: Floats, start: Floats, least_shift: float, without: Floats
) -> tuple[Floats, Floats]:
    """Stand-ins for the eigenvalues and eigenvectors of a positive semidefinite matrix.

    With them, (matrix + shift I)⁻¹ start comes out right for every shift from the least up. They
    span the Krylov space of `start`, which Lanczos's iteration grows until that residual is small.
    `without` holds orthonormal columns that the matrix maps to zero and that must stay out.
    """
    if not start.any():
        return np.empty(0), np.empty((len(start), 0))
    basis, diagonal, beside = np.empty((len(start), len(start))), [], []
    following, length, pivot, residual = start, float(np.linalg.norm(start)), np.inf, 1.0
    for count in range(1, len(start) + 1):
        known = basis[:count]
        known[-1] = following / length
        following = dsymv(1.0, matrix.T, known[-1])
        diagonal.append(following @ known[-1])
        for _ in range(2):  # once leaves rounding that grows
            following -= (known @ following) @ known + without @ (following @ without)
        pivot = diagonal[-1] + least_shift - length**2 / pivot
        length = float(np.linalg.norm(following))
        if (residual := residual * length / pivot) < TOLERANCE:
            break
        beside.append(length)
    values, vectors = eigh_tridiagonal(diagonal, beside[: count - 1])
    return values, known.T @ vectors
