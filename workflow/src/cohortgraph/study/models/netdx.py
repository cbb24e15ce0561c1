"""netDx: a model on networks between patients."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, PositiveInt, ValidationInfo, field_validator, model_validator

from cohortgraph.study.base import Several, Text, fault, in_words
from cohortgraph.study.features.methods import Features
from cohortgraph.study.models.base import SingleModel
from cohortgraph.study.models.learners import Amounts
from cohortgraph.study.models.steps import Counts, one_or_tuned
from cohortgraph.study.networks.patients import NamedPatientNetwork

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.models.base import Model
    from cohortgraph.models.task import Task


class NetDxModel(SingleModel):
    """Spreads the training outcomes over the patient networks that best bind each class. A
    setting with several values is tuned."""

    method: Literal["netdx"]
    networks: Several[NamedPatientNetwork] = Field(
        min_length=1, description="The names of networks between patients."
    )
    names: Several[Text] = Field(
        [],
        validate_default=True,
        description="What results and cards call the networks. By default their names.",
    )
    neighbours: Several[PositiveInt] = Field(
        [],
        description="The strongest edges that each patient keeps in each network. By default the "
        "size of the smallest class, within 5 to 50.",
    )
    queries: int = Field(
        10, ge=2, le=100, description="For each class; each omits another part of the class."
    )
    min_score: Counts = Field(
        [9], description="In how many of the queries a network must get a weight, to be used."
    )
    smoothing: Amounts = Field([1.0], description="How far labels spread; 1 is GeneMANIA's.")

    @field_validator("names")
    @classmethod
    def _one_for_each_network(cls, given: list[str], info: ValidationInfo) -> list[str]:
        networks = info.data.get("networks", [])
        names = given or [each.label for each in networks]
        if networks and len(set(names)) != len(networks):
            raise fault(f"Give {len(networks)} different names, one for each network.")
        return names

    @model_validator(mode="after")
    def _can_reach_the_score(self) -> Self:
        if max(self.min_score) > self.queries:
            raise fault(f"No score is above `queries`, {self.queries}. Lower it.", "min_score")
        return self

    @property
    def feature_sets(self) -> list[Features]:
        return list({f.key: f for each in self.networks for f in each.feature_sets}.values())

    @property
    def variables_read(self) -> list[str]:
        return [name for each in self.networks for name in each.columns]

    def build_on(self, task: Task, blocks: Mapping[str, FeatureBlock]) -> Model:
        from cohortgraph.models.netdx.model import NetDx

        return NetDx(
            self.own_task(task),
            [blocks[each.key] for each in self.feature_sets],
            [
                each.build(blocks, name)
                for each, name in zip(self.networks, self.names, strict=True)
            ],
            neighbours=self.neighbours,
            min_scores=self.min_score,
            smoothings=self.smoothing,
            queries=self.queries,
        )

    def describe(self) -> str:
        neighbours = (
            one_or_tuned(self.neighbours)
            if self.neighbours
            else "as many as the smallest class had members, within 5 to 50"
        )
        return (
            f"netDx [@pai2019] on {in_words(self.names)}. "
            f"{' '.join(each.describe() for each in self.networks)} Each patient kept their "
            f"strongest edges: {neighbours}. For each class, GeneMANIA [@mostafavi2008] weighted "
            f"the networks in {self.queries} queries, each omitting a part of the class. A network "
            f"was used if its number of positive weights was at least "
            f"{one_or_tuned(self.min_score)}, or else the highest. Labels were propagated on the "
            f"weighted sum of those, with smoothing {one_or_tuned(self.smoothing)}, and held-out "
            "patients were attached one at a time. An outcome without classes was split at its "
            "expected value, with the residuals as graded labels. The raw scores were calibrated "
            f"by a regression on predictions from the inner loop.{self.covariates_in_words()}"
        )
