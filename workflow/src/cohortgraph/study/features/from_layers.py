"""Feature sets that are made from one layer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cohortgraph.study.base import (
    fault,
    named_in,
)
from cohortgraph.study.events.features import CodeFeatures
from cohortgraph.study.events.shallow import OfRecordGraphs, blind_to_outcomes
from cohortgraph.study.features.base import LayerFeatures, NetworkFeatures
from cohortgraph.study.features.graph import GraphFeatures
from cohortgraph.study.genes.profiles import DiffusedFeatures
from cohortgraph.study.networks.correlations import Pearson

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.features.sources import FeatureSource


class EdgeFeatures(NetworkFeatures):
    """Every edge of the network; of a directed one, every ordered pair. For `pearson` on a
    layer of one variable: its mean, standard deviation and lag-1 autocorrelation."""

    method: Literal["edges"]
    fisher_z: bool = Field(True, description="Whether atanh is taken, if they are correlations.")

    @model_validator(mode="after")
    def _has_common_edges(self) -> Self:
        if not self.network.has_common_nodes:
            raise fault(
                "Its nodes are an individual's own time points or segments, so no edge is the "
                "same in two individuals. Use `method: graph` with whole-network metrics.",
                "network",
            )
        return self

    @property
    def transformed(self) -> bool:
        return self.fisher_z and self.network.holds_correlations

    def source(self) -> FeatureSource:
        from cohortgraph.features.pearson_edges import PearsonEdges
        from cohortgraph.features.sources import Edges

        if self.network.has_listed_edges:
            from cohortgraph.features.listed_edges import ListedEdges

            return ListedEdges.of(self.network.build())
        edges = PearsonEdges if isinstance(self.network, Pearson) else Edges
        return edges(self.network.build(), self.transformed, self.network.has_self_loops)

    def describe(self) -> str:
        return f"All {self.network.describe()}{', as Fisher z values' * self.transformed}."


class ValueFeatures(LayerFeatures):
    """The columns of a table layer, as they are."""

    method: Literal["values"]

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        return ("table",)

    def source(self) -> FeatureSource:
        from cohortgraph.features.sources import Values

        return Values(self.layer)

    def describe(self) -> str:
        return f"The columns of the layer {self.layer}."


class TangentFeatures(LayerFeatures):
    """Edges in the tangent space at the training individuals' mean. Fitted inside the fold."""

    method: Literal["tangent"]

    @property
    def fitted(self) -> bool:
        return True

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        return ("timeseries",)

    def source(self) -> FeatureSource:
        from cohortgraph.features.tangent import TangentEdges

        return TangentEdges(self.layer)

    def describe(self) -> str:
        return (
            f"Shrunk correlations [@ledoit2004] of the layer {self.layer}, projected to the "
            "tangent space at their geometric mean in the training fold [@varoquaux2010]."
        )


class SimilarityFeatures(LayerFeatures):
    """From a layer of similarities: those to each training individual. Fitted inside the fold."""

    method: Literal["similarities"]

    @property
    def fitted(self) -> bool:
        return True

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        return ("similarity",)

    def source(self) -> FeatureSource:
        from cohortgraph.features.given_similarities import Similarities

        return Similarities(self.layer)

    def reported_only(self) -> list[str]:
        return ["own_column"]

    def build(self) -> FeatureBlock:
        from cohortgraph.features.given_similarities import SimilarityBlock

        return SimilarityBlock(self.key, self.layer, self.source())

    def describe(self) -> str:
        return f"The similarities to the training individuals in the layer {self.layer}."


OfOneLayer = (
    GraphFeatures
    | EdgeFeatures
    | ValueFeatures
    | TangentFeatures
    | SimilarityFeatures
    | DiffusedFeatures
    | CodeFeatures
    | OfRecordGraphs
)
NamedOfOneLayer = Annotated[
    OfOneLayer,
    Field(discriminator="method"),
    BeforeValidator(blind_to_outcomes),
    *named_in("features"),
]
