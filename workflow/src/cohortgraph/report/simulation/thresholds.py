"""What the page says of a simulation of threshold strategies."""

from cohortgraph.report.blocks import Cell, Finding, Section, Table
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import number, title
from cohortgraph.study.analyses import BASELINES
from cohortgraph.study.simulation.analysis import ThresholdStrategies


def section(analysis: ThresholdStrategies, results: AnalysisResults) -> Section:
    table = results["simulation"]
    measure, coverage = (
        title(table["measure"].iloc[0]),
        table.groupby("quantity")["coverage"],
    )
    largest = table[(table["size"] == table["size"].max()) & (table["quantity"] == "performance")]
    truth = largest.pivot(index="weight", columns="model", values="truth")
    truth = truth.loc[list(analysis.weights), largest["model"].unique()]
    best = truth.drop(columns=BASELINES[0]).idxmax(axis="columns")
    answer = Finding(
        f"A simulation with a known truth, in {analysis.replicates:,} cohorts for each weight "
        "function and size",
        f"The 95% intervals held the true performance {coverage.mean()['performance']:.0%} of the "
        f"time, and the true difference {coverage.mean()['difference']:.0%}.",
        f"In the worst scenario they held {coverage.min()['performance']:.0%} and "
        f"{coverage.min()['difference']:.0%}. The table gives each strategy's mean true {measure} "
        f"with {table['size'].max():,} individuals.",
        Table(
            "",
            ["True weight", *truth.columns],
            [
                [
                    weight,
                    *(
                        Cell(number(value, 0.5), "", "better" * (model == best[weight]))
                        for model, value in row.items()
                    ),
                ]
                for weight, row in truth.iterrows()
            ],
        ),
    )
    rows = [
        [f"{row['weight']}, {row['size']:,}", row["model"], row["quantity"]]
        + [number(row[column], 0.5) for column in ("truth", "estimate", "width")]
        + [f"{row['coverage']:.0%}"]
        for _, row in table.iterrows()
    ]
    header = [
        "Weight, size",
        "Model",
        "Quantity",
        "Truth",
        "Estimate",
        "Interval width",
        "Coverage",
    ]
    return Section(
        [answer],
        tables=[Table("Every scenario", header, rows, folded=True, source="simulation.tsv")],
    )
