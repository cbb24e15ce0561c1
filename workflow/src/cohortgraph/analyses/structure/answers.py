"""Whose answers make the networks."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cohortgraph.analyses.flow import Checks, Flow
from cohortgraph.analyses.prediction.mean_networks import MOST_GROUPS
from cohortgraph.analyses.sample import FEWEST_INDIVIDUALS
from cohortgraph.data.batches import Records, node_order
from cohortgraph.data.conditions import Condition, failures
from cohortgraph.data.roster import Roster
from cohortgraph.errors import about, require
from cohortgraph.networks.correlation import correlation_matrix, pearson
from cohortgraph.networks.psychometric.items import fitter, refuse_correlation_matrix

EVERYONE = "everyone"  # the one group of an analysis that has none
OVERLAPPING = 0.9  # a correlation from which two items may well ask the same
DETERMINED = 0.99  # an R² on the other items that no answer reaches, but a rounded mean does
Answers = dict[str, pd.DataFrame]  # by group: individuals by items


@dataclass(frozen=True)
class Respondents:
    where: Mapping[str, Condition] = field(default_factory=dict)
    groups: str | None = None
    equal_size: bool = False

    def flow(self, roster: Roster, layers: Mapping[str, Checks]) -> Flow:
        """Before any cut to equal size."""
        flow = Flow(roster)
        eligible = roster.only(flow.remaining)
        flow.require_layers(layers)
        flow.drop(failures(eligible, self.where))
        if self.groups:
            flow.drop_missing(roster.only(flow.remaining).text(self.groups).to_frame())
        return flow

    def members(self, roster: Roster, flow: Flow) -> dict[str, pd.Index]:
        flow.require_enough(FEWEST_INDIVIDUALS)
        if not self.groups:
            return {EVERYONE: flow.remaining}
        return members_of(roster.only(flow.remaining).groups(self.groups))

    def select(self, roster: Roster, name: str, layer: Records, seed: int) -> tuple[Answers, Flow]:
        ids, items = list(layer.arrays), layer.labels["node"].tolist()
        table = pd.DataFrame(layer.matrix(ids), ids, items)
        # A triangle's shorter rows were excluded for their gaps, but count towards its shape.
        refuse_correlation_matrix(table.reindex(list(layer.checks)).to_numpy())
        flow = self.flow(roster, {name: layer.checks})
        answers = in_groups(table, self.members(roster, flow), self.equal_size, seed)
        cut = flow.remaining.difference([i for each in answers.values() for i in each.index])
        flow.drop(pd.Series("left out at random, to make the groups equal", cut))
        return answers, flow


def members_of(groups: pd.Series) -> dict[str, pd.Index]:
    """Each group's individuals, with the groups in sorted order."""
    members = {str(label): ids for label, ids in groups.groupby(groups).groups.items()}
    require(
        2 <= len(members) <= MOST_GROUPS,
        f"`groups` must make 2 to {MOST_GROUPS} groups, but makes {len(members)}. Choose another "
        "column, merge values with `derive`, or keep some with `where`.",
    )
    for label, ids in members.items():
        require(
            len(ids) >= FEWEST_INDIVIDUALS,
            f"The group {label!r} has {len(ids)} individuals, and a network needs at least "
            f"{FEWEST_INDIVIDUALS}. Merge it into another with `derive`, or leave it out with "
            "`where`.",
        )
    return {label: members[label] for label in node_order(members)}


def in_group(label: str, groups: int) -> AbstractContextManager[None]:
    return about(f"In the group {label!r}") if groups > 1 else nullcontext()


def in_groups(
    table: pd.DataFrame, members: Mapping[str, pd.Index], equal_size: bool, seed: int
) -> Answers:
    """Sorted by their content: ids may be mere line numbers, which decide nothing."""
    answers, smallest = {}, min(map(len, members.values()))
    for label, ids in members.items():
        rows = table.loc[ids]
        order = np.lexsort(rows.to_numpy().T)
        if equal_size:
            generator = np.random.default_rng([seed, *label.encode()])
            order = order[np.sort(generator.permutation(len(order))[:smallest])]
        answers[label] = rows.iloc[order]
        with in_group(label, len(members)):
            fitter(pearson, answers[label])  # for its checks, which no estimator can do without
    return answers


def remarks_on(table: pd.DataFrame) -> Iterator[str]:
    """What may be unintended, or weakens the result, but does not prevent one."""
    cases = len(table)
    if gaps := int(table.isna().sum(axis=None)):
        yield (
            f"{gaps:,} of {table.size:,} answers are missing, and {len(table.dropna()):,} of "
            f"{cases:,} individuals answered every item."
        )
    for one, other, correlation in sorted(_overlaps(table), key=lambda pair: -abs(pair[2]))[:5]:
        yield (
            f"{one} and {other} correlate at {correlation:.2f}. If they ask the same, their edge "
            "inflates their centrality: keep one, or average them with `derive`."
        )
    if total := _total(table):
        yield (
            f"{total} follows from other items, as their total or mean would. Such edges are "
            "arithmetic and distort the rest: leave a score out of the layer's `columns`."
        )
    for item in table.columns[(table.nunique() == cases) & (table % 1 == 0).all()]:
        yield (
            f"{item} is a different whole number for everyone, like an id. If it is no item, "
            "leave it out of the layer's `columns`."
        )


def _total(table: pd.DataFrame) -> str | None:
    """The item that the others explain best, if they leave next to nothing of it."""
    complete = table.dropna().drop_duplicates()
    complete = complete.loc[:, complete.nunique() > 1]
    if not 0 < 2 * complete.shape[1] < len(complete):
        return None
    invertible = correlation_matrix(complete.to_numpy()) + 1e-6 * np.eye(complete.shape[1])
    explained = pd.Series(1 - 1 / np.linalg.inv(invertible).diagonal(), complete.columns)
    return str(explained.idxmax()) if explained.max() > DETERMINED else None


def _overlaps(table: pd.DataFrame) -> list[tuple[str, str, float]]:
    correlations = np.triu(table.corr(min_periods=FEWEST_INDIVIDUALS), 1)
    return [
        (table.columns[one], table.columns[other], correlations[one, other])
        for one, other in np.argwhere(np.abs(correlations) > OVERLAPPING)
    ]
