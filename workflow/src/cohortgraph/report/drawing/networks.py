"""Pictures of networks: every weight as a matrix, and the strongest edges on a circle."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from cohortgraph.analyses.prediction.mean_networks import mean_networks
from cohortgraph.arrays import Integers
from cohortgraph.data.batches import require_same_nodes
from cohortgraph.errors import InputError
from cohortgraph.networks.labelled import Labelled
from cohortgraph.report.drawing import text
from cohortgraph.report.drawing.marks import dot, matrix, signed
from cohortgraph.report.drawing.picture import COLUMN, GAP, Picture, style
from cohortgraph.report.drawing.text import SMALL
from cohortgraph.report.palette import BLUE, GREY, RED

MOST_NODES = 200  # in a matrix
ALL_ON_CIRCLE = 48  # of a larger network, only the nodes with a drawn edge
LABEL = 52  # points
LABEL_RADIUS = 1.06
DIFFERENCE = "Difference in mean weight"


def networks_picture(
    name: str,
    networks: Mapping[str, Labelled],
    edges: int,
    quantity: str = "Weight",
    caption: str = "",
) -> Picture:
    """Two panels for each network, under its title. All share their nodes and colour scale."""
    picture, shown = Picture(name, caption), _heaviest_nodes(list(networks.values()))
    sizes = [np.fmax.reduce(np.abs(each.weights), None, initial=0) for each in networks.values()]
    largest = max(sizes) or 1
    for title, network in networks.items():
        cells, names = network.weights[np.ix_(shown, shown)], [network.nodes[at] for at in shown]
        matrix(picture, cells, names, title, quantity, **signed(largest))
        _circle(picture.panel(title, height=COLUMN - 2 * GAP), network, edges, largest)
    return picture


def group_pictures(
    means: Mapping[str, Labelled], sizes: Mapping[str, int], name: str, column: str, edges: int
) -> Iterator[Picture]:
    """The mean network of each group and, if there are several, their differences."""
    network = next(iter(means.values()))
    heaviest = f"the {MOST_NODES} nodes with the largest summed weights"
    reading = (
        f"The matrix has {heaviest if len(network.nodes) > MOST_NODES else 'all nodes'}"
        f"{', from row to column' * network.directed}; grey is unknown. The circle has up to "
        f"{edges} edges, the largest by size, in the same colours. Nodes are named as far as "
        "there is room."
    )
    titled = {f"{group} (n = {sizes[group]:,})": mean for group, mean in means.items()}
    caption = f"Descriptive: the mean of the network {name}{f', by {column}' * bool(column)}."
    yield networks_picture("means", titled, edges, "Mean weight", f"{caption} {reading}")
    if len(means) > 1:
        caption = (
            f"Descriptive: differences in the network {name} by {column}. They are neither tested "
            f"nor adjusted for covariates, and chance alone makes some stand out. {reading}"
        )
        yield networks_picture("differences", differences(means), edges, DIFFERENCE, caption)


def differences(means: Mapping[str, Labelled]) -> dict[str, Labelled]:
    (first, base), *others = means.items()
    return {
        f"{group} minus {first}": replace(mean, weights=mean.weights - base.weights)
        for group, mean in others
    }


def draw_network(
    network: Any, *, edges: int = 60, title: str = "", directed: bool | None = None
) -> Figure:
    """A picture of a square array or data frame, or of one labelled row of `lioness`."""
    with style():
        return networks_picture("", {title: Labelled.of(network, directed)}, edges).figure()


def draw_differences(networks: Any, groups: Any, *, edges: int = 60) -> Figure:
    """Each group's mean network minus the first group's, with the groups in sorted order.

    `networks` is a sequence of networks, or a frame from `lioness`. `groups` has a label for
    each; a series is joined to such a frame by its index. A missing label leaves one out.
    """
    if isinstance(networks, pd.DataFrame):
        groups = groups.reindex(networks.index) if isinstance(groups, pd.Series) else groups
        networks = [row for _, row in networks.iterrows()]
    labels = pd.Series(list(groups))
    if len(labels) != len(networks) or labels.nunique() < 2:
        raise InputError(
            f"Give a group for each of the {len(networks)} networks, and at least two groups; "
            f"found {len(labels)} labels of {labels.nunique()} groups."
        )
    nodes = list(Labelled.of(networks[0]).nodes)

    def aligned(place: int) -> Any:
        network = Labelled.of(networks[place])
        require_same_nodes(network.nodes, f"network {place + 1}", nodes, "the first")
        order = pd.Index(network.nodes).get_indexer(pd.Index(nodes))
        return network.weights[np.ix_(order, order)]

    means = mean_networks((str(labels[place]), aligned(place)) for place in labels.dropna().index)
    frames = {group: pd.DataFrame(mean.weights, nodes, nodes) for group, mean in means.items()}
    directed = any(Labelled.of(frame).directed for frame in frames.values())
    shown = {group: Labelled.of(frame, directed) for group, frame in frames.items()}
    with style():
        return networks_picture("", differences(shown), edges, DIFFERENCE).figure()


def _heaviest_nodes(networks: Sequence[Labelled]) -> Integers:
    totals = np.sum([np.nansum(np.abs(network.weights), axis=1) for network in networks], axis=0)
    return np.sort(np.argsort(-totals, kind="stable")[:MOST_NODES])


def _circle(panel: Axes, network: Labelled, edges: int, largest: float) -> None:
    ends, shown = network.strongest(edges)[:2], np.arange(len(network.nodes))
    if len(shown) > ALL_ON_CIRCLE:
        shown = np.union1d(*ends)
    angles = np.pi / 2 - np.linspace(0, 2 * np.pi, len(shown), endpoint=False)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    places = np.searchsorted(shown, np.column_stack(ends))
    for (start, stop), weight in zip(
        points[places[::-1]], network.weights[ends][::-1], strict=True
    ):
        share = round(abs(weight) / largest, 1)  # the strongest go on top
        bend = (start + stop) / 2 * (1 - np.linalg.norm(stop - start) / 2) * 0.8
        if network.directed:  # part the two directions, and keep the head off the node
            bend += 0.08 * (stop - start)[::-1] * [1, -1]
            stop = stop + 0.05 * (bend - stop) / np.linalg.norm(bend - stop)
        panel.add_artist(
            FancyArrowPatch(
                path=Path([start, bend, stop], [Path.MOVETO, Path.CURVE3, Path.CURVE3]),
                arrowstyle="-|>" if network.directed else "-",
                mutation_scale=9,
                color=RED if weight > 0 else BLUE,
                alpha=0.3 + 0.6 * share,
                linewidth=0.3 + 1.7 * share,
            )
        )
    panel.plot(*points.T, **dot(GREY, size=3.5 if len(shown) <= ALL_ON_CIRCLE else 2))
    labels = [text.shortened(network.nodes[node], LABEL, SMALL) for node in shown.tolist()]
    half = COLUMN / 2 - GAP
    radius = (half - max((text.width(each, SMALL) for each in labels), default=0)) / LABEL_RADIUS
    apart = 1.3 * SMALL * len(shown) / (2 * np.pi * radius)  # in nodes
    named: list[int] = []
    for node in dict.fromkeys([*places.flat, *range(len(shown))]):  # the strongest edges' first
        if all(apart <= abs(node - other) <= len(shown) - apart for other in named):
            named.append(node)
            is_left = bool(points[node, 0] < 0)
            panel.text(
                LABEL_RADIUS * points[node, 0],
                LABEL_RADIUS * points[node, 1],
                labels[node],
                rotation=np.degrees(angles[node]) + 180 * is_left,
                rotation_mode="anchor",
                ha="right" if is_left else "left",
                va="center",
                size=SMALL,
            )
    panel.set(xlim=(-half / radius, half / radius), ylim=(-half / radius, half / radius))
    panel.set_axis_off()
