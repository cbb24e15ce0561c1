"""Several networks between patients that are to be joined, for subtypes or as features."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from cohortgraph.study.base import Method, Settings, Several, fault
from cohortgraph.study.features.from_layers import OfOneLayer, SimilarityFeatures
from cohortgraph.study.networks.patients import (
    GivenSimilarity,
    NamedPatientNetwork,
    PatientNetwork,
    ScaledEuclidean,
    plain_features,
)

if TYPE_CHECKING:
    from cohortgraph.networks.fusion.inputs import Fusion


def _plain_data(given: Any, info: ValidationInfo) -> Any:
    return given if isinstance(given, dict | Method) else plain_features(str(given), info)


PlainLayer = Annotated[
    OfOneLayer,
    Field(discriminator="method"),
    BeforeValidator(_plain_data, json_schema_input_type=str),
]
Squared = Annotated[bool, Field(description="Whether the distance in `layers` is squared.")]


class Compared(Settings):
    layers: Several[PlainLayer] = Field(
        [], description="Layers in which patients are compared by Euclidean distance."
    )
    networks: Several[NamedPatientNetwork] = Field(
        [], description="Networks between patients, instead or as well."
    )
    neighbours: int = Field(
        20, ge=2, description="How many nearest patients count, in the kernel and in the fusion."
    )
    squared: Squared = False

    @model_validator(mode="after")
    def _has_something_to_fuse(self) -> Self:
        if not (labels := [network.label for network in self.compared]):
            raise fault("Name some `layers`, or some `networks` between patients.")
        for place, network in enumerate(self.networks):
            if network.name and labels.count(network.name) > 1:
                text = f"{network.name!r} is also the name of one of the `layers`. Rename it."
                raise fault(text, "networks", place)
        return self

    @property
    def compared(self) -> list[PatientNetwork]:
        return [*map(self._network_of, self.layers), *self.networks]

    def _network_of(self, layer: OfOneLayer) -> PatientNetwork:
        if isinstance(layer, SimilarityFeatures):
            return GivenSimilarity(method="given_similarity", features=layer)
        scale = self.model_dump(include={"neighbours", "squared"}, exclude_none=True)
        return ScaledEuclidean(method="scaled_euclidean", features=layer, **scale)


class Fusing(Compared):
    takes_missing_layers: ClassVar[bool] = False

    def fusion(self, seed: int) -> Fusion:
        """It is pickled, so a lambda will not do."""
        raise NotImplementedError

    def fusion_sentence(self) -> str:
        raise NotImplementedError


class BySnf(Fusing):
    method: Literal["snf"]
    rounds: int = Field(20, ge=1, description="How often the networks exchange their edges.")

    def fusion(self, seed: int) -> Fusion:
        from cohortgraph.networks.fusion.snf import fuse

        return partial(fuse, neighbours=self.neighbours, rounds=self.rounds)

    def fusion_sentence(self) -> str:
        return (
            f"The networks were joined by {self.rounds} rounds of similarity network fusion with "
            f"{self.neighbours} neighbours, by the update rule of SNFtool 2.3.1."
        )


class ByNemo(Fusing):
    method: Literal["nemo"]
    squared: Squared = True

    takes_missing_layers = True

    def fusion(self, seed: int) -> Fusion:
        from cohortgraph.networks.fusion.nemo import nemo

        return partial(nemo, neighbours=self.neighbours)

    def fusion_sentence(self) -> str:
        return (
            "Each patient's affinities to their neighbours were scaled to sum to one, and averaged "
            "for each pair over the layers that both had [@rappoport2019]."
        )
