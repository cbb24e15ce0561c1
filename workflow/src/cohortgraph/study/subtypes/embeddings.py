"""Ways to fuse that embed the patients, and compare them in the embedding."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cohortgraph.study.features.embeddings import ByDeepFusion, ByMashup, Embedding
from cohortgraph.study.subtypes.fusion import FusionMethod

if TYPE_CHECKING:
    from cohortgraph.networks.fusion.inputs import Fusion


class EmbeddingFusion(FusionMethod, Embedding):
    takes_missing_layers = True

    def fusion(self, seed: int) -> Fusion:
        return self.embedding(self.neighbours, seed).fuse

    def variants(self) -> dict[str, dict[str, Any]]:
        sizes = (-(-self.dimensions // 2), 2 * self.dimensions)
        return super().variants() | {f"dimensions: {size}": {"dimensions": size} for size in sizes}

    def fusion_sentence(self) -> str:
        return (
            f"{self.embedding_sentence(self.neighbours)} The fused network was the scaled "
            "exponential kernel of the distances between these numbers."
        )


class MashupFusion(ByMashup, EmbeddingFusion):
    """Patients are compared in a Mashup embedding of the networks. One layer is enough."""


class DeepNetworkFusion(ByDeepFusion, EmbeddingFusion):
    """Patients are compared in the middle of an autoencoder. Needs the extra `gnn`."""
