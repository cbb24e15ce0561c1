"""From a delimited text file to rows of cells, and from cells to numbers."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.reading.packed import read_bytes
from cohortgraph.errors import InputError

ALWAYS_MISSING = (
    *("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "#NULL!", "."),
    *("[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]"),  # TCGA's
    *("[Discrepancy]", "'--"),
)
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_NUMBER_OR_MISSING = re.compile(
    r"\s*(?:[-+\N{MINUS SIGN}]?(?:\d+[.,]?\d*(?:[eE][+-]?\d+)?|[.,]\d+|[Ii]nf)|"
    + "|".join(map(re.escape, ALWAYS_MISSING))
    + r")\s*"
)
THOUSANDS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
SEPARATORS = "\t;,| "
_CELL = re.compile(rf'(?:"[^"]*"?|[^"{SEPARATORS}]+)+')
SNIFFED = 1000  # characters
DECODING: dict[str, Any] = {
    "cp_isolation": ["ascii", "utf_8", "utf_16", "cp1252"],
    "threshold": 1,  # a table of numbers and codes is no less text for looking unlike prose
    "steps": 1,
    "chunk_size": 256,
    "preemptive_behaviour": False,  # a cell that names an encoding declares nothing
}

Row = tuple[int, list[str]]  # a line number and its cells


def read_lines(path: Path) -> list[str]:
    return read_text(path).decode().split("\n")


def read_text(path: Path) -> bytes:
    """That of a plain or compressed file, in UTF-8 and with one kind of line break."""
    found = charset_normalizer.from_bytes(read_bytes(path), **DECODING).best()
    if found is None or 0 in (text := found.raw if found.encoding == "ascii" else found.output()):
        raise InputError(f"{path} is not a text file. Save it as CSV or TSV, in UTF-8.")
    if not text or text.isspace():
        raise InputError(f"{path} is empty. Export it again, or remove it.")
    return bytes(text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text)


def separator_of(line: str) -> str:
    return _sniffed(_CELL.sub("x", line.strip(" ")[:SNIFFED]))


@lru_cache  # a cohort's files have lines of one shape
def _sniffed(shape: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    return sniffer.sniff(shape + " ", SEPARATORS).delimiter


def split_rows(path: Path, lines: Sequence[str], separator: str, skip: int = 0) -> list[Row]:
    """The rows that hold anything, after the first `skip` lines."""
    return list(filter(is_filled, each_row(path, lines, separator, skip)))


def each_row(path: Path, lines: Sequence[str], separator: str, skip: int = 0) -> Iterator[Row]:
    """The rows after the first `skip` lines, also those of empty cells, but no empty lines."""
    ended = (line.strip(" ") + "\n" for line in chain(lines[skip:] if skip else lines, [""]))
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    start, count = skip + 1, len(lines)
    with suppress(csv.Error):
        for cells in reader:
            if skip + reader.line_num > count:  # the added line, unless a quote swallowed it
                if not cells:
                    return
                break
            if cells:
                yield start, cells
            start = skip + reader.line_num + 1
    raise InputError(f'{path}, line {start}: a " opens a cell and never closes it. Remove it.')


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row[1]))


def numbered(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def are_numbers(cells: Sequence[str]) -> Array:
    """Which cells hold a number, with either decimal mark, or a usual mark for a missing one."""
    return np.fromiter(map(_NUMBER_OR_MISSING.fullmatch, cells), bool, len(cells))


def tidy_cells(cells: Array | pd.Series | pa.Array, missing: Sequence[str] = ()) -> pa.Array:
    """Flat text without stray spaces; null where it is a usual mark for a missing value."""
    if not isinstance(cells, pa.Array):
        cells = pa.array(cells.ravel() if cells.ndim > 1 else cells, from_pandas=True)
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if pa.types.is_floating(cells.type):  # an id of eleven digits is no 1.2345678901e+10
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 1e18))
        digits = pc.cast(pc.cast(pc.if_else(whole, cells, None), pa.int64()), pa.string())
        cells = pc.coalesce(digits, pc.cast(cells, pa.string()))
    text = pc.utf8_trim_whitespace(pc.cast(cells, pa.string()))
    known = pc.and_(
        text.is_valid(),
        pc.invert(pc.is_in(text, pa.array([*ALWAYS_MISSING, *missing], pa.string()))),
    )
    return pa.Array.from_buffers(text.type, len(text), [known.buffers()[1], *text.buffers()[1:]])


def decimal_mark(text: pa.Array, separator: str) -> str | None:
    """The decimal mark of some numbers, or None if it may as well separate thousands."""
    mark = max(".,", key=lambda mark: pc.sum(pc.match_substring(text, mark)).as_py() or 0)
    if mark == "." and separator != ";":
        return mark
    marked = text.filter(pc.match_substring(text, mark))
    return None if pc.all(pc.match_substring_regex(marked, THOUSANDS)).as_py() else mark


def to_numbers(text: pa.Array, mark: str | None) -> Floats:
    """NaN for null, and for whatever is no finite number with this decimal mark."""
    if mark != ".":
        foreign = r"\." if mark else "[.,]"
        text = pc.if_else(pc.match_substring_regex(text, foreign), None, text)
        text = pc.replace_substring(text, ",", ".")
    try:
        numbers = pc.cast(text, pa.float64())
    except pa.ArrowInvalid:
        text = pc.replace_substring(text, "\N{MINUS SIGN}", "-")
        valid = pc.match_substring_regex(text, NUMBER)
        numbers = pc.cast(pc.if_else(valid, text, None), pa.float64())
    values = numbers.to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


@lru_cache  # a column of a million labels has few distinct ones
def canonical(value: str) -> str:
    """One spelling for values that mean the same, such as 1 and 1.0, or Male and male.

    YAML reads yes and on as true, so these count as one word too.

    >>> [canonical(value) for value in ("1.0", "1,0", "Yes", "NYU")]
    ['1', '1', 'true', 'nyu']
    """
    value = unicodedata.normalize("NFKC", value).strip().casefold()
    whole, mark, fraction = value.replace(",", ".").partition(".")
    if mark and whole.lstrip("+-").isdigit() and fraction.isdigit():
        return f"{whole}.{fraction}".rstrip("0").rstrip(".")
    return {"yes": "true", "on": "true", "no": "false", "off": "false"}.get(value, value)


def is_among(text: pd.Series, values: Sequence[str]) -> pd.Series:
    """Where a column holds one of `values`, however it is spelled."""
    wanted = set(map(canonical, values))
    return text.isin([value for value in text.dropna().unique() if canonical(value) in wanted])


def is_in(labels: pd.Series | pd.Index, others: Collection[str]) -> Array:
    """As pandas' `isin`, which makes a Python object of each of the `others`."""
    listed = others if hasattr(others, "dtype") else list(others)
    own, wanted = (pa.array(pd.array(each, "str"), pa.large_string()) for each in (labels, listed))
    return np.array(pc.is_in(own, wanted))


def has_decimal_commas(row: Row) -> bool:
    return any(re.fullmatch(r"\s*[+-]?\d+,\d+\s*", cell) for cell in row[1] if "," in cell)
