"""A sheet of a workbook, as the lines that it would have if saved with tabs."""

import io
import re
from dataclasses import replace
from pathlib import Path

from cohortgraph.data.formats.frames import EXACT, the_one
from cohortgraph.data.reading import packed
from cohortgraph.data.reading.headers import HEADER_WITHIN, holds
from cohortgraph.data.reading.lines import Lines
from cohortgraph.data.reading.spelling import Spelling


def read_sheet(path: Path, spelling: Spelling, column: str | None) -> tuple[Lines, Spelling]:
    """Unless the study names one: the only sheet that has the `column`, or that has anything."""
    from python_calamine import CalamineWorkbook

    content = packed.read_bytes(path)
    packed.require_small_archive(content, path)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [spelling.sheet] if spelling.sheet in book.sheet_names else book.sheet_names
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
    holders = {
        name: sheet
        for name, sheet in sheets.items()
        if column and not spelling.sheet
        if any(holds(map(_cell, row), column) for row in sheet.to_python(nrows=HEADER_WITHIN))
    }
    name, sheet = the_one(path, holders or sheets, "sheet", spelling.sheet)
    above = [""] * (sheet.start or (0, 0))[0]
    lines = above + ["\t".join(map(_cell, row)) for row in sheet.to_python()]
    return Lines.of("\n".join(lines).encode()), replace(spelling, sheet=name, separator="\t")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < EXACT else repr(value)
    if isinstance(value, bool):
        return str(value).upper()
    cell = re.sub(r"[\t\r\n]+", " ", str(value)).strip()
    return '"' + cell.replace('"', '""') + '"' if '"' in cell else cell
