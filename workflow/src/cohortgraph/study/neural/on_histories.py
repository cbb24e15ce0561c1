"""Neural networks that read each patient's own history of codes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from cohortgraph.study.events.graphs import ComorbidityGraph, Graphs, Walks
from cohortgraph.study.features.methods import Features
from cohortgraph.study.neural.base import Depth, Epochs, NeuralModel, Patience
from cohortgraph.study.neural.on_graphs import NamedCodes

if TYPE_CHECKING:
    from cohortgraph.models.neural.architecture import Architecture


class HistoryModel(NeuralModel):
    codes: NamedCodes = Field(description="The name of a feature set of the method `codes`.")
    epochs: Epochs = 40
    patience: Patience = 4

    @property
    def graph_sets(self) -> list[Features]:
        return [self.codes]

    def architecture(self, blocks: Mapping[str, Any], **shared: Any) -> Architecture:
        return self.reading(source=blocks[self.codes.key].source, **shared)

    def reading(self, **shared: Any) -> Architecture:
        raise NotImplementedError


class Gram(HistoryModel):
    """A recurrent network over visits, whose codes attend to their ancestors. Needs the extra
    `gnn`."""

    method: Literal["gram"]

    def reading(self, **shared: Any) -> Architecture:
        from cohortgraph.models.neural import sequences

        return sequences.Gram(**shared)

    def architecture_in_words(self) -> str:
        return (
            "After GRAM [@choi2017], each code's vector was an attention-weighted mean over the "
            "code and its ancestors, and a gated recurrent unit read the visits in order."
        )


class ComorbidityWalks(Walks):
    """The walks of `dx2vec`."""

    graph: Graphs = [ComorbidityGraph(method="comorbidity")]


class Dx2Vec(HistoryModel):
    """An LSTM over visits, whose codes are embedded by random walks. Needs the extra `gnn`."""

    method: Literal["dx2vec"]
    embedding: ComorbidityWalks = Field(
        default_factory=ComorbidityWalks, description="How the codes get their vectors."
    )

    def reading(self, **shared: Any) -> Architecture:
        from cohortgraph.models.neural import sequences

        return sequences.Dx2Vec(embed=self.embedding.embedder(), **shared)

    def architecture_in_words(self) -> str:
        return (
            f"After Dx2Vec [@lu2023], codes had {self.embedding.walks_in_words()}. A visit pooled "
            "those of its codes, and a long short-term memory read the visits in order."
        )


class Gndp(HistoryModel):
    """Convolutions along the ontology alternate with those in time. Needs the extra `gnn`."""

    method: Literal["gndp"]
    depth: Depth = 2

    def reading(self, **shared: Any) -> Architecture:
        from cohortgraph.models.neural import own_graphs

        return own_graphs.Gndp(depth=self.depth, **shared)

    def architecture_in_words(self) -> str:
        return (
            "After GNDP [@lu2023], each visit was a signal on the ontology of codes, and "
            f"{self.depth} graph convolutions [@kipf2017] alternated with convolutions in time."
        )


class Hcnn(HistoryModel):
    """Convolutions on each patient's graph of events, and pooling. Needs the extra `gnn`."""

    method: Literal["hcnn"]
    depth: Depth = 1

    def reading(self, **shared: Any) -> Architecture:
        from cohortgraph.models.neural import own_graphs

        return own_graphs.Hcnn(depth=self.depth, **shared)

    def architecture_in_words(self) -> str:
        return (
            "After HCNN [@lu2023], each patient's events formed a graph, with convolutions of "
            f"depth {self.depth} within visits and from earlier visits, and maximum pooling."
        )


class Vgnn(HistoryModel):
    """Attention among all of a patient's codes, with a variational layer. Needs the extra `gnn`."""

    method: Literal["vgnn"]
    depth: Depth = 1
    divergence: float = Field(0.001, gt=0, description="The prior's weight in the loss.")

    def reading(self, **shared: Any) -> Architecture:
        from cohortgraph.models.neural import own_graphs

        return own_graphs.Vgnn(depth=self.depth, divergence=self.divergence, **shared)

    def architecture_in_words(self) -> str:
        return (
            "After VGNN [@zhu2021], each patient's codes formed a complete graph, with attention "
            f"[@velickovic2018] of depth {self.depth}, a variational layer of weight "
            f"{self.divergence:g} in the loss, and pooling by attention."
        )
