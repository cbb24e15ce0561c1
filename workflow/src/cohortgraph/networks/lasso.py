"""The graphical lasso: a sparse inverse of a correlation matrix."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.errors import InputError, require
from cohortgraph.networks.base import Network
from cohortgraph.networks.correlation import FromCorrelations, partial_from_precision
from cohortgraph.networks.lasso_kernels import descend
from cohortgraph.networks.observations import refuse_empty
from cohortgraph.networks.psychometric.items import same_as
from cohortgraph.networks.psychometric.matrices import Correlations, require_definite

NOT_CONVERGED = (
    "The graphical lasso did not converge, as happens at a tiny penalty if there are too few "
    "observations. Raise `penalty` or, where the EBIC chooses it, `lowest_share`."
)


@dataclass(frozen=True)
class SparseInverse:
    precision: Floats  # with exact zeros
    covariance: Floats  # its inverse


def sparse_inverse(
    correlation: Floats,
    penalty: float | Floats,
    start: SparseInverse | None = None,
    tolerance: float = 1e-6,
    ridge: float = 0.0,
) -> SparseInverse:
    """Maximise log det K - tr(RK) - the sum over i != j of penalty |K_ij| (Friedman et al. 2008).

    `penalty` may be a symmetric matrix; an infinite entry forces a zero. `start` is any earlier
    solution, such as the last on a path, and is not changed. It stops when no entry of the
    covariance moves by `tolerance` in a sweep. `ridge` adds that times K_ij² / 2 to each term.
    """
    nodes = len(correlation)
    start = start or SparseInverse(np.eye(nodes), np.eye(nodes))
    fit = SparseInverse(start.precision.copy(), start.covariance.copy())
    sample, penalties = np.ascontiguousarray(correlation), np.full((nodes, nodes), penalty, float)
    if not descend(sample, penalties, ridge, fit.covariance, fit.precision, tolerance):
        raise InputError(NOT_CONVERGED)
    return fit


def at_penalty(given: Correlations, penalty: float, allow_empty: bool) -> Network:
    require(penalty >= 0, "Give a `penalty` of 0 or more.")
    require_definite(given)
    precision = sparse_inverse(given.matrix, penalty).precision
    weights = refuse_empty(partial_from_precision(precision), allow_empty, "Lower `penalty`")
    return Network(weights, given.cases, precision)


def _of_table(penalty: float = 0.1, allow_empty: bool = False, **options: Any) -> FromCorrelations:
    return FromCorrelations(
        partial(at_penalty, penalty=penalty, allow_empty=allow_empty), **options
    )


@same_as(_of_table)
def graphical_lasso(
    observations: Any, penalty: float = 0.1, allow_empty: bool = False, **options: Any
) -> Any:
    """Sparse partial correlations. There may be more nodes than observations.

    The options are those of `correlations`.
    """
    return _of_table(penalty, allow_empty, **options)(observations)
