"""Graph metrics along a grid of thresholds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import about
from cohortgraph.features.labels import feature_labels
from cohortgraph.features.sources import FeatureSource
from cohortgraph.graph.metrics.measurement import Measurement
from cohortgraph.graph.sparsifiers.group_masks import learn_steps
from cohortgraph.graph.sparsifiers.thresholds import Unsparsified
from cohortgraph.networks.base import Network, NetworkSource
from cohortgraph.networks.series.autocorrelation import independent_observations


@dataclass
class Curves(FeatureSource):
    """Curve by curve, each in the order of the grid; or one value each, if there is no grid.

    The whole network's curves come first and have no `node`. A module's have its name there.
    """

    source: NetworkSource
    layer: str
    measurement: Measurement

    def learn(self, X: Individuals) -> None:
        self.source.learn(X)
        plan = self.measurement
        learn_steps(plan.steps, lambda: self._estimates(X, True), plan.directed, plan.negative)

    def labels(self, variables: Sequence[str]) -> pd.DataFrame:
        plan = self.measurement
        nodes = self.source.nodes(variables) if plan.node_metrics else []
        curves: list[tuple[str, str | None]] = [(metric, None) for metric in plan.metrics]
        curves += [(metric, node) for metric in plan.node_metrics for node in nodes]
        for prefix, metrics in (
            ("module", plan.module_metrics),
            ("module_mean", plan.module_means),
        ):
            curves += [(f"{prefix}_{metric}", name) for metric in metrics for name in plan.modules]
        grid = plan.grid_step.grid if plan.grid_step else np.array([np.nan])
        metric, node = np.array(curves, dtype=object).repeat(len(grid), axis=0).T
        return feature_labels(metric=metric, node=node, threshold=np.tile(grid, len(curves)))

    def rows(self, X: Individuals, trained: bool = False) -> Iterator[Floats]:
        plan, membership = self.measurement, None
        if plan.modules:
            membership = plan.membership(self.source.nodes(X.variables(self.layer)))
        estimates = self._estimates(X, trained)
        for person in X.ids:
            estimate = next(estimates)
            with about(f"The graph of {person!r} in the layer {self.layer!r}"):
                row = plan.measure(estimate, membership).ravel()
            del estimate  # or two large networks would be in memory while the next is built
            yield row

    def _estimates(self, X: Individuals, trained: bool) -> Iterator[Unsparsified]:
        return map(_whole, self.source.networks(X, trained))


def _whole(network: Network) -> Unsparsified:
    if network.series is None:
        return Unsparsified(network.weights)
    return Unsparsified(network.weights, partial(independent_observations, network.series))
