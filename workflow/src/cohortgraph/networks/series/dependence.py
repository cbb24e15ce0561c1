"""Dependence of any shape: mutual information and the generalised measure of association."""

import numba
import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import require
from cohortgraph.networks.observations import TOO_FEW, estimator, not_for_single_samples

MOST_BINS = 100
NO_INFORMATION = 1e-12  # less is rounding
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
    ranks = pd.DataFrame(observations).rank().to_numpy()
    codes = (2 * ranks.T - 1).astype(np.intp) * bins // (2 * rows)
    information = _information(np.ascontiguousarray(codes, np.uint8), bins)
    if correct_bias:
        filled = np.zeros((len(codes), bins), bool)
        np.put_along_axis(filled, codes, True, axis=1)
        freedom = filled.sum(axis=1) - 1
        information -= np.outer(freedom, freedom) / (2 * rows)
    return information


@estimator
def generalised_association(observations: Floats) -> Floats:
    """Whether observations that are nearest in one variable are also near in the other.

    The area under the distribution of the neighbour's rank, averaged over
    both directions and over ties: about 0.5 if independent, and 1 if one is linear in the other.
    """
    rows, values = len(observations), np.ascontiguousarray(observations.T)
    order = np.argsort(values, axis=1)
    ranks = _neighbour_ranks(np.sort(values, axis=1), order, np.argsort(order, axis=1)) / rows
    return (rows - (ranks + ranks.T) / 2) / (rows - 1)


@numba.njit(cache=True)
def _information(codes: Array, bins: int) -> Floats:
    nodes, rows = codes.shape
    shares = np.arange(rows + 1) / rows
    terms = -shares * np.log(np.maximum(shares, 1 / rows))
    counts, entropy = np.zeros(bins * bins, np.uint32), np.zeros((nodes, nodes))
    for i in range(nodes):
        offsets = codes[i].astype(np.uint32) * np.uint32(bins)
        for j in range(i + 1):
            for row in range(rows):
                counts[offsets[row] + codes[j, row]] += np.uint32(1)
            joint = 0.0
            for cell in range(len(counts)):
                joint += terms[counts[cell]]
                counts[cell] = 0
            entropy[i, j] = entropy[j, i] = joint
    own = np.diag(entropy)
    information = own.reshape(-1, 1) + own - entropy
    return np.where(information > NO_INFORMATION, information, 0)


@numba.njit(cache=True)
def _neighbour_ranks(ordered: Floats, order: Integers, places: Integers) -> Floats:
    """Row i, column j: the summed rank in j of each observation's nearest neighbour in i."""
    nodes, rows = ordered.shape
    totals, ranks = np.zeros((nodes, nodes)), np.zeros((rows, nodes), np.float32)
    nearest = np.empty((nodes, 2), np.intp)
    for row in range(rows):
        for node in range(nodes):
            values, place = ordered[node], places[node, row]
            tie = TIED * max(abs(values[0]), abs(values[-1]))
            low = high = place  # the range that has been ranked grows by a group of ties a time
            while high - low < rows - 1:
                below = values[place] - values[low - 1] if low else np.inf
                above = values[high + 1] - values[place] if high < rows - 1 else np.inf
                reach, start, stop = min(below, above) + tie, low, high
                while start and values[place] - values[start - 1] <= reach:
                    start -= 1
                while stop < rows - 1 and values[stop + 1] - values[place] <= reach:
                    stop += 1
                rank = (high - low + 1 + stop - start) / 2
                for other in range(start, low):
                    ranks[order[node, other], node] = rank
                for other in range(high + 1, stop + 1):
                    ranks[order[node, other], node] = rank
                if low == high:
                    nearest[node, 0], nearest[node, 1] = start, stop
                low, high = start, stop
        ranks[row] = 0
        for node in range(nodes):
            start, stop = nearest[node, 0], nearest[node, 1]
            share = 1 / (stop - start)
            for neighbour in order[node, start : stop + 1]:
                for other in range(nodes):
                    totals[node, other] += share * ranks[neighbour, other]
    return totals
