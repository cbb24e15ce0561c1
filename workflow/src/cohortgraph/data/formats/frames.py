"""What the readers of typed files share."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from cohortgraph.data.reading.bulk import interleaved
from cohortgraph.errors import InputError, listing, suggestion

T = TypeVar("T")
EXACT = 2**53  # a float holds every whole number below it


def the_one(path: Path, found: Mapping[str, T], setting: str, name: str | None) -> tuple[str, T]:
    """The sheet or object that the study names, or else the only one."""
    if name is not None and name not in found:
        raise InputError(
            f"{path} has no {setting} {name!r} with a table. {suggestion(name, found)}"
        )
    if not found:
        raise InputError(f"{path} holds no table. Export it again.")
    if name is None and len(found) > 1:
        raise InputError(f"{path} holds {listing(found)}. Name one of them under `{setting}`.")
    name = next(iter(found)) if name is None else name
    return name, found[name]


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Columns of floats or labels. Row names become the column "", as in a text file."""
    labels = frame.index
    names = [str(name).strip() for name in frame.columns.tolist()]
    frame = frame.reset_index(drop=True)
    floats = np.array([kind.kind == "f" for kind in frame.dtypes.tolist()], bool)
    others = {place: _plain(frame.iloc[:, place]) for place in np.flatnonzero(~floats)}
    values = frame.loc[:, floats].astype(float).to_numpy()
    frame = interleaved(pd.DataFrame(others, frame.index), values, floats).set_axis(names, axis=1)
    if any(labels.names) or (labels.dtype.kind not in "iu" and labels.nlevels == 1):
        for level, name in enumerate(labels.names):
            if name not in frame:
                frame.insert(level, name or "", _plain(pd.Series(labels.get_level_values(level))))
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _plain(values: pd.Series) -> pd.Series:
    kind = values.dtype.kind
    if kind in "fb" or (kind in "iu" and not (values.abs() >= EXACT).any()):
        return values.astype(float)
    return values if values.dtype == "category" else values.astype("str")
