"""The figures of a simulation, by its question."""

from collections.abc import Iterator, Mapping

import pandas as pd
from matplotlib.axes import Axes

from cohortgraph.report.drawing.marks import GUIDE, line, name_ticks
from cohortgraph.report.drawing.picture import HALF, Picture
from cohortgraph.report.palette import Look, looks
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.simulation.recovery import SCORES
from cohortgraph.report.words import title

LIKENESS = {
    "edge_ratio": "Ratio of edge counts",
    "strength_ratio": "Ratio of global strengths",
    "overlap": "Overlap",
    "weight_correlation": "Correlation of weights",
}


def _by_size(
    picture: Picture, heading: str, y: str, values: pd.Series, lines: Mapping[str, Look]
) -> Axes:
    """`values` are by name and size. The sizes stand at equal steps."""
    panel, table = (
        picture.panel(heading, "Individuals", y, width=HALF, height=80),
        values.unstack(0),
    )
    for name in table:
        line(panel, range(len(table)), table[name], lines[name] | {"markersize": 3, "lw": 1})
    name_ticks(panel.xaxis, table.index)
    panel.set_xlim(-0.2, len(table) - 0.8)
    return panel


def _thresholds(results: AnalysisResults) -> Iterator[Picture]:
    table, weights = results["simulation"], results.grouped("simulation", "weight")
    lines = looks(table["model"].unique(), ["baseline_covariates"])
    truth = Picture("strategies", "The mean true performance, under each true weight function.")
    coverage = Picture(
        "coverage",
        "How often the 95% interval held the truth, for performance and for its difference from "
        "the covariates alone.",
    )
    low, high = table.query("quantity == 'performance'")["truth"].agg(["min", "max"])
    for quantity in ("performance", "difference"):
        for weight, rows in weights.items():
            own = rows[rows["quantity"] == quantity].set_index(["model", "size"])
            panel = _by_size(
                coverage, title(weight), f"Coverage of the {quantity}", own["coverage"], lines
            )
            panel.axhline(0.95, **GUIDE)
            panel.set_ylim(min(0.8, table["coverage"].min() - 0.03), 1.02)
            if quantity == "performance":
                label = f"True {title(table['measure'].iloc[0])}"
                _by_size(truth, title(weight), label, own["truth"], lines).set_ylim(
                    low - 0.02, high + 0.02
                )
    for picture in (truth, coverage):
        picture.key(lines)
        yield picture


def _scores(picture: Picture, table: pd.DataFrame, by: str, scores: Mapping[str, str]) -> Picture:
    lines = looks(sorted(table["estimator"].unique(), key="truth".__eq__), ["truth"])
    for score, label in scores.items():
        for heading, rows in table[table["score"] == score].groupby(by, sort=False):
            means = rows.set_index(["estimator", "size"])["mean"]
            _by_size(picture, title(str(heading)), label, means, lines).set_ylim(-0.08, 1.05)
    picture.key(lines)
    return picture


def _recovery(results: AnalysisResults) -> Iterator[Picture]:
    for nodes, rows in results["simulation"].groupby("nodes"):
        caption = (
            f"Recovery of {nodes} nodes. The TMFG and LoGo have the same edges, so some of their "
            "lines coincide. Overlap is the share of the edges in either network that are in both. "
            "A one-factor network lacks no edge, and so has no specificity."
        )
        yield _scores(Picture(f"recovery-{nodes}", caption), rows, "truth", SCORES)
    alike, truth = results["likeness"], results["simulation"]["truth"].iloc[0]
    nodes = alike["nodes"].max()
    caption = (
        f"How alike a {truth.replace('_', '-')} network of {nodes} nodes looks to an unrelated "
        "one of each kind. A ratio is the smaller over the larger. An estimator above the line of "
        "the truth makes them look too alike."
    )
    rows = alike[(alike["nodes"] == nodes) & (alike["truth"] == truth)]
    yield _scores(Picture("likeness", caption), rows, "against", LIKENESS)


def _by_question(results: AnalysisResults, question: str) -> Iterator[Picture]:
    return {"thresholds": _thresholds, "recovery": _recovery}[question](results)


PAINTERS = (_by_question,)
