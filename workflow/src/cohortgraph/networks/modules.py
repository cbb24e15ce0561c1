"""Merge variables into modules, so that a network has a node for each module."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.batches import node_order, require_same_nodes
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.node_lists import LEAST_OVERLAP, node_overlap
from cohortgraph.errors import InputError, about, require
from cohortgraph.graph.edges import pair_count
from cohortgraph.limits import require_room_for_network
from cohortgraph.networks.base import Network, NetworkSource
from cohortgraph.networks.correlation import pearson
from cohortgraph.networks.observations import require_known, usable_part
from cohortgraph.networks.standardise import filled, known_mean, mean_and_spread, z_scores


class Modules:
    def learn(self, tables: Iterable[Floats], variables: Sequence[str]) -> None:
        """Take what is needed from some tables of observations by variables."""

    def members(self, variables: Sequence[str]) -> dict[str, list[int]]:
        """By module, in the order of the nodes, the places of its variables."""
        raise NotImplementedError


@dataclass
class ListedModules(Modules):
    """They may overlap. A variable that is in none is dropped."""

    sets: Mapping[str, Collection[str]]
    min_measured: int = 1
    min_overlap: float = LEAST_OVERLAP

    def members(self, variables: Sequence[str]) -> dict[str, list[int]]:
        place = {name: number for number, name in enumerate(variables)}
        found = {
            name: sorted(place[node] for node in place.keys() & set(self.sets[name]))
            for name in node_order(self.sets)
        }
        kept = {name: places for name, places in found.items() if len(places) >= self.min_measured}
        with about("The list of modules"):
            self._node_overlap(variables)
            if len(kept) < 2:
                raise InputError(
                    f"A network needs 2 modules, but only {len(kept)} have {self.min_measured} or "
                    "more members in the data. List more, or lower `min_measured`."
                )
        return kept

    def overlap(self, variables: Sequence[str]) -> dict[str, int]:
        kept = self.members(variables)
        return self._node_overlap(variables) | {"listed": len(self.sets), "kept": len(kept)}

    def _node_overlap(self, variables: Sequence[str]) -> dict[str, int]:
        return node_overlap(variables, set().union(*self.sets.values()), self.min_overlap)


@dataclass
class Clusters(Modules):
    """Ward's clusters at the distance sqrt(2 - 2 r), for the mean correlation r of the tables."""

    count: int

    def learn(self, tables: Iterable[Floats], variables: Sequence[str]) -> None:
        from scipy.cluster.hierarchy import ward
        from scipy.spatial.distance import squareform

        require_room_for_network(len(variables))
        total = np.zeros(pair_count(len(variables), False))
        seen = np.zeros(len(total), np.int32)
        usable = np.zeros(len(variables), bool)
        for table in tables:
            correlations = squareform(pearson(table, "listwise"), checks=False)
            known = ~np.isnan(correlations)
            np.add(total, correlations, out=total, where=known)
            seen += known
            usable |= usable_part(table)[1]
        if usable.sum() < max(self.count, 2):
            raise InputError(
                f"{self.count} clusters were asked for, but only {usable.sum()} variables vary. "
                "Lower `clusters`."
            )
        total /= np.maximum(seen, 1)
        if not usable.all():
            total = total[squareform(np.outer(usable, usable), checks=False)]
        self.clusters_ = np.full(len(variables), -1)
        np.subtract(1, total.clip(max=1, out=total), out=total)  # the factor 2 changes no merge
        self.clusters_[usable] = _cut(ward(np.sqrt(total, out=total)), self.count)

    def members(self, variables: Sequence[str]) -> dict[str, list[int]]:
        return {
            f"module{number + 1}": np.flatnonzero(self.clusters_ == number).tolist()
            for number in range(self.count)
        }


def _cut(merges: Floats, count: int) -> Integers:
    """Clusters in the order of their first members: SciPy's `cut_tree`, which is much slower."""
    leaves = len(merges) + 1
    top = np.arange(2 * leaves)
    for step, (one, other) in reversed(list(enumerate(merges[: leaves - count, :2].astype(int)))):
        top[one] = top[other] = top[leaves + step]
    return pd.factorize(top[:leaves])[0]


@dataclass
class Merged(NetworkSource):
    """Shows another source a layer in which each module is the mean of its known members."""

    source: NetworkSource
    layer: str
    modules: Modules
    standardise: bool

    def __post_init__(self) -> None:
        self.directed = self.source.directed

    def learn(self, X: Individuals) -> None:
        self._learn_modules(X)
        self.source.learn(self._merged(X))

    def nodes(self, variables: Sequence[str]) -> list[str]:
        return self.source.nodes(list(self.modules.members(variables)))

    def networks(self, X: Individuals, trained: bool) -> Iterator[Network]:
        return self.source.networks(self._merged(X), trained)

    def scaled(self, observations: Floats) -> Floats:
        known = ~np.isnan(observations)
        complete = known[:, known.any(axis=0)].all(axis=1, keepdims=True)
        observations = np.where(complete, observations, np.nan)
        return z_scores(observations) if self.standardise else observations

    def _learn_modules(self, X: Individuals) -> None:
        self.modules.learn(X.layer(self.layer), X.variables(self.layer))

    def _merged(self, X: Individuals) -> Individuals:
        layer, variables = X.layers[self.layer], X.variables(self.layer)
        members = self.modules.members(variables)
        arrays = _MergedArrays(layer.arrays, self, _membership(members, len(variables)))
        labels = pd.DataFrame({"node": list(members)}, dtype="str")
        merged = replace(layer, labels=labels, arrays=arrays)
        return replace(X, layers={**X.layers, self.layer: merged})


class MergedTable(Merged):
    """With one row a person, clusters and scales come from the training individuals' table."""

    def scaled(self, observations: Floats) -> Floats:
        return (observations - self.mean_) / self.spread_ if self.standardise else observations

    def _learn_modules(self, X: Individuals) -> None:
        table = X.layers[self.layer].matrix(X.ids)
        self.mean_, self.spread_ = mean_and_spread(table)
        self.modules.learn([filled(table, self.mean_)], X.variables(self.layer))


@dataclass(frozen=True)
class _MergedArrays(Mapping[str, Floats]):
    arrays: Mapping[str, Floats]
    merger: Merged
    membership: Any

    def __getitem__(self, person: str) -> Floats:
        return _module_means(self.merger.scaled(self.arrays[person]), self.membership)

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays)

    def __len__(self) -> int:
        return len(self.arrays)


def _membership(members: Mapping[str, list[int]], variables: int) -> Any:
    """A sparse matrix of modules by variables."""
    places = np.concatenate(list(members.values()))
    starts = np.cumsum([0, *map(len, members.values())])
    return sparse.csr_array((np.ones(len(places)), places, starts), (len(members), variables))


def _module_means(observations: Floats, membership: Any) -> Floats:
    counts = membership @ ~np.isnan(observations.T)
    return (membership @ np.nan_to_num(observations.T) / np.where(counts, counts, np.nan)).T


def cluster_nodes(observations: Any, clusters: int) -> dict[str, list[Any]]:
    """Ward's clusters of the standardised variables: each module's labels, or positions.

    >>> cluster_nodes([[1, 9, 2], [2, 1, 3], [3, 5, 5]], 2)
    {'module1': [0, 2], 'module2': [1]}
    """
    table = pd.DataFrame(observations)
    if clusters < 1:
        raise InputError(f"clusters is {clusters}. Ask for at least one.")
    values, modules, labels = table.to_numpy(float), Clusters(clusters), table.columns.tolist()
    modules.learn([filled(values, known_mean(values))], labels)
    return {name: [labels[p] for p in places] for name, places in modules.members(labels).items()}


def merge_nodes(
    observations: Any,
    modules: Mapping[str, Collection[Any]],
    standardise: bool = True,
    *,
    new: Any = None,
) -> pd.DataFrame:
    """Observations by modules: the mean of the known members, each standardised first.

    Given a table of `new` individuals, it returns theirs instead, on the scale of `observations`.

    >>> merge_nodes([[1, 3, 5], [2, 6, 7]], {"a": [0, 1], "b": [2]}, False).to_numpy().tolist()
    [[2.0, 5.0], [4.0, 7.0]]
    """
    table = pd.DataFrame(observations if new is None else new)
    sets = {str(name): list(map(str, nodes)) for name, nodes in modules.items()}
    variables, values = list(map(str, table.columns.tolist())), table.to_numpy(float)
    require_known(set().union(*sets.values()), variables, "modules")
    members = ListedModules(sets, min_overlap=0).members(variables)
    if standardise:
        group = values
        if new is not None:
            known = pd.DataFrame(observations).rename(columns=str)
            require_same_nodes(variables, "`new`", list(known.columns), "the table")
            group = known[variables].to_numpy(float)
        mean, spread = mean_and_spread(group)
        require(
            not np.isnan(spread).all(),
            "No variable varies, as in a single row, so none can be standardised. Give the "
            "training table first and this one as `new`, or set standardise=False.",
        )
        values = (values - mean) / spread
    means = _module_means(values, _membership(members, values.shape[1]))
    return pd.DataFrame(means, table.index, list(members))
