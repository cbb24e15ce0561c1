"""Hessians of coefficients. A coefficient has an entry for each class, side by side."""

import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.models.families import Curvature


def curved(curvature: Curvature, columns: Floats, width: int) -> Floats:
    """The Hessian times each column in each class. An individual's row holds all their classes."""
    count, size, directions = len(columns), columns.shape[1] * width, columns[:, None, :, None]
    if width > 1:
        directions = directions * np.eye(width)[None, :, None, :]
    return curvature(directions.reshape(count, width, size)).reshape(count, width * size)


def with_diagonal(products: Floats, prior: Floats) -> Floats:
    """From columns times `curved` columns to the square Hessian, with the penalty added."""
    size = round(products.size**0.5)
    hessian = products.reshape(size, size)
    hessian.flat[:: size + 1] += np.repeat(prior, size // len(prior))
    return hessian


def mapped_inverse(hessian: Floats, mapping: Floats) -> Floats:
    """The covariance of coefficients, which `mapping` makes from the Hessian's coordinates."""
    scale = np.sqrt(np.maximum(np.diag(hessian), 1))
    scales = np.outer(scale, scale)
    # Not every direction counts: a Cox model has no intercept, and classes only contrast.
    inverse = np.linalg.pinv(hessian / scales, 1e-13, hermitian=True) / scales
    mapping = np.kron(mapping, np.eye(len(hessian) // mapping.shape[1]))
    return mapping @ inverse @ mapping.T
