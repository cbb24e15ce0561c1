"""A long column of few labels, so that checks and look-ups are made once for each label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cohortgraph.arrays import Array


@dataclass(frozen=True, eq=False)
class Coded:
    """Unlike pandas' Categorical, it never makes a Python string of each label.

    >>> Coded.of(["b", None, "a", "b"]).places_in(pd.Index(["a", "b"])).tolist()
    [1, -1, 0, 1]
    """

    rows: Array  # each one's place in `labels`, or -1 if it has none
    labels: pd.Index  # distinct text

    @classmethod
    def of(cls, values: Any) -> Self:
        return cls(*_distinct(_arrow(values)))

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.rows[rows], self.labels)

    def spread(self, values: Any, missing: Any = np.nan) -> Array:
        """From a value a label to a value a row."""
        return np.append(values, missing).take(self.rows)

    def relabelled(self, labels: Any) -> Self:
        """With a new label for each old one. They may repeat, or be missing."""
        new = self.of(labels)
        return type(self)(self.spread(new.rows, np.int32(-1)), new.labels)

    def otherwise(self, others: Callable[[Array], Self]) -> Self:
        """A row without a label takes one from `others`, which is asked only for such rows."""
        if not (lacking := self.rows < 0).any():
            return self
        more, rows = others(lacking), self.rows.copy()
        rows[lacking] = np.where(more.rows < 0, -1, more.rows + len(self.labels))
        return type(self)(rows, self.labels).relabelled(self.labels.append(more.labels))

    def places_in(self, labels: pd.Index) -> Array:
        """Where each row's label stands among some others; -1 if nowhere."""
        found = pc.index_in(_arrow(self.labels), _arrow(labels))
        return self.spread(found.fill_null(-1).to_numpy(), np.int32(-1))


def sorted_union(labels: Sequence[pd.Index]) -> pd.Index:
    distinct = pa.concat_arrays(list(map(_arrow, labels))).unique().drop_null()
    return pd.Index(pd.array(distinct.sort(), "str"))


def _arrow(values: Any) -> pa.Array:
    found = pa.array(pd.array(values, "str", copy=False), pa.large_string())
    return found.combine_chunks() if isinstance(found, pa.ChunkedArray) else found


def _distinct(text: pa.Array) -> tuple[Array, pd.Index]:
    found = text.dictionary_encode()
    return found.indices.fill_null(-1).to_numpy(), pd.Index(pd.array(found.dictionary, "str"))
