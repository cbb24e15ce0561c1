"""An analysis that ranks the codes that patients will have, or the pairs that go together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from cohortgraph.errors import suggestion
from cohortgraph.study.base import Name, Settings, Several, Text, fault, in_words, shorthand
from cohortgraph.study.cohorts.tables import Where, build_conditions
from cohortgraph.study.events.graphs import ComorbidityGraph
from cohortgraph.study.links.methods import (
    ASSOCIATED,
    AnyLinkMethod,
    LinkMethod,
    LinkPopularity,
    LinkRidge,
)

if TYPE_CHECKING:
    from collections.abc import Mapping

    from cohortgraph.analyses.flow import Checks, Flow
    from cohortgraph.analyses.links.questions import Question, Records
    from cohortgraph.data.roster import Roster

BASELINES: dict[str, LinkMethod] = {
    "baseline_popularity": LinkPopularity(method="popularity"),
    "baseline_ridge": LinkRidge(method="ridge"),
}


def _named_after_themselves(given: Any) -> Any:
    names = [given] if isinstance(given, str) else given
    is_list = isinstance(names, list | tuple) and all(isinstance(each, str) for each in names)
    return {name: name for name in names} if is_list else given


class LinkSample(Settings):
    """All that decides whose records are used."""

    layer: Text = Field(description="The name of a layer of events.")
    where: Where = Field({}, description="Keep the individuals who meet these conditions.")
    groups: Text | None = Field(
        None,
        description="A column, such as hospital or family, whose groups each stay in one fold.",
    )

    def flow(self, roster: Roster, layer_checks: Mapping[str, Checks]) -> Flow:
        from cohortgraph.analyses.structure.answers import Respondents

        who = Respondents(build_conditions(self.where), self.groups)
        return who.flow(roster, {self.layer: layer_checks[self.layer]})


class LinkQuestion(Settings):
    """All that decides what is held out."""

    question: Literal["next_codes", "pairs"] = Field(
        "next_codes",
        description="The codes that each patient has after the layer's index, or the pairs of "
        "codes that the comorbidity network lacks.",
    )
    targets: Several[Literal["new", "repeated"]] = Field(
        ["new", "repeated"],
        min_length=1,
        description="For next codes. Each is learnt and scored apart; the first gives the finding.",
    )
    graph: ComorbidityGraph = Field(ASSOCIATED, description="For pairs: what counts as one.")
    folds: int = Field(
        5, ge=2, le=100, description="Of patients. For pairs, each hides one in so many edges."
    )
    min_patients: int = Field(
        1,
        ge=1,
        description="A code is ranked if so many have it. Other next codes count as missed.",
    )

    def asked_of(self, records: Records, seed: int) -> Question:
        from cohortgraph.analyses.links.questions import CodePairs, NextCodes

        shared = records, self.folds, self.min_patients, seed
        if self.question == "pairs":
            return CodePairs(*shared, self.graph.build()).checked()
        return NextCodes(*shared, self.targets).checked()


class LinkComparison(LinkQuestion):
    methods: Annotated[dict[Name, AnyLinkMethod], shorthand(_named_after_themselves)] = Field(
        min_length=1, description="By name, or a list such as [care, directed]."
    )
    top: int = Field(10, ge=1, le=1000, description="The length of the list that is judged.")
    cutoffs: Several[PositiveInt] = Field(
        [1, 2, 5, 10, 20, 50], description="Other lengths to give the recall at."
    )
    rare: float = Field(
        0.01, gt=0, lt=1, description="A code is rare below this share of the training patients."
    )
    listed: Several[Text] = Field(
        [], description="The methods whose top codes are written. By default all but the baselines."
    )

    @model_validator(mode="after")
    def _has_methods_that_fit(self) -> Self:
        for name, method in self.methods.items():
            if name in BASELINES:
                raise fault("The analysis adds one of this name. Rename yours.", "methods", name)
            for text in method.faults(self.question):
                raise fault(text, "methods", name)
        for name in sorted(set(self.listed) - self.all_methods.keys()):
            text = f"There is no {name!r} under `methods`. {suggestion(name, self.all_methods)}"
            raise fault(text, "listed")
        return self

    @property
    def all_methods(self) -> dict[str, LinkMethod]:
        return {**self.methods, **BASELINES}

    @property
    def listed_methods(self) -> list[str]:
        return self.listed or list(self.methods)


class Links(LinkComparison, LinkSample):
    """Rank all codes for each patient, or for each code, beside popularity and ridge."""

    kind: Literal["links"]
    cohort: Text = Field(description="The name of a cohort.")

    @property
    def cohorts(self) -> dict[str, tuple[str, ...]]:
        return {self.cohort: ("cohort",)}

    @property
    def layers(self) -> list[str]:
        return [self.layer]

    def describe(self) -> str:
        groups = f", keeping each group of {self.groups} together" * bool(self.groups)
        candidates = {
            "new": "new codes among all that the patient had not had",
            "repeated": "repeated codes among the patient's own",
        }
        design, units = {
            "next_codes": (
                f"Patients with a code after their index were split into {self.folds} folds"
                f"{groups}. We ranked {in_words([candidates[name] for name in self.targets])}.",
                "groups" if self.groups else "patients",
            ),
            "pairs": (
                f"The patients were halved {self.folds} times{groups}, and each half gave "
                f"{self.graph.describe()}. One in {self.folds} edges of the first was removed in "
                "both directions. Each code ranked all those that it was then not joined to, and "
                "the true links were those of the second half.",
                "codes",
            ),
        }[self.question]
        methods = [
            f"The score of {name} was {method.sentence(self.question)}."
            for name, method in self.all_methods.items()
        ]
        return (
            f"{design} {' '.join(methods)} Alternative settings were chosen on a fifth of the "
            f"training data, by the mean recall at 1 to {2 * self.top}. Ties were shared out. "
            f"Codes of less than {100 * self.rare:g}% of the training patients were rare, and were "
            f"also ranked among themselves. Intervals come from resamples of {units}, the same "
            "for all methods, and were widened by a tenth. A method beats a baseline if the "
            "interval of their difference excludes zero, after a Bonferroni correction for the "
            "number of methods."
        )
