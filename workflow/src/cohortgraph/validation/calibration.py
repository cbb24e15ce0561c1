"""Whether predictions mean what they say: the slope is ideally one, and the intercept zero."""

import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.validation.measures import weighted_mean

MOST_STEPS = 25


def linear_intercept(y: Floats, predicted: Floats, weights: Floats) -> Floats:
    """The mean of observed minus predicted."""
    return weighted_mean((y - predicted)[:, 0], weights)


def linear_slope(y: Floats, predicted: Floats, weights: Floats) -> Floats:
    x, observed = predicted[:, 0] - predicted.mean(), y[:, 0] - y.mean()
    mean = weighted_mean(x, weights)
    covariance = weighted_mean(x * observed, weights) - mean * weighted_mean(observed, weights)
    return covariance / (weighted_mean(x * x, weights) - mean**2)


def logistic_intercept(y: Floats, predicted: Floats, weights: Floats) -> Floats:
    """Of a logistic regression with the predicted log odds as an offset."""
    log_odds = _log_odds(predicted)
    return _logistic(y, np.ones_like(log_odds), log_odds, weights)[0]


def logistic_slope(y: Floats, predicted: Floats, weights: Floats) -> Floats:
    """Of a logistic regression on the predicted log odds."""
    log_odds = _log_odds(predicted)
    columns = np.hstack([np.ones_like(log_odds), log_odds - log_odds.mean()])
    return _logistic(y, columns, np.zeros_like(log_odds), weights)[1]


def _log_odds(chances: Floats) -> Floats:
    chances = chances[:, :1].clip(1e-9, 1 - 1e-9)
    return np.log(chances / (1 - chances))


def _logistic(y: Floats, columns: Floats, offset: Floats, weights: Floats) -> Floats:
    """Newton's method for all resamples at once. NaN where the classes separate."""
    size = columns.shape[1]
    products = (columns[:, :, None] * columns[:, None]).reshape(len(y), -1).T
    estimates, enough = np.zeros((size, 1)), 1e-4  # a step leaves an error of about its square
    if weights.shape[1] > 1:  # start every resample from their common solution
        common = _logistic(y, columns, offset, weights.mean(axis=1, keepdims=True))
        estimates, enough = np.nan_to_num(common), 0.02
    observed, inputs = (columns * y[:, :1]).T @ weights, -np.hstack([columns, offset])
    for _ in range(MOST_STEPS):
        chance = inputs @ np.vstack([estimates, np.ones(estimates.shape[1])])
        np.reciprocal(np.add(np.exp(chance, out=chance), 1, out=chance), out=chance)
        expected = weights * chance
        gradient = observed - columns.T @ expected
        expected *= np.subtract(1, chance, out=chance)
        hessian = (products @ expected).T.reshape(-1, size, size)
        step = np.linalg.solve(hessian + 1e-12 * np.eye(size), gradient.T[..., None])[..., 0].T
        reach = np.abs(columns).mean(axis=0) @ np.abs(step)
        estimates = estimates + step / np.maximum(reach / 2, 1)
        if not (reach > enough).any():
            break
    return np.where(reach > enough, np.nan, estimates)
