"""Which rows a `where` setting keeps, and why it leaves the others out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import pandas as pd

from cohortgraph.data.reading.text import is_among
from cohortgraph.errors import InputError, suggestion

_NONE = pd.Series(dtype="str")


class Columns(Protocol):
    def text(self, column: str) -> pd.Series: ...
    def numbers(self, column: str) -> pd.Series: ...


@dataclass(frozen=True)
class Condition:
    values: Sequence[str] | None = None
    other_than: Sequence[str] | None = None
    min: float | None = None
    max: float | None = None


def matching(labels: pd.Series, values: Sequence[str]) -> pd.Series:
    """Where a column holds one of `values`. A value that it never holds is taken for a slip."""
    for value in values:
        if not is_among(labels, [value]).any():
            raise InputError(
                f"The column {labels.name!r} never holds {value!r}. "
                f"{suggestion(value, labels.dropna().unique()[:1000])}"
            )
    return is_among(labels, values)


def failures(source: Columns, where: Mapping[str, Condition], must_occur: bool = True) -> pd.Series:
    """The first condition that each row fails, in words. Rows that pass are not listed.

    Reasons reach the report, so they name no listed value: it may be an id.
    """
    among = matching if must_occur else is_among
    failed: list[tuple[pd.Series, str]] = []
    for column, condition in where.items():
        labels = source.text(column)
        failed.append((labels.isna(), f"{column} is missing"))
        if condition.values is not None:
            failed.append((~among(labels, condition.values), f"{column} is not a kept value"))
        if condition.other_than is not None:
            failed.append((among(labels, condition.other_than), f"{column} has an excluded value"))
        if (least := condition.min) is not None:
            failed.append((source.numbers(column) < least, f"{column} is below {least:g}"))
        if (most := condition.max) is not None:
            failed.append((source.numbers(column) > most, f"{column} is above {most:g}"))
    if not failed:
        return _NONE
    reasons = [pd.Series(reason, rows.index[rows], dtype="str") for rows, reason in failed]
    every = pd.concat(reasons)
    return every[~every.index.duplicated()]
