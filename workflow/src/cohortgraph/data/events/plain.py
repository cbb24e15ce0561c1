"""A table with a row for each coded event, or for each stay with its codes side by side."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.events.codes import Coding
from cohortgraph.data.events.log import EventLog, Rows, days, has_own_clock
from cohortgraph.data.reading.cells import Table
from cohortgraph.data.reading.coded import Coded
from cohortgraph.errors import InputError

ORDERING = re.compile("date|time|day|year|_dt|visit|encounter|adm|disch", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    id: str
    codes: Mapping[str, Coding]  # by column
    time: str | None = None
    visit: str | None = None
    date_format: str | None = None
    days_in_unit: float = 1
    at_index: Sequence[str] = ()


def read_plain(table: Table, layout: Layout) -> EventLog:
    ids = table.coded(layout.id)
    _require_complete(table, layout.id, ids.rows < 0)
    time = _times(table, layout, ids)
    codes = [how.labels(table, column) for column, how in layout.codes.items()]
    more = table.only(layout.at_index) if layout.at_index else None
    listed = slice(None) if more else codes[0].rows < 0  # an event is a visit anyway
    visits, events = Rows(ids[listed], time[listed]), [Rows(ids, time, each) for each in codes]
    log = EventLog.of(pd.DataFrame(), visits, events, more)
    on_calendar = bool(layout.time and not has_own_clock(table, layout.time))
    return replace(log, dated=bool(layout.time), on_calendar=on_calendar)


def _times(table: Table, layout: Layout, ids: Coded) -> Floats:
    """A visit's codes count from its last date. Without dates, its number gives the order."""
    if not (column := layout.time or layout.visit):
        unused = sorted(set(table.names) - {layout.id, *layout.codes, *layout.at_index})
        for name in filter(ORDERING.search, unused if len(ids.labels) < len(ids.rows) else []):
            raise InputError(
                f"{table.source} has a column {name!r}, but the layer has no `time` or `visit`, "
                "so features would see all of a patient's codes, however late. Name the column "
                "of dates under `time`. If every code precedes the outcome, `ignore` the column."
            )
        return np.zeros(len(ids.rows))
    time = days(table, column, layout.date_format) * layout.days_in_unit
    if layout.time and layout.visit:
        visits = table.coded(layout.visit).rows
        last = pd.Series(time).groupby([ids.rows, visits], sort=False).transform("max")
        time = np.where(visits < 0, time, last)
    _require_complete(table, column, np.isnan(time))
    return time


def _require_complete(table: Table, column: str, is_missing: Array) -> None:
    if len(lacking := table.cells.index[is_missing]):
        raise InputError(
            f"{table.source}, line {lacking[0]}: {column!r} is missing, as in {len(lacking):,} "
            "rows in all, so the codes there cannot be placed before or after anyone's index. "
            f"Fill it in, or leave such rows out with `where: {{{column}: {{}}}}`."
        )
