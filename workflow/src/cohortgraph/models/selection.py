"""Steps that reduce the features. They use outcomes, so they run again in every inner fold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from cohortgraph.arrays import Floats, Integers
from cohortgraph.features.labels import feature_labels
from cohortgraph.models.columns import standardised
from cohortgraph.models.design import Design, Step
from cohortgraph.models.families import Family
from cohortgraph.models.inference import score_tests, wald_p_values
from cohortgraph.models.lasso import LassoPath
from cohortgraph.models.regression import require_determined
from cohortgraph.models.solver import Problem

KEPT_EACH_ROUND = 0.7


class Selector(Step):
    """Keeps some features, by a `setting` that has one of `values`."""

    def __init__(self, setting: str, values: Sequence[float]) -> None:
        self.setting = setting
        self.values = values

    def axes(self, design: Design) -> list[Floats]:
        return [np.sort(self.values)] if len(self.values) > 1 else []

    def choose(self, values: Sequence[float]) -> None:
        self.value_ = float((values or self.values)[0])

    def fit(self, design: Design, outcome: Family) -> None:
        self.kept_ = np.sort(self.pick(design, outcome)) if design.values.size else np.arange(0)
        self._labels = design.labels

    def pick(self, design: Design, outcome: Family) -> Integers:
        raise NotImplementedError

    def transform(self, design: Design) -> Design:
        return design.columns(self.kept_)

    def choices(self) -> list[dict[str, Any]]:
        tuned = [{"setting": self.setting, "value": self.value_}] * (len(self.values) > 1)
        return [*tuned, {"setting": "features kept", "value": len(self.kept_)}]

    def selected(self) -> pd.DataFrame:
        return self._labels.iloc[self.kept_]


def strongest(sizes: Floats, count: float) -> Integers:
    return np.argsort(-sizes, kind="stable")[: int(count)]


class Univariate(Selector):
    """By each feature's own test, adjusted for the covariates."""

    def pick(self, design: Design, outcome: Family) -> Integers:
        tests = design.once(outcome, lambda: score_tests(outcome, design.covariates, design.values))
        if self.setting == "significance":
            return np.flatnonzero(tests["p_value"] < self.value_)
        return strongest(tests["statistic"].to_numpy(), self.value_)


class Backward(Selector):
    """Drops the least significant feature of a regression, until all that remain are."""

    def pick(self, design: Design, outcome: Family) -> Integers:
        kept, eta = np.arange(design.values.shape[1]), None
        while len(kept):
            require_determined(free := np.hstack([design.covariates, design.values[:, kept]]))
            problem = Problem(outcome, free)
            solution = problem.solve(start=None if eta is None else problem.basis.T @ eta)
            eta, p_values = solution.eta, wald_p_values(solution)[-len(kept) :]
            if p_values.max() < self.value_:
                break
            kept = np.delete(kept, p_values.argmax())
        return kept


class Recursive(Selector):
    """Drops the features with the smallest ridge coefficients, refits, and repeats."""

    def pick(self, design: Design, outcome: Family) -> Integers:
        standard, kept = standardised(design.values)[0], np.arange(design.values.shape[1])
        while len(kept) > self.value_:
            problem = Problem(outcome, design.covariates, standard, least_penalty=len(kept))
            sizes = np.linalg.norm(problem.solve(len(kept)).coefficients[-len(kept) :], axis=1)
            staying = np.sort(strongest(sizes, max(self.value_, KEPT_EACH_ROUND * len(kept))))
            standard, kept = standard.take(staying, axis=1), kept[staying]
        return kept


class LassoSelection(Selector):
    """The features of the first point on the lasso's path that has enough of them."""

    def pick(self, design: Design, outcome: Family) -> Integers:
        path = LassoPath(design, outcome, np.arange(len(outcome.y)))
        for coefficients in path.follow(1, path.default_penalties(1), tolerance=1e-7):
            sizes = np.linalg.norm(coefficients[-design.values.shape[1] :], axis=1)
            if np.count_nonzero(sizes) >= self.value_:
                break
        return strongest(sizes, min(self.value_, int(np.count_nonzero(sizes))))


class SummaryIndex(Step):
    """One feature: the first principal component of the standardised ones."""

    def fit(self, design: Design, outcome: Family) -> None:
        standard, self.centre_, scale = standardised(design.values)
        loadings = _first_component(standard) if standard.any() else np.zeros(len(scale))
        self.loadings_ = loadings * (1 if loadings.sum() >= 0 else -1) / scale

    def transform(self, design: Design) -> Design:
        index = (design.values - self.centre_) @ self.loadings_
        labels = feature_labels(metric=["summary_index"]).assign(set=-1)
        return replace(design, values=index[:, None], labelling=lambda: labels)


def _first_component(standard: Floats) -> Floats:
    """From the smaller Gram matrix."""
    is_wide = standard.shape[1] > len(standard)
    gram = standard @ standard.T if is_wide else standard.T @ standard
    vector = eigh(gram, subset_by_index=[len(gram) - 1] * 2)[1][:, 0]
    loadings = vector @ standard if is_wide else vector
    return loadings / np.linalg.norm(loadings)
