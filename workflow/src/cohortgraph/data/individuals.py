"""The `X` of every feature and model: a set of individuals, without their outcomes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.batches import Records

if TYPE_CHECKING:
    from cohortgraph.data.events.histories import Histories


@dataclass(frozen=True)
class Individuals:
    table: pd.DataFrame  # by id: the covariates, and other columns that a model reads
    layers: Mapping[str, Records] = field(default_factory=dict)
    stored: Mapping[str, Records] = field(default_factory=dict)  # features, by their block's key
    groups: pd.Series | None = None  # by id; members of a group share every fold
    training_only: Sequence[str] = ()  # columns of `table`, such as a reference group's label

    @property
    def ids(self) -> list[str]:
        return self.table.index.tolist()

    @property
    def shape(self) -> tuple[int]:
        return (len(self.table),)

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: Any) -> Self:
        """Those at some positions. scikit-learn asks for `X[rows, ...]`."""
        return replace(self, table=self.table.iloc[rows[0] if isinstance(rows, tuple) else rows])

    @classmethod
    def of_layer(cls, name: str, layer: Records) -> Self:
        """Everyone who has usable data in it."""
        return cls(pd.DataFrame(index=list(layer.arrays)), {name: layer})

    def unseen(self) -> Self:
        """As individuals to be scored, who do not show the columns that only training may read."""
        hidden = self.table.columns.intersection(self.training_only)
        return replace(self, table=self.table.drop(columns=hidden)) if len(hidden) else self

    def has(self, layer: str) -> Array:
        if (histories := self.layers[layer].histories) is not None:
            return histories.ids.get_indexer(self.table.index) >= 0
        return np.fromiter(map(self.layers[layer].arrays.__contains__, self.ids), bool, len(self))

    def having(self, layer: str) -> Self:
        return self if (has := self.has(layer)).all() else self[has]

    def variables(self, layer: str) -> list[str]:
        labels = self.layers[layer].labels
        return labels["node"].tolist() if "node" in labels else []

    def layer(self, name: str) -> Iterator[Floats]:
        return (self.layers[name].arrays[person] for person in self.ids)

    def histories(self, layer: str) -> "Histories":
        """Their coded events up to the index. The layer holds no later ones."""
        from cohortgraph.data.events.histories import Histories

        found = self.layers[layer].histories
        if found is None:  # a cohort that is scored without this layer
            found = Histories.of(pd.DataFrame(columns=["id", "code", "time"]))
        return found.select(self.table.index)

    def group_labels(self) -> Array | None:
        return None if self.groups is None else self.groups[self.table.index].to_numpy()
