"""Every kind of model that a study can name, and those that are made of others."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field

from cohortgraph.study.base import Several, in_words, named_in
from cohortgraph.study.features.methods import Features
from cohortgraph.study.genes.models import Nbs2, StSvm
from cohortgraph.study.models import learners, regressions
from cohortgraph.study.models.base import ModelMethod
from cohortgraph.study.models.netdx import NetDxModel
from cohortgraph.study.neural import on_graphs, on_histories

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.models import base
    from cohortgraph.models.task import Task


class EnsembleModel(ModelMethod):
    models: Several[NamedModel] = Field(
        min_length=1, description="The names of models that stand above this one."
    )

    ensemble: ClassVar[str]

    @property
    def parts(self) -> list[ModelMethod]:
        return list(self.models)

    @property
    def feature_sets(self) -> list[Features]:
        return list(
            {each.key: each for model in self.models for each in model.feature_sets}.values()
        )

    def build_on(self, task: Task, blocks: Mapping[str, FeatureBlock]) -> base.Model:
        from cohortgraph.models import ensembles

        features = [blocks[each.key] for each in self.feature_sets]
        members = [model.build_on(task, blocks) for model in self.models]
        return getattr(ensembles, self.ensemble)(self.own_task(task), features, members)


class StackModel(EnsembleModel):
    """A weighted mean of other models, with weights from their predictions in the inner folds."""

    method: Literal["stack"]

    ensemble = "Stack"

    def describe(self) -> str:
        return (
            f"The linear predictors of {in_words([model.name for model in self.models])} were "
            "averaged, with the non-negative weights that minimised the deviance of their "
            "predictions in the inner loop [@breiman1996]."
        )


class ChoiceModel(EnsembleModel):
    """Whichever of some models does best in the inner loop. `try` makes one of these."""

    method: Literal["choice"]
    differences: list[str] = Field([], description="For the report: what sets each model apart.")

    ensemble = "Choice"

    @property
    def variants(self) -> dict[str, Model]:
        names = self.differences + [model.name for model in self.models][len(self.differences) :]
        return dict(zip(names, self.models, strict=False))

    def describe(self) -> str:
        return f"In each training fold, the inner loop chose between: {'; '.join(self.variants)}."


Model = Annotated[
    regressions.LinearModel
    | regressions.MixedModel
    | regressions.RidgeModel
    | regressions.LassoModel
    | regressions.ElasticNetModel
    | learners.SupportVectorMachine
    | learners.MultipleKernel
    | learners.RandomForest
    | learners.Boosting
    | learners.DecisionTree
    | learners.NearestNeighbours
    | learners.NaiveBayes
    | learners.NeuralNetwork
    | learners.OwnModel
    | Nbs2
    | StSvm
    | NetDxModel
    | on_graphs.GraphNetwork
    | on_graphs.GraphAutoEncoder
    | on_graphs.Mgnn
    | on_histories.Gram
    | on_histories.Dx2Vec
    | on_histories.Gndp
    | on_histories.Hcnn
    | on_histories.Vgnn
    | StackModel
    | ChoiceModel,
    Field(discriminator="method"),
]
NamedModel = Annotated[Model, *named_in("models")]
