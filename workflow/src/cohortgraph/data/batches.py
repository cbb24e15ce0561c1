"""One array an individual, with labelled columns, kept in folders of a batch each."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats, Integers
from cohortgraph.errors import InputError, listing
from cohortgraph.limits import require_memory

if TYPE_CHECKING:
    from cohortgraph.data.events.histories import Histories

UNLISTED_ARE_ZERO = "unlisted_are_zero"  # in the `attrs` of a layer's frames, then in its labels


@dataclass(frozen=True)
class Screened:
    """An individual's array, the reason if it cannot be used, and what was noted about it."""

    values: Floats
    reason: str = ""
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Records:
    """A layer or a feature set: by id, rows by columns. `labels` has a row for each column."""

    labels: pd.DataFrame
    arrays: Mapping[str, Floats]
    checks: Mapping[str, dict[str, Any]] = field(default_factory=dict)  # also of the excluded
    histories: "Histories | None" = None  # of a layer of coded events

    def matrix(self, ids: Sequence[str]) -> Floats:
        """Individuals by columns, for records of one row an individual. NaN if they have none."""
        require_memory(
            8 * len(ids) * len(self.labels),
            f"A table of {len(ids):,} individuals by {len(self.labels):,} features",
            "Use fewer variables or thresholds, or merge nodes into modules.",
        )
        matrix = np.empty((len(ids), len(self.labels)))
        if isinstance(self.arrays, _OnDisk):
            self.arrays.read_into(matrix, ids)
        else:
            for row, person in zip(matrix, ids, strict=True):
                row[:] = self.arrays.get(person, np.nan)
        return matrix

    @property
    def unlisted_are_zero(self) -> bool:
        """Whether it has columns only for what occurs in its cohort, as mutations have."""
        return UNLISTED_ARE_ZERO in self.labels

    def with_nodes(self, nodes: Sequence[str]) -> "Records":
        """Such a layer, with the columns of another cohort."""
        places = pd.Index(self.labels["node"]).get_indexer(pd.Index(nodes))
        return Records(pd.DataFrame({"node": nodes}), _Picked(self.arrays, places), self.checks)


def node_order(labels: Iterable[str]) -> list[str]:
    """The one order of nodes, whatever their order in a file.

    >>> node_order(["r10", "r2", "a"])
    ['a', 'r2', 'r10']
    """
    labels = list(labels)
    parts = re.split(r"(\d+)", "\0".join(labels))  # in one call, since there may be millions
    parts[1::2] = [number.zfill(20) for number in parts[1::2]]
    return [label for _, label in sorted(zip("".join(parts).split("\0"), labels, strict=False))]


def require_same_nodes(nodes: Sequence[str], who: str, expected: Sequence[str], whose: str) -> None:
    lacking, extra = set(expected) - set(nodes), set(nodes) - set(expected)
    if lacking or extra:
        faults = [f"lacks {listing(node_order(lacking), 4)}"] * bool(lacking)
        faults += [f"adds {listing(node_order(extra), 4)}"] * bool(extra)
        raise InputError(
            f"The nodes of {who} differ from those of {whose}: it {' and '.join(faults)}. Give "
            "everyone the same labels, with an empty column for a node that was not measured, "
            "or choose the common nodes with `columns`."
        )


def write_batch(folder: Path, labels: pd.DataFrame, rows: Iterable[tuple[str, Screened]]) -> None:
    """Write individuals one at a time, so that a batch need not fit in memory."""
    folder.mkdir()
    places, checks = {}, {}
    with (folder / "values").open("wb") as values:
        for person, record in rows:
            checks[person] = {"reason": record.reason, **record.facts}
            if not record.reason:
                places[person] = (values.tell(), record.values.size)
                values.write(np.ascontiguousarray(record.values, float).data)
    labels.to_parquet(folder / "labels.parquet")
    (folder / "index.json").write_text(json.dumps({"places": places, "checks": checks}))


def write_layer(
    folder: Path,
    frames: Iterable[tuple[str, pd.DataFrame]],
    screen: Callable[[pd.DataFrame], Screened],
) -> None:
    """Write individuals' observations with their nodes matched by label."""
    frames = iter(frames)
    first = list(islice(frames, 1))
    nodes = node_order(node for _, frame in first for node in frame.columns)
    is_ordered = first and first[0][1].columns.tolist() == nodes
    order = first[0][1].columns if is_ordered else pd.Index(nodes)  # shared, so quick to compare

    def rows() -> Iterator[tuple[str, Screened]]:
        for person, frame in chain(first, frames):
            if not frame.columns.equals(order):
                require_same_nodes(frame.columns.tolist(), repr(person), nodes, repr(first[0][0]))
                frame = frame.reindex(columns=order)
            yield person, screen(frame)

    labels = pd.DataFrame({"node": nodes}, dtype="str")
    if any(frame.attrs.get(UNLISTED_ARE_ZERO) for _, frame in first):
        labels[UNLISTED_ARE_ZERO] = True
    write_batch(folder, labels, rows())


def open_batches(folders: Sequence[Path]) -> Records:
    """Join batches without reading their values. They must have the same nodes."""
    if len(folders) == 1 and not (folders[0] / "index.json").exists():
        from cohortgraph.data.events.stored import layer_of, read_histories

        return layer_of(read_histories(folders[0]))
    places: dict[str, tuple[Path, int, int]] = {}
    checks: dict[str, dict[str, Any]] = {}
    labels, first = pd.DataFrame(), ""
    for folder in folders:
        index = json.loads((folder / "index.json").read_text())
        if not index["checks"]:
            continue
        found, person = pd.read_parquet(folder / "labels.parquet"), next(iter(index["checks"]))
        if not checks:
            labels, first = found, person
        elif not found.equals(labels):
            require_same_nodes(nodes_of(found), repr(person), nodes_of(labels), repr(first))
        checks |= index["checks"]
        places |= {key: (folder / "values", *place) for key, place in index["places"].items()}
    return Records(labels, _OnDisk(dict(sorted(places.items())), len(labels)), checks)


def nodes_of(labels: pd.DataFrame) -> list[str]:
    """Every node that a layer's or a feature set's labels name."""
    return node_order(set(labels.filter(["node", "other"]).stack().dropna()))


@dataclass(frozen=True)
class _OnDisk(Mapping[str, Floats]):
    places: Mapping[str, tuple[Path, int, int]]
    width: int

    def __getitem__(self, person: str) -> Floats:
        values = np.empty((1, self.places[person][2]))
        self.read_into(values, [person])
        return values.reshape(-1, self.width)

    def read_into(self, rows: Floats, ids: Sequence[str]) -> None:
        """Each file is opened once. Whoever has no array gets NaN."""
        wanted = defaultdict(list)
        for row, person in zip(rows, ids, strict=True):
            if place := self.places.get(person):
                wanted[place[0]].append((row, *place[1:]))
            else:
                row[:] = np.nan
        for path, parts in wanted.items():
            with path.open("rb") as file:
                for row, offset, size in parts:
                    file.seek(offset)
                    if size != len(row) or file.readinto(row.data) != row.nbytes:
                        raise ValueError(f"{path} does not hold {len(row)} values at {offset}.")

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def __contains__(self, person: object) -> bool:
        return person in self.places


@dataclass(frozen=True)
class _Picked(Mapping[str, Floats]):
    arrays: Mapping[str, Floats]
    columns: Integers  # -1 for a column of zeros

    def __getitem__(self, person: str) -> Floats:
        return np.where(self.columns < 0, 0, self.arrays[person][:, self.columns])

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays)

    def __len__(self) -> int:
        return len(self.arrays)
