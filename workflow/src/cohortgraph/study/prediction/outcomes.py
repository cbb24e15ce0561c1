"""What is predicted."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from cohortgraph.study.base import Settings, Text

if TYPE_CHECKING:
    from cohortgraph.analyses.outcomes import Outcome


class ColumnOutcome(Settings):
    column: Text = Field(description="The column of the individuals' table that holds it.")

    @property
    def columns(self) -> list[str]:
        return [self.column]

    def label(self) -> str:
        return self.column


class ContinuousOutcome(ColumnOutcome):
    """A number. Models are judged by R²."""

    kind: Literal["continuous"]

    def meaning(self, horizon: float | None) -> str:
        return f"`predicted` is the expected {self.column}."

    def build(self) -> Outcome:
        from cohortgraph.analyses.outcomes import Continuous

        return Continuous(self.column)

    def describe(self) -> str:
        return (
            f"The outcome {self.column} was continuous; regressions were by least squares. R² is "
            "1 - SSE/SST among the held-out individuals of each repeat."
        )


class BinaryOutcome(ColumnOutcome):
    """One of two values. Models are judged by the AUC."""

    kind: Literal["binary"]
    positive: Text = Field(description="The value whose probability is predicted.")

    def label(self) -> str:
        return f"{self.column} = {self.positive}"

    def meaning(self, horizon: float | None) -> str:
        return f"`predicted` is the probability of {self.label()}."

    def build(self) -> Outcome:
        from cohortgraph.analyses.outcomes import Binary

        return Binary(self.column, self.positive)

    def describe(self) -> str:
        return (
            f"The outcome was binary ({self.label()}); regressions were logistic. The AUC was "
            "computed within each fold and averaged."
        )


class CategoricalOutcome(ColumnOutcome):
    """One of three or more classes. Models are judged by the mean AUC of each against the rest."""

    kind: Literal["categorical"]

    def meaning(self, horizon: float | None) -> str:
        return f"`predicted` is the likeliest {self.column}, beside the probability of each."

    def build(self) -> Outcome:
        from cohortgraph.analyses.outcomes import Categorical

        return Categorical(self.column)

    def describe(self) -> str:
        return (
            f"The outcome {self.column} was categorical; regressions were multinomial. The AUC of "
            "each class against the rest was computed within each fold and averaged."
        )


class SurvivalOutcome(Settings):
    """A time to an event, perhaps censored. Models are judged by Harrell's concordance."""

    kind: Literal["survival"]
    time: Text = Field(description="The column of times to the event or to censoring.")
    event: Text = Field(description="The column that tells events (1) from censoring (0).")
    positive: Text | None = Field(None, description="The value that marks an event, if not 1.")
    horizon: float | None = Field(
        None,
        gt=0,
        description="The time by which risks are given and judged. By default the median time "
        "of the events, to two digits.",
    )

    @property
    def columns(self) -> list[str]:
        return [self.time, self.event]

    def label(self) -> str:
        return f"{self.time} to {self.event}"

    def meaning(self, horizon: float | None) -> str:
        return (
            f"`risk` is the probability of the event before {self.time} reaches {horizon:g}, and "
            "`predicted` the log relative hazard."
        )

    def build(self) -> Outcome:
        from cohortgraph.analyses.outcomes import Survival

        return Survival(self.time, self.event, self.positive, horizon=self.horizon)

    def describe(self) -> str:
        return (
            f"The outcome was the time {self.label()}; regressions were Cox models with Efron's "
            "handling of ties. Harrell's concordance was computed within each fold and averaged. "
            "Measures at the horizon weight individuals by the inverse chance of being uncensored."
        )


OutcomeSettings = Annotated[
    ContinuousOutcome | BinaryOutcome | CategoricalOutcome | SurvivalOutcome,
    Field(discriminator="kind"),
]
