"""What the page says about a ranking."""

from collections.abc import Iterator

import pandas as pd

from cohortgraph.report.blocks import Finding, Row, Section, Table
from cohortgraph.report.people import took_part
from cohortgraph.report.ranking import RIVALS
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.rivals import Contest
from cohortgraph.report.words import LEVEL, number, p_text, title, with_interval
from cohortgraph.study.base import in_words
from cohortgraph.study.ranking.analysis import Ranking

GENES_SHOWN, MODULES_SHOWN = 20, 10
MEASURES = ("auc", "degree_matched_auc", "average_precision")


def section(name: str, analysis: Ranking, results: AnalysisResults) -> Section:
    return Section(
        [_finding(analysis, results)],
        list(results["notes"]["note"]),
        tables=[
            _all_measures(analysis, results),
            _modules(results),
            _interactomes(analysis, results),
            *_top_genes(results),
            *(took_part(results) if analysis.cohort else ()),
        ],
    )


def _count(p_values: pd.Series, of_all: bool = False) -> str:
    found = f"{(p_values <= LEVEL).sum():,}" + f" of {len(p_values):,}" * of_all
    return found if p_values.notna().any() else "not tested"


def _finding(analysis: Ranking, results: AnalysisResults) -> Finding:
    methods, modules = results.grouped("ranking", "method"), results.grouped("modules", "method")
    found = {
        name: [
            _count(genes["fdr"]),
            _count(modules[name]["adjusted_p_value"], of_all=True) if name in modules else "–",
        ]
        for name, genes in methods.items()
    }
    size = len(next(iter(methods.values())))
    listed = next(iter(methods.values())).get("known", pd.Series()).sum()
    question = f"Ranking {size:,} genes{f' ({listed:,} known)' * bool(listed)}"
    question += f" from {results.size:,} individuals" if analysis.cohort else ""
    null = "among genes of like degree" if analysis.match_degree else "with no regard to degree"
    tested = (
        "Genes stand out at a false discovery rate of 5%, and modules at an adjusted p of 0.05, "
        f"against shuffles {null}."
    )
    header = ["Genes that stand out", "Modules"]
    if not analysis.known:
        hits = [
            name
            for name, genes in methods.items()
            if (genes["fdr"] <= LEVEL).any()
            or (name in modules and (modules[name]["adjusted_p_value"] <= LEVEL).any())
        ]
        headline = f"Genes or modules stand out by {in_words(hits)}."
        if not hits:
            was_tested = any(each.permutations for each in analysis.methods.values())
            headline = "No gene or module stands out." if was_tested else "Nothing was tested."
        advice = "List `known` genes to learn whether diffusion beats raw frequency and degree."
        rows: list[Row] = [[name, *cells] for name, cells in found.items()]
        return Finding(
            question, headline, f"{tested} {advice}", Table("", ["Method", *header], rows)
        )

    scores = results["performance"].query("measure == 'auc'").set_index("method")
    against = results["comparisons"].query("measure == 'auc'").set_index(["method", "baseline"])
    rivals = {
        name: words for name, words in RIVALS.items() if name in against.index.unique("baseline")
    }
    contest = Contest(scores[scores.index.isin([*methods, *rivals])], against, rivals, "method")
    if inferring := [name for name, each in analysis.methods.items() if each.infers_network]:
        tested = f"For {in_words(inferring)}, degree is that in the inferred network. {tested}"
    rows = [[*row, *found.get(name, ["", ""])] for name, row in contest.rows().items()]
    return Finding(
        question,
        contest.headline(" at finding the known genes"),
        f"The AUC is the chance that a known gene outranks another. {tested}",
        Table("", [*contest.header("AUC"), *header], rows),
        contest.gist("AUC"),
    )


def _all_measures(analysis: Ranking, results: AnalysisResults) -> Table:
    scores, rows = results.grouped("performance", "method"), []
    for _, row in results["summary"].iterrows():
        rows.append([row["method"], number(row["degree_correlation"])])
        if scores:
            own = scores[row["method"]].set_index("measure")
            rows[-1] += [
                f"{row['known_in_top']:.0f}",
                *(with_interval(own.loc[m]) for m in MEASURES),
            ]
    known = [f"Known in the top {analysis.top:,}", *map(title, MEASURES)] * bool(scores)
    raw = f" baseline_frequency is the evidence {analysis.baseline}, without diffusion." * bool(
        analysis.baseline
    )
    return Table(
        "Each ranking beside the baselines",
        ["", "Spearman with degree", *known],
        rows,
        f"(z) ranks by the z-score against the shuffles instead.{raw}",
    )


def _modules(results: AnalysisResults) -> Table:
    rows = []
    for name, modules in results.grouped("modules", "method").items():
        members = results.grouped("members", "method")[name].sort_values("rank")
        for _, row in modules.head(MODULES_SHOWN).iterrows():
            genes = members["gene"][members["module"] == row["module"]]
            known = f" ({row['known_genes']:,} known)" if "known_genes" in row else ""
            cells = [f"{row['size']:,}{known}", p_text(row["adjusted_p_value"])]
            rows.append([f"{name} {row['module']}", *cells, ", ".join(genes.head(8))])
    return Table(
        "Modules",
        ["", "Genes", "Adjusted p", "Its highest genes"],
        rows,
        "The folder `networks` holds every module for Cytoscape.",
    )


def _interactomes(analysis: Ranking, results: AnalysisResults) -> Table:
    rows = [
        [
            f"{row['method']} on {row['network']}",
            f"{row['shared_genes']:,}",
            number(row["correlation"]),
            number(row["top_shared"]),
            *[f"{number(row['auc'])} (main {number(row['auc_of_main'])})"] * bool(analysis.known),
        ]
        for _, row in results["by_interactome"].iterrows()
    ]
    header = [
        "",
        "Shared genes",
        "Spearman with the main",
        f"Share of the top {analysis.top:,} kept",
    ]
    return Table(
        "How the rankings move with the interactome",
        header + ["AUC"] * bool(analysis.known),
        rows,
        "All on the genes that both interactomes have.",
    )


def _top_genes(results: AnalysisResults) -> Iterator[Table]:
    columns = {"score": "Score", "z": "z", "p_value": "p", "fdr": "FDR", "frequency": "Raw"}
    for name, genes in results.grouped("ranking", "method").items():
        shown = [column for column in columns if column in genes]
        rows = [
            [
                row["gene"] + " (known)" * bool(row.get("known")),
                f"{row['degree']:,}",
                *("–" if pd.isna(row[column]) else f"{row[column]:.3g}" for column in shown),
            ]
            for _, row in genes.head(GENES_SHOWN).iterrows()
        ]
        yield Table(
            f"The top genes of {name}",
            ["", "Degree", *(columns[each] for each in shown)],
            rows,
            folded=True,
        )
