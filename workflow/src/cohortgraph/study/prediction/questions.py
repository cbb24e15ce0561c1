"""What analyses of an outcome share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from cohortgraph.errors import suggestion
from cohortgraph.study.base import Settings, Several, Text, fault
from cohortgraph.study.cohorts.tables import Where, build_conditions
from cohortgraph.study.features.methods import Features
from cohortgraph.study.prediction.outcomes import OutcomeSettings

if TYPE_CHECKING:
    from cohortgraph.analyses.flow import Checks, Flow
    from cohortgraph.analyses.sample import Question
    from cohortgraph.data.roster import Roster


class Asked(Settings):
    outcome: OutcomeSettings = Field(description="What is predicted or explained.")
    covariates: Several[Text] = Field(
        [], description="Columns that every model gets, unpenalised. Text makes categories."
    )
    categorical: Several[Text] = Field(
        [], description="Covariates whose numbers are codes for categories."
    )
    where: Where = Field({}, description="Keep the individuals who meet these conditions.")


class QuestionSettings(Asked):
    """All that decides an analysis's sample."""

    groups: str | None = None
    given: str | None = None
    required: list[str] = []
    is_external: bool = False
    needs_every_layer: bool = True

    def build(self) -> Question:
        from cohortgraph.analyses.sample import Question

        built: dict[str, Any] = {
            "outcome": self.outcome.build(),
            "where": build_conditions(self.where),
        }
        return Question(**dict(self) | built)


class OutcomeAnalysis(Asked):
    cohort: Text = Field(description="The name of a cohort.")

    @model_validator(mode="after")
    def _has_honest_covariates(self) -> Self:
        for place, name in enumerate(self.covariates):
            if name in self.outcome.columns:
                raise fault(f"{name!r} is the outcome. Remove it here.", "covariates", place)
        for place, name in enumerate(self.categorical):
            if name not in self.covariates:
                hint = suggestion(name, self.covariates)
                raise fault(f"{name!r} is not a covariate. {hint}", "categorical", place)
        return self

    @property
    def cohorts(self) -> dict[str, tuple[str, ...]]:
        """The cohorts that it reads, each with the setting that names it."""
        return {self.cohort: ("cohort",)}

    @property
    def feature_sets(self) -> list[Features]:
        raise NotImplementedError

    @property
    def layers(self) -> list[str]:
        return sorted({layer for features in self.feature_sets for layer in features.layers_read})

    def named_columns(self) -> dict[str, list[str]]:
        """The columns of the individuals' table that each setting names."""
        return {
            "outcome": self.outcome.columns,
            "covariates": self.covariates,
            "where": list(self.where),
        }

    def flow(self, roster: Roster, layers: Mapping[str, Checks]) -> Flow:
        return self.question().build().flow(roster, layers)

    def question(self) -> QuestionSettings:
        return QuestionSettings(**{name: getattr(self, name) for name in Asked.model_fields})
