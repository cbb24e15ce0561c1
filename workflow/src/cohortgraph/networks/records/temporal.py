"""The order of codes in time: one graph a patient, and snapshots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numba
import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.errors import InputError

PAIRS_AT_ONCE = 1 << 24


@dataclass(frozen=True)
class TemporalGraphs:
    """A directed graph for each patient, on arcs that all of them share."""

    ids: pd.Index
    codes: pd.Index
    arcs: Array  # sorted; each is the earlier code's place * len(codes) + the later code's
    weights: sparse.csr_array  # patients by arcs

    @property
    def ends(self) -> tuple[Array, Array]:
        return np.divmod(self.arcs, max(len(self.codes), 1))

    def carriers(self) -> Array:
        """For each arc, the number of patients who have it."""
        return np.bincount(self.weights.indices, minlength=len(self.arcs))

    def on(self, arcs: Array) -> sparse.csr_array:
        """Patients by these arcs, which are sorted."""
        shared, here, there = np.intersect1d(self.arcs, arcs, True, return_indices=True)
        moves = np.ones(len(shared), np.float32), (here.astype(np.int32), there.astype(np.int32))
        moved = self.weights @ sparse.csr_array(moves, shape=(len(self.arcs), len(arcs)))
        moved.sort_indices()
        return moved

    def labelled_edges(self) -> pd.DataFrame:
        """A row an arc of a patient: id, source, target and weight."""
        entries, (source, target) = self.weights.tocoo(), self.ends
        return pd.DataFrame(
            {
                "id": self.ids[entries.row],
                "source": self.codes[source[entries.col]],
                "target": self.codes[target[entries.col]],
                "weight": entries.data,
            }
        )


def temporal_graphs(
    histories: Histories,
    within: float | None = None,
    decay: float | None = None,
    consecutive: bool = False,
    onset: bool = False,
) -> TemporalGraphs:
    """An arc leads from a code to each code of a later visit, itself included (Liu et al. 2015).

    Each such pair of events at most `within` apart adds exp(-gap / `decay`), or 1 with no decay,
    and the sum is divided by the patient's number of events. `consecutive` joins only visits that
    follow each other. With `onset`, an arc leads only to a code's first visit.

    >>> rows = pd.DataFrame({"id": "a", "code": list("xyxy"), "time": [-9, -5, -2, 0]})
    >>> temporal_graphs(Histories.of(rows), within=4).labelled_edges().values.tolist()
    [['a', 'x', 'y', 0.5], ['a', 'y', 'x', 0.25]]
    """
    starts, keys, weights = _arcs(histories, within, decay, consecutive, onset)
    columns, arcs = pd.factorize(keys, sort=True)
    kind = np.int32 if len(keys) < 2**31 else np.int64
    parts = weights, columns.astype(kind), starts.astype(kind)
    matrix = sparse.csr_array(parts, shape=(len(histories), len(arcs)))
    return TemporalGraphs(histories.ids, histories.codes, arcs, matrix)


def arc_carriers(histories: Histories, within: float | None, onset: bool) -> sparse.csr_array:
    """Codes by later codes: the number of patients whose temporal graph has the arc."""
    shape = (len(histories.codes),) * 2
    counts = sparse.csr_array(shape)
    for part in in_parts(histories):
        arcs, carriers = np.unique(_arcs(part, within, None, False, onset)[1], return_counts=True)
        counts += sparse.csr_array((carriers, np.divmod(arcs, max(shape[0], 1))), shape, float)
    return counts


def _arcs(
    histories: Histories, within: float | None, decay: float | None, consecutive: bool, onset: bool
) -> tuple[Array, Array, Floats]:
    """Where each patient's arcs start, and their keys, in order, and weights."""
    rule = np.inf if within is None else float(within), 1 / decay if decay else 0.0
    arrays = histories.starts, histories.code, histories.visit, histories.time
    return _ordered_pairs(*arrays, len(histories.codes), *rule, consecutive, onset)


def require_same_unit(histories: Histories, dated: bool) -> None:
    """For whatever has learnt from spans of time, which are days if `dated` and else visits."""
    if len(histories.code) and histories.dated != dated:
        units, remedy = ("visits", "days"), ("`visit` and no `time`", "their `time`")[dated]
        raise InputError(
            f"The model counts `within`, `decay` or `snapshots` in {units[dated]}, but these "
            f"records are timed in {units[not dated]}. Give them {remedy}, as in training."
        )


def in_parts(histories: Histories) -> Iterator[Histories]:
    """Runs of patients whose pairs of events fit in memory together."""
    part = np.cumsum(np.diff(histories.starts) ** 2) // PAIRS_AT_ONCE
    return map(histories.take, np.split(np.arange(len(part)), np.flatnonzero(np.diff(part)) + 1))


def snapshots(histories: Histories, cuts: Sequence[float]) -> list[Histories]:
    """The periods between some times before the index, from the earliest to the latest.

    Every patient is in each. An event that lies exactly at a cut belongs to the period before it.

    >>> rows = pd.DataFrame({"id": "a", "code": list("xyz"), "time": [-400, -365, -1]})
    >>> [each.vocabulary() for each in snapshots(Histories.of(rows), [365])]
    [['x', 'y'], ['z']]
    """
    period = np.searchsorted(np.sort(np.negative(cuts)), histories.time)
    return [histories.only(period == number) for number in range(len(cuts) + 1)]


@numba.njit(cache=True)
def _ordered_pairs(
    starts: Array,
    code: Array,
    visit: Array,
    time: Floats,
    codes: int,
    within: float,
    rate: float,
    consecutive: bool,
    onset: bool,
) -> tuple[Array, Array, Floats]:
    bounds, count = np.zeros(len(starts), np.int64), 0
    keys, weights = np.empty(len(code), np.int64), np.empty(len(code), np.float32)
    place, own, first_visit = (
        np.full(codes, -1),
        np.empty(codes, np.int64),
        np.empty(codes, np.int64),
    )
    for patient in range(len(starts) - 1):
        first, stop, size = starts[patient], starts[patient + 1], 0
        for event in range(first, stop):
            if place[code[event]] < 0:
                place[code[event]], first_visit[code[event]], slot = 0, visit[event], size
                while slot and own[slot - 1] > code[event]:
                    own[slot], slot = own[slot - 1], slot - 1
                own[slot], size = code[event], size + 1
        for slot in range(size):
            place[own[slot]] = slot
        sums = np.zeros((size, size))
        for late in range(first, stop):
            target = place[code[late]]
            if onset and visit[late] != first_visit[code[late]]:
                continue
            for early in range(late - 1, first - 1, -1):
                if consecutive and visit[early] < visit[late] - 1:
                    break
                gap = max(time[late] - time[early], 0)
                if visit[early] < visit[late] and gap <= within:
                    # The floor keeps an arc whose weight would round to zero.
                    sums[place[code[early]], target] += (
                        max(np.exp(-rate * gap), 1e-20) if rate else 1
                    )
        needed = count + size * size
        if needed > len(keys):
            keys, weights = _grown(keys, 2 * needed), _grown(weights, 2 * needed)
        for source in range(size):
            place[own[source]] = -1
            for target in range(size):
                if sums[source, target]:
                    keys[count] = own[source] * codes + own[target]
                    weights[count] = sums[source, target] / (stop - first)
                    count += 1
        bounds[patient + 1] = count
    return bounds, keys[:count], weights[:count].copy()


@numba.njit(cache=True)
def _grown(values: Array, size: int) -> Array:
    larger = np.empty(size, values.dtype)
    for place in range(len(values)):
        larger[place] = values[place]
    return larger
