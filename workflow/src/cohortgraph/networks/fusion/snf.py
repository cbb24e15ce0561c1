"""Similarity network fusion (Wang et al. 2014), by the update rule of SNFtool 2.3.1."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from cohortgraph.arrays import Array, Floats, aligned_zeros
from cohortgraph.errors import InputError
from cohortgraph.limits import require_memory
from cohortgraph.networks.fusion.inputs import aligned, labelled_like
from cohortgraph.networks.fusion.snf_kernels import STEP, WIDTH, mix, spread
from cohortgraph.networks.patients.affinity import nearest


def fuse(affinities: Any, neighbours: int = 20, rounds: int = 20) -> Any:
    """One network from several between the same patients.

    `affinities` is a list or a dictionary of square matrices without negative or missing values:
    arrays in one order, or data frames, which are joined by id. Their diagonals are ignored. A
    patient counts among their own `neighbours`. The result is symmetric, with 1/2 on the diagonal.

    >>> pair = [[0, 9, 1], [9, 0, 1], [1, 1, 0]]
    >>> fuse([pair, pair], neighbours=2, rounds=1)[0].round(2).tolist()
    [0.5, 0.31, 0.22]
    """
    networks, ids = aligned(affinities)
    size = len(next(iter(networks.values())))
    if not 2 <= neighbours < size:
        raise InputError(
            f"`neighbours` is {neighbours}, and there are {size:,} patients. Choose at least 2, "
            f"and fewer than the patients: about a tenth of them is usual."
        )
    if rounds < 0:
        raise InputError(f"`rounds` is {rounds}. It cannot be negative.")
    for name, network in networks.items():
        if (gaps := np.isnan(network.sum(axis=1))).any():
            row = np.isnan(network).sum(axis=1).argmax() if gaps.all() else gaps.argmax()
            who = f"row {row + 1}" if ids is None else repr(ids[row])
            raise InputError(
                f"{name} lacks values for {who}. SNF needs every patient in every network. Leave "
                "such patients out, or fuse by NEMO, which takes them."
            )
    require_memory(
        8 * size**2 * (2 * len(networks) + 1),
        f"Fusing {len(networks)} networks of {size:,} patients",
        "Find subtypes in a random part of the patients, and assign the others to them.",
    )
    given = list(networks.values())
    mean = _diffused(given, neighbours, rounds) if len(given) > 1 else given[0]
    fused = np.empty((size, size))
    for rows, block in _normalised(mean):
        fused[rows] = block
    return labelled_like(fused, ids)


def _diffused(networks: Sequence[Floats], neighbours: int, rounds: int) -> Floats:
    size = len(networks[0])
    count = -(-size // WIDTH)
    layers = aligned_zeros(len(networks), count, count * WIDTH, WIDTH)
    walks = []
    for network, panels in zip(networks, layers, strict=True):
        local = []
        for (_, block), panel in zip(_normalised(network), panels, strict=True):
            panel[:size, : len(block)] = block.T
            local.append(nearest(block, neighbours))
        walks.append(_in_steps(sparse.vstack(local, format="csr"), count * WIDTH))
    scratch, total = aligned_zeros(2, count * WIDTH, WIDTH), aligned_zeros(WIDTH, WIDTH)
    scales = np.full((len(networks), count * WIDTH), 0.5)
    for _ in range(rounds):
        mix(layers, scales, total, 1.0)
        for walk, panels, sums in zip(walks, layers, scales, strict=True):
            spread(*walk, panels, scratch, sums)
        np.divide(0.25, scales, out=scales, where=scales > 0)
    mix(layers, scales, total, 0.0)
    return np.hstack(layers[0])[:size, :size]


def _normalised(network: Floats) -> Iterator[tuple[slice, Floats]]:
    """In blocks of rows: half of each row on the diagonal, averaged with the transpose."""
    blocks = [slice(start, start + WIDTH) for start in range(0, len(network), WIDTH)]
    sums = np.empty(len(network))
    for rows in blocks:
        others = network[rows].copy()
        np.fill_diagonal(others[:, rows], 0)
        sums[rows] = 4 * others.sum(axis=1)
    sums[sums == 0] = 1
    for rows in blocks:
        with np.errstate(over="ignore"):  # only on the diagonal
            block = network[rows] / sums[rows, None] + network[:, rows].T / sums
        np.fill_diagonal(block[:, rows], 0.5)
        yield rows, block


def _in_steps(matrix: sparse.csr_array, rows: int) -> tuple[Array, Array, Floats]:
    """A sparse matrix with STEP terms a line, and where each row's lines start."""
    terms = np.zeros(rows, dtype=int)
    terms[: matrix.shape[0]] = np.diff(matrix.indptr)
    starts = np.r_[0, (-(-terms // STEP)).cumsum()]
    places = np.arange(matrix.nnz) + np.repeat(STEP * starts[:-1] - terms.cumsum() + terms, terms)
    columns, weights = np.zeros((starts[-1], STEP), np.uint32), np.zeros((starts[-1], STEP))
    columns.flat[places], weights.flat[places] = matrix.indices, matrix.data
    return starts, columns, weights
