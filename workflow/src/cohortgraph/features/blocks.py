"""A feature set as a scikit-learn transformer from individuals to rows of numbers."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from cohortgraph.arrays import Floats
from cohortgraph.data.batches import Records, require_same_nodes
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.held import Held, dense
from cohortgraph.features.sources import FeatureSource


class FeatureBlock(BaseEstimator):
    """Takes its rows from `X.stored[key]` where they are there, and else from its source.

    The workflow stores a block that learns nothing once for everyone, and a block that learns
    from other people once for each outer training fold.
    """

    def __init__(self, key: str, layer: str, source: FeatureSource) -> None:
        self.key = key
        self.layer = layer
        self.source = source

    @property
    def readers(self) -> list["FeatureBlock"]:
        """The blocks that read its layers."""
        return [self]

    def measurable(self, X: Individuals) -> Individuals:
        return X.having(self.layer)

    def fit(self, X: Individuals, y: object = None) -> Self:
        self.variables_ = X.variables(self.layer)
        if self.key not in X.stored or self.source.has_own_nodes:
            self.source.learn(X)
        return self

    def fit_transform(self, X: Individuals, y: object = None) -> Floats:
        return self.fit(X).transform(X, trained=True)

    def transform(self, X: Individuals, trained: bool = False) -> Floats:
        """It may be the stored table itself, so do not change it."""
        return dense(self.values(X, trained))

    def values(self, X: Individuals, trained: bool = False) -> Floats:
        """As `transform`, but sparse if the source makes them so."""
        self.require_nodes(X)
        if stored := self._stored(X):
            held = stored.arrays
            return held.rows(X.table.index) if isinstance(held, Held) else stored.matrix(X.ids)
        if self._needs_realigning(X):
            X = replace(X, layers={self.layer: X.layers[self.layer].with_nodes(self.variables_)})
        return self.source.matrix(X, trained)

    def held(self, X: Individuals, trained: bool) -> Records:
        """The features of these individuals, who must be `measurable`, to be stored."""
        labels = self.labels(X)
        table = self.values(X, trained) if len(X) else np.empty((0, len(labels)))
        return Records(labels, Held(X.table.index, table))

    def require_nodes(self, X: Individuals) -> None:
        takes_any = self.source.has_own_nodes or X.layers[self.layer].unlisted_are_zero
        if not takes_any and (found := X.variables(self.layer)) != self.variables_:
            require_same_nodes(found, f"the layer {self.layer!r}", self.variables_, "the model")

    def labels(self, X: Individuals) -> pd.DataFrame:
        """A row a column of `transform(X)`."""
        stored = self._stored(X)
        return stored.labels if stored else self.source.labels(self.variables_)

    def _needs_realigning(self, X: Individuals) -> bool:
        """Whether it is a cohort with other mutated genes than those of the training cohort."""
        return (
            X.layers[self.layer].unlisted_are_zero
            and not self.source.has_own_nodes
            and X.variables(self.layer) != self.variables_
        )

    def _stored(self, X: Individuals) -> Records | None:
        stored = X.stored.get(self.key)
        if stored and self._needs_realigning(X):
            return stored if stored.labels.equals(self.source.labels(self.variables_)) else None
        return stored
