"""A table with a row for each coded event, or for each stay with its codes side by side."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.events.codes import Coding
from cohortgraph.data.events.log import EventLog, Rows, days, has_own_clock
from cohortgraph.data.reading.cells import Table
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
    rows, distinct = pd.factorize(_complete(table, layout.id, table.text(layout.id)))
    ids = pd.Series(pd.Categorical.from_codes(rows, distinct), table.cells.index)
    time = _times(table, layout, ids)
    events = [Rows(ids, time, how.labels(table, column)) for column, how in layout.codes.items()]
    more = table.only(layout.at_index) if layout.at_index else None
    log = EventLog.of(pd.DataFrame(), Rows(ids, time), events, more)
    on_calendar = bool(layout.time and not has_own_clock(table, layout.time))
    return replace(log, dated=bool(layout.time), on_calendar=on_calendar)


def _times(table: Table, layout: Layout, ids: pd.Series) -> Floats:
    """A visit's codes count from its last date. Without dates, its number gives the order."""
    if not (column := layout.time or layout.visit):
        unused = sorted(set(table.names) - {layout.id, *layout.codes, *layout.at_index})
        for name in filter(ORDERING.search, unused if ids.duplicated().any() else []):
            raise InputError(
                f"{table.source} has a column {name!r}, but the layer has no `time` or `visit`, "
                "so features would see all of a patient's codes, however late. Name the column "
                "of dates under `time`. If every code precedes the outcome, `ignore` the column."
            )
        return np.zeros(len(ids))
    time = pd.Series(days(table, column, layout.date_format) * layout.days_in_unit, ids.index)
    if layout.time and layout.visit:
        visits = pd.factorize(table.text(layout.visit))[0]
        last = time.groupby([ids.cat.codes.to_numpy(), visits], sort=False).transform("max")
        time = time.where(visits < 0, last)
    return _complete(table, column, time).to_numpy()


def _complete(table: Table, column: str, values: pd.Series) -> pd.Series:
    if len(lacking := values.index[values.isna()]):
        raise InputError(
            f"{table.source}, line {lacking[0]}: {column!r} is missing, as in {len(lacking):,} "
            "rows in all, so the codes there cannot be placed before or after anyone's index. "
            f"Fill it in, or leave such rows out with `where: {{{column}: {{}}}}`."
        )
    return values
