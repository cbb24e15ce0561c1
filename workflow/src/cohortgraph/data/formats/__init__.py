"""From a file in any format to lines of text or a frame. Libraries are imported on first use."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from cohortgraph.data.formats import arrays, columnar, excel, r_data
from cohortgraph.data.reading import packed, text
from cohortgraph.data.reading.lines import Lines
from cohortgraph.data.reading.spelling import Spelling
from cohortgraph.errors import InputError

Content: TypeAlias = Lines | pd.DataFrame
# A reader also gets a column that the content should have, and says what it has settled.
Reader = Callable[[Path, Spelling, str | None], tuple[Content, Spelling]]

FORMATS: dict[str, tuple[Reader, tuple[str, ...]]] = {
    "excel": (excel.read_sheet, (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")),
    "parquet": (columnar.read_parquet, (".parquet", ".pq")),
    "spss": (columnar.read_labelled, (".sav", ".zsav")),
    "stata": (columnar.read_labelled, (".dta",)),
    "sas": (columnar.read_labelled, (".sas7bdat", ".xpt")),
    "r": (r_data.read_object, (".rda", ".rdata", ".rds")),
    "numpy": (arrays.read_numpy, (".npy", ".npz")),
    "matlab": (arrays.read_matlab, (".mat",)),
}


def load(path: Path, spelling: Spelling, column: str | None = None) -> tuple[Content, Spelling]:
    """A frame has floats or labels, and rows numbered from 1. Unnamed columns are a RangeIndex."""
    suffix = (Path(path.stem) if path.suffix.lower() in packed.SUFFIXES else path).suffix.lower()
    by_suffix = (name for name, (_, suffixes) in FORMATS.items() if suffix in suffixes)
    spelling = replace(spelling, format=spelling.format or next(by_suffix, "text"))
    if spelling.format not in FORMATS:
        return Lines.of(text.read_text(path)), spelling
    try:
        return FORMATS[spelling.format][0](path, spelling, column)
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:  # these libraries have no common error for a damaged file
        raise InputError(
            f"{path} cannot be read in the format {spelling.format!r} ({error}). Export it again, "
            "or set `format` if its name misleads, as in `format: text`."
        ) from None
