"""Edges as tables, matrices, STRING and SIF files hold them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from cohortgraph.data.conditions import Condition, failures
from cohortgraph.data.genes.interactome import FEATURE
from cohortgraph.data.node_lists import filled, read_rows
from cohortgraph.data.reading import text
from cohortgraph.data.reading.tables import Spelling, Table
from cohortgraph.data.reading.text import numbered
from cohortgraph.data.series.connectomes import read_matrix
from cohortgraph.errors import InputError, listing

Conditions = Mapping[str, Condition]
Listed = tuple[Table, list[str]]  # the edges, and the genes that stand alone

SIGNS = {
    1: r"\+|\+?[\d.]*[1-9][\d.]*(e[+-]?\d+)?|-\w*>|(activat|stimulat|positive|up).*",
    -1: r"-|-[\d.]*[1-9][\d.]*(e[+-]?\d+)?|-\w*\||(inhibit|repress|negative|down).*",
}


def _table(path: Path, column: str | None, spelling: Spelling, where: Conditions) -> Listed:
    return read_rows(path, column, spelling, where), []


def _string(path: Path, column: str | None, spelling: Spelling, where: Conditions) -> Listed:
    """In parts, since a species' file has millions of lines, of which few are wanted."""

    def parts() -> Iterator[pd.DataFrame]:
        line, size = 2, csv.ReadOptions(block_size=1 << 24)
        for batch in csv.open_csv(path, size, csv.ParseOptions(delimiter=" ")):
            part = Table(str(path), batch.to_pandas().set_axis(line + np.arange(len(batch))))
            part.require(["protein1", "protein2"])
            line += len(batch)
            yield part.without(failures(part, where, must_occur=False).index).cells

    try:
        return Table(str(path), pd.concat(parts())), []
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(
            f"{path} is not as STRING writes its links: {error}. Download it again, or remove "
            "`format` if it is another table."
        ) from None


def _sif(path: Path, column: str | None, spelling: Spelling, where: Conditions) -> Listed:
    lines = text.read_lines(path)
    separator = "\t" if any("\t" in line for line in lines) else None
    rows, alone = [], []
    for number, line in enumerate(lines, 1):
        cells = list(filter(None, (cell.strip().strip('"') for cell in line.split(separator))))
        if len(cells) == 2:
            raise InputError(
                f"{path}, line {number}: found two cells. A SIF line has a source, a relation and "
                "its targets. For a list of pairs, set `format: table`."
            )
        alone += cells * (len(cells) == 1)
        rows += [(*cells[:2], target) for target in cells[2:]]
    table = Table(str(path), pd.DataFrame(rows, columns=["source", "relation", "target"]))
    return table.without(failures(table, where).index), alone


def _matrix(path: Path, column: str | None, spelling: Spelling, where: Conditions) -> Listed:
    """An edge for each cell that is not zero or empty, from its row to its column."""
    square = read_matrix(path, replace(spelling, expected=()), None, ())
    if square.names == numbered(len(square.names)) and not spelling.names:
        raise InputError(
            f"{path} has no labels. List its genes in order, as in `labels: genes.txt`."
        )
    genes, weights = np.array(square.names, object), square.matrix(square.names)
    rows, columns = np.nonzero((weights > 0) | (weights < 0))
    edges = {"source": genes[rows], "target": genes[columns], "weight": weights[rows, columns]}
    table = Table(f"The edges of {path}", pd.DataFrame(edges, np.arange(len(rows)) + 1))
    return table.without(failures(table, where).index), square.names


FORMATS: dict[str, Callable[[Path, str | None, Spelling, Conditions], Listed]] = {
    "table": _table,
    "string": _string,
    "sif": _sif,
    "matrix": _matrix,
}


def first_columns(table: Table, others: Sequence[str | None]) -> list[str]:
    """The ends, where the study names none: the first two columns that have no other use."""
    ends = [name for name in table.names if name and name not in others][:2]
    if not table.spelling.names and any(table.text(end).isin(ends).any() for end in ends):
        raise InputError(
            f"{table.source} seems to have no header: it starts with {listing(ends)}, which are "
            "nodes. Name all its columns, as in `names: [gene, partner]`."
        )
    return ends


def edges_in(
    table: Table, ends: Sequence[str], weight: str | None, sign: str | None, relation: str | None
) -> pd.DataFrame:
    """The columns that `Interactome.of` takes. Without a `sign`, the relation may give one."""
    source, target = filled(table, ends)
    edges = pd.DataFrame({"source": source, "target": target})
    if relation:
        edges["relation"] = table.text(relation).fillna("")
        edges["sign"] = signs(edges["relation"])
    if sign:
        edges["sign"] = signs_in(table, sign)
    if weight:
        weights = table.numbers(weight)
        edges["weight"] = weights = weights.abs() if sign == weight else weights
        for line in weights.index[~(weights >= 0)][:1]:
            raise InputError(
                f"{table.source}, line {line}: the weight is missing or negative. Leave such "
                f"edges out with `where: {{{weight}: {{min: 0}}}}`, or keep the signs apart "
                f"with `sign: {weight}`."
            )
    return edges


def features_in(table: Table, columns: Sequence[str]) -> pd.DataFrame:
    """Numbers that describe each edge, named as `Interactome.of` takes them."""
    values = pd.DataFrame(table.matrix(columns), table.cells.index, list(columns))
    for line in values.index[values.isna().any(axis="columns")][:1]:
        raise InputError(f"{table.source}, line {line}: a feature is missing. Fill it in.")
    return values.add_prefix(FEATURE)


def signs(labels: pd.Series) -> pd.Series:
    """1, -1, or 0 where the words give no sign.

    >>> signs(pd.Series(["-a>", "-t|", "component>", "Inhibition", "+", "-0.4", "0"])).tolist()
    [1, -1, 0, -1, 1, -1, 0]
    """
    words = labels.str.lower().str.replace(",", ".").str.replace("\N{MINUS SIGN}", "-")
    plus, minus = (words.str.fullmatch(pattern).astype(int) for pattern in SIGNS.values())
    return plus - minus


def signs_in(table: Table, column: str) -> pd.Series:
    """A column of signs, in which only zero or a gap may stand for none."""
    labels = table.text(column).fillna("0")
    found = signs(labels)
    for line, label in labels[(found == 0) & ~labels.str.fullmatch(r"[+-]?[0.,]+")].items():
        raise InputError(
            f"{table.source}, line {line}, column {column!r}: {label!r} is no sign. Write + or -, "
            "a number, or activation or inhibition; leave the cell empty for none."
        )
    return found
