"""Ways to find subtypes that fuse networks between patients."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.errors import InputError, suggestion
from cohortgraph.study.base import Method, Text, fault, in_words
from cohortgraph.study.features.from_layers import OfOneLayer, ValueFeatures
from cohortgraph.study.features.methods import Features
from cohortgraph.study.genes.lists import Scores
from cohortgraph.study.networks.compared import ByNemo, BySnf, Fusing, Squared
from cohortgraph.study.networks.patients import (
    PatientNetwork,
    ScaledEuclidean,
)
from cohortgraph.study.subtypes.base import SubtypeMethod

if TYPE_CHECKING:
    from cohortgraph.analyses.subtypes.finder import Finder
    from cohortgraph.analyses.subtypes.kernels import Kernel


class FusionMethod(Fusing, SubtypeMethod):
    width: float = Field(0.5, gt=0, description="The width of the kernel.")

    default_max_refitted = 2000
    favours_more: ClassVar[bool] = False

    @property
    def feature_sets(self) -> list[Features]:
        return [features for network in self.compared for features in network.feature_sets]

    @property
    def own_columns(self) -> list[str]:
        return super().own_columns + [name for each in self.networks for name in each.columns]

    @property
    def named_parts(self) -> list[Method]:
        return list(self.networks)

    def build(self, seed: int) -> Finder:
        from cohortgraph.analyses.subtypes.fused import Fused

        kernels = [self._kernel(self._network_of(each)) for each in self.layers]
        for network in self.networks:
            kernels.append(self._kernel(network, own=isinstance(network, ScaledEuclidean)))
        return Fused(
            kernels,
            self.fusion(seed),
            self.neighbours,
            self.takes_missing_layers,
            self.favours_more,
        )

    def variants(self) -> dict[str, dict[str, Any]]:
        usual = self.neighbours or 20
        changes: list[tuple[str, Any]] = [("neighbours", max(usual // 2, 2))]
        changes.append(("neighbours", usual * 2 if self.neighbours else usual))
        if self.layers or not all(isinstance(each, ScaledEuclidean) for each in self.networks):
            changes += [("width", round(self.width * factor, 6)) for factor in (0.6, 1.6)]
        changes += [("squared", not self.squared)] * bool(self.layers)
        return {f"{name}: {str(value).lower()}": {name: value} for name, value in changes}

    def require_patients(self, resampled: Mapping[str, int]) -> None:
        for layer, count in resampled.items():
            for network in self.networks:
                if layer in network.layers:
                    network.require_patients(count)
            if (neighbours := self.neighbours or 2) >= count:
                raise InputError(
                    f"`neighbours` is {neighbours}, but a resample has only {count} patients in "
                    f"the layer {layer!r}, so each has at most {max(count - 1, 0)}. Lower it "
                    f"({max(count // 5, 2)} would be usual), or leave the layer out."
                )

    def describe(self) -> str:
        neighbours = self.neighbours or "a sixth of the patients as"
        layers = in_words([each.layer_name for each in self.layers])
        plain = f"In {layers}, patients were compared by {self._distance_in_words()}."
        kernel = (
            f"Distances became affinities by a scaled exponential kernel of width {self.width:g} "
            f"with {neighbours} neighbours [@wang2014]."
        )
        has_own = not self.layers and all(isinstance(n, ScaledEuclidean) for n in self.networks)
        is_one = len(self.compared) == 1 and not any(
            each.pathways or each.each_variable for each in self.networks
        )
        return " ".join(
            [
                *[plain] * bool(layers),
                *(network.describe() for network in self.networks),
                *[kernel] * (not has_own),
                *[self.fusion_sentence()] * (not is_one),
                "The network was cut by spectral clustering [@yu2003], and a number of subtypes "
                "was scored "
                "by the gap in the eigenvalues of its normalised Laplacian"
                f"{', times that number' * self.favours_more}.",
                "Where the patients' measurements allowed, the separation of groups was tested "
                "against k-means on 199 normal clouds with the same principal components, and a "
                "higher number was taken if the resamples agreed with it at 0.9 and its "
                "new groups were separate at p ≤ 0.01.",
            ]
        )

    def _distance_in_words(self) -> str:
        return f"the {'squared ' * self.squared}Euclidean distance of standardised variables"

    def _kernel(self, network: PatientNetwork, own: bool = False) -> Kernel:
        from cohortgraph.analyses.subtypes.kernels import Kernel

        scale: Any = network if own else self
        return Kernel(network.build(), scale.neighbours, scale.width)


class Snf(BySnf, FusionMethod):
    """Similarity network fusion, by the rule of SNFtool 2.3.1. Patients need every layer."""

    def variants(self) -> dict[str, dict[str, Any]]:
        fewer = -(-self.rounds // 2)
        return super().variants() | {f"rounds: {fewer}": {"rounds": fewer}}


class WeightedSnf(Snf):
    """SNF in which each variable of `layers` counts by a ranking and by its spread."""

    method: Literal["wsnf"]  # type: ignore[assignment]
    ranking: dict[Text, Scores] = Field(
        description="For each of `layers`, a table of its variables with one column of scores. "
        "Higher ones weigh more, and a variable with none gets the lowest."
    )
    ranking_share: float = Field(
        0.8, ge=0, le=1, description="The ranking's share of a weight. The rest is the spread's."
    )
    squared: Squared = True

    @model_validator(mode="after")
    def _ranks_each_layer(self) -> Self:
        names = [each.layer_name for each in self.layers]
        for name in sorted(self.ranking.keys() - names):
            raise fault(f"{name!r} is not among `layers`. {suggestion(name, names)}", "ranking")
        for each in self.layers:
            if each.layer_name not in self.ranking or not isinstance(each, ValueFeatures):
                raise fault(
                    f"Each of `layers` must be a table with a ranking, and {each.layer_name!r} is "
                    "not. To fuse it unweighted, give it a network and name that in `networks`.",
                    "ranking",
                )
        return self

    def variants(self) -> dict[str, dict[str, Any]]:
        return super().variants() | {"ranking_share: 0": {"ranking_share": 0}}

    def _distance_in_words(self) -> str:
        return (
            f"a weighted {'squared ' * self.squared}Euclidean distance, where "
            f"{self.ranking_share:.0%} of the weight followed a ranking of the variables and the "
            "rest their median absolute deviation [@xu2016]"
        )

    def _network_of(self, layer: OfOneLayer) -> PatientNetwork:
        network = super()._network_of(layer)
        return network.model_copy(update={"standardise": False})

    def _kernel(self, network: PatientNetwork, own: bool = False) -> Kernel:
        from cohortgraph.analyses.subtypes.kernels import RankedKernel

        if any(network is each for each in self.networks):
            return super()._kernel(network, own)
        read = self.ranking[network.label].read
        return RankedKernel(network.build(), self.neighbours, self.width, read, self.ranking_share)


class Nemo(ByNemo, FusionMethod):
    """NEMO: each pair of patients is judged on the layers that both have. One layer is enough."""

    neighbours: int | None = Field(  # type: ignore[assignment]
        None, ge=2, description="How many nearest patients count. By default a sixth of a layer's."
    )

    favours_more = True
