"""Descriptions of a sample and its features, which involve no model."""

from collections.abc import Collection, Sequence

import pandas as pd

from cohortgraph.analyses.flow import Flow
from cohortgraph.analyses.outcomes import thirds
from cohortgraph.analyses.sample import Sample
from cohortgraph.data.batches import Records
from cohortgraph.data.reading.suspects import CODES
from cohortgraph.data.reading.text import canonical
from cohortgraph.data.roster import Roster
from cohortgraph.features.summary import curve_summary

MOST_LEVELS = 20


def curves_by_outcome(sample: Sample, features: Records) -> pd.DataFrame:
    groups = sample.outcome.display_groups(sample.y)
    return pd.concat(
        curve_summary(features, sample.table.index[groups == group].tolist()).assign(group=group)
        for group in groups.remove_unused_categories().categories
    )


def known_columns(sample: Sample, roster: Roster) -> pd.DataFrame:
    """The outcome and covariates of those in the sample."""
    return sample.outcome.read(roster.only(sample.table.index)).join(
        sample.table[list(sample.covariates)]
    )


def characteristics(roster: Roster, flow: Flow, known: pd.DataFrame) -> pd.DataFrame:
    """The included beside the others, on the columns `known` for the included."""
    rows, own = [], roster.only(known.index)
    # Two values, such as 1 and 2 for sex, are categories however they are coded.
    known = known.assign(
        **{name: own.categories(name) for name in known if known[name].nunique() == 2}
    )
    for status, people in flow.table.groupby("status"):
        others = roster.only(people.index)
        for name, included in known.items():
            describe = _numbers if pd.api.types.is_numeric_dtype(included) else _categories
            rows += [
                {"variable": name, "status": status, "individuals": len(people), **row}
                for row in describe(others, included)
            ]
    columns = ["variable", "level", "status", "individuals", "count", "share", "mean", "sd"]
    return pd.DataFrame(rows, columns=columns)


def _numbers(roster: Roster, included: pd.Series) -> list[dict[str, object]]:
    values = roster.numbers(str(included.name), strict=False)
    # Among the included, an undeclared code for a missing value would have stopped the run.
    values = values.mask(values.isin(CODES) & _far_from(included, values))
    return [{"count": values.count(), "mean": values.mean(), "sd": values.std()}]


def _far_from(included: pd.Series, values: pd.Series) -> pd.Series:
    low, high = included.min(), included.max()
    return ~values.between(2 * low - high, 2 * high - low)


def _categories(roster: Roster, included: pd.Series) -> list[dict[str, object]]:
    values = roster.text(str(included.name)).dropna()
    counts = values.map(canonical).value_counts()
    levels = sorted(included.value_counts().index[:MOST_LEVELS])
    found = {level: counts.get(canonical(level), 0) for level in levels}
    return [
        {"level": level, "count": count, "share": count / max(len(values), 1)}
        for level, count in found.items()
    ]


def subgroups(roster: Roster, columns: Sequence[str], coded: Collection[str]) -> pd.DataFrame:
    """By id, those of the columns that this cohort has, with many numbers cut into thirds."""
    found = {}
    for name in filter(roster.has, columns):
        values = roster.categories(name) if name in coded else roster.typed(name)
        is_measured = pd.api.types.is_numeric_dtype(values) and values.nunique() > MOST_LEVELS
        found[name] = thirds(values.to_numpy()) if is_measured else roster.categories(name)
    return pd.DataFrame(found, roster.ids)


def covariate_notes(sample: Sample, cohort: str) -> list[str]:
    """What a reader should know about how the covariates entered."""
    notes = []
    for name in sample.covariates:
        values = sample.table[name]
        if gaps := values.isna().sum():
            notes.append(f"{name} is missing for {gaps} in {cohort}, who got the average instead.")
        if values.nunique() == 1:
            notes.append(f"{name} is the same for everyone in {cohort}.")
        if not pd.api.types.is_numeric_dtype(values):
            codes = pd.Series(pd.factorize(values)[0])
            unseen = {
                row
                for split in sample.splits
                if len(split.train)
                for row in split.test[~codes[split.test].isin([-1, *codes[split.train].unique()])]
            }
            if unseen:
                notes.append(
                    f"In some fold, {len(unseen)} held-out individuals had a category of {name} "
                    "that nobody in training had. They got the training average."
                )
    return notes
