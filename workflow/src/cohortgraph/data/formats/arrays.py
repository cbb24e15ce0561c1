"""A matrix in a file of NumPy or MATLAB."""

import io
import re
import struct
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.data.formats.frames import the_one
from cohortgraph.data.reading import packed
from cohortgraph.data.reading.spelling import Spelling
from cohortgraph.errors import InputError
from cohortgraph.limits import require_unpackable

CONN_NUISANCE = re.compile(r"(Grey|White) Matter|CSF|realignment|scrubbing|QC_.*|Effect of .*")
MAT_HEADER = 128  # bytes
MAT_COMPRESSED = 15  # the type of a data element


def array_frame(array: Any) -> pd.DataFrame:
    values = np.ma.filled(array.astype(float, copy=False), np.nan)
    return pd.DataFrame(values, pd.RangeIndex(1, len(values) + 1), copy=False)


def read_numpy(path: Path, spelling: Spelling, _: str | None) -> tuple[pd.DataFrame, Spelling]:
    content = packed.read_bytes(path)
    packed.require_small_archive(content, path)
    try:
        found = np.load(io.BytesIO(content))
        arrays = {"": found} if isinstance(found, np.ndarray) else dict(found)
    except ValueError as error:
        if "Object arrays" not in str(error):
            raise
        raise InputError(
            f"{path} holds Python objects, such as series of unequal length. Loading them could "
            "run code. Save one array of numbers for each individual."
        ) from None
    name, matrix = _matrix(path, arrays, spelling.object)
    return array_frame(matrix), replace(spelling, object=name or None)


def read_matlab(path: Path, spelling: Spelling, _: str | None) -> tuple[pd.DataFrame, Spelling]:
    """One matrix, or CONN's labelled series or Fisher values."""
    from pymatreader import read_mat

    require_unpackable(_unpacked_size(path), path)
    with warnings.catch_warnings(action="ignore"):  # about objects that are no arrays
        found = read_mat(path)
    if spelling.object is None and "names" in found and isinstance(found.get("data"), list):
        return _conn_series(found["data"], found["names"]), spelling
    if spelling.object in (None, "Z") and {"Z", "names"} <= found.keys():
        return _conn_network(path, found), replace(spelling, object="Z")
    name, matrix = _matrix(path, dict(_arrays(found)), spelling.object)
    return array_frame(matrix), replace(spelling, object=name)


def _arrays(found: dict[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    """Those inside structs too, as `struct.field`."""
    for name, value in found.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{above}{name}.")
        elif isinstance(value, np.ndarray):
            yield above + name, value
        elif hasattr(value, "toarray"):
            require_unpackable(8 * np.prod(value.shape, dtype=float), f"The matrix {name!r}")
            yield above + name, value.toarray()


def _matrix(path: Path, arrays: dict[str, Any], name: str | None) -> tuple[str, Any]:
    numbers = {key: np.squeeze(each) for key, each in arrays.items() if each.dtype.kind in "fiub"}
    tables = {key: each for key, each in numbers.items() if each.ndim > 1}
    name, array = the_one(path, numbers if name or not tables else tables, "object", name)
    if array.ndim > 2:
        raise InputError(
            f"{path} holds an array of {' by '.join(map(str, array.shape))}, in which only the "
            "position tells individuals or windows apart. Save one matrix for each individual."
        )
    return name, array if array.ndim == 2 else array.reshape(-1, 1)


def _conn_series(data: list[Any], names: list[str]) -> pd.DataFrame:
    """Regions have one column. Entries with more are components of noise, or regressors."""
    single = [
        (name, values)
        for name, values in zip(names, data, strict=True)
        if np.ndim(values) == 1 and len(values) and not CONN_NUISANCE.fullmatch(name)
    ]
    frame = array_frame(np.column_stack([values for _, values in single]))
    return frame.set_axis([name for name, _ in single], axis="columns")


def _conn_network(path: Path, found: dict[str, Any]) -> pd.DataFrame:
    """Rows are sources, and columns are targets, among which the sources are."""
    sources, targets = found["names"], found.get("names2", found["names"])
    frame = array_frame(_matrix(path, {"Z": found["Z"]}, None)[1])
    return frame.set_axis(targets, axis="columns")[sources]


def _unpacked_size(path: Path) -> int:
    with path.open("rb") as file:
        header = file.read(MAT_HEADER)
        if header.startswith(b"MATLAB 7.3"):
            return _hdf5_size(path)
        size, order = path.stat().st_size, {b"IM": "<", b"MI": ">"}.get(header[-2:])
        while order and len(tag := file.read(8)) == 8:
            (kind, length), start = struct.unpack(f"{order}II", tag), file.tell()
            if kind == MAT_COMPRESSED:
                inner = zlib.decompressobj().decompress(file.read(4096), 8)
                size += struct.unpack(f"{order}II", inner)[1]
            file.seek(start + length)
    return size


def _hdf5_size(path: Path) -> int:
    import h5py

    sizes: list[int] = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    return sum(sizes)
