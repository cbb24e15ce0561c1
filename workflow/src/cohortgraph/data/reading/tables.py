"""Read a table with a header, from a file in any format."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from cohortgraph.data import formats
from cohortgraph.data.reading import bulk, headers, text
from cohortgraph.data.reading.cells import Table
from cohortgraph.data.reading.lines import Lines
from cohortgraph.data.reading.spelling import Spelling, log
from cohortgraph.data.reading.text import numbered
from cohortgraph.errors import InputError

ROW = "row number"  # the column of ids in a table that has none


def read_table(
    path: Path, id_column: str | None, spelling: Spelling, labels: Collection[str] | None = None
) -> Table:
    """Read a table, in any format, whose header is the first line that holds `id_column`.

    The id column "" is the one without a name, in which R and pandas write row names. With None,
    the header is the first line that is no title. If `labels` is given, only those columns and
    the ids are sure to keep their text, which makes a large table of numbers quicker to read.
    """
    spelling = replace(spelling, expected=[*spelling.expected, *filter(None, [id_column])])
    content, spelling = formats.load(path, spelling, id_column)
    if isinstance(content, pd.DataFrame):
        table = frame_table(path, content, spelling)
    else:
        table = _text_table(path, content, id_column, spelling, labels)
    table.require([] if id_column is None else [id_column])
    log.info("%s", table.in_words())
    return table


def frame_table(path: Path, frame: pd.DataFrame, spelling: Spelling) -> Table:
    """A file that holds typed columns. Those without names take `names`, or numbers from 1."""
    names = spelling.names or frame.columns.tolist()
    if frame.empty or len(names) != frame.shape[1]:
        raise InputError(
            f"{path} has {len(frame)} rows and {frame.shape[1]} columns"
            + (". Export it again." if frame.empty else f", but `names` lists {len(names)}.")
        )
    if isinstance(frame.columns, pd.RangeIndex) and not spelling.names:
        names = numbered(len(names))
    table = checked(str(path), frame.set_axis(bulk.column_index(tuple(names)), axis=1), spelling)
    return replace(table, bookkeeping=headers.bookkeeping([], names))


def _text_table(
    path: Path,
    lines: Lines,
    id_column: str | None,
    spelling: Spelling,
    labels: Collection[str] | None,
) -> Table:
    start = spelling.skip or 0
    if spelling.skip is None and not spelling.names:
        start = headers.header_line(path, lines, id_column, spelling.separator)
    first = next((line for line in lines[start:] if line.strip()), "")
    separator = spelling.separator or text.separator_of(first)
    rest = filter(text.is_filled, text.each_row(path, lines, separator, start))
    if not (top := list(islice(rest, 3))):
        raise InputError(f"{path} has nothing after line {start}. Check the file, and `skip`.")
    header = list(spelling.names or top[0][1])
    above = spelling.header_rows or (
        0 if spelling.names else headers.header_rows(lines, header, top[1:])
    )
    spelling = replace(spelling, separator=separator, skip=start, header_rows=above)
    rows = chain(top, rest)
    # Files that were pasted together repeat their header.
    repeats = [header, *(cells for _, cells in islice(rows, above))]
    body = (row for row in rows if row[1] not in repeats)
    opening = list(islice(body, 1))
    spelling = replace(spelling, has_commas=any(map(text.has_decimal_commas, opening)))
    cells = None
    for first_line, first_row in opening:
        labels = labels if labels is None else [*labels, str(id_column)]
        filled = lines[first_line - 1 :].filled(f' \t"{separator}', lines[: first_line - 1])
        cells = bulk.regular_cells(filled, first_row, header, spelling, labels, ids_first=True)
    if cells is None:
        table = table_of(str(path), header, [*opening, *body], spelling)
    else:
        table = checked(str(path), cells, spelling)
    headers.require_whole(path, lines, len(table.cells))
    if id_column is None and not spelling.names:
        _require_names(table, start + 1)
    _refuse_total(table, id_column if id_column in table.names else table.names[0])
    return replace(table, bookkeeping=headers.bookkeeping(lines, table.names))


def _require_names(table: Table, line: int) -> None:
    if all(re.match(text.NUMBER, name) or name in text.ALWAYS_MISSING for name in table.names):
        raise InputError(
            f"{table.source}, line {line}: found numbers where the header should be. List the "
            "columns under `names` or, if this is the header, name its first column under `id`."
        )


def _refuse_total(table: Table, column: str) -> None:
    for line, label in replace(table, cells=table.cells[-1:]).text(column).dropna().items():
        if re.fullmatch(r"(grand )?totals?:?", label.casefold()):
            raise InputError(
                f"{table.source}, line {line}: the last row, {label!r}, looks like a sum of the "
                f"others. Delete it, or list {label!r} under `missing`; if it is data, move it up."
            )


def table_of(
    source: str, header: Sequence[str], rows: Sequence[text.Row], spelling: Spelling
) -> Table:
    """Put a header over rows, refusing any row whose cells might have slipped sideways."""
    if not rows:
        raise InputError(f"{source} has a header and no rows. Export it again.")
    names = [name.strip() for name in header]
    if not spelling.names and all(len(cells) == len(names) + 1 for _, cells in rows):
        # R writes row names with no cell above them; an empty last cell is a trailing separator.
        names.insert(0 if any(cells[-1].strip() for _, cells in rows) else len(names), "")
    while names and not names[-1] and not any("".join(row[len(names) - 1 :]) for _, row in rows):
        names.pop()
    for line, cells in rows:
        if len(cells) < len(names) or "".join(cells[len(names) :]).strip():
            raise InputError(
                f"{source}, line {line}: found {len(cells)} cells for {len(names)} columns. "
                "Mend or delete the line, quote cells that hold the separator, or set `separator`."
            )
    grid = np.array([cells[: len(names)] for _, cells in rows], dtype=object)
    lines = np.array([line for line, _ in rows])
    return checked(source, pd.DataFrame(grid, lines, pd.Index(names, object), object), spelling)


def checked(source: str, cells: pd.DataFrame, spelling: Spelling) -> Table:
    """With the columns spelt as the study expects them."""
    table = Table(source, cells, spelling).respelt([*spelling.expected, *spelling.missing])
    table.require([column for column in spelling.missing if column != "*"])
    return table
