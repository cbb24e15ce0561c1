"""Collaborative filtering of diseases: CARE and ICARE (Davis and others 2010).

The similarity of two patients is an inner product, so a sum over all training patients passes
through a matrix of codes by codes, and nothing is ever patients by patients.
"""

from statistics import NormalDist

import numpy as np
from numba import njit
from scipy import sparse

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.models.links.lessons import Patients, Scorer, indicators

Csr = tuple[Array, Array, Floats]


class _Voters:
    """The training patients: the codes by which they are compared, and those that they vote for."""

    def __init__(self, lesson: Patients, votes: str) -> None:
        compared, self.votes = {
            "record": (lesson.ever, lesson.ever),
            "later": (lesson.past, lesson.targets),
        }[votes]
        self.has, carriers = compared, compared.sum(axis=0)
        self.rarity = np.log(compared.shape[0] / np.maximum(carriers, 1)) * (carriers > 0)
        self.vectors = self.unit(compared)
        self.rates = self.votes.sum(axis=0) / compared.shape[0]

    def unit(self, has: sparse.csr_array) -> sparse.csr_array:
        """A code of weight zero stays as an entry, since it still counts as shared."""
        lengths = np.sqrt(has @ self.rarity**2).repeat(np.diff(has.indptr))
        weights = self.rarity[has.indices] / np.where(lengths > 0, lengths, 1)
        return sparse.csr_array((weights, has.indices, has.indptr), has.shape)


def _drawn(lesson: Patients, most: int) -> Array:
    return np.sort(np.random.default_rng(lesson.seed).permutation(len(lesson.history))[:most])


def _raised(rates: Floats, votes: Floats, total: Floats) -> Floats:
    return rates + (1 - rates) * votes / np.where(total > 0, total, 1)[:, None]


def care(
    lesson: Patients, votes: str = "record", shared: int = 2, max_patients: int = 20_000
) -> Scorer:
    """m + (1 - m) times the similarity-weighted share of patients with a code, m being its rate.

    Only those vote who have at least `shared` codes of the patient. Above 1 that takes a search,
    which is among at most so many `max_patients`, drawn at random.
    """
    known = lesson.once(_Voters, votes)
    if shared == 1:
        passed, totals = (known.vectors.T @ known.votes).toarray(), known.vectors.sum(axis=0)

        def by_sums(patients: Histories) -> Floats:
            own = known.unit(indicators(patients))
            return _raised(known.rates, own @ passed, own @ totals)

        return by_sums

    drawn = _drawn(lesson, max_patients)
    carriers, ballots = _parts(known.vectors[drawn].tocsc()), _parts(known.votes[drawn])

    def by_search(patients: Histories) -> Floats:
        own = _parts(known.unit(indicators(patients)))
        return _raised(known.rates, *_vote(own, carriers, ballots, shared))

    return by_search


def _parts(matrix: sparse.csr_array) -> Csr:
    return matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data


@njit(cache=True)
def _vote(own: Csr, carriers: Csr, ballots: Csr, shared: int) -> tuple[Floats, Floats]:
    (starts, codes, values), (firsts, who, theirs), (ends, voted, _) = own, carriers, ballots
    votes, total = np.zeros((len(starts) - 1, len(firsts) - 1)), np.zeros(len(starts) - 1)
    common, similarity = np.zeros(len(ends) - 1, np.int32), np.zeros(len(ends) - 1)
    chosen = np.empty(len(ends), np.uint32)
    for patient in range(len(total)):
        count, row = 0, votes[patient]
        for entry in range(starts[patient], starts[patient + 1]):
            for place in range(firsts[codes[entry]], firsts[codes[entry] + 1]):
                voter = who[place]
                common[voter] += 1
                similarity[voter] += values[entry] * theirs[place]
                chosen[count] = voter
                count += common[voter] == shared
        for voter in chosen[:count]:
            weight = similarity[voter]
            total[patient] += weight
            for place in range(ends[voter], ends[voter + 1]):
                row[voted[place]] += weight
        common[:], similarity[:] = 0, 0
    return votes, total


def icare(
    lesson: Patients, votes: str = "record", significance: float = 0.05, max_patients: int = 20_000
) -> Scorer:
    """The highest of CARE's scores within the carriers of each of the patient's codes.

    A group speaks for a code only if a two-sided z-test tells its rate from that of everyone.
    The rates are of all training patients, and the similarities of at most so many `max_patients`.
    """
    known, critical = lesson.once(_Voters, votes), NormalDist().inv_cdf(1 - significance / 2)
    groups, everyone = known.has.tocsc(), known.has.shape[0]
    sizes, counts = np.maximum(groups.sum(axis=0), 1)[:, None], (groups.T @ known.votes).toarray()
    rates, pooled = counts / sizes, (counts + everyone * known.rates) / (sizes + everyone)
    spread = np.sqrt(pooled * (1 - pooled) * (1 / sizes + 1 / everyone))
    speaks = (np.abs(rates - known.rates) > critical * spread) & (counts > 0)
    drawn = _drawn(lesson, max_patients)
    groups, units, ballots = known.has[drawn].tocsc(), known.vectors[drawn], known.votes[drawn]

    def scores(patients: Histories) -> Floats:
        has = indicators(patients)
        own, askers, best = known.unit(has), has.tocsc(), np.tile(known.rates, (len(patients), 1))
        for code in np.flatnonzero(speaks.any(axis=1) & (np.diff(askers.indptr) > 0)):
            rows, members = (
                m.indices[m.indptr[code] : m.indptr[code + 1]] for m in (askers, groups)
            )
            about, vectors, asking = np.flatnonzero(speaks[code]), units[members], own[rows]
            passed = (vectors.T @ ballots[members][:, about]).toarray()
            found = _raised(rates[code, about], asking @ passed, asking @ vectors.sum(axis=0))
            cells = np.ix_(rows, about)
            best[cells] = np.maximum(best[cells], found)
        return best

    return scores
