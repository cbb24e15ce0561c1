"""Mean networks of groups, for description."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.batches import node_order
from cohortgraph.data.conditions import Condition, failures
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError

MOST_GROUPS = 6
SMALLEST_GROUP = 5  # the mean of fewer says too much about each, for a page that is passed on


@dataclass(frozen=True)
class MeanNetwork:
    weights: Floats
    individuals: int


def shown_groups(roster: Roster, column: str | None, where: Mapping[str, Condition]) -> pd.Series:
    """By id, the group of each individual who has one and meets the conditions."""
    roster = roster.only(roster.ids.difference(roster.exclusions.index))
    roster = roster.only(roster.ids.difference(failures(roster, where).index))
    groups = roster.categories(column).dropna() if column else pd.Series("everyone", roster.ids)
    counts = groups.value_counts()
    if column and not 2 <= len(counts) <= MOST_GROUPS:
        raise InputError(
            f"The column {column!r} must make 2 to {MOST_GROUPS} groups, but makes {len(counts)}. "
            "Choose another, merge values with `derive`, or keep some with `where`."
        )
    if counts.empty or counts.min() < SMALLEST_GROUP:
        group = f"the group {counts.idxmin()!r}" if column else "the cohort"
        raise InputError(
            f"A mean network needs {SMALLEST_GROUP} individuals, but {group} has "
            f"{min(counts, default=0)}. Change `where`, or merge groups with `derive`."
        )
    return groups


def mean_networks(networks: Iterable[tuple[str, Floats]]) -> dict[str, MeanNetwork]:
    """By group, each edge's mean over those in whom it is known. Reads one network at a time."""
    totals: dict[str, Floats] = {}
    known, sizes = {}, {}
    for group, weights in networks:
        if group not in totals:
            totals[group], sizes[group] = np.zeros(weights.shape), 0
            known[group] = np.zeros(weights.shape, np.int32)
        present = ~np.isnan(weights)
        np.add(totals[group], weights, out=totals[group], where=present)
        known[group] += present
        sizes[group] += 1
    for group, total in totals.items():
        total /= np.where(known[group], known[group], np.nan)
    return {group: MeanNetwork(totals[group], sizes[group]) for group in node_order(totals)}
