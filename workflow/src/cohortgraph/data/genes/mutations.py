"""Who carries a mutation in which gene, from a file with a row a variant."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cohortgraph.data.batches import UNLISTED_ARE_ZERO, node_order
from cohortgraph.data.reading.tables import Table
from cohortgraph.data.reading.text import is_among
from cohortgraph.errors import InputError, listing

NO_GENE = "Unknown"  # a MAF file's word for a variant between genes
OTHER_CLASSES = (
    *("Silent", "Intron", "IGR", "RNA", "lincRNA", "Targeted_Region", "Splice_Region", "Unknown"),
    *("3'UTR", "5'UTR", "3'Flank", "5'Flank", "De_novo_Start_InFrame", "De_novo_Start_OutOfFrame"),
)


def mutation_table(ids: pd.Series, genes: pd.Series, sequenced: Sequence[str]) -> pd.DataFrame:
    """Individuals by the genes in which anyone has a variant, from each variant's id and gene."""
    counted = ids.isin(sequenced) & genes.notna() & (genes != NO_GENE)
    rows, columns = pd.Index(sequenced), pd.Index(node_order(genes[counted].unique()))
    mutated = np.zeros((len(rows), len(columns)), np.uint8)
    mutated[rows.get_indexer(ids[counted]), columns.get_indexer(genes[counted])] = 1
    table = pd.DataFrame(mutated, rows, columns, copy=False)
    table.attrs[UNLISTED_ARE_ZERO] = True
    return table


def of_classes(table: Table, column: str, classes: Sequence[str], chosen: bool) -> pd.Series:
    """Which variants are of one of the classes. Unless the study has `chosen` them, a class that
    is foreign to MAF files is an error, since it might be one that counts."""
    found = table.text(column)
    kept = is_among(found, classes)
    foreign = found[~kept & ~is_among(found, OTHER_CLASSES)].dropna().unique()
    if not kept.any() or (len(foreign) and not chosen):
        raise InputError(
            f"{table.source}: the column {column!r} holds classes such as "
            f"{listing([*foreign] or found.fillna('').unique())}, which would not count as "
            "mutations. List those that count under `classes`."
        )
    return kept
