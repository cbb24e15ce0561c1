"""Subtypes from a layer that is diffused over an interactome: NBS, NetBag and SRF."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field, PositiveFloat

from cohortgraph.study.base import Text
from cohortgraph.study.diffusion import DiffusionSettings, Operator, operator_field
from cohortgraph.study.features.from_layers import ValueFeatures
from cohortgraph.study.features.methods import Features
from cohortgraph.study.genes.lists import NotNegative
from cohortgraph.study.genes.profiles import OnInteractome
from cohortgraph.study.subtypes.base import SubtypeMethod

if TYPE_CHECKING:
    from cohortgraph.analyses.subtypes.finder import Finder
    from cohortgraph.analyses.subtypes.genes.diffused import Mutated

OTHER_RESTARTS = (0.2, 0.5)


class DiffusedSubtypes(SubtypeMethod, OnInteractome, DiffusionSettings):
    layer: Text = Field(description="The layer of genes that is diffused.")
    min_genes: int = Field(
        10, ge=1, description="Exclude whoever has fewer altered genes, in the network or not."
    )
    negative: NotNegative = "refuse"
    subnetwork_size: int = Field(25, ge=2, le=1000, description="The genes shown for a subtype.")

    @property
    def matched_layers(self) -> list[str]:
        return [self.layer]

    @property
    def feature_sets(self) -> list[Features]:
        return [ValueFeatures(method="values", layer=self.layer)]

    def variants(self) -> dict[str, dict[str, Any]]:
        others = [each for each in OTHER_RESTARTS if each != self.restart]
        return {f"restart {each:g}": {"restart": each} for each in others if self.has_restarts}

    def shared_parts(self) -> dict[str, Any]:
        return {
            "layer": self.layer,
            "network": self.kept_network(self.negative),
            "diffusion": self.diffusion,
            "fewest": self.min_genes,
            "subnetwork_size": self.subnetwork_size,
        }

    def spread_in_words(self, word: str) -> str:
        return (
            f"Each patient's {word} genes were spread over {self.interactome.describe()} by "
            f"{self.diffusion_sentence()}. Patients needed {self.min_genes} or more such genes, "
            "and one in the network. The adjusted test also took the logarithm of their number."
        )


class Factorised(DiffusedSubtypes):
    gene_share: float = Field(0.8, gt=0, le=1, description="Of the genes, in each resample.")
    neighbours: int = Field(
        11,
        ge=2,
        le=200,
        description="The genes that a gene's factors are tied to, itself included.",
    )
    penalty: float = Field(200, ge=0, description="How strongly they are tied.")
    rounds: int = Field(250, ge=1, description="The most rounds of one factorisation.")

    default_clustering: ClassVar[str] = "consensus"
    default_resamples: ClassVar[int] = 100

    def calls(self) -> Mutated:
        raise NotImplementedError

    def variants(self) -> dict[str, dict[str, Any]]:
        lighter = {f"penalty {self.penalty / 10:g}": {"penalty": self.penalty / 10}}
        return super().variants() | (lighter if self.penalty else {})

    def build(self, seed: int) -> Finder:
        from cohortgraph.analyses.subtypes.genes.nbs import Stratification

        own = self.model_dump(include={"gene_share", "neighbours", "penalty", "rounds"})
        return Stratification(**self.shared_parts(), **own, calls=self.calls(), seed=seed)

    def factorisation_in_words(self) -> str:
        return (
            "As in network-based stratification [@hofree2013] [@huang2018], the profiles were "
            "quantile normalised and factorised into non-negative parts, with a penalty of "
            f"{self.penalty:g} on differences between each gene and its {self.neighbours - 1} "
            f"nearest in the network. Each resample also drew {self.gene_share:.0%} of the genes."
        )


class Nbs(Factorised):
    """Network-based stratification of mutations."""

    method: Literal["nbs"]

    def calls(self) -> Mutated:
        from cohortgraph.analyses.subtypes.genes.diffused import Mutated

        return Mutated()

    def describe(self) -> str:
        return f"{self.spread_in_words('mutated')} {self.factorisation_in_words()}"


class NetBag(Factorised):
    """NBS on the genes that stand out in each patient's expression."""

    method: Literal["netbag"]
    cutoff: PositiveFloat = Field(
        1.645, description="The robust z-score beyond which a gene is marked."
    )
    direction: Literal["up", "down", "both"] = Field("up", description="Which side counts.")
    min_genes: int = Field(1, ge=1, description="Exclude whoever has fewer marked genes.")

    def calls(self) -> Mutated:
        from cohortgraph.analyses.subtypes.genes.diffused import Outlying

        return Outlying(self.cutoff, self.direction)

    def variants(self) -> dict[str, dict[str, Any]]:
        stricter = self.cutoff + 0.5
        return super().variants() | {f"cutoff {stricter:g}": {"cutoff": stricter}}

    def describe(self) -> str:
        side = {"up": "above", "down": "below", "both": "from"}[self.direction]
        return (
            f"In the layer {self.layer}, a gene was marked if it lay over {self.cutoff:g} "
            f"robust standard deviations {side} its median. {self.spread_in_words('marked')} "
            f"{self.factorisation_in_words()}"
        )


class Srf(DiffusedSubtypes):
    """Subtyping by ranked factorisation of diffused mutations and expression."""

    method: Literal["srf"]
    expression: Text = Field(description="The layer of expression.")
    operator: Operator = operator_field("walk_with_restart")
    min_genes: int = Field(1, ge=1, description="Exclude whoever has fewer mutated genes.")
    mutation_rank: float = Field(
        0.86, gt=0.5, lt=1, description="The rank, from 0 to 1, above which diffused heat is high."
    )
    expression_rank: float = Field(
        0.65, gt=0.5, lt=1, description="The rank among patients above which expression is high."
    )
    expression_weight: PositiveFloat = Field(1, description="Its weight against the mutations.")
    min_carriers: int = Field(
        2, ge=0, description="The members with a mutation in a gene, for it to mark their subtype."
    )

    most_subtypes: ClassVar[int] = 10  # all sets of them are tried

    @property
    def table_layers(self) -> list[str]:
        return [self.layer, self.expression]

    @property
    def feature_sets(self) -> list[Features]:
        return [*super().feature_sets, ValueFeatures(method="values", layer=self.expression)]

    def variants(self) -> dict[str, dict[str, Any]]:
        weights = (self.expression_weight / 2, self.expression_weight * 2)
        return super().variants() | {
            f"expression_weight {each:g}": {"expression_weight": each} for each in weights
        }

    def build(self, seed: int) -> Finder:
        from cohortgraph.analyses.subtypes.genes.srf import RankedFactorisation

        own = {"expression", "mutation_rank", "expression_rank", "expression_weight"}
        return RankedFactorisation(
            **self.shared_parts(), **self.model_dump(include=own), fewest_carriers=self.min_carriers
        )

    def describe(self) -> str:
        return (
            f"{self.spread_in_words('mutated')} Genes were ranked within each patient by their "
            f"heat, and patients within each gene by the layer {self.expression}. Ranked "
            f"factorisation [@levan2016] found the sets of patients and genes whose ranks most "
            f"exceed {self.mutation_rank:g} and {self.expression_rank:g} of the highest."
        )
