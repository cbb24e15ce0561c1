"""The analysis that finds subtypes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.errors import InputError
from cohortgraph.study.base import Several, Text, fault, in_words
from cohortgraph.study.cohorts.tables import build_conditions
from cohortgraph.study.features.methods import Features
from cohortgraph.study.networks.pathways import PathwayFile
from cohortgraph.study.prediction.outcomes import OutcomeSettings
from cohortgraph.study.prediction.questions import OutcomeAnalysis
from cohortgraph.study.subtypes.methods import Find

if TYPE_CHECKING:
    from cohortgraph.analyses.flow import Checks, Flow
    from cohortgraph.analyses.sample import Sample
    from cohortgraph.analyses.subtypes.consensus import Resampler
    from cohortgraph.data.roster import Roster

FEWEST_PER_SUBTYPE = 3


class Subtypes(OutcomeAnalysis):
    """Which groups the patients fall into, how stable those are, and what sets them apart."""

    kind: Literal["subtypes"]
    find: Find = Field(description="The way to find them, and the data that it reads.")
    number: Several[Annotated[int, Field(ge=2, le=50)]] = Field(
        [], description="How many subtypes, or the numbers to choose from. By default 2 to 5."
    )
    clustering: Literal["direct", "consensus"] | None = Field(
        None,
        description="Whether the subtypes come from one fit to everyone, or from the consensus "
        "of the resamples. For fused networks the default is `direct`.",
    )
    resamples: int | None = Field(
        None, ge=10, description="How many show the stability. For fused networks, 50 by default."
    )
    resampled_share: float = Field(0.8, ge=0.5, le=0.95, description="Of the patients, in each.")
    max_refitted: int | None = Field(
        None,
        ge=50,
        description="The most patients in whom a resample finds subtypes; its others are assigned "
        "to those. For fused networks, whose cost grows with the square, 2,000 by default.",
    )
    resamples_per_job: int = Field(50, ge=1, description="The most resamples in one job.")
    outcome: OutcomeSettings | None = Field(  # type: ignore[assignment]
        None, description="What the subtypes are tested against. It plays no part in finding them."
    )
    covariates: Several[Text] = Field(
        [], description="Columns that the test is adjusted for. Text makes categories."
    )
    compare: Several[Text] = Field(
        [],
        description="Columns of known groups, such as a diagnosis or a batch, to cross them with.",
    )
    pathways: PathwayFile | None = Field(
        None, description="A GMT file, or these settings, for the pathways that mark each subtype."
    )
    assign: Several[Text] = Field(
        [], description="Other cohorts whose patients are assigned to the subtypes, one by one."
    )

    @model_validator(mode="after")
    def _has_honest_covariates(self) -> Self:
        if self.outcome is None:
            if self.covariates or self.categorical:
                raise fault("Covariates adjust the test of an `outcome`. Add one.", "covariates")
            return self
        for name in {*self.find.columns} & {*self.outcome.columns}:
            text = f"It reads {name!r}, which is the outcome, so no test would hold. Remove it."
            raise fault(text, "find")
        return OutcomeAnalysis._has_honest_covariates(self)  # type: ignore[operator]

    @model_validator(mode="after")
    def _assigns_others(self) -> Self:
        if self.cohort in self.assign:
            raise fault(f"{self.cohort!r} is where the subtypes are found.", "assign")
        return self

    @model_validator(mode="after")
    def _has_a_number_within_reach(self) -> Self:
        if self.numbers[-1] > (most := self.find.most_subtypes):
            raise fault(f"{self.find.method} finds at most {most} subtypes. Lower it.", "number")
        return self

    @property
    def numbers(self) -> list[int]:
        return sorted(self.number or self.find.default_numbers)

    @property
    def resample_count(self) -> int:
        return self.resamples or self.find.default_resamples

    @property
    def refit_limit(self) -> int | None:
        return self.max_refitted or self.find.default_max_refitted

    @property
    def by_consensus(self) -> bool:
        return (self.clustering or self.find.default_clustering) == "consensus"

    @property
    def cohorts(self) -> dict[str, tuple[str, ...]]:
        return super().cohorts | dict.fromkeys(self.assign, ("assign",))

    @property
    def feature_sets(self) -> list[Features]:
        return self.find.feature_sets

    def named_columns(self) -> dict[str, list[str]]:
        return {
            "outcome": self.outcome.columns if self.outcome else [],
            "covariates": self.covariates,
            "where": list(self.where),
            "find": self.find.columns,
            "compare": self.compare,
        }

    def flow(self, roster: Roster, layer_checks: Mapping[str, Checks]) -> Flow:
        """Someone who lacks the outcome still gets a subtype."""
        from cohortgraph.analyses.flow import Flow
        from cohortgraph.data.conditions import failures

        checks = {name: layer_checks[name] for name in self.layers}
        flow = Flow(roster)
        failed = failures(roster.only(flow.remaining), build_conditions(self.where))
        (flow.require_any_layer if self.find.takes_missing_layers else flow.require_layers)(checks)
        flow.drop(failed)
        self.require_patients(flow, checks)
        return flow

    def require_patients(self, flow: Flow, checks: Mapping[str, Checks]) -> None:
        from cohortgraph.analyses.sample import FEWEST_INDIVIDUALS

        flow.require_enough(FEWEST_INDIVIDUALS)
        ids = flow.remaining
        share = min(self.resampled_share, (self.refit_limit or len(ids)) / len(ids))
        if (most := round(share * len(ids)) // FEWEST_PER_SUBTYPE) < self.numbers[-1]:
            raise InputError(
                f"`number` goes up to {self.numbers[-1]}, but {len(ids)} patients are too few for "
                f"more than {most} subtypes. Lower it."
            )
        held = {
            name: sum(not found[person]["reason"] for person in ids if person in found)
            for name, found in checks.items()
        }
        self.find.require_patients({name: round(share * count) for name, count in held.items()})

    def resampler(self, seed: int) -> Resampler:
        from cohortgraph.analyses.subtypes.consensus import Resampler

        return Resampler(self.resampled_share, seed, self.refit_limit)

    def tested(self, roster: Roster) -> Sample | None:
        """Those of some patients who have the outcome, with their covariates."""
        if self.outcome is None:
            return None
        return self.question().model_copy(update={"where": {}}).build().select(roster, {})[0]

    def describe(self) -> str:
        numbers = in_words([str(count) for count in self.numbers])
        limit = ""
        if self.refit_limit:
            limit = f", of whom at most {self.refit_limit:,} were refitted and any others assigned"
        sentences = [
            self.find.describe(),
            f"The number of subtypes was {'chosen from ' * (len(self.numbers) > 1)}{numbers}.",
            f"All was repeated on {self.resample_count:,} resamples of {self.resampled_share:.0%} "
            f"of the patients{limit}. A subtype's stability is its mean Jaccard index with the "
            "most similar cluster of each resample [@hennig2007].",
        ]
        if self.by_consensus:
            sentences.append(
                "The subtypes were cut by average linkage from the share of resamples in which two "
                "patients fell together [@monti2003]."
            )
        if self.outcome:
            is_survival = self.outcome.kind == "survival"
            adjusted = f", also given {in_words(self.covariates)}" * bool(self.covariates)
            sentences.append(
                f"The outcome {self.outcome.label()} played no part in this. It was compared "
                f"between the subtypes by {'the log-rank test and by ' * is_survival}the "
                f"likelihood ratio of a {'Cox' if is_survival else 'regression'} model{adjusted}."
            )
        if self.pathways:
            sentences.append(
                f"Pathways were {self.pathways.describe()}, each scored as the mean of its "
                "standardised members."
            )
        return " ".join(sentences)
