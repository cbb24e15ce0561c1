"""The figures and the section of a simulation of recovery."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from cohortgraph.report.blocks import Finding, Grid, Notes, Section, images, number
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.simulation.thresholds import by_size
from cohortgraph.report.style import Picture, legend_below, metric_name, panels
from cohortgraph.study.simulation.analysis import Recovery

SCORES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "weight_correlation": "Correlation\nwith the truth",
    "replication_correlation": "Correlation of\ntwo samples",
    "replication_overlap": "Overlap of\ntwo samples",
}
LIKENESS = {
    "edge_ratio": "Ratio of\nedge counts",
    "strength_ratio": "Ratio of\nglobal strengths",
    "overlap": "Overlap",
    "weight_correlation": "Correlation\nof weights",
}


def _grid(table: pd.DataFrame, scores: dict[str, str]) -> Figure:
    """A row of panels a score, and a column a title."""
    titles, estimators = table["title"].unique(), table["estimator"].unique().tolist()
    estimators.sort(key=lambda name: name == "truth")
    figure, axes = panels(len(scores) * len(titles), len(titles), 1.45, sharex=True, sharey=True)
    cells = [(score, title) for score in scores for title in titles]
    for panel, (score, title) in zip(axes, cells, strict=True):
        rows = table[(table["score"] == score) & (table["title"] == title)]
        by_size(panel, rows.rename(columns={"estimator": "model"}), "mean", estimators)
        panel.set(xlabel="Individuals", ylabel=scores[score], ylim=(-0.08, 1.05))
        panel.set_title(title if score == cells[0][0] else "")
        panel.tick_params("x", labelsize=7)
        panel.label_outer()
    legend_below(figure, axes[0])
    return figure


def figures(results: AnalysisResults, _: str) -> Iterator[Picture]:
    scores, alike = results["simulation"], results["likeness"]
    truths = scores["truth"].unique().tolist()
    for nodes, rows in scores.groupby("nodes"):
        yield Picture(
            f"recovery-{nodes}",
            _grid(rows.assign(title=rows["truth"].map(metric_name)), SCORES),
            f"Recovery of {nodes} nodes. The TMFG and LoGo have the same edges, so some of their "
            "lines coincide. Overlap is the share of the edges in either network that are in both. "
            "A one-factor network lacks no edge, and so has no specificity.",
        )
    nodes = alike["nodes"].max()
    rows = alike[(alike["nodes"] == nodes) & (alike["truth"] == truths[0])]
    yield Picture(
        "likeness",
        _grid(rows.assign(title=rows["against"].map(metric_name)), LIKENESS),
        f"How alike a {truths[0].replace('_', '-')} network of {nodes} nodes looks to an unrelated "
        "one of each kind. A ratio is the smaller over the larger. An estimator above the line of "
        "the truth makes them look too alike.",
    )


def section(name: str, analysis: Recovery, results: AnalysisResults) -> Section:
    keys = ["truth", "nodes", "size", "estimator"]
    means = results["simulation"].pivot_table("mean", keys, "score", sort=False, dropna=False)
    correlations = means["weight_correlation"].unstack(sort=False)
    best = correlations.idxmax(axis="columns")
    wins, nodes = best.value_counts(), sorted(analysis.nodes)[len(analysis.nodes) // 2]
    shown = [
        (truth, nodes, size)
        for truth in analysis.truths
        for size in sorted({min(analysis.sizes), max(analysis.sizes)})
    ]
    answer = Finding(
        f"a simulation with known networks, {analysis.replicates:,} in each scenario",
        f"{wins.index[0]} came closest to the true weights in {wins.iloc[0]} of {len(best)} "
        "scenarios.",
        f"The table gives the mean correlation with the true weights of {nodes} nodes, and then "
        "sensitivity and specificity.",
        ["Truth", *correlations.columns],
        [
            [
                ("", metric_name(key[0]), f"n = {key[2]:,}"),
                *(
                    (
                        "better" * (row.name == best[key]),
                        number(row["weight_correlation"]),
                        f"{number(row['sensitivity'])}, {number(row['specificity'])}",
                    )
                    for row in means.loc[key].iloc
                ),
            ]
            for key in shown
        ],
    )
    failed = round(means["failed"].sum() * analysis.replicates)
    rows = [
        [f"{truth}, {count}, {size:,}", estimator, f"{row['edges']:,.0f}"]
        + [number(row[score]) for score in SCORES]
        for (truth, count, size, estimator), row in means.iterrows()
    ]
    header = ["Truth, nodes, size", "Estimator", "Edges", *SCORES.values()]
    return [answer], [
        Notes(
            [f"{failed:,} estimates failed, and are left out." if failed else "No estimate failed."]
        ),
        *images(results.folder / "figures"),
        Grid("Every scenario", header, rows, folded=True),
    ]
