"""What every format is read into: patients, their visits and their coded events, on one clock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.reading.cells import Table
from cohortgraph.data.reading.coded import Coded, sorted_union
from cohortgraph.data.reading.text import NUMBER
from cohortgraph.errors import InputError

YEAR = 365.25  # days
COMPACT = r"(18|19|2[01])\d\d[01]\d[0-3]\d"  # as claims write dates
DATES = ["index", "birth", "death", "end"]  # the last is that of follow-up


@dataclass(frozen=True)
class Rows:
    """Visits or events. The time of an event is when its code became known."""

    ids: Coded
    time: Floats
    codes: Coded | None = None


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
        listed = patients.index.astype("str")
        if len((known := Coded.of(listed)).labels) < listed.notna().sum():
            person = listed.dropna()[listed.dropna().duplicated()][0]
            raise InputError(f"The table of patients lists {person!r} twice. Remove one row.")
        ids = sorted_union([listed, *(rows.ids.labels for rows in (visits, *events))]).rename("id")
        own = visits.ids.places_in(ids)
        lines = None if at_visits is None else at_visits.cells.index
        seen = pd.DataFrame({"patient": own, "time": visits.time}, lines, copy=False)
        labelled = [rows.codes for rows in events if rows.codes]
        codes = sorted_union([each.labels for each in labelled])
        patient = np.concatenate([rows.ids.places_in(ids) for rows in events])
        code = np.concatenate([each.places_in(codes) for each in labelled])
        columns = {
            "patient": patient,
            "time": np.concatenate([rows.time for rows in events]),
            "code": pd.Categorical.from_codes(code, codes, validate=False),
        }
        table = patients.set_axis(known.places_in(ids))[known.rows >= 0]
        table = table.reindex(range(len(ids)), columns=list(dict.fromkeys([*DATES, *patients])))
        return cls(
            table.set_axis(ids),
            seen[(own >= 0) & ~np.isnan(visits.time)],
            pd.DataFrame(columns, copy=False)[(patient >= 0) & (code >= 0)],
            at_visits,
        )

    def with_dates(self, listed: pd.DataFrame) -> Self:
        """With some of the DATES from another table, by id."""
        given = listed.reindex(self.patients.index)
        return replace(self, patients=self.patients.assign(**dict(given.items())))


def days(table: Table, column: str, date_format: str | None = None) -> Floats:
    """Dates as days since 1970; numbers as they are. Each distinct value is parsed once."""
    coded = table.coded(column)
    first = np.maximum.accumulate(coded.rows).searchsorted(np.arange(len(coded.labels)))
    written = pd.Series(coded.labels, table.cells.index[first], dtype="str")
    if written.str.fullmatch(COMPACT).all():
        written, date_format = written.str.replace(r"(....)(..)", r"\1-\2-", regex=True), None
    few = replace(table, cells=pd.DataFrame({column: written}))
    return coded.spread(few.moments(column, date_format, "D") if len(written) else [])


def has_own_clock(table: Table, column: str) -> bool:
    """Whether its times are on a clock of their own, and no dates."""
    written = table.coded(column).labels[:1000]
    return bool(written.str.match(NUMBER).any() and not written.str.fullmatch(COMPACT).all())


def dates(table: Table, column: str, date_format: str | None = None) -> Floats:
    """As `days`, where the times must be dates."""
    if has_own_clock(table, column):
        raise InputError(
            f"{table.source}, column {column!r}: found numbers where the other times are dates. "
            "A spreadsheet may have turned them. Export them as in 2015-03-31."
        )
    return days(table, column, date_format)


def of_visit(keys: Coded, visits: Coded, values: Floats) -> Floats:
    """For each key, the highest value of the visits that have it; missing if there is none."""
    known = np.full(len(keys.labels) + 1, np.nan)
    np.fmax.at(known, visits.places_in(keys.labels), values)
    return keys.spread(known[:-1])
