"""How often an edge appears in the networks of short windows."""

import numba
import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.errors import require
from cohortgraph.graph.edges import count_at_density, edge_places
from cohortgraph.networks.observations import TOO_FEW, refuse_empty, series_estimator

ROUNDING = 1e-12
BLOCK = 32


@series_estimator
def edge_frequency(
    parts: list[Floats],
    window: int,
    step: int = 1,
    density: float | None = None,
    weight: float | None = None,
    allow_empty: bool = False,
) -> Floats:
    """The share of windows of `window` time points in which each Pearson correlation is kept.

    A window keeps the positive ones among its strongest `density` (with any that tie at the cut),
    or those above `weight`. No window spans a gap; a node that is flat in one has no edge there.
    """
    require((density is None) != (weight is None), "Give either `density` or `weight`.")
    require(
        window >= 3 and step >= 1 and 0 <= (weight or 0) < 1 and 0 <= (density or 0) <= 1,
        "Give a `window` of 3 or more, a `step` of 1 or more, and a threshold from 0 to 1.",
    )
    windows = [
        part[start : start + window]
        for part in map(np.ascontiguousarray, parts)
        for start in range(0, len(part) - window + 1, step)
    ]
    require(
        len(windows) > 1,
        f"It has {len(windows)} windows of {window} time points without a gap, and a frequency "
        f"needs at least 2. Shorten `window` or `step`. {TOO_FEW}",
    )
    nodes = parts[0].shape[1]
    upper = np.flatnonzero(edge_places(nodes))
    kept = int(count_at_density(density or 0, len(upper)))
    require(
        density is None or kept,
        f"A density of {density} keeps none of its {len(upper)} pairs of nodes. Raise it.",
    )
    counts, edges = np.zeros(len(upper), np.int32), np.empty(len(upper))
    for values in windows:
        _correlations(values, edges)
        cut = np.partition(edges, -kept)[-kept] - 2 * ROUNDING if kept else weight
        counts += edges > max(cut or 0, 0) + ROUNDING
    network = np.zeros((nodes, nodes))
    network.flat[upper] = refuse_empty(counts / len(windows), allow_empty, "Lower the threshold")
    return network + network.T


@numba.njit(cache=True, error_model="numpy")
def _correlations(values: Floats, edges: Floats) -> None:
    """Fill in the upper triangle, row by row."""
    points, nodes = values.shape
    centred, means, scales = np.empty((points, nodes)), np.zeros(nodes), np.full(nodes, 1e-300)
    for t in range(points):
        for i in range(nodes):
            centred[t, i] = values[t, i] - values[0, i]  # exactly zero where a node is flat
            means[i] += centred[t, i]
    means /= points
    for t in range(points):
        for i in range(nodes):
            centred[t, i] -= means[i]
            scales[i] += centred[t, i] ** 2
    scales, filled = 1 / np.sqrt(scales), 0
    for first in range(0, nodes, BLOCK):  # so that little of the lower triangle is computed
        rest = np.ascontiguousarray(centred[:, first:])
        products = np.ascontiguousarray(rest[:, :BLOCK]).T @ rest
        for row in range(len(products)):
            i = first + row
            own, others, out = products[row, row + 1 :], scales[i + 1 :], edges[filled:]
            for j in range(len(own)):
                out[j] = own[j] * scales[i] * others[j]
            filled += len(own)
