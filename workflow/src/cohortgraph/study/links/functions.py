"""The `links` analysis, for data frames in a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import ValidationError

from cohortgraph.analyses.links.fitting import Judge
from cohortgraph.analyses.links.questions import Records
from cohortgraph.analyses.links.tables import link_tables, top_table
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.reading.text import is_in
from cohortgraph.errors import InputError, about, listing
from cohortgraph.study.faults import study_error
from cohortgraph.study.links.analysis import BASELINES, LinkComparison


class LinkResults(NamedTuple):
    performance: pd.DataFrame
    comparisons: pd.DataFrame
    top_codes: pd.DataFrame
    details: Mapping[str, pd.DataFrame]


def predict_links(
    history: pd.DataFrame,
    later: pd.DataFrame | None = None,
    methods: str | Sequence[str] | Mapping[str, Any] = "trajectory_ridge",
    *,
    groups: pd.Series | None = None,
    seed: int = 1,
    **settings: Any,
) -> LinkResults:
    """Compare `methods` with popularity and ridge, under the `settings` of a `links` analysis.

    Both frames have a row an event, with `id`, `code`, and numbers in `visit`, `time` or both.
    `later` is what followed each patient's index; pairs do not need it. Patients who are only in
    `history` are not judged, and get their top codes from a model of all the others.

    >>> ids = list(range(40))
    >>> before = pd.DataFrame({"id": ids, "visit": 1, "code": list("ab") * 20})
    >>> after = pd.DataFrame({"id": ids, "visit": 2, "code": list("xy") * 20})
    >>> found = predict_links(before, after[1:], "directed", top=1)
    >>> found.top_codes.loc[0, ["id", "code"]].tolist()
    ['0', 'x']
    """
    given = {"methods": methods, **settings}
    try:
        analysis = LinkComparison.model_validate(given)
    except ValidationError as error:
        raise study_error(error, given, [], {}) from None
    with about("`history`"):
        before = Histories.of(history)
    with about("`later`"):
        after = before.take([]) if later is None else _following(history, later, before)
    if groups is not None:
        groups = groups.dropna().rename(index=str)
        if groups.index.has_duplicates or not is_in(before.ids, groups.index).all():
            raise InputError("Index `groups` by id, with one value for each patient.")
    question = analysis.asked_of(Records.of(before, after, before.ids, groups), seed)
    judge, listed = Judge(analysis.top, analysis.rare), analysis.listed_methods
    parts = {
        name: judge.folds(
            question, range(analysis.folds + 1), each.candidates(analysis.question), name in listed
        )
        for name, each in analysis.all_methods.items()
    }
    tables = link_tables(question, parts.items(), list(BASELINES), analysis.top, analysis.cutoffs)
    top = pd.concat([top_table(question, name, parts[name]) for name in listed], ignore_index=True)
    return LinkResults(tables.pop("performance"), tables.pop("comparisons"), top, tables)


def _following(history: pd.DataFrame, later: pd.DataFrame, before: Histories) -> Histories:
    after = Histories.of(later)
    if strangers := after.ids.difference(before.ids).tolist():
        raise InputError(f"{listing(strangers)} have no `history`. Write the ids alike in both.")
    clock = "time" if before.dated else "visit"
    if after.dated != before.dated:
        raise InputError("Give the column 'time' in both frames, or in neither.")
    ends, starts = (each[clock].groupby(each["id"].astype("str")) for each in (history, later))
    if (early := starts.min() <= ends.max()[after.ids]).any():
        raise InputError(
            f"The events of {listing(early.index[early].tolist())} do not all follow their "
            f"history, which would hold the answer. Count {clock!r} on from one frame to the other."
        )
    return after if after.dated else replace(after, time=(after.visit + 1).astype(np.float32))
