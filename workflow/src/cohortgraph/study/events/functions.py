"""Graphs and features of health records, for data frames in a notebook.

Events are a frame with a row an event: `id`, `code`, and the numbers `time`, `visit` or both.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from cohortgraph.arrays import Floats
from cohortgraph.data.events.histories import Histories, require_events
from cohortgraph.data.events.stored import individuals_of
from cohortgraph.errors import InputError, listing
from cohortgraph.features.held import dense
from cohortgraph.models.families import Gaussian
from cohortgraph.networks.records import temporal
from cohortgraph.networks.records.graphs import RecordGraph
from cohortgraph.study.events.features import HistoryFeatures
from cohortgraph.study.events.graphs import Graphs, graph_builder
from cohortgraph.study.events.shallow import MatchFeatures
from cohortgraph.study.faults import study_error
from cohortgraph.study.features.methods import Features

Events: TypeAlias = pd.DataFrame | Histories
_GRAPHS, _FEATURES = TypeAdapter[Any](Graphs), TypeAdapter[Any](Features)


class RecordFeatures(NamedTuple):
    training: pd.DataFrame  # patients by features
    new: pd.DataFrame | None


def record_graph(events: Events, graph: Any = "comorbidity") -> RecordGraph:
    """Build a `graph`, given as in a study file: a name, its settings, or a list of those.

    >>> events = pd.DataFrame({"id": list("aab"), "code": list("xyx"), "visit": [1, 2, 1]})
    >>> record_graph(events, "progression").labelled_edges().iloc[0, :3].tolist()
    ['x', 'y', np.float64(0.5)]
    """
    graphs = _checked(_GRAPHS, graph)
    if isinstance(events, Histories) or not len(events) or any(g.needs_patients for g in graphs):
        return graph_builder(graphs)(_histories(events))
    require_events(events)
    codes = pd.Index(events["code"].unique()).astype("str").unique().sort_values()
    return graph_builder(graphs)(Histories.of_nobody(codes))


def temporal_graphs(
    events: Events, within: float | None = None, decay: float | None = None
) -> pd.DataFrame:
    """Each patient's arcs from a code to later ones: `id`, `source`, `target` and `weight`."""
    given = {"method": "temporal_phenotypes", "layer": "codes", "within": within, "decay": decay}
    chosen = _checked(_FEATURES, given)
    return temporal.temporal_graphs(
        _histories(events), chosen.within, chosen.decay
    ).labelled_edges()


def record_features(
    events: Events,
    method: str,
    *,
    new: Events | None = None,
    outcome: pd.Series | None = None,
    **settings: Any,
) -> RecordFeatures:
    """Learn a feature set from the training patients' `events`, and apply it to `new` patients.

    `method` and `settings` are those of a study file. Only `match_scores` needs the training
    patients' `outcome`, a number by id, and it cross-fits their scores.

    >>> events = pd.DataFrame({"id": list("aabbc"), "code": list("xyxyy"), "visit": 1})
    >>> record_features(events, "patient_centralities").training["strength"].tolist()
    [1.5, 1.5, 1.0]
    """
    chosen = _checked(_FEATURES, {"method": method, "layer": "codes", **settings})
    if not isinstance(chosen, HistoryFeatures):
        raise InputError(f"The method {method!r} does not read health records.")
    if isinstance(chosen, MatchFeatures) != (outcome is not None):
        raise InputError("`match_scores` needs an `outcome`, and no other method takes one.")
    groups = [_histories(each) for each in (events, new) if each is not None]
    if isinstance(chosen, MatchFeatures):
        step, y = chosen.step(0, seed=1), _outcomes(outcome, groups[0].ids)
        values = [step.cross_fit(groups[0], Gaussian(y), None), *map(step.score, groups[1:])]
        labels = step.labels()
    else:
        source, cohorts = chosen.source(), [individuals_of(each) for each in groups]
        source.learn(cohorts[0])
        values = [dense(source.matrix(X, trained=X is cohorts[0])) for X in cohorts]
        labels = source.labels([])
    names = (labels["metric"] + (" " + labels["node"]).fillna("")).tolist()
    frames = [
        pd.DataFrame(rows, each.ids.rename("id"), names, copy=False)
        for rows, each in zip(values, groups, strict=True)
    ]
    return RecordFeatures(frames[0], frames[1] if new is not None else None)


def _checked(kind: TypeAdapter[Any], given: Any) -> Any:
    try:
        return kind.validate_python(given)
    except ValidationError as error:
        raise study_error(error, given, [], {}) from None


def _histories(events: Events) -> Histories:
    histories = events if isinstance(events, Histories) else Histories.of(events)
    if not len(histories):
        raise InputError("There is no event. Give a row an event.")
    return histories


def _outcomes(outcome: pd.Series, ids: pd.Index) -> Floats:
    given = pd.to_numeric(outcome, errors="coerce").set_axis(outcome.index.astype("str"))
    if given.index.has_duplicates:
        twice = listing(given.index[given.index.duplicated()], 3)
        raise InputError(f"`outcome` lists {twice} twice. Give each patient one value.")
    values = given.reindex(ids).to_numpy(float)
    if (lacking := ~np.isfinite(values)).any():
        raise InputError(
            f"`outcome` has no number for {listing(ids[lacking], 3)}. Index it by id, and code "
            "two classes as 0 and 1."
        )
    return values[:, None]
