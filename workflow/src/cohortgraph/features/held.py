"""A feature set in memory as one table, which stays sparse if its source made it so."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Floats
from cohortgraph.limits import require_memory


@dataclass(frozen=True, eq=False)
class Held(Mapping[str, Floats]):
    ids: pd.Index
    table: Floats

    def rows(self, ids: pd.Index) -> Floats:
        """NaN for those who have none. It may be the table itself."""
        if ids.equals(self.ids):
            return self.table
        places = self.ids.get_indexer(ids)
        if (known := places >= 0).all():
            return self.table[places]
        rows = np.full((len(ids), self.table.shape[1]), np.nan)
        rows[known] = dense(self.table[places[known]])
        return rows

    def __getitem__(self, person: str) -> Floats:
        return dense(self.table[[self.ids.get_loc(person)]])[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)


def dense(values: Floats) -> Floats:
    if not sparse.issparse(values):
        return values
    rows, columns = values.shape
    require_memory(
        8 * rows * columns,
        f"A table of {rows:,} patients by {columns:,} codes",
        "Use `ridge`, raise `min_patients`, or merge codes with the layer's `roll_up`.",
    )
    return sparse.csr_array(values).toarray()
