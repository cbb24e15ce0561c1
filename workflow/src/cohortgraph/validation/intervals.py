"""Estimates and intervals from held-out predictions, by resampling individuals.

The resamples are the same for every model and repeat, so differences are paired.

Resampling holds the fitted models fixed, but in cross-validation they depend on the sample too.
Left at that, intervals cover too seldom, most of all for a difference that is only noise: k
useless coefficients move the true R² by about 2 sqrt(k) (1 - R²) / n, unseen by any resample.
So the intervals are widened by `INFLATION`, and by a standard deviation of that form. The
`simulation` analysis measures the coverage.

Where a few sites are held out in turn, the question is how a model does at new sites. An interval
is then at least as wide as Student's, from the jackknife over the sites.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import special

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.validation.measures import Measure
from cohortgraph.validation.splits import Split

RESAMPLES = 2000
INFLATION = 1.1
FITTING_NOISE = 5  # 2 sqrt(k), for the half-dozen coefficients of a small model
WEIGHTS_AT_ONCE, FEWEST_AT_ONCE = 1 << 18, 40  # the first fits the processor's cache

K = TypeVar("K")
HeldOut = Sequence[Floats]  # one model's predictions, split by split


@dataclass(frozen=True)
class Estimate:
    draws: Floats  # the sample's own value first
    fitting_error: float | None  # None for a model that never saw these individuals' cohort
    bounds: tuple[float, float] = (-np.inf, np.inf)
    without_each_site: Floats = field(default_factory=lambda: np.empty(0))

    def __sub__(self, other: "Estimate") -> "Estimate":
        errors = [] if self is other else [self.fitting_error, other.fitting_error]
        return Estimate(
            self.draws - other.draws,
            max((error for error in errors if error is not None), default=None),
            without_each_site=self.without_each_site - other.without_each_site,
        )

    def interval(self, comparisons: int = 1) -> dict[str, float]:
        value, *ends = interval(self.draws, comparisons).values()
        level = 1 - 0.025 / comparisons
        if self.fitting_error is not None:
            allowance = self.fitting_error * special.ndtri(level)
            ends = list(value + INFLATION * np.hypot(np.subtract(ends, value), allowance) * [-1, 1])
        # A site that was not tested, or had no pair to rank, changes nothing and is no evidence.
        left = self.without_each_site
        left = left[np.isfinite(left) & ~np.isclose(left, value, 1e-12, 0)]
        if (count := len(left)) > 1:
            margin = special.stdtrit(count - 1, level) * np.sqrt((count - 1) * left.var())
            ends = [min(ends[0], value - margin), max(ends[1], value + margin)]
        lower, upper = np.clip(ends, *self.bounds)
        return {"estimate": value, "lower": lower, "upper": upper}


@dataclass(frozen=True)
class _Pool:
    """Individuals whose predictions are judged together: a fold, or a whole repeat."""

    splits: list[int]
    rows: Integers  # among those splits' predictions
    members: Integers | slice  # among those who are resampled
    y: Floats


@dataclass(frozen=True)
class Resampling:
    y: Floats
    splits: Sequence[Split]
    groups: Array | None  # if given, these are resampled whole
    seed: int
    resamples: int = RESAMPLES
    among: Array | None = None  # marks a subgroup, which is then resampled alone
    outcomes: int | None = None  # how many are independent, if fewer than the individuals
    sites: Array | None = None  # a few large groups that were held out whole

    def estimates(
        self, models: Mapping[K, HeldOut], measures: Mapping[str, Measure]
    ) -> dict[K, dict[str, Estimate]]:
        """By model and measure. Models that share one list of predictions share the result."""
        distinct = {id(each): each for each in models.values()}
        is_external = len(self.splits[0].test) == len(self.y)

        size, members = self.outcomes or len(self.y), self._members()

        def estimate(measure: Measure, values: Floats) -> Estimate:
            draws, without_each_site = np.split(values, [1 + self.resamples])
            error = None if is_external else FITTING_NOISE * measure.shortfall(draws[0]) / size
            return Estimate(draws, error, measure.bounds, without_each_site)

        weights = chain(self._weights(members), self._without_each_site(members))
        every = self._scores(list(distinct.values()), measures, weights)
        found = {
            key: dict(zip(measures, map(estimate, measures.values(), rows), strict=True))
            for key, rows in zip(distinct, every, strict=True)
        }
        return {name: found[id(each)] for name, each in models.items()}

    def draws(self, models: Sequence[HeldOut], measures: Mapping[str, Measure]) -> Floats:
        """Models by measures by draws, of which the first is the sample itself."""
        return self._scores(models, measures, self._weights(self._members()))

    def _members(self) -> Integers:
        return np.arange(len(self.y)) if self.among is None else np.flatnonzero(self.among)

    def _without_each_site(self, members: Integers) -> Iterator[Floats]:
        if self.sites is not None and (codes := pd.factorize(self.sites[members])[0]).any():
            yield (codes[:, None] != np.arange(codes.max() + 1)) * 1.0

    def _scores(
        self, models: Sequence[HeldOut], measures: Mapping[str, Measure], every: Iterable[Floats]
    ) -> Floats:
        members = self._members()
        kinds = {measure.within_folds for measure in measures.values()}
        pools = {within: self._pools(members, within) for within in kinds}
        predicted = [[self._pooled(m, model, pools) for m in measures.values()] for model in models]
        chunks = []
        with np.errstate(all="ignore"):
            for drawn in every:
                weights = {key: [drawn[p.members] for p in each] for key, each in pools.items()}
                chunks.append(
                    [
                        [
                            self._score(m, pools[m.within_folds], own, weights[m.within_folds])
                            for m, own in zip(measures.values(), by_measure, strict=True)
                        ]
                        for by_measure in predicted
                    ]
                )
        return np.concatenate(chunks, axis=-1)

    def _weights(self, members: Integers) -> Iterator[Floats]:
        count = len(members)
        yield np.ones((count, 1))
        units = np.arange(count)
        # A subgroup may be one whole group, which resampling would leave as it is.
        if by_group := self.groups is not None and len(set(self.groups[members])) > 1:
            units = np.unique(np.asarray(self.groups)[members], return_inverse=True)[1]
        generator, size = np.random.default_rng(self.seed), units.max() + 1
        at_once = max(WEIGHTS_AT_ONCE // count, FEWEST_AT_ONCE)
        for start in range(0, self.resamples, at_once):
            drawn = generator.integers(size, size=(min(at_once, self.resamples - start), size))
            drawn += size * np.arange(len(drawn))[:, None]
            counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(-1, size)
            weights = counts.T.astype(float, order="C")
            yield weights[units] if by_group else weights

    def _pools(self, members: Integers, within_folds: bool) -> list[_Pool]:
        by_ranking_splits = within_folds and self.splits[-1].for_ranking
        together: dict[tuple[int, int], list[int]] = {}
        for place, split in enumerate(self.splits):
            if split.for_ranking == by_ranking_splits:
                together.setdefault((split.repeat, split.fold * within_folds), []).append(place)
        pools, position = [], np.full(len(self.y), -1)
        position[members] = np.arange(len(members))
        for splits in together.values():
            tested = position[np.concatenate([self.splits[place].test for place in splits])]
            if len(rows := np.argsort(tested)[np.count_nonzero(tested < 0) :]):
                who = slice(None) if len(rows) == len(members) else tested[rows]
                pools.append(_Pool(splits, rows, who, self.y[members[who]]))
        return pools

    def _pooled(
        self, measure: Measure, held_out: HeldOut, pools: Mapping[bool, list[_Pool]]
    ) -> list[Floats] | None:
        """A model's predictions in each pool; None if the measure means nothing for it."""
        if measure.needs_spread and _is_constant(held_out):
            return None
        if measure.compares_across_folds and self.splits[-1].for_ranking:
            held_out = self._at_common_rate(held_out)
        return [
            np.vstack([held_out[place] for place in pool.splits])[pool.rows]
            for pool in pools[measure.within_folds]
        ]

    def _score(
        self,
        measure: Measure,
        pools: list[_Pool],
        predicted: list[Floats] | None,
        weights: list[Floats],
    ) -> Floats:
        if predicted is None:
            return np.full(weights[0].shape[1], np.nan)
        scores = np.array(list(map(measure.function, (p.y for p in pools), predicted, weights)))
        counts = np.isfinite(scores) * 1.0
        if self.groups is not None:  # a fold that is one group counts as often as it was drawn
            for count, drawn in zip(counts, weights, strict=True):
                count *= drawn.mean(axis=0)
        return np.where(counts > 0, counts * scores, 0).sum(axis=0) / counts.sum(axis=0)

    def _at_common_rate(self, held_out: HeldOut) -> HeldOut:
        """Leaving a case out lowers every probability, which would rank that case last."""
        rates, rest = self.y.mean(axis=0), len(self.y) - 1
        return [
            (predicted + (self.y[split.test] - rates) / rest).round(8)
            for split, predicted in zip(self.splits, held_out, strict=True)
        ]


def _is_constant(held_out: HeldOut) -> bool:
    several = [fold for fold in held_out if len(fold) > 1]
    return bool(several) and all(np.allclose(fold, fold[0], 1e-12, 0) for fold in several)


def interval(draws: Floats, comparisons: int = 1) -> dict[str, float]:
    """The estimate and a 95% percentile interval, with a Bonferroni allowance if asked."""
    tail, defined = 0.025 / comparisons, draws[1:][np.isfinite(draws[1:])]
    lower, upper = np.quantile(defined, [tail, 1 - tail]) if len(defined) else (np.nan, np.nan)
    return {"estimate": draws[0], "lower": lower, "upper": upper}
