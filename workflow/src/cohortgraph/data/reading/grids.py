"""A file of numbers, with or without labels around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from cohortgraph.data import formats
from cohortgraph.data.reading import bulk, text
from cohortgraph.data.reading.lines import Lines
from cohortgraph.data.reading.spelling import log
from cohortgraph.data.reading.tables import Spelling, Table, checked, frame_table, table_of
from cohortgraph.data.reading.text import numbered
from cohortgraph.errors import InputError, listing

_NUMBER = re.compile(text.NUMBER)
_FRACTION = re.compile(r"\s*[+-]?\d*[.,]\d+\s*")
_KEY_AND_VALUE = re.compile(r"# \w+:( |$)")  # as MRtrix notes its command
_DATA = re.compile(r"[^#\w]*\w")
_LABEL = re.compile(r"#[\w\s]*")


def read_grid(
    path: Path,
    spelling: Spelling,
    nodes_in: str | None,
    header: bool | None,
    named: Sequence[str] = (),
) -> Table:
    """A file of numbers with or without a header. Columns without labels are numbered from 1.

    A row that holds a column `named` by the study is the header, even above rows of mostly text.
    """
    content, spelling = formats.load(path, spelling)
    if isinstance(content, pd.DataFrame):
        table = _typed_grid(path, content, spelling, nodes_in)
    else:
        table = _text_grid(path, _without_afni_labels(content), spelling, nodes_in, header, named)
    log.info("%s", table.in_words())
    return table


def _typed_grid(path: Path, frame: pd.DataFrame, spelling: Spelling, nodes_in: str | None) -> Table:
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    if unnamed:
        _require_orientation(path, nodes_in or spelling.names)
    if nodes_in == "rows":
        unnamed = frame.dtypes.iloc[0].kind == "f"
        nodes = None if unnamed else [str(label).strip() for label in frame.iloc[:, 0]]
        values = frame.iloc[:, 0 if unnamed else 1 :].to_numpy().T
        frame = pd.DataFrame(values, range(1, len(values) + 1), nodes, copy=False)
    if spelling.names and not unnamed:
        raise InputError(f"{path} has node labels of its own. Remove `names` from the layer.")
    return frame_table(path, frame, spelling)


def _without_afni_labels(lines: Lines) -> Lines:
    """3dROIstats puts a volume's file and sub-brick before its values, or on a line above them."""
    if not (found := re.match(r"(#?)File[\t,]Sub-brick", lines[0])):
        return lines
    if not found[1] or len(lines) < 2:
        kept = [re.sub(r"^([^\t,]*[\t,]){2}", "", line) for line in lines]
    else:
        kept = [lines[1], *(line for line in lines[2:] if line[:1] != "#")]
        kept = [line.strip("\t,# ") for line in kept]
    return Lines.of("\n".join(kept).encode())


def _text_grid(
    path: Path,
    lines: Lines,
    spelling: Spelling,
    nodes_in: str | None,
    header: bool | None,
    named: Sequence[str],
) -> Table:
    skip, end = spelling.skip or 0, len(lines)
    while end > skip + 1 and not _DATA.match(lines[end - 1]):
        end -= 1  # closing comments and empty rows
    lines = lines[:end]
    spelling = replace(spelling, separator=spelling.separator or text.separator_of(lines[-1]))
    rest = text.each_row(path, lines, str(spelling.separator), min(skip, end))
    if spelling.header_rows:  # the names are in the first, and the others are dropped
        rest = chain(list(islice(rest, spelling.header_rows))[:1], rest)
    labels, first = _labels_and_first_row(path, rest, spelling, named)
    if text.has_decimal_commas(first):
        spelling = replace(spelling, has_commas=True)
    rows: Iterator[text.Row] = chain([first], rest)
    if nodes_in == "rows":
        cells = _regular(lines, first, labels or [], replace(spelling, names=None, labels=()))
        if cells is not None and _is_plainly_turned(cells, header):
            return _typed_grid(
                path, cells.set_axis(range(cells.shape[1]), axis=1), spelling, "rows"
            )
        labels, turned = _transposed(path, labels, list(filter(text.is_filled, rows)), spelling)
        first, rows = turned[0], iter(turned)
    if labels is None and header:
        labels = next(rows)[1]
    if labels is None:
        opening = list(islice(rows, 2))
        rows = chain(opening, rows)
        _refuse_unclear_layout(path, first[1], opening[-1][1], nodes_in or spelling.names, header)
    elif spelling.names:
        raise InputError(f"{path} has node labels of its own. Remove `names` from the layer.")
    names = [label.lstrip("# ").strip() for label in labels or spelling.names or []]
    body = list(islice(rows, 1))
    if body and nodes_in != "rows":
        cells = _regular(lines, body[0], names, spelling)
        if cells is not None:
            return checked(str(path), cells, spelling)
    body += rows
    return table_of(str(path), names or numbered(_width([first, *body])), body, spelling)


def _width(rows: Sequence[text.Row]) -> int:
    """Without the empty cell after a separator that ends every line."""
    return len(rows[0][1]) - all(not cells[-1].strip() for _, cells in rows)


def _regular(
    lines: Lines, first: text.Row, names: list[str], spelling: Spelling
) -> pd.DataFrame | None:
    body = lines[first[0] - 1 :].filled()
    return bulk.regular_cells(body, first[1], names, spelling, spelling.labels)


def _is_plainly_turned(cells: pd.DataFrame, header: bool | None) -> bool:
    """Rows of numbers that start with a label in words, or with what cannot be a node's number."""
    kinds, first = [kind.kind for kind in cells.dtypes.tolist()], cells.iloc[:, 0].to_numpy()
    if kinds[0] == "f":
        return set(kinds) == {"f"} and not header and bool((first > np.floor(first)).any())
    return set(kinds[1:]) == {"f"} and not holds_numbers(first.tolist())


def holds_numbers(cells: Sequence[str], missing: Sequence[str] = ()) -> bool:
    filled = [cell for cell in map(str.strip, cells[:50]) if cell]
    if not filled or _LABEL.fullmatch(filled[0]):
        return False
    known = text.are_numbers([cell for cell in filled if cell not in missing])
    return 2 * int((~known).sum()) < len(filled)


def _labels_and_first_row(
    path: Path, rows: Iterator[text.Row], spelling: Spelling, named: Sequence[str]
) -> tuple[list[str] | None, text.Row]:
    """The labels are the last full row above the numbers; shorter rows there are titles."""
    above, words = [], {name for name in named if not _NUMBER.match(name)}
    for first in rows:
        if holds_numbers(first[1], spelling.missing.get("*", ())):
            break
        is_header = first[1][0] != "#" and not words.isdisjoint(map(str.strip, first[1]))
        if is_header and (below := next(rows, None)):
            return first[1], below
        above.append(first)
    else:
        raise InputError(f"{path} holds no rows of numbers. Check the file, or set `separator`.")
    width = len(first[1])
    full = [row for row in above if sum(map(bool, row[1])) >= min(width, max(2, width // 2))]
    full = [row for row in full if row[1][0] != "#" or len(row[1]) == width + 1]  # or a comment
    full = [row for row in full if not _KEY_AND_VALUE.match(" ".join(row[1][:2]))]
    if not full:
        return None, first
    line, labels = full[-1]
    rivals = [row for row in full[:-1] if len(row[1]) == width and row[1][0][:1] != "#"]
    fractions = any(map(_FRACTION.fullmatch, labels))
    if (rivals and spelling.separator != " ") or (fractions and labels[0][:1] != "#"):
        raise InputError(
            f"{path}, line {line}: {listing(labels, 4)} are neither the one row of node labels nor "
            "all numbers. Delete a row of units, correct the cells, or list them under `missing`."
        )
    return labels[1:] if labels[0] == "#" else labels, first


def _transposed(
    path: Path, labels: list[str] | None, rows: list[text.Row], spelling: Spelling
) -> tuple[list[str] | None, list[text.Row]]:
    times = labels or numbered(_width(rows))
    columns = table_of(str(path), times, rows, Spelling(separator=spelling.separator)).cells
    turned = list(enumerate(columns.to_numpy().T.tolist(), 1))
    if holds_numbers(turned[0][1]):
        return None, turned
    return turned[0][1], turned[1:]


def _refuse_unclear_layout(
    path: Path, first: list[str], second: list[str], orientation: object, header: bool | None
) -> None:
    whole = [int(cell) for cell in first if cell.strip().isdecimal()]
    if header is None and len(set(whole)) == len(whole) >= max(3, len(first) - 1):
        above_fractions = any(re.search(r"[.,]\d*[1-9]", cell) for cell in second)
        if whole == sorted(whole) or above_fractions or not first[0].strip():
            raise InputError(
                f"{path} starts with the whole numbers {whole[0]}, {whole[1]}, {whole[2]}. Set "
                "`header: true` if they are node labels, or `header: false` if they are values."
            )
    _require_orientation(path, orientation)


def _require_orientation(path: Path, orientation: object) -> None:
    if not orientation:
        raise InputError(
            f"{path} has no node labels, so its layout is unknown. Set `nodes_in: columns` "
            "(a row a time point) or `nodes_in: rows` in the layer."
        )
