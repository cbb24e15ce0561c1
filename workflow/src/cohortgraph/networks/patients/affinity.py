"""Each patient's nearest neighbours, and the kernel that their distances scale."""

import numpy as np
import scipy

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import InputError

CELLS_AT_ONCE = 1 << 16
EPSILON = float(np.finfo(float).eps)


def require_neighbours(neighbours: int, patients: int) -> None:
    if neighbours >= patients:
        raise InputError(
            f"`neighbours` is {neighbours}, but there are only {patients} patients to learn from, "
            f"so each has at most {patients - 1}. Lower it; {max(patients // 6, 1)} would be usual."
        )


def neighbour_radii(distances: Floats, neighbours: int, own: bool) -> Floats:
    """Each row's mean distance to its nearest columns. With `own`, the nearest is itself."""
    require_neighbours(neighbours, distances.shape[1])
    radii, count = np.empty(len(distances)), neighbours + own
    for block in row_blocks(distances):
        nearest = np.partition(distances[block], count - 1, axis=1)[:, :count]
        known = (~np.isnan(nearest)).sum(axis=1) - own
        radii[block] = ratio(np.nansum(nearest, axis=1), known)
    return radii


def scaled_exponential(
    distances: Floats, row_radii: Floats, column_radii: Floats, width: float = 0.5
) -> Floats:
    """Turn distances into affinities, in place."""
    for block in row_blocks(distances):
        own = distances[block]
        scale = np.maximum((row_radii[block, None] + column_radii + own) * (width / 3), EPSILON)
        own[:] = np.exp(-0.5 * np.square(own / scale)) / (scale * np.sqrt(2 * np.pi))
    return distances


def nearest_shares(affinities: Floats, neighbours: int) -> Floats:
    """Each row's largest entries, scaled to sum to one. NaN is no neighbour.

    Those tied for the last places share them, so that the order of patients decides nothing.

    >>> nearest_shares(np.array([[4.0, 2, 2, 1]]), 2).round(2).tolist()
    [[0.67, 0.17, 0.17, 0.0]]
    """
    from cohortgraph.networks.patients.kernels import keep_highest

    shares, neighbours = np.fmax(affinities, 0, order="C"), min(neighbours, affinities.shape[1])
    for rows in row_blocks(shares):
        last = np.partition(shares[rows], -neighbours, axis=1)[:, -neighbours].copy()
        keep_highest(shares[rows], last, neighbours)
    return shares


def nearest(affinities: Floats, neighbours: int) -> "scipy.sparse.csr_array":
    """`nearest_shares`, without ever holding them densely."""
    (count, size), cells = affinities.shape, [np.empty(0, int)]
    weights: list[Floats] = [np.empty(0)]
    for rows in row_blocks(affinities):
        kept = np.flatnonzero((shares := nearest_shares(affinities[rows], neighbours)) > 0)
        cells.append(kept + rows.start * size)
        weights.append(shares.take(kept))
    places = np.concatenate(cells)
    starts = np.searchsorted(places, size * np.arange(count + 1))
    return scipy.sparse.csr_array((np.concatenate(weights), places % size, starts), (count, size))


def among_all(known: Floats, rows: Array, columns: Array) -> Floats:
    """Place the values of those whom two masks mark. The others get NaN."""
    if rows.all() and columns.all():
        return known
    whole = np.full((len(rows), len(columns)), np.nan)
    whole[np.ix_(rows, columns)] = known
    return whole


def row_blocks(matrix: Floats) -> list[slice]:
    """Runs of rows, so that temporary arrays stay small."""
    step = CELLS_AT_ONCE // max(matrix.shape[1], 1) + 1
    return [slice(start, start + step) for start in range(0, len(matrix), step)]


def ratio(top: Floats, bottom: Array) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)
