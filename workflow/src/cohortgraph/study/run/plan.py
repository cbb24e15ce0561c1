"""From a study to all its jobs. Whatever can be checked is checked here, before any job runs."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cohortgraph.data.files import Inventory
from cohortgraph.study.base import settings_in
from cohortgraph.study.faults import Faults
from cohortgraph.study.files import inventory_files
from cohortgraph.study.genes.plan import plan_gene_overlap
from cohortgraph.study.links.plan import plan_links
from cohortgraph.study.own_code import OwnCode
from cohortgraph.study.prediction.plan import PredictionPlan
from cohortgraph.study.ranking.plan import plan_ranking
from cohortgraph.study.run.jobs import Plan
from cohortgraph.study.run.once import sharing
from cohortgraph.study.run.plan_analysis import plan_associations
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.run.plan_networks import plan_networks
from cohortgraph.study.salvage import sound_part
from cohortgraph.study.simulation.plan import plan_simulation
from cohortgraph.study.structure.plan import plan_structure
from cohortgraph.study.study import NAMED_SECTIONS, Study
from cohortgraph.study.subtypes.plan import plan_subtypes

PLANNERS: dict[str, Callable[..., object]] = {
    "prediction": PredictionPlan,
    "associations": plan_associations,
    "simulation": plan_simulation,
    "subtypes": plan_subtypes,
    "structure": plan_structure,
    "ranking": plan_ranking,
    "links": plan_links,
}


def plan_study(settings: Mapping[str, Any], file: Path | None, prefix: str = "") -> Plan:
    """Plan the study whose `settings` came from `file`, for the working directory."""
    faults = Faults()
    study = sound_part(settings, file.parent if file else Path.cwd(), faults)
    faults.stop(file)
    assert study
    plan = Plan(f"{prefix}results/{study.name}")
    inventory = Inventory(Path(plan.work, "checksums.json"))
    with sharing(Path(plan.work)):
        cohorts = plan_cohorts(study, plan, inventory, faults)
        for name in study.analyses:
            with faults.at("analyses", name):
                plan_analysis(study, name, cohorts, plan, inventory)
    inventory.save()
    _refuse_inputs_among_results([*inventory.used, *filter(None, [file])], plan, faults)
    faults.stop(file)
    arguments = {
        "settings": study.by_name(),
        "results": plan.results,
        "checksums": inventory.checksums(sorted(inventory.used)),
    }
    outputs = ["report.html", "provenance.json", "timings.tsv", "findings.txt"]
    identity = json.dumps(arguments)
    jobs = {name: [job["about"], job["arguments"]] for name, job in plan.jobs.items()}
    made = plan.published
    plan.publish("report.write_report", arguments | {"jobs": jobs}, identity, made, [], outputs)
    return plan


def plan_cohorts(
    study: Study, plan: Plan, inventory: Inventory, faults: Faults
) -> dict[str, CohortPlan]:
    """The jobs that belong to no analysis, or as many as the faults allow."""
    cohorts = {name: CohortPlan(study, name, plan, inventory, faults) for name in study.cohorts}
    for name, cohort in cohorts.items():
        with faults.at("cohorts", name):
            cohort.publish()
        with faults.at("cohorts", name):
            plan_networks(cohort)
            plan_gene_overlap(cohort)
    _check_own_code(study, faults)
    for name, features in study.features.items():
        with faults.at("features", name):
            inventory_files(features, inventory)
    return cohorts


def plan_analysis(
    study: Study, name: str, cohorts: Mapping[str, CohortPlan], plan: Plan, inventory: Inventory
) -> None:
    analysis = study.analyses[name]
    with plan.about(name):
        PLANNERS[analysis.kind](study, name, analysis, cohorts, plan)
    inventory_files(analysis, inventory)


def _check_own_code(study: Study, faults: Faults) -> None:
    """Each function once, under the first entry that names it."""
    first: dict[tuple[Path, str], tuple[OwnCode, str, str]] = {}
    for section in NAMED_SECTIONS:
        for name, entry in getattr(study, section).items():
            for code in settings_in(entry, OwnCode):
                first.setdefault((code.path, code.function), (code, section, name))
    for code, *place in first.values():
        with faults.at(*place):
            code.build().require_defined()


def _refuse_inputs_among_results(inputs: list[Path], plan: Plan, faults: Faults) -> None:
    results = Path(plan.results).resolve()
    for folder in sorted({path.parent for path in inputs}):
        if folder.resolve().is_relative_to(results):
            text = (
                f"It reads from {folder}, inside its own results, where a run replaces and moves "
                "files. Move the inputs, or give the study another `name`."
            )
            faults.add(("name",), text)
            return
