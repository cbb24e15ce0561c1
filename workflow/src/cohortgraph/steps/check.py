"""Read all that a study names, list every problem, and count who would take part."""

import io
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cohortgraph.analyses.flow import Checks, Flow, cohort_flow
from cohortgraph.data.batches import open_batches
from cohortgraph.data.files import Inventory
from cohortgraph.data.reading.noted import noted_reading
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError, listing, number_of
from cohortgraph.limits import require_room_for_network
from cohortgraph.steps.__main__ import run
from cohortgraph.steps.handover import kept
from cohortgraph.study.analyses import Analysis
from cohortgraph.study.base import settings_in
from cohortgraph.study.faults import Faults, StudyError
from cohortgraph.study.features.base import NetworkFeatures
from cohortgraph.study.networks.patients import PatientNetwork
from cohortgraph.study.run.jobs import Job, Plan
from cohortgraph.study.run.plan import plan_analysis, plan_cohorts
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.salvage import sound_part
from cohortgraph.study.simulation.analysis import WithoutData
from cohortgraph.study.study import Study
from cohortgraph.study.study_file import read_study_file

# The rules that only read and select. Nothing is estimated or fitted.
READING = (
    "read_layer",
    "read_history",
    "read_later",
    "screen_cohort",
    "match_nodes",
    "place_evidence",
    "match_genes",
    "prepare_sample",
    "extend_sample",
    "select_patients",
    "select_answers",
    "select_records",
)


# Who is in the result of each rule that leaves out more people than its analysis's `flow` can tell.
SAMPLES: dict[str, Callable[[Any], pd.DataFrame]] = {
    "select_patients": lambda patients: patients.flow.table,
    "select_answers": lambda selected: selected[1].set_index("id"),
}


@dataclass(frozen=True)
class Checked:
    reading: list[str]  # how the files were read
    counts: list[str]  # a line for each cohort, layer and analysis
    problems: list[str]


def check(study: str | Path) -> Checked:
    """Check a study file and its inputs. It writes no result and downloads nothing."""
    file, faults = Path(study).absolute(), Faults()
    counts: list[str] = []
    met: list[str] = []
    with noted_reading(file.parent) as reading:
        if sound := sound_part(read_study_file(file), file.parent, faults):
            with tempfile.TemporaryDirectory() as scratch, redirect_stdout(io.StringIO()):
                counts, met = _try(sound, Plan(scratch), faults)
    problems = StudyError(faults.found, Path(study)).messages() + met
    return Checked(reading, counts, list(dict.fromkeys(problems)))


def _try(study: Study, plan: Plan, faults: Faults) -> tuple[list[str], list[str]]:
    """The counts, and the problems in the cohorts' files. Those of settings go to `faults`."""
    inventory = Inventory()
    cohorts = plan_cohorts(study, plan, inventory, faults)
    absent = sum(not path.exists() for path in inventory.promised)
    counts = [f"Files still to be downloaded, and so not checked: {absent:,}"] * bool(absent)
    met = [*_read(plan.jobs, [*READING, *["download_cohort"] * (not absent)])]
    checks = {name: _layer_checks(cohort) for name, cohort in cohorts.items()}
    for name, cohort in cohorts.items():
        _check_sizes(study, cohort, faults)
        _check_pathways(study, cohort, faults)
        counts += _cohort_counts(cohort, checks[name])
    # Where a setting was left out, its files were not read as their author meant.
    is_sure = not any(place[0] == "cohorts" for place in faults.left_out)
    for name, analysis in study.analyses.items():
        planned = len(plan.jobs)
        with faults.at("analyses", name):
            plan_analysis(study, name, cohorts, plan, inventory)
            jobs = dict(list(plan.jobs.items())[planned:])
            if problems := [*_read(jobs, READING)]:
                raise StudyError([(("analyses", name), text) for text in problems * is_sure])
            for own in list(analysis.cohorts)[:1]:
                sample = _sample(analysis, cohorts[own], checks[own], jobs)
                if (roster := cohorts[own].roster) and sample is not None:
                    members = cohort_flow(roster, checks[own]).remaining
                    counts.append(f"Analysis {name}: {_in_words(sample, members)}")
                    counts += _column_counts(roster, jobs)
    return counts, met * is_sure


def _read(jobs: Mapping[str, Job], rules: Collection[str]) -> Iterator[str]:
    for name, job in jobs.items():
        if name.partition("/")[0] in rules and all(Path(path).exists() for path in job["inputs"]):
            try:
                run(Path(job["arguments"]), list(map(Path, job["outputs"])))
            except InputError as error:
                yield from str(error).splitlines()


def _check_sizes(study: Study, cohort: CohortPlan, faults: Faults) -> None:
    for name, features in study.features.items():
        if isinstance(features, NetworkFeatures) and not features.network.has_listed_edges:
            read = filter(Path.exists, map(Path, cohort.layers.get(features.layer_name, [])))
            with faults.at("features", name):
                require_room_for_network(len(open_batches([*read][:1]).labels))


def _check_pathways(study: Study, cohort: CohortPlan, faults: Faults) -> None:
    """Those of features that are fitted, or have nodes of their own, are left to the run."""
    models = [each.models for each in study.predictions if each.cohort == cohort.name]
    for name, network in {each.name: each for each in settings_in(models, PatientNetwork)}.items():
        if not (network.pathways and (features := network.features)) or features.fitted:
            continue
        batches = list(map(Path, cohort.layers.get(features.layer_name, [])))
        if batches and all(map(Path.exists, batches)):
            with faults.at("networks", name, "pathways"):
                if not (source := features.build().source).has_own_nodes:
                    nodes = open_batches(batches).labels.get("node", [])
                    network.pathways.build()(source.labels(list(nodes)))


def _cohort_counts(cohort: CohortPlan, checks: Mapping[str, Checks]) -> Iterator[str]:
    if not cohort.roster:
        return
    whole = cohort_flow(cohort.roster, checks)
    yield f"Cohort {cohort.name}: {_in_words(whole.table, whole.table.index)}"
    for layer, found in checks.items():
        flow = Flow(cohort.roster)
        flow.require_layers({layer: found})
        count = _in_words(flow.table, whole.remaining) if cohort.has_planned(layer) else "not read"
        read = [*filter(Path.exists, map(Path, cohort.layers[layer]))]
        nodes = [*open_batches(read[:1]).labels.get("node", [])]
        named = f"; {number_of(len(nodes), 'variable')}: {listing(nodes, most=3)}" * bool(nodes)
        yield f"  Layer {layer}: {count}{named}"


def _column_counts(roster: Roster, jobs: Mapping[str, Job]) -> Iterator[str]:
    """How the outcome, covariates and groups of a prediction were understood."""
    for name, job in jobs.items():
        if name.startswith("prepare_sample/") and (result := Path(job["outputs"][0])).exists():
            sample, _ = kept(result)
            outcome = sample.outcome.read(roster.only(sample.table.index))
            for column, values in pd.concat([outcome, sample.table, sample.groups], axis=1).items():
                yield f"  {column}: {_values_in_words(values)}"


def _values_in_words(values: pd.Series) -> str:
    counts, gaps = values.value_counts().sort_index(), values.isna().sum()
    is_number = pd.api.types.is_numeric_dtype(values)
    each = [f"{f'{value:g}' if is_number else value} ({n:,})" for value, n in counts.items()]
    if not is_number:
        told = ", ".join(each[:6]) + f" and {len(each) - 6:,} more" * (len(each) > 6)
    elif len(each) == 2:
        told = ", ".join(each)
    else:
        told = f"a number from {values.min():.4g} to {values.max():.4g}"
    return told + f"; missing for {gaps:,}" * bool(gaps)


def _sample(
    analysis: Analysis, cohort: CohortPlan, checks: Mapping[str, Checks], jobs: Mapping[str, Job]
) -> pd.DataFrame | None:
    """Each individual's reason to be left out, if that can be known."""
    for name, job in jobs.items():
        rule, result = name.partition("/")[0], Path(job["outputs"][0])
        if rule in SAMPLES and result.exists():
            return SAMPLES[rule](kept(result))
    is_read = all(map(cohort.has_planned, analysis.layers))
    if isinstance(analysis, WithoutData) or not (cohort.roster and is_read):
        return None
    return analysis.flow(cohort.roster, {layer: checks[layer] for layer in analysis.layers}).table


def _layer_checks(cohort: CohortPlan) -> dict[str, Checks]:
    """Whoever is in a batch that could not be read counts as usable."""
    checks: dict[str, Checks] = {}
    for layer, batches in cohort.layers.items():
        found = dict(cohort.unread_checks([layer])[layer])
        for batch in filter(Path.exists, map(Path, batches)):
            found |= open_batches([batch]).checks
        checks[layer] = found
    return checks


def _in_words(people: pd.DataFrame, among: pd.Index) -> str:
    people = people.loc[among]
    reasons = Counter(filter(None, people["reason"])).most_common()
    losses = [f"{count:,}: {reason}" for reason, count in reasons[:4]]
    if len(reasons) > 4:
        losses.append(f"{sum(count for _, count in reasons[4:]):,}: other reasons")
    left_out = f" (left out: {'; '.join(losses)})" * bool(losses)
    return f"{people['reason'].eq('').sum():,} of {len(people):,} individuals{left_out}"
