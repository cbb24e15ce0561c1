"""Networks from one measurement a person, by what each person does to a group's network."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.batches import require_same_nodes
from cohortgraph.data.conditions import Condition, failures
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.reading.text import canonical
from cohortgraph.errors import InputError, about, require_choice
from cohortgraph.networks.base import Estimator
from cohortgraph.networks.correlation import pearson
from cohortgraph.networks.individual.backgrounds import (
    Background,
    background_for,
    plain_correlation,
)
from cohortgraph.networks.individual.pairs import ListedPairs, Pairs, PairSource
from cohortgraph.networks.observations import numbers_of, require_known

# From a group, an individual, whether they are a member, and where to write, to their edges.
Score = Callable[[Background, Floats, bool, Floats | None], Floats]


def interpolation(group: Background, person: Floats, member: bool, out: Floats | None) -> Floats:
    """n w(with the individual) - (n - 1) w(without), where n counts the individual."""
    size = group.size_
    changed, whole = (1 - size, size) if member else (size + 1, -size)
    return group.blend(person, member, float(changed), float(whole), out)


def difference(group: Background, person: Floats, member: bool, out: Floats | None) -> Floats:
    """w(with the individual) - w(without)."""
    sign = -1.0 if member else 1.0
    return group.blend(person, member, sign, -sign, out)


def z_score(group: Background, person: Floats, member: bool, out: Floats | None) -> Floats:
    """The difference times (m - 1) / (1 - r^2), for the m others and their correlation r."""
    change = difference(group, person, member, out)
    unexplained = 1 - (group.edges_ - change if member else group.edges_) ** 2
    change *= (group.size_ - member - 1) / np.where(unexplained > 1e-10, unexplained, np.nan)
    return change


SCALES: dict[str, Score] = {"difference": difference, "z": z_score}


@dataclass
class AgainstGroup(PairSource):
    """The group is the training individuals who meet the `reference` conditions, if any."""

    background: Background
    score: Score
    reference: Mapping[str, Condition]

    def learn(self, X: Individuals) -> None:
        self.pairs.learn(X.variables(self.layer))
        members = X.table.index[self._members(X)].tolist()
        who = "`reference` group" if self.reference else "training individuals"
        with about(f"The network of the {who} in the layer {self.layer!r}"):
            self.background.learn(X.layers[self.layer].matrix(members))

    def edges(self, X: Individuals, trained: bool) -> Iterator[Floats]:
        # The reference's columns are often the outcome, so they are read for nobody else.
        members = self._members(X).tolist() if trained else [False] * len(X)
        for person, values, member in zip(X.ids, X.layer(self.layer), members, strict=True):
            with about(f"The network of {person!r} in the layer {self.layer!r}"):
                edges = self.score(self.background, values[0], member, None)
            yield edges

    def _members(self, X: Individuals) -> Array:
        columns = _Columns(X.table)
        where = {name: columns.spelt(name, wanted) for name, wanted in self.reference.items()}
        failed = failures(columns, where, must_occur=False)
        return ~X.table.index.isin(failed.index)


@dataclass(frozen=True)
class _Columns:
    table: pd.DataFrame

    def text(self, column: str) -> pd.Series:
        return self.table[column].astype("str")

    def numbers(self, column: str) -> pd.Series:
        return pd.to_numeric(self.table[column])

    def spelt(self, column: str, condition: Condition) -> Condition:
        """A column of numbers has lost its spelling, such as 01, so the condition must too."""
        if not pd.api.types.is_numeric_dtype(self.table[column]):
            return condition
        values, other_than = (
            labels
            and [str(float(pd.to_numeric(canonical(label), errors="coerce"))) for label in labels]
            for labels in (condition.values, condition.other_than)
        )
        return replace(condition, values=values, other_than=other_than)


def lioness(
    table: Any,
    estimator: Estimator = pearson,
    *,
    new: Any = None,
    edges: Iterable[tuple[Any, Any]] | None = None,
) -> Any:
    """LIONESS (Kuijjer et al. 2019), from individuals by variables to individuals by edges.

    The edges are the upper triangle, row by row, or only the pairs of variables in `edges`.
    Given a table of `new` individuals, it returns their edges instead: each joins `table` alone.
    Gaps get the mean in `table`. A variable that is constant without an individual has NaN
    edges. Weights may leave [-1, 1]. A data frame keeps its labels.

    >>> lioness([[1, 1], [2, 2], [3, 3], [2, 6]]).round(2).ravel().tolist()
    [2.34, 0.32, -0.45, -1.49]
    """
    if new is None:
        return _scores(table, None, np.ones(len(table), bool), estimator, edges, interpolation)
    return _scores(new, table, np.zeros(len(new), bool), estimator, edges, interpolation)


def perturbation(
    table: Any,
    reference: Any,
    estimator: Estimator = pearson,
    *,
    scale: str = "difference",
    edges: Iterable[tuple[Any, Any]] | None = None,
) -> Any:
    """The signed change in a reference group's network when an individual joins (Liu et al. 2016).

    `reference` is a table of other individuals, or one truth value for each row of `table`;
    a member is then left out before being scored. `scale="z"` standardises changes in Pearson's
    correlation. Shapes, gaps and labels are as in `lioness`.

    >>> perturbation([[2, 6]], [[1, 1], [2, 2], [2, 2], [3, 3]]).round(2).tolist()
    [[-0.63]]
    """
    require_choice("scale", scale, SCALES)
    if scale == "z" and plain_correlation(estimator) != "pearson":
        raise InputError('scale="z" holds for Pearson\'s correlation only. Use "difference".')
    if np.ndim(reference) == 2:
        members = np.zeros(len(table), bool)
        return _scores(table, reference, members, estimator, edges, SCALES[scale])
    if isinstance(reference, pd.Series) and isinstance(table, pd.DataFrame):
        reference = reference.reindex(table.index)
    members = np.asarray(reference)
    if members.dtype != bool or members.shape != (len(table),):
        raise InputError(
            f"Give the reference as a table, or as True or False for each of the {len(table)} rows."
        )
    return _scores(table, None, members, estimator, edges, SCALES[scale])


def _scores(
    table: Any,
    others: Any,
    members: Array,
    estimator: Estimator,
    edges: Iterable[tuple[Any, Any]] | None,
    score: Score,
) -> Any:
    values, variables = labelled_values(table)
    if isinstance(others, pd.DataFrame) and isinstance(table, pd.DataFrame):
        require_same_nodes(variables, "the table", labelled_values(others)[1], "the group")
        others = others[table.columns]
    group = values[members] if others is None else labelled_values(others)[0]
    if group.shape[1] != len(variables):
        raise InputError(
            f"The table has {len(variables)} variables and the group {group.shape[1]}. "
            "Give both the same columns."
        )
    pairs = pairs_among(variables, edges)
    background = background_for(estimator, pairs)
    background.learn(group)
    rows = np.empty((len(values), len(background.edges_)))
    for person, member, row in zip(values, members.tolist(), rows, strict=True):
        score(background, person, member, row)
    return edge_frame(rows, table, pairs)


def labelled_values(table: Any) -> tuple[Floats, list[str]]:
    """A caller's table as numbers, and its variables' labels or positions as text."""
    values = numbers_of(table)
    if values.shape[1] < 2:
        raise InputError("Give finite values as a table of individuals by two or more variables.")
    variables = list(map(str, getattr(table, "columns", range(values.shape[1]))))
    if len(set(variables)) < len(variables):
        raise InputError("Two variables have the same label. Rename or merge them.")
    return values, variables


def pairs_among(variables: list[str], edges: Iterable[tuple[Any, Any]] | None) -> Pairs:
    listed = edges.to_numpy() if isinstance(edges, pd.DataFrame) else edges
    pairs = Pairs()
    if listed is not None:
        ends = [(str(edge[0]), str(edge[1])) for edge in listed]
        require_known((node for edge in ends for node in edge), variables, "edges")
        pairs = ListedPairs(read=lambda _: ends, min_overlap=0)
    pairs.learn(variables)
    return pairs


def edge_frame(rows: Floats, table: Any, pairs: Pairs) -> Any:
    """Individuals by edges, labelled if the caller's table is."""
    if not isinstance(table, pd.DataFrame):
        return rows
    return pd.DataFrame(rows, table.index, pairs.index(table.columns), copy=False)
