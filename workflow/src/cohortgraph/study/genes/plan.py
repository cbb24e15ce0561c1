"""The job that says how well a cohort's layers fit the interactomes that they are placed on."""

from cohortgraph.errors import InputError
from cohortgraph.study.base import settings_in
from cohortgraph.study.faults import at
from cohortgraph.study.genes.profiles import OnInteractome
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.study import Study

OVERLAP = "networks/{cohort}/gene_overlap.tsv"


def gene_matches(study: Study, cohort: str) -> dict[tuple[str, str], OnInteractome]:
    """By layer and interactome, the method that asks for the greatest overlap."""
    users = sorted(settings_in(study, OnInteractome), key=lambda each: each.min_overlap)
    return {
        (layer, each.interactome.name or each.interactome.key): each
        for each in users
        for layer in each.matched_layers
        if layer in study.cohorts[cohort].layers
    }


def plan_gene_overlap(cohort: CohortPlan) -> None:
    found = gene_matches(cohort.study, cohort.name)
    for (_, name), user in found.items():
        for layer in sorted(cohort.layers.keys() & user.table_layers):
            with at("cohorts", cohort.name, "layers", layer):
                if (kind := cohort.cohort.layers[layer].holds) != "table":
                    raise InputError(
                        f"It is a {kind} layer, and only a table or mutations can go with the "
                        f"interactome {name!r}. Name another layer there."
                    )
    matches = [
        {
            "layer": layer,
            "name": name,
            "interactome": user.interactome.plain(),
            "min_overlap": user.min_overlap,
            "batches": cohort.layers[layer],
        }
        for (layer, name), user in sorted(found.items())
    ]
    if matches:
        cohort.plan.publish(
            "genes.match_genes",
            {"matches": matches},
            matches,
            cohort.plan.results_in(matches),
            [cohort.name],
            [OVERLAP.format(cohort=cohort.name)],
        )
