"""Score new individuals with a saved model, from their raw files."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from cohortgraph.analyses.flow import Flow, cohort_flow
from cohortgraph.analyses.prediction.scoring import Scorer
from cohortgraph.analyses.sample import new_table
from cohortgraph.data.batches import Records, open_batches, write_layer
from cohortgraph.data.events.stored import layer_of
from cohortgraph.data.files import Inventory, digest, write_whole
from cohortgraph.data.ids import refuse_near_matches
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.results import replace_table
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError, about, suggestion
from cohortgraph.steps.cohorts import reader_of
from cohortgraph.study.cohorts.cohort import Cohort
from cohortgraph.study.events.base import Events
from cohortgraph.study.own_code import supply_code
from cohortgraph.study.saved import Saved, SavedModel
from cohortgraph.study.study import read_cohort
from cohortgraph.study.subtypes.saved import SavedSubtypes

BATCH_SIZE = 256
SHUFFLED = "The model learnt from shuffled outcomes, as a control. Its scores mean nothing."
SUBTYPES = "`predicted` is the subtype. Its share of the vote is no probability."


@dataclass(frozen=True)
class Scores:
    table: pd.DataFrame  # id, predicted, and any probabilities
    notes: pd.DataFrame  # id, scored, note: why someone has no score, or why theirs needs care
    meaning: str  # of the table's columns


def predict(
    model: str | Path,
    study: str | Path,
    cohort: str | None = None,
    cards: str | Path | None = None,
    code: Sequence[str | Path] = (),
) -> Scores:
    """Score a cohort of a study file, which needs no outcome, with the model in a folder.

    With `cards`, that folder gets a page for each individual. `code` names the Python files of any
    methods of your own that the model uses.
    """
    saved = SavedModel.read(Path(model), {"subtypes": SavedSubtypes})
    supply_code(saved, list(map(Path, code)))
    if isinstance(saved, SavedSubtypes):
        if cards:
            raise InputError("Saved subtypes have no cards. Leave that option out.")
        return _subtypes(saved, Path(model), read_cohort(Path(study), cohort))
    scorer, settings = saved.scorer(Path(model)), read_cohort(Path(study), cohort)
    roster, outcome = _wanted(settings), saved.coded_outcome()
    flow, tables, notes = Flow(roster), [], []
    with _layers(saved, settings, roster) as layers:
        checks = {name: layer.checks for name, layer in layers.items()}
        (flow.require_layers if saved.needs_every_layer else flow.require_any_layer)(checks)
        for block in (reader for each in scorer.model.features for reader in each.readers):
            if block.layer not in layers or not layers[block.layer].arrays:
                layers[block.layer] = Records(pd.DataFrame({"node": block.variables_}), {})
        for name in saved.model.labels:
            flow.drop_missing(roster.only(flow.remaining).text(name).to_frame())
        known = [name for name, levels in saved.levels.items() if levels]
        table = new_table(roster.only(flow.remaining), saved.columns, saved.levels, known)
        for X in _with_features(scorer, Individuals(table, layers), flow):
            tables.append(pd.DataFrame({"id": X.ids, **outcome.predicted(scorer.model.predict(X))}))
            warnings = list(dict.fromkeys(scorer.warnings(X, saved.feature_names)))
            if saved.shuffled_outcome:
                warnings += [(person, SHUFFLED) for person in X.ids]
            notes += warnings
            if cards:
                _write_cards(Path(cards), saved, scorer, X, warnings)
    if not tables:
        raise InputError(f"Nobody can be scored, for example: {flow.table['reason'].iloc[0]}")
    meaning = saved.outcome.meaning(saved.horizon)
    return Scores(pd.concat(tables, ignore_index=True), flow.notes(notes), meaning)


def _wanted(cohort: Cohort) -> Roster:
    """Nobody misses a score for those whom the cohort's own `where` leaves out."""
    roster = cohort.roster().as_listed()
    if (flow := Flow(roster)).remaining.empty:
        raise InputError(f"Nobody can be scored, for example: {flow.table['reason'].iloc[0]}.")
    return roster.only(flow.remaining)


def _subtypes(saved: SavedSubtypes, folder: Path, cohort: Cohort) -> Scores:
    roster = _wanted(cohort)
    with _layers(saved, cohort, roster) as layers:
        flow = cohort_flow(roster, {name: layer.checks for name, layer in layers.items()})
        table = new_table(roster.only(flow.remaining), saved.find.own_columns, saved.levels, [])
        X = Individuals(table, layers)
        assigned, notes = saved.assigner(folder).assign(X, flow, list(saved.layers))
    return Scores(assigned.rename(columns={"subtype": "predicted"}), notes, SUBTYPES)


def _with_features(scorer: Scorer, everyone: Individuals, flow: Flow) -> Iterator[Individuals]:
    """In batches. Someone whose network cannot be estimated drops out, and stops nobody else."""
    for block in scorer.model.features:
        block.require_nodes(everyone)
    waiting = [
        everyone[start : start + BATCH_SIZE] for start in range(0, len(everyone), BATCH_SIZE)
    ]
    while waiting:
        X = waiting.pop(0)
        try:
            X = scorer.model.with_features(X)
        except InputError as error:
            if len(X) == 1:
                flow.drop(pd.Series(str(error), X.ids))
            else:
                waiting[:0] = X[: len(X) // 2], X[len(X) // 2 :]
        else:
            yield X


@contextmanager
def _layers(saved: Saved, cohort: Cohort, roster: Roster) -> Iterator[dict[str, Records]]:
    with tempfile.TemporaryDirectory() as scratch:
        layers = {}
        for place, (name, expected) in enumerate(saved.layers.items()):
            if name not in cohort.layers:
                if not saved.needs_every_layer and saved.layers.keys() & cohort.layers.keys():
                    continue
                hint = suggestion(name, cohort.layers)
                raise InputError(f"The model needs a layer named {name!r}. {hint}")
            layer, folder = cohort.layers[name], Path(scratch, str(place))
            found = {"kind": layer.holds, **layer.preparation()}
            for setting in sorted(found.keys() | expected.keys()):
                if digest(found.get(setting)) != digest(expected.get(setting)):
                    has, had = (_as_typed(setting, each.get(setting)) for each in (found, expected))
                    raise InputError(
                        f"The layer {name!r} has {has}, but the model was trained with {had}. "
                        "Set it alike."
                    )
            if isinstance(layer, Events):
                layers[name] = layer_of(layer.cut().history)
                continue
            with about(f"The layer {name!r}"):
                holdings = cohort.holdings(name, Inventory(Path(scratch, "checksums.json")))
                held = set(holdings)
                refuse_near_matches(set(roster.ids), held, "the table of individuals", "this layer")
                read = reader_of(layer, next((each.parsed for each in holdings.values()), None))
                write_layer(folder, read(roster.only(held).ids.tolist()), layer.screen)
            layers[name] = open_batches([folder])
        yield layers


def _as_typed(setting: str, value: object) -> str:
    return f"no `{setting}`" if value is None else f"`{setting}: {value}`"


def _write_cards(
    folder: Path, saved: SavedModel, scorer: Scorer, X: Individuals, warnings: list[tuple[str, str]]
) -> None:
    from cohortgraph.report.cards.page import card_page, shown_column

    for row, (person, predicted) in enumerate(zip(X.ids, scorer.model.predict(X), strict=True)):
        column, context = shown_column(saved, predicted), scorer.model.context(X[[row]])
        page = card_page(
            saved,
            person,
            predicted,
            scorer.average_,
            scorer.drivers(X[[row]], saved.feature_names, column),
            [note for who, note in warnings if who == person],
            context,
        )
        write_whole(path := folder / f"{quote(person, safe='')}.html", page)
        if "neighbours" in context:  # a card may go into one patient's file, so it names no other
            nearest = context["neighbours"][["id", "share"]]
            replace_table(path.with_suffix(".neighbours.tsv"), nearest)
