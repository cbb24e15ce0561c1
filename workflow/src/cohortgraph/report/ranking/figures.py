"""Figures of a ranking."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cohortgraph.networks.layout import with_layout
from cohortgraph.report.drawing.genes import subnetworks
from cohortgraph.report.drawing.marks import cloud, dot, dots, forest, line, plain_numbers
from cohortgraph.report.drawing.picture import Picture
from cohortgraph.report.palette import BLACK, RED, Look, looks
from cohortgraph.report.ranking import RIVALS
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import LEVEL, number, p_text, title

BASELINES = list(RIVALS)
MOST_MODULES = 4  # drawn for one method
STANDS_OUT, KNOWN = "FDR ≤ 5%", "known"
MARKED = {STANDS_OUT: dot(RED, "^", 2.5), KNOWN: dot(BLACK, size=4, mfc="none", mew=0.5)}


def _looks(results: AnalysisResults) -> dict[str, Look]:
    return looks([*results["ranking"]["method"].unique(), *BASELINES], BASELINES)


def known_genes(results: AnalysisResults, frequency: str) -> Iterator[Picture]:
    if results["performance"].empty:
        return
    picture = Picture(
        "known_genes",
        "How each ranking finds the known genes: the AUC with its 95% interval; the AUC among "
        "genes of like degree, to which favouring hubs adds nothing; and the count in the top.",
    )
    curves = results.grouped("recovery", "method")
    lines = {name: look for name, look in _looks(results).items() if name in curves}
    for measure in ("auc", "degree_matched_auc"):
        scores = results.grouped("performance", "measure")[measure].set_index("method")
        forest(picture, scores.loc[list(lines)], title(measure), 0.5, BASELINES)
    panel = picture.panel("", "Top genes", "Known genes among them")
    for name, look in lines.items():
        line(panel, curves[name]["top"], curves[name]["known_genes"], look)
    panel.set_xscale("log")
    panel.set_yscale("symlog", linthresh=1, linscale=0.3)
    panel.set_ylim(bottom=0)
    plain_numbers(panel.xaxis, panel.yaxis)
    picture.key(lines)
    yield picture


def score_against_degree(results: AnalysisResults, frequency: str) -> Iterator[Picture]:
    picture = Picture(
        "score_against_degree",
        "Each gene's score, as a rank, against its number of neighbours, darker where there are "
        "more genes. A cloud that rises to the right favours hubs.",
    )
    correlations = results["summary"].set_index("method")["degree_correlation"]
    key, powers = dict[str, Look](), 10 ** np.arange(7)
    for name, genes in results.grouped("ranking", "method").items():
        genes = genes.dropna(subset="score")
        panel = picture.panel(f"{name} (Spearman {number(correlations[name])})", "Degree", "Rank")
        x, y = np.log1p(genes["degree"]), -np.log(genes["rank"])
        cloud(panel, x, y)
        for kind, chosen in {STANDS_OUT: genes["fdr"] <= LEVEL, KNOWN: genes.get("known")}.items():
            if chosen is not None and chosen.any():
                dots(panel, x[chosen], y[chosen], key.setdefault(kind, MARKED[kind]), most=250)
        limits = {"xlim": panel.get_xlim(), "ylim": panel.get_ylim()}
        degrees = np.sort([0, *powers, *3 * powers])
        panel.set_xticks(np.log1p(degrees), [f"{degree:,}" for degree in degrees])
        panel.set_yticks(-np.log(powers), [f"{rank:,}" for rank in powers])
        panel.set(**limits)
    if key:
        picture.key(key)
    yield picture


def sensitivity(results: AnalysisResults, frequency: str) -> Iterator[Picture]:
    quantities = {"top_shared": "Share of the top kept", "correlation": "Spearman with the main"}
    quantities |= {} if results["performance"].empty else {"auc": "AUC for the known genes"}
    for setting, table in results.grouped("by_reach", "setting").items():
        picture = Picture(
            f"by_{setting}",
            f"How the rankings move with the setting `{setting}`. The ring marks its own value.",
        )
        lines = {name: _looks(results)[name] for name in table["method"].unique()}
        for column, label in quantities.items():
            panel, main = picture.panel(label, setting, height=90), table[table["is_main"]]
            for name, rows in table.groupby("method", sort=False):
                line(panel, rows["value"], rows[column], lines[name])
            panel.plot(
                main["value"],
                main[column],
                clip_on=False,
                **dot(BLACK, size=8, mfc="none", mew=0.5),
            )
            low, high = panel.get_ylim()  # a tight axis would magnify trifles
            top = min(high, 1) + 0.01
            panel.set_ylim(min(low, top - 0.15), top)
        picture.key(lines)
        yield picture


def modules(results: AnalysisResults, frequency: str) -> Iterator[Picture]:
    edges, found = results.grouped("edges", "method"), results.grouped("modules", "method")
    for name, members in results.grouped("members", "method").items():
        if (own := edges.get(name)) is None:
            continue
        titles = _titles(name, found[name]) if name in found else {0: f"The top genes of {name}"}
        parts = {
            heading: (
                members[members["module"] == at],
                own[own["module"] == at][["source", "target"]],
            )
            for at, heading in titles.items()
        }
        caption = f"The {'first modules' if len(titles) > 1 else 'subnetwork'} of {name}."
        yield subnetworks(f"subnetwork-{name}", caption, parts)
        if "causal" in own and len(arcs := own[own["causal"].eq(True)]):
            nodes = members[members["module"] == 1].set_index("gene")
            nodes = with_layout(nodes.loc[arcs[["source", "target"]].stack().unique()], arcs)
            yield subnetworks(
                f"paths-{name}",
                "The paths from a source to a target whose signs fit. An arrow activates, and a "
                "bar inhibits.",
                {f"The causal paths of {name}": (nodes.reset_index(), arcs)},
            )


def _titles(name: str, found: pd.DataFrame) -> dict[int, str]:
    """Of the first module, and of the next ones that stand out."""
    return {
        row.module: f"{name}, module {row.module}: {row.size:,} genes, "
        f"p = {p_text(row.adjusted_p_value)}"
        for row in found.head(MOST_MODULES).itertuples()
        if row.adjusted_p_value <= LEVEL or row.module == 1
    }


PAINTERS = (known_genes, score_against_degree, sensitivity, modules)
