"""Measures of performance under many weightings of the individuals at once.

Each takes outcomes and predictions (individuals by columns) and weights (individuals by
resamples), and returns a value a resample: NaN where the weights leave it undefined.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cohortgraph.arrays import Floats

Function = Callable[[Floats, Floats, Floats], Floats]


@dataclass(frozen=True)
class Measure:
    function: Function
    better: int  # 1 if higher is better, -1 if lower is, 0 if it has an ideal value instead
    within_folds: bool = False  # for measures of ranking, which pooling would bias
    needs_spread: bool = False  # undefined for a model that predicts one value for everyone
    compares_across_folds: bool = False  # it ranks probabilities, or cuts them
    lowest: float = 0
    sensitivity: float = 1  # its change, for each share of the prediction error that changes

    @property
    def bounds(self) -> tuple[float, float]:
        return (self.lowest, 1 if self.better > 0 else np.inf) if self.better else (-np.inf, np.inf)

    def shortfall(self, value: float) -> float:
        """How far a value is from perfect, on the scale on which errors of fitting move it."""
        return self.sensitivity * abs(value - (self.better > 0)) * abs(self.better)


def weighted_mean(values: Floats, weights: Floats) -> Floats:
    total, count = np.vstack([values, np.ones(len(values))]) @ weights
    return total / count


def squared_error(y: Floats, predicted: Floats, weights: Floats) -> Floats:
    """The mean squared error; for probabilities, the Brier score."""
    return weighted_mean(np.square(y - predicted).sum(axis=1), weights)


def rmse(y: Floats, predicted: Floats, weights: Floats) -> Floats:
    return np.sqrt(squared_error(y, predicted, weights))


def r2(y: Floats, predicted: Floats, weights: Floats) -> Floats:
    """1 - SSE / SST among the held-out individuals. It is negative if their mean does better."""
    centred = y[:, 0] - y.mean()
    variance = weighted_mean(centred**2, weights) - weighted_mean(centred, weights) ** 2
    variance[variance <= 1e-12 * centred.var()] = np.nan
    return 1 - squared_error(y, predicted, weights) / variance


def by_score(y: Floats, predicted: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weight of the cases and of the others at each distinct score, highest first."""
    order = np.argsort(-predicted[:, 0], kind="stable")
    # Rounding must not rank people whom the model cannot tell apart.
    starts = np.flatnonzero(np.diff(predicted[order, 0], prepend=np.inf) < -1e-14)
    weights = weights[order]
    cases = y[order, :1] * weights
    if len(starts) == len(order):
        return cases, weights - cases
    return np.add.reduceat(cases, starts), np.add.reduceat(weights - cases, starts)


def auc(y: Floats, predicted: Floats, weights: Floats) -> Floats:
    """The chance that a case outranks a control, with ties counting half."""
    cases, others = by_score(y, predicted, weights)
    above = cases.cumsum(axis=0) - cases / 2
    return (above * others).sum(axis=0) / (cases.sum(axis=0) * others.sum(axis=0))


def roc_curve(y: Floats, predicted: Floats, weight: Floats | float, rates: Floats) -> Floats:
    """The sensitivity at given false positive rates."""
    parts = by_score(y, predicted, weight * np.ones((len(y), 1)))
    cases, others = (np.r_[0, part.cumsum()] for part in parts)
    if not (cases[-1] and others[-1]):
        return np.full(len(rates), np.nan)
    return np.interp(rates, others / others[-1], cases / cases[-1])


def ranking(function: Function) -> Measure:
    """A measure like the AUC, whose whole range of skill is the half from 0.5 to 1."""
    return Measure(function, 1, within_folds=True, sensitivity=2)


def pooled_ranks(function: Function, lowest: float = 0) -> Measure:
    return Measure(function, 1, compares_across_folds=True, lowest=lowest)
