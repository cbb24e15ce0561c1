"""Grow a module from a seed gene, in several networks at once."""

from collections.abc import Iterable, Iterator, Sequence

import numba
import numpy as np
from scipy import sparse

from cohortgraph.arrays import Array, Floats, Integers

CANDIDATES = 100
LEAST_GAIN = 0.001  # in entropy; modularity need only rise


def grown_modules(
    networks: Sequence[sparse.csr_array], seeds: Iterable[int], most: int, by_entropy: bool
) -> Iterator[Integers]:
    """Each starts from a seed and its two strongest neighbours that no earlier start took."""
    union = sparse.csr_array(sum(networks))
    rows = np.repeat(np.arange(union.shape[0]), np.diff(union.indptr))
    starts, heads = union.indptr.astype(np.int64), union.indices.astype(np.int64)
    weights = np.column_stack([each[rows, heads] if len(rows) else [] for each in networks])
    strength = np.column_stack([each.sum(axis=1) for each in networks])
    totals = np.maximum(strength.sum(axis=0), 1e-300)
    taken = np.zeros(len(strength), bool)
    for seed in seeds:
        own = slice(starts[seed], starts[seed + 1])
        partners = heads[own][np.argsort(-union.data[own], kind="stable")]
        if len(partners := partners[~taken[partners]][:2]) == 2:
            taken[partners] = True
            members = np.zeros(max(most, 3), np.int64)
            members[:3] = seed, *partners
            size = _grow(starts, heads, weights, strength, totals, members, by_entropy)
            yield np.sort(members[:size])


def entropy(network: sparse.csr_array, members: Integers) -> float:
    """The members' mean cost: 0 if all their weight stays inside, and 2 if none does."""
    strengths = (network @ np.ones(network.shape[0]))[members]
    return float(np.mean(list(map(_cost, weight_inside(network, members), strengths))))


def weight_inside(network: sparse.csr_array, members: Integers) -> Floats:
    """Each member's summed edges to the others."""
    return (network @ np.bincount(members, np.ones(len(members)), network.shape[0]))[members]


@numba.njit(cache=True)
def _cost(inside: float, strength: float) -> float:
    if inside <= 0:
        return 2.0
    share = inside / strength
    if share >= 1:
        return 0.0
    bits = -share * np.log2(share) - (1 - share) * np.log2(1 - share)
    return bits if share >= 0.5 else 2 - bits


@numba.njit(cache=True)
def _grow(
    starts: Array,
    heads: Array,
    weights: Floats,
    strength: Floats,
    totals: Floats,
    members: Array,
    by_entropy: bool,
) -> int:
    """Add the best-linked candidate that gains most, while it gains in every network.

    The cost is the members' summed entropy, or minus the module's modularity; a gain lowers its
    mean over the members.
    """
    genes, networks = strength.shape
    inside, link = np.zeros((genes, networks)), np.zeros(genes)
    is_member, frontier, reached = np.zeros(genes, np.bool_), np.empty(genes, np.int64), 0
    volume, cost = np.zeros(networks), np.zeros(networks)
    for size in range(1, len(members) + 1):
        newest = members[size - 1]
        is_member[newest] = True
        for edge in range(starts[newest], starts[newest + 1]):
            gene = heads[edge]
            place = reached
            if link[gene] == 0:
                reached += 1
            else:
                place = 0
                while frontier[place] != gene:
                    place += 1
            for each in range(networks):
                inside[gene, each] += weights[edge, each]
                link[gene] += weights[edge, each]
            while place and link[frontier[place - 1]] < link[gene]:  # keeps it sorted by link
                frontier[place] = frontier[place - 1]
                place -= 1
            frontier[place] = gene
        for each in range(networks):
            volume[each] += strength[newest, each]
            cost[each] = 0
            for gene in members[:size]:
                held, full = inside[gene, each], strength[gene, each]
                cost[each] += _cost(held, full) if by_entropy else -held
            if not by_entropy:
                cost[each] = (cost[each] + volume[each] ** 2 / totals[each]) / totals[each]
        if size < 3 or size == len(members):
            continue
        best, chosen, chosen_least, tried = -np.inf, -1, 0.0, 0
        for gene in frontier[:reached]:
            if is_member[gene] or tried == CANDIDATES:
                continue
            tried += 1
            total, least = 0.0, np.inf
            for each in range(networks):
                own, whole = strength[gene, each], totals[each]
                if by_entropy:
                    after = cost[each] + _cost(inside[gene, each], own)
                    for edge in range(starts[gene], starts[gene + 1]):
                        other = heads[edge]
                        if is_member[other] and weights[edge, each] > 0:
                            held, full = inside[other, each], strength[other, each]
                            after += _cost(held + weights[edge, each], full) - _cost(held, full)
                else:
                    expected = own * (2 * volume[each] + own) / whole
                    after = cost[each] - (2 * inside[gene, each] - expected) / whole
                gain = cost[each] / size - after / (size + 1) - LEAST_GAIN * by_entropy
                total, least = total + gain, min(least, gain)
            if total > best:
                best, chosen, chosen_least = total, gene, least
        if chosen_least <= 0:
            return size
        members[size] = chosen
    return len(members)
