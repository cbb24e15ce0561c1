"""Models that learn with an interactome: NBS2 and stSVM."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from cohortgraph.study.base import Several, Text
from cohortgraph.study.features.methods import Features
from cohortgraph.study.genes.lists import NotNegative
from cohortgraph.study.genes.profiles import DiffusedFeatures, OnInteractome
from cohortgraph.study.models.base import SingleModel
from cohortgraph.study.models.learners import Amounts, KernelModel
from cohortgraph.study.models.steps import Levels, one_or_tuned

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.models.chain import Chain
    from cohortgraph.models.task import Task

TUNED = ("restart", "penalty", "softness")


class Nbs2(SingleModel, OnInteractome):
    """Supervised network-based stratification: the nearest class centroid, after a diffusion whose
    arc weights are learnt. A setting with several values is tuned."""

    method: Literal["nbs2"]
    layer: Text = Field(description="The layer of mutations, or a table of 0 and 1.")
    negative: NotNegative = "refuse"
    restart: Annotated[Several[Annotated[float, Field(ge=1e-4, lt=1)]], Field(min_length=1)] = (
        Field([0.3], description="The probability of returning to the mutated genes at each step.")
    )
    penalty: Amounts = Field([0.1], description="The lasso penalty on the arc features' weights.")
    softness: Amounts = Field(
        [2e-4], description="The difference of squared distances over which an error fades out."
    )
    recurrent_genes: int = Field(
        5,
        ge=0,
        description="The genes most often mutated in training, whose arcs get features of their "
        "own. With 0, the genes' frequencies are no feature either.",
    )
    learning_rate: float = Field(0.1, gt=0, description="The step size of the descent.")
    rounds: int = Field(1000, ge=0, description="The most steps. With 0, all arcs weigh the same.")

    @property
    def outcome_kinds(self) -> set[str]:
        return {"binary", "categorical"}

    @property
    def matched_layers(self) -> list[str]:
        return [self.layer]

    @property
    def feature_sets(self) -> list[Features]:
        own = {
            name: getattr(self, name)
            for name in ("layer", "interactome", "min_overlap", "negative")
        }
        seeds = DiffusedFeatures(
            method="diffused", restart=1, unmeasured="zero", scale="sum", **own
        )
        seeds._name = self.layer
        return [seeds]

    def build_on(self, task: Task, blocks: Mapping[str, FeatureBlock]) -> Chain:
        from cohortgraph.models.chain import Chain
        from cohortgraph.models.genes.supervised_walk import SupervisedWalk
        from cohortgraph.models.preparation import FillGaps

        grid = product(*(getattr(self, name) for name in TUNED))
        learner = SupervisedWalk(
            self.interactome.interactome,
            [dict(zip(TUNED, values, strict=True)) for values in grid],
            self.recurrent_genes,
            self.learning_rate,
            self.rounds,
        )
        seeds = blocks[self.feature_sets[0].key]
        return Chain(self.own_task(task), [seeds], [[]], {"gaps": FillGaps()}, {}, learner)

    def describe(self) -> str:
        return (
            f"The layer {self.layer} was diffused over {self.interactome.describe()}, with a "
            f"restart probability of {one_or_tuned(self.restart)} and arc weights learnt by NBS2 "
            f"[@zhang2018nbs2] (penalty {one_or_tuned(self.penalty)}, softness "
            f"{one_or_tuned(self.softness)}, up to {self.rounds:,} steps). The distances to the "
            "class centroids were calibrated by a regression, together with the covariates, on "
            f"predictions from the inner loop.{self.covariates_in_words()}"
        )


class StSvm(KernelModel, OnInteractome):
    """A support vector machine on the genes whose t statistics stand out once they are smoothed
    over an interactome."""

    method: Literal["stsvm"]
    walk_steps: int = Field(2, ge=1, le=20, description="The steps of the random walk kernel.")
    laziness: float = Field(
        0, ge=0, description="The weight of staying put: the kernel's constant, less one."
    )
    share: Levels = Field([0.15], description="The share of genes that are tested; may be tuned.")
    permutations: int = Field(1000, ge=19, description="Shuffles of the outcome for the test.")
    fdr: float = Field(
        0.05, gt=0, le=1, description="Keep the genes below it or, if none is, the best ten."
    )
    cost: Amounts = Field(
        [0.001, 0.01, 0.1, 1, 10, 100], description="The cost of errors, often called C."
    )

    words = "a support vector machine"

    @property
    def matched_layers(self) -> list[str]:
        return [each.layer_name for each in self.features]

    def build_on(self, task: Task, blocks: Mapping[str, FeatureBlock]) -> Chain:
        from cohortgraph.models.genes.smoothed_t import SmoothedT

        chain = super().build_on(task, blocks)
        selection = SmoothedT(
            self.interactome.interactome,
            self.min_overlap,
            self.laziness,
            self.walk_steps,
            self.share,
            self.permutations,
            self.fdr,
            task.seed,
        )
        chain.steps = {**chain.steps, "smoothed_t": selection}
        return chain

    def learner_in_words(self) -> str:
        return (
            f"As in stSVM [@cun2013], absolute t statistics were smoothed by a {self.walk_steps}-"
            f"step random walk kernel on {self.interactome.describe()}. The highest share of "
            f"{one_or_tuned(self.share)} were tested against {self.permutations:,} shuffles of "
            f"the outcome, keeping those with a false discovery rate below {self.fdr:g}, or else "
            f"the ten highest. {super().learner_in_words()}"
        )
