"""The questions that a study asks of its cohorts."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.study.base import Several, fault, in_words
from cohortgraph.study.cohorts.cohort import Cohort
from cohortgraph.study.features.graph import GraphFeatures
from cohortgraph.study.features.methods import Features, NamedFeatures
from cohortgraph.study.links.analysis import Links
from cohortgraph.study.models.methods import Model, NamedModel
from cohortgraph.study.models.regressions import LinearModel, RidgeModel
from cohortgraph.study.prediction.questions import OutcomeAnalysis, QuestionSettings
from cohortgraph.study.prediction.validation import Validation
from cohortgraph.study.ranking.analysis import Ranking
from cohortgraph.study.simulation.analysis import Simulation
from cohortgraph.study.structure.analysis import Structure
from cohortgraph.study.subtypes.analysis import Subtypes

BASELINES = ("baseline_covariates", "baseline_ridge")


class Prediction(OutcomeAnalysis):
    """How well each model predicts an outcome, beside the two baselines."""

    kind: Literal["prediction"]
    models: Several[NamedModel] = Field(min_length=1, description="The names of the models.")
    validation: Validation = Field(default_factory=Validation, description="How they are tested.")
    missing_layers: Literal["exclude", "keep"] = Field(
        "exclude",
        description="What becomes of those who lack some of the layers. If kept, they have no edge "
        "in that layer's patient networks, and other models take its training mean.",
    )
    cutoff: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="For a binary outcome, the probability from which someone counts as a case "
        "in sensitivity and the like. By default the share of cases.",
    )

    @model_validator(mode="after")
    def _has_models_that_fit(self) -> Self:
        for place, model in enumerate(self.models):
            if not model.name:
                raise fault("Define the model under `models`, and name it here.", "models", place)
            if self.outcome.kind not in model.outcome_kinds:
                kinds = in_words(sorted(model.outcome_kinds))
                text = (
                    f"{model.name!r} takes {kinds} outcomes, and this one is {self.outcome.kind}."
                )
                raise fault(text, "models", place)
            for name in {*model.columns, *model.labels} & {*self.outcome.columns}:
                text = f"{model.name!r} reads {name!r}, which is the outcome. Remove it there."
                raise fault(text, "models", place)
            if self.validation.groups in model.harmonised_sites:
                raise fault(
                    f"{model.name!r} harmonises over {self.validation.groups!r}, which needs each "
                    "site in training, but `groups` holds whole sites out. Remove one of the two.",
                    "models",
                    place,
                )
        if self.cohort in self.validation.external:
            raise fault(f"{self.cohort!r} is what the models learn from.", "validation", "external")
        if self.cutoff and self.outcome.kind != "binary":
            raise fault("Only a binary outcome has a cut-off. Remove it.", "cutoff")
        return self

    @property
    def cohorts(self) -> dict[str, tuple[str, ...]]:
        return super().cohorts | dict.fromkeys(self.validation.external, ("validation", "external"))

    @property
    def used_covariates(self) -> list[str]:
        """A group's own level is never seen in training, so its column cannot be a covariate."""
        return [name for name in self.covariates if name not in self.fold_columns]

    @property
    def fold_columns(self) -> list[str]:
        return list(filter(None, [self.validation.groups, self.validation.given]))

    @property
    def site(self) -> str | None:
        named = (name for name in [*self.fold_columns, *self.covariates] if _SITE.fullmatch(name))
        return self.validation.site or next(named, None)

    @property
    def feature_sets(self) -> list[Features]:
        every = (each for model in self.models for each in model.feature_sets)
        return list({(each.name, each.key): each for each in every}.values())

    @property
    def curve_sets(self) -> list[GraphFeatures]:
        return [each for each in self.feature_sets if isinstance(each, GraphFeatures) and each.grid]

    @property
    def model_columns(self) -> list[str]:
        """What a new individual must have, to be scored by all the models."""
        read = [name for model in self.models for name in [*model.columns, *model.labels]]
        return list(dict.fromkeys([*self.used_covariates, *read]))

    def all_models(self, cohort: Cohort) -> dict[str, Model]:
        plain = [cohort.layers[name].baseline_features(name) for name in self.layers]
        read = {name for model in self.models for name in model.variables_read}
        variables = sorted(read.difference(self.used_covariates))
        # Scaling each indicator alone would give the rarest codes the weakest penalty.
        only_codes = {each.method for each in plain} == {"codes"} and not variables
        return {model.name: model for model in self.models} | {
            BASELINES[0]: LinearModel(method="linear", features=[]),
            BASELINES[1]: RidgeModel(
                method="ridge", features=plain, variables=variables, standardise=not only_codes
            ),
        }

    def named_columns(self) -> dict[str, list[str]]:
        validation = [*self.fold_columns, *filter(None, [self.site]), *self.validation.subgroups]
        return super().named_columns() | {"models": self.model_columns, "validation": validation}

    def question(self) -> QuestionSettings:
        how = self.validation.model_dump(include={"groups", "given"})
        how["needs_every_layer"] = self.missing_layers == "exclude"
        return super().question().model_copy(update={"covariates": self.used_covariates, **how})

    def describe(self) -> str:
        covariates = in_words(self.used_covariates)
        others = "other " * (not all(model.takes_covariates for model in self.models))
        adjusted = f"Every {others}model also had {covariates} as covariates. "
        kept = "Those who lacked some of the layers were kept. " * (self.missing_layers == "keep")
        return (
            f"{self.outcome.describe()} {adjusted * bool(covariates)}{kept}Missing features and "
            "covariates were replaced by their training mean, except in networks between patients. "
            f"{self.validation.describe()}"
        )


_SITE = re.compile(
    r"((study|scan|scanning)[\W_]?)?(site|centre|center)([\W_]?(id|name|code))?", re.I
)


class Associations(OutcomeAnalysis):
    """Which features are associated with an outcome, given the covariates. Nothing is predicted."""

    kind: Literal["associations"]
    features: Several[NamedFeatures] = Field(
        min_length=1, description="The names of feature sets that learn nothing."
    )
    correction: Literal["fdr", "holm", "bonferroni"] = Field(
        "fdr", description="For the number of tests, over all the feature sets together."
    )

    @model_validator(mode="after")
    def _has_independent_rows(self) -> Self:
        for place, features in enumerate(self.features):
            if features.fitted:
                raise fault(
                    f"{features.name!r} is learnt from everyone, so individuals' values are not "
                    "independent and the tests would not hold. Use it in a prediction.",
                    "features",
                    place,
                )
        return self

    @property
    def feature_sets(self) -> list[Features]:
        return self.features

    def describe(self) -> str:
        correction = {
            "fdr": "the false discovery rate was controlled [@benjamini1995]",
            "holm": "p-values were corrected by Holm's method",
            "bonferroni": "p-values were corrected by Bonferroni's method",
        }[self.correction]
        return (
            f"Each feature of {in_words([each.name for each in self.features])} was added alone to "
            f"a regression of the {self.outcome.kind} outcome {self.outcome.label()} on "
            f"{in_words(self.covariates) or 'a constant'}, among those who had it, and tested by "
            f"a score test (for a continuous outcome, the t test). Over all tests, {correction}."
        )


Analysis = Annotated[
    Prediction | Associations | Simulation | Structure | Subtypes | Ranking | Links,
    Field(discriminator="kind"),
]
