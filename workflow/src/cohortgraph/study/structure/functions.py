"""A `structure` analysis of a data frame, with no study file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.analyses.structure.answers import EVERYONE, in_groups, members_of
from cohortgraph.analyses.structure.resampling import resample
from cohortgraph.analyses.structure.tables import structure_tables
from cohortgraph.data.batches import node_order
from cohortgraph.errors import InputError, require
from cohortgraph.study.faults import StudyError
from cohortgraph.study.structure.analysis import Structure
from cohortgraph.study.study import load_study


def network_structure(
    table: Any,
    network: str | Mapping[str, Any] = "ebic_glasso",
    *,
    groups: Any = None,
    seed: int = 1,
    **settings: Any,
) -> dict[str, pd.DataFrame]:
    """The tables of a `structure` analysis of individuals by items, by their names.

    `network` is a method's name, or its settings, as in {"method": "ebic_glasso", "gamma": 0}.
    `groups` has a label an individual; a series is joined by its index, and a missing label leaves
    one out. `settings` are those of the analysis, such as `bootstraps` and `communities`. The same
    answers and seed give the workflow's results.

    >>> answers = np.random.default_rng(0).normal(size=(50, 4))
    >>> network_structure(answers, "pearson", bootstraps=20, case_drops=0)["edges"].shape
    (6, 9)
    """
    frame = _numbers(table)
    members = {EVERYONE: pd.RangeIndex(len(frame))}
    if groups is not None:
        joined = isinstance(groups, pd.Series) and not groups.index.equals(frame.index)
        labels = pd.Series(list(groups.reindex(frame.index) if joined else groups), dtype=object)
        require(len(labels) == len(frame), f"Give a group for each of the {len(frame)} rows.")
        members = members_of(labels.dropna().map(str))
    analysis = _analysis(network, seed, settings | {"groups": None if groups is None else "groups"})
    answers = in_groups(frame.reset_index(drop=True), members, analysis.equal_size, seed)
    (method,) = analysis.networks
    estimate = analysis.estimate(method, answers)
    draws = {}
    for scheme, count in analysis.resamples.items():
        estimate.require_room(scheme, count)
        draws[scheme] = resample(scheme, estimate.statistics, answers, range(count), seed)
    return structure_tables({method.name: estimate}, {method.name: draws}, analysis.correction)


def _numbers(table: Any) -> pd.DataFrame:
    frame = pd.DataFrame(table).rename(columns=str)
    require(frame.columns.is_unique, "Two columns have the same name. Rename or remove one.")
    try:
        values = frame[node_order(frame.columns)].astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Give only the items' columns, as numbers: {error}") from None
    require(not np.isinf(values).any(axis=None), "Give finite values, and NaN for a missing one.")
    return values


def _analysis(network: str | Mapping[str, Any], seed: int, settings: dict[str, Any]) -> Structure:
    """Checked as part of a study, for the same messages."""
    require("where" not in settings, "There is no `where` here. Give only the rows to use.")
    method = {"method": network} if isinstance(network, str) else dict(network)
    name = str(method.get("method", "network"))
    analysis = {"kind": "structure", "cohort": "given", "networks": [name], **settings}
    study = {
        "name": "direct",
        "seed": seed,
        "cohorts": {"given": {"simulate_answers": {}}},
        "networks": {name: method | {"layer": "answers"}},
        "analyses": {"structure": analysis},
    }
    try:
        found = load_study(study, Path.cwd()).analyses["structure"]
    except StudyError as error:
        raise StudyError([(place[2:] or place[:1], text) for place, text in error.faults]) from None
    assert isinstance(found, Structure)
    return found
