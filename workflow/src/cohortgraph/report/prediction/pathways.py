"""The map of the pathways that a model on patient networks chose."""

from collections.abc import Iterator

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cohortgraph.arrays import Floats
from cohortgraph.report.drawing.marks import LIGHT, ROW, bars, segments
from cohortgraph.report.drawing.picture import Picture
from cohortgraph.report.drawing.text import SMALL
from cohortgraph.report.palette import BLUE, GREY
from cohortgraph.report.prediction.performance import MOST_CLASSES, drawn
from cohortgraph.report.results import AnalysisResults

MOST_NAMED, MOST_MAPPED = 12, 40


def pathway_maps(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    links = results.by_model("pathway_links")
    for model, pathways in drawn(results, "pathways")[0].items():
        ends = links.get(model, pd.DataFrame(columns=["first", "second"]))
        graph = nx.from_pandas_edgelist(ends, "first", "second")
        graph.add_nodes_from(pathways["number"])
        picture = Picture(
            f"pathways-{model}",
            f"The pathways that {model} chose for a class in at least 70% of the training folds: "
            f"the heaviest {MOST_MAPPED} at most, of which {MOST_NAMED} are named. A line joins "
            "two that share a quarter of their measured genes, and area follows the number of "
            "genes. Folds share most patients, so chance alone makes some pathways consistent.",
        )
        for name, own in list(pathways.groupby("class", sort=False))[:MOST_CLASSES]:
            heading = f"{name}: {len(own):,} pathway{'s' * (len(own) > 1)}"
            own = own.sort_values("weight", ascending=False, kind="stable").head(MOST_MAPPED)
            named = own.head(MOST_NAMED)
            panel = picture.panel(heading, height=ROW * len(named) + 24)
            _map(panel, own, graph.subgraph(own["number"]))
            names = [f"{rank}. {part}" for rank, part in enumerate(named["part"], 1)]
            bars(picture, names, 100 * named["weight"], "Mean weight in the model (%)", str(name))
        yield picture


def _map(panel: Axes, pathways: pd.DataFrame, graph: nx.Graph) -> None:
    """Each theme gets a square cell, whose area grows with its pathways."""
    themes = sorted((own["number"] for _, own in pathways.groupby("theme")), key=len, reverse=True)
    width = 1.3 * np.sqrt(len(pathways))
    places: dict[int, Floats] = {}
    left = top = bottom = 0.0
    for numbers in themes:
        side = np.sqrt(len(numbers))
        if left and left + side > width:
            left, top = 0, bottom
        own = nx.empty_graph(numbers)
        own.add_edges_from(graph.edges(numbers))
        centre = left + side / 2, -top - side / 2
        places |= nx.spring_layout(own, center=centre, scale=(side - 0.8) / 2, seed=1)
        left, bottom = left + side, max(bottom, top + side)
    segments(panel, [(places[a], places[b]) for a, b in graph.edges], color=GREY, linewidth=0.7)
    x, y = np.array([places[each] for each in pathways["number"]]).T
    areas = (120 + pathways["size"].clip(upper=200)) * min(1, (20 / len(pathways)) ** 0.5)
    panel.scatter(x, y, areas, LIGHT, edgecolors=BLUE, linewidths=0.6, zorder=2, clip_on=False)
    for place in range(min(len(x), MOST_NAMED)):
        panel.text(
            x[place], y[place], str(place + 1), ha="center", va="center_baseline", size=SMALL
        )
    panel.set(xlim=(0, max(width, 4)), ylim=(-bottom, 0))
    panel.set_axis_off()
