"""The network that a connectome layer already is."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from cohortgraph.study.base import Text
from cohortgraph.study.networks.base import NetworkMethod

if TYPE_CHECKING:
    from cohortgraph.networks.base import NetworkSource

CONNECTOME = {False: "connectome", True: "directed connectome"}


class Given(NetworkMethod):
    """The networks of a connectome layer, as they are."""

    method: Literal["given"]
    layer: Text = Field(description="A layer of the kind `connectome`.")
    edges: Literal["undirected", "directed"] = Field(
        "undirected", description="`directed` for a layer with `directed: true`."
    )

    @property
    def directed(self) -> bool:
        return self.edges == "directed"

    @property
    def layer_name(self) -> str:
        return self.layer

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        return (CONNECTOME[self.directed],)

    def build(self) -> NetworkSource:
        from cohortgraph.networks.base import GivenNetwork

        return GivenNetwork(self.layer, self.directed)

    def describe(self) -> str:
        return f"{self.edges} edge weights of the layer {self.layer}"
