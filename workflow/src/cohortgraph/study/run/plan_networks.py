"""The jobs that show networks, and say how well a given list fits a cohort's nodes."""

from cohortgraph.data.conditions import failures
from cohortgraph.errors import InputError, suggestion
from cohortgraph.study.cohorts.tables import build_conditions
from cohortgraph.study.faults import at
from cohortgraph.study.features.base import NetworkFeatures
from cohortgraph.study.files import inventory_files
from cohortgraph.study.networks.methods import Individual
from cohortgraph.study.networks.modules import ModuleNetwork
from cohortgraph.study.networks.patients import PatientNetwork
from cohortgraph.study.networks.pictures import Pictures
from cohortgraph.study.networks.single_sample import Perturbation
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.study import Study


def matched_networks(study: Study, cohort: str) -> dict[str, Individual]:
    """Those of a cohort's networks whose nodes must be found in a given list."""
    return {
        name: network
        for name, network in study.individual_networks.items()
        if network.layer_name in study.cohorts[cohort].layers
        and (network.has_listed_edges or (isinstance(network, ModuleNetwork) and network.members))
    }


def plan_networks(cohort: CohortPlan) -> None:
    study = cohort.study
    for name, file in study.networks.items():
        with at("networks", name):
            inventory_files(file, cohort.inventory)
            if isinstance(file, PatientNetwork) and file.pathways:
                file.pathways.read()
    for network in _learnt_in(cohort):
        with at("networks", network.name):
            _check_columns(cohort, network)
    for name, network in matched_networks(study, cohort.name).items():
        layer = cohort.layers[network.layer_name]
        arguments = {"network": network.plain(), "name": name, "batches": layer}
        outputs = [f"networks/{cohort.name}/{name}.overlap.tsv"]
        cohort.plan.publish(
            "networks.match_nodes", arguments, arguments, layer, [cohort.name, name], outputs
        )
    for name, pictures in study.pictures.items():
        if pictures.cohort == cohort.name:
            with at("pictures", name):
                _plan_pictures(cohort, name, pictures)


def _learnt_in(cohort: CohortPlan) -> list[Individual]:
    """The networks that are fitted to a cohort. One that is only scored needs no reference."""
    study, name = cohort.study, cohort.name
    sets = [f for each in study.predictions if each.cohort == name for f in each.feature_sets]
    sets += [features for features in study.write_fitted if features.layer_name in cohort.layers]
    sets += [each for features in sets for each in features.inputs]
    networks = [features.network for features in sets if isinstance(features, NetworkFeatures)]
    networks += [each.network for each in study.pictures.values() if each.cohort == name]
    return [each.of if isinstance(each, ModuleNetwork) else each for each in networks]


def _check_columns(cohort: CohortPlan, network: Individual) -> None:
    cohort.content_of(network.columns)
    if cohort.roster and isinstance(network, Perturbation):
        failures(cohort.roster, build_conditions(network.reference))


def _plan_pictures(cohort: CohortPlan, name: str, pictures: Pictures) -> None:
    network = pictures.network
    layer, known = cohort.layers[network.layer_name], cohort.with_data[network.layer_name]
    for person in sorted(set(pictures.individuals) - set(known)) if known else ():
        raise InputError(
            f"{person!r} has no data in the layer {network.layer_name!r}. "
            f"{suggestion(person, known[:1000])}"
        )
    columns = [*network.columns, *network.training_columns, *pictures.where]
    content = cohort.content_of([*columns, *filter(None, [pictures.groups])])
    if cohort.roster and network.has_common_nodes:
        pictures.groups_in(cohort.roster.only(known))
    arguments = {"pictures": pictures.plain(), "name": network.name or name, "batches": layer}
    cohort.plan.publish(
        "networks.draw_networks",
        {"table": cohort.source, **arguments},
        [arguments, content],
        [*cohort.downloads, *layer],
        [name],
        [f"pictures/{name}"],
    )
