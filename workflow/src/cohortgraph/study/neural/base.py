"""What the settings of all neural networks on graphs share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.study.base import Settings, Several, fault
from cohortgraph.study.features.embeddings import require_gnn
from cohortgraph.study.features.methods import Features, NamedFeatures
from cohortgraph.study.models.base import ChainMethod

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.models.base import Model
    from cohortgraph.models.design import Learner
    from cohortgraph.models.neural.architecture import Architecture
    from cohortgraph.models.neural.training import Training
    from cohortgraph.models.task import Task

OF_PYTORCH, BY_UNIT = 5e8, 1500  # bytes; the second for each individual
LAYERS_IN_WORDS = {
    "gcn": "graph convolution [@kipf2017]",
    "chebnet": "Chebyshev convolution of order two [@defferrard2016]",
    "graphsage": "GraphSAGE with the weighted mean [@hamilton2017]",
    "gat": "graph attention [@velickovic2018]",
    "gin": "the graph isomorphism network [@xu2019]",
    "mpnn": "gated messages from both ends of an edge and its features",
}
Encoder = Annotated[
    Literal["gcn", "graphsage", "gat", "gin"],
    Field(description="The kind of the encoder's layers."),
]
Depth = Annotated[int, Field(ge=1, le=16, description="How many rounds of messages.")]
Epochs = Annotated[int, Field(ge=1, description="The most passes over the training data.")]
Patience = Annotated[
    int, Field(ge=1, description="It stops after so many epochs without a gain on inner data.")
]


class Trained(Settings):
    units: int = Field(32, ge=1, le=4096, description="The width of each layer.")
    dropout: float = Field(0.3, ge=0, lt=1, description="The share of units silenced in a step.")
    epochs: Epochs = 200
    patience: Patience = 15
    learning_rate: float = Field(0.01, gt=0, le=1, description="Of AdamW.")
    weight_decay: float = Field(0.01, ge=0, le=1, description="Of AdamW.")

    @model_validator(mode="after")
    def _has_pytorch_geometric(self) -> Self:
        require_gnn("torch_geometric")
        return self

    def training(self) -> Training:
        from cohortgraph.models.neural.training import Training

        return Training(self.epochs, self.patience, self.learning_rate, self.weight_decay)

    def training_in_words(self) -> str:
        return (
            f"It had {self.units} units and dropout {self.dropout:g}, and was trained in PyTorch "
            f"Geometric [@fey2019] by AdamW, at a rate of {self.learning_rate:g} with weight "
            f"decay {self.weight_decay:g}, for at most {self.epochs} epochs or until "
            f"{self.patience} brought no gain on inner data."
        )


class _Inputs(ChainMethod):
    def learner(self, task: Task) -> Learner:
        from cohortgraph.models.design import Learner

        return Learner()

    def learner_in_words(self) -> str:
        return ""


class NeuralModel(Trained, ChainMethod):
    features: Several[NamedFeatures] = Field(
        [], description="Each patient's own inputs. By default, what links them into a graph."
    )
    edges: bool = Field(True, description="If not, the same network has no edges, as a control.")
    folds: int = Field(
        5, ge=2, le=20, description="Inner folds. Each trains a network, and they are averaged."
    )

    @model_validator(mode="after")
    def _has_nothing_to_tune(self) -> Self:
        remedy = "A neural model tunes nothing by itself. Give one value, or several under `try`."
        if self.thresholds == "best":
            raise fault(remedy, "thresholds")
        for place, step in enumerate(self.select):
            if any(isinstance(value, list) and len(value) > 1 for _, value in step):
                raise fault(remedy, "select", place)
        return self

    @property
    def graph_sets(self) -> list[Features]:
        """Those that its graphs are made from."""
        raise NotImplementedError

    @property
    def default_inputs(self) -> dict[str, Any]:
        """`features` and `variables`, for when the study names no features."""
        return {}

    @property
    def inputs(self) -> ChainMethod:
        own = {name: getattr(self, name) for name in ChainMethod.model_fields}
        return _Inputs.model_construct(**own | ({} if self.features else self.default_inputs))

    @property
    def feature_sets(self) -> list[Features]:
        return list({f.key: f for f in [*self.inputs.feature_sets, *self.graph_sets]}.values())

    def memory(self, individuals: int) -> float:
        return OF_PYTORCH + BY_UNIT * self.units * individuals

    def architecture(self, blocks: Mapping[str, FeatureBlock], **shared: Any) -> Architecture:
        raise NotImplementedError

    def architecture_in_words(self) -> str:
        raise NotImplementedError

    def build_on(self, task: Task, blocks: Mapping[str, FeatureBlock]) -> Model:
        from cohortgraph.models.neural.model import Neural

        return Neural(
            self.inputs.build_on(task, blocks),
            [blocks[each.key] for each in self.feature_sets],
            self.architecture(blocks, units=self.units, dropout=self.dropout, edges=self.edges),
            self.training(),
            self.folds,
        )

    def describe(self) -> str:
        control = " As a control, all edges were removed." * (not self.edges)
        return (
            f"{self.architecture_in_words()}{control} {self.inputs.describe().strip()} "
            f"{self.training_in_words()} One network was trained in each of {self.folds} inner "
            "folds. Their mean was calibrated by a regression, together with any covariates, on "
            "the scores of those whom each had left out."
        )
