"""What the page says of a `structure` analysis."""

import math
from collections.abc import Iterator

import pandas as pd

from cohortgraph.analyses.structure.accuracy import FEWEST_DRAWS
from cohortgraph.analyses.structure.resampling import EDGE, GLOBAL_STRENGTH, LARGEST_DIFFERENCE
from cohortgraph.report import people_tables
from cohortgraph.report.blocks import (
    Finding,
    Grid,
    Notes,
    Section,
    images,
    number,
    p_text,
    with_interval,
)
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.structure.figures import by_network, group_name
from cohortgraph.report.style import metric_name
from cohortgraph.study.base import in_words
from cohortgraph.study.structure.analysis import Structure

LEAST_CS, GOOD_CS, LEVEL = 0.25, 0.5, 0.05
MOST_ROWS = 15
AMPLE_CASE_DROPS = 200  # 20 a share; with fewer, a share often passes by luck
AFTER_FAILURE = {
    "bootstraps": "The intervals rest on the others, and may be too narrow.",
    "case_drops": "They count against the CS coefficient.",
    "permutations": "The p-values rest on the others.",
}


def structure(name: str, analysis: Structure, results: AnalysisResults) -> Section:
    findings = [_finding(analysis, results)]
    if len(results["comparisons"]):
        findings.insert(0, _group_finding(analysis, results))
    return findings, [
        people_tables.flow(results["sample"], "Who took part"),
        Notes(list(_notes(analysis, results))),
        *images(results.folder / "figures"),
        *_cs_coefficients(results),
        *_agreement(results),
        *_group_differences(results),
        *_edges_and_nodes(analysis, results),
    ]


def _finding(analysis: Structure, results: AnalysisResults) -> Finding:
    summaries, measure = results["networks"], analysis.centralities[0]
    nodes, stability = by_network(results, "nodes"), by_network(results, "stability")
    rows, coefficients = [], []
    for title, summary in by_network(results, "networks").items():
        facts, values = summary.iloc[0], nodes[title].set_index("node")[measure]
        highest = values[values > values.min()].nlargest(3).index
        cells = [
            ("", title, f"n = {facts['individuals']:,}"),
            ("", f"{facts['edges']:,}", f"({facts['negative_edges']:,} negative)"),
            ("", number(facts["global_strength"]), ""),
            ("", ", ".join(highest) or "–", ""),
        ]
        if stability:
            cs = stability[title].query("statistic == @measure")["cs_coefficient"].iloc[0]
            verdict = "better" if cs >= GOOD_CS else "worse" * int(cs < LEAST_CS)
            cells.append((verdict, number(cs), _in_words(cs)))
            coefficients.append(cs)
        rows.append(cells)
    fewest, most, words = summaries["edges"].min(), summaries["edges"].max(), metric_name(measure)
    count = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    subject = "The network has" if len(rows) == 1 else "The networks have"
    headline = f"{subject} {count} of {summaries['pairs'].iloc[0]:,} possible edges."
    if coefficients and most:
        worst, best = _in_words(min(coefficients)), _in_words(max(coefficients))
        verdict = f"is {best}" if worst == best else f"ranges from {worst} to {best}"
        headline += f" {words} {verdict}."
    header = ["Network", "Edges", "Global strength", f"Highest {words.lower()}", "CS coefficient"]
    return Finding(
        f"the network of {results['nodes']['node'].nunique():,} items in {results.size:,} "
        f"individuals of {results.cohort}",
        headline,
        "An empty network means too little evidence for any edge; the notes give remedies. "
        * int(fewest == 0)
        + "Edges are associations, not causes, and a missing edge does not show independence."
        + f" Read the order of nodes only with a CS coefficient of {LEAST_CS}, better {GOOD_CS}."
        * bool(stability),
        header[: len(rows[0])],
        rows,
    )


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
            ("", _contrast(tests[0]), tests[0]["network"]),
            *(
                ("", number(test["difference"]), f"p = {p_text(test['adjusted_p_value'])}")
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
        f"the networks by {analysis.groups}, in {analysis.permutations:,} permutations",
        headline,
        f"{judged * (len(analysis.networks) > 1)}Structure is tested by the largest difference "
        "in any edge, and global strength is the sum of the edges' sizes. A large p-value does "
        f"not show that networks are equal.{pairs * int(largest['group'].isna().any())}",
        ["", "Largest difference", "Difference in global strength"],
        rows,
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
    if len(results["resamples"]) and not results["resamples"]["failed"].any():
        yield f"None of the {results['resamples']['draws'].sum():,} resamples failed."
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


def _cs_coefficients(results: AnalysisResults) -> Iterator[Grid]:
    if parts := by_network(results, "stability"):
        columns = {
            title: rows.groupby("statistic", sort=False)["cs_coefficient"].first()
            for title, rows in parts.items()
        }
        rows = [[metric_name(row.name), *map(number, row)] for row in pd.DataFrame(columns).iloc]
        note = (
            "The largest share of individuals that can be dropped. The most that is tried is 0.75."
        )
        yield Grid("CS coefficients", ["", *parts], rows, note)


def _agreement(results: AnalysisResults) -> Iterator[Grid]:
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
    yield Grid("How far the estimators agree", header, rows)


def _place(row: pd.Series) -> str:
    is_edge = row.get("statistic", EDGE) == EDGE
    return (
        f"{row['node']} – {row['other']}"
        if is_edge
        else f"{metric_name(row['statistic'])} of {row['node']}"
    )


def _group_differences(results: AnalysisResults) -> Iterator[Grid]:
    if (table := results["comparisons"]).empty:
        return
    found = table.dropna(subset=["group", "node"]).query("adjusted_p_value < @LEVEL")
    rows = [
        [_place(row), row["network"], _contrast(row)]
        + [number(row[side], row["difference"] * 5) for side in ("estimate", "against_estimate")]
        + [p_text(row["adjusted_p_value"])]
        for row in found.sort_values("adjusted_p_value", kind="stable")[: 2 * MOST_ROWS].iloc
    ]
    header = ["", "Network", "Groups", "In the first", "In the second", "Adjusted p"]
    note = f"{len(rows)} of {len(found):,}; details/comparisons.tsv has every test."
    yield Grid("Edges and nodes that differ between groups", header, rows, note)


def _edges_and_nodes(analysis: Structure, results: AnalysisResults) -> Iterator[Grid]:
    edges = by_network(results, "edges")
    for title, nodes in by_network(results, "nodes").items():
        largest = edges[title].query("weight != 0").sort_values("weight", key=abs, ascending=False)
        rows = [
            [_place(row), with_interval(row, "weight", 1), f"{1 - row['zero_share']:.0%}"]
            if pd.notna(row["lower"])
            else [_place(row), number(row["weight"]), "–"]
            for row in largest[:MOST_ROWS].iloc
        ]
        header = ["", "Weight", "Present in bootstrap samples"]
        yield Grid(f"The largest edges of {title}", header, rows, folded=True)
        columns = ["mean", "sd", "predictability", *analysis.centralities]
        scales = nodes[columns].abs().max() * 2
        rows = [
            [row["node"], row["community"], *(number(row[name], scales[name]) for name in columns)]
            for row in nodes.iloc
        ]
        header = ["", "Community", "Mean", "SD", *map(metric_name, columns[2:])]
        note = f"Predictability is {nodes['predictability_measure'].iloc[0]}."
        yield Grid(f"The nodes of {title}", header, rows, note, folded=True)
