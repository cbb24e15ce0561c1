"""What a model may do to its features before it learns from them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from cohortgraph.study.base import Method, Several, Text, fault, in_words

if TYPE_CHECKING:
    from cohortgraph.models.design import Step

Counts = Annotated[Several[PositiveInt], Field(min_length=1)]
Levels = Annotated[Several[Annotated[float, Field(gt=0, lt=1)]], Field(min_length=1)]


def one_or_tuned(values: list[float] | list[int]) -> str:
    listed = in_words([f"{value:g}" for value in values])
    return listed if len(values) == 1 else f"one of {listed} (chosen in the inner loop)"


class UnivariateSelection(Method):
    """By each feature's own test, given the covariates. The review advises against it."""

    method: Literal["univariate"]
    keep: Counts | None = Field(None, description="How many to keep; several values are tuned.")
    significance: Levels | None = Field(None, description="Or: keep those with a smaller p-value.")

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if bool(self.keep) == bool(self.significance):
            raise fault("Give either `keep` or `significance`.")
        return self

    def build(self) -> Step:
        from cohortgraph.models.selection import Univariate

        return Univariate(
            "keep" if self.keep else "significance", self.keep or self.significance or []
        )

    def describe(self) -> str:
        rule = (
            f"the number {one_or_tuned(self.keep)}"
            if self.keep
            else f"those with p below {one_or_tuned(self.significance or [])}"
        )
        return f"Features were screened by score tests given the covariates, keeping {rule}."


class BackwardSelection(Method):
    """Backward elimination in a regression, which needs fewer features than individuals."""

    method: Literal["backward"]
    significance: Levels = Field([0.157], description="The p-value to stay; 0.157 matches AIC.")

    def build(self) -> Step:
        from cohortgraph.models.selection import Backward

        return Backward("significance", self.significance)

    def describe(self) -> str:
        level = one_or_tuned(self.significance)
        return f"Features were eliminated backwards by Wald tests, at a level of {level}."


class CountedSelection(Method):
    keep: Counts = Field([20], description="How many to keep; several values are tuned.")

    words: ClassVar[str]

    def describe(self) -> str:
        return f"{self.words}, keeping the number {one_or_tuned(self.keep)}."


class RecursiveSelection(CountedSelection):
    """Recursive elimination: each round drops the 30% with the smallest ridge coefficients."""

    method: Literal["recursive"]

    words = "Features were eliminated recursively by their ridge coefficients [@guyon2002]"

    def build(self) -> Step:
        from cohortgraph.models.selection import Recursive

        return Recursive("keep", self.keep)


class LassoSelection(CountedSelection):
    """The first features to enter the lasso's path."""

    method: Literal["lasso"]

    words = "Features were selected along the path of the lasso [@tibshirani1996]"

    def build(self) -> Step:
        from cohortgraph.models import selection

        return selection.LassoSelection("keep", self.keep)


class IndexSelection(Method):
    """One summary index: the first principal component of the standardised features."""

    method: Literal["index"]

    def build(self) -> Step:
        from cohortgraph.models.selection import SummaryIndex

        return SummaryIndex()

    def describe(self) -> str:
        return "The features were reduced to their first principal component."


class CombatAdjustment(Method):
    """Remove each site's shift and scale. Every site to be scored must be seen in training."""

    method: Literal["combat"]
    site: Text = Field(description="The column of sites or batches.")
    columns: Several[Text] = Field([], description="Columns, such as age, whose effects stay.")

    @property
    def labels(self) -> list[str]:
        return [self.site]

    def build(self) -> Step:
        from cohortgraph.models.harmonise import Combat

        return Combat(self.site, [name for name in self.columns if name != self.site])

    def describe(self) -> str:
        kept = f", keeping the effects of {in_words(self.columns)}" * bool(self.columns)
        return f"Features were harmonised over {self.site} with ComBat [@johnson2007]{kept}."


class RegressionAdjustment(Method):
    """Regress confounds out of every feature."""

    method: Literal["regression"]
    columns: Several[Text] = Field(min_length=1, description="The confounds.")

    @property
    def labels(self) -> list[str]:
        return []

    def build(self) -> Step:
        from cohortgraph.models.harmonise import RegressOut

        return RegressOut(self.columns)

    def describe(self) -> str:
        return f"The linear effects of {in_words(self.columns)} were removed from the features."


Selection = Annotated[
    UnivariateSelection | BackwardSelection | RecursiveSelection | LassoSelection | IndexSelection,
    Field(discriminator="method"),
]
Adjustment = Annotated[CombatAdjustment | RegressionAdjustment, Field(discriminator="method")]
