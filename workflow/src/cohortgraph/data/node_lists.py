"""Files about nodes, which belong to no cohort: lists of edges, and sets of nodes."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd

from cohortgraph.data.batches import node_order
from cohortgraph.data.conditions import Condition, failures
from cohortgraph.data.reading import text
from cohortgraph.data.reading.tables import Spelling, Table, read_table
from cohortgraph.errors import InputError, listing

LEAST_OVERLAP = 0.1

Pair = tuple[str, str]


def read_rows(
    path: Path, column: str | None, spelling: Spelling, where: Mapping[str, Condition]
) -> Table:
    """The rows that `where` keeps. The header is the line with `column`, if one is named."""
    table = read_table(path, column, spelling)
    return table.without(failures(table, where).index)


def filled(table: Table, columns: Sequence[str]) -> tuple[pd.Series, pd.Series]:
    """The labels in two `columns` of a table."""
    if len(columns) < 2:
        raise InputError(
            f"{table.source} has no second column of labels. Give two labels a line, "
            "separated by a tab, a comma or a space."
        )
    if table.cells.empty:
        raise InputError(f"`where` leaves no line of {table.source}. Loosen it.")
    first, second = (table.text(column) for column in columns)
    for line in first.index[first.isna() | second.isna()][:1]:
        raise InputError(
            f"{table.source}, line {line}: a label is missing. Fill it in or delete the line."
        )
    return first, second


def read_sets(path: Path) -> dict[str, list[str]]:
    """Each module's nodes, from a GMT file or a table with the columns `node` and `module`."""
    sets: dict[str, list[str]] = {}
    if ".gmt" not in path.name.lower():
        columns = ["node", "module"]
        table = read_table(path, "node", Spelling(expected=columns))
        for node, module in zip(*filled(table, columns), strict=True):
            sets.setdefault(module, []).append(node)
        return sets
    for number, line in enumerate(text.read_lines(path), 1):
        name, *cells = (cell.strip() for cell in line.split("\t"))
        if not line.strip():
            continue
        if not name or not any(cells[1:]):
            raise InputError(
                f"{path}, line {number}: found no set. Write a name, a description and the "
                "members, separated by tabs."
            )
        if name in sets:
            raise InputError(f"{path}, line {number}: {name!r} names a second set. Rename one.")
        sets[name] = list(filter(None, cells[1:]))
    return sets


def node_overlap(variables: Collection[str], listed: set[str], least: float) -> dict[str, int]:
    """Count the nodes on both sides. Few of them means that the labels are of different kinds."""
    shared = len(listed.intersection(variables))
    if shared < max(min(2, len(variables)), 1, least * min(len(variables), len(listed))):
        raise InputError(
            f"Only {shared:,} of its {len(listed):,} nodes are among the {len(variables):,} of the "
            f"data. It has labels such as {listing(node_order(listed)[:3])}, and the data "
            f"{listing(list(variables)[:3])}. Use the same kind of label in both (an "
            "interactome takes `rename` and `synonyms`), or lower `min_overlap`."
        )
    return {"layer_nodes": len(variables), "listed_nodes": len(listed), "shared_nodes": shared}


def read_labels(path: Path, column: str | None) -> list[str]:
    """The nodes of an atlas in their order: a table's `column`, or else one a line."""
    if column is None:
        return [line.strip() for line in text.read_lines(path) if line.strip()]
    return read_table(path, column, Spelling()).text(column).fillna("").tolist()
