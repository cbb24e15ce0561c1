"""Neural networks on graphs of the whole cohort."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from cohortgraph.study.base import Several, fault, in_words
from cohortgraph.study.events.features import CodeFeatures
from cohortgraph.study.events.graphs import Graphs, graph_builder, graphs_in_words
from cohortgraph.study.features.from_layers import SimilarityFeatures
from cohortgraph.study.features.methods import Features, NamedFeatures
from cohortgraph.study.networks.patients import NamedPatientNetwork
from cohortgraph.study.neural.base import LAYERS_IN_WORDS, Depth, Encoder, NeuralModel

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.models.neural.architecture import Architecture
    from cohortgraph.models.neural.graphs import CohortGraph

FUSION_ROUNDS = 20


def _holds_codes(features: Features) -> Features:
    if not isinstance(features, CodeFeatures):
        raise fault("Name a feature set such as `{method: codes, layer: NAME}`.")
    return features


NamedCodes = Annotated[NamedFeatures, AfterValidator(_holds_codes)]


class GraphModel(NeuralModel):
    networks: Several[NamedPatientNetwork] = Field(
        [], description="Networks between patients, which together make one graph."
    )
    fusion: Literal["mean", "snf"] = Field(
        "mean", description="How several `networks` become one: by their mean, or by fusion."
    )
    projection: Several[NamedCodes] = Field(
        [], description="Sets of `codes`. Each makes a graph of patients with similar codes."
    )
    neighbours: int = Field(
        10, ge=1, description="From how many each patient hears, in `networks` and `projection`."
    )
    bipartite: Several[NamedFeatures] = Field(
        [],
        description="Feature sets. Each makes a graph of patients and their codes, or their "
        "unusually high and low variables.",
    )
    code_graph: Graphs | None = Field(None, description="More edges for the codes of `bipartite`.")
    depth: Depth = 2

    @model_validator(mode="after")
    def _has_a_graph(self) -> Self:
        if not (self.networks or self.projection or self.bipartite):
            raise fault("Give it a graph: `networks`, `projection` or `bipartite`.")
        if self.code_graph and not any(isinstance(f, CodeFeatures) for f in self.bipartite):
            raise fault("It needs a set of `codes` under `bipartite`.", "code_graph")
        if any("patient" in each.kinds for each in self.code_graph or ()):
            raise fault("`bipartite` has the patients' edges already. Remove it.", "code_graph")
        if self.fusion == "snf" and not self.networks:
            raise fault("Only `networks` are fused. Name some.", "fusion")
        return self

    @property
    def layer(self) -> str:
        raise NotImplementedError

    @property
    def graph_sets(self) -> list[Features]:
        compared = [features for each in self.networks for features in each.feature_sets]
        return [*compared, *self.projection, *self.bipartite]

    @property
    def default_inputs(self) -> dict[str, Any]:
        own = {f.key: f for f in self.graph_sets if not isinstance(f, SimilarityFeatures)}
        return {"features": list(own.values()), "variables": self.variables_read}

    @property
    def variables_read(self) -> list[str]:
        compared = (name for each in self.networks for name in each.columns)
        return list(dict.fromkeys([*self.variables, *compared]))

    def architecture(self, blocks: Mapping[str, FeatureBlock], **shared: Any) -> Architecture:
        from cohortgraph.models.neural.passing import MessagePassing

        graphs = self._graphs(blocks)
        return MessagePassing(graphs=graphs, layer=self.layer, depth=self.depth, **shared)

    def _graphs(self, blocks: Mapping[str, Any]) -> list[CohortGraph]:
        from cohortgraph.models.neural import graphs

        found: list[CohortGraph] = []
        if networks := [each.build(blocks) for each in self.networks]:
            rounds = FUSION_ROUNDS * (self.fusion == "snf")
            found.append(graphs.Neighbours(networks, self.neighbours, rounds))
        found += [
            graphs.SimilarCodes(blocks[f.key].source, self.neighbours) for f in self.projection
        ]
        among_codes = graph_builder(self.code_graph) if self.code_graph else None
        return found + [
            graphs.PatientCode(blocks[each.key].source, among_codes)
            if isinstance(each, CodeFeatures)
            else graphs.PatientVariable(blocks[each.key])
            for each in self.bipartite
        ]

    def architecture_in_words(self) -> str:
        nearest = f"each patient's {self.neighbours} nearest training patients"
        joined = {"mean": "their mean", "snf": "their similarity network fusion [@wang2014]"}
        several = f", by {joined[self.fusion]}" * (len(self.networks) > 1)
        graphs = [f"{nearest} in {in_words([n.label for n in self.networks])}{several}"]
        graphs = graphs * bool(self.networks)
        graphs += [f"{nearest} by their codes in {each.layer_name}" for each in self.projection]
        for each in self.bipartite:
            ends = "variables beyond one standard deviation"
            if isinstance(each, CodeFeatures):
                more = f", with {graphs_in_words(self.code_graph)}" if self.code_graph else ""
                ends = f"codes{more}"
            graphs.append(f"the bipartite graph in {each.layer_name} of patients and their {ends}")
        return (
            f"A graph neural network passed {self.depth} rounds of messages by "
            f"{LAYERS_IN_WORDS[self.layer]}, over {'; and over '.join(graphs)}. "
            f"{''.join(f'{each.describe()} ' for each in self.networks)}Held-out patients were "
            "attached one at a time to the frozen training graph."
        )


class GraphNetwork(GraphModel):
    """A graph neural network with this kind of layer. Needs the extra `gnn`."""

    method: Literal["gcn", "chebnet", "graphsage", "gat", "gin", "mpnn"]

    @property
    def layer(self) -> str:
        return self.method


class GraphAutoEncoder(GraphModel):
    """Predicts from vectors that must also restore the edges; `vgae` samples them. Needs the
    extra `gnn`."""

    method: Literal["gae", "vgae"]
    encoder: Encoder = "gcn"
    reconstruction: float = Field(0.3, gt=0, description="The edges' weight in the loss.")
    divergence: float = Field(0.001, gt=0, description="In `vgae`, the prior's weight in the loss.")

    @property
    def layer(self) -> str:
        return self.encoder

    def architecture(self, blocks: Mapping[str, FeatureBlock], **shared: Any) -> Architecture:
        divergence = self.divergence * (self.method == "vgae")
        return super().architecture(
            blocks, reconstruction=self.reconstruction, divergence=divergence, **shared
        )

    def architecture_in_words(self) -> str:
        return (
            f"{super().architecture_in_words()} As a {'variational ' * (self.method == 'vgae')}"
            "graph auto-encoder [@kipf2016], it also had to restore the edges from inner products, "
            f"with a weight of {self.reconstruction:g} in the loss."
        )


class Mgnn(GraphModel):
    """A network on a bipartite graph for each kind of data, and a layer that fuses them. Needs the
    extra `gnn`."""

    method: Literal["mgnn"]
    encoder: Encoder = "graphsage"

    @model_validator(mode="after")
    def _is_multimodal(self) -> Self:
        if len(self.bipartite) < 2:
            raise fault("Name two feature sets or more. For one, use `graphsage`.", "bipartite")
        return self

    @property
    def layer(self) -> str:
        return self.encoder

    def architecture_in_words(self) -> str:
        return (
            f"{super().architecture_in_words()} One layer fused the graphs, after MGNN [@lu2023]."
        )
