"""Which codes a patient has had."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.events.ontology import ontology
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.events.base import HistorySource
from cohortgraph.features.labels import feature_labels


@dataclass
class CodeIndicators(HistorySource):
    counts: bool = False
    ancestors: bool = False

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        nodes = ontology(self.codes_).nodes if self.ancestors else self.codes_
        return feature_labels(metric="code", node=nodes)

    def matrix(self, X: Individuals, trained: bool = False) -> Floats:
        """A sparse one."""
        found = self.histories(X).matrix(self.counts)
        if self.ancestors:
            found = found @ ontology(self.codes_).lineage
        found.data = np.log1p(found.data) if self.counts else np.minimum(found.data, 1)
        return found.astype(float)
