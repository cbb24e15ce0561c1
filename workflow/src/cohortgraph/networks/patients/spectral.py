"""Spectral clustering of a dense similarity matrix, and the number of its clusters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from cohortgraph.arrays import Floats, Integers
from cohortgraph.errors import InputError
from cohortgraph.graph.diffusion.transitions import reciprocal

MOST_DIRECT = 600  # nodes; beyond this, Lanczos iteration beats a full reduction
STARTS, MOST_ROTATIONS = 8, 50


def laplacian_spectrum(similarity: Floats, count: int) -> tuple[Floats, Floats]:
    """The lowest eigenvalues of the symmetric normalised Laplacian, rising, and their vectors.

    The diagonal is ignored, or a node that is most like itself would become a cluster.
    """
    size, loops = len(similarity), similarity.diagonal()
    if size <= max(MOST_DIRECT, 2 * count):
        walk = similarity - np.diag(loops)
        scale = np.sqrt(reciprocal(walk.sum(axis=1)))
        walk *= scale[:, None]
        walk *= scale
        values, vectors = linalg.eigh(walk, subset_by_index=[size - count, size - 1])
    else:
        scale = np.sqrt(reciprocal(np.maximum(similarity.sum(axis=1) - loops, 0)))

        def times(vector: Floats) -> Floats:
            scaled = scale * vector
            return scale * (similarity @ scaled - loops * scaled)

        start = np.random.default_rng(0).random(size)
        operator = LinearOperator(similarity.shape, times, dtype=float)
        values, vectors = eigsh(operator, count, which="LA", v0=start, ncv=4 * count + 20)
    return 1 - values[::-1], vectors[:, ::-1]


def eigengaps(values: Floats, counts: Sequence[int]) -> Floats:
    """For each number of clusters k, eigenvalue k + 1 less eigenvalue k."""
    return np.diff(values)[np.asarray(counts) - 1]


def discretise(vectors: Floats) -> Integers:
    """Rotate the rows, scaled to length one, towards the axes (Yu and Shi 2003).

    The first axis starts at each of a few nodes, spread evenly over the rows' lengths, and the
    best fit is kept. So the order of the nodes decides nothing.
    """
    size, count = vectors.shape
    lengths = np.linalg.norm(vectors, axis=1)
    rows = vectors / np.where(lengths > 0, lengths, 1)[:, None]
    starts = np.argsort(lengths)[((np.arange(STARTS) + 0.5) * size / STARTS).astype(int)]
    rotations, overlap = np.empty((STARTS, count, count)), np.zeros((STARTS, size))
    for axis in range(count):
        rotations[:, :, axis] = rows[overlap.argmin(axis=1) if axis else starts]
        overlap += np.abs(rotations[:, :, axis] @ rows.T)
    labels = np.full((STARTS, size), -1)
    for _ in range(MOST_ROTATIONS):
        before, labels = labels, (rows @ rotations).argmax(axis=2)
        left, fits, right = np.linalg.svd(rows.T @ np.eye(count)[labels])
        if (before == labels).all():
            break
        rotations = left @ right
    return labels[fits.sum(axis=1).argmax()]


def by_falling_size(labels: Integers) -> Integers:
    """Renumber from 0, largest cluster first. A negative label stays as it is.

    >>> by_falling_size(np.array([4, 2, 2, -1])).tolist()
    [1, 0, 0, -1]
    """
    ranked = pd.Series(labels[labels >= 0]).value_counts(sort=False)
    return ranked.sort_values(ascending=False, kind="stable").index.get_indexer(labels)


def spectral_clusters(similarity: Any, number: int | Sequence[int] = (2, 3, 4, 5)) -> Any:
    """A cluster for each node, from 1 by falling size: a series if given a data frame.

    `similarity` is symmetric, with no negative or missing value. Of several numbers of clusters,
    the one before the largest gap in the Laplacian's eigenvalues is taken.

    >>> spectral_clusters(np.kron(np.eye(2), np.ones((3, 3))) + 0.1, [2, 3]).tolist()
    [1, 1, 1, 2, 2, 2]
    """
    ids = similarity.index if isinstance(similarity, pd.DataFrame) else None
    if ids is not None and set(ids) == set(similarity.columns):
        similarity = similarity[ids]
    values, counts = np.asarray(similarity, dtype=float), np.atleast_1d(number).tolist()
    if (
        values.ndim != 2
        or not 0 <= values.min() <= values.max() < np.inf
        or values.shape != values.T.shape
        or not (
            linalg.issymmetric(values) or linalg.issymmetric(values, 1e-12 * values.max(), 1e-6)
        )
    ):
        raise InputError(
            "A similarity matrix is square and symmetric, with no negative or missing value."
        )
    if not 2 <= min(counts) <= max(counts) < len(values) - 1:
        raise InputError(
            f"`number` is {number}, but {len(values):,} nodes allow 2 to {len(values) - 2:,}."
        )
    eigenvalues, vectors = laplacian_spectrum(values, max(counts) + 1)
    count = counts[eigengaps(eigenvalues, counts).argmax()]
    labels = by_falling_size(discretise(vectors[:, :count])) + 1
    return labels if ids is None else pd.Series(labels, ids, name="cluster")
