"""Regular tables, read by pyarrow without a Python string for each cell."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.reading import text
from cohortgraph.data.reading.lines import Lines
from cohortgraph.data.reading.spelling import Spelling

AT_ONCE = 2**19  # bytes, so that the work stays in the processor's cache
FEWEST_BYTES = 2**15  # of text, for pyarrow to be quicker than Python
BLOCK, FEWEST_ROWS = 2**20, 1000  # of what pyarrow parses at once, the first in bytes
_MARKS_SWAPPED = bytes.maketrans(b",.", b".,")


def regular_cells(
    lines: Lines,
    opening: Sequence[str],
    header: Sequence[str],
    spelling: Spelling,
    labels: Collection[str] | None,
    ids_first: bool = False,
) -> pd.DataFrame | None:
    """The cells of some lines by their number, if each is one whole row like the `opening` one.

    If `labels` lists the columns that must stay text, others that open with a number become floats.
    """
    separator = str(spelling.separator)
    if not (separator.isascii() and len(lines)):
        return None
    names = [name.strip() for name in header]
    short = bool(names) and not spelling.names and len(opening) == len(names) + 1
    if not opening[-1].strip() and not (len(names) == len(opening) and names[-1]):
        if (shortened := lines.without_last(separator)) is None:
            return None
        lines, opening = shortened, opening[:-1]  # a separator ends every line
        names, short = names[:-1] if names and not names[-1] else names, False
    names = [""] * short + names or text.numbered(len(opening))  # R's row names have no header
    if not opening or len(names) != len(opening) or not names[-1]:
        return None
    columns, first, last = column_index(tuple(names)), int(lines.numbers[0]), int(lines.numbers[-1])
    index = pd.RangeIndex(first, last + 1) if last - first < len(lines) else pd.Index(lines.numbers)
    mark = None if labels is None else spelling.decimal or _decimal_mark(opening, separator)
    if labels is not None and mark and separator in text.SEPARATORS.replace(mark, ""):
        numeric, kept = text.are_numbers(opening), {name.casefold() for name in labels}
        numeric &= [name.casefold() not in kept for name in names] if kept else True
        numeric[0] &= not (ids_first or lines.letters[lines.starts[0]] == ord('"'))
        with suppress(pa.ArrowInvalid):
            return _with_numbers(lines, numeric, spelling, mark, index, columns)
    with suppress(pa.ArrowInvalid):
        return _all_text(lines, separator, len(names)).set_axis(index).set_axis(columns, axis=1)
    return None


@lru_cache(maxsize=4)  # a cohort's files have the same
def column_index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names, object)


def _decimal_mark(opening: Sequence[str], separator: str) -> str | None:
    """None if the first row leaves it open."""
    if separator != ";" and "," not in "".join(opening):
        return "."
    cells = text.tidy_cells(np.array(opening, object)[text.are_numbers(opening)])
    mark = text.decimal_mark(cells, separator)
    return mark if mark and any(mark in cell for cell in cells.drop_null().tolist()) else None


def _with_numbers(
    lines: Lines,
    numeric: Array,
    spelling: Spelling,
    mark: str,
    index: pd.Index,
    columns: pd.Index,
) -> pd.DataFrame:
    """Unlike pyarrow's CSV reader, this pays nothing for each column, and fills one matrix."""
    width, of_text = len(numeric), np.flatnonzero(~numeric)
    values, parts = np.empty((len(lines), width - len(of_text))), []
    of_numbers = slice(len(of_text), None) if numeric[len(of_text) :].all() else numeric
    step = max(AT_ONCE // (int(lines.ends[0] - lines.starts[0]) + 1), 1)
    for first in range(0, len(lines), step):
        cells = _split(lines[first : first + step], str(spelling.separator), width)
        found = _numbers(cells, numeric, mark, spelling.missing.get("*", ()))
        values[first : first + step] = found[:, of_numbers]
        if len(of_text):
            parts.append(cells.take(np.add.outer(range(0, len(cells), width), of_text).ravel()))
    if not parts:
        return pd.DataFrame(values, index, columns, copy=False)
    words = _unquoted(pa.concat_arrays(parts)).to_numpy(zero_copy_only=False)
    labels = pd.DataFrame(words.reshape(len(lines), -1), index, dtype=object, copy=False)
    return interleaved(labels, values, numeric).set_axis(columns, axis=1)


def interleaved(labels: pd.DataFrame, values: Floats, numeric: Array) -> pd.DataFrame:
    """The `values` in one block where columns are `numeric`, and the `labels` between them."""
    both = pd.concat([labels, pd.DataFrame(values, labels.index, copy=False)], axis=1)
    if numeric[labels.shape[1] :].all():
        return both
    return both.take(np.argsort(np.argsort(numeric, kind="stable")), axis=1)


def _split(lines: Lines, separator: str, width: int) -> pa.Array:
    bounds = pa.py_buffer(np.column_stack([lines.starts, lines.ends]))
    buffers = None, bounds, pa.py_buffer(lines.letters)
    with_breaks = pa.Array.from_buffers(pa.large_string(), 2 * len(lines) - 1, buffers)
    whole = with_breaks.take(np.arange(0, len(with_breaks), 2))
    if separator == " ":
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(whole))
    else:
        rows = pc.split_pattern(whole, separator)
    if (rows.offsets.to_numpy()[1:] != width * np.arange(1, len(lines) + 1)).any():
        raise pa.ArrowInvalid("The rows differ in length.")
    return rows.values


def _numbers(cells: pa.Array, numeric: Array, mark: str, missing: Sequence[str]) -> Floats:
    """Only cells that end in no digit or start with a space are tidied, which takes a while."""
    _, offsets, letters = cells.buffers()
    if not letters.size:
        raise pa.ArrowInvalid("There is no number.")
    if mark == ",":
        letters = pa.py_buffer(letters.to_pybytes().translate(_MARKS_SWAPPED))
    ends, codes = np.frombuffer(offsets, np.int64, len(cells) + 1), np.frombuffer(letters, np.uint8)
    plain = (codes.take(ends[1:] - 1) - np.uint8(ord("0")) < 10) & (ends[1:] > ends[:-1])
    if codes.min() <= ord(" "):
        plain &= codes.take(ends[:-1], mode="clip") != ord(" ")
    plain = plain.reshape(-1, len(numeric))
    valid = pa.py_buffer(np.packbits(plain & numeric, bitorder="little"))
    found = pa.Array.from_buffers(cells.type, len(cells), [valid, offsets, letters])
    values = found.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if len(odd := np.flatnonzero(numeric > plain)):
        tidy = text.tidy_cells(cells.take(odd), missing)
        if mark == ",":
            tidy = pc.replace_substring(pc.replace_substring(tidy, ".", "?"), ",", ".")
        values[odd] = tidy.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return values.reshape(plain.shape)


def _unquoted(cells: pa.Array) -> pa.Array:
    if b'"' not in bytes(cells.buffers()[2] or b""):
        return cells
    bare = pc.replace_substring_regex(cells, r'^ *"([^"]*)"$', r"\1")
    if pc.any(pc.match_substring(bare, '"')).as_py():
        raise pa.ArrowInvalid("A cell may go on beyond a separator.")
    return bare


def _all_text(lines: Lines, separator: str, width: int) -> pd.DataFrame:
    from pyarrow import csv

    content = lines.joined()
    parts = np.split(content, range(BLOCK, len(content), BLOCK))
    quotes = sum(np.count_nonzero(part == ord('"')) for part in parts)
    padding = "  |\n | \n|^ | $" if separator == " " else re.escape(separator) + ' +"'
    is_padded = (quotes or separator == " ") and re.search(padding.encode(), content.data)
    if len(content) < FEWEST_BYTES or quotes % 2 or is_padded:
        raise pa.ArrowInvalid("Python's reader is as quick, or is needed.")
    names, longest = text.numbered(width), int((lines.ends - lines.starts).max())
    block = min(max(BLOCK, FEWEST_ROWS * longest), 2**30)
    table = csv.read_csv(
        pa.BufferReader(pa.py_buffer(content)),
        csv.ReadOptions(use_threads=False, block_size=block, column_names=names),
        csv.ParseOptions(delimiter=separator, newlines_in_values=bool(quotes)),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    if len(table) != len(lines):
        raise pa.ArrowInvalid("A cell goes on in the next line.")
    return table.to_pandas(use_threads=False, self_destruct=True)
