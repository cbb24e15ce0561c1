"""Networks whose nodes are the time points of one series."""

from typing import Any

import numpy as np

from cohortgraph.arrays import Array
from cohortgraph.errors import require
from cohortgraph.networks.observations import BY_WHERE, MOST_OWN_NODES, in_time_order, one_series
from cohortgraph.networks.series.kernels import link_horizontally, link_naturally


@in_time_order
def visibility_graph(series: Any, node: str | None = None, horizontal: bool = False) -> Array:
    """Link two time points if all between lie strictly below their chord (Lacasa et al. 2008).

    If `horizontal`, they must lie strictly below both (Luque et al. 2009). `series` is one
    series, or a table with the column `node`. A NaN is no node, and nothing sees across it. The
    matrix holds bytes, since it has as many rows as the series.

    >>> visibility_graph([3, 1, 2, 3])[0].tolist()
    [0, 1, 1, 1]
    """
    parts = one_series(series, node)
    points = sum(map(len, parts))
    require(
        points <= MOST_OWN_NODES,
        f"Its {points:,} time points are more than the {MOST_OWN_NODES:,} nodes that a "
        "visibility graph may have. Keep fewer with the layer's `where`.",
    )
    require(
        points > len(parts),
        f"None of its time points directly follows another. Exclude such individuals {BY_WHERE}.",
    )
    link = link_horizontally if horizontal else link_naturally
    links, start = np.zeros((points, points), np.uint8), 0
    for part in parts:
        link(part.copy(), links, start)
        start += len(part)
    return links
