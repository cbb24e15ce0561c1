"""Embeddings of patients from several networks, as a feature set or as a way to fuse."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.study.base import Settings, fault
from cohortgraph.study.diffusion import restart_field
from cohortgraph.study.features.base import FeatureMethod
from cohortgraph.study.networks.compared import ByNemo, BySnf, Compared, Fusing

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.features.embeddings import Embedded
    from cohortgraph.networks.fusion.embedding import PatientEmbedding
    from cohortgraph.study.features.methods import Features


def require_gnn(module: str = "torch") -> None:
    """For the validator of any method that needs PyTorch."""
    if not find_spec(module):
        raise fault(
            "This method needs the extra `gnn`, with PyTorch and PyTorch Geometric. In the clone, "
            'run `uv sync --extra gnn`, or `pip install ".[gnn]"`.',
            "method",
        )


class Embedding(Settings):
    dimensions: int = Field(10, ge=1, description="How many numbers describe a patient.")

    def embedding(self, neighbours: int, seed: int) -> PatientEmbedding:
        raise NotImplementedError

    def embedding_in_words(self) -> str:
        raise NotImplementedError

    def embedding_sentence(self, neighbours: int) -> str:
        return (
            f"Each network was cut to {neighbours} neighbours a patient, and the walks from a "
            f"patient's neighbours were reduced to {self.dimensions} numbers by "
            f"{self.embedding_in_words()}."
        )


class ByMashup(Embedding):
    method: Literal["mashup"]
    restart: float = restart_field(0.5)

    def embedding(self, neighbours: int, seed: int) -> PatientEmbedding:
        from cohortgraph.networks.fusion.embedding import Mashup

        return Mashup(dimensions=self.dimensions, neighbours=neighbours, restart=self.restart)

    def embedding_in_words(self) -> str:
        return f"Mashup with restart probability {self.restart:g} [@cho2016]"


class ByDeepFusion(Embedding):
    method: Literal["deep_fusion"]
    units: int = Field(64, ge=1, description="The width of each network's hidden layer.")
    epochs: int = Field(80, ge=1, description="How often training goes through the patients.")
    noise: float = Field(0.5, ge=0, description="The deviation of the noise added in training.")

    @model_validator(mode="after")
    def _has_pytorch(self) -> Self:
        require_gnn()
        return self

    def embedding(self, neighbours: int, seed: int) -> PatientEmbedding:
        from cohortgraph.models.neural.fusion import DeepFusion

        own = self.model_dump(include={"dimensions", "units", "epochs", "noise"})
        return DeepFusion(neighbours=neighbours, seed=seed, **own)

    def embedding_in_words(self) -> str:
        return (
            f"deep network fusion [@gligorijevic2018]: an autoencoder with {self.units} units for "
            f"each network, trained for {self.epochs} epochs with noise of {self.noise:g}"
        )


class EmbeddingFeatures(Compared, FeatureMethod, Embedding):
    @model_validator(mode="after")
    def _reads_a_layer(self) -> Self:
        if not self.inputs:
            raise fault("Name a network on a layer too. Columns alone are covariates.", "networks")
        return self

    @property
    def fitted(self) -> bool:
        return True

    @property
    def inputs(self) -> list[Features]:
        return [each for network in self.compared for each in network.feature_sets]

    @property
    def layer_name(self) -> str:
        return self.inputs[0].layer_name

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        return self.inputs[0].layer_kinds

    @property
    def columns(self) -> list[str]:
        return [name for each in [*self.compared, *self.inputs] for name in each.columns]

    @property
    def training_columns(self) -> list[str]:
        return [name for each in self.inputs for name in each.training_columns]

    def source(self) -> Embedded:
        from cohortgraph.features.embeddings import Embedded

        networks = [network.build() for network in self.compared]
        return Embedded(networks, self.embedding(self.neighbours, seed=0))

    def build(self) -> FeatureBlock:
        from cohortgraph.features.embeddings import EmbeddingBlock

        return EmbeddingBlock(self.key, self.layer_name, self.source())

    def describe(self) -> str:
        compared = " ".join(network.describe() for network in self.compared)
        return (
            f"{compared} {self.embedding_sentence(self.neighbours)} Networks and embedding were "
            "fitted on the training fold, and other patients were attached one at a time."
        )


class FusedFeatures(Fusing, EmbeddingFeatures):
    def embedding(self, neighbours: int, seed: int) -> PatientEmbedding:
        from cohortgraph.networks.fusion.eigenvectors import Eigenvectors

        return Eigenvectors(
            dimensions=self.dimensions,
            neighbours=neighbours,
            fusion=self.fusion(seed),
            takes_missing_layers=self.takes_missing_layers,
        )

    def embedding_sentence(self, neighbours: int) -> str:
        return (
            f"{self.fusion_sentence()} A patient was described by the mean, over their "
            f"{neighbours} neighbours in each network, of the fused network's {self.dimensions} "
            "leading eigenvectors."
        )


class SnfFeatures(BySnf, FusedFeatures):
    """The leading eigenvectors of the network that SNF fuses. Fitted inside the fold."""


class NemoFeatures(ByNemo, FusedFeatures):
    """The leading eigenvectors of the network that NEMO fuses. Fitted inside the fold."""


class MashupFeatures(ByMashup, EmbeddingFeatures):
    """A Mashup embedding of networks between patients. Fitted inside the fold."""


class DeepFusionFeatures(ByDeepFusion, EmbeddingFeatures):
    """The middle of an autoencoder of networks between patients. Needs the extra `gnn`."""
