"""Similarity under dynamic time warping, between nodes or between the segments of one series."""

from typing import Any

import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.errors import require
from cohortgraph.networks.observations import (
    MOST_OWN_NODES,
    TOO_FEW,
    in_time_order,
    one_series,
    series_estimator,
)
from cohortgraph.networks.series.kernels import warping_costs
from cohortgraph.networks.standardise import z_scores


@series_estimator
def dynamic_time_warping(parts: list[Floats], max_shift: int | None = None) -> Floats:
    """1 / (1 + d), where d is the root mean square difference of two z-scored, warped series.

    No time point is matched across a gap, or to one more than `max_shift` steps away.
    """
    return _similarities(_z_scored(parts), max_shift)


@in_time_order
def segment_warping(
    series: Any, length: int, node: str | None = None, max_shift: int | None = None
) -> Floats:
    """The same between the consecutive segments of `length` time points of one series.

    `series` is one series, or a table with the column `node`; it is z-scored as a whole. What is
    left over before a gap or the end is not used.
    """
    require(length >= 2, f"Found the segment length {length}. Give 2 or more.")
    parts = _z_scored(one_series(series, node))
    segments = np.vstack(
        [part[: len(part) - len(part) % length].reshape(-1, length) for part in parts]
    )
    require(
        len(segments) >= 3,
        f"It has {len(segments)} segments of {length} time points without a gap, and a network "
        f"needs at least 3. Shorten `length`. {TOO_FEW}",
    )
    require(
        len(segments) <= MOST_OWN_NODES,
        f"Its {len(segments):,} segments are more than the {MOST_OWN_NODES:,} nodes that this "
        "network may have. Raise `length`.",
    )
    return _similarities([segments.T], max_shift)


def _z_scored(parts: list[Floats]) -> list[Floats]:
    return np.split(z_scores(np.concatenate(parts)), np.cumsum(list(map(len, parts)))[:-1])


def _similarities(parts: list[Floats], max_shift: int | None) -> Floats:
    require(max_shift is None or max_shift >= 0, "Give a `max_shift` of 0 or more.")
    nodes, points = parts[0].shape[1], sum(map(len, parts))
    first, second = map(np.ascontiguousarray, np.triu_indices(nodes, 1))
    shift = points if max_shift is None else min(max_shift, points)
    costs = sum(warping_costs(np.ascontiguousarray(part), first, second, shift) for part in parts)
    network = np.zeros((nodes, nodes))
    network[first, second] = network[second, first] = 1 / (1 + np.sqrt(costs / points))
    return network
