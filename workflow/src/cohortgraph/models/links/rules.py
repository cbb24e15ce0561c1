"""Association rules from one or two codes of a history to a later code."""

import numpy as np
from numba import njit
from scipy import sparse

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.models.links.lessons import Patients, Scorer

ROWS_AT_ONCE = 20_000  # a patient's pairs of codes grow with the square of their codes


def association_rules(lesson: Patients, min_count: int = 10, length: int = 2) -> Scorer:
    """The confidence of the best rule that applies, or the code's rate if that is higher.

    A rule needs `min_count` training patients who have both its sides.
    """
    past = lesson.past
    together = (past.T @ past).toarray()
    frequent = np.triu(together >= min_count) & (np.eye(len(together), dtype=bool) | (length > 1))
    premises = np.full(together.shape, -1, np.int32)
    premises[frequent] = np.arange(frequent.sum())
    counts = sparse.csr_array((frequent.sum(), past.shape[1]))
    for first in range(0, past.shape[0], ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        met = past[rows]
        starts, found = _premises(met.indptr, met.indices, premises)
        met = sparse.csr_array(
            (np.ones(len(found)), found, starts), (len(starts) - 1, counts.shape[0])
        )
        counts += met.T.tocsr() @ lesson.targets[rows]
    counts.data *= counts.data >= min_count
    counts.eliminate_zeros()
    confidence = counts.data / together[frequent].repeat(np.diff(counts.indptr))

    def scores(patients: Histories) -> Floats:
        has, best = patients.matrix(), np.tile(lesson.targets.mean(axis=0), (len(patients), 1))
        starts, found = _premises(has.indptr, has.indices, premises)
        _apply(starts, found, counts.indptr, counts.indices, confidence, best)
        return best

    return scores


@njit(cache=True)
def _premises(starts: Array, codes: Array, premises: Array) -> tuple[Array, Array]:
    """Those that each patient meets. `premises[i, j]` numbers a pair, and `[i, i]` one code."""
    sizes = np.diff(starts).astype(np.int64)
    found = np.empty((sizes * (sizes + 1) // 2).sum(), np.int32)
    ends, count = np.zeros(len(starts), np.int64), 0
    for patient in range(len(sizes)):
        for first in range(starts[patient], starts[patient + 1]):
            for second in range(first, starts[patient + 1]):
                found[count] = premises[codes[first], codes[second]]
                count += found[count] >= 0
        ends[patient + 1] = count
    return ends, found[:count]


@njit(cache=True)
def _apply(
    starts: Array, met: Array, firsts: Array, codes: Array, confidence: Floats, best: Floats
) -> None:
    for patient in range(len(best)):
        for premise in met[starts[patient] : starts[patient + 1]]:
            for rule in range(firsts[premise], firsts[premise + 1]):
                best[patient, codes[rule]] = max(best[patient, codes[rule]], confidence[rule])
