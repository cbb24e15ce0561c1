"""The figures of a `structure` analysis. Each has all its networks and groups side by side."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from cohortgraph.analyses.structure.accuracy import MOST_TESTED, STABLE_CORRELATION
from cohortgraph.analyses.structure.resampling import EDGE
from cohortgraph.report.drawing.marks import (
    GUIDE,
    SHADES,
    band,
    dot,
    line,
    matrix,
    name_ticks,
    rows_panel,
    whiskers,
)
from cohortgraph.report.drawing.picture import Picture
from cohortgraph.report.palette import BLACK, BLUE, GREY, PALE, Look, looks
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.structure.names import by_network
from cohortgraph.report.structure.springs import (
    SIDE,
    draw_springs,
    fills_for,
    named_like,
    node_marks,
    shared_layout,
)
from cohortgraph.report.words import title

MOST_DRAWN = 150  # nodes; beyond them a drawing is a blot, and takes minutes
MOST_RANKED = 30  # nodes, in the figure of centralities
MOST_NAMED = 24  # rows of edges, or of a matrix; more go without names
MOST_STEPS = 600  # edges, in the figure of their intervals
INTERVALS: dict[str, Look] = {
    "Sample": {"color": BLUE, "linewidth": 1.5},
    "Bootstrap mean": {"color": BLACK, "linewidth": 0.5},
    "Middle 95%": {"color": PALE, "linewidth": 6},
}


def networks(results: AnalysisResults, groups: str) -> Iterator[Picture]:
    edges, nodes = by_network(results, "edges"), by_network(results, "nodes")
    first = next(iter(nodes.values()))
    if len(first) > MOST_DRAWN:
        return
    layout = shared_layout(results["edges"], first["node"].tolist())
    largest = results["edges"]["weight"].abs().max() or 1
    picture = Picture(
        "networks",
        f"{f'By {groups}. ' * bool(groups)}Blue edges are positive, and dashed orange ones "
        f"negative. All are drawn, and the widest stands for {largest:.2f}. A node's ring is its "
        "predictability, and its colour its community, for the first six. The layout "
        "(Fruchterman-Reingold, on the mean size of each edge) and the scale are common to all "
        "panels; distances mean little.",
    )
    fills = fills_for(first["community"], {})
    marks = node_marks(first.sort_values("community", kind="stable")["node"].tolist())
    for name, summary in by_network(results, "networks").items():
        communities = named_like(nodes[name]["community"], first["community"])
        individuals, count = summary[["individuals", "edges"]].iloc[0]
        panel = picture.panel(f"{name} (n = {individuals:,}; edges: {count:,})", height=SIDE)
        renamed = nodes[name].assign(
            community=communities, mark=[marks.get(node, "") for node in nodes[name]["node"]]
        )
        draw_springs(panel, layout, edges[name], renamed, fills_for(communities, fills), largest)
    if not marks:
        picture.caption += " There are too many nodes to name; `nodes.tsv` lists them."
    else:
        _key(picture, first, fills, marks)
        picture.caption += f" The key has the communities of {next(iter(nodes))}." * (
            len(nodes) > 1
        )
    yield picture


def _key(
    picture: Picture, nodes: pd.DataFrame, fills: dict[str, str], marks: dict[str, str]
) -> None:
    """It lists each community's nodes, so that colour is not the only cue."""
    for community in [*sorted(fills), ""]:
        own = nodes["node"][
            nodes["community"].where(nodes["community"].isin(fills), "") == community
        ]
        if names := [f"{marks[node]}: " * (marks[node] != node) + node for node in own]:
            heading = f"Community {community}" if community.isdigit() else community
            look = dot(fills.get(community, "white"), mec=GREY, mew=0.4)
            picture.key(dict.fromkeys(names, look), heading or "Other nodes" * bool(fills))


def centrality(results: AnalysisResults, groups: str) -> Iterator[Picture]:
    parts, measures = by_network(results, "centrality"), results["centrality"]["statistic"].unique()
    first = next(iter(parts.values())).query("statistic == @measures[0]")
    order = first.sort_values("estimate", ascending=False, kind="stable")["node"][:MOST_RANKED]
    picture = Picture(
        "centrality",
        "Centralities, unstandardised, in the order of the first."
        + f" These are the highest {MOST_RANKED} of {len(first):,} nodes."
        * (len(first) > MOST_RANKED)
        + " Bars span the middle 95% of the bootstrap samples." * int(first["lower"].count() > 0),
    )
    marks = {name: dot(each["color"], each["marker"], 3.5) for name, each in looks(parts).items()}
    shifts = np.linspace(-0.5, 0.5, len(parts) + 2)[1:-1]
    for measure in measures:
        panel = rows_panel(picture, list(order), title(measure))
        for (name, look), shift in zip(marks.items(), shifts, strict=True):
            rows = parts[name].set_index(["statistic", "node"]).loc[measure].loc[order]
            places = np.arange(len(order)) + shift
            whiskers(panel, places, rows, look["color"])
            panel.plot(rows["estimate"], places, **look)
    if len(parts) > 1:
        picture.key(marks)
    yield picture


def edge_intervals(results: AnalysisResults, groups: str) -> Iterator[Picture]:
    if (every := results["edges"])["lower"].isna().all():
        return
    picture = Picture(
        "edge-intervals",
        "Every possible edge in the order of its weight, with the middle 95% of the bootstrap "
        f"samples; past {MOST_STEPS} edges, an even sample of them. Where an estimator "
        "selects or shrinks edges, this is no test against zero.",
    )
    columns = ["lower", "upper", "bootstrap_mean", "weight"]
    low, high = every[columns].min().min(), every[columns].max().max()
    for name, rows in by_network(results, "edges").items():
        rows = rows.sort_values(["weight", "bootstrap_mean"])
        named = rows[: len(rows) * (len(rows) <= MOST_NAMED)]
        panel = picture.panel(
            name, "Weight", "" if len(named) else "Edges", height=max(150, 10 * len(named))
        )
        shown = rows.iloc[
            np.linspace(0, len(rows) - 1, min(MOST_STEPS, len(rows))).round().astype(int)
        ].reset_index()
        panel.axvline(0, **GUIDE)
        panel.fill_betweenx(shown.index, shown["lower"], shown["upper"], step="mid", fc=PALE)
        panel.plot(shown["bootstrap_mean"], shown.index, **INTERVALS["Bootstrap mean"])
        panel.plot(shown["weight"], shown.index, **INTERVALS["Sample"])
        panel.set_xlim(low - 0.02, high + 0.02)
        name_ticks(panel.yaxis, _names(named, ""))
    picture.key(INTERVALS)
    yield picture


def stability(results: AnalysisResults, groups: str) -> Iterator[Picture]:
    if not (parts := by_network(results, "stability")):
        return
    picture = Picture(
        "stability",
        "How the values in subsamples correlate with those in the whole sample: the mean, and the "
        f"middle 95% shaded. The CS coefficient asks for more than {STABLE_CORRELATION}.",
    )
    lines = looks(map(title, results["stability"]["statistic"].unique()))
    lowest = np.fmin(results["stability"]["lower"].min(), 0.5)
    for name, table in parts.items():
        panel = picture.panel(name, "Individuals dropped", "Correlation", height=120)
        panel.axhline(STABLE_CORRELATION, **GUIDE)
        for statistic, rows in table.groupby("statistic", sort=False):
            look = lines[title(str(statistic))]
            band(panel, rows["dropped"], rows["lower"], rows["upper"], look["color"])
            line(panel, rows["dropped"], rows["mean"], look)
        panel.set(xlim=(0, 0.8), xticks=[0, 0.25, 0.5, 0.75], ylim=(lowest - 0.03, 1.03))
        panel.xaxis.set_major_formatter(PercentFormatter(1, 0))
    picture.key(lines)
    yield picture


def differences(results: AnalysisResults, groups: str) -> Iterator[Picture]:
    parts = by_network(results, "differences")
    for statistic in (EDGE, results["centrality"]["statistic"].iloc[0]):
        tests = {name: rows[rows["statistic"] == statistic] for name, rows in parts.items()}
        if not (tests := {name: rows for name, rows in tests.items() if len(rows)}):
            continue
        what = (
            f"the edges that are present (at most the {MOST_TESTED} largest)"
            if statistic == EDGE
            else f"the nodes' {title(statistic).lower()}"
        )
        picture = Picture(
            f"differences-{statistic}",
            f"Difference tests between {what}, from the highest down. Two differ where the cell "
            "is black, at 5% and with no correction for the number of tests. "
            "`details/differences.tsv` names every pair.",
        )
        for name, rows in tests.items():
            _tested_pairs(picture, name, rows)
        yield picture


def _names(rows: pd.DataFrame, prefix: str) -> list[str]:
    ends = rows[[f"{prefix}node", f"{prefix}other"]].to_numpy()
    return [" – ".join(filter(pd.notna, pair)) for pair in ends]


def _tested_pairs(picture: Picture, heading: str, rows: pd.DataFrame) -> None:
    """The rows run along the upper triangle, so the first of them name everything in order."""
    count = round((1 + (1 + 8 * len(rows)) ** 0.5) / 2)
    cells, upper = np.full((count, count), np.nan), np.triu_indices(count, 1)
    cells[upper] = cells.T[upper] = rows["differs"]
    names = [*_names(rows[:1], ""), *_names(rows[: count - 1], "against_")]
    matrix(
        picture,
        cells,
        names * (count <= 2 * MOST_NAMED),
        heading,
        "",
        cmap=SHADES,
        vmin=-0.2,
        vmax=1,
    )


PAINTERS = (networks, centrality, edge_intervals, stability, differences)
