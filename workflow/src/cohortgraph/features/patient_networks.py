"""Networks between individuals, from a feature set or from columns of their table."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.node_lists import node_overlap
from cohortgraph.data.reading.text import canonical
from cohortgraph.errors import InputError, about
from cohortgraph.features.blocks import FeatureBlock
from cohortgraph.features.labels import feature_labels
from cohortgraph.networks.patients.affinity import among_all
from cohortgraph.networks.patients.similarity import Given, Gower, Similarity

Groups = dict[str, Integers]  # the columns of each network


class Variables:
    """What patients are compared on. Someone who lacks it gets a row of NaN."""

    def fit(self, X: Individuals) -> Floats:
        """Returns the training patients' values."""
        raise NotImplementedError

    def values(self, X: Individuals) -> Floats:
        raise NotImplementedError

    def labels(self, X: Individuals) -> pd.DataFrame:
        raise NotImplementedError

    def nominal(self, count: int) -> Array:
        """For each of the `count` variables: whether its values are codes for categories."""
        return np.zeros(count, bool)


@dataclass
class FromFeatures(Variables):
    block: FeatureBlock
    left_out: Sequence[str] = ()  # metrics that are only reported

    def fit(self, X: Individuals) -> Floats:
        if not (has := self._has(X)).any():
            raise InputError(f"None of its patients has data in the layer {self.block.layer!r}.")
        self.block.fit(X[has])
        self.used_ = ~self.block.labels(X)["metric"].isin(self.left_out).to_numpy()
        return self._rows(X, trained=True)

    def values(self, X: Individuals) -> Floats:
        return self._rows(X, trained=False)

    def labels(self, X: Individuals) -> pd.DataFrame:
        return self.block.labels(X)[self.used_].reset_index(drop=True)

    def _has(self, X: Individuals) -> Array:
        records = X.stored.get(self.block.key) or X.layers.get(self.block.layer)
        return np.array([bool(records and person in records.arrays) for person in X.ids], bool)

    def _rows(self, X: Individuals, trained: bool) -> Floats:
        rows, has = np.full((len(X), self.used_.sum()), np.nan), self._has(X)
        if has.any():
            rows[has] = self.block.transform(X[has], trained)[:, self.used_]
        return rows


@dataclass
class FromColumns(Variables):
    """Columns of text, and the `categorical` ones, become whole-number codes."""

    columns: Sequence[str]
    categorical: Sequence[str] = ()
    takes_categories: bool = False

    def fit(self, X: Individuals) -> Floats:
        text = X.table[list(self.columns)].select_dtypes(exclude="number").columns
        for name in [] if self.takes_categories else text:
            raise InputError(
                f"The column {name!r} holds text. Use `method: mixed_variables`, or give its "
                "categories numbers with `derive`."
            )
        self.levels_ = {
            name: sorted(set(_spelled(X.table[name]).dropna()))
            for name in self.columns
            if name in text or name in self.categorical
        }
        return self.values(X)

    def values(self, X: Individuals) -> Floats:
        return np.column_stack([self._coded(X.table[name]) for name in self.columns])

    def labels(self, X: Individuals) -> pd.DataFrame:
        return feature_labels(metric="value", node=list(self.columns))

    def nominal(self, count: int) -> Array:
        return np.isin(self.columns, list(self.levels_))

    def _coded(self, column: pd.Series) -> Floats:
        if column.name not in self.levels_:
            return column.to_numpy(float)
        codes = pd.Index(self.levels_[column.name]).get_indexer(_spelled(column))
        return np.where(column.isna(), np.nan, codes)


def _spelled(column: pd.Series) -> pd.Series:
    return column.map(lambda value: canonical(str(value)), na_action="ignore").astype(object)


@dataclass
class Pathways:
    """A feature belongs to a set that holds its node, or both ends of its edge."""

    read: Callable[[], Mapping[str, Sequence[str]]]
    sizes: Sequence[int] = (10, 200)
    min_measured: int = 5
    min_overlap: float = 0.1

    def __call__(self, labels: pd.DataFrame) -> Groups:
        sets = {name: set(members) for name, members in self.read().items()}
        columns = labels.reset_index(drop=True).groupby("node", sort=False).indices
        if not columns:
            raise InputError("Its features belong to no gene or node, so no pathway holds them.")
        others = labels["other"].fillna(labels["node"]).to_numpy(object)
        nodes = list(dict.fromkeys([*columns, *labels["other"].dropna()]))
        with about("The file of pathways"):
            node_overlap(nodes, set().union(*sets.values()), self.min_overlap)
        fewest, most = self.sizes
        sized = {name: sets[name] for name in sorted(sets) if fewest <= len(sets[name]) <= most}
        groups = {}
        for name, members in sized.items():
            own = [c for node in members for c in columns.get(node, ()) if others[c] in members]
            if len(own) >= self.min_measured:
                groups[name] = np.sort(own)
        if not groups:
            raise InputError(
                f"Of {len(sets):,} pathways, {len(sized):,} have {fewest} to {most} members, and "
                f"none of those has {self.min_measured} in the data. Widen `sizes`, or lower "
                "`min_measured`."
            )
        self.listed_ = len(sets)
        return groups


def each_variable(labels: pd.DataFrame) -> Groups:
    """A node, an edge or a whole-network metric, with all its thresholds."""
    names = labels["node"].fillna(labels["metric"]) + (" - " + labels["other"]).fillna("")
    return dict(sorted(names.groupby(names.to_numpy()).indices.items()))


def has_values(rows: Floats) -> Array:
    return np.asarray(~np.isnan(rows).all(axis=1))


@dataclass
class PatientNetworks:
    """One network, or one for each group of variables. `fit` sees training patients only.

    Whoever has no value for a network has NaN in it, with everyone.
    """

    name: str
    variables: Variables
    measure: Similarity
    grouping: Callable[[pd.DataFrame], Groups] | None = None

    holds_individuals = True

    def fit(self, X: Individuals) -> Self:
        with self._about():
            self.training_ = self.variables.fit(X)
            everything = {self.name: np.arange(self.training_.shape[1])}
            groups = self.grouping(self.labels(X)) if self.grouping else everything
            if not self._varies().any():
                raise InputError("Its values are missing or the same for all training patients.")
        self.names_ = list(groups)
        self.columns_ = np.concatenate(list(groups.values()))
        self.starts_ = np.cumsum([0, *map(len, groups.values())])
        self._fitted: dict[int, Similarity] = {}
        return self

    def values(self, X: Individuals) -> Floats:
        """Diffused features are held within their training range, as in any model.

        Else a new carrier of a rare mutation would be placed by that gene's faint heat alone.
        """
        with self._about():
            values = self.variables.values(X)
        if has_values(values).any():
            diffused = (self.labels(X)["metric"] == "diffused").to_numpy()
            lowest, highest = np.fmin.reduce(self.training_), np.fmax.reduce(self.training_)
            np.clip(values, lowest, highest, out=values, where=diffused)
        return values

    def labels(self, X: Individuals) -> pd.DataFrame:
        return self.variables.labels(X)

    def members(self, network: int = 0) -> Integers:
        return self.columns_[self.starts_[network] : self.starts_[network + 1]]

    def present(self, network: int = 0) -> Array:
        return has_values(self.training_[:, self.members(network)])

    def fitted(self, network: int = 0) -> Similarity:
        """The measure, fitted on those who are `present`. A saved model fits it anew."""
        cache = vars(self).setdefault("_fitted", {})
        if network not in cache:
            columns = self.members(network)
            values = self.training_[:, columns][self.present(network)]
            measure = copy(self.measure)
            if isinstance(measure, Gower):
                measure.nominal = self.variables.nominal(self.training_.shape[1])[columns]
            cache[network] = measure.fit(values)
        return cache[network]

    def among(self, network: int = 0) -> Floats:
        """Training patients by training patients."""
        present = self.present(network)
        return self._placed(present, network, lambda: self.fitted(network).among())

    def to(self, X: Individuals, network: int = 0) -> Floats:
        """New patients by training patients."""
        return self.from_values(self.values(X), network)

    def from_values(self, values: Floats, network: int = 0) -> Floats:
        own = values[:, self.members(network)]
        has = has_values(own)
        return self._placed(has, network, lambda: self.fitted(network).to(own[has]))

    def are_quantities(self) -> Array:
        """By variable: whether it is a measurement, and no category or given similarity."""
        is_given = isinstance(self.measure, Given)
        return ~(self.variables.nominal(self.training_.shape[1]) | is_given)

    def checks(self) -> pd.DataFrame:
        """One row of counts: what the training patients had, and what became of it."""
        gaps = np.isnan(self.training_)
        lacking = gaps.all(axis=1)
        counts = {
            "network": self.name,
            "patients": len(gaps),
            "lacking": lacking.sum(),
            "with_gaps": gaps[~lacking].any(axis=1).sum(),
            "missing_cells": gaps[~lacking].sum(),
            "variables": gaps.shape[1],
            "constant": (~self._varies()).sum(),
            "variables_used": len(np.unique(self.columns_)),
            "networks": len(self.names_),
            "sets_dropped": getattr(self.grouping, "listed_", len(self.names_)) - len(self.names_),
        }
        return pd.DataFrame([counts])

    def _varies(self) -> Array:
        return np.fmax.reduce(self.training_) > np.fmin.reduce(self.training_)

    def _placed(self, rows: Array, network: int, compute: Callable[[], Floats]) -> Floats:
        columns = self.present(network)
        with self._about():
            known = compute() if rows.any() and columns.any() else np.full((1, 1), np.nan)
        return among_all(known, rows, columns)

    def _about(self) -> AbstractContextManager[None]:
        return about(f"The network {self.name!r}")
