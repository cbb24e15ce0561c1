"""From individuals to rows of numbers. Free of scikit-learn, so batch jobs start fast."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.labels import edge_labels, feature_labels
from cohortgraph.graph.edges import edge_places
from cohortgraph.networks.base import Network, NetworkSource
from cohortgraph.networks.correlation import fisher_z


class FeatureSource:
    """It never sees an outcome. What it learns is in attributes ending in an underscore."""

    # If so, it places any variables on a network, which it must learn even if its rows are stored.
    has_own_nodes: ClassVar[bool] = False

    def learn(self, X: Individuals) -> None:
        """Take what is needed from the training individuals."""

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        """A row a feature, given the layer's variables."""
        raise NotImplementedError

    def rows(self, X: Individuals, trained: bool = False) -> Iterator[Floats]:
        """One at a time, in the order of `X`. `trained`: these are the ones it learnt from."""
        raise NotImplementedError

    def matrix(self, X: Individuals, trained: bool = False) -> Floats:
        return np.array(list(self.rows(X, trained)))

    def warnings(self, X: Individuals) -> Iterator[tuple[str, str]]:
        """Ids of new individuals, each with what it could not take into account."""
        return iter(())


@dataclass
class Values(FeatureSource):
    """A table layer's own columns."""

    layer: str

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        return feature_labels(metric="value", node=list(variables))

    def rows(self, X: Individuals, trained: bool = False) -> Iterator[Floats]:
        return (values[0] for values in X.layer(self.layer))


@dataclass
class OfNetworks(FeatureSource):
    """Measures each individual's network in turn, so that they are never all in memory."""

    source: NetworkSource

    def learn(self, X: Individuals) -> None:
        self.source.learn(X)

    def rows(self, X: Individuals, trained: bool = False) -> Iterator[Floats]:
        return map(self.measure, self.source.networks(X, trained))

    def measure(self, network: Network) -> Floats:
        raise NotImplementedError


@dataclass
class Edges(OfNetworks):
    """Every edge's weight, or its Fisher z."""

    fisher: bool
    self_loops: bool = False

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        nodes, metric = self.source.nodes(variables), "fisher_z" if self.fisher else "weight"
        return edge_labels(nodes, metric, self.source.directed, self.self_loops)

    def measure(self, network: Network) -> Floats:
        weights = network.weights
        edges = weights[edge_places(len(weights), self.source.directed, self.self_loops)]
        return fisher_z(edges) if self.fisher else edges
