"""What all kinds of model share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.study.base import Method, Several, Text, fault, in_words
from cohortgraph.study.events.shallow import MatchFeatures
from cohortgraph.study.features.graph import GraphFeatures
from cohortgraph.study.features.methods import Features, NamedInChain
from cohortgraph.study.models.steps import Adjustment, Selection

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.models.base import Model
    from cohortgraph.models.chain import Chain
    from cohortgraph.models.design import Learner, Step
    from cohortgraph.models.task import Task

OUTCOME_KINDS = ("continuous", "binary", "categorical", "survival")
STRATEGIES = {
    "average": "Each curve was averaged over its thresholds.",
    "integral": "Each curve was integrated over its thresholds.",
    "best": "One threshold for each feature set was chosen in the inner loop.",
    "all": "Each threshold gave its own feature.",
    "functional": "Each curve was integrated with a weight function learnt from the outcome "
    "[@gregorich2022] [@gregorich2024]: up to 20 cubic B-splines with a penalty on second "
    "differences [@eilers1996], chosen by restricted maximum likelihood [@wood2011].",
    "mean_network": "The sparsified networks were averaged, and measured once as a weighted one.",
    "small_world": "Each curve was averaged over the thresholds at which at least 90% of the "
    "training networks had a small-worldness above one.",
}


class ModelMethod(Method):
    @property
    def feature_sets(self) -> list[Features]:
        """Those that it reads, each once."""
        raise NotImplementedError

    @property
    def parts(self) -> list[ModelMethod]:
        """The models that it is made of."""
        return []

    @property
    def outcome_kinds(self) -> set[str]:
        return set(OUTCOME_KINDS).intersection(*(part.outcome_kinds for part in self.parts))

    @property
    def columns(self) -> list[str]:
        """Beside the covariates, the columns of the individuals' table that it reads."""
        readers: list[ModelMethod | Features] = [*self.parts, *self.feature_sets]
        return [*(name for each in readers for name in each.columns), *self.variables_read]

    @property
    def variables_read(self) -> list[str]:
        """Those of the `columns` that it predicts from, which the ridge baseline then gets too."""
        return [name for part in self.parts for name in part.variables_read]

    @property
    def takes_covariates(self) -> bool:
        return any(part.takes_covariates for part in self.parts)

    @property
    def labels(self) -> list[str]:
        """The columns of sites or groups that it reads."""
        return [name for part in self.parts for name in part.labels]

    @property
    def harmonised_sites(self) -> list[str]:
        return [name for part in self.parts for name in part.harmonised_sites]

    def memory(self, individuals: int) -> float:
        """The bytes that a fit holds, beyond what follows from the size of its input."""
        return max((part.memory(individuals) for part in self.parts), default=0)

    @property
    def keeps_codes_sparse(self) -> bool:
        return bool(self.parts) and all(part.keeps_codes_sparse for part in self.parts)

    def own_task(self, task: Task) -> Task:
        return task if self.takes_covariates else replace(task, covariates=())

    def build(self, task: Task) -> Model:
        return self.build_on(task, {each.key: each.build() for each in self.feature_sets})

    def build_on(self, task: Task, blocks: Mapping[str, FeatureBlock]) -> Model:
        """With its features' blocks given by key, so that an ensemble's members share them."""
        raise NotImplementedError


class SingleModel(ModelMethod):
    with_covariates: bool = Field(
        True, description="If not, it goes without them, to show what its own data tell alone."
    )

    @property
    def takes_covariates(self) -> bool:
        return self.with_covariates

    def covariates_in_words(self) -> str:
        return " This model went without the covariates." * (not self.with_covariates)


class ChainMethod(SingleModel):
    features: Several[NamedInChain] = Field(description="The names of its feature sets.")
    variables: Several[Text] = Field(
        [],
        description="Columns of the individuals' table, as more features. Text makes indicators.",
    )
    thresholds: Literal[
        "average", "integral", "best", "all", "functional", "mean_network", "small_world"
    ] = Field("average", description="What becomes of a metric's curve over the thresholds.")
    adjust: Several[Adjustment] = Field([], description="Remove sites or confounds, in this order.")
    network_covariates: Several[Literal["size", "density"]] = Field(
        [], description="Adjust for these properties of the networks, as unpenalised covariates."
    )
    select: Several[Selection] = Field([], description="Reduce the features, in this order.")

    @model_validator(mode="after")
    def _has_the_curves_it_needs(self) -> Self:
        graphs = [each for each in self.features if isinstance(each, GraphFeatures)]
        fewest = {"functional": 3, "integral": 2, "mean_network": 1, "small_world": 1}
        shortest = min((len(each.grid) for each in graphs if each.grid), default=0)
        if shortest < (needed := fewest.get(self.thresholds, 0)):
            text = (
                f"`{self.thresholds}` needs graph features, each with {needed} or more thresholds."
            )
            raise fault(text, "thresholds")
        if self.thresholds == "small_world" and any(
            each.grid and "small_worldness" not in each.metrics for each in graphs
        ):
            raise fault("Add `small_worldness` to the metrics of its features.", "thresholds")
        if self.network_covariates and not graphs:
            raise fault("They are measured with graph features. Add some.", "network_covariates")
        if self.adjust and any(isinstance(each, MatchFeatures) for each in self.features):
            raise fault("Match scores cannot be adjusted. Use covariates instead.", "adjust")
        return self

    @property
    def feature_sets(self) -> list[Features]:
        averaged = self.thresholds == "mean_network"
        return [
            each.model_copy(update={"mean_network": True}) if averaged and each.grid else each
            for each in self.features
        ]

    @property
    def columns(self) -> list[str]:
        return [*super().columns, *(name for each in self.adjust for name in each.columns)]

    @property
    def variables_read(self) -> list[str]:
        return self.variables

    @property
    def labels(self) -> list[str]:
        return self.harmonised_sites

    @property
    def harmonised_sites(self) -> list[str]:
        return [name for each in self.adjust for name in each.labels]

    @property
    def _sees_heat(self) -> bool:
        return any(each.method == "diffused" for each in self.features)

    def learner(self, task: Task) -> Learner:
        raise NotImplementedError

    def steps(self) -> dict[str, Step]:
        from cohortgraph.models import functional, thresholds
        from cohortgraph.models.preparation import BoundHeat

        summary = {
            "average": thresholds.Average,
            "integral": thresholds.Integral,
            "best": thresholds.BestThreshold,
        }
        steps: dict[str, Step] = {}
        if self.thresholds in summary:
            steps["thresholds"] = summary[self.thresholds]()
        if self._sees_heat:
            steps["heat"] = BoundHeat()
        if self.network_covariates:
            steps["network_covariates"] = thresholds.AsCovariates(self.network_covariates)
        if self.thresholds == "functional":
            steps["functional"] = functional.WeightCurves()
        return steps | {f"select.{place}": each.build() for place, each in enumerate(self.select)}

    def build_on(self, task: Task, blocks: Mapping[str, FeatureBlock]) -> Chain:
        from cohortgraph.models.chain import Chain
        from cohortgraph.models.preparation import FillGaps
        from cohortgraph.models.thresholds import SmallWorldRange

        adjustments = {f"adjust.{place}": each.build() for place, each in enumerate(self.adjust)}
        ranges = {"small_world": SmallWorldRange()} if self.thresholds == "small_world" else {}
        matches = {
            f"match.{place}": each.step(place, task.seed)
            for place, each in enumerate(self.features)
            if isinstance(each, MatchFeatures)
        }
        return Chain(
            self.own_task(task),
            [blocks[each.key] for each in self.feature_sets],
            [
                [metric for metric in each.reported_only() if metric not in self.network_covariates]
                for each in self.feature_sets
            ],
            {**ranges, "gaps": FillGaps(), **adjustments},
            {**matches, **self.steps()},
            self.learner(task),
            self.variables,
        )

    def learner_in_words(self) -> str:
        raise NotImplementedError

    def describe(self) -> str:
        sets = (each.name or f"{each.method} of {each.layer_name}" for each in self.features)
        names = in_words([*sets, *self.variables])
        sentences = [f"Features: {names or 'none'}.", *(each.describe() for each in self.adjust)]
        if self._sees_heat:
            sentences.append("Diffused features were held within their training range.")
        if any(features.grid for features in self.features):
            sentences.append(STRATEGIES[self.thresholds])
        if self.network_covariates:
            sentences.append(
                f"Network {in_words([*self.network_covariates])} joined the covariates."
            )
        sentences += [each.describe() for each in self.select]
        return " ".join([*sentences, self.learner_in_words()]) + self.covariates_in_words()
