"""Mashup: a few numbers for each node that sum up its walks in several networks (Cho 2016)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Floats
from cohortgraph.errors import InputError
from cohortgraph.graph.diffusion.axes import leading_axes
from cohortgraph.graph.diffusion.operators import Diffusion
from cohortgraph.graph.diffusion.transitions import on_common_nodes
from cohortgraph.limits import require_memory

MOST_FOR_EXACT = 3000  # nodes; beyond, the full decomposition takes many times longer
STARTS_AT_ONCE = 256


def mashup(networks: Sequence[Any], dimensions: int = 100, restart: float = 0.5) -> Any:
    """Nodes by dimensions, from a list of networks: sparse, dense, or frames joined by label.

    With Q the insulated heat that each node gets from each start and R = log(Q + 1 / nodes), it is
    V * l ** (1 / 4) for the leading eigenvectors V and eigenvalues l of the networks' summed R R'.
    Loops are ignored, and a node that a network lacks is isolated there.
    """
    layers, nodes = on_common_nodes(networks)
    count = layers[0].shape[0]
    kind, tolerance = (
        (np.dtype(float), 1e-12) if count <= MOST_FOR_EXACT else (np.dtype("f4"), 1e-5)
    )
    require_memory(
        kind.itemsize * count**2 * len(layers),
        f"Mashup of {len(layers)} networks of {count:,} nodes",
        "Use fewer networks, or fewer nodes.",
    )
    profiles = np.empty((count, len(layers), count), kind)
    for place, arcs in enumerate(layers):
        loopless = arcs - sparse.diags_array(arcs.diagonal())
        walk = Diffusion(loopless, restart=restart, tolerance=tolerance)
        for first in range(0, count, STARTS_AT_ONCE):
            heat = walk(np.eye(count, min(STARTS_AT_ONCE, count - first), -first)).astype(kind)
            profiles[:, place, first : first + STARTS_AT_ONCE] = smoothed_log(heat, count)
    embedding, _ = leading_components(profiles.reshape(count, -1), dimensions)
    return embedding if nodes is None else pd.DataFrame(embedding, nodes)


def smoothed_log(heat: Floats, nodes: int) -> Floats:
    heat += 1 / nodes
    return np.log(heat, out=heat)


def leading_components(profiles: Floats, dimensions: int) -> tuple[Floats, Floats]:
    """Left singular vectors times the roots of their singular values, and those values.

    Each vector's largest entry is positive. Those of a zero singular value are zero.
    """
    if not 1 <= dimensions <= (count := len(profiles)):
        raise InputError(f"`dimensions` is {dimensions}. Choose from 1 to the {count:,} nodes.")
    if count <= MOST_FOR_EXACT:
        vectors, sizes = leading_axes(profiles.T, dimensions)
        missing = (0, dimensions - len(sizes))
        vectors, sizes = np.pad(vectors, ((0, 0), missing)), np.pad(sizes, missing)
    else:
        from sklearn.utils.extmath import randomized_svd

        vectors, sizes, _ = randomized_svd(
            profiles, dimensions, n_oversamples=dimensions // 2 + 10, n_iter=4, random_state=0
        )
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(dimensions)])
    return (vectors * signs * np.sqrt(sizes)).astype(float), sizes.astype(float)
