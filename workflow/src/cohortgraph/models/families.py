"""The likelihood of each kind of outcome, as a function of the linear predictor.

Outcomes `y` and predictors `eta` are individuals by columns: one column for a number or a
binary outcome, and one a class for categories. Survival has `y` = (time, event).
"""

from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np

from cohortgraph.arrays import Array, Floats, Integers

Curvature = Callable[[Floats], Floats]  # the Hessian times directions (individuals, columns, m)


class Family:
    kind: ClassVar[str]
    quadratic: ClassVar[bool] = False

    def __init__(self, y: Floats) -> None:
        self.y = y
        self.width = y.shape[1]

    @property
    def information(self) -> int:
        """What limits the number of variables: the events, the rarest class, or the individuals."""
        strata = self.strata(self.y)
        return len(self.y) if strata is None else int(np.bincount(strata).min())

    def rows(self, rows: Integers) -> Self:
        return type(self)(self.y[rows])

    def residuals(self) -> Floats:
        """Of a model without predictors; for survival, martingale residuals."""
        gradient = self.derivatives(np.zeros((len(self.y), self.width)))[0]
        return gradient.mean(axis=0) - gradient

    def loss(self, eta: Floats) -> float:
        """The negative log-likelihood, up to a constant."""
        raise NotImplementedError

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats, Curvature]:
        """The gradient, the Hessian's diagonal or a bound on it, and its product with vectors."""
        raise NotImplementedError

    @staticmethod
    def mean(eta: Floats) -> Floats:
        """What is predicted: a value, a probability, or a log relative hazard."""
        return eta

    @staticmethod
    def strata(y: Floats) -> Array | None:
        """What folds should share out evenly."""
        return None


class Gaussian(Family):
    kind = "continuous"
    quadratic = True

    def loss(self, eta: Floats) -> float:
        return float(np.square(self.y - eta).sum() / 2)

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats, Curvature]:
        return eta - self.y, np.ones_like(eta), lambda directions: directions


class Binomial(Family):
    kind = "binary"

    def loss(self, eta: Floats) -> float:
        return float(np.logaddexp(0, (1 - 2 * self.y) * eta).sum())

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats, Curvature]:
        chance = self.mean(eta)
        variance = chance * (1 - chance)
        return chance - self.y, variance, lambda directions: variance[..., None] * directions

    @staticmethod
    def mean(eta: Floats) -> Floats:
        return 1 / (1 + np.exp(np.minimum(-eta, 700)))

    @staticmethod
    def strata(y: Floats) -> Array:
        return y[:, 0].astype(int)


class Multinomial(Family):
    """A predictor for every class, so that no penalty depends on which class comes first."""

    kind = "categorical"

    def loss(self, eta: Floats) -> float:
        return float(np.logaddexp.reduce(eta, axis=1).sum() - (self.y * eta).sum())

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats, Curvature]:
        chance = self.mean(eta)

        def curvature(directions: Floats) -> Floats:
            weighted = chance[..., None] * directions
            return weighted - chance[..., None] * weighted.sum(axis=1, keepdims=True)

        return chance - self.y, chance * (1 - chance), curvature

    @staticmethod
    def mean(eta: Floats) -> Floats:
        odds = np.exp(eta - eta.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    @staticmethod
    def strata(y: Floats) -> Array:
        return y.argmax(axis=1)


class Cox(Family):
    """The partial likelihood, with Efron's handling of tied times. Higher means sooner.

    Each event has one term. Its denominator sums over those still at risk, less a growing share
    of those who had their event at the same time.
    """

    kind = "survival"

    def __init__(self, y: Floats) -> None:
        self.y, self.width = y, 1
        self.latest_first = np.lexsort((y[:, 1], -y[:, 0]))  # of equal times, the censored first
        times, events = y[self.latest_first].T
        places = np.flatnonzero(events)[::-1]  # of the terms, earliest first
        self.event_times = times[places]
        first, after = (
            np.searchsorted(self.event_times, self.event_times, side) for side in ("left", "right")
        )
        self.share = ((np.arange(len(places)) - first) / (after - first))[:, None]
        # How many are at risk in each term, with and without its tied events.
        self.at_risk = places[first] + 1
        self.outliving = self.at_risk - (after - first)
        # In how many terms each individual is at risk, and how many of those they outlive.
        self.entered = np.searchsorted(self.event_times, y[:, 0], "right")
        self.outlived = np.where(y[:, 1], np.searchsorted(self.event_times, y[:, 0]), self.entered)

    @property
    def information(self) -> int:
        return len(self.event_times)

    def loss(self, eta: Floats) -> float:
        eta = _below_zero(eta)
        return float(np.log(self._over_risk_sets(np.exp(eta))).sum() - self.y[:, 1] @ eta[:, 0])

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats, Curvature]:
        risk = np.exp(_below_zero(eta))
        inverse = 1 / self._over_risk_sets(risk)
        expected = risk * self._over_terms(inverse)

        def curvature(directions: Floats) -> Floats:
            shifts = self._over_risk_sets(risk * directions[:, 0]) * inverse**2
            return (expected * directions[:, 0] - risk * self._over_terms(shifts))[:, None]

        return expected - self.y[:, 1:], expected, curvature

    def log_hazard_until(self, eta: Floats, horizon: float) -> float:
        """The logarithm of the cumulative hazard of someone whose predictor is zero."""
        jumps = 1 / self._over_risk_sets(np.exp(_below_zero(eta)))[self.event_times <= horizon]
        return float(np.log(max(jumps.sum(), 1e-300)) - eta.max())

    @staticmethod
    def strata(y: Floats) -> Array:
        return y[:, 1].astype(int)

    def _over_risk_sets(self, values: Floats) -> Floats:
        """From a row an individual to a row a term."""
        later = _running_sums(values[self.latest_first])
        return (1 - self.share) * later[self.at_risk] + self.share * later[self.outliving]

    def _over_terms(self, values: Floats) -> Floats:
        """The transpose of `_over_risk_sets`."""
        shared = self.share * values
        return _running_sums(values - shared)[self.entered] + _running_sums(shared)[self.outlived]


def _running_sums(values: Floats) -> Floats:
    """Of none, of the first row, of the first two, and so on."""
    sums = np.zeros((len(values) + 1, values.shape[1]))
    values.cumsum(axis=0, out=sums[1:])
    return sums


def _below_zero(eta: Floats) -> Floats:
    """Shifted, which changes no partial likelihood, and bounded so that no hazard vanishes."""
    return np.maximum(eta - eta.max(), -150)
