"""Find subtypes, find them again in resamples, and describe them."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cohortgraph import __version__
from cohortgraph.analyses import description
from cohortgraph.analyses.flow import Flow, cohort_flow
from cohortgraph.analyses.sample import levels_of, new_table
from cohortgraph.analyses.subtypes import markers
from cohortgraph.analyses.subtypes.assignment import Assigner
from cohortgraph.analyses.subtypes.consensus import Resampler, Resamples
from cohortgraph.analyses.subtypes.discovery import Discovery, note
from cohortgraph.analyses.subtypes.finder import Finder
from cohortgraph.analyses.subtypes.outcome_tests import Contrast
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError, about
from cohortgraph.models.state import holds_individuals, write_state
from cohortgraph.steps.cohorts import PlannedTable, layer_checks
from cohortgraph.steps.handover import Data, Tables, keep, kept, labelled, write_tables
from cohortgraph.study.cohorts.cohort import Cohort
from cohortgraph.study.run.jobs import library_versions
from cohortgraph.study.saved import FORMAT_VERSION
from cohortgraph.study.subtypes.analysis import Subtypes
from cohortgraph.study.subtypes.saved import SavedSubtypes


@dataclass
class Patients:
    """What the first job hands on."""

    finder: Finder
    table: pd.DataFrame
    flow: Flow
    numbers: list[int]
    resampler: Resampler


def select_patients(
    patients: Path,
    *,
    table: PlannedTable,
    analysis: Subtypes,
    names: list[str],
    data: Data,
    seed: int,
) -> None:
    for part, name in zip(analysis.find.named_parts, names, strict=True):
        part._name = name
    roster, checks = table.roster(), layer_checks(data.layers)
    flow, finder = analysis.flow(roster, checks), analysis.find.build(seed)
    roster = roster.only(flow.remaining)
    columns = pd.DataFrame({name: roster.typed(name) for name in analysis.find.columns}, roster.ids)
    X = Individuals(columns, *data.opened())
    if analysis.pathways:
        markers.matching_sets(
            analysis.pathways.build(), {name: X.variables(name) for name in X.layers}
        )
    finder.prepare()
    flow.drop(deepcopy(finder).unusable(X))
    analysis.require_patients(flow, checks)
    how = analysis.numbers, analysis.resampler(seed)
    keep(patients, Patients(finder, columns.loc[flow.remaining], flow, *how))


def resample_subtypes(part: Path, *, patients: Path, data: Data, first: int, last: int) -> None:
    given: Patients = kept(patients)
    X = Individuals(given.table, *data.opened())
    keep(part, given.resampler.run(given.finder, X, given.numbers, range(first, last)))


def describe_subtypes(
    subtypes: Path,
    comparisons: Path,
    marker_table: Path,
    details: Path,
    models: Path,
    *,
    analysis: Subtypes,
    patients: Path,
    parts: list[Path],
    data: dict[str, Data],
    tables: dict[str, PlannedTable],
) -> None:
    given: Patients = kept(patients)
    roster = tables[analysis.cohort].roster()
    X = Individuals(given.table, *data[analysis.cohort].opened())
    resamples = Resamples.joined([kept(part) for part in parts])
    sample = analysis.tested(roster.only(X.ids))
    found = Discovery(given.finder, X, resamples, analysis.by_consensus, sample)
    assigner = Assigner(found.finder).keep(found.labels)
    _save(models / "subtypes", assigner, analysis, given, tables[analysis.cohort].cohort)

    def results() -> Tables:
        yield from found.tables()
        yield from _about_patients(found, analysis, given, roster)
        gene_sets = analysis.pathways.build() if analysis.pathways else None
        yield from markers.marker_tables(found.finder.profiles(X), found.labels, gene_sets)
        yield from found.finder.tables(X, found.subtypes)
        yield from map(note, [*found.finder.notes(X), *given.resampler.notes(len(X))])
        yield from found.comparisons(analysis.find.method, given.resampler)
        yield from found.sensitivity(_variants(analysis, given))
        for name in analysis.assign:
            with about(f"The cohort {name!r}"):
                others = _assigned(assigner, analysis, given, tables[name].roster(), data[name])
                yield from ((kind, labelled(table, assigned=name)) for kind, table in others)

    main = {"subtypes": subtypes, "comparisons": comparisons, "markers": marker_table}
    write_tables(results(), details, main)


def _variants(analysis: Subtypes, given: Patients) -> Iterator[tuple[str, Finder]]:
    unchanged: dict[str, dict[str, object]] = {"no consensus": {}} if analysis.by_consensus else {}
    for label, changes in (unchanged | analysis.find.variants()).items():
        finder = analysis.find.model_copy(update=changes).build(given.resampler.seed)
        finder.prepare(given.finder)
        yield label, finder


def _about_patients(
    found: Discovery, analysis: Subtypes, given: Patients, roster: Roster
) -> Tables:
    included = roster.only(found.X.ids)
    known = pd.DataFrame(index=included.ids)
    if sample := found.sample:
        known = description.known_columns(sample, roster).reindex(included.ids)
        yield from Contrast.of(sample, found.subtypes, found.adjustments).tables(
            given.resampler.seed
        )
        yield from map(note, description.covariate_notes(sample, analysis.cohort))
    yield "sample", given.flow.listed()
    yield "characteristics", description.characteristics(roster, given.flow, known)
    groups = description.subgroups(included, analysis.compare, analysis.categorical)
    listed = known.join(groups.drop(columns=known.columns, errors="ignore"))
    yield "patients", listed.drop(columns="id", errors="ignore").reset_index()
    yield from markers.against_known(groups, found.subtypes)
    yield from markers.against_layers(found.X, found.subtypes)


def _assigned(
    assigner: Assigner, analysis: Subtypes, given: Patients, roster: Roster, data: Data
) -> Tables:
    """Where the other cohort has the outcome too, the test is repeated there."""
    flow = cohort_flow(roster, layer_checks(data.layers))
    columns, levels = analysis.find.own_columns, levels_of(given.table)
    X = Individuals(new_table(roster.only(flow.remaining), columns, levels, []), *data.opened())
    table, notes = assigner.assign(X, flow, analysis.layers)
    yield "assignments", table
    yield "assignment_notes", notes
    counts = table["subtype"].value_counts().sort_index()
    yield "assigned_groups", counts.rename("individuals").reset_index()
    if not analysis.outcome or not all(map(roster.has, analysis.outcome.columns)):
        return
    try:
        sample = analysis.tested(roster.only(flow.remaining))
    except InputError as error:
        yield "assigned_notes", pd.DataFrame({"note": [f"The outcome was not tested. {error}"]})
        return
    assert sample
    subtypes = table.set_index("id")["subtype"]
    contrast = Contrast.of(sample, subtypes, assigner.finder.adjustments(X))
    yield from ((f"assigned_{name}", each) for name, each in contrast.tables(given.resampler.seed))


def _save(
    folder: Path, assigner: Assigner, analysis: Subtypes, given: Patients, cohort: Cohort
) -> None:
    folder.mkdir(parents=True)
    write_state(assigner, folder)
    layers = {name: cohort.layers[name] for name in analysis.layers}
    saved = SavedSubtypes(
        format_version=FORMAT_VERSION,
        kind="subtypes",
        name=folder.name,
        versions={"cohortgraph": __version__, **library_versions()},
        contains_individual_data=holds_individuals(assigner),
        training_individuals=len(given.table),
        levels=levels_of(given.table),
        layers={name: {"kind": each.holds, **each.preparation()} for name, each in layers.items()},
        needs_every_layer=False,
        seed=given.resampler.seed,
        find=analysis.find,
    )
    (folder / "model.json").write_text(saved.model_dump_json(indent=1), "utf-8")
