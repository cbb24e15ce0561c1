"""Regression models. Each takes the form that suits the outcome."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, PositiveFloat

from cohortgraph.study.base import Several, Text
from cohortgraph.study.models.base import ChainMethod
from cohortgraph.study.models.steps import one_or_tuned

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.models.chain import Chain
    from cohortgraph.models.design import Learner, Step
    from cohortgraph.models.task import Task


class LinearModel(ChainMethod):
    """Least squares, or logistic, multinomial or Cox regression, with a table of coefficients."""

    method: Literal["linear"]

    @property
    def _weighs_curves_itself(self) -> bool:
        """Then the weight function is the regression's own coefficient, and no earlier step."""
        return self.thresholds == "functional" and not self.select

    def steps(self) -> dict[str, Step]:
        steps = super().steps()
        if self._weighs_curves_itself:
            del steps["functional"]
        return steps

    def learner(self, task: Task) -> Learner:
        from cohortgraph.models.functional import FunctionalRegression
        from cohortgraph.models.regression import Linear

        return FunctionalRegression() if self._weighs_curves_itself else Linear()

    def learner_in_words(self) -> str:
        return "The model was a regression."


class MixedModel(ChainMethod):
    """A regression with a random intercept for each site, family or other group."""

    method: Literal["mixed"]
    groups: Text = Field(description="The column of groups. It is no fixed covariate here.")

    @property
    def labels(self) -> list[str]:
        return [*super().labels, self.groups]

    def build_on(self, task: Task, blocks: Mapping[str, FeatureBlock]) -> Chain:
        fixed = [name for name in task.covariates if name != self.groups]
        return super().build_on(replace(task, covariates=fixed), blocks)

    def learner(self, task: Task) -> Learner:
        from cohortgraph.models.mixed import Mixed

        return Mixed(self.groups)

    def learner_in_words(self) -> str:
        return (
            f"The model was a regression with a random intercept for {self.groups}, fitted by "
            "restricted maximum likelihood with Laplace's approximation [@wood2011]."
        )


class PenalisedModel(ChainMethod):
    penalty: Several[PositiveFloat] | None = Field(
        None,
        min_length=1,
        description="One value, or several to tune over, against the summed loss on standardised "
        "features. By default a wide grid that follows the data.",
    )

    def penalty_in_words(self) -> str:
        chosen = f"of {one_or_tuned(self.penalty)}" if self.penalty else "tuned in the inner loop"
        return f"with a penalty {chosen}"


class RidgeModel(PenalisedModel):
    """A quadratic penalty, on the scale of scikit-learn's `alpha` and 1 / `C`."""

    method: Literal["ridge"]
    standardise: bool = Field(
        True, description="If false, all features are scaled alike, which suits tangent edges."
    )

    @property
    def keeps_codes_sparse(self) -> bool:
        only_codes = all(each.method == "codes" for each in self.features)
        return (
            only_codes
            and self.thresholds in ("average", "all")
            and not (self.select or self.adjust)
        )

    def learner(self, task: Task) -> Learner:
        from cohortgraph.models.ridge import Ridge

        return Ridge(self.penalty, self.standardise)

    def learner_in_words(self) -> str:
        scaled = "standardised" if self.standardise else "jointly scaled"
        return (
            f"The model was a ridge regression [@hoerl1970] on {scaled} features, "
            f"{self.penalty_in_words()}."
        )


class LassoModel(PenalisedModel):
    """An absolute penalty, which selects features. It is glmnet's lambda times the sample size."""

    method: Literal["lasso"]

    def learner(self, task: Task) -> Learner:
        from cohortgraph.models.lasso import ElasticNet

        return ElasticNet([1], self.penalty)

    def learner_in_words(self) -> str:
        return f"The model was a lasso [@tibshirani1996] {self.penalty_in_words()}."


class ElasticNetModel(PenalisedModel):
    """A mix of the lasso's and the ridge penalty."""

    method: Literal["elastic_net"]
    lasso_share: Several[Annotated[float, Field(gt=0, le=1)]] = Field(
        [0.1, 0.5], min_length=1, description="The lasso's part; several values are tuned."
    )

    def learner(self, task: Task) -> Learner:
        from cohortgraph.models.lasso import ElasticNet

        return ElasticNet(self.lasso_share, self.penalty)

    def learner_in_words(self) -> str:
        return (
            f"The model was an elastic net [@zou2005] {self.penalty_in_words()} and a lasso "
            f"share of {one_or_tuned(self.lasso_share)}."
        )
