"""What the page says of a simulation of recovery."""

from cohortgraph.report.blocks import Cell, Finding, Section, Table
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import number, title
from cohortgraph.study.simulation.analysis import Recovery

SCORES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "weight_correlation": "Correlation with the truth",
    "replication_correlation": "Correlation of two samples",
    "replication_overlap": "Overlap of two samples",
}


def section(analysis: Recovery, results: AnalysisResults) -> Section:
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
        f"A simulation with known networks, {analysis.replicates:,} in each scenario",
        f"{wins.index[0]} came closest to the true weights in {wins.iloc[0]} of {len(best)} "
        "scenarios.",
        f"The table gives the mean correlation with the true weights of {nodes} nodes, and then "
        "sensitivity and specificity.",
        Table(
            "",
            ["Truth", *correlations.columns],
            [
                [
                    Cell(title(key[0]), f"n = {key[2]:,}"),
                    *(
                        Cell(
                            number(row["weight_correlation"]),
                            f"({number(row['sensitivity'])}, {number(row['specificity'])})",
                            "better" * (row.name == best[key]),
                        )
                        for row in means.loc[key].iloc
                    ),
                ]
                for key in shown
            ],
        ),
    )
    failed = round(means["failed"].sum() * analysis.replicates)
    rows = [
        [f"{truth}, {count}, {size:,}", estimator, f"{row['edges']:,.0f}"]
        + [number(row[score]) for score in SCORES]
        for (truth, count, size, estimator), row in means.iterrows()
    ]
    header = ["Truth, nodes, size", "Estimator", "Edges", *SCORES.values()]
    return Section(
        [answer],
        [f"{failed:,} estimates failed, and are left out."] * bool(failed),
        tables=[Table("Every scenario", header, rows, folded=True, source="simulation.tsv")],
    )
