"""Regular tables, read by pyarrow without a Python string for each cell."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress, repeat
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.reading import text
from cohortgraph.data.reading.spelling import Spelling

AT_ONCE = 2**19  # characters, so that the work stays in the processor's cache
BLOCK = 2**26  # bytes
_MARKS_SWAPPED = bytes.maketrans(b",.", b".,")


class Lines(NamedTuple):
    numbers: pd.Index
    body: list[str]

    @classmethod
    def of(cls, lines: list[str], start: int, blank: str = "", repeats: Iterable[str] = ()) -> Self:
        """Those from the number `start` on that are no `repeats`, nor only `blank` characters."""
        body = lines[start - 1 : None if lines[-1] else -1]
        numbers = pd.RangeIndex(start, start + len(body))
        repeats = {line for line in repeats if line in body}
        if not repeats and all(map(str.lstrip, body, repeat(blank))):
            return cls(numbers, body)
        kept = [bool(line.lstrip(blank)) and line not in repeats for line in body]
        return cls(numbers[kept], list(compress(body, kept)))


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
    (index, body), separator = lines, str(spelling.separator)
    names = [name.strip() for name in header]
    short = bool(names) and not spelling.names and len(opening) == len(names) + 1
    if not opening[-1].strip() and not (len(names) == len(opening) and names[-1]):
        if not all(line.endswith(separator) for line in body):
            return None
        body, opening = [line[:-1] for line in body], opening[:-1]  # a separator ends every line
        names, short = names[:-1] if names and not names[-1] else names, False
    names = [""] * short + names or text.numbered(len(opening))  # R's row names have no header
    if not opening or len(names) != len(opening) or not names[-1]:
        return None
    columns = _columns(tuple(names))
    if labels is not None and (mark := spelling.decimal or _decimal_mark(opening, separator)):
        numeric, kept = text.are_numbers(opening), {name.casefold() for name in labels}
        numeric &= [name.casefold() not in kept for name in names] if kept else True
        numeric[0] &= not (ids_first or body[0].startswith('"'))
        with suppress(pa.ArrowInvalid):
            return _with_numbers(body, numeric, spelling, mark, index, columns)
    with suppress(pa.ArrowInvalid):
        return _all_text(body, separator, len(names)).set_axis(index).set_axis(columns, axis=1)
    return None


@lru_cache(maxsize=4)  # a cohort's files have the same
def _columns(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names, object)


def _decimal_mark(opening: Sequence[str], separator: str) -> str | None:
    """None if the first row leaves it open."""
    if separator != ";" and "," not in "".join(opening):
        return "."
    cells = text.tidy_cells(np.array(opening, object)[text.are_numbers(opening)])
    mark = text.decimal_mark(cells, separator)
    return mark if mark and any(mark in cell for cell in cells.drop_null().tolist()) else None


def _with_numbers(
    body: list[str],
    numeric: Array,
    spelling: Spelling,
    mark: str,
    index: pd.Index,
    columns: pd.Index,
) -> pd.DataFrame:
    """Unlike pyarrow's CSV reader, this pays nothing for each column, and fills one matrix."""
    width, of_text = len(numeric), np.flatnonzero(~numeric)
    values, parts = np.empty((len(body), width - len(of_text))), []
    of_numbers = slice(len(of_text), None) if numeric[len(of_text) :].all() else numeric
    step = max(AT_ONCE // (len(body[0]) + 1), 1)
    for first in range(0, len(body), step):
        cells = _split(body[first : first + step], str(spelling.separator), width)
        found = _numbers(cells, numeric, mark, spelling.missing.get("*", ()))
        values[first : first + step] = found[:, of_numbers]
        if len(of_text):
            parts.append(cells.take(np.add.outer(range(0, len(cells), width), of_text).ravel()))
    if not parts:
        return pd.DataFrame(values, index, columns, copy=False)
    words = _unquoted(pa.concat_arrays(parts)).to_numpy(zero_copy_only=False)
    labels = pd.DataFrame(words.reshape(len(body), -1), index, dtype=object, copy=False)
    return interleaved(labels, values, numeric).set_axis(columns, axis=1)


def interleaved(labels: pd.DataFrame, values: Floats, numeric: Array) -> pd.DataFrame:
    """The `values` in one block where columns are `numeric`, and the `labels` between them."""
    both = pd.concat([labels, pd.DataFrame(values, labels.index, copy=False)], axis=1)
    return both.take(np.argsort(np.argsort(numeric, kind="stable")), axis=1)


def _split(lines: list[str], separator: str, width: int) -> pa.Array:
    whole = pa.array(lines, pa.string())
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
    ends, codes = np.frombuffer(offsets, np.int32, len(cells) + 1), np.frombuffer(letters, np.uint8)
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
    bare = pc.replace_substring_regex(cells, r'^ *"([^"]*)"$', r"\1")
    if pc.any(pc.match_substring(bare, '"')).as_py():
        raise pa.ArrowInvalid("A cell may go on beyond a separator.")
    return bare


def _all_text(body: list[str], separator: str, width: int) -> pd.DataFrame:
    from pyarrow import csv

    content = "\n".join([*body, ""]).encode()
    quotes = content.count(b'"') if b'"' in content else 0
    padding = "  |\n | \n|^ " if separator == " " else re.escape(separator) + ' +"'
    is_padded = (quotes or separator == " ") and re.search(padding.encode(), content)
    if len(content) < AT_ONCE // 16 or quotes % 2 or is_padded:
        raise pa.ArrowInvalid("Python's reader is as quick, or is needed.")
    names = text.numbered(width)
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(use_threads=False, block_size=BLOCK, column_names=names),
        csv.ParseOptions(delimiter=separator, newlines_in_values=bool(quotes)),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    if len(table) != len(body):
        raise pa.ArrowInvalid("A cell goes on in the next line.")
    return table.to_pandas(use_threads=False, self_destruct=True)
