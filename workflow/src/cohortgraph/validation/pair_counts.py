"""Count concordant pairs under many weightings at once, without listing the pairs."""

import numpy as np
from numba import njit

from cohortgraph.arrays import Array, Floats, Integers


@njit(cache=True)
def weighted_pairs(times: Floats, events: Array, ranks: Integers, weights: Floats) -> Floats:
    """The weight of the concordant and of the comparable pairs, for each column of `weights`.

    Individuals come latest first, and `ranks` of their scores start at one. A Fenwick tree over
    the ranks sums the weight of those who outlive the individual at hand.
    """
    count, width = weights.shape
    tree, pairs, outliving = np.zeros((count + 1, width)), np.zeros((2, width)), np.zeros(width)
    entered = 0
    for own in range(count):
        if not events[own]:
            continue
        while times[entered] > times[own] or not events[entered]:
            node = ranks[entered]
            while node <= count:
                for draw in range(width):
                    tree[node, draw] += weights[entered, draw]
                node += node & -node
            for draw in range(width):
                outliving[draw] += weights[entered, draw]
            entered += 1
        for node in (ranks[own], ranks[own] - 1):  # so that a tied score counts half
            while node > 0:
                for draw in range(width):
                    pairs[0, draw] += tree[node, draw] * weights[own, draw] / 2
                node -= node & -node
        for draw in range(width):
            pairs[1, draw] += outliving[draw] * weights[own, draw]
    return pairs
