"""What the methods share that place a cohort's layer on an interactome, and diffused profiles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from cohortgraph.study.base import Settings
from cohortgraph.study.diffusion import DiffusionSettings
from cohortgraph.study.features.base import LayerFeatures
from cohortgraph.study.genes.lists import MinOverlap, Negative
from cohortgraph.study.networks.interactomes import NamedFile

if TYPE_CHECKING:
    from cohortgraph.data.genes.kept import KeptNetwork
    from cohortgraph.features.sources import FeatureSource


class OnInteractome(Settings):
    interactome: NamedFile = Field(description="The name of a `file` or `simulated` network.")
    min_overlap: MinOverlap = 0.1

    @property
    def matched_layers(self) -> list[str]:
        """Those whose overlap with the interactome is checked and reported."""
        raise NotImplementedError

    @property
    def table_layers(self) -> list[str]:
        """Those that must hold one row an individual."""
        return self.matched_layers

    def kept_network(self, negative: str) -> KeptNetwork:
        from cohortgraph.data.genes.kept import KeptNetwork

        return KeptNetwork(self.interactome.interactome, self.min_overlap, negative)


class DiffusedFeatures(LayerFeatures, OnInteractome, DiffusionSettings):
    """A layer of genes spread over an interactome: a feature for each of the network's genes."""

    method: Literal["diffused"]
    negative: Negative = "keep"
    unmeasured: Literal["fill", "zero"] = Field(
        "fill",
        description="Whether a gene that is absent from a table layer, or missing, is filled in "
        "from the measured genes near it. In a mutations layer an absent gene is always zero.",
    )
    scale: Literal["none", "sum"] = Field(
        "none", description="With `sum`, each individual's seeds add up to 1, whatever their count."
    )

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        return ("table",)

    @property
    def matched_layers(self) -> list[str]:
        return [self.layer]

    def source(self) -> FeatureSource:
        from cohortgraph.features.diffused import DiffusedProfiles

        stays = self.restart == 1 and self.has_restarts
        return DiffusedProfiles(
            self.layer,
            self.kept_network(self.negative),
            None if stays else self.diffusion,
            self.unmeasured == "fill",
            self.scale == "sum",
        )

    def describe(self) -> str:
        scaled = ", scaled to sum to one," * (self.scale == "sum")
        unmeasured = {
            "fill": "Heat was rescaled to make up for any unmeasured genes.",
            "zero": "Unmeasured genes counted as zero.",
        }
        return (
            f"Each individual's values in the layer {self.layer}{scaled} were spread over "
            f"{self.interactome.describe()} by {self.diffusion_sentence()}. "
            f"{unmeasured[self.unmeasured]}"
        )
