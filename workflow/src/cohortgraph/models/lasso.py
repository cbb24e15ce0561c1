"""The lasso and the elastic net, with unpenalised covariates, for every family.

Friedman, Hastie and Tibshirani (2010) describe the coordinate descent within weighted least
squares, and Tibshirani et al. (2012) the rule that sets most features aside.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg.blas import dgemm

from cohortgraph.arrays import Floats, Integers
from cohortgraph.models.columns import standardised
from cohortgraph.models.design import Design
from cohortgraph.models.families import Family
from cohortgraph.models.regression import (
    LinearLearner,
    by_candidate,
    in_own_units,
    linear_predictor,
    require_determined,
)
from cohortgraph.models.solver import Problem
from cohortgraph.validation.splits import Split

PATH_LENGTH = 25
MOST_STEPS = 1000
# The gain at which descent stops: for each individual, or as a share of the squared error.
TOLERANCE, TUNING_TOLERANCE = 1e-9, 1e-5


def standard_features(design: Design) -> tuple[Floats, Floats, Floats]:
    return design.once(standardised, lambda: standardised(design.values))


class LassoPath:
    """Minimises loss + penalty (share |b| + (1 - share) b² / 2) over standardised features."""

    def __init__(self, design: Design, outcome: Family, rows: Integers) -> None:
        """`outcome` is that of the `rows`."""
        require_determined(covariates := design.covariates[rows])
        self.outcome, self.null = outcome, Problem(outcome, covariates).solve()
        basis, features = self.null.problem.basis, standard_features(design)[0]
        self.free = basis.shape[1]
        # A row a column: the covariates' basis, and then what it leaves of each feature.
        self.columns = np.empty((self.free + features.shape[1], len(rows)))
        self.columns[: self.free], self.columns[self.free :] = basis.T, features[rows].T
        self.explained = self.columns[self.free :] @ basis
        if features.size:
            dgemm(-1.0, basis, self.explained.T, 1.0, self.columns[self.free :].T, overwrite_c=1)
        self.target = outcome
        if outcome.quadratic and len(rows) > 2 * len(self.columns):
            self.columns, self.target = _condensed(self.columns, outcome)
        self.start = self.columns[: self.free].T @ self.null.theta

    def default_penalties(self, share: float) -> Floats:
        """From the smallest that keeps no feature; less far where features outnumber people."""
        decades = 2 if len(self.explained) >= len(self.outcome.y) else 3
        return self._largest(share) * np.logspace(0, -decades, PATH_LENGTH)

    def follow(self, share: float, penalties: Floats, tolerance: float) -> Iterator[Floats]:
        """The coefficients, of standardised features, for each penalty from strong to weak."""
        outcome, problem, free = self.outcome, self.null.problem, self.free
        theta = np.zeros((outcome.width, len(self.columns)))
        theta[:, :free] = self.null.theta.T
        # Without the outcome's unit in it, the mix of the penalties would depend on that unit.
        ridge = (1 - share) / ((outcome.y.std() or 1) if outcome.quadratic else 1)
        size = outcome.loss(self.null.eta) if outcome.quadratic else len(outcome.y)
        previous, pull, last = self._largest(share), self._pull(self.start), theta.copy()
        for penalty in penalties:
            working = theta.any(axis=0) | (pull > share * max(2 * penalty - previous, penalty / 2))
            working[:free], earlier, last = True, last, theta.copy()
            limits = penalty * share, penalty * ridge, tolerance * size
            while True:
                start = theta.compress(working, axis=1)
                descent = _Descent(self.target, self.columns[working], free, *limits, start)
                descent.run(earlier[:, working])
                theta[:, working], pull = descent.theta, self._pull(descent.eta)
                if not (missed := ~working & (pull > share * penalty)).any():
                    break
                working, earlier = working | missed, theta
            previous, shrunk = penalty, theta[:, free:].T
            of_basis = problem.centred(theta[:, :free].T) - self.explained.T @ shrunk
            yield np.vstack([problem.free_coefficients(of_basis), shrunk])

    def _largest(self, share: float) -> float:
        """A little more than is needed, so that rounding lets no feature in."""
        return max(self._pull(self.start)[self.free :].max(initial=0) / share, 1e-12) * 1.000001

    def _pull(self, eta: Floats) -> Floats:
        return np.abs(self.target.derivatives(eta)[0].T @ self.columns.T).max(axis=0)


def _condensed(columns: Floats, outcome: Family) -> tuple[Floats, Family]:
    """Least squares sees only sums of products. These have the same, from far fewer individuals."""
    squares, vectors = np.linalg.eigh(columns @ columns.T)
    kept = squares > 1e-12 * squares[-1]
    vectors, roots = vectors[:, kept], np.sqrt(squares[kept])
    target = (vectors / roots).T @ (columns @ outcome.y)
    return np.ascontiguousarray(vectors * roots), type(outcome)(target)


@dataclass
class _Descent:
    """At one penalty, on the columns that are not set aside. `theta` has a row for each class."""

    outcome: Family
    columns: Floats
    free: int
    absolute: float
    quadratic: float
    least_gain: float
    theta: Floats

    def run(self, earlier: Floats) -> None:
        """`earlier` is the solution before the last, which shows where the path is heading."""
        self.eta: Floats = self.columns.T @ self.theta.T
        self.value = self._objective(self.theta, self.eta)
        for _ in range(MOST_STEPS):
            last = self.theta.copy()
            self._leap(earlier)
            earlier, start = last, self.value
            for column in range(self.outcome.width):
                self._step(column)
            if self.outcome.quadratic or start - self.value <= self.least_gain:
                return

    def _objective(self, theta: Floats, eta: Floats) -> float:
        shrunk = theta[:, self.free :]
        size = self.absolute * np.abs(shrunk).sum() + self.quadratic * np.vdot(shrunk, shrunk) / 2
        return self.outcome.loss(eta) + size

    def _leap(self, earlier: Floats) -> None:
        """Carry on in the same direction while that gains. Weighted least squares sees only the
        Hessian's diagonal, and alone creeps for Cox and multinomial models."""
        stride = self.theta - earlier
        while stride.any():
            theta = np.add(self.theta, stride, order="C")
            theta[:, self.free :] *= (theta * self.theta > 0)[:, self.free :]
            eta = self.columns.T @ theta.T
            if (value := self._objective(theta, eta)) >= self.value:
                return
            self.theta, self.eta, self.value = theta, eta, value

    def _step(self, column: int) -> None:
        from cohortgraph.models.lasso_kernel import descend

        gradient, weights, _ = self.outcome.derivatives(self.eta)
        own, weights = self.theta[column], np.maximum(weights[:, column], 1e-5)
        old, slope = own.copy(), gradient[:, column].copy()
        limits = self.absolute, self.quadratic, self.least_gain / 10, self.outcome.quadratic
        descend(self.columns, self.free, weights, slope, own, *limits)
        change = (slope - gradient[:, column]) / weights
        self.eta[:, column] += change
        for _ in range(20):
            if (value := self._objective(self.theta, self.eta)) <= self.value + self.least_gain:
                break
            own[:], change = (own + old) / 2, change / 2
            self.eta[:, column] -= change
        self.value = value


class ElasticNet(LinearLearner):
    """`shares` are those of the lasso in the penalty; each has its own path of penalties."""

    def __init__(
        self,
        shares: Sequence[float],
        penalties: Sequence[float] | None,
        tolerance: float = TOLERANCE,
    ) -> None:
        self.shares = shares
        self.penalties = penalties
        self.tolerance = tolerance

    def candidate_count(self) -> int:
        return len(self.shares) * (len(self.penalties or ()) or PATH_LENGTH)

    def fit(self, design: Design, outcome: Family, candidate: int) -> None:
        row, place = divmod(candidate, self.candidate_count() // len(self.shares))
        path, share = LassoPath(design, outcome, np.arange(len(outcome.y))), self.shares[row]
        penalties = self._grid(path, share)
        self.share_, self.penalty_ = share, float(penalties[place])
        solved = next(islice(path.follow(share, penalties, self.tolerance), place, None))
        self.coefficients_ = in_own_units(solved, *standard_features(design)[1:])
        self._labels = design.labels

    def held_out(self, design: Design, outcome: Family, split: Split) -> Floats:
        path, test = LassoPath(design, outcome.rows(split.train), split.train), split.test
        solved = [
            coefficients
            for share in self.shares
            for coefficients in path.follow(share, self._grid(path, share), TUNING_TOLERANCE)
        ]
        values = standard_features(design)[0][test]
        eta = linear_predictor(design.covariates[test], values, np.hstack(solved))
        return by_candidate(eta, outcome.width)

    def choices(self) -> list[dict[str, Any]]:
        tuned = [{"setting": "lasso_share", "value": self.share_}] * (len(self.shares) > 1)
        return [{"setting": "penalty", "value": self.penalty_}, *tuned]

    def selected(self) -> pd.DataFrame:
        of_features = self.coefficients_[len(self.coefficients_) - len(self._labels) :]
        return self._labels[of_features.any(axis=1)]

    def _grid(self, path: LassoPath, share: float) -> Floats:
        return np.sort(self.penalties)[::-1] if self.penalties else path.default_penalties(share)
