"""Files of typed columns: Parquet, and those of SPSS, Stata and SAS."""

import io
from dataclasses import replace
from pathlib import Path

import pandas as pd

from cohortgraph.data.formats.frames import plain_frame
from cohortgraph.data.reading import packed
from cohortgraph.data.reading.spelling import Spelling
from cohortgraph.errors import InputError, suggestion
from cohortgraph.limits import require_unpackable

BYTES_A_CELL = 8


def read_parquet(path: Path, spelling: Spelling, _: str | None) -> tuple[pd.DataFrame, Spelling]:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(packed.read_bytes(path)))
    about = file.metadata
    stored = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    require_unpackable(max(stored, BYTES_A_CELL * about.num_rows * about.num_columns), path)
    frame = file.read(use_threads=False).to_pandas(integer_object_nulls=True, use_threads=False)
    return plain_frame(frame), spelling


def read_labelled(path: Path, spelling: Spelling, _: str | None) -> tuple[pd.DataFrame, Spelling]:
    """Codes stay codes, since labels would lose a scale's order. Declared missing ones are NaN."""
    import pyreadstat

    sas = pyreadstat.read_xport if ".xpt" in path.name.lower() else pyreadstat.read_sas7bdat
    readers = {"spss": pyreadstat.read_sav, "stata": pyreadstat.read_dta, "sas": sas}
    read, content = readers[str(spelling.format)], packed.read_bytes(path)
    about = read(io.BytesIO(content), metadataonly=True)[1]
    require_unpackable(BYTES_A_CELL * (about.number_rows or 0) * len(about.column_names), path)
    frame, about = read(io.BytesIO(content))
    labels = about.variable_value_labels
    for column in spelling.value_labels:
        if column not in labels:
            hint = suggestion(column, labels)
            raise InputError(f"{path} has no value labels for a column {column!r}. {hint}")
        frame[column] = frame[column].replace(labels[column])
    return plain_frame(frame), replace(spelling, meanings=labels)
