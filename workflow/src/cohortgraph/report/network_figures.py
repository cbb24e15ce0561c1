"""Pictures of networks: every weight as a matrix, and the strongest edges on a circle."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from cohortgraph.analyses.prediction.mean_networks import mean_networks
from cohortgraph.arrays import Integers
from cohortgraph.data.batches import require_same_nodes
from cohortgraph.errors import InputError
from cohortgraph.networks.labelled import Labelled
from cohortgraph.report.style import WIDTH, Picture, style

MOST_NODES = 200  # in a matrix
MOST_LABELS = 40  # along a matrix; a circle takes three times as many
LABEL_LENGTH = 18
LABEL_RADIUS = 1.08
COLOURS = colormaps["RdBu_r"].with_extremes(bad="#999999")


def networks_figure(networks: Mapping[str, Labelled], edges: int, quantity: str) -> Figure:
    """A row for each network, under its title. All share their nodes and their colour scale."""
    in_matrix = _heaviest_nodes(list(networks.values()))
    sizes = [np.fmax.reduce(np.abs(each.weights), None, initial=0) for each in networks.values()]
    largest = max(sizes) or 1
    figure = Figure((WIDTH, 3.4 * len(networks) + 0.6), layout="constrained")
    grid = figure.add_gridspec(len(networks) + 1, 2, height_ratios=[*[1] * len(networks), 0.17])
    for row, (title, network) in enumerate(networks.items()):
        # In figures of their own, so that the matrix's labels take no room from the circle.
        left, right = (figure.add_subfigure(grid[row, side]).subplots() for side in (0, 1))
        _matrix(left, network, in_matrix, largest)
        _circle(right, network, edges, largest)
        left.set_title(title)
    below = figure.add_subfigure(grid[-1, :])
    below.colorbar(
        ScalarMappable(Normalize(-largest, largest), COLOURS),
        below.add_axes((0.3, 0.72, 0.4, 0.2)),
        orientation="horizontal",
        ticks=MaxNLocator(5, symmetric=True),
        label=quantity,
    )
    return figure


def group_pictures(
    means: Mapping[str, Labelled], sizes: Mapping[str, int], name: str, column: str, edges: int
) -> Iterator[Picture]:
    """The mean network of each group and, if there are several, their differences."""
    network = next(iter(means.values()))
    heaviest = f"the {MOST_NODES} nodes with the largest summed weights"
    reading = (
        f"Left: {heaviest if len(network.nodes) > MOST_NODES else 'all nodes'}"
        f"{', not all labelled' * (len(network.nodes) > MOST_LABELS)}"
        f"{', from row to column' * network.directed}; grey is unknown. Right: up to {edges} "
        "edges, the largest by size."
    )
    titled = {f"{group} (n = {sizes[group]:,})": mean for group, mean in means.items()}
    yield Picture(
        "means",
        networks_figure(titled, edges, "Mean weight"),
        f"Descriptive: the mean of the network {name}{f', by {column}' * bool(column)}. {reading}",
    )
    if len(means) > 1:
        yield Picture(
            "differences",
            networks_figure(differences(means), edges, "Difference in mean weight"),
            f"Descriptive: differences in the network {name} by {column}. They are neither tested "
            f"nor adjusted for covariates, and chance alone makes some stand out. {reading}",
        )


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
        return networks_figure({title: Labelled.of(network, directed)}, edges, "Weight")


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
        return networks_figure(differences(shown), edges, "Difference in mean weight")


def _heaviest_nodes(networks: Sequence[Labelled]) -> Integers:
    totals = np.sum([np.nansum(np.abs(network.weights), axis=1) for network in networks], axis=0)
    return np.sort(np.argsort(-totals, kind="stable")[:MOST_NODES])


def short_label(label: str) -> str:
    """Long labels often share their start, so the middle is what goes."""
    half = LABEL_LENGTH // 2
    return label if len(label) <= LABEL_LENGTH else f"{label[:half]}…{label[1 - half :]}"


def _matrix(panel: Axes, network: Labelled, shown: Integers, largest: float) -> None:
    weights = network.weights[np.ix_(shown, shown)]
    panel.imshow(weights, cmap=COLOURS, vmin=-largest, vmax=largest, interpolation="none")
    ticks = np.arange(0, len(shown), -(-len(shown) // MOST_LABELS))
    labels = [short_label(network.nodes[node]) for node in shown[ticks]]
    size = min(8, 180 / len(ticks), 90 / max(map(len, labels)))
    panel.set_xticks(ticks, labels, rotation=90, fontsize=size)
    panel.set_yticks(ticks, labels, fontsize=size)
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)


def _circle(panel: Axes, network: Labelled, edges: int, largest: float) -> None:
    ends, shown = network.strongest(edges)[:2], np.arange(len(network.nodes))
    if len(shown) > 3 * MOST_LABELS:
        shown = np.union1d(*ends)
    angles = np.pi / 2 - np.linspace(0, 2 * np.pi, len(shown), endpoint=False)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    rows, columns = (end[::-1] for end in ends)  # the strongest go on top
    starts, stops = points[np.searchsorted(shown, rows)], points[np.searchsorted(shown, columns)]
    for start, stop, weight in zip(starts, stops, network.weights[rows, columns], strict=True):
        share = abs(weight) / largest
        bend = (start + stop) / 2 * (1 - np.linalg.norm(stop - start) / 2) * 0.8
        if network.directed:  # part the two directions, and keep the head off the node
            bend += 0.08 * (stop - start)[::-1] * [1, -1]
            stop = stop + 0.05 * (bend - stop) / np.linalg.norm(bend - stop)
        panel.add_patch(
            FancyArrowPatch(
                path=Path([start, bend, stop], [Path.MOVETO, Path.CURVE3, Path.CURVE3]),
                arrowstyle="-|>" if network.directed else "-",
                mutation_scale=10,
                color=COLOURS(0.88 if weight > 0 else 0.12),
                alpha=0.3 + 0.6 * share,
                linewidth=0.3 + 1.7 * share,
            )
        )
    panel.plot(*points.T, "o", markersize=4 if len(shown) < MOST_LABELS else 2, color="#333333")
    step = len(shown) // (4 * MOST_LABELS) + 1
    labels = [short_label(network.nodes[node]) for node in shown[::step]]
    letters = max(map(len, labels), default=1)
    size = min(8, 400 / max(len(labels), 1), 90 / letters)
    for label, angle, (x, y) in zip(labels, angles[::step], points[::step], strict=True):
        panel.text(
            LABEL_RADIUS * x,
            LABEL_RADIUS * y,
            label,
            rotation=np.degrees(angle) + 180 * (x < 0),
            rotation_mode="anchor",
            ha="right" if x < 0 else "left",
            va="center",
            fontsize=size,
            in_layout=False,
        )
    # The labels take about half their font size a letter, of a radius of 110 points.
    reach = LABEL_RADIUS / (1 - 0.55 * size * letters / 110)
    panel.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    panel.set_axis_off()
