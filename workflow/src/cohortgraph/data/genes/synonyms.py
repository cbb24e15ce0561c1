"""Tell which labels name the same gene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cohortgraph.arrays import Integers
from cohortgraph.data.reading.tables import Table


@dataclass(frozen=True)
class Synonyms:
    symbols: pd.Series  # by label, the symbol of the one gene that it names; NaN if several

    @classmethod
    def of(cls, table: Table, symbol: str, aliases: Sequence[str]) -> Self:
        """A symbol names its own gene, even where it is also another gene's alias.

        A cell may hold several aliases, separated by |.
        """
        symbols = table.text(symbol).dropna()
        others = pd.concat([table.text(column).str.split("|").explode() for column in aliases])
        others = others.dropna().astype("str").str.strip().str.removeprefix("Ensembl:")
        others = others[~others.isin(["", "-"]) & others.index.isin(symbols.index)]
        pairs = pd.DataFrame({"label": others.array, "symbol": symbols[others.index].array})
        pairs = pairs[~pairs["label"].isin(symbols)].drop_duplicates()
        shared = pairs["label"].duplicated(keep=False)
        named = pairs["symbol"].mask(shared).set_axis(pairs["label"])
        every = pd.concat([symbols.set_axis(symbols), named])
        return cls(every[~every.index.duplicated()])

    def renamed(self, given: pd.Series | Sequence[str]) -> pd.Series:
        """Symbols in place of the labels. One that is unknown or ambiguous stays."""
        labels = pd.Series(given, dtype="str")
        return labels.map(self.symbols).fillna(labels)

    def ambiguous(self, labels: pd.Index) -> pd.Index:
        return labels.intersection(self.symbols.index[self.symbols.isna()])

    def locate(self, labels: pd.Index, genes: pd.Index) -> Integers:
        """The place of each label's gene among `genes`, which may go by aliases too; else -1."""
        found = pd.Series(np.arange(len(genes)), self.symbols.reindex(genes).array)
        official = found.index == genes
        found = found[found.index.notna() & (official | ~found.index.duplicated(keep=False))]
        return found.reindex(self.symbols.reindex(labels).array, fill_value=-1).to_numpy()
