"""The triangulated maximally filtered graph (Massara, Di Matteo and Aste 2016)."""

from itertools import combinations

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats, Integers


def tmfg_cliques(sizes: Floats) -> Integers:
    """Its cliques in the order of their making, from sizes of weights with a zero diagonal.

    From the second row on, the last node is new and the others are the face that it went into.
    Up to four nodes make one clique.
    """
    if (nodes := len(sizes)) <= 4:
        return np.arange(nodes)[None]
    strengths = sizes.sum(axis=1)
    # The authors' programs take the mean with the unit diagonal of a correlation matrix.
    mean = (strengths.sum() + nodes * max(1, sizes.max())) / nodes**2
    first = np.lexsort((-strengths, -(sizes * (sizes > mean)).sum(axis=1)))[:4]
    return _grow(sizes, first)


def within(cliques: Integers, nodes: int) -> Array:
    """Nodes by nodes: which pairs share a clique."""
    linked = np.zeros((nodes, nodes), bool)
    for one, other in combinations(cliques.T, 2):
        linked[one, other] = linked[other, one] = True
    return linked


@numba.njit(cache=True)
def _grow(sizes: Floats, first: Integers) -> Integers:
    """A face's gain only falls as nodes are placed, so it is renewed only when it leads."""
    nodes = len(sizes)
    cliques, faces = np.empty((nodes - 3, 4), np.intp), np.empty((2 * nodes - 4, 3), np.intp)
    gains, wanted = np.full(len(faces), np.inf), np.full(len(faces), first[0])
    barred, sums = np.zeros(nodes), np.empty(nodes)
    for corner in range(4):
        cliques[0, corner], barred[first[corner]] = first[corner], -np.inf
        for side in range(3):
            faces[corner, side] = first[(corner + side) % 4]
    for made in range(1, nodes - 3):
        count = 2 * made + 2
        face = _leader(gains, count)
        while barred[wanted[face]]:
            a, b, c = sizes[faces[face, 0]], sizes[faces[face, 1]], sizes[faces[face, 2]]
            for node in range(nodes):
                sums[node] = a[node] + b[node] + c[node] + barred[node]
            wanted[face] = _leader(sums, nodes)
            gains[face] = sums[wanted[face]]
            face = _leader(gains, count)
        new = cliques[made, 3] = wanted[face]
        barred[new] = -np.inf
        for side in range(3):
            cliques[made, side] = faces[face, side]
        for side, place in enumerate((face, count, count + 1)):
            for corner in range(3):
                faces[place, corner] = new if corner == side else cliques[made, corner]
            gains[place], wanted[place] = np.inf, new
    return cliques


@numba.njit(cache=True)
def _leader(values: Floats, count: int) -> int:
    """The first of the largest, which is not negative. As integers, they compare many at a time."""
    bits, top, first = values.view(np.int64), 0, count
    for place in range(count):
        top = max(top, bits[place])
    for place in range(count):
        first = min(first, place if bits[place] == top else count)
    return first
