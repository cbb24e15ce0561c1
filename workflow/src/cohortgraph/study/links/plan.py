"""The jobs of a `links` analysis."""

from collections.abc import Mapping

from cohortgraph.study.faults import at
from cohortgraph.study.links.analysis import LinkQuestion, Links, LinkSample
from cohortgraph.study.run.jobs import Plan
from cohortgraph.study.run.plan_analysis import publish_figures, publish_summary
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.study import Study

RESULTS = ("performance.tsv", "comparisons.tsv", "top_codes.tsv", "details")
PATIENTS_IN_ONE_JOB = 20_000  # a larger cohort has a job for each fold


def plan_links(
    study: Study, name: str, analysis: Links, cohorts: Mapping[str, CohortPlan], plan: Plan
) -> None:
    cohort = cohorts[analysis.cohort]
    with at("analyses", name):
        question = _plan_question(analysis, cohort)
    is_small = len(cohort.with_data[analysis.layer]) <= PATIENTS_IN_ONE_JOB
    step = study.folds_per_job or (analysis.folds + 1 if is_small else 1)
    shared = analysis.model_dump(include={"top", "rare"})
    shared |= {"question": question, "kind": analysis.question}
    methods: dict[str, list[str]] = {}
    for label, method in analysis.all_methods.items():
        listed = label in analysis.listed_methods
        folds = list(range(not listed, analysis.folds + 1))  # fold 0 learns from everyone
        for first in range(0, len(folds), step):
            own = {"method": method.plain(), "listed": listed, "folds": folds[first : first + step]}
            job = shared | own
            ranked = plan.add("links.rank_links", job | {"name": label}, job, [question])
            methods.setdefault(label, []).append(ranked)
    summary = analysis.model_dump(include={"cohort", "top", "cutoffs"})
    summary |= {"question": question, "methods": methods, "listed": analysis.listed_methods}
    tables = publish_summary(plan, name, "links.summarise_links", summary, RESULTS)
    publish_figures(plan, name, analysis.kind, f"recall_at_{analysis.top}", tables)


def _plan_question(analysis: Links, cohort: CohortPlan) -> str:
    layer = analysis.layer
    cohort.require_kind(layer, "events")
    content = cohort.content_of([*analysis.where, *filter(None, [analysis.groups])])
    listed = cohort.roster and [cohort.roster.ids.tolist(), cohort.roster.exclusions.to_dict()]
    arguments = {
        "sample": analysis.model_dump(mode="json", include=set(LinkSample.model_fields)),
        "asked": analysis.model_dump(mode="json", include=set(LinkQuestion.model_fields)),
        "history": cohort.layers[layer][0],
        "later": cohort.later(layer),
        "seed": cohort.study.seed,
    }
    return cohort.add_selection("links.select_records", arguments, [content, listed])
