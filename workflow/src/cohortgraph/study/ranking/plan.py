"""The jobs of a ranking: place the evidence, run each method, and compare them."""

from collections.abc import Mapping
from typing import Any

from cohortgraph.analyses.ranking.evidence import two_groups
from cohortgraph.study.faults import at
from cohortgraph.study.ranking.analysis import Ranking, Sources
from cohortgraph.study.ranking.evidence import LayerEvidence
from cohortgraph.study.run.jobs import Plan
from cohortgraph.study.run.plan_analysis import publish_figures, publish_summary
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.study import Study

RESULTS = ("ranking.tsv", "details", "networks")
GENOME = 20_000  # genes to allow memory for, where only the layers would tell


def plan_ranking(
    study: Study, name: str, analysis: Ranking, cohorts: Mapping[str, CohortPlan], plan: Plan
) -> None:
    _check_files(name, analysis)
    arguments: dict[str, Any] = {
        "sources": analysis.model_dump(mode="json", include=set(Sources.model_fields)),
        "more_networks": [each.plain() for each in analysis.more_networks],
        "layers": {},
        "seed": study.seed,
    }
    table, people, inputs = None, None, []
    if analysis.cohort:
        cohort = cohorts[analysis.cohort]
        if not all(map(cohort.has_planned, analysis.layers)):
            return  # a layer has a fault, which stops the study
        table, people = cohort.source, _check_cohort(name, analysis, cohort)
        arguments["layers"] = {layer: cohort.layers[layer] for layer in analysis.layers}
        inputs = [*cohort.downloads, *plan.results_in(arguments["layers"])]
    placed = plan.add(
        "ranking.place_evidence", arguments | {"table": table}, [arguments, people], inputs
    )
    ranked = {}
    genes = len(analysis.interactome.interactome().genes) if analysis.interactome else GENOME
    for label, method in analysis.methods.items():
        arguments = {
            "placed": placed,
            "name": label,
            "method": method.plain(),
            "bin_size": analysis.bin_size if analysis.match_degree else None,
            "reaches": analysis.other_reaches(method),
        }
        square = min(getattr(method, "max_genes", 0), genes) ** 2
        with plan.needing(48 * genes * method.permutations + 16 * square):
            ranked[label] = plan.add("ranking.rank_genes", arguments, arguments, [placed])
    arguments = analysis.model_dump(include={"top", "bin_size"}) | {
        "placed": placed,
        "ranked": ranked,
        "frequency": analysis.baseline,
        "interactomes": [each.name or each.describe() for each in analysis.other_interactomes],
    }
    tables = publish_summary(plan, name, "ranking.compare_rankings", arguments, RESULTS)
    publish_figures(plan, name, analysis.kind, analysis.baseline or "", tables)


def _check_files(name: str, analysis: Ranking) -> None:
    with at("analyses", name, "interactome"):
        network = analysis.interactome.interactome() if analysis.interactome else None
    for label, evidence in analysis.evidence.items():
        if not isinstance(evidence, LayerEvidence):
            with at("analyses", name, "evidence", label):
                genes = evidence.observed().summary.index
                if network:
                    network.overlap(genes, analysis.min_overlap)
    for label, method in analysis.methods.items():
        with at("analyses", name, "methods", label):
            if analysis.interactome:
                method.check_against(analysis.interactome.interactome())
    if analysis.known and network:
        with at("analyses", name, "known"):
            network.overlap(analysis.known.read(), analysis.min_overlap)


def _check_cohort(name: str, analysis: Ranking, cohort: CohortPlan) -> Any:
    """Returns the identity of the sample."""
    for label, evidence in analysis.from_layers.items():
        with at("analyses", name, "evidence", label, "layer"):
            cohort.require_kind(evidence.layer, "table", "Name a table of genes.")
    if not cohort.roster:
        return cohort.identity
    with at("analyses", name):
        flow = analysis.flow(cohort.roster, cohort.unread_checks(analysis.layers))
    with at("analyses", name, "groups"):
        groups = analysis.groups_of(cohort.roster.only(flow.remaining))
        if any(each.compares_groups for each in analysis.from_layers.values()):
            two_groups(groups)
    return cohort.known_or([flow.table.to_csv(), None if groups is None else list(groups)])
