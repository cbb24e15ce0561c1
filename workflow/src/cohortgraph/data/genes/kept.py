"""An interactome that is saved with whatever holds it, so that scoring needs no file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.genes.interactome import Interactome, place_seeds
from cohortgraph.data.genes.synonyms import Synonyms
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.node_lists import LEAST_OVERLAP
from cohortgraph.errors import about

TOO_FEW_TO_JUDGE = 20  # mutated genes, as when one patient is scored


@dataclass
class KeptNetwork:
    """Places individuals' layers on an interactome. Only `keep` reads its file."""

    read: Callable[[], Interactome]
    min_overlap: float = LEAST_OVERLAP
    negative: str = "refuse"

    def keep(self) -> None:
        if hasattr(self, "genes_"):
            return
        network = self.interactome = self.read()
        self.genes_, self.directed_ = network.genes.to_numpy(str), network.directed
        self.ends_ = network.edges[["source", "target"]].to_numpy(np.int32)
        self.weights_ = network.edges["weight"].to_numpy(float)
        symbols = network.synonyms.symbols.dropna() if network.synonyms else pd.Series()
        symbols = symbols[symbols.isin(symbols.reindex(network.genes))]
        self.synonyms_ = np.array([symbols.index, symbols], str)

    @cached_property
    def interactome(self) -> Interactome:
        edges = pd.DataFrame(self.ends_, columns=["source", "target"]).assign(weight=self.weights_)
        labels, symbols = (pd.Index(row, dtype="str") for row in self.synonyms_)
        synonyms = Synonyms(symbols.to_series(labels)) if len(labels) else None
        return Interactome(pd.Index(self.genes_, dtype="str"), edges, self.directed_, synonyms)

    def placed(self, X: Individuals, layer: str, values: Floats | None = None) -> Floats:
        """Genes by individuals: the layer, or other `values` in its shape. NaN is unmeasured."""
        records, variables = X.layers[layer], X.variables(layer)
        values = records.matrix(X.ids) if values is None else values
        with about(f"The layer {layer!r} and the interactome"):
            if not (records.unlisted_are_zero and len(variables) < TOO_FEW_TO_JUDGE):
                self.interactome.overlap(variables, self.min_overlap)
            placed = place_seeds(
                values.T, self.interactome.locate(variables), self.genes_.tolist(), self.negative
            )
        return np.nan_to_num(placed, copy=False) if records.unlisted_are_zero else placed
