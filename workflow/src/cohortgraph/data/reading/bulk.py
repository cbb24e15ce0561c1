"""Large regular tables, read without a Python string for each cell."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from cohortgraph.data.reading import text
from cohortgraph.data.reading.spelling import Spelling

SMALLEST = 200_000  # characters
BLOCK = 2**26  # bytes


def regular_cells(
    lines: Sequence[str],
    first: text.Row,
    header: Sequence[str],
    spelling: Spelling,
    labels: Collection[str] | None,
) -> pd.DataFrame | None:
    """The cells from the `first` row on, by line, if every line is one whole row.

    If `labels` lists, in lower case, the columns that must stay text, others become floats.
    """
    separator, (start, opening) = str(spelling.separator), first
    if sum(map(len, lines)) < SMALLEST or not opening[-1].strip() or not header[-1].strip():
        return None
    short = not spelling.names and len(opening) == len(header) + 1  # row names, as R writes them
    names = [""] * short + [name.strip() for name in header]
    filled = re.compile(rf'[^\s"{re.escape(separator)}]')
    above = set(lines[: start - 1])
    numbers = [
        number
        for number, line in enumerate(lines[start - 1 :], start)
        if filled.search(line) and line not in above
    ]
    content = "\n".join([*(lines[number - 1] for number in numbers), ""]).encode()
    padding = (b"  ", b"\n ", b" \n") if separator == " " else (separator.encode() + b' "',)
    if len(names) != len(opening) or any(mark in content for mark in padding):
        return None
    cells = text.tidy_cells(np.array(opening, object)[:, None])
    mark = spelling.decimal or text.decimal_mark(cells, separator)
    numeric = np.zeros(len(names), bool)
    if labels is not None and mark and (separator != ";" or mark in "".join(opening[1:])):
        numeric = ~np.isnan(text.to_numbers(cells, mark)) | np.array(cells.is_null())
        numeric &= [place > 0 and name.casefold() not in labels for place, name in enumerate(names)]
    for floats in [numeric, np.zeros_like(numeric)] if numeric.any() else [numeric]:
        with suppress(pa.ArrowInvalid):
            frame = _parsed(content, floats, spelling, mark or ".")
            if len(frame) == len(numbers):
                return frame.set_axis(numbers).set_axis(pd.Index(names, object), axis="columns")
    return None


def _parsed(content: bytes, floats: np.ndarray, spelling: Spelling, mark: str) -> pd.DataFrame:
    from pyarrow import csv

    types = {
        str(place): pa.float64() if is_float else pa.string()
        for place, is_float in enumerate(floats)
    }
    words = [code for code in spelling.missing.get("*", ()) if not re.match(text.NUMBER, code)]
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(use_threads=False, block_size=BLOCK, column_names=list(types)),
        csv.ParseOptions(delimiter=spelling.separator, newlines_in_values=b'"' in content),
        csv.ConvertOptions(
            column_types=types, null_values=[*text.ALWAYS_MISSING, *words], decimal_point=mark
        ),
    )
    return table.to_pandas(use_threads=False, self_destruct=True)
