"""A data frame or matrix in a file that R saved."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.data.formats.arrays import array_frame
from cohortgraph.data.formats.frames import plain_frame, the_one
from cohortgraph.data.reading import packed
from cohortgraph.data.reading.spelling import Spelling


def read_object(path: Path, spelling: Spelling, _: str | None) -> tuple[pd.DataFrame, Spelling]:
    status = path.stat()
    found = _tables(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    name, frame = the_one(path, found, "object", spelling.object)
    return frame, replace(spelling, object=name or None)


@lru_cache(maxsize=1)  # a long table is often the table of individuals too
def _tables(path: Path, *state: int) -> dict[str, pd.DataFrame]:
    import rdata

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "factor": _factor,
        "ordered": _factor,
        "Date": lambda days, _: _moments(days, "D"),
        "POSIXct": lambda seconds, _: _moments(seconds, "s"),
    }
    with warnings.catch_warnings(action="ignore"):  # about classes that stay plain numbers
        parsed = rdata.parser.parse_data(packed.read_bytes(path))
        found = rdata.conversion.convert(parsed, classes)
    objects = found if isinstance(found, dict) else {"": found}
    return {
        str(name): _frame(each) for name, each in objects.items() if getattr(each, "ndim", 0) == 2
    }


def _frame(found: Any) -> pd.DataFrame:
    if hasattr(found, "to_pandas"):  # a matrix with names
        found = found.to_pandas().rename_axis(index=None, columns=None)
    if not isinstance(found, pd.DataFrame):
        return array_frame(found)
    numbered = map(str, range(1, len(found) + 1))
    if found.index.dtype.kind not in "iu" and found.index.tolist() == list(numbered):
        found = found.reset_index(drop=True)
    return plain_frame(found)


def _factor(codes: Any, attributes: Mapping[str, Any]) -> pd.Categorical:
    """The library's own conversion takes one row at a time."""
    return pd.Categorical.from_codes(np.ma.filled(codes, 0) - 1, attributes["levels"])


def _moments(counts: Any, unit: str) -> pd.Categorical:
    moments = pd.to_datetime(np.ma.filled(counts.astype(float), np.nan), unit=unit)
    return pd.Categorical(moments.astype("str"))
