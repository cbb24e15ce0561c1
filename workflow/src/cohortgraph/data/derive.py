"""The fixed operations that make a new column from others."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cohortgraph.data.reading.tables import Table
from cohortgraph.data.reading.text import canonical
from cohortgraph.errors import InputError


def coalesce(table: Table, columns: Sequence[str]) -> pd.Series:
    """Each row's first value that is not missing."""
    values = table.text(columns[0])
    for column in columns[1:]:
        values = values.fillna(table.text(column))
    return values


def recode(table: Table, column: str, values: Mapping[str, str | None]) -> pd.Series:
    """Replace every value by its new one. A value that is not listed is an error."""
    new = {canonical(old): value for old, value in values.items()}
    found = table.text(column).dropna()
    for line, value in found.drop_duplicates().items():
        if canonical(value) not in new:
            raise InputError(
                f"{table.source}, line {line}: {value!r} in column {column!r} has no new value. "
                "Add it under `values`, with null if it should become missing."
            )
    return found.map(lambda value: new[canonical(value)]).reindex(table.cells.index)


def item_mean(
    table: Table,
    columns: Sequence[str],
    reverse: Sequence[str],
    scale: tuple[float, float] | None,
    most_missing: int,
) -> pd.Series:
    """The mean of the answered items, after mirroring those in `reverse` on their `scale`."""
    read = table.numbers if scale else table.measured
    items = pd.DataFrame({column: read(column) for column in columns})
    if scale:
        outside = (items < min(scale)) | (items > max(scale))
        for row, place in np.argwhere(outside.to_numpy())[:1]:
            raise InputError(
                f"{table.source}, line {items.index[row]}, column {columns[place]!r}: "
                f"{items.to_numpy()[row, place]:g} is outside the scale {scale[0]:g} to "
                f"{scale[1]:g}. Correct it, or list it under `missing`."
            )
        items[list(reverse)] = sum(scale) - items[list(reverse)]
    return items.mean(axis="columns").where(items.isna().sum(axis="columns") <= most_missing)
