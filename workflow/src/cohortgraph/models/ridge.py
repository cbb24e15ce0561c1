"""Ridge regression with unpenalised covariates, for every family.

Scaling uses no outcome. So the features are scaled once for all inner folds, and where they
outnumber the individuals, all folds share one Gram matrix.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg.blas import dsyrk

from cohortgraph.arrays import Floats, Integers
from cohortgraph.features.held import dense
from cohortgraph.limits import require_memory
from cohortgraph.models.columns import dense_blocks, spread
from cohortgraph.models.design import Design
from cohortgraph.models.families import Family
from cohortgraph.models.large_problems import IterativeGramProblem, IterativeProblem
from cohortgraph.models.regression import (
    LinearLearner,
    by_candidate,
    in_own_units,
    linear_predictor,
    require_determined,
)
from cohortgraph.models.solver import MOST_DIRECT, GramProblem, Problem
from cohortgraph.validation.splits import Split

# Times the number of features: from a negligible share of explained variance to nearly all.
RELATIVE_PENALTIES = np.logspace(3, -3, 19)
MOST_FILLED = 1 / 8  # of the cells of features that count as sparse
MOST_ROTATED = 1000  # on the smaller side of the data, unless it is least squares
COLUMNS_AT_ONCE = 512


class Scaled:
    """Scaled features, as the solver takes them."""

    direct: type[Problem] = Problem
    iterative: type[Problem] = IterativeProblem

    def __init__(self, values: Floats, scale: Floats) -> None:
        self.centre, self.scale = values.mean(axis=0), scale
        self.matrix = self._matrix(values)

    def part(self, rows: Integers, training: Integers) -> Floats:
        """What the coefficients from the `training` rows multiply, for some `rows`."""
        return self.matrix[rows]

    def solver(self, outcome: Family) -> type[Problem]:
        is_large = min(len(outcome.y), len(self.scale)) > MOST_ROTATED
        return self.iterative if is_large and not outcome.quadratic else self.direct

    def in_own_units(self, coefficients: Floats) -> Floats:
        return in_own_units(coefficients, self.centre, self.scale)

    def _matrix(self, values: Floats) -> Floats:
        standard = dense(values) - self.centre
        standard /= self.scale
        return standard


class ScaledSparse(Scaled):
    """The intercept centres them, so that the zeros stay."""

    direct = IterativeProblem

    def _matrix(self, values: Floats) -> Floats:
        self.centre = np.zeros_like(self.centre)
        return values @ sparse.diags_array(1 / self.scale)


class ScaledWide(Scaled):
    """Only the products of the individuals' rows are held."""

    direct, iterative = GramProblem, IterativeGramProblem

    def part(self, rows: Integers, training: Integers) -> Floats:
        return self.matrix[np.ix_(rows, training)]

    def in_own_units(self, coefficients: Floats) -> Floats:
        free, weights = np.split(coefficients, [-len(self.matrix)])
        return super().in_own_units(np.vstack([free, *(b.T @ weights for b in self._blocks())]))

    def _matrix(self, values: Floats) -> Floats:
        count, self._values = values.shape[0], values
        require_memory(
            2 * 8 * count**2,
            f"Ridge regression on {count:,} individuals and even more features",
            "Use fewer features, or `select` some.",
        )
        upper = np.zeros((count, count), order="F")
        for block in self._blocks():
            dsyrk(1.0, block.T, 1.0, upper, trans=1, overwrite_c=1)
        gram = np.add(upper, upper.T, order="C")
        gram.flat[:: count + 1] /= 2
        return gram

    def _blocks(self) -> Iterator[Floats]:
        for places, block in dense_blocks(self._values, COLUMNS_AT_ONCE):
            standard = block - self.centre[places]
            standard *= 1 / self.scale[places]
            yield standard


def scaled(values: Floats, together: bool) -> Scaled:
    """If scaled `together`, features keep their relative sizes and have variance one on average."""
    few = sparse_if_worth_it(values)
    scale = spread(values if few is None else few)
    if together and (varies := np.isfinite(scale)).any():
        scale[varies] = np.sqrt(np.mean(scale[varies] ** 2))
    if few is not None:
        return ScaledSparse(few, scale)
    return (ScaledWide if values.shape[1] > values.shape[0] else Scaled)(values, scale)


def sparse_if_worth_it(values: Floats) -> Any:
    rows, columns = values.shape
    if not rows > columns > MOST_DIRECT:
        return None
    filled = values.size if sparse.issparse(values) else np.count_nonzero(values)
    return sparse.csr_array(values) if filled <= MOST_FILLED * rows * columns else None


class Ridge(LinearLearner):
    """A quadratic penalty on the standardised features, and none on the covariates."""

    takes_sparse = True

    def __init__(self, penalties: Sequence[float] | None = None, standardise: bool = True) -> None:
        self.penalties = penalties
        self.standardise = standardise

    def candidate_count(self) -> int:
        return len(self.penalties or RELATIVE_PENALTIES)

    def fit(self, design: Design, outcome: Family, candidate: int) -> None:
        penalties, everyone = self._grid(design)[: candidate + 1], np.arange(len(outcome.y))
        self.penalty_ = float(penalties[-1])
        last = self._solve(design, outcome, everyone, penalties)[:, -outcome.width :]
        self.coefficients_ = self._scaled(design).in_own_units(last)

    def held_out(self, design: Design, outcome: Family, split: Split) -> Floats:
        train, test = split.train, split.test
        coefficients = self._solve(design, outcome.rows(train), train, self._grid(design))
        values = self._scaled(design).part(test, train)
        eta = linear_predictor(design.covariates[test], values, coefficients)
        return by_candidate(eta, outcome.width)

    def choices(self) -> list[dict[str, Any]]:
        return [{"setting": "penalty", "value": self.penalty_}]

    def _grid(self, design: Design) -> Floats:
        if self.penalties:
            return np.sort(self.penalties)[::-1]
        return RELATIVE_PENALTIES * max(design.values.shape[1], 1)

    def _scaled(self, design: Design) -> Scaled:
        together = not self.standardise
        return design.once((scaled, together), lambda: scaled(design.values, together))

    def _solve(self, design: Design, outcome: Family, rows: Integers, penalties: Floats) -> Floats:
        """Each penalty's coefficients, side by side. `outcome` is that of the `rows`."""
        require_determined(free := design.covariates[rows])
        features = self._scaled(design)
        problem = features.solver(outcome)(outcome, free, features.part(rows, rows), penalties[-1])
        return problem.path(penalties)
