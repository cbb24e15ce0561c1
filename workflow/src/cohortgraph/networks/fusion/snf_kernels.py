"""One round of similarity network fusion, in place.

A matrix is held as panels of WIDTH columns, `panels[t, i, b] = matrix[i, t * WIDTH + b]`, padded
with zeros. A sparse matrix times one panel then reads nothing that is not in the cache.
"""

import numba
import numpy as np

from cohortgraph.arrays import Floats, Integers

WIDTH = 32
STEP = 5  # neighbours that are added in one sweep over a panel's row
kernel = numba.njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")


@kernel
def _multiply(
    starts: Integers, columns: Integers, weights: Floats, panel: Floats, out: Floats, first: int
) -> None:
    """Rows from `first` on of a sparse matrix times a panel. Each has a multiple of STEP terms."""
    for i in range(first, len(out)):
        for b in range(WIDTH):
            out[i, b] = 0
        for k in range(starts[i], starts[i + 1]):
            c, w = columns[k], weights[k]
            c0, c1, c2, c3, c4 = c[0], c[1], c[2], c[3], c[4]
            w0, w1, w2, w3, w4 = w[0], w[1], w[2], w[3], w[4]
            for b in range(panel.shape[1]):
                out[i, b] += (
                    w0 * panel[c0, b]
                    + w1 * panel[c1, b]
                    + w2 * panel[c2, b]
                    + w3 * panel[c3, b]
                    + w4 * panel[c4, b]
                )


@kernel
def spread(
    starts: Integers,
    columns: Integers,
    weights: Floats,
    panels: Floats,
    scratch: Floats,
    sums: Floats,
) -> None:
    """Replace a symmetric M by the upper tiles of S M S'. `sums` gets its rows' other entries."""
    turned, product = scratch[0], scratch[1]
    for t in range(len(panels)):
        for i in range(len(turned)):
            for b in range(WIDTH):
                turned[i, b] = panels[t, i, b]
        _multiply(
            starts, columns, weights, turned, panels[t], np.int64(0)
        )  # a literal compiles anew
    for i in range(len(sums)):
        sums[i] = 0
    for t in range(len(panels)):
        top = t * WIDTH
        for s in range(len(panels)):
            _turn(panels[s, top:], turned[s * WIDTH :])
        _multiply(starts, columns, weights, turned, product, top)
        for b in range(WIDTH):
            product[top + b, b] = 0
        for s in range(t, len(panels)):
            tile = panels[s, top:]
            _turn(product[s * WIDTH :], tile)
            _add_rows(tile, sums[s * WIDTH :])
            if s > t:
                _add_rows(product[s * WIDTH :], sums[top:])


@kernel
def _turn(tile: Floats, out: Floats) -> None:
    for b in range(WIDTH):
        for c in range(WIDTH):
            out[b, c] = tile[c, b]


@kernel
def _add_rows(tile: Floats, sums: Floats) -> None:
    for b in range(WIDTH):
        for c in range(tile.shape[1]):
            sums[c] += tile[b, c]


@kernel
def mix(layers: Floats, scales: Floats, total: Floats, left_out: float) -> None:
    """Normalise each layer's upper tiles, and make the whole layer the mean of the others.

    An entry is multiplied by its row's scale plus its column's. With `left_out` 0 instead of 1,
    each layer becomes the mean of all.
    """
    share = 1 / (len(layers) - left_out)
    for s in range(layers.shape[1]):
        for t in range(s + 1):
            for b in range(WIDTH):
                for c in range(WIDTH):
                    total[b, c] = 0
            for v in range(len(layers)):
                tile, across = layers[v, s, t * WIDTH :], scales[v, s * WIDTH :]
                for b in range(WIDTH):
                    down = scales[v, t * WIDTH + b]
                    for c in range(tile.shape[1]):
                        tile[b, c] *= down + across[c]
                    if s == t:
                        tile[b, b] = 0.5
                    for c in range(tile.shape[1]):
                        total[b, c] += tile[b, c]
            for v in range(len(layers)):
                tile = layers[v, s, t * WIDTH :]
                for b in range(WIDTH):
                    for c in range(tile.shape[1]):
                        tile[b, c] = (total[b, c] - left_out * tile[b, c]) * share
                if s > t:
                    _turn(tile, layers[v, t, s * WIDTH :])
