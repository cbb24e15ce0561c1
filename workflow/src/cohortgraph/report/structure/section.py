"""What the page says of a `structure` analysis."""

import math
from collections.abc import Iterator

import pandas as pd

from cohortgraph.analyses.structure.accuracy import FEWEST_DRAWS
from cohortgraph.analyses.structure.resampling import EDGE, GLOBAL_STRENGTH, LARGEST_DIFFERENCE
from cohortgraph.report.blocks import MOST_ROWS, Cell, Finding, Section, Table
from cohortgraph.report.people import took_part
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.structure.names import by_network, group_name
from cohortgraph.report.words import LEVEL, number, p_text, title, with_interval
from cohortgraph.study.base import in_words
from cohortgraph.study.structure.analysis import Structure

LEAST_CS, GOOD_CS = 0.25, 0.5
EDGES_SHOWN = 15
AMPLE_CASE_DROPS = 200  # 20 a share; with fewer, a share often passes by luck
AFTER_FAILURE = {
    "bootstraps": "The intervals rest on the others, and may be too narrow.",
    "case_drops": "They count against the CS coefficient.",
    "permutations": "The p-values rest on the others.",
}


def section(name: str, analysis: Structure, results: AnalysisResults) -> Section:
    findings = [_finding(analysis, results)]
    if len(results["comparisons"]):
        findings.insert(0, _group_finding(analysis, results))
    return Section(
        findings,
        list(_notes(analysis, results)),
        tables=[
            *_cs_coefficients(results),
            *_agreement(results),
            *_group_differences(results),
            *_edges_and_nodes(analysis, results),
            *took_part(results),
        ],
    )


def _finding(analysis: Structure, results: AnalysisResults) -> Finding:
    summaries, measure = results["networks"], analysis.centralities[0]
    nodes, stability = by_network(results, "nodes"), by_network(results, "stability")
    rows, coefficients = [], []
    for name, summary in by_network(results, "networks").items():
        facts, values = summary.iloc[0], nodes[name].set_index("node")[measure]
        highest = values[values > values.min()].nlargest(3).index
        cells = [
            Cell(name, f"n = {facts['individuals']:,}"),
            Cell(f"{facts['edges']:,}", f"({facts['negative_edges']:,} negative)"),
            Cell(number(facts["global_strength"])),
            Cell(", ".join(highest) or "–"),
        ]
        if stability:
            cs = stability[name].query("statistic == @measure")["cs_coefficient"].iloc[0]
            verdict = "better" if cs >= GOOD_CS else "worse" * int(cs < LEAST_CS)
            cells.append(Cell(number(cs), _in_words(cs), verdict))
            coefficients.append(cs)
        rows.append(cells)
    fewest, most, words = summaries["edges"].min(), summaries["edges"].max(), title(measure)
    count = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    subject = "The network has" if len(rows) == 1 else "The networks have"
    headline = f"{subject} {count} of {summaries['pairs'].iloc[0]:,} possible edges."
    if coefficients and most:
        worst, best = _in_words(min(coefficients)), _in_words(max(coefficients))
        verdict = f"is {best}" if worst == best else f"ranges from {worst} to {best}"
        headline += f" The order of nodes by {words.lower()} {verdict}."
    header = ["Network", "Edges", "Global strength", f"Highest {words.lower()}", "CS coefficient"]
    return Finding(
        f"The network of {results['nodes']['node'].nunique():,} items in {results.size:,} "
        f"individuals of {results.cohort}, by {_estimators(analysis)}",
        headline,
        "An empty network means too little evidence for any edge; the notes give remedies. "
        * int(fewest == 0)
        + "Edges are associations, not causes, and a missing edge does not show independence."
        + f" Read the order of nodes only with a CS coefficient of {LEAST_CS}, better {GOOD_CS}."
        * bool(stability),
        Table("", header[: len(rows[0])], rows),
    )


def _estimators(analysis: Structure) -> str:
    """Such as `ebic_glasso` on Pearson correlations."""
    named = (
        each.method
        + (
            f" on {kind.capitalize()} correlations"
            if (kind := getattr(each, "correlation", ""))
            else ""
        )
        for each in analysis.networks
    )
    return in_words(list(dict.fromkeys(named)))


def _in_words(cs: float) -> str:
    return ("unstable", "fairly stable", "stable")[int(cs >= LEAST_CS) + int(cs >= GOOD_CS)]


def _contrast(row: pd.Series) -> str:
    pair = row[["group", "against"]].dropna()
    return " against ".join(map(group_name, pair)) or "all groups"


def _group_finding(analysis: Structure, results: AnalysisResults) -> Finding:
    table = results["comparisons"]
    largest, strength = (
        table[table["statistic"] == name] for name in (LARGEST_DIFFERENCE, GLOBAL_STRENGTH)
    )
    rows = [
        [
            Cell(_contrast(tests[0]), tests[0]["network"]),
            *(
                Cell(number(test["difference"]), f"p = {p_text(test['adjusted_p_value'])}")
                for test in tests
            ),
        ]
        for tests in zip(largest.iloc, strength.iloc, strict=True)
    ]
    first = {"structure": largest.iloc[0], "global strength": strength.iloc[0]}
    found = [what for what, test in first.items() if test["p_value"] < LEVEL]
    headline = (
        f"The groups' networks differ in {in_words(found)}."
        if found
        else "No difference between the groups' networks was found."
    )
    if pd.isna(first["structure"]["p_value"]):
        headline = "The groups could not be compared: too many permutations failed."
    judged = f"That is for {analysis.networks[0].name}, the first network named. "
    pairs = " The p-values of pairs are multiplied by their number."
    return Finding(
        f"The networks by {analysis.groups}, in {analysis.permutations:,} permutations",
        headline,
        f"{judged * (len(analysis.networks) > 1)}Structure is tested by the largest difference "
        "in any edge, and global strength is the sum of the edges' sizes. A large p-value does "
        f"not show that networks are equal.{pairs * int(largest['group'].isna().any())}",
        Table("", ["", "Largest difference", "Difference in global strength"], rows),
    )


def _notes(analysis: Structure, results: AnalysisResults) -> Iterator[str]:
    def lead(row: pd.Series) -> str:
        names = pd.Series([row["network"], analysis.groups and group_name(row["group"])]).dropna()
        return f"{', '.join(names)}: " * bool(len(names))

    for row in results["networks"].query("edges == 0").iloc:
        yield (
            f"{lead(row)}The network is empty: among {row['individuals']:,} individuals, no edge "
            "was strong enough for the estimator to keep. That does not show that the items are "
            "unrelated. Use more individuals or fewer items, or a weaker penalty (`gamma: 0`)."
        )
    for row in results["resamples"].iloc:
        if row["failed"]:
            hopeless = row["draws"] - row["failed"] < FEWEST_DRAWS
            yield (
                f"{lead(row)}{row['failed']:,} of {row['draws']:,} "
                f"{row['scheme'].replace('_', ' ')} failed. "
                f"{'Too few are left.' if hopeless else AFTER_FAILURE[row['scheme']]} "
                f"The commonest cause: {row['reason']}"
            )
    sizes = results["networks"].groupby("group")["individuals"].min()
    if sizes.max() > 1.5 * sizes.min():
        yield (
            f"The groups have {sizes.min():,} to {sizes.max():,} individuals. A penalised network "
            "is sparser in a smaller group, which the test allows for and the eye does not. "
            "`equal_size: true` cuts them to one size."
        )
    yield from _cautions(analysis, results["networks"])
    yield from (f"{lead(row)}{row['note']}" for row in results["notes"].iloc)


def _cautions(analysis: Structure, networks: pd.DataFrame) -> Iterator[str]:
    """What the settings rule out, whatever the answers."""
    contrasts = math.comb(networks["group"].nunique(), 2)
    tests = contrasts * (networks["pairs"].iloc[0] if analysis.correction == "holm" else 1)
    if 0 < analysis.resamples.get("permutations", 0) < tests / LEVEL:
        yield (
            f"After adjustment, no edge can differ between two groups with fewer than "
            f"{tests / LEVEL:,.0f} permutations. Raise `permutations`"
            f"{', or use `correction: maximum`' * (analysis.correction == 'holm')}."
        )
    if 0 < analysis.case_drops < AMPLE_CASE_DROPS:
        yield (
            f"With {analysis.case_drops} subsamples over ten shares, the CS coefficient is rough "
            f"and tends to be too high. Use at least {AMPLE_CASE_DROPS} `case_drops` for a paper."
        )
    if len({network.method == "ising" for network in analysis.networks}) > 1:
        yield (
            "The Ising model's weights are log odds ratios, so their size does not compare with "
            "that of the other networks, which look fainter on the common scale."
        )


def _cs_coefficients(results: AnalysisResults) -> Iterator[Table]:
    if parts := by_network(results, "stability"):
        columns = {
            name: rows.groupby("statistic", sort=False)["cs_coefficient"].first()
            for name, rows in parts.items()
        }
        rows = [[title(row.name), *map(number, row)] for row in pd.DataFrame(columns).iloc]
        note = (
            "The largest share of individuals that can be dropped. The most that is tried is 0.75."
        )
        yield Table("CS coefficients", ["", *parts], rows, note)


def _agreement(results: AnalysisResults) -> Iterator[Table]:
    rows = [
        [
            f"{row['network']} and {row['against']}",
            row["group"],
            f"{row['shared_edges']:,}",
            number(row["weight_correlation"]),
        ]
        for row in results["agreement"].iloc
    ]
    header = ["", "Group", "Edges in both", "Correlation of weights"]
    yield Table("How far the estimators agree", header, rows)


def _place(row: pd.Series) -> str:
    is_edge = row.get("statistic", EDGE) == EDGE
    return (
        f"{row['node']} – {row['other']}"
        if is_edge
        else f"{title(row['statistic'])} of {row['node']}"
    )


def _group_differences(results: AnalysisResults) -> Iterator[Table]:
    if (table := results["comparisons"]).empty:
        return
    found = table.dropna(subset=["group", "node"]).query("adjusted_p_value < @LEVEL")
    rows = [
        [_place(row), row["network"], _contrast(row)]
        + [number(row[side], row["difference"] * 5) for side in ("estimate", "against_estimate")]
        + [p_text(row["adjusted_p_value"])]
        for row in found.sort_values("adjusted_p_value", kind="stable")[:MOST_ROWS].iloc
    ]
    header = ["", "Network", "Groups", "In the first", "In the second", "Adjusted p"]
    yield Table(
        "Edges and nodes that differ between groups",
        header,
        rows,
        source="details/comparisons.tsv",
        total=len(found),
    )


def _edges_and_nodes(analysis: Structure, results: AnalysisResults) -> Iterator[Table]:
    edges = by_network(results, "edges")
    for name, nodes in by_network(results, "nodes").items():
        largest = edges[name].query("weight != 0").sort_values("weight", key=abs, ascending=False)
        rows = [
            [_place(row), with_interval(row, "weight", 1), f"{1 - row['zero_share']:.0%}"]
            if pd.notna(row["lower"])
            else [_place(row), number(row["weight"]), "–"]
            for row in largest[:EDGES_SHOWN].iloc
        ]
        header = ["", "Weight", "Present in bootstrap samples"]
        yield Table(f"The largest edges of {name}", header, rows, folded=True)
        columns = ["mean", "sd", "predictability", *analysis.centralities]
        scales = nodes[columns].abs().max() * 2
        rows = [
            [row["node"], row["community"], *(number(row[name], scales[name]) for name in columns)]
            for row in nodes.iloc
        ]
        header = ["", "Community", "Mean", "SD", *map(title, columns[2:])]
        note = f"Predictability is {nodes['predictability_measure'].iloc[0]}."
        yield Table(f"The nodes of {name}", header, rows, note, folded=True, source="nodes.tsv")
