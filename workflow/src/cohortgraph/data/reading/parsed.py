"""A table of numbers that is kept once it is parsed, for later plans and for every batch."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

CELLS_AT_ONCE = 1 << 22


def keep(path: Path, values: pd.DataFrame) -> None:
    """One file, so that it appears in one step: a line of JSON, and then the rows."""
    labels = {"index": values.index.tolist(), "columns": values.columns.tolist()}
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        with Path(folder, "new").open("wb") as file:
            file.write(json.dumps([labels, values.attrs]).encode() + b"\n")
            for rows in np.array_split(values.to_numpy(), values.size // CELLS_AT_ONCE + 1):
                file.write(np.ascontiguousarray(rows, "<f8").tobytes())
        Path(folder, "new").replace(path)


def kept(path: Path) -> pd.DataFrame:
    """Rows are read from the disk when they are used."""
    with path.open("rb") as file:
        (labels, attrs), start = json.loads(file.readline()), file.tell()
    shape = (len(labels["index"]), len(labels["columns"]))
    values = pd.DataFrame(np.memmap(path, "<f8", "r", start, shape), **labels, copy=False)
    values.attrs = attrs
    return values
