"""Draw a small network of genes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from cohortgraph.report.drawing import text
from cohortgraph.report.drawing.marks import dot, segments
from cohortgraph.report.drawing.picture import COLUMN, GAP, Picture
from cohortgraph.report.drawing.text import SMALL
from cohortgraph.report.palette import BLACK, GREEN, GREY, INDIGO, PALE, RED, SKY, YELLOW, Look

MOST_GENES, MOST_EDGES, MOST_LABELS = 300, 1500, 40
HEIGHT, LABEL, MARGIN = 220, 56, 24  # points
ROLES = {
    "source": (YELLOW, "^"),
    "target": (GREEN, "v"),
    "source and target": (INDIGO, "D"),
    "altered more often": (RED, "s"),
}
RING = dot(BLACK, markerfacecolor="none", markeredgewidth=0.7)
READING = (
    f"Larger genes rank higher and are named first, as far as there is room. At most "
    f"{MOST_GENES} genes and {MOST_EDGES:,} edges are drawn."
)

Subnetwork = tuple[pd.DataFrame, pd.DataFrame]


def subnetworks(name: str, caption: str, parts: dict[str, Subnetwork]) -> Picture:
    """A panel for each title, from its nodes and edges.

    Nodes have a `gene`, `score`, `role`, `x` and `y`, and a ring if `known`. Edges have a
    `source` and a `target`. Those that are `causal` are arrows, by their `sign`.
    """
    picture, key = Picture(name, f"{caption} {READING}"), dict[str, Look]()
    for title, (nodes, edges) in parts.items():
        nodes = nodes.sort_values("score", ascending=False, kind="stable").head(MOST_GENES)
        panel = picture.panel(title, height=HEIGHT)
        room = np.array([COLUMN - 2 * GAP, HEIGHT])
        panel.set(xlim=(0, room[0]), ylim=(0, room[1]))
        panel.set_axis_off()
        places = nodes.set_index("gene")[["x", "y"]]
        shares = ((places - places.min()) / (places.max() - places.min())).fillna(0.5)
        places = shares * (room - [2 * MARGIN, MARGIN]) + [MARGIN, MARGIN / 3]
        _edges(panel, places, edges)
        key |= _genes(panel, places, nodes)
        _names(panel, places)
    if len(key) > 1:
        picture.key(key)
    return picture


def _edges(panel: Axes, places: pd.DataFrame, edges: pd.DataFrame) -> None:
    ranks = np.array([places.index.get_indexer(edges[end]) for end in ("source", "target")])
    among = np.flatnonzero(ranks.min(axis=0) >= 0)
    shown = among[np.argsort(ranks.max(axis=0)[among], kind="stable")[:MOST_EDGES]]
    ends, edges = places.to_numpy()[ranks.T[shown]], edges.iloc[shown]
    segments(panel, ends, color=PALE, linewidth=0.6 if len(ends) < 300 else 0.3)
    if "causal" in edges:
        causal = edges["causal"].eq(True).to_numpy()
        for (start, stop), sign in zip(ends[causal], edges["sign"][causal], strict=True):
            head = "-[, widthB=0.35, lengthB=0" if sign < 0 else "-|>"
            short = start + 0.7 * (stop - start)  # at the gene, its label would hide the head
            arrow = FancyArrowPatch(start, short, arrowstyle=head, mutation_scale=7, shrinkB=0)
            panel.add_artist(arrow).set(color=GREY, linewidth=0.5, zorder=2)


def _genes(panel: Axes, places: pd.DataFrame, nodes: pd.DataFrame) -> dict[str, Look]:
    """In three sizes. Returns their key."""
    thirds, key = 3 * np.arange(len(nodes)) // len(nodes), {}
    sizes = np.array([7, 5, 3.5]) * min(1, (100 / len(nodes)) ** 0.5)
    kinds = {role: (nodes["role"] == role).to_numpy() for role in sorted(set(nodes["role"]))}
    if "known" in nodes and nodes["known"].any():
        kinds["known"] = nodes["known"].to_numpy()
    for kind, chosen in kinds.items():
        key[kind] = RING if kind == "known" else dot(*ROLES.get(kind, (SKY, "o")), mew=0)
        for third, size in enumerate(sizes + 2.5 * (kind == "known")):
            own = places[chosen & (thirds == third)]
            panel.plot(own["x"], own["y"], **key[kind] | {"markersize": size})
    return key


def _names(panel: Axes, places: pd.DataFrame) -> None:
    """In order, each gene whose name would cover no earlier one."""
    labels = [text.shortened(gene, LABEL, SMALL) for gene in places.index]
    points, widths = places.to_numpy(), np.array([text.width(each, SMALL) for each in labels])
    shown: list[int] = []
    for node in range(len(labels)):
        across, down = np.abs(points[shown] - points[node]).T
        if ((across > (widths[shown] + widths[node]) / 2 + 3) | (down > 1.4 * SMALL)).all():
            shown.append(node)
    behind: dict[str, Any] = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0}
    for node in shown[:MOST_LABELS]:
        x, y = points[node]
        panel.text(x, y + 5, labels[node], size=SMALL, ha="center", bbox=behind)
