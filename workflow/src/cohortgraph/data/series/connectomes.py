"""Read an individual's ready-made network, and decide whether it can be used."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.batches import Screened
from cohortgraph.data.reading.grids import holds_numbers, read_grid
from cohortgraph.data.reading.keyed import node_labels, one_row_each
from cohortgraph.data.reading.spelling import as_expected
from cohortgraph.data.reading.tables import Spelling, Table
from cohortgraph.data.reading.text import numbered
from cohortgraph.data.transforms import TRANSFORMS
from cohortgraph.errors import InputError, listing

PRINTED = 1e-5  # how far two mirrored weights may differ by rounding


def read_matrix(
    path: Path, spelling: Spelling, header: bool | None, ignore: Sequence[str]
) -> Table:
    """A square table whose rows are in the order of its columns, with an empty diagonal."""
    table = _labels_first(read_grid(path, spelling, "columns", header), ignore)
    rows, columns = table.cells.shape
    if columns == rows + 1:
        table = _without_row_labels(table)
    if table.cells.shape[1] != rows:
        raise InputError(
            f"{path} has {rows} rows and {columns} columns, but a connectome is square. Check "
            "that the file is whole. Set `header: true` if its first row holds node numbers, and "
            "list a column of remarks under `ignore`."
        )
    # Fisher's z is infinite on the diagonal.
    cells, diagonal = table.cells, np.eye(rows, dtype=bool)
    if (values := cells.to_numpy()).dtype != float:
        return replace(table, cells=cells.mask(diagonal))
    values = np.where(diagonal, np.nan, values)
    return replace(table, cells=pd.DataFrame(values, cells.index, cells.columns, copy=False))


def _labels_first(table: Table, ignore: Sequence[str]) -> Table:
    """Columns of text are the rows' labels, or remarks to `ignore`."""
    if table.cells.shape[1] <= len(table.cells):
        return table
    words = [
        name
        for name, cells in zip(
            table.names, table.cells[:2].to_numpy(object).T.tolist(), strict=True
        )
        if (text := [cell for cell in cells if isinstance(cell, str) and cell])
        and not holds_numbers(text)
    ]
    remarks = frozenset(words).intersection(ignore)
    table = replace(table.but(sorted(remarks)) if remarks else table, bookkeeping=remarks)
    labels = [name for name in words if name not in ignore]
    is_astray = len(labels) == 1 and labels != table.names[:1]
    return table.only([*labels, *table.names]) if is_astray else table


def _without_row_labels(table: Table) -> Table:
    corner, *nodes = table.names
    labels = as_expected(table.text(corner).fillna("").tolist(), nodes)
    cells = table.cells.iloc[:, 1:]
    if sorted(labels) == sorted(nodes):
        table.require(nodes)
        places = {label: place for place, label in enumerate(labels)}
        return replace(table, cells=cells.take([places[node] for node in nodes]))
    if holds_numbers(labels):  # row numbers, as R and pandas write them, or a missing row
        return table if corner else replace(table, cells=cells)
    if table.names == numbered(len(table.names)):
        return replace(table, cells=cells.set_axis(labels, axis="columns"))
    raise InputError(
        f"{table.source}: its rows and columns have different labels, such as "
        f"{listing(sorted(set(labels) ^ set(nodes)), 4)}. Give both the same."
    )


def matrix_of(table: Table, nodes: Sequence[str]) -> pd.DataFrame:
    """The weights between some of the nodes of a square table."""
    table.require(nodes)
    labels = table.cells.columns
    if len(nodes) < len(labels):
        chosen = labels.isin(nodes)
        table, labels = table.rows(chosen), labels[chosen]
    return pd.DataFrame(table.matrix(labels.tolist()), labels, labels)


def edge_nodes(table: Table, ends: tuple[str, str], chosen: Sequence[str] | None) -> list[str]:
    """Everyone's nodes: those chosen, or else all that the table names."""
    named = node_labels(table, *ends)
    if chosen and len(set(chosen) & set(named)) <= len(chosen) / 2:
        raise InputError(
            f"{table.source} lacks most of the `nodes`, such as "
            f"{listing(sorted(set(chosen) - set(named)), 3)}. It names {listing(named, 3)}."
        )
    return sorted(chosen or named)


def edge_matrix(
    table: Table, ends: tuple[str, str], weight: str | None, nodes: Sequence[str], directed: bool
) -> pd.DataFrame:
    """The weights of a table with a row an edge. Edges that it does not list are zero."""
    keys = pd.DataFrame({end: table.text(end) for end in ends})
    weights = table.numbers(weight) if weight else pd.Series(1.0, keys.index)
    edges = one_row_each(table.source, keys, weights.to_frame(), None)
    labels = pd.Index(nodes)
    rows, columns = (labels.get_indexer(edges.index.get_level_values(end)) for end in ends)
    kept = (rows >= 0) & (columns >= 0)
    rows, columns, values = rows[kept], columns[kept], edges.to_numpy()[kept, 0]
    matrix = np.zeros((len(labels), len(labels)))
    if not directed:
        matrix[columns, rows] = values
    matrix[rows, columns] = values
    return pd.DataFrame(matrix, labels, labels)


def undirected(source: str, network: pd.DataFrame, average: bool) -> pd.DataFrame:
    """Mirror one triangle. Two triangles must agree, unless they are to be averaged."""
    weights = network.to_numpy()
    if ((weights == weights.T) | np.eye(len(weights), dtype=bool)).all():
        return network
    below, exists = np.tri(len(weights), k=-1, dtype=bool), np.abs(weights) > 0
    lower, upper = ((exists & side).any() for side in (below, below.T))
    if lower != upper:
        mirrored = np.where(below if lower else below.T, weights, weights.T)
        return pd.DataFrame(mirrored, network.index, network.columns)
    close = np.isclose(weights, weights.T, PRINTED, _largest(weights) * 1e-7, equal_nan=True)
    for row, column in np.argwhere(~close)[:1] if not average else []:
        raise InputError(
            f"{source} is not symmetric: from {network.index[row]!r} to {network.index[column]!r} "
            f"it holds {weights[row, column]:g}, and back {weights[column, row]:g}. Set "
            "`directed: true` in the layer, or `average_directions: true`."
        )
    return pd.DataFrame((weights + weights.T) / 2, network.index, network.columns, copy=False)


def transformed(
    source: str, network: pd.DataFrame, transform: str | None, directed: bool
) -> pd.DataFrame:
    """Only edges that exist are changed. They keep their sign, and are ranked by size."""
    if not transform:
        return network
    weights = network.to_numpy(copy=True)
    above = ~np.tri(len(weights), dtype=bool)
    exists = (np.abs(weights) > 0) & (above | above.T if directed else above)
    edges = weights[exists]
    signs = 1 if transform == "log1p" else np.sign(edges)  # log1p refuses negative weights
    weights[exists] = signs * TRANSFORMS[transform]((signs * edges)[None], source)[0]
    weights = weights if directed else np.where(above, weights, weights.T)
    return pd.DataFrame(weights, network.index, network.columns)


def screen_connectome(network: pd.DataFrame, most_empty: float, zeros_are_empty: bool) -> Screened:
    """Blank the nodes that have no edge, and judge what is left. Rows follow the columns."""
    weights = network.reindex(network.columns).to_numpy(copy=True)
    np.fill_diagonal(weights, np.nan)
    counts = np.abs(weights) > 0 if zeros_are_empty else ~np.isnan(weights)
    empty = ~(counts | counts.T).any(axis=0)
    weights[empty] = weights[:, empty] = np.nan
    np.fill_diagonal(weights, 0)
    reason = ""
    if not _largest(weights):
        reason = "no edges"
    elif empty.mean() > most_empty:
        reason = f"more than {most_empty:.0%} of the nodes are empty"
    facts = {
        "missing_values": int(np.isnan(weights[np.ix_(~empty, ~empty)]).sum()),
        "empty_nodes": ", ".join(network.columns[empty]),
    }
    return Screened(weights, reason, facts)


def _largest(weights: Floats) -> float:
    return float(np.nanmax(np.abs(weights), initial=0))
