"""Measures of predicted classes and probabilities. They follow the form of those in `measures`."""

from collections.abc import Callable

import numpy as np
import scipy

from cohortgraph.arrays import Floats
from cohortgraph.validation.measures import Function, by_score


def average_precision(y: Floats, predicted: Floats, weights: Floats) -> Floats:
    cases, others = by_score(y, predicted, weights)
    found = cases.cumsum(axis=0)
    precision = found / np.maximum(found + others.cumsum(axis=0), 1e-300)
    return (cases * precision).sum(axis=0) / found[-1]


def of_confusion(measure: Callable[[Floats], Floats], cutoff: float | None = None) -> Function:
    """A measure of counts (true by predicted by resamples): at a cut-off, or for the likeliest."""

    def function(y: Floats, predicted: Floats, weights: Floats) -> Floats:
        if cutoff is None:
            size, true, called = y.shape[1], y.argmax(axis=1), predicted.argmax(axis=1)
        else:
            size, true, called = 2, y[:, 0].astype(int), predicted[:, 0] >= cutoff - 1e-8
        cells = (true * size + called) == np.arange(size * size)[:, None]
        return measure((cells @ weights).reshape(size, size, -1))

    return function


def _right(counts: Floats) -> Floats:
    return np.einsum("kkb->kb", counts)


def recall(counts: Floats) -> Floats:
    return _right(counts) / counts.sum(axis=1)


def precision(counts: Floats) -> Floats:
    return _right(counts) / counts.sum(axis=0)


def f1(counts: Floats) -> Floats:
    return 2 * _right(counts) / (counts.sum(axis=0) + counts.sum(axis=1))


def accuracy(counts: Floats) -> Floats:
    return _right(counts).sum(axis=0) / counts.sum(axis=(0, 1))


def balanced_accuracy(counts: Floats) -> Floats:
    return recall(counts).mean(axis=0)


def matthews(counts: Floats) -> Floats:
    """Gorodkin's form, for any number of classes; zero if only one class is predicted."""
    true, called = counts.sum(axis=1), counts.sum(axis=0)
    total = true.sum(axis=0)
    agreement = _right(counts).sum(axis=0) * total - (true * called).sum(axis=0)
    spread = (total**2 - (true**2).sum(axis=0)) * (total**2 - (called**2).sum(axis=0))
    return agreement / np.sqrt(np.maximum(spread, 1e-300))


def net_benefit(y: Floats, predicted: Floats, weights: Floats, thresholds: Floats) -> Floats:
    """By rising thresholds: true less weighted false positives (Vickers and Elkin 2006)."""
    odds = (thresholds / (1 - thresholds))[:, None]
    passed, levels = np.searchsorted(thresholds, predicted[:, 0], "right"), len(thresholds) + 1
    cells = passed + levels * y[:, 0].astype(int), np.arange(len(y))
    counts = scipy.sparse.csc_array((np.ones(len(y)), cells), (2 * levels, len(y))) @ weights
    others, cases = counts.reshape(2, levels, -1)[:, :0:-1].cumsum(axis=1)[:, ::-1]
    return (cases - odds * others) / counts.sum(axis=0)
