"""The ridge baseline's view of a time series, which must exist for any number of variables."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.labels import feature_labels
from cohortgraph.features.sources import Edges
from cohortgraph.networks.base import EstimatedAlone, for_each
from cohortgraph.networks.observations import one_series

SUMMARIES = ["mean", "standard_deviation", "autocorrelation"]


class PearsonEdges(Edges):
    """A single variable has no edge, and gives its `SUMMARIES` instead."""

    source: EstimatedAlone

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        if len(variables) == 1:
            return feature_labels(metric=SUMMARIES, node=variables[0])
        return super().labels(variables)

    def rows(self, X: Individuals, trained: bool = False) -> Iterator[Floats]:
        if len(X.variables(self.source.layer)) == 1:
            return for_each(X, self.source.layer, _summaries)
        return super().rows(X, trained)


def _summaries(series: Floats) -> Floats:
    """The autocorrelation is at lag 1, and is missing if no time point follows another."""
    values = np.concatenate(one_series(series, None))
    centred = series[:, 0] - values.mean()
    products = centred[1:] * centred[:-1]
    products = products[~np.isnan(products)]
    lagged = products.mean() if len(products) else np.nan
    return np.array([values.mean(), values.std(ddof=1), lagged / values.var()])
