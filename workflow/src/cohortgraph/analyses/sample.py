"""The one sample that all models of an analysis share."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from cohortgraph.analyses.flow import Checks, Flow
from cohortgraph.analyses.outcomes import Outcome
from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.data.batches import Records
from cohortgraph.data.conditions import Condition, failures
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.reading.text import is_among, is_in
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError, listing
from cohortgraph.validation.splits import Split

FEWEST_INDIVIDUALS = 10
MANY_GROUPS, FEWEST_SMALL_GROUPS, SMALL_GROUP = 30, 8, 10


@dataclass(frozen=True)
class ExtraColumns:
    """What some model reads of the individuals' table, beside the covariates."""

    columns: Sequence[str] = ()
    labels: Sequence[str] = ()  # of sites or groups, which nobody may lack
    harmonised: Sequence[str] = ()  # those labels that must be known from training
    training_only: Sequence[str] = ()  # never read of someone who is scored


@dataclass
class Sample:
    outcome: Outcome
    table: pd.DataFrame  # by id: the covariates, and other columns that some model reads
    covariates: Sequence[str]
    y: Floats
    groups: pd.Series | None = None
    splits: list[Split] = field(default_factory=list)
    training_only: Sequence[str] = ()
    shuffled: Integers | None = None  # whose outcome each individual got

    def shuffle_outcome(self, seed: int) -> None:
        self.shuffled = np.random.default_rng(seed).permutation(len(self.y))
        self.y = self.y[self.shuffled]

    def extended(self, roster: Roster, extra: ExtraColumns) -> Self:
        """With more columns. Only the models that read them then depend on them."""
        roster, table = roster.only(self.table.index), self.table.copy()
        for name in extra.columns:
            table[name] = table[name] if name in table else roster.typed(name)
        for name in extra.labels:
            table[name] = roster.categories(name)
        hidden = [name for name in extra.training_only if name not in table]
        for name in hidden:  # a reference group is usually a class of the outcome
            values = roster.typed(name).array
            table[name] = values if self.shuffled is None else values[self.shuffled]
        return replace(self, table=table, training_only=hidden)

    @property
    def group_labels(self) -> Array | None:
        return None if self.groups is None else self.groups.to_numpy()

    @property
    def independent_groups(self) -> Array | None:
        """The groups, if it is they that were sampled, like families or one person's scans.

        A few large ones, like sites, are too few to resample, unless each has just one outcome.
        """
        if self.groups is None:
            return None
        count = self.groups.nunique()
        are_small = count >= FEWEST_SMALL_GROUPS and len(self.y) < SMALL_GROUP * count
        sampled = count >= MANY_GROUPS or are_small or self.shares_outcomes
        return self.group_labels if sampled else None

    @property
    def shares_outcomes(self) -> bool:
        """Whether the members of each group have the same outcome."""
        if self.groups is None:
            return False
        return bool((pd.DataFrame(self.y).groupby(self.group_labels).nunique() == 1).all(axis=None))

    @property
    def levels(self) -> dict[str, list[str]]:
        return levels_of(self.table)

    def individuals(
        self, layers: Mapping[str, Records], stored: Mapping[str, Records]
    ) -> Individuals:
        return Individuals(self.table, layers, stored, self.groups, self.training_only)


@dataclass(frozen=True)
class Question:
    """Who is asked what."""

    outcome: Outcome
    covariates: Sequence[str] = ()
    categorical: Sequence[str] = ()
    where: Mapping[str, Condition] = field(default_factory=dict)
    groups: str | None = None
    given: str | None = None  # a column of folds
    required: Sequence[str] = ()  # further columns that nobody may lack
    is_external: bool = False
    needs_every_layer: bool = True

    def select(self, roster: Roster, layers: Mapping[str, Checks]) -> tuple[Sample, Flow]:
        flow = self.flow(roster, layers)
        roster = roster.only(flow.remaining)
        y = self.outcome.encode(self.outcome.read(roster))
        columns = {
            name: roster.categories(name) if name in self.categorical else roster.typed(name)
            for name in self.covariates
        }
        table = pd.DataFrame(columns, roster.ids)
        _require_usable_covariates(table, y)
        if self.given:
            table[self.given] = roster.categories(self.given)
        groups = roster.categories(self.groups) if self.groups else None
        return Sample(self.outcome, table, self.covariates, y, groups), flow

    def select_external(
        self, roster: Roster, layers: Mapping[str, Checks], like: Sample, extra: ExtraColumns
    ) -> tuple[Sample, Flow]:
        """Another cohort as one test set, coded as the extended sample that the models had."""
        flow = self.flow(roster, layers)
        roster, size = roster.only(flow.remaining), len(flow.remaining)
        y = like.outcome.encode(like.outcome.read(roster))
        like.outcome.require_scorable(y)
        columns = [*self.covariates, *extra.columns, *extra.labels]
        table = new_table(roster, columns, like.levels, [*self.covariates, *extra.harmonised])
        everyone = Split(1, 1, size, np.arange(size))
        return Sample(like.outcome, table, self.covariates, y, splits=[everyone]), flow

    def flow(self, roster: Roster, layers: Mapping[str, Checks]) -> Flow:
        flow = Flow(roster)
        eligible = roster.only(flow.remaining)
        (flow.require_layers if self.needs_every_layer else flow.require_any_layer)(layers)
        flow.drop(failures(eligible, self.where, must_occur=not self.is_external))
        flow.drop_missing(self.outcome.read(roster.only(flow.remaining)))
        for name in filter(None, [self.groups, self.given, *self.required]):
            flow.drop_missing(roster.only(flow.remaining).text(name).to_frame())
        flow.require_enough(FEWEST_INDIVIDUALS)
        return flow


def levels_of(table: pd.DataFrame) -> dict[str, list[str]]:
    """The categories of each column that is not numeric."""
    text = table.select_dtypes(exclude="number")
    return {name: sorted(values.dropna().unique()) for name, values in text.items()}


def new_table(
    roster: Roster,
    columns: Sequence[str],
    levels: Mapping[str, Sequence[str]],
    known: Collection[str],
) -> pd.DataFrame:
    """New individuals' columns, typed as in training. Some must hold only `known` categories."""
    table = pd.DataFrame(
        {name: roster.text(name) if name in levels else roster.numbers(name) for name in columns},
        roster.ids,
    )
    for name in filter(levels.__contains__, known):
        if len(new := table[name][~is_among(table[name], levels[name])].dropna()):
            raise InputError(
                f"{name!r} is {new.iloc[0]!r} for {new.index[0]!r}, a category that "
                f"the model has not seen. It knows {listing(levels[name])}. Recode it with "
                "`derive`, or train without this column."
            )
    return table


def _require_usable_covariates(table: pd.DataFrame, y: Floats) -> None:
    for name, values in table.items():
        if values.isna().all():
            raise InputError(f"The covariate {name!r} is missing for everyone. Remove it.")
        numeric = pd.api.types.is_numeric_dtype(values)
        if not numeric and values.nunique() > max(values.count() / 2, 2):
            raise InputError(
                f"The covariate {name!r} has {values.nunique()} categories for {values.count()} "
                "individuals, like an id or a date. Remove it, or merge categories with `derive`."
            )
        if not numeric and _are_ids(values.dropna(), table.index):
            raise InputError(
                f"The categories of the covariate {name!r} are individuals' ids, which the report "
                "and the saved model would show. Use it as `groups`, or in a `mixed` model."
            )
        known = values.notna().to_numpy()
        coded = values.to_frame() if numeric else pd.get_dummies(values)
        if known.sum() >= FEWEST_INDIVIDUALS and _determines(
            coded.to_numpy(float)[known], y[known]
        ):
            raise InputError(
                f"The covariate {name!r} is the outcome under another name, or tells it "
                "exactly. Remove it."
            )


def _are_ids(labels: pd.Series, ids: pd.Index) -> bool:
    """Small codes, such as 1 to 20, match short ids only by chance."""
    return bool((is_in(labels, ids) & (labels.str.len() > 3)).mean() > 0.5)


def _determines(columns: Floats, y: Floats) -> bool:
    columns, y = columns - columns.mean(axis=0), y - y.mean(axis=0)
    rest = y - columns @ np.linalg.lstsq(columns, y)[0]
    return bool((rest.std(axis=0) < 1e-6 * y.std(axis=0)).any())
