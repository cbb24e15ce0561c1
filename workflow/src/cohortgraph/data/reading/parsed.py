"""A table of numbers that is kept once it is parsed, for later plans and for every batch."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from cohortgraph.data.files import replacing


def keep(path: Path, values: pd.DataFrame) -> None:
    """One file, so that it appears in one step: a line of JSON, and then the rows."""
    labels = {"index": values.index.tolist(), "columns": values.columns.tolist()}
    with replacing(path) as new, new.open("wb") as file:
        file.write(json.dumps([labels, values.attrs]).encode() + b"\n")
        np.ascontiguousarray(values.to_numpy(), "<f8").tofile(file)


def kept(path: Path) -> pd.DataFrame:
    """Rows are read from the disk when they are used."""
    with path.open("rb") as file:
        (labels, attrs), start = json.loads(file.readline()), file.tell()
    shape = (len(labels["index"]), len(labels["columns"]))
    values = pd.DataFrame(np.memmap(path, "<f8", "r", start, shape), **labels, copy=False)
    values.attrs = attrs
    return values
