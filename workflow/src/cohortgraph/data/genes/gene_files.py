"""Lists of genes, and tables of their scores."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from cohortgraph.data.batches import node_order
from cohortgraph.data.genes.edge_files import signs_in
from cohortgraph.data.reading.keyed import one_row_each
from cohortgraph.data.reading.tables import Table
from cohortgraph.data.reading.text import read_lines
from cohortgraph.errors import InputError

FRACTION = r"[+-]?(\d*[.,]\d+|0|\d+(?=e))([eE][+-]?\d+)?"  # a whole number may name a sample


def plain_list(path: Path) -> Table:
    """A gene a line. Lines that start with # are comments."""
    lines = pd.Series(read_lines(path), dtype="str").str.strip(' \t,;"')
    lines.index += 1
    lines = lines[~lines.str.startswith("#")]
    for number, line in lines[lines.str.contains(r"[\s,;]")].items():
        raise InputError(
            f"{path}, line {number}: {line[:40]!r} is more than one gene. Write one a line or, "
            "for a table, name its column, as in {path: genes.tsv, gene: SYMBOL}."
        )
    return Table(str(path), lines.astype(object).to_frame("gene"))


def genes_in(table: Table, column: str | None) -> list[str]:
    return node_order(_labels(table, column).dropna().unique())


def scores_in(
    table: Table, column: str | None, scores: Sequence[str] | None, sign: str | None
) -> pd.DataFrame:
    """Genes by scores. Repeated genes collapse where they agree."""
    genes = _labels(table, column)
    scores = scores or _other_columns(table, [genes.name, sign, ""])
    if not scores:
        raise InputError(f"{table.source} has no column of scores beside {genes.name!r}. Add one.")
    if not table.spelling.names and any(re.fullmatch(FRACTION, name) for name in scores):
        raise InputError(
            f"{table.source} seems to have no header, since it starts with numbers. Name all its "
            "columns, as in `names: [gene, score]`."
        )
    values = pd.DataFrame(table.matrix(scores), genes.index, list(scores))
    if sign:
        values = values.abs().mul(signs_in(table, sign).replace(0, 1), axis="index")
    values = one_row_each(table.source, genes.to_frame(), values, None)
    return values.loc[node_order(values.index)].rename_axis("gene")


def _other_columns(table: Table, used: Sequence[object]) -> list[str]:
    others = [name for name in table.names if name not in used]
    for name in others:
        if table.text(name).notna().any() and np.isnan(table.matrix([name], strict=False)).all():
            raise InputError(
                f"{table.source}: the column {name!r} holds no numbers. Name the column of genes "
                "in `gene`, and those of scores in `scores`."
            )
    return others


def _labels(table: Table, column: str | None) -> pd.Series:
    genes = table.text(table.names[0] if column is None else column)
    if genes.isna().all():
        raise InputError(f"No gene is left of {table.source}. Check `gene` and `where`.")
    return genes
