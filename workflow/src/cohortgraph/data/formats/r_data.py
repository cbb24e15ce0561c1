"""A data frame or matrix in a file that R saved, alone or inside a list or an S4 object."""

import warnings
from collections.abc import Callable, Iterator, Mapping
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
from cohortgraph.errors import InputError

Parts = list[tuple[str, Any]]
# Slots of Bioconductor's containers that say nothing about the table inside.
WRAPPERS = {"ExperimentList", "listData", "assays", "assayData", "data", ".xData", ".->data"}


def read_object(path: Path, spelling: Spelling, _: str | None) -> tuple[pd.DataFrame, Spelling]:
    status = path.stat()
    found = _tables(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    name, frame = the_one(path, found, "object", spelling.object)
    if isinstance(frame, Exception):
        raise InputError(
            f"{path}: the table {name or 'in it'} cannot be read ({frame}). Save it as a plain "
            "data frame or matrix, with a name of its own for each column."
        )
    return frame, replace(spelling, object=name or None)


@lru_cache(maxsize=1)  # a long table is often the table of individuals too
def _tables(path: Path, *state: int) -> dict[str, pd.DataFrame | Exception]:
    """By name; with the reason in place of a table that cannot be read, which spares the others."""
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
        encoding = parsed.extra.encoding
        convert = rdata.conversion.SimpleConverter(classes, default_encoding=encoding).convert
        tables: dict[str, pd.DataFrame | Exception] = {}
        for name, read in _tables_within(parsed.object, [], convert, frozenset()):
            copies = (
                f"{name} ({number})" for number in range(2, len(tables) + 2)
            )  # R lets names repeat
            name = next(each for each in (name, *copies) if each not in tables)
            try:
                if getattr(table := read(), "ndim", 0) == 2 and table.size:
                    tables[name] = _frame(table)
            except (ValueError, TypeError, NotImplementedError) as error:
                tables[name] = error
        return tables


def _tables_within(
    found: Any, names: list[str], convert: Callable[[Any], Any], above: frozenset[int]
) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Only tables are converted: the library fails on the environments of reference classes."""
    found = found.referenced_object or found
    attributes = dict(_pairs(found.attributes, convert))
    kinds = set(convert(attributes["class"])) if "class" in attributes else set()
    if "data.frame" in kinds:
        yield ".".join(names), lambda: _with_every_column(convert(found), len(found.value))
    elif "dim" in attributes and len(convert(attributes["dim"])) == 2:
        yield ".".join(names), lambda: convert(found)
    elif kinds & {"DataFrame", "DFrame"}:
        yield ".".join(names), lambda: _of_bioconductor(attributes, convert)
    elif id(found) not in above:
        is_container = found.info.type.name in ("S4", "ENV")
        for name, part in _parts(found, attributes, convert):
            inner = names if is_container and name in WRAPPERS else [*names, name]
            yield from _tables_within(part, inner, convert, above | {id(found)})


def _with_every_column(frame: pd.DataFrame, columns: int) -> pd.DataFrame:
    """Of the columns that share a name, the library keeps the last."""
    if frame.shape[1] < columns:
        raise ValueError("some columns have the same name")
    return frame


def _of_bioconductor(slots: Mapping[str, Any], convert: Callable[[Any], Any]) -> pd.DataFrame:
    columns, rows = convert(slots["listData"]) or {}, convert(slots["rownames"])
    plain = {name: each for name, each in columns.items() if getattr(each, "ndim", 0) == 1}
    return pd.DataFrame(plain, rows if np.ndim(rows) else None)


def _parts(found: Any, attributes: Mapping[str, Any], convert: Callable[[Any], Any]) -> Parts:
    """The named members of a list, an S4 object or an environment."""
    kind = found.info.type.name
    if kind == "VEC":
        names = convert(attributes["names"]) if "names" in attributes else [""] * len(found.value)
        members = enumerate(zip(names, found.value, strict=True), 1)
        return [(str(name or number), member) for number, (name, member) in members]
    if kind == "ENV":
        chains = [found.value.frame, *(found.value.hash_table.value or ())]
        return [pair for chain in chains for pair in _pairs(chain, convert)]
    return list(attributes.items()) if kind == "S4" else _pairs(found, convert)


def _pairs(chain: Any, convert: Callable[[Any], Any]) -> Parts:
    """Of a pairlist, as which R keeps attributes and the objects of an .rda file."""
    pairs = []
    while chain is not None and chain.info.type.name == "LIST":
        value, rest = chain.value
        pairs.append((str(convert(chain.tag)) if chain.tag else "", value))
        chain = rest
    return pairs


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
