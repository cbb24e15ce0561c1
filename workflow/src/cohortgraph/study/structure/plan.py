"""The jobs of a `structure` analysis."""

from collections.abc import Mapping
from typing import Any

from cohortgraph.errors import InputError
from cohortgraph.study.faults import at
from cohortgraph.study.run.jobs import Plan
from cohortgraph.study.run.plan_analysis import publish_figures
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.structure.analysis import NodeSettings, SampleSettings, Structure
from cohortgraph.study.study import Study

RESULTS = ("edges.tsv", "nodes.tsv", "matrices", "details")


def plan_structure(
    study: Study, name: str, analysis: Structure, cohorts: Mapping[str, CohortPlan], plan: Plan
) -> None:
    with at("analyses", name):
        answers = _plan_answers(analysis, cohorts[analysis.cohort])
    nodes = analysis.model_dump(mode="json", include=set(NodeSettings.model_fields))
    shared = {"answers": answers, "nodes": nodes}
    networks: dict[str, Any] = {}
    for network in analysis.networks:
        parts = []
        for draws in _draws_by_job(analysis.resamples, analysis.resamples_per_job):
            job = shared | {"draws": draws, "network": network.plain(), "seed": study.seed}
            labelled = job | {"name": network.name, "counts": analysis.resamples}
            parts.append(plan.add("structure.resample_network", labelled, job, [answers]))
        networks[network.name] = {"network": network.plain(), "resampled": parts}
    summary = shared | {
        "networks": networks,
        "correction": analysis.correction,
        "cohort": analysis.cohort,
    }
    tables = plan.publish(
        "structure.summarise_structure",
        summary,
        [summary, list(networks)],
        plan.results_in(summary),
        [name],
        [f"analyses/{name}/{result}" for result in RESULTS],
    )
    publish_figures(plan, name, analysis.kind, analysis.groups or "", tables)


def _draws_by_job(counts: Mapping[str, int], most: int) -> list[dict[str, list[int]]]:
    """By scheme, the first draw and the stop. A few draws take less time than starting a job."""
    if 0 < sum(counts.values()) <= most:
        return [{scheme: [0, count] for scheme, count in counts.items()}]
    return [
        {scheme: [first, min(first + most, count)]}
        for scheme, count in counts.items()
        for first in range(0, count, most)
    ]


def _plan_answers(analysis: Structure, cohort: CohortPlan) -> str:
    (layer,) = analysis.layers
    if (holds := cohort.cohort.layers[layer].holds) != "table":
        raise InputError(
            f"It needs a table with a row an individual, but the layer {layer!r} is a {holds}. "
            "For the mean of individuals' own networks, use `pictures`."
        )
    content = cohort.content_of([*analysis.where, *filter(None, [analysis.groups])])
    listed = None
    if roster := cohort.roster:
        flow = analysis.flow(roster, {layer: {i: {"reason": ""} for i in cohort.with_data[layer]}})
        listed = flow.table.to_csv()
        if analysis.groups:
            listed += str(list(analysis.respondents().members(roster, flow)))
    arguments = {
        "sample": analysis.model_dump(mode="json", include=set(SampleSettings.model_fields)),
        "layer": layer,
        "batches": cohort.layers[layer],
        "communities": analysis.communities,
        "seed": cohort.study.seed,
    }
    return cohort.plan.add(
        "structure.select_answers",
        arguments | {"table": cohort.source},
        [arguments, content, cohort.known_or(listed)],
        [*cohort.downloads, *cohort.layers[layer]],
    )
