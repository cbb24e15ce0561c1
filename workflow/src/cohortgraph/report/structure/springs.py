"""Networks as psychometric papers draw them: on springs, with rings for predictability."""

from collections import Counter
from collections.abc import Mapping
from itertools import takewhile
from string import digits

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Wedge

from cohortgraph.arrays import Floats
from cohortgraph.report.drawing import text
from cohortgraph.report.drawing.marks import dot, segments
from cohortgraph.report.drawing.picture import COLUMN, GAP
from cohortgraph.report.drawing.text import SMALL
from cohortgraph.report.palette import BLACK, BLUE, COLOURS, DARK, GREY, RED

SIDE = COLUMN - 2 * GAP
MOST_NAMED = 48  # nodes; more leave no room for a number within them
FILLS = (*COLOURS[2:], *COLOURS[:2])  # the edges' colours come last
WIDTHS = 10  # of edges; those of one width and sign are a single path
WIDEST_EDGE = 0.6  # as a share of a node's radius


def node_radius(count: int) -> float:
    """In a layout that runs from -1 to 1."""
    return min(0.15, 0.5 / count**0.5)


def shared_layout(edges: pd.DataFrame, nodes: list[str]) -> pd.DataFrame:
    """Springs as strong as the mean size of each edge, with every network on its own scale."""
    sizes = edges["weight"].abs()
    sizes /= sizes.groupby([edges["network"], edges["group"]]).transform("max").replace(0, 1)
    means = sizes.groupby([edges["node"], edges["other"]], sort=False).mean()
    graph = nx.empty_graph(nodes)
    slack = 0.1 / len(nodes)  # keeps a node with no edges from drifting far off
    graph.add_weighted_edges_from((*pair, size + slack) for pair, size in means.items())
    layout = nx.spring_layout(graph, iterations=500, seed=1)
    places = np.array([layout[node] for node in nodes])
    return pd.DataFrame(_apart(places, 2.8 * node_radius(len(nodes))), nodes)


def _apart(places: Floats, gap: float) -> Floats:
    """Fill the square, and push nodes apart until none is within `gap` of another."""
    places = 2 * (places - places.min(axis=0)) / np.ptp(places, axis=0) - 1
    for _ in range(200):
        steps = places[:, None] - places
        distances = np.maximum(np.linalg.norm(steps, axis=2, keepdims=True), 1e-9)
        pushes = steps / distances * np.maximum(gap - distances, 0)
        places = np.clip(places + 0.3 * pushes.sum(axis=1), -1, 1)
    return places


def fills_for(communities: pd.Series, kept: Mapping[str, str]) -> dict[str, str]:
    """Those in `kept` keep theirs. A lone node gets none, nor does a community past the palette."""
    names = communities[communities.duplicated(keep=False)].unique()
    fills = dict(zip(dict.fromkeys([*kept, *names]), FILLS, strict=False))
    return {name: fills[name] for name in names if name in fills}


def named_like(communities: pd.Series, others: pd.Series) -> pd.Series:
    """Rename each community as the one of `others` that it overlaps most, while names last."""
    names: dict[str, str] = {}
    for (own, other), _ in Counter(zip(communities, others, strict=True)).most_common():
        if own not in names and other not in names.values():
            names[own] = other
    return communities.map(names).fillna("new " + communities)


def _radius(count: int) -> float:
    """In points."""
    return SIDE / 2 * node_radius(count) / (1 + node_radius(count))


def node_marks(nodes: list[str]) -> dict[str, str]:
    """What each node says: its name if all fit, or that without their common start, or a number."""
    if len(nodes) > MOST_NAMED:
        return {}
    letters = takewhile(lambda each: len(set(each)) == 1, zip(*nodes, strict=False))
    start = "".join(each[0] for each in letters).rstrip(digits)
    for marks in (nodes, [node.removeprefix(start) for node in nodes]):
        if all(0 < text.width(mark, SMALL) <= 1.6 * _radius(len(nodes)) for mark in marks):
            return dict(zip(nodes, marks, strict=True))
    return {node: str(number) for number, node in enumerate(nodes, 1)}


def draw_springs(
    panel: Axes,
    layout: pd.DataFrame,
    edges: pd.DataFrame,
    nodes: pd.DataFrame,
    fills: Mapping[str, str],
    largest: float,
) -> None:
    """An edge of the size `largest` is widest. Each node says its `mark`."""
    radius, points = node_radius(len(layout)), _radius(len(layout))
    edges = edges[edges["weight"] != 0]
    shares = np.ceil(WIDTHS * edges["weight"].abs() / largest) / WIDTHS
    for (share, is_positive), own in edges.groupby([shares, edges["weight"] > 0]):
        segments(
            panel,
            np.stack([layout.loc[own[end]] for end in ("node", "other")], axis=1),
            color=BLUE if is_positive else RED,
            linestyle="-" if is_positive else (0, (3, 1)),
            alpha=0.15 + 0.85 * share,
            linewidth=WIDEST_EDGE * points * share,
            zorder=0,
        )
    places = layout.loc[nodes["node"]].to_numpy()
    panel.plot(*places.T, **dot("white", size=2 * points, mec=GREY, mew=0.4, clip_on=False))
    rings = [
        Wedge(place, radius, 90 - 360 * share, 90)
        for place, share in zip(places, nodes["predictability"], strict=True)
        if share > 0
    ]
    panel.add_collection(PatchCollection(rings, fc=GREY, lw=0, zorder=3), autolim=False)
    colours = np.array([fills.get(community, "white") for community in nodes["community"]])
    for colour in dict.fromkeys(colours):
        centres = places[colours == colour].T
        panel.plot(*centres, **dot(colour, size=1.6 * points, mec="white", mew=0.5, zorder=4))
    for mark, (x, y), colour in zip(nodes["mark"], places, colours, strict=True):
        ink = "white" if colour in DARK else BLACK
        panel.text(x, y, mark, ha="center", va="center_baseline", size=SMALL, c=ink, zorder=5)
    panel.set(xlim=(-1 - radius, 1 + radius), ylim=(-1 - radius, 1 + radius))
    panel.set_axis_off()
