"""The jobs of a `structure` analysis."""

from collections.abc import Mapping
from typing import Any

from cohortgraph.study.faults import at
from cohortgraph.study.run.jobs import Plan, shares
from cohortgraph.study.run.plan_analysis import publish_figures, publish_summary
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
    tables = publish_summary(plan, name, "structure.summarise_structure", summary, RESULTS)
    publish_figures(plan, name, analysis.kind, analysis.groups or "", tables)


def _draws_by_job(counts: Mapping[str, int], most: int) -> list[dict[str, list[int]]]:
    """By scheme, the first draw and the stop. A few draws take less time than starting a job."""
    if 0 < sum(counts.values()) <= most:
        return [{scheme: [0, count] for scheme, count in counts.items()}]
    return [
        {scheme: [share.start, share.stop]}
        for scheme, count in counts.items()
        for share in shares(count, most)
    ]


def _plan_answers(analysis: Structure, cohort: CohortPlan) -> str:
    (layer,) = analysis.layers
    cohort.require_kind(layer, "table", "For the mean of individuals' networks, use `pictures`.")
    content = cohort.content_of([*analysis.where, *filter(None, [analysis.groups])])
    listed = None
    if roster := cohort.roster:
        flow = analysis.flow(roster, cohort.unread_checks([layer]))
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
    return cohort.add_selection("structure.select_answers", arguments, [content, listed])
