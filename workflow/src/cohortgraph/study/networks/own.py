"""A network from an estimator of the user's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from cohortgraph.study.networks.base import EstimatedNetwork
from cohortgraph.study.own_code import Code

if TYPE_CHECKING:
    from cohortgraph.networks.base import Estimator


class OwnNetwork(EstimatedNetwork):
    """Your own function, from an array of observations by nodes to one of nodes by nodes."""

    method: Literal["own"]
    code: Code = Field(description="The function, as `my_methods.py:name`.")
    edges: Literal["undirected", "directed"] = Field(
        "undirected", description="If directed, row i, column j is the edge from i to j."
    )

    @property
    def directed(self) -> bool:
        return self.edges == "directed"

    def estimator(self) -> Estimator:
        from cohortgraph.networks.own import OwnEstimator

        return OwnEstimator(self.code.build(), self.directed)

    def describe(self) -> str:
        return f"the weights from {self.code.in_words()} on the layer {self.layer}"
