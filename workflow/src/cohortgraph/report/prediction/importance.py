"""Figures of which features matter."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cohortgraph.data.batches import nodes_of
from cohortgraph.report.drawing.marks import bars, line, matrix, signed
from cohortgraph.report.drawing.picture import Picture
from cohortgraph.report.palette import looks
from cohortgraph.report.prediction.performance import drawn
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import feature_name

MOST_BARS, FEWEST_BARS = 12, 5  # fewer are better read from the table of coefficients
MOST_NODES = 120  # in a matrix


def importance(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    nodes, thresholds = (results.by_model(f"importance_by_{by}") for by in ("node", "threshold"))
    for model, rows in drawn(results, "importance")[0].items():
        has_curve = len(thresholds.get(model, ())) > 1
        has_nodes = 0 < len(nodes.get(model, ())) < len(rows)  # or they repeat the features
        if not (has_curve or has_nodes) and (rows["share"] > 0).sum() < FEWEST_BARS:
            continue
        basis = (
            "coefficient for one standard deviation"
            if rows.get("weight", pd.Series()).notna().any()
            else "squared correlation with the score"
        )
        picture = Picture(
            f"importance-{model}",
            f"What carries {model}, fitted on everyone. A feature's share follows its {basis}. "
            "Correlated features stand in for each other, so this describes the model, not causes.",
        )
        _largest(picture, rows, "Features")
        if has_nodes:
            _largest(picture, nodes[model], "Nodes")
        if len(edges := rows[rows["other"].notna()]):
            _pattern(picture, edges[edges["features"] == edges["features"].iloc[0]])
        if has_curve:
            _by_threshold(picture, thresholds[model])
        yield picture


def _largest(picture: Picture, rows: pd.DataFrame, heading: str) -> None:
    rows = rows[rows["share"] > 0].nlargest(MOST_BARS, "share")
    names = [feature_name(row) if "metric" in row else row["node"] for _, row in rows.iterrows()]
    bars(picture, names, 100 * rows["share"], "Share of the model (%)", heading)


def _by_threshold(picture: Picture, rows: pd.DataFrame) -> None:
    panel = picture.panel("Thresholds", "Threshold", "Share of the model (%)", height=156)
    lines = looks(rows["features"].unique())
    for name, own in rows.groupby("features"):
        line(panel, own["threshold"], 100 * own["share"], lines[name])
    panel.set_ylim(0, None)
    if len(lines) > 1:
        picture.key(lines)


def _pattern(picture: Picture, edges: pd.DataFrame) -> None:
    nodes, heading = pd.Index(nodes_of(edges)), "Edges"
    if len(nodes) > MOST_NODES:
        ends = edges.melt("share", ["node", "other"], value_name="end")
        heading = f"Edges among the heaviest {MOST_NODES} of {len(nodes):,} nodes"
        nodes = nodes[nodes.isin(ends.groupby("end")["share"].sum().nlargest(MOST_NODES).index)]
        edges = edges[edges["node"].isin(nodes) & edges["other"].isin(nodes)]
    cells = np.full((len(nodes), len(nodes)), np.nan)
    rows, columns = nodes.get_indexer(edges["node"]), nodes.get_indexer(edges["other"])
    cells[columns, rows] = edges["pattern"]
    cells[rows, columns] = edges["pattern"]  # a directed edge keeps its own cell
    colours = signed(np.fmax.reduce(np.abs(cells), None, initial=0) or 1)
    matrix(picture, cells, list(nodes), heading, "Correlation with the score", **colours)
