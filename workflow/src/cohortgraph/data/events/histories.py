"""Patients' coded events as flat arrays, with no Python object for a patient or an event."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import InputError

FEW_VISITS = 1000  # numbers below it serve as ranks


@dataclass(frozen=True)
class Visits:
    matrix: sparse.csr_array  # visits by codes, patient after patient and in order of time
    starts: Integers  # patient i has the rows from starts[i] up to starts[i + 1]
    time: Floats  # of each visit's last event


@dataclass(frozen=True, eq=False)
class Histories:
    """Events in the order of patient, visit and code. A visit has each code once."""

    ids: pd.Index
    codes: pd.Index  # labels with their system, such as icd9:428
    starts: Integers  # patient i has the events from starts[i] up to starts[i + 1]
    code: Array  # its place in `codes`
    visit: Array  # counted from 0 within the patient
    time: Floats  # from the index: in days if `dated`, else in visits
    dated: bool = True

    @classmethod
    def of(cls, events: pd.DataFrame) -> Self:
        """From the columns `id`, `code`, and `time`, `visit` or both, which are numbers.

        >>> rows = pd.DataFrame({"id": list("aab"), "code": list("yxx"), "time": [-9, 0, 0]})
        >>> Histories.of(rows).matrix().toarray().tolist()
        [[1.0, 1.0], [1.0, 0.0]]
        """
        require_events(events)
        firsts = np.flatnonzero(changes(events["id"].array))  # a patient's rows tend to adjoin
        (patient, ids), (code, codes) = _labels(events["id"].take(firsts)), _labels(events["code"])
        patient = patient.repeat(np.diff(firsts, append=len(events)))
        visit = events["visit" if "visit" in events else "time"].to_numpy()
        if "time" in events:
            time = events["time"].to_numpy()
        else:
            time = (
                visit - pd.Series(visit, dtype=float).groupby(patient).transform("max").to_numpy()
            )
        is_rank = visit.dtype.kind == "i" and ((visit >= 0) & (visit < FEW_VISITS)).all()
        rank = visit if is_rank else pd.factorize(visit, sort=True)[0]
        return cls.gathered(ids, codes, patient, rank, code, time, "time" in events)

    @classmethod
    def of_nobody(cls, codes: pd.Index) -> Self:
        none = np.zeros(0, np.int32)
        return cls(codes[:0], codes, np.zeros(1, np.intp), none, none, np.zeros(0, np.float32))

    @classmethod
    def gathered(
        cls,
        ids: pd.Index,
        codes: pd.Index,
        patient: Array,
        visit: Array,
        code: Array,
        time: Floats,
        dated: bool = True,
    ) -> Self:
        """From events in any order. `visit` is a whole number that rises with time.

        A code that is repeated within a visit keeps its earliest time.
        """
        stays = patient * np.int64(int(visit.max(initial=0)) + 1) + visit
        keys = stays * max(len(codes), 1) + code
        if not (keys[1:] > keys[:-1]).all():
            order = np.argsort(keys, kind="stable")
            if not (is_new := changes(keys[order])).all():
                firsts, time = np.flatnonzero(is_new), time.copy()
                time[order[firsts]], order = np.minimum.reduceat(time[order], firsts), order[firsts]
            patient, stays, code, time = patient[order], stays[order], code[order], time[order]
        starts = offsets(np.bincount(patient, minlength=len(ids)))
        numbers = _within(starts, changes(stays))
        return cls(
            ids, codes, starts, code.astype(np.int32), numbers, time.astype(np.float32), dated
        )

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def patient(self) -> Array:
        """Each event's patient, as a place in `ids`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def matrix(self, counts: bool = False) -> sparse.csr_array:
        """Patients by codes: 1 for a code in the history, or the number of visits with it."""
        found = self._counts.copy()
        if not counts:
            found.data[:] = 1
        return found

    @cached_property
    def _counts(self) -> sparse.csr_array:
        found = self._rows(self.starts)
        found.sum_duplicates()
        return found

    def visits(self) -> Visits:
        firsts = np.flatnonzero(changes(self.patient) | changes(self.visit))
        return Visits(
            self._rows(np.append(firsts, len(self.code))),
            np.searchsorted(firsts, self.starts),
            np.maximum.reduceat(self.time, firsts),
        )

    def take(self, rows: Array | Sequence[int]) -> Self:
        """The patients at some positions, or where a mask is true."""
        rows = np.arange(len(self))[rows]
        return self._taken(self.ids[rows], rows)

    def select(self, ids: Sequence[str] | pd.Index) -> Self:
        """These patients, in this order. One who is not among its own has no event."""
        ids = pd.Index(ids, dtype="str")
        return self if ids.equals(self.ids) else self._taken(ids, self.ids.get_indexer(ids))

    def only(self, events: Array) -> Self:
        """With just the events where a mask is true. Visits that are left empty disappear."""
        starts, visit = offsets(events)[self.starts], self.visit[events]
        visit = _within(starts, changes(self.patient[events]) | changes(visit))
        return replace(
            self, starts=starts, code=self.code[events], visit=visit, time=self.time[events]
        )

    def vocabulary(self, min_patients: int = 1) -> list[str]:
        """The codes that so many of these patients have, sorted."""
        carriers = np.bincount(self._counts.indices, minlength=len(self.codes))
        return sorted(self.codes[carriers >= max(min_patients, 1)].tolist())

    def with_codes(self, vocabulary: Sequence[str] | pd.Index) -> Self:
        """With these as its `codes`, and without the events of other codes."""
        codes = pd.Index(vocabulary, dtype="str")
        if codes.equals(self.codes):
            return self
        places = codes.get_indexer(self.codes).astype(np.int32)
        known = self.only(places[self.code] >= 0)
        code = places[known.code]
        if (np.diff(places[places >= 0]) > 0).all():
            return replace(known, codes=codes, code=code)
        return self.gathered(
            self.ids, codes, known.patient, known.visit, code, known.time, self.dated
        )

    def unknown(self, vocabulary: Sequence[str]) -> Integers:
        """For each patient, how many of their codes are not in a vocabulary."""
        return (self.matrix() @ ~self.codes.isin(vocabulary)).astype(np.intp)

    def fingerprints(self) -> Array:
        """A number a patient, equal for equal histories in any cohort."""
        events = pd.util.hash_pandas_object(self.frame().drop(columns="id"), index=False)
        return np.diff(np.append(np.uint64(0), events.to_numpy().cumsum())[self.starts])

    def frame(self) -> pd.DataFrame:
        """A row an event, as `of` takes them."""
        return pd.DataFrame(
            {
                "id": pd.Categorical.from_codes(self.patient, self.ids),
                "visit": self.visit,
                "time": self.time,
                "code": pd.Categorical.from_codes(self.code, self.codes),
            }
        )

    def _rows(self, starts: Integers) -> sparse.csr_array:
        kind = np.int32 if len(self.code) < 2**31 else np.int64
        ones = np.ones(len(self.code), np.float32)
        parts = ones, self.code.astype(kind), starts.astype(kind)
        return sparse.csr_array(parts, shape=(len(starts) - 1, len(self.codes)))

    def _taken(self, ids: pd.Index, rows: Integers) -> Self:
        sizes = np.append(np.diff(self.starts), 0)[rows]
        starts = offsets(sizes)
        events = np.repeat(self.starts[rows] - starts[:-1], sizes) + np.arange(starts[-1])
        code, visit, time = self.code[events], self.visit[events], self.time[events]
        return replace(self, ids=ids, starts=starts, code=code, visit=visit, time=time)


def require_events(events: pd.DataFrame) -> None:
    clocks = [name for name in ("visit", "time") if name in getattr(events, "columns", ())]
    if not clocks or not {"id", "code"} <= {*events.columns}:
        raise InputError("Give a row an event, with the columns id, code, and time or visit.")
    for name in ("id", "code", *clocks):
        if events[name].hasnans:
            row = events.index[events[name].isna()][0]
            raise InputError(f"The column {name!r} is empty in row {row}. Drop such rows.")
        if name in clocks and len(events) and events[name].dtype.kind not in "fiu":
            raise InputError(f"The column {name!r} must hold numbers, such as days from the index.")


def _labels(column: pd.Series) -> tuple[Integers, pd.Index]:
    """Each row's place among the sorted labels. Only the distinct values are turned into text."""
    rows, distinct = pd.factorize(column)
    text = distinct.astype("str")
    order = text.argsort()
    text, places = text.take(order), np.empty(len(text), np.int32)
    is_new = changes(text.array)
    places[order] = is_new.cumsum() - 1
    return places.take(rows), text[is_new]


def changes(values: Array) -> Array:
    """Where a value differs from the one before it; the first always does."""
    found = np.ones(len(values), bool)
    found[1:] = values[1:] != values[:-1]
    return found


def offsets(sizes: Array) -> Integers:
    """Where each of some runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.intp)


def _within(starts: Integers, begins_visit: Array) -> Array:
    """Number the visits from 0 within each patient."""
    numbers, sizes = begins_visit.cumsum(dtype=np.int32), np.diff(starts)
    return numbers - np.repeat(numbers[starts[:-1][sizes > 0]], sizes[sizes > 0])
