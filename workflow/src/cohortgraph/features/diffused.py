"""Each individual's values, spread over an interactome."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.genes.kept import KeptNetwork
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.labels import feature_labels
from cohortgraph.features.sources import FeatureSource
from cohortgraph.graph.diffusion.transitions import reciprocal

Spread = Callable[[Floats], Floats]

INDIVIDUALS_AT_ONCE = 256
LEAST_REACH = 1e-4  # of the heat that a gene would get if all were measured


def filled_diffusion(spread: Spread, values: Floats) -> Floats:
    """Diffuse genes by samples, making up for the heat that unmeasured genes (NaN) would send.

    A gene's heat is divided by the share of its usual inflow that comes from measured genes.
    One that almost none of them reaches stays NaN.
    """
    heat, measured = spread(np.nan_to_num(values)), ~np.isnan(values)
    if measured.all():
        return heat
    same = (measured == measured[:, :1]).all()
    inflow = spread(np.column_stack([np.ones(len(values)), measured[:, : 1 if same else None]]))
    reach = inflow[:, 1:] * reciprocal(inflow[:, :1])
    return heat / np.where(reach > LEAST_REACH, reach, np.nan)


@dataclass
class DiffusedProfiles(FeatureSource):
    """A feature for each gene of the network. With no `diffusion`, the seeds stay as they are."""

    layer: str
    network: KeptNetwork
    diffusion: Callable[[Any], Spread] | None  # from an adjacency matrix
    fill: bool = False
    to_unit_sum: bool = False

    has_own_nodes: ClassVar[bool] = True

    def learn(self, X: Individuals) -> None:
        self.network.keep()

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        metric = "diffused" if self.diffusion else "value"
        return feature_labels(metric=metric, node=self.network.interactome.genes)

    def rows(self, X: Individuals, trained: bool = False) -> Iterator[Floats]:
        for start in range(0, len(X), INDIVIDUALS_AT_ONCE):
            seeds = self.network.placed(X[start : start + INDIVIDUALS_AT_ONCE], self.layer)
            if self.to_unit_sum:
                seeds *= reciprocal(np.nansum(np.abs(seeds), axis=0))
            yield from filled_diffusion(
                self._spread, seeds if self.fill else np.nan_to_num(seeds)
            ).T

    @cached_property
    def _spread(self) -> Spread:
        return self.diffusion(self.network.interactome.adjacency) if self.diffusion else np.asarray
