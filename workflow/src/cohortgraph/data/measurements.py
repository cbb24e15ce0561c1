"""A table of numbers, as individuals by variables."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cohortgraph.data.batches import Screened, node_order
from cohortgraph.data.files import digest
from cohortgraph.data.ids import IdMapping
from cohortgraph.data.reading.keyed import one_row_each
from cohortgraph.data.reading.spelling import log
from cohortgraph.data.reading.suspects import refuse_dates, refuse_likely_codes, turned_into_dates
from cohortgraph.data.reading.tables import Table
from cohortgraph.data.transforms import TRANSFORMS
from cohortgraph.errors import InputError


@dataclass(frozen=True)
class Reading:
    """`label` names each row: an individual or, if the table is `turned`, a variable."""

    label: str
    turned: bool
    ids: IdMapping  # for those above the columns
    transform: str | None
    repeated: str
    date_labels: str


def label_column(table: Table) -> str:
    """The first column, unless it plainly holds measurements."""
    first = table.names[0]
    if (
        table.text(first).dropna().str.fullmatch(r"-\d+|[+-]?\d*[.,]\d+([eE][+-]?\d+)?").mean()
        > 0.5
    ):
        raise InputError(
            f"{table.source}: its first column, {first!r}, holds measurements. Name the column "
            "that holds the variables' names under `id`."
        )
    return first


def measurements(table: Table, how: Reading) -> pd.DataFrame:
    """Its `attrs` say how the file was read."""
    labels = table.text(how.label).dropna()
    read, notes = table.in_words(), []
    if unlabelled := len(table.cells) - len(labels):
        notes.append(f"{unlabelled} rows without a {how.label!r} were left out")
    others = [name for name in table.names if name not in (how.label, "")]
    variables = labels if how.turned else pd.Index(others)
    if how.date_labels == "refuse":
        refuse_dates(variables, table.source)
    elif how.date_labels == "drop" and (dates := turned_into_dates(variables.tolist())):
        notes.append(f"{len(dates)} variables that are named like dates were left out")
        labels = labels[~labels.isin(dates)] if how.turned else labels
        others = others if how.turned else [name for name in others if name not in dates]
    mapped = (
        how.ids.of(others, table.source) if how.turned else dict(zip(others, others, strict=True))
    )
    others = [name for name in others if name in mapped]
    if labels.empty or not others:
        raise InputError(
            f"{table.source} has no row with a {how.label!r} and a value. Check `id` and `where`."
        )
    if len(labels) < len(table.cells):
        table = table.rows(table.cells.index.isin(labels.index))
    numbers = table.matrix(others)
    by_variable, names = (numbers.T, labels.tolist()) if how.turned else (numbers, others)
    refuse_likely_codes(table.source, by_variable, names, table.spelling.not_missing)
    by_line = pd.DataFrame(numbers, labels.index, list(map(mapped.get, others)), copy=False)
    values = one_row_each(table.source, labels.to_frame(), by_line, how.repeated).rename_axis(None)
    values = values.T if how.turned else values
    places = {name: place for place, name in enumerate(values.columns.tolist())}
    order = node_order(places)
    ordered = np.empty(values.shape)
    ordered[:, np.argsort([places[name] for name in order])] = values.to_numpy()
    values = pd.DataFrame(
        TRANSFORMS[how.transform](ordered, table.source), values.index, order, copy=False
    )
    values.attrs["reading"] = [read, *(f"{table.source}: {note}" for note in notes)]
    return values


def fingerprints(values: pd.DataFrame) -> dict[str, str]:
    variables, numbers = digest(values.columns.tolist()), values.to_numpy()
    # The count decides who is excluded, but only among those who lack a value.
    measured, lacking = measured_variables(values), np.isnan(numbers).any(axis=1).tolist()
    return {
        person: digest(variables, hashlib.sha256(row.astype(float)).hexdigest(), measured * gaps)
        for person, row, gaps in zip(values.index, numbers, lacking, strict=True)
    }


def each_individual(values: pd.DataFrame, ids: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """A row each, with the `measured_variables` of the whole table in its `attrs`."""
    for note in values.attrs.get("reading", ()):
        log.info("%s", note)
    numbers, measured = values.to_numpy(), measured_variables(values)
    for person in ids:
        place = values.index.get_loc(person)
        label = values.index[place : place + 1]
        row = pd.DataFrame(numbers[[place]], label, values.columns, copy=False)
        row.attrs = {**values.attrs, "measured_variables": measured}
        yield person, row


def measured_variables(values: pd.DataFrame) -> int:
    """How many have a value for anyone."""
    return int((~np.isnan(values.to_numpy())).any(axis=0).sum())


def screen_measurements(values: pd.DataFrame, most_missing: float) -> Screened:
    """One row. Its `attrs` hold the `measured_variables` of the whole table."""
    row, measured = values.to_numpy(), values.attrs["measured_variables"]
    known = int((~np.isnan(row)).sum())
    reason = ""
    if not known:
        reason = "no values"
    elif (measured - known) / measured > most_missing:
        reason = f"more than {100 * most_missing:g}% of the values are missing"
    return Screened(row, reason, {"missing_values": row.size - known})
