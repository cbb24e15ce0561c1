"""Tests and intervals for regression coefficients, for every family."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from cohortgraph.arrays import Floats
from cohortgraph.models.columns import centred, dense_blocks
from cohortgraph.models.families import Family
from cohortgraph.models.hessians import curved
from cohortgraph.models.solver import Problem, Solution

SEPARATED = 15  # log odds that no finite sample supports


def contrasts(width: int) -> Iterator[tuple[dict[str, int], Floats]]:
    """What is reported of eta: its one column, or each `class` against the first."""
    if width == 1:
        yield {}, np.ones(1)
    for place in range(1, width):
        yield {"class": place}, np.eye(width)[place] - np.eye(width)[0]


def regression_tables(terms: pd.DataFrame, solution: Solution) -> dict[str, pd.DataFrame]:
    """Wald intervals and tests of the free coefficients in `terms`, and the events a variable."""
    problem, count = solution.problem, len(terms)
    family, covariance = problem.family, solution.covariance()[:count, :, :count]
    freedom = solution.residual_freedom if family.quadratic else np.inf
    frames = []
    for against, contrast in contrasts(family.width):
        estimate = solution.coefficients[:count] @ contrast
        estimate[~problem.identified[:count]] = np.nan  # constant, or a mix of other columns
        variance = np.einsum("ikil,k,l->i", covariance, contrast, contrast)
        error = np.sqrt(np.where(np.isnan(estimate) | (variance <= 0), np.nan, variance))
        margin = special.stdtrit(min(freedom, 1e12), 0.975) * error
        table = terms.assign(
            **against,
            estimate=estimate,
            standard_error=error,
            lower=estimate - margin,
            upper=estimate + margin,
            p_value=2 * special.stdtr(min(freedom, 1e12), -np.abs(estimate / error)),
        )
        frames.append(table.iloc[1:] if family.kind == "survival" else table)
    support = {
        "variables": problem.rank - 1,
        "events": family.information,
        "events_per_variable": family.information / max(problem.rank - 1, 1),
        "separated": bool(not family.quadratic and np.abs(solution.eta).max() > SEPARATED),
    }
    return {"coefficients": pd.concat(frames), "events_per_variable": pd.DataFrame([support])}


def wald_p_values(solution: Solution) -> Floats:
    """For each coefficient, jointly over the classes. One where it is not identified."""
    estimates, covariance = solution.coefficients, solution.covariance()
    blocks = np.einsum("ikil->ikl", covariance)
    statistic = _quadratic_form(estimates, blocks) * solution.problem.identified
    if solution.problem.family.quadratic:
        return special.fdtrc(1, solution.residual_freedom, statistic)
    return special.chdtrc(max(estimates.shape[1] - 1, 1), statistic)


def score_tests(outcome: Family, covariates: Floats, values: Floats) -> pd.DataFrame:
    """Rao's test of adding each column alone to a regression on the covariates.

    For a continuous outcome it is the exact t test. `direction` is the sign of the association.
    """
    null = Problem(outcome, covariates).solve()
    basis, width, count = null.problem.basis, outcome.width, len(outcome.y)
    gradient, _, curvature = outcome.derivatives(null.eta)
    inverse = np.linalg.pinv(
        null.problem.hessian(curvature, np.zeros(basis.shape[1])), 1e-13, hermitian=True
    )
    curved_basis = curved(curvature, basis, width).reshape(count, width, -1)
    scores, variance = np.empty((values.shape[1], width)), np.empty((values.shape[1], width, width))
    for places, block in dense_blocks(values):
        deviations, _, scale = centred(block)
        products = curved(curvature, deviations, width).reshape(count, width, len(scale), width)
        shared = np.tensordot(deviations.T, curved_basis, 1)
        left = np.einsum("ip,ikpl->pkl", deviations, products)
        left -= np.einsum("pka,pla->pkl", shared, np.tensordot(shared, inverse, 1))
        scores[places] = deviations.T @ -gradient / scale[:, None]
        variance[places] = left / scale[:, None, None] ** 2
    # A column that the covariates already hold has nothing to add.
    variance[np.einsum("pkk->p", variance) < 1e-9 * count] = 0
    statistic = _quadratic_form(scores, variance)
    if outcome.quadratic:
        freedom, rest = null.residual_freedom - 1, np.square(gradient).sum() - statistic
        statistic = freedom * statistic / np.maximum(rest, 1e-12 * statistic + 1e-300)
        p_values = special.fdtrc(1, freedom, statistic)
    else:
        p_values = special.chdtrc(max(width - 1, 1), statistic)
    direction = np.sign(scores[:, 0]) * (statistic > 0) if width == 1 else np.nan
    return pd.DataFrame({"statistic": statistic, "direction": direction, "p_value": p_values})


def _quadratic_form(vectors: Floats, variances: Floats) -> Floats:
    """Zero where there is no variance. With several classes, only their contrasts vary."""
    width, size = vectors.shape[1], np.einsum("pkk->p", variances)[:, None]
    if width == 1:
        return (vectors**2 / np.where(size > 0, size, np.inf))[:, 0]
    vectors = np.where(size > 0, vectors - vectors.mean(axis=1, keepdims=True), 0)
    regular = variances + np.where(size > 0, 1e-12 * size, 1)[..., None] * np.eye(width)
    return (vectors * np.linalg.solve(regular, vectors[..., None])[..., 0]).sum(axis=1).clip(0)
