"""What a method that starts from a correlation matrix checks, and how it explains a fault."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import issymmetric
from scipy.linalg.lapack import dpotrf

from cohortgraph.arrays import Floats
from cohortgraph.errors import InputError, listing, require
from cohortgraph.graph.square import square
from cohortgraph.networks.base import Network
from cohortgraph.networks.observations import labelled_like
from cohortgraph.networks.psychometric.items import (
    LEAVE_OUT,
    names_of,
    refuse_duplicates,
    selected,
)

SINGULAR = 1e-8  # an eigenvalue of a correlation matrix that is no more than rounding


class Correlations(NamedTuple):
    matrix: Floats  # with a unit diagonal
    cases: float  # the mean over pairs; NaN if unknown
    items: Sequence[str]
    notes: tuple[str, ...] = ()


Rule = Callable[[Correlations], Network]


def from_matrix(rule: Rule, correlation: Any, cases: float = np.nan) -> Any:
    """Apply a rule to a caller's matrix, and keep its labels.

    The diagonal may be zero, as in a network. A covariance matrix is scaled.
    """
    remedy = " For a table of answers, first call `matrix, n = cg.correlations(table)`."
    given = square(correlation, remedy)[0]
    exact = issymmetric(given)
    matrix = given.copy() if exact else (given + given.T) / 2
    items, variances = names_of(correlation), np.diag(matrix).copy()
    if not np.isfinite(matrix).all() or (variances.any() and variances.min() <= 0):
        unknown = (~np.isfinite(matrix)).sum(axis=0) + (variances <= 0)
        raise InputError(
            f"The correlations of {listing(selected(items, unknown == unknown.max()), 4)} are "
            "missing, as those of a constant item are. Leave such items out."
        )
    symmetric = exact or np.ptp(matrix - given) < 1e-6 * (variances.max() or 1)
    if variances.any() and np.abs(variances - 1).max() > 1e-12:
        matrix /= np.sqrt(np.outer(variances, variances))
    np.fill_diagonal(matrix, 1)
    require(
        symmetric and max(matrix.max(), -matrix.min()) < 1 + 1e-6,
        "Give a symmetric matrix of correlations, which lie from -1 to 1.",
    )
    return labelled_like(correlation, rule(Correlations(matrix, cases, items)).weights)


def log_determinant(matrix: Floats) -> float:
    """Of a symmetric matrix; minus infinity unless it is positive definite."""
    factor, failed = dpotrf(matrix.T, clean=False, lower=True)
    return -np.inf if failed else 2 * float(np.log(factor.diagonal()).sum())


def require_definite(given: Correlations, invertible: bool = False) -> None:
    """Refuse duplicates and negative eigenvalues and, if it must be `invertible`, zero ones."""
    matrix, cases, items, _ = given
    refuse_duplicates(matrix, items)
    least = SINGULAR if invertible else -SINGULAR
    if log_determinant(matrix - least * np.eye(len(matrix))) > -np.inf:
        return
    values, vectors = np.linalg.eigh(matrix)
    loadings = np.abs(vectors[:, 0])
    involved = [items[i] for i in np.argsort(-loadings) if loadings[i] > loadings.max() / 3]
    too_few = f"there are too few cases ({cases:.0f}) for {len(items)} items"
    require(
        values[0] > -SINGULAR,
        f"The correlation matrix is not positive definite (its smallest eigenvalue is "
        f"{values[0]:.2g}, mostly through {listing(involved, 4)}), so no data could have all these "
        "correlations at once. That happens to polychoric correlations with few cases or rare "
        "answers, and when missing answers give each pair different cases. "
        f"{f'Besides, {too_few}. ' * (cases <= len(items))}Nothing was repaired. "
        "Use `correlation: spearman` with `missing: listwise`, merge rare answers, or leave out "
        f"items {LEAVE_OUT}.",
    )
    cause = (
        f"{too_few}. Leave out items {LEAVE_OUT}, or use `graphical_ridge`, or `graphical_lasso` "
        "with a fixed `penalty`"
        if cases <= len(items)
        else f"{listing(involved, 6)} determine each other, as a total and its parts do. Leave "
        f"one of them out {LEAVE_OUT}"
    )
    raise InputError(f"The correlation matrix is not positive definite: {cause}.")
