"""The edges of a network that is limited to an interactome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.labels import edge_metric, feature_labels
from cohortgraph.features.sources import FeatureSource
from cohortgraph.networks.base import NetworkSource
from cohortgraph.networks.individual.pairs import PairSource


@dataclass
class ListedEdges(FeatureSource):
    """A column a listed pair. No matrix of nodes by nodes is made."""

    source: PairSource

    @classmethod
    def of(cls, source: NetworkSource) -> Self:
        assert isinstance(source, PairSource)
        return cls(source)

    def learn(self, X: Individuals) -> None:
        self.source.learn(X)

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        node, other = np.array(variables, dtype=object)[self.source.pairs.ends()]
        return feature_labels(
            metric=edge_metric("weight", self.source.directed), node=node, other=other
        )

    def rows(self, X: Individuals, trained: bool = False) -> Iterator[Floats]:
        return self.source.edges(X, trained)
