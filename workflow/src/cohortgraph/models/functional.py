"""A smooth weight over the thresholds, learnt from the outcome (Gregorich et al. 2022, 2024).

The predictor is the integral of f(t) x(t) dt. f is a cubic spline whose second differences
are penalised, so a straight line is free. REML chooses one penalty for all curves, after
each is scaled by its pooled standard deviation.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline

from cohortgraph.arrays import Floats, Integers
from cohortgraph.models.columns import spread
from cohortgraph.models.design import Design, Step
from cohortgraph.models.families import Family
from cohortgraph.models.inference import contrasts, regression_tables
from cohortgraph.models.regression import LinearLearner, require_determined
from cohortgraph.models.reml import by_reml
from cohortgraph.models.solver import Problem
from cohortgraph.models.thresholds import quadrature

SPLINES = 20
MOST_FREE_SHARE = 0.25  # of the individuals
NORMAL_95 = 1.959964


def spline_basis(grid: Floats) -> Floats:
    """f on the grid, for each coefficient: two free ones, then those under a ridge penalty."""
    size = int(np.clip(len(grid), 4, SPLINES))
    position = (grid - grid[0]) / (grid[-1] - grid[0]) * (size - 3)
    splines = BSpline.design_matrix(position, np.arange(-3.0, size + 1), 3).toarray()
    line = np.column_stack([np.ones(size), np.linspace(-1, 1, size)])
    return splines @ np.hstack([line, np.linalg.pinv(np.diff(np.eye(size), 2, axis=0))])


@dataclass(frozen=True)
class _Curve:
    positions: Integers  # in the design
    terms: Integers  # among the solver's coefficients
    basis: Floats
    steps: Floats


class FunctionalRegression(LinearLearner):
    """Covariates and features without a threshold enter unpenalised."""

    def fit(self, design: Design, outcome: Family, candidate: int) -> None:
        fixed = np.hstack([design.covariates, design.values[:, design.plain]])
        free, penalised, curves = [fixed], [np.empty((len(fixed), 0))], []
        count = len(list(design.each_curve()))
        # With many curves, as of nodes, there are too few individuals for free straight lines.
        lines = 2 if 2 * count <= MOST_FREE_SHARE * len(fixed) else 0
        next_free = 1 + fixed.shape[1]
        next_penalised = next_free + lines * count
        for grid, positions in design.each_curve():
            values, steps = design.values[:, positions], quadrature(grid)
            varies = np.isfinite(spread(values)).any()
            scale = np.sqrt(values.var(axis=0) @ steps * steps.sum()) if varies else np.inf
            basis = spline_basis(grid) / scale
            scores = (values * steps) @ basis
            free.append(scores[:, :lines])
            penalised.append(scores[:, lines:])
            rough = np.arange(next_penalised, next_penalised + basis.shape[1] - lines)
            curves.append(
                _Curve(positions, np.r_[next_free : next_free + lines, rough], basis, steps)
            )
            next_free, next_penalised = next_free + lines, next_penalised + len(rough)
        require_determined(unpenalised := np.hstack(free))
        solution = by_reml(Problem(outcome, unpenalised, np.hstack(penalised)))
        self.penalty_ = solution.penalty
        solved, lead = solution.coefficients, 1 + design.covariates.shape[1]
        self.coefficients_ = np.zeros((lead + design.values.shape[1], outcome.width))
        self.coefficients_[np.r_[:lead, lead + design.plain]] = solved[: 1 + fixed.shape[1]]
        for curve in curves:
            weights = curve.basis @ solved[curve.terms]
            self.coefficients_[lead + curve.positions] = curve.steps[:, None] * weights
        self._last_fit = design, solution, curves

    def choices(self) -> list[dict[str, Any]]:
        return [{"setting": "smoothing", "value": self.penalty_}]

    def tables(self) -> dict[str, pd.DataFrame]:
        """f with its pointwise Bayesian 95% band, and each curve's spread, which identifies it."""
        design, solution, curves = self._last_fit
        solved, covariance, frames = solution.coefficients, solution.covariance(), []
        for against, contrast in contrasts(solved.shape[1]):
            variance = np.einsum("ikjl,k,l->ij", covariance, contrast, contrast)
            for curve in curves:
                weight = curve.basis @ solved[curve.terms] @ contrast
                block = variance[np.ix_(curve.terms, curve.terms)]
                error = np.sqrt(((curve.basis @ block) * curve.basis).sum(axis=1).clip(0))
                frames.append(
                    design.labels.iloc[curve.positions].assign(
                        **against,
                        weight=weight,
                        lower=weight - NORMAL_95 * error,
                        upper=weight + NORMAL_95 * error,
                        sd=design.values[:, curve.positions].std(axis=0),
                    )
                )
        fixed = design.columns(design.plain).terms()
        return ({"weights": pd.concat(frames)} if frames else {}) | regression_tables(
            fixed, solution
        )


class WeightCurves(Step):
    """Each curve's weighted integral, as a feature for a learner that is not itself `linear`."""

    def fit(self, design: Design, outcome: Family) -> None:
        on_curves = np.setdiff1d(np.arange(design.values.shape[1]), design.plain)
        self._regression = FunctionalRegression()
        self._regression.fit(design.columns(on_curves), outcome, 0)
        self.weights_ = np.zeros((design.values.shape[1], outcome.width))
        self.weights_[on_curves] = self._regression.coefficients_[1 + design.covariates.shape[1] :]

    def transform(self, design: Design) -> Design:
        return design.with_summaries(
            [design.values[:, rows] @ self.weights_[rows] for _, rows in design.each_curve()]
        )

    def choices(self) -> list[dict[str, Any]]:
        return self._regression.choices()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            name: table for name, table in self._regression.tables().items() if name == "weights"
        }
