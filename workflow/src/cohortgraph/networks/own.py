"""A user's own estimator, held to the rules of ours."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.data.own_code import OwnFunction
from cohortgraph.errors import require
from cohortgraph.networks.observations import estimator


@dataclass(frozen=True)
class OwnEstimator:
    function: OwnFunction
    directed: bool

    def __call__(self, observations: Any) -> Any:
        return estimator(self._checked)(observations)

    def _checked(self, observations: Floats) -> Floats:
        found, nodes = self.function(observations.copy()), observations.shape[1]
        with self.function.blamed():
            weights = np.array(found, dtype=float)
        require(
            weights.shape == (nodes, nodes)
            and np.count_nonzero(np.isinf(weights)) == np.isinf(weights.diagonal()).sum(),
            f"{self.function} must return {nodes} by {nodes} finite weights, one row and column "
            f"for each column that it is given, but returned the shape {weights.shape}.",
        )
        if self.directed or np.array_equal(weights, weights.T):
            return weights
        require(
            np.allclose(weights, weights.T, equal_nan=True),
            f"{self.function} returned a matrix that is not symmetric. Set `edges: directed`.",
        )
        return (weights + weights.T) / 2
