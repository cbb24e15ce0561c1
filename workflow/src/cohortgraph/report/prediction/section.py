"""What the page says of a prediction."""

from cohortgraph.report.blocks import Section
from cohortgraph.report.people import took_part
from cohortgraph.report.prediction import tables
from cohortgraph.report.prediction.findings import finding
from cohortgraph.report.prediction.tripod import checklist
from cohortgraph.report.results import AnalysisResults
from cohortgraph.study.analyses import Prediction


def section(name: str, analysis: Prediction, results: AnalysisResults) -> Section:
    cohorts = [results, *results.external()]
    findings = [finding(analysis, each) for each in cohorts]
    notes = [
        f"{column} groups the folds, so it was dropped from the covariates."
        for column in analysis.fold_columns
        if column in analysis.covariates
    ]
    if analysis.validation.permutations:
        within = f"within {analysis.site}" if analysis.site else "freely, since no `site` is named"
        notes.append(f"The permutations shuffled whose data are whose {within}.")
    return Section(
        findings,
        [
            *notes,
            *results["notes"]["note"],
            *tables.support_notes(results),
            *tables.feature_notes(results),
        ],
        tables=[
            *map(tables.all_measures, cohorts),
            *map(tables.subgroups, cohorts),
            *tables.patient_networks(results),
            *(table for each in cohorts for table in took_part(each)),
            tables.choices(results),
            *tables.coefficients(results),
            *tables.selections(results),
            *tables.kernels(results),
            checklist(name, analysis, results, findings[0]),
        ],
    )
