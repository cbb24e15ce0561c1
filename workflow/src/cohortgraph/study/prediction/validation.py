"""How an analysis tests its models."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from cohortgraph.study.base import Settings, Several, Text, fault, in_words

if TYPE_CHECKING:
    from cohortgraph.analyses.sample import Sample
    from cohortgraph.validation.splits import Split

LEAVING_OUT = {
    "leave_one_out": "leave-one-out cross-validation, with rankings judged on left-out pairs "
    "[@airola2011]",
    "leave_one_group_out": "leave-one-group-out cross-validation",
}


def _number_or_name(given: Any) -> str:
    return "name" if isinstance(given, str) and not given.isdigit() else "number"


class Splitting(Settings):
    folds: Annotated[
        Annotated[int, Field(ge=2), Tag("number")]
        | Annotated[Literal["leave_one_out", "leave_one_group_out"], Tag("name")],
        Discriminator(_number_or_name),
    ] = Field(5, description="Outer folds, stratified by the outcome's classes or events.")
    repeats: int = Field(2, ge=1, le=1000, description="How often random folds are drawn.")
    groups: Text | None = Field(
        None, description="A column, such as site or family, whose groups each stay in one fold."
    )
    given: Text | None = Field(
        None, description="Instead of `folds`: a column of fold labels, or of `train` and `test`."
    )
    inner_folds: int = Field(5, ge=2, description="Folds of the loop that tunes each model.")
    shuffle_outcome: bool = Field(
        False, description="A control for leaks: with outcomes shuffled, every model should fail."
    )

    @model_validator(mode="after")
    def _agrees_with_groups(self) -> Self:
        if self.folds == "leave_one_group_out" and not self.groups:
            raise fault("Name the column of groups under `groups`.", "folds")
        if self.folds == "leave_one_out" and self.groups:
            raise fault("It would split the groups. Use `leave_one_group_out`.", "folds")
        if self.given and self.folds != 5:
            raise fault("The column under `given` sets the folds. Remove one of the two.", "folds")
        return self

    @property
    def drawn_folds(self) -> int | None:
        """Their number, if they are drawn at random."""
        return self.folds if isinstance(self.folds, int) and not self.given else None

    def expected_splits(self, individuals: int) -> int:
        """Enough to share the work out; it need not be exact."""
        if self.drawn_folds:
            return self.drawn_folds * self.repeats
        return max(individuals, 1) if self.folds == "leave_one_out" else 1

    def splits(self, sample: Sample, seed: int) -> list[Split]:
        from cohortgraph.analyses.prediction import folds

        if self.given:
            return folds.given(sample, self.given)
        if self.drawn_folds:
            return folds.k_fold(sample, self.drawn_folds, self.repeats, seed)
        return getattr(folds, str(self.folds))(sample, seed)

    def describe(self) -> str:
        scheme = LEAVING_OUT.get(str(self.folds), f"the splits given in {self.given}")
        if self.drawn_folds:
            repeats = f", repeated {self.repeats} times" if self.repeats > 1 else ""
            scheme = (
                f"{self.folds}-fold cross-validation{repeats}, stratified by any classes or events"
            )
        groups = f", keeping each group of {self.groups} in one fold" if self.groups else ""
        return (
            f"We used {scheme}{groups}. Whatever was learnt from more than one individual was "
            "learnt in the training fold. Tuning minimised the held-out deviance in an inner "
            f"{self.inner_folds}-fold loop."
        ) + " As a control, the outcomes were shuffled first." * self.shuffle_outcome


class Validation(Splitting):
    """Nested cross-validation, and what else the models are put through."""

    external: Several[Text] = Field(
        [],
        description="Other cohorts, scored by the models that were fitted on the whole of this "
        "one.",
    )
    site: Text | None = Field(
        None,
        description="The column of sites, for results by site and to keep permutations within "
        "one. By default a covariate or `groups` named like site, SITE_ID or centre.",
    )
    subgroups: Several[Text] = Field(
        [], description="Further columns to give results by. Numbers are cut into thirds."
    )
    permutations: int = Field(
        0, ge=0, le=100_000, description="How many, for a p-value of the gain over the covariates."
    )

    def splitting(self) -> Splitting:
        return Splitting(**{name: getattr(self, name) for name in Splitting.model_fields})

    def describe(self) -> str:
        external = f" The models, fitted on everyone, then scored {in_words(self.external)}."
        permuted = (
            f" The gain over the covariates was tested with {self.permutations:,} permutations of "
            "whose data were whose, each repeating the whole validation."
        )
        return (
            super().describe() + external * bool(self.external) + permuted * bool(self.permutations)
        )
