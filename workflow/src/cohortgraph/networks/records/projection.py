"""The graph of patients who share codes. It grows with the square of the cohort, so it is never
built: a patient's edges to the training patients follow from the patients' codes."""

from typing import Self

import numba
import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.events.histories import Histories, offsets


def drawn_by_id(ids: pd.Index, most: int) -> Array:
    """The places of a sample, in an order that looks random and depends on the ids alone."""
    lots = pd.util.hash_array(ids.to_numpy(object), categorize=False)
    return np.argsort(lots, kind="stable")[:most]


class Projection:
    """Neighbours are sought among at most `max_patients` training patients, drawn by their ids."""

    holds_individuals = True

    def __init__(self, neighbours: int = 10, max_patients: int = 50_000) -> None:
        self.neighbours = neighbours
        self.max_patients = max_patients

    def fit(self, histories: Histories) -> Self:
        self.rows_ = drawn_by_id(histories.ids, self.max_patients)
        has = histories.take(self.rows_).matrix()
        self.codes_, self.patients_ = histories.codes.tolist(), len(histories)
        self.starts_, self.had_ = has.indptr, has.indices
        return self

    def members(self) -> sparse.csr_array:
        """Candidates by codes."""
        parts = np.ones(len(self.had_), np.float32), self.had_, self.starts_
        return sparse.csr_array(parts, shape=(len(self.rows_), len(self.codes_)))

    def places(self, patients: int, trained: bool) -> Array:
        """Each patient's own place among the candidates, or -1."""
        places = np.full(patients, -1)
        if trained:
            places[self.rows_] = np.arange(len(self.rows_))
        return places

    def nearest(self, histories: Histories, trained: bool = False) -> sparse.csr_array:
        """Patients by training patients: the cosines of their codes, for the nearest only.

        `trained`: these are the training patients, and none is their own neighbour. Ties are
        drawn by lot, from the patient's codes, so that no training patient wins all of them.
        """
        has = histories.with_codes(self.codes_).matrix()
        near = self.nearest_candidates(has, self.places(len(histories), trained))
        parts = near.data, self.rows_[near.indices], near.indptr
        return sparse.csr_array(parts, shape=(len(histories), self.patients_)).sorted_indices()

    def nearest_candidates(self, has: sparse.csr_array, own: Array) -> sparse.csr_array:
        carriers, sizes = self.members().tocsc(), np.diff(self.starts_)
        arrays = has.indptr, has.indices, own, carriers.indptr, carriers.indices, sizes
        most = min(self.neighbours, len(sizes))
        found, cosines = _nearest(*(np.asarray(each, np.int32) for each in arrays), most)
        parts = cosines[found >= 0], found[found >= 0], offsets((found >= 0).sum(axis=1))
        return sparse.csr_array(parts, shape=(has.shape[0], len(sizes)))


@numba.njit(inline="always")
def _scrambled(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return (value ^ (value >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


@numba.njit(cache=True)
def _nearest(
    starts: Array, had: Array, own: Array, bounds: Array, carriers: Array, sizes: Array, most: int
) -> tuple[Array, Floats]:
    found = np.full((len(own), most), -1, np.int32)
    cosines = np.zeros((len(own), most), np.float32)
    shared, best, lots = np.zeros(len(sizes), np.int32), np.empty(most), np.empty(most, np.uint64)
    roots = np.sqrt(np.maximum(sizes, 1)).astype(np.float32)
    for patient in range(len(own)):
        key = np.uint64(1)
        for code in had[starts[patient] : starts[patient + 1]]:
            key = _scrambled(key + np.uint64(code))
            for other in carriers[bounds[code] : bounds[code + 1]]:
                shared[np.uint32(other)] += 1
        if own[patient] >= 0:
            shared[own[patient]] = 0
        best[:], bar = 0, np.float32(1e-6)
        for other in range(len(sizes)):
            if shared[other] < bar * roots[other]:
                continue
            # One division of whole numbers, so that equal cosines tie exactly.
            score, lot = shared[other] ** 2 / sizes[other], _scrambled(key + np.uint64(other))
            slot = most
            while slot and (
                score > best[slot - 1] or (score == best[slot - 1] and lot < lots[slot - 1])
            ):
                slot -= 1
                if slot + 1 < most:
                    best[slot + 1], lots[slot + 1] = best[slot], lots[slot]
                    found[patient, slot + 1] = found[patient, slot]
            if slot < most:
                best[slot], lots[slot], found[patient, slot] = score, lot, other
                bar = np.float32(max(np.sqrt(best[-1]) * 0.9999, 1e-6))
        shared[:] = 0
        for slot in range(most):
            cosines[patient, slot] = np.sqrt(
                best[slot] / max(starts[patient + 1] - starts[patient], 1)
            )
    return found, cosines
