"""What all regressions share, and the unpenalised one."""

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.errors import InputError
from cohortgraph.models.design import Design, Learner
from cohortgraph.models.families import Family
from cohortgraph.models.inference import regression_tables
from cohortgraph.models.solver import Problem
from cohortgraph.validation.splits import Split


class LinearLearner(Learner):
    """Holds `coefficients_` in the data's own units: intercept, covariates, then features."""

    coefficients_: Floats

    def predict(self, design: Design) -> Floats:
        return linear_predictor(design.covariates, design.values, self.coefficients_)


class Linear(LinearLearner):
    """Maximum likelihood."""

    def fit(self, design: Design, outcome: Family, candidate: int) -> None:
        require_determined(free := np.hstack([design.covariates, design.values]))
        solution = Problem(outcome, free).solve()
        self.coefficients_, self._last_fit = solution.coefficients, (design, solution)

    def held_out(self, design: Design, outcome: Family, split: Split) -> Floats:
        free, train = np.hstack([design.covariates, design.values]), split.train
        require_determined(known := free[train])
        coefficients = Problem(outcome.rows(train), known).solve().coefficients
        return (coefficients[0] + free[split.test] @ coefficients[1:])[None]

    def tables(self) -> dict[str, pd.DataFrame]:
        design, solution = self._last_fit
        return regression_tables(design.terms(), solution)


def linear_predictor(covariates: Floats, values: Floats, coefficients: Floats) -> Floats:
    lead = 1 + covariates.shape[1]
    return coefficients[0] + covariates @ coefficients[1:lead] + values @ coefficients[lead:]


def by_candidate(eta: Floats, width: int) -> Floats:
    """From each candidate's columns side by side, to candidates by individuals by columns."""
    return eta.reshape(len(eta), -1, width).swapaxes(0, 1)


def require_determined(free: Floats) -> None:
    """Unpenalised columns must leave something to estimate the error from."""
    if free.shape[1] + 1 >= len(free):
        raise InputError(
            f"It has {free.shape[1]} unpenalised columns for {len(free)} training individuals, "
            "so its coefficients are not determined. Use `method: ridge`, or fewer features, "
            "thresholds or covariates."
        )


def in_own_units(coefficients: Floats, centre: Floats, scale: Floats) -> Floats:
    """Undo the standardising of the last columns, in place."""
    of_features = coefficients[len(coefficients) - len(scale) :]
    of_features /= scale[:, None]
    coefficients[0] -= centre @ of_features
    return coefficients
