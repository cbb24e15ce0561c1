"""Rows that are told apart by some of their columns, such as a time and a node."""

import numpy as np
import pandas as pd

from cohortgraph.data.reading.tables import Table
from cohortgraph.data.reading.text import canonical
from cohortgraph.errors import InputError


def node_labels(table: Table, *columns: str) -> list[str]:
    """The nodes that some columns name. Two spellings of one name would split its data."""
    spellings: dict[str, str] = {}
    labels = pd.concat([table.text(column).dropna().drop_duplicates() for column in columns])
    for line, label in labels.items():
        if (other := spellings.setdefault(canonical(label).rstrip("."), label)) != label:
            raise InputError(
                f"{table.source}, line {line}: the node {label!r} is also spelled "
                f"{other!r}. Use one spelling."
            )
    return sorted(spellings.values())


def one_row_each(
    source: str, keys: pd.DataFrame, values: pd.DataFrame, repeated: str | None
) -> pd.DataFrame:
    """`values` indexed by their `keys`. Repeated rows collapse where they agree.

    Else `repeated` may say to take their `first` or `mean` value; it is None if no setting can.
    """
    if (unplaced := keys.isna().to_numpy().any(axis=1)).any():
        for line in keys.index[unplaced][values[unplaced].notna().any(axis="columns")][:1]:
            column = keys.loc[line].isna().idxmax()
            raise InputError(
                f"{source}, line {line}: the row has values but no {column!r}. Fill it in, or "
                f"leave such rows out with `where: {{{column}: {{}}}}`."
            )
        keys, values = keys[~unplaced], values[~unplaced]
    placed = values.set_index([keys[column] for column in keys])
    if placed.index.is_unique:
        return placed
    groups = placed.groupby(level=list(range(keys.shape[1])), sort=False)
    if repeated in ("first", "mean"):
        return groups.agg(repeated)
    earliest = groups.transform("first").to_numpy()
    for row, place in np.argwhere(np.abs(values.to_numpy() - earliest) > 0)[:1]:
        same = (keys == keys.iloc[row]).all(axis="columns") & values.iloc[:, place].notna()
        shared = " and ".join(
            f"{name!r} ({key!r})" if isinstance(key, str) else repr(name)
            for name, key in keys.iloc[row].items()
        )
        raise InputError(
            f"{source}: lines {same.idxmax()} and {keys.index[row]} have the same {shared}, but "
            f"other values of {values.columns[place]!r}. Merge them, or keep one with "
            f"`where`{', or set `repeated` to first or mean' * bool(repeated)}."
        )
    return groups.first()
