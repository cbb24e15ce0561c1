"""Networks whose nodes are patients."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from cohortgraph.errors import about, suggestion
from cohortgraph.study.base import Method, Several, Text, fault, in_words, named_in
from cohortgraph.study.features.from_layers import (
    NamedOfOneLayer,
    SimilarityFeatures,
    ValueFeatures,
)
from cohortgraph.study.networks.pathways import PathwayFile

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.features.patient_networks import PatientNetworks, Variables
    from cohortgraph.networks.patients.similarity import Similarity
    from cohortgraph.study.features.methods import Features


def plain_features(layer: str, info: ValidationInfo, *place: str) -> Features:
    """What patients are compared on if only a layer is named: the ridge baseline's features."""
    if (layers := (info.context or {}).get("layers")) is None:  # the cohorts have their own fault
        return ValueFeatures(method="values", layer=layer)
    if layer not in layers:
        raise fault(f"No cohort has a layer {layer!r}. {suggestion(layer, layers)}", *place)
    return layers[layer].baseline_features(layer)


class PatientNetwork(Method):
    layer: Text | None = Field(
        None,
        description="Compare patients on a layer's plain data: its columns, its edges, or the "
        "Fisher-z correlations of its series.",
    )
    features: NamedOfOneLayer | None = Field(
        None, description="Or on any one feature set that is no embedding."
    )
    columns: Several[Text] = Field([], description="Or on columns of the individuals' table.")
    pathways: PathwayFile | None = Field(
        None, description="One network for each set of a GMT file: its path, or these settings."
    )
    each_variable: bool = Field(False, description="Or one network for each variable.")

    between_patients: ClassVar[bool] = True
    measured_by: ClassVar[str]  # a class that takes this one's own settings as its arguments

    @model_validator(mode="before")
    @classmethod
    def _layer_as_features(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict) or given.get("layer") is None or "features" in given:
            return given
        return given | {"features": plain_features(str(given["layer"]), info, "layer")}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.features) == bool(self.columns) or self.layer not in [None, *self.layers]:
            raise fault("Give one of `layer`, `features` and `columns`.")
        if self.pathways and self.each_variable:
            raise fault("Give either `pathways` or `each_variable`.")
        if isinstance(self.features, SimilarityFeatures) != isinstance(self, GivenSimilarity):
            raise fault("`given_similarity` and a layer of the kind `similarity` go together.")
        return self

    @property
    def feature_sets(self) -> list[Features]:
        return [self.features] if self.features else []

    @property
    def layers(self) -> list[str]:
        return [each.layer_name for each in self.feature_sets]

    def measure(self) -> Similarity:
        from cohortgraph.networks.patients import similarity

        own = self.model_dump(exclude={"method", "categorical", *PatientNetwork.model_fields})
        return getattr(similarity, self.measured_by)(**own)

    def build(
        self, blocks: Mapping[str, FeatureBlock] | None = None, name: str = ""
    ) -> PatientNetworks:
        """`blocks`, by key, are those that a model has built for its feature sets."""
        from cohortgraph.features import patient_networks as built

        variables = self._from_columns()
        if features := self.features:
            block = blocks[features.key] if blocks else features.build()
            is_given = isinstance(features, SimilarityFeatures)
            variables = built.FromFeatures(block, [] if is_given else features.reported_only())
        apart = built.each_variable if self.each_variable else None
        grouping = self.pathways.build() if self.pathways else apart
        return built.PatientNetworks(name or self.label, variables, self.measure(), grouping)

    @property
    def label(self) -> str:
        """Its name, which a job does not know, since names stay out of keys."""
        return self.name or "".join(self.layers) or ", ".join(self.columns)

    def describe(self) -> str:
        source = in_words(self.columns) or f"the layer {self.layer}"
        if isinstance(self.features, ValueFeatures) and not self.features.name:
            source = f"the layer {self.features.layer}"
        elif self.features and not self.layer:
            source = f"the features {self.features.name or self.features.method}"
        each = ", in one network for each variable" * self.each_variable
        if self.pathways:
            each = f", in one network for each of {self.pathways.describe()}"
        return f"Patients were compared on {source} by {self._in_words()}{each}."

    def require_patients(self, count: int) -> None:
        """Refuse settings that do not suit so many patients to learn from."""

    def _from_columns(self) -> Variables:
        from cohortgraph.features.patient_networks import FromColumns

        return FromColumns(self.columns)

    def _in_words(self) -> str:
        raise NotImplementedError


class ScaledEuclidean(PatientNetwork):
    """Between patients: a kernel of their distance, scaled by both their neighbourhoods."""

    method: Literal["scaled_euclidean"]
    neighbours: int = Field(20, ge=1, description="How many nearest patients set the scale.")
    width: float = Field(0.5, gt=0, description="The kernel's width, as a share of that scale.")
    squared: bool = Field(False, description="Whether the distance is squared, as in NEMO.")
    standardise: bool = Field(True, description="Whether variables are standardised first.")

    measured_by = "ScaledEuclidean"

    def require_patients(self, count: int) -> None:
        from cohortgraph.networks.patients.affinity import require_neighbours

        with about(f"The network {self.label!r}"):
            require_neighbours(self.neighbours, count)

    def _in_words(self) -> str:
        return (
            f"a kernel of width {self.width:g} on their {'squared ' * self.squared}Euclidean "
            f"distance{' over standardised variables' * self.standardise}, scaled by the distances "
            f"to their {self.neighbours} nearest neighbours [@wang2014]"
        )


class PatientPearson(PatientNetwork):
    """Between patients: the correlation of their profiles."""

    method: Literal["patient_pearson"]
    standardise: bool = Field(
        False, description="Whether variables are standardised first. Do so if their units differ."
    )

    measured_by = "Pearson"

    @model_validator(mode="after")
    def _has_profiles(self) -> Self:
        if self.each_variable or 0 < len(self.columns) < 3:
            raise fault("A correlation needs 3 variables or more. Use `normalised_difference`.")
        return self

    def _in_words(self) -> str:
        return f"the Pearson correlation of their {'standardised ' * self.standardise}profiles"


class SvdCosine(PatientNetwork):
    """Between patients: their cosine on the leading singular vectors of standardised variables."""

    method: Literal["svd_cosine"]
    dimensions: int = Field(10, ge=2, description="The most singular vectors to keep.")

    measured_by = "SvdCosine"

    def _in_words(self) -> str:
        return f"their cosine on up to {self.dimensions} singular vectors [@li2015]"


class NormalisedDifference(PatientNetwork):
    """Between patients: the mean over variables of 1 - |difference| / range."""

    method: Literal["normalised_difference"]

    measured_by = "Gower"

    def _in_words(self) -> str:
        return "one less the mean absolute difference, as a share of each variable's range"


class MixedVariables(NormalisedDifference):
    """Between patients: the normalised difference of numbers, and agreement in categories."""

    method: Literal["mixed_variables"]  # type: ignore[assignment]
    categorical: Several[Text] = Field(
        [], description="Those of `columns` whose numbers are codes for categories."
    )

    @model_validator(mode="after")
    def _names_its_columns(self) -> Self:
        for name in sorted(set(self.categorical) - set(self.columns)):
            hint = suggestion(name, self.columns)
            raise fault(f"{name!r} is not among `columns`. {hint}", "categorical")
        return self

    def _from_columns(self) -> Variables:
        from cohortgraph.features.patient_networks import FromColumns

        return FromColumns(self.columns, self.categorical, takes_categories=True)

    def _in_words(self) -> str:
        return f"{super()._in_words()}, with another category as the whole range [@gower1971]"


class SharedMutations(PatientNetwork):
    """Between patients: the mutations that they share. Any value but zero is a mutation."""

    method: Literal["shared_mutations"]
    overlap: Literal["jaccard", "any"] = Field(
        "jaccard",
        description="The share of mutated genes that both have; or one if each has any mutation, "
        "as suits `pathways`.",
    )

    measured_by = "SharedMutations"

    def _in_words(self) -> str:
        return {
            "jaccard": "the Jaccard index of their mutated genes",
            "any": "whether both had any mutation",
        }[self.overlap]


class GivenSimilarity(PatientNetwork):
    """Between patients: the values of a layer of the kind `similarity`."""

    method: Literal["given_similarity"]

    measured_by = "Given"

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.pathways or self.each_variable:
            raise fault("A given matrix has no variables to split by. Give a layer for each.")
        return self

    def _in_words(self) -> str:
        return "the similarities given there"


def _between_patients(network: Any) -> Any:
    if isinstance(network, Method) and not isinstance(network, PatientNetwork):
        raise fault(
            f"The nodes of {network.name!r} are not patients. Name a network such as "
            "`{method: scaled_euclidean, layer: NAME}`, or one with `features: NAME`."
        )
    return network


BetweenPatients = (
    ScaledEuclidean
    | PatientPearson
    | SvdCosine
    | NormalisedDifference
    | MixedVariables
    | SharedMutations
    | GivenSimilarity
)
NamedPatientNetwork = Annotated[
    BetweenPatients,
    Field(discriminator="method"),
    BeforeValidator(_between_patients),
    *named_in("networks"),
]
