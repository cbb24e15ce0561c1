"""What every format is read into: patients, their visits and their coded events, on one clock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.reading.cells import Table
from cohortgraph.data.reading.text import NUMBER
from cohortgraph.errors import InputError

YEAR = 365.25  # days
COMPACT = r"(18|19|2[01])\d\d[01]\d[0-3]\d"  # as claims write dates
DATES = ["index", "birth", "death", "end"]  # the last is that of follow-up


@dataclass(frozen=True)
class Rows:
    """Visits or events. The time of an event is when its code became known."""

    ids: pd.Series
    time: Floats
    codes: pd.Categorical | None = None


@dataclass(frozen=True, eq=False)
class EventLog:
    patients: pd.DataFrame  # by id, sorted: the DATES, and columns such as sex
    visits: pd.DataFrame  # patient (a place in `patients`) and time, by line
    events: pd.DataFrame  # patient, time and code (categorical). The time may be missing.
    at_visits: Table | None = None  # further columns of the visits, by the same lines
    dated: bool = True  # times are in days; else they only give the order
    on_calendar: bool = True  # and day 0 is 1970-01-01

    @classmethod
    def of(
        cls,
        patients: pd.DataFrame,
        visits: Rows,
        events: Sequence[Rows],
        at_visits: Table | None = None,
    ) -> Self:
        """Whoever has a visit or an event is a patient, listed or not."""
        factors = [_factorised(rows.ids) for rows in (visits, *events)]
        ids = patients.index.append([found for _, found in factors]).astype("str")
        ids = ids.dropna().unique().sort_values().rename("id")
        own, *others = (places(ids, found)[rows] for rows, found in factors)
        seen = pd.DataFrame({"patient": own, "time": visits.time}, visits.ids.index)
        coded = pd.DataFrame(
            {
                "patient": np.concatenate(others),
                "time": np.concatenate([rows.time for rows in events]),
                "code": union_categoricals([rows.codes for rows in events], sort_categories=True),
            }
        )
        patients = patients[patients.index.notna()]
        for person in patients.index[patients.index.duplicated()][:1]:
            raise InputError(f"The table of patients lists {person!r} twice. Remove one row.")
        columns = list(dict.fromkeys([*DATES, *patients]))
        return cls(
            patients.reindex(index=ids, columns=columns),
            seen[(own >= 0) & ~np.isnan(visits.time)],
            coded[(coded["patient"] >= 0) & coded["code"].notna()],
            at_visits,
        )

    def with_dates(self, listed: pd.DataFrame) -> Self:
        """With some of the DATES from another table, by id."""
        given = listed.reindex(self.patients.index)
        return replace(self, patients=self.patients.assign(**dict(given.items())))


def _factorised(ids: pd.Series) -> tuple[Array, pd.Index]:
    rows, found = pd.factorize(ids)
    return rows, found.astype("str")  # categories are slow to compare


def places(ids: pd.Index, found: pd.Index) -> Array:
    """Where each of some ids stands, and a last -1 for the rows that have none."""
    return np.append(ids.get_indexer(found), -1).astype(np.int32)


def days(table: Table, column: str, date_format: str | None = None) -> Floats:
    """Dates as days since 1970; numbers as they are. Each distinct value is parsed once."""
    rows, distinct = pd.factorize(table.text(column))
    first = np.zeros(len(distinct) + 1, np.intp)
    first[rows[::-1]] = np.arange(len(rows))[::-1]
    written = pd.Series(distinct, table.cells.index[first[:-1]], dtype="str")
    if written.str.fullmatch(COMPACT).all():
        written, date_format = written.str.replace(r"(....)(..)", r"\1-\2-", regex=True), None
    few = replace(table, cells=pd.DataFrame({column: written}))
    return np.append(few.moments(column, date_format, "D") if len(written) else [], np.nan)[rows]


def has_own_clock(table: Table, column: str) -> bool:
    """Whether its times are on a clock of their own, and no dates."""
    written = table.text(column).dropna()[:1000]
    return bool(written.str.match(NUMBER).any() and not written.str.fullmatch(COMPACT).all())


def dates(table: Table, column: str, date_format: str | None = None) -> Floats:
    """As `days`, where the times must be dates."""
    if has_own_clock(table, column):
        raise InputError(
            f"{table.source}, column {column!r}: found numbers where the other times are dates. "
            "A spreadsheet may have turned them. Export them as in 2015-03-31."
        )
    return days(table, column, date_format)


def of_visit(keys: pd.Series, visits: pd.Series, values: Floats) -> Floats:
    """For each key, the value of the visit that has it; missing if there is none."""
    known = pd.Series(values).groupby(visits.array, sort=False).max()
    rows, found = pd.factorize(keys)
    return np.append(known.reindex(found), np.nan)[rows]
