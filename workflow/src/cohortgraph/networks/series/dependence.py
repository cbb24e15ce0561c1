"""Dependence of any shape: mutual information and the generalised measure of association."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import require
from cohortgraph.networks.observations import TOO_FEW, estimator, not_for_single_samples
from cohortgraph.networks.standardise import mean_ranks

MOST_BINS = 100
NO_INFORMATION = 1e-12  # less is rounding
ONE = np.uint64(1)  # unsigned indices need no check of their sign
TIED = 1e-14  # distances that differ by less, relative to the values


@not_for_single_samples(
    "cuts its bins anew when someone joins or leaves the group, which would put training and new "
    "individuals on different scales"
)
@estimator
def mutual_information(observations: Floats, bins: int = 4, correct_bias: bool = True) -> Floats:
    """In nats, between variables cut into `bins` of equal frequency. Equal values share a bin.

    Counting overstates it by about (bins - 1)² / 2n. `correct_bias` takes that off, so that short
    series compare with long ones, and unrelated nodes scatter around zero.

    >>> mutual_information([[1, 5], [2, 6], [3, 1], [4, 2]], 2, False).round(3).tolist()
    [[0.0, 0.693], [0.693, 0.0]]
    """
    rows = len(observations)
    require(2 <= bins <= MOST_BINS, f"Found {bins} `bins`. Give 2 to {MOST_BINS}.")
    require(
        rows >= bins**2,
        f"{bins} bins a node need at least {bins**2} complete observations, but it has {rows}. "
        f"Lower `bins`. {TOO_FEW}",
    )
    ranks = mean_ranks(observations)
    codes = ((ranks.T - 0.5) * bins / rows).astype(np.uint8)
    marks = np.packbits(codes[:, None] == np.arange(bins, dtype=np.uint8)[:, None], axis=2)
    words = np.pad(marks, [(0, 0), (0, 0), (0, -marks.shape[2] % 8)]).view(np.uint64)
    entropy = _joint_entropies(np.ascontiguousarray(words.T), rows)
    information = entropy.diagonal()[:, None] + entropy.diagonal() - entropy
    information[information <= NO_INFORMATION] = 0
    if correct_bias:
        freedom = words.any(axis=2).sum(axis=1) - 1
        information -= np.outer(freedom, freedom) / (2 * rows)
    return information


@estimator
def generalised_association(observations: Floats) -> Floats:
    """Whether observations that are nearest in one variable are also near in the other.

    The area under the distribution of the neighbour's rank, averaged over
    both directions and over ties: about 0.5 if independent, and 1 if one is linear in the other.
    """
    rows, values = len(observations), np.ascontiguousarray(observations.T)
    order, ordered = np.argsort(values, axis=1), np.sort(values, axis=1)
    ties = TIED * np.abs(ordered[:, [0, -1]]).max(axis=1)
    distinct = np.diff(ordered).min(axis=1) > 4 * ties
    ordered = np.pad(ordered, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
    ranks = _neighbour_ranks(ordered, order, np.argsort(order, axis=1), ties, distinct) / rows
    return (rows - (ranks + ranks.T) / 2) / (rows - 1)


@intrinsic
def _ones_in(context: Any, word: Any) -> Any:
    return numba.uint64(word), lambda context, builder, signature, given: builder.ctpop(given[0])


@numba.njit(cache=True)
def _joint_entropies(marks: Array, rows: int) -> Floats:
    """`marks` is words by bins by nodes, and has a bit for each observation in the bin."""
    words, bins, nodes = marks.shape
    terms, counts = np.zeros(rows + 1), np.empty(nodes, np.uint64)
    for count in range(1, rows + 1):
        terms[count] = -count / rows * np.log(count / rows)
    entropy = np.zeros((nodes, nodes))
    for i in range(nodes):
        for cell in range(bins * bins):
            counts[: i + 1] = 0
            for word in range(words):
                own, others = marks[word, cell // bins, i], marks[word, cell % bins]
                for j in range(i + 1):
                    counts[j] += _ones_in(own & others[j])
            for j in range(i + 1):
                entropy[i, j] += terms[counts[j]]
        for j in range(i):
            entropy[j, i] = entropy[i, j]
    return entropy


@numba.njit(cache=True)
def _neighbour_ranks(
    ordered: Floats, order: Integers, places: Integers, ties: Floats, distinct: Array
) -> Floats:
    """Row i, column j: the summed rank in j of each observation's nearest neighbour in i.

    Each row of `ordered` has an infinite value added at both ends.
    """
    nodes, rows = order.shape
    totals, ranks = np.zeros((nodes, nodes)), np.zeros((rows, nodes), np.float32)
    nearest, by_place = np.empty((nodes, 2), np.intp), np.zeros(rows + 2, np.float32)
    for row in range(rows):
        for node in range(nodes):
            values, tie, alone = ordered[node], ties[node], distinct[node]
            low = high = np.uint64(places[node, row] + 1)  # the range that has been ranked
            own = values[low]
            while high - low < rows - 1:
                below, above = own - values[low - ONE], values[high + ONE] - own
                if alone and low != high and abs(below - above) > tie:  # with no branch to guess
                    downwards = np.uint64(below < above)
                    low, high = low - downwards, high + ONE - downwards
                    by_place[high - downwards * (high - low)] = np.intp(high - low)
                    continue
                reach, start, stop = min(below, above) + tie, low, high
                while own - values[start - ONE] <= reach:
                    start -= ONE
                while values[stop + ONE] - own <= reach:
                    stop += ONE
                rank = (high - low + ONE + stop - start) / 2
                for place in range(start, low):
                    by_place[place] = rank
                for place in range(high + ONE, stop + ONE):
                    by_place[place] = rank
                if low == high:
                    nearest[node, 0], nearest[node, 1] = start - ONE, stop - ONE
                low, high = start, stop
            for other in range(rows):
                ranks[other, node] = by_place[np.uint64(places[node, other] + 1)]
        ranks[row] = 0
        for node in range(nodes):
            start, stop = nearest[node, 0], nearest[node, 1]
            share = 1 / (stop - start)
            for neighbour in order[node, start : stop + 1]:
                for other in range(nodes):
                    totals[node, other] += share * ranks[neighbour, other]
    return totals
