"""What passes along a chain, and the two roles that a part of it can have."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.models.families import Family
from cohortgraph.validation.splits import Split

T = TypeVar("T")


@dataclass(frozen=True)
class CurveSet:
    """The curves of one feature set."""

    set: int
    grid: Floats
    positions: Integers  # curves by thresholds


@dataclass(frozen=True)
class Design:
    values: Floats  # individuals by features; sparse only if every part `takes_sparse`
    labelling: Callable[[], pd.DataFrame]  # on request: slicing labels costs more than a small fit
    covariates: Floats  # never penalised, never selected away
    covariate_names: Sequence[str]
    people: pd.DataFrame  # the individuals' own columns, such as their site
    cohort: Individuals | None = None  # holds their layers
    _made: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """For work on these very values that several fits share."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def individuals(self) -> Individuals:
        assert self.cohort is not None
        return replace(self.cohort, table=self.people)

    @property
    def labels(self) -> pd.DataFrame:
        """A row a feature: its set (the place in the chain), metric, node, other and threshold."""
        return self.labelling()

    def rows(self, rows: Integers) -> Self:
        return replace(
            self,
            values=self.values[rows],
            covariates=self.covariates[rows],
            people=self.people.iloc[rows],
        )

    def columns(self, positions: Integers) -> Self:
        whole = self.labelling
        labelling = cache(lambda: whole().iloc[positions])
        return replace(self, values=self.values[:, positions], labelling=labelling)

    @cached_property
    def curves(self) -> list[CurveSet]:
        sets, thresholds = self.labels["set"].to_numpy(), self.labels["threshold"].to_numpy()
        found = []
        for number in np.unique(sets[~np.isnan(thresholds)]):
            positions = np.flatnonzero((sets == number) & ~np.isnan(thresholds))
            grid = np.unique(thresholds[positions])
            found.append(CurveSet(int(number), grid, positions.reshape(-1, len(grid))))
        return found

    @cached_property
    def plain(self) -> Integers:
        """The features that belong to no curve."""
        return np.flatnonzero(self.labels["threshold"].isna())

    def each_curve(self) -> Iterator[tuple[Floats, Integers]]:
        return ((curves.grid, row) for curves in self.curves for row in curves.positions)

    def terms(self) -> pd.DataFrame:
        """A row a coefficient: the intercept, the covariates, then the features."""
        return pd.concat(
            [pd.DataFrame({"covariate": ["(intercept)", *self.covariate_names]}), self.labels],
            ignore_index=True,
        )

    def with_summaries(self, summaries: Sequence[Floats]) -> Self:
        """Replace each curve by one column (or one a class), given in the order of `each_curve`."""
        if not summaries:
            return self
        first = np.array([positions[0] for _, positions in self.each_curve()])
        first = np.repeat(first, summaries[0].size // len(self.covariates))
        labels = self.labels.iloc[np.concatenate([first, self.plain])].assign(threshold=np.nan)
        values = np.column_stack([*summaries, self.values[:, self.plain]])
        return replace(self, values=values, labelling=lambda: labels)


class Part(BaseEstimator):
    """What it has learnt is in its attributes that end in an underscore."""

    holds_individuals = False  # whether that includes single individuals' data
    takes_sparse = False

    def choices(self) -> list[dict[str, Any]]:
        """What the last fit settled on: a `setting`, its `value`, and perhaps a feature `set`."""
        return []

    def tables(self) -> dict[str, pd.DataFrame]:
        """Tables that describe the last fit."""
        return {}

    def selected(self) -> pd.DataFrame | None:
        """The labels of the features that the last fit kept, if it selects any."""
        return None


class Step(Part):
    """Turns one design into another."""

    learns = True  # if not, the inner folds share its result

    def axes(self, design: Design) -> list[Floats]:
        """The values that the inner loop may choose from, an array for each open choice."""
        return []

    def choose(self, values: Sequence[float]) -> None:
        """Take one value for each axis."""

    def fit(self, design: Design, outcome: Family) -> None:
        """Learn from training individuals."""

    def transform(self, design: Design) -> Design:
        return design

    def fit_transform(self, design: Design, outcome: Family) -> Design:
        self.fit(design, outcome)
        return self.transform(design)

    def added_means(self) -> Floats:
        """If it adds features of its own after the others: their means in training."""
        return np.empty(0)


class Learner(Part):
    """Turns a design into linear predictors. Its candidates are tuned in the inner loop."""

    # If so, its output is only a score, and the chain turns that into a linear predictor.
    needs_calibration = False

    def candidate_count(self) -> int:
        return 1

    def fit(self, design: Design, outcome: Family, candidate: int) -> None:
        raise NotImplementedError

    def predict(self, design: Design) -> Floats:
        raise NotImplementedError

    def held_out(self, design: Design, outcome: Family, split: Split) -> Floats:
        """The `path` for one inner fold. A learner may override either: this one sees the same
        design in every fold, and so can prepare it `once`."""
        train = split.train
        return self.path(design.rows(train), outcome.rows(train), design.rows(split.test))

    def path(self, train: Design, outcome: Family, test: Design) -> Floats:
        """Every candidate's predictions: candidates by individuals by columns."""
        predictions = []
        for candidate in range(self.candidate_count()):
            self.fit(train, outcome, candidate)
            predictions.append(self.predict(test))
        return np.array(predictions)
