"""The jobs of an analysis of subtypes. Only the last of them sees the outcome."""

from collections.abc import Mapping
from typing import Any

from cohortgraph.data.files import digest
from cohortgraph.study.faults import at
from cohortgraph.study.files import inventory_files
from cohortgraph.study.run.jobs import Plan, shares
from cohortgraph.study.run.plan_analysis import publish_figures, require_columns
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.study import Study
from cohortgraph.study.subtypes.analysis import Subtypes
from cohortgraph.study.subtypes.genes import DiffusedSubtypes

DECIDES_THE_SAMPLE = {
    "kind",
    "cohort",
    "find",
    "where",
    "number",
    "resampled_share",
    "max_refitted",
    "pathways",
}
RESULTS = ("subtypes.tsv", "comparisons.tsv", "markers.tsv", "details", "models")


def plan_subtypes(
    study: Study, name: str, analysis: Subtypes, cohorts: Mapping[str, CohortPlan], plan: Plan
) -> None:
    cohort = cohorts[analysis.cohort]
    require_columns(name, analysis, cohort)
    with at("analyses", name):
        inventory_files(analysis, cohort.inventory)
        content = _checked_content(analysis, cohort)
    sources = {each: _sources(analysis, cohorts[each]) for each in analysis.cohorts}
    own = sources[analysis.cohort]
    inputs = plan.results_in(own)
    arguments = {
        "analysis": analysis.model_dump(mode="json", include=DECIDES_THE_SAMPLE),
        "names": [part.name for part in analysis.find.named_parts],
        "data": own,
        "seed": study.seed,
    }
    patients = cohort.add_selection("subtypes.select_patients", arguments, content)
    size = len({person for layer in analysis.layers for person in cohort.with_data[layer]})
    with plan.needing(8 * size**2 * (2 * len(analysis.layers) + 4)):  # matrices of all pairs
        parts = []
        for share in shares(analysis.resample_count, analysis.resamples_per_job):
            job = {"patients": patients, "data": own, "first": share.start, "last": share.stop}
            parts.append(plan.add("subtypes.resample_subtypes", job, job, [patients, *inputs]))
        summary = {
            "analysis": analysis.plain(),
            "patients": patients,
            "parts": parts,
            "data": sources,
        }
        used = [cohorts[each] for each in analysis.cohorts]
        tables = plan.publish(
            "subtypes.describe_subtypes",
            summary | {"tables": {each.name: each.source for each in used}},
            [summary, [each.identity for each in used]],
            [*plan.results_in(summary), *(file for each in used for file in each.downloads)],
            [name],
            [f"analyses/{name}/{result}" for result in RESULTS],
        )[:-1]
    if isinstance(analysis.find, DiffusedSubtypes):
        export = {"details": tables[-1], "directed": analysis.find.interactome.directed}
        outputs = [f"analyses/{name}/subnetworks"]
        plan.publish("genes.export_subnetworks", export, export, tables[-1:], [name], outputs)
    outcome = analysis.outcome.label() if analysis.outcome else ""
    publish_figures(plan, name, analysis.kind, outcome, tables)
    shown = {"folder": f"{plan.results}/analyses/{name}", "title": name}
    exported = [f"analyses/{name}/patient_network"]
    plan.publish("patient_network.export_patient_network", shown, shown, tables, [name], exported)


def _sources(analysis: Subtypes, cohort: CohortPlan) -> dict[str, Any]:
    measured = [
        each for each in analysis.feature_sets if not (each.fitted or each.method == "values")
    ]
    return {
        "layers": {layer: cohort.layers[layer] for layer in analysis.layers},
        "stored": {each.key: cohort.measured(each) for each in measured},
    }


def _checked_content(analysis: Subtypes, cohort: CohortPlan) -> Any:
    """What the sample takes from the table, checked without what only the layers can show."""
    if not (roster := cohort.roster):
        return cohort.identity
    flow = analysis.flow(roster, cohort.unread_checks(analysis.layers))
    analysis.tested(roster.only(flow.remaining))
    return [digest(flow.table.to_csv()), cohort.content_of(analysis.find.columns)]
