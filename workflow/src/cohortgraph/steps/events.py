"""Store a layer of coded events in two parts: the history, and apart from it what came later."""

from pathlib import Path

import pandas as pd

from cohortgraph.data.events.cut import Cut
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.events.stored import write_histories
from cohortgraph.data.reading.text import is_in
from cohortgraph.data.results import write_table
from cohortgraph.errors import InputError
from cohortgraph.steps.cohorts import PlannedTable


def read_history(folder: Path, *, table: PlannedTable, layer: str) -> None:
    cut, ids = _cut(table, layer)
    if not len(history := _among(cut.history, ids)):
        raise InputError(f"`where` leaves nobody who has data in the layer {layer!r}. Loosen it.")
    write_histories(folder, history)


def read_later(folder: Path, *, table: PlannedTable, layer: str) -> None:
    cut, ids = _cut(table, layer)
    write_histories(folder, _among(cut.later, ids))


def list_codes(codes: Path, *, table: PlannedTable, layer: str) -> None:
    write_table(codes, table.records(layer).codes)


def _cut(table: PlannedTable, layer: str) -> tuple[Cut, pd.Index]:
    roster = table.roster()
    return table.records(layer), roster.ids.difference(roster.exclusions.index)


def _among(histories: Histories, ids: pd.Index) -> Histories:
    histories = histories.take(is_in(histories.ids, ids))
    return histories.with_codes(histories.vocabulary())
