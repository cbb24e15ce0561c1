"""The Ising model by eLasso (van Borkulo et al. 2014): a lasso logistic regression an item."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import InputError, listing, require, require_choice
from cohortgraph.limits import require_memory
from cohortgraph.networks.base import Network
from cohortgraph.networks.correlation import correlation_matrix
from cohortgraph.networks.lasso_kernels import regress_each
from cohortgraph.networks.observations import refuse_empty
from cohortgraph.networks.psychometric.items import (
    LEAVE_OUT,
    ItemEstimator,
    dropped_rows,
    lower_medians,
    refuse_duplicates,
    same_as,
    selected,
)

# The path is glmnet's, on which the published method rests.
PENALTIES, FEWEST_PENALTIES = 100, 5
LEAST_GAIN, MOST_EXPLAINED = 1e-5, 0.999  # shares of the deviance at which a path ends
ON_PATH, FINAL = 1e-4, 1e-7  # the last step of a coefficient
MOST_STEPS = 200
RULES = {"and": np.logical_and, "or": np.logical_or}
SPLITS = ("none", "median")


@dataclass(frozen=True)
class Ising(ItemEstimator):
    gamma: float = 0.25
    rule: str = "and"
    split: str = "none"
    allow_empty: bool = False
    cuts: dict[str, float] | None = None  # each item's lowest answer that counts as 1
    fits_constant_items = True  # a rare symptom is often absent from a resample

    def __post_init__(self) -> None:
        require(self.gamma >= 0, "Give a `gamma` of 0 or more.")
        require_choice("rule", self.rule, RULES)
        require_choice("split", self.split, SPLITS)

    def typical(self, values: Floats) -> Floats:
        return lower_medians(values)

    def pinned(self, values: Floats, items: Sequence[str]) -> Self:
        if self.cuts is not None:
            return self
        answered = np.isfinite(values).sum(axis=0) > 0
        values = values[:, answered]
        items, low, high = selected(items, answered), np.nanmin(values, 0), np.nanmax(values, 0)
        graded = ((values > low) & (values < high)).any(axis=0)
        require(
            self.split == "median" or not graded.any(),
            f"The Ising model needs two answers an item, but {listing(selected(items, graded), 4)}"
            " have more. Recode them, set `split: median`, or use `ebic_glasso`.",
        )
        cuts = np.where(graded, np.nanmedian(values, axis=0), high)
        require(
            not (lopsided := graded & (cuts == low)).any(),
            f"Most answers to {listing(selected(items, lopsided), 4)} are the lowest, so a split "
            "at the median would put everyone on one side. Recode such items to two answers.",
        )
        return replace(self, cuts=dict(zip(items, cuts.tolist(), strict=True)))

    def fit(self, values: Floats, items: Sequence[str]) -> Network:
        cuts = self.pinned(values, items).cuts or {}
        answers = _coded(values, [cuts[item] for item in items])
        cases, ones = len(answers), answers.sum(axis=0)
        common = np.minimum(ones, cases - ones) >= 2
        require(
            common.sum() >= 2,
            f"There are too few cases ({cases}): under two items have each answer twice.",
        )
        refuse_duplicates(correlation_matrix(answers[:, common] * 1.0), selected(items, common))
        slopes, among = np.zeros((len(items), len(items))), np.ix_(common, common)
        with np.errstate(divide="ignore"):
            intercepts = np.log(ones) - np.log(cases - ones)
        slopes[among], intercepts[common], penalties = neighbourhoods(
            answers[:, common], self.gamma
        )
        linked = RULES[self.rule](slopes, slopes.T)
        weights = np.where(linked, (slopes + slopes.T) / 2, 0)

        def again(rows: Floats) -> Floats:
            others, changed = _coded(rows, [cuts[item] for item in items]), np.zeros_like(slopes)
            regressions = _Regressions(others[:, common])
            start = regressions.standardised(slopes[among], intercepts[common])
            changed[among] = regressions.final(start, penalties)[0]
            return np.where(linked, (changed + changed.T) / 2, 0)

        refuse_empty(
            weights,
            self.allow_empty,
            f"{cases} cases are too few to establish an edge among these {len(items)} items. Lower "
            "`gamma`, use `rule: or`",
        )
        rare = (
            f"Fewer than two cases gave one of the answers to {listing(selected(items, ~common))}, "
            "so such items have no edges."
        )
        notes = dropped_rows(len(values), cases) + (rare,) * (not common.all())
        return Network(weights, cases, intercepts=intercepts, notes=notes, again=again)


def _coded(values: Floats, cuts: list[float]) -> Array:
    return values[~np.isnan(values).any(axis=1)] >= cuts


def neighbourhoods(answers: Array, gamma: float) -> tuple[Floats, Floats, Floats]:
    """Each item's slopes (a row), intercept and penalty at its least EBIC."""
    cases, items = answers.shape
    require_memory(8 * items**3, f"An Ising model of {items:,} items", f"Use fewer, {LEAVE_OUT}.")
    regressions = _Regressions(answers)
    cost = np.log(cases) + 2 * gamma * np.log(items - 1)
    least, best = np.full(items, np.inf), np.empty((items, items + 1))
    shares = np.empty(items)
    for running, share, coefficients, deviances in regressions.path():
        ebic = deviances + cost * np.count_nonzero(coefficients[:, :-1], axis=1)
        better = ebic < least[running]
        least[running[better]], best[running[better]] = ebic[better], coefficients[better]
        shares[running[better]] = share
    penalties = shares * regressions.largest
    return *regressions.final(best, penalties), penalties


class _Regressions:
    """All items' paths side by side, on the distinct patterns of answers.

    Newton's steps keep an old Hessian for as long as they shrink quickly.
    """

    def __init__(self, answers: Array) -> None:
        self.cases = len(answers)
        packed = np.ascontiguousarray(np.packbits(answers, axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, rows, counts = np.unique(keys, return_index=True, return_counts=True)
        self.mean, self.spread = answers.mean(axis=0), answers.std(axis=0)
        self.frequencies = counts / self.cases
        self.design = np.c_[(answers[rows] - self.mean) / self.spread, np.ones(len(rows))]
        self.weighted = self.design * self.frequencies[:, None]
        self.observed = answers[rows].T @ self.weighted
        self.largest = np.abs(self.observed[:, :-1] * (1 - np.eye(len(self.mean)))).max(axis=1)
        self.hessians = np.multiply.outer(self.spread**2, self.design.T @ self.weighted)

    def path(self) -> Iterator[tuple[Array, float, Floats, Floats]]:
        """At each step: the items whose path goes on, the share of their largest penalties,
        their coefficients and their deviances."""
        items = len(self.mean)
        running, now = np.arange(items), np.zeros((items, items + 1))
        now[:, -1] = np.log(self.mean / (1 - self.mean))
        before, null = now, self._deviances(running, now)
        last = null.copy()
        yield running, 1, now, null
        shares = np.geomspace(1, 1e-4 if self.cases >= items - 1 else 1e-2, PENALTIES)
        for count, share in enumerate(shares[1:], 2):
            before, now = now, np.where(now == 0, 0, 2 * now - before)
            self._solve(running, now, share * self.largest[running], ON_PATH)
            deviances = self._deviances(running, now)
            yield running, share, now, deviances
            gain, last[running] = (last[running] - deviances) / null[running], deviances
            goes_on = (gain >= LEAST_GAIN) & (1 - deviances / null[running] <= MOST_EXPLAINED)
            goes_on |= count < FEWEST_PENALTIES
            running, now, before = running[goes_on], now[goes_on], before[goes_on]
            if not len(running):
                return

    def _deviances(self, running: Array, coefficients: Floats) -> Floats:
        logits = coefficients @ self.design.T
        normalisers = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        fitted = (coefficients * self.observed[running]).sum(axis=1)
        return 2 * self.cases * (normalisers @ self.frequencies - fitted)

    def standardised(self, slopes: Floats, intercepts: Floats) -> Floats:
        return np.c_[slopes * self.spread, intercepts + slopes @ self.mean]

    def final(self, coefficients: Floats, penalties: Floats) -> tuple[Floats, Floats]:
        """From a start, the exact slopes and intercepts for answers coded 0 and 1."""
        self._solve(np.arange(len(penalties)), coefficients, penalties, FINAL)
        slopes = coefficients[:, :-1] / self.spread
        return slopes, coefficients[:, -1] - slopes @ self.mean

    def _solve(
        self, running: Array, coefficients: Floats, penalties: Floats, tolerance: float
    ) -> None:
        moving, last = np.arange(len(running)), np.full(len(running), np.inf)
        stale = np.full(len(running), tolerance == FINAL)  # that start is far from the last
        for _ in range(MOST_STEPS):
            nodes, own = running[moving], coefficients[moving]
            chances = own / 2 @ self.design.T
            np.tanh(chances, out=chances)
            chances += 1
            chances /= 2
            for node, chance in zip(nodes[stale], chances[stale], strict=True):
                variance = np.maximum(chance * (1 - chance), 1e-9)
                self.hessians[node] = self.design.T * variance @ self.weighted
            pulls = self.observed[nodes] - chances @ self.weighted
            steps = regress_each(self.hessians, nodes, pulls, penalties[moving], own, tolerance)
            coefficients[moving], going = own, ~(steps < tolerance)
            stale, moving, last = (steps > last / 4)[going], moving[going], steps[going]
            if not len(moving):
                return
        raise InputError(
            "A logistic regression of the Ising model did not converge, as happens if some items "
            f"predict another perfectly. Leave out rare or overlapping items {LEAVE_OUT}."
        )


@same_as(Ising)
def ising(observations: Any, **options: Any) -> Any:
    """The weights of an Ising model, from a table of cases by items with two answers each.

    The higher answer counts as 1 and the lower as 0. Cases with a missing answer are left out,
    and a constant item has NaN edges. The options are `gamma` (0.25), `rule` ("and" or "or"),
    `split` ("median" for items with more answers) and `allow_empty`.
    """
    return Ising(**options)(observations)
