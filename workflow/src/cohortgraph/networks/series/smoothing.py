"""Correlations after each node is mixed with its neighbours in space."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from cohortgraph.arrays import Floats
from cohortgraph.errors import listing, require
from cohortgraph.networks.correlation import pearson
from cohortgraph.networks.observations import (
    labelled,
    require_pair,
    usable_part,
    without_loops,
)
from cohortgraph.networks.standardise import z_scores


def smoothed_correlation(
    observations: Any, coordinates: Mapping[str, Sequence[float]] | pd.DataFrame, fwhm: float
) -> Any:
    """Pearson correlations of Gaussian mixtures of the z-scored series.

    `coordinates` holds each node's place by label (for an array, by column number), and `fwhm`
    is the kernel's full width at half maximum in their unit. A constant or empty node adds
    nothing to its neighbours and has NaN edges.
    """
    require(fwhm > 0, f"Found {fwhm} as `fwhm`. Give a width above 0.")
    table = coordinates.T if isinstance(coordinates, pd.DataFrame) else coordinates
    known = {str(node): place for node, place in table.items()}
    nodes = list(map(str, pd.DataFrame(observations).columns))
    lacking = [node for node in nodes if node not in known]
    require(
        not lacking,
        f"`coordinates` lacks {listing(lacking, 4)}; it has {listing(known, 4)}. Add them, or "
        "leave those nodes out with the layer's `columns`.",
    )
    places = np.array([known[node] for node in nodes], dtype=float)
    require(np.isfinite(places).all(), "`coordinates` has missing values. Fill them in.")
    return _smoothed(observations, places / fwhm)


@labelled
def _smoothed(observations: Floats, places: Floats) -> Floats:
    require_pair(observations)
    part, usable = usable_part(observations)
    squares = cdist(places[usable], places[usable], "sqeuclidean")
    return without_loops(lambda: pearson(z_scores(part) @ np.exp2(-4 * squares)), usable)
