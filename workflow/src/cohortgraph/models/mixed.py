"""Regression with a random intercept for each group, for every family."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Floats
from cohortgraph.models.design import Design
from cohortgraph.models.families import Curvature, Family
from cohortgraph.models.hessians import curved, mapped_inverse, with_diagonal
from cohortgraph.models.inference import regression_tables
from cohortgraph.models.large_problems import Operator
from cohortgraph.models.preparation import level_codes
from cohortgraph.models.regression import LinearLearner, require_determined
from cohortgraph.models.reml import by_reml
from cohortgraph.models.solver import Problem, Rotation

MOST_COUPLED = 100  # groups


class GroupedProblem(Problem):
    """`penalised` holds sparse indicators. No two groups share an individual, so each has a small
    block of the Hessian to itself, and the work grows only with the individuals.

    Risk sets do couple the groups of a Cox model. That is ignored here, which changes no
    coefficient at a given penalty, and the penalty only where the groups are few.
    """

    is_orthonormal = False

    def rotate(self, columns: Any) -> Rotation:
        free, rank, count = self.free_basis, self.rank, columns.shape[1]
        self._sums = columns.T.tocsr()
        basis = Operator(
            lambda theta: free @ theta[:rank] + columns @ theta[rank:],
            lambda values: np.vstack([free.T @ values, self._sums @ values]),
        )
        return Rotation(basis, np.ones(count), np.asarray, np.zeros((rank, count)))

    def direction(
        self, gradient: Floats, diagonal: Floats, curvature: Curvature, prior: Floats
    ) -> Floats:
        of_free, inverses, pulls = self._eliminated(diagonal, curvature, prior[:, 0])
        free, groups = gradient[: self.rank].ravel(), gradient[self.rank :]
        step = np.linalg.solve(of_free, free - np.tensordot(groups, pulls, 2))
        of_groups = np.einsum("gkl,gl->gk", inverses, groups) - pulls @ step
        if self.family.kind == "survival":  # only the penalty holds their mean, so it goes to zero
            of_groups += (groups / prior[self.rank :] - of_groups).mean()
        return np.vstack([step.reshape(self.rank, -1), of_groups])

    def log_determinant(self, eta: Floats, prior: Floats) -> float:
        of_free, inverses, _ = self._eliminated(*self.family.derivatives(eta)[1:], prior)
        return float(np.linalg.slogdet(of_free)[1] - np.linalg.slogdet(inverses)[1].sum())

    def covariance(self, eta: Floats, penalty: float) -> Floats:
        """Of the free coefficients only."""
        prior = self.prior(penalty, stabiliser=0)
        of_free = self._eliminated(*self.family.derivatives(eta)[1:], prior)[0]
        return mapped_inverse(of_free, self.free_coefficients(np.eye(self.rank)))

    def _eliminated(
        self, diagonal: Floats, curvature: Curvature, prior: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The free coordinates' Hessian once the groups follow them, each group's inverse block,
        and how far each group follows each free coordinate."""
        width, (of_free, of_groups) = self.family.width, np.split(prior, [self.rank])
        if width == 1:
            inverses = 1 / (self._sums @ diagonal + of_groups[:, None])[..., None]
        else:
            blocks = self._sums @ curved(curvature, np.ones((len(diagonal), 1)), width)
            penalties = of_groups[:, None, None] * np.eye(width)
            inverses = np.linalg.inv(blocks.reshape(-1, width, width) + penalties)
        products = curved(curvature, self.free_basis, width)
        shared = (self._sums @ products).reshape(len(inverses), width, -1)
        pulls = np.einsum("gkl,glf->gkf", inverses, shared)
        whole = with_diagonal(self.free_basis.T @ products, of_free)
        return whole - np.tensordot(shared, pulls, ([0, 1], [0, 1])), inverses, pulls


class Mixed(LinearLearner):
    """The variance between groups is chosen by REML. A group that is new gets no intercept."""

    holds_individuals = True  # a group may be one family, or one person's scans

    def __init__(self, group: str) -> None:
        self.group = group

    def fit(self, design: Design, outcome: Family, candidate: int) -> None:
        self.levels_ = sorted(design.people[self.group].unique())
        free, groups = np.hstack([design.covariates, design.values]), self._indicators(design)
        require_determined(free)
        if outcome.kind == "survival" and len(self.levels_) <= MOST_COUPLED:
            problem = Problem(outcome, free, groups.toarray())
        else:
            problem = GroupedProblem(outcome, free, groups)
        solution = by_reml(problem)
        self.penalty_ = solution.penalty
        self.coefficients_, self.effects_ = np.split(solution.coefficients, [1 + free.shape[1]])
        self._last_fit = design, solution

    def predict(self, design: Design) -> Floats:
        return super().predict(design) + self._indicators(design) @ self.effects_

    def choices(self) -> list[dict[str, Any]]:
        deviation = np.sqrt(self._last_fit[1].dispersion / self.penalty_)
        return [{"setting": f"SD between groups of {self.group}", "value": deviation}]

    def tables(self) -> dict[str, pd.DataFrame]:
        design, solution = self._last_fit
        return regression_tables(design.terms(), solution)

    def _indicators(self, design: Design) -> Any:
        codes = level_codes(design.people[self.group], self.levels_)
        rows, shape = np.flatnonzero(codes >= 0), (len(codes), len(self.levels_))
        return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape)
