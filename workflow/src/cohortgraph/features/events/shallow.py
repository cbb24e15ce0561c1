"""Features from graphs of health records. None sees an outcome."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.events.stored import individuals_of
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError, about
from cohortgraph.features.events.base import HistorySource
from cohortgraph.features.labels import feature_labels
from cohortgraph.graph.metrics.curves import node_curves
from cohortgraph.limits import require_memory
from cohortgraph.networks.records.centralities import PatientCentralities
from cohortgraph.networks.records.embedding import CodeEmbedder
from cohortgraph.networks.records.graphs import GraphBuilder, RecordGraph
from cohortgraph.networks.records.phenotypes import fit_phenotypes, mixtures
from cohortgraph.networks.records.projection import drawn_by_id
from cohortgraph.networks.records.temporal import (
    in_parts,
    require_same_unit,
    snapshots,
    temporal_graphs,
)

MOST_PATIENTS = 50_000  # that phenotypes are learnt from
MATRIX_COPIES = 4  # while a graph is measured


def _highest(has: sparse.csr_array, values: Floats) -> Floats:
    highest, filled = np.zeros((has.shape[0], values.shape[1])), np.diff(has.indptr) > 0
    for column, own in enumerate(values.T):
        highest[filled, column] = np.maximum.reduceat(own[has.indices], has.indptr[:-1][filled])
    return highest


POOLS: dict[str, Callable[[sparse.csr_array, Floats], Floats]] = {
    "mean": lambda has, values: has @ values / np.maximum(np.diff(has.indptr), 1)[:, None],
    "sum": lambda has, values: has @ values,
    "max": _highest,
}


@dataclass
class PooledOverCodes(HistorySource):
    """Each code has a row of `values_`. A patient who has no known code gets zeros."""

    pooling: Sequence[str]

    def matrix(self, X: Individuals, trained: bool = False) -> Floats:
        has, values = self.histories(X).matrix(), self.values_.astype(float)
        return np.hstack([POOLS[name](has, values) for name in self.pooling])

    def learn(self, X: Individuals) -> None:
        super().learn(X)
        self.values_ = self.of_codes(self.histories(X))

    def of_codes(self, histories: Histories) -> Floats:
        raise NotImplementedError


@dataclass
class CodeCentralities(PooledOverCodes):
    graph: GraphBuilder
    metrics: Sequence[str]
    weighted: bool

    def of_codes(self, histories: Histories) -> Floats:
        graph = _with_edges(self.graph(histories))
        require_memory(
            MATRIX_COPIES * 8 * len(graph.nodes) ** 2,
            f"Measuring a graph of {len(graph.nodes):,} nodes",
            "Raise `min_patients`, or merge codes with the layer's `roll_up`.",
        )
        how = {"sparsify": [], "weighted": self.weighted, "directed": graph.directed}
        measured = node_curves(graph.adjacency.toarray(), metrics=self.metrics, **how)
        return measured.fillna(0).to_numpy()[: len(histories.codes)]

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        names = [f"{pool}_{metric}" for pool in self.pooling for metric in self.metrics]
        return feature_labels(metric=names)


@dataclass
class CodeVectors(PooledOverCodes):
    embedder: CodeEmbedder

    def of_codes(self, histories: Histories) -> Floats:
        return self.embedder.of_graph(_with_edges(self.embedder.graph(histories)))

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        numbers = range(1, self.embedder.dimensions + 1)
        names = [f"{pool}_dimension_{number}" for pool in self.pooling for number in numbers]
        return feature_labels(metric=names)


@dataclass
class InProjection(HistorySource):
    centralities: PatientCentralities

    def learn(self, X: Individuals) -> None:
        super().learn(X)
        self.centralities.fit(self.histories(X))

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        return feature_labels(metric=list(self.centralities.metrics))

    def matrix(self, X: Individuals, trained: bool = False) -> Floats:
        return self.centralities.transform(self.histories(X), trained)


@dataclass
class TemporalPhenotypes(HistorySource):
    count: int
    within: float | None
    decay: float | None
    penalty: float
    seed: int

    def learn(self, X: Individuals) -> None:
        super().learn(X)
        histories = self.histories(X)
        self.dated_ = histories.dated
        histories = histories.take(drawn_by_id(histories.ids, MOST_PATIENTS))
        graphs = temporal_graphs(histories, self.within, self.decay)
        common = graphs.arcs[graphs.carriers() >= self.min_patients]
        if not len(common):
            raise InputError(
                f"No code follows another in {self.min_patients} training patients, so there is no "
                "temporal graph. Give the layer a later `index` or a longer `look_back`, or raise "
                "`within`."
            )
        phenotypes = fit_phenotypes(graphs.on(common), self.count, self.penalty, self.seed)
        used = phenotypes.any(axis=0)
        self.arcs_, self.phenotypes_ = common[used], np.ascontiguousarray(phenotypes[:, used])

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        return feature_labels(metric=[f"phenotype_{each + 1}" for each in range(self.count)])

    def matrix(self, X: Individuals, trained: bool = False) -> Floats:
        histories = self.histories(X)
        if self.within or self.decay:
            require_same_unit(histories, self.dated_)
        parts = in_parts(histories)
        graphs = (temporal_graphs(part, self.within, self.decay).on(self.arcs_) for part in parts)
        return np.vstack([mixtures(each, self.phenotypes_) for each in graphs])


@dataclass
class BySnapshot(HistorySource):
    """One source for each period between the `cuts`, with a graph of its own."""

    cuts: Sequence[float]
    sources: Sequence[HistorySource]

    def learn(self, X: Individuals) -> None:
        super().learn(X)
        self.dated_ = X.histories(self.layer).dated
        for number, (source, period) in enumerate(self._periods(X), 1):
            with about(f"Snapshot {number} of {len(self.sources)}, counted from the earliest"):
                source.learn(period)

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        parts = (source.labels(variables) for source in self.sources)
        named = (
            part.assign(metric=part["metric"] + f"_snapshot_{number}")
            for number, part in enumerate(parts, 1)
        )
        return pd.concat(named, ignore_index=True)

    def matrix(self, X: Individuals, trained: bool = False) -> Floats:
        require_same_unit(X.histories(self.layer), self.dated_)
        return np.hstack([source.matrix(period, trained) for source, period in self._periods(X)])

    def _periods(self, X: Individuals) -> Iterator[tuple[HistorySource, Individuals]]:
        periods = snapshots(self.histories(X), self.cuts)
        return zip(
            self.sources, (individuals_of(h, layer=self.layer) for h in periods), strict=True
        )


class CodeCount(HistorySource):
    """Stands in for match scores, which a model makes itself because they need outcomes."""

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        return feature_labels(metric=["codes"])

    def matrix(self, X: Individuals, trained: bool = False) -> Floats:
        return np.diff(X.histories(self.layer).matrix().indptr)[:, None].astype(float)


def _with_edges(graph: RecordGraph) -> RecordGraph:
    if graph.edges.empty:
        raise InputError(
            "The graph of the training patients has no edge. A progression needs histories of "
            "several visits, and an ontology needs codes of a known system. Lower `min_count`, "
            "or choose another `graph`."
        )
    return graph
