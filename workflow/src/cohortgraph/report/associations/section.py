"""What the page says of associations."""

from cohortgraph.report.blocks import Finding, Section, Table
from cohortgraph.report.people import took_part
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import LEVEL, feature_name, p_text
from cohortgraph.study.analyses import Associations


def section(name: str, analysis: Associations, results: AnalysisResults) -> Section:
    table = results["associations"]
    tested, found = table["p_value"].count(), (table["adjusted_p_value"] < LEVEL).sum()
    control = (
        "a false discovery rate" if analysis.correction == "fdr" else "a family-wise error rate"
    )
    answer = Finding(
        f"Features against {analysis.outcome.label()} in {results.size:,} individuals of "
        f"{results.cohort}",
        f"{f'{found:,}' if found else 'None'} of {tested:,} features "
        f"{'are' if found > 1 else 'is'} associated with the outcome.",
        f"That is at {control} of 5%{', given the covariates' * bool(analysis.covariates)}. An "
        "association says nothing about how well one individual's outcome can be predicted.",
    )
    directions = {1: "positive", -1: "negative"}
    rows = [
        [
            feature_name(row),
            directions.get(row["direction"], "–"),
            p_text(row["p_value"]),
            p_text(row["adjusted_p_value"]),
        ]
        for _, row in table.head(20).iterrows()
    ]
    untested = f"{len(table) - tested:,} features are constant or too often missing to be tested."
    header = ["", "Direction", "p", "Corrected p"]
    return Section(
        [answer],
        [*results["notes"]["note"], *[untested] * int(tested < len(table))],
        tables=[
            Table(
                "The smallest p-values", header, rows, source="associations.tsv", total=len(table)
            ),
            *took_part(results),
        ],
    )
