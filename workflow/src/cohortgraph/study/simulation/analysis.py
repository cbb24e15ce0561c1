"""An analysis that needs no data: how the methods fare where the truth is known."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cohortgraph.study.base import Settings, Several, fault, in_words

TRUTHS = {
    "sparse": "a ring",
    "triangulated": "planar and chordal, with 3p - 6 edges",
    "dense": "half of all pairs",
    "one_factor": "loadings of 0.4 to 0.8, which joins all pairs",
}


class WithoutData(Settings):
    @property
    def cohorts(self) -> dict[str, tuple[str, ...]]:
        return {}

    @property
    def layers(self) -> list[str]:
        return []


class ThresholdStrategies(WithoutData):
    """The default question. Compare `best`, `average` and `functional` under a known weight
    function, and count how often the 95% intervals cover the true performance of the model that
    would be saved."""

    kind: Literal["simulation"]
    question: Literal["thresholds"] = "thresholds"
    weights: Several[Literal["flat", "one_threshold", "sine", "none"]] = Field(
        ["flat", "one_threshold", "sine"], min_length=1, description="The true weight functions."
    )
    sizes: Several[Annotated[int, Field(ge=40, le=2000)]] = Field(
        [75, 150, 300, 600], min_length=1, description="The numbers of individuals."
    )
    outcome: Literal["continuous", "binary"] = Field("continuous", description="Its kind.")
    network_share: float = Field(
        0.3, gt=0, le=0.8, description="The share of the (latent) variance due to the network."
    )
    replicates: int = Field(100, ge=2, le=100_000, description="Cohorts for each weight and size.")
    folds: int = Field(5, ge=2, le=10, description="Outer folds in each cohort.")
    repeats: int = Field(2, ge=1, le=100, description="How often they are drawn.")

    def describe(self) -> str:
        return (
            f"From a simulated population of 6,000 networks, we drew {self.replicates:,} cohorts "
            f"each of {in_words([f'{size:,}' for size in self.sizes])} individuals. A "
            f"{self.outcome} outcome depended on age (10% of its variance, where the network has "
            "any) and on the clustering "
            f"curve over 20 densities, integrated with a known weight function "
            f"({self.network_share:.0%}). Each cohort was validated in {self.repeats} × "
            f"{self.folds} folds. The truth was the performance, in the rest of the population, "
            "of the model fitted on the whole cohort."
        )


class Recovery(WithoutData):
    """Compare the EBIC graphical lasso, the TMFG and LoGo on samples from known networks."""

    kind: Literal["simulation"]
    question: Literal["recovery"]
    truths: Several[Literal["sparse", "triangulated", "dense", "one_factor"]] = Field(
        ["sparse", "triangulated", "dense", "one_factor"],
        min_length=1,
        description="The kinds of true network.",
    )
    nodes: Several[Annotated[int, Field(ge=6, le=200)]] = Field(
        [10, 20, 40], min_length=1, description="The numbers of nodes."
    )
    sizes: Several[Annotated[int, Field(ge=30, le=100_000)]] = Field(
        [100, 250, 1000, 2500], min_length=1, description="The sample sizes."
    )
    replicates: int = Field(100, ge=2, le=100_000, description="True networks in each scenario.")
    gamma: float = Field(0.5, ge=0, le=1, description="Of the lasso's EBIC.")
    levels: int | None = Field(
        None, ge=2, le=10, description="Cut the values into this many equally likely answers."
    )

    @model_validator(mode="after")
    def _has_more_cases_than_nodes(self) -> Self:
        if min(self.sizes) <= max(self.nodes):
            raise fault(
                f"The correlations of {max(self.nodes)} nodes in {min(self.sizes)} individuals "
                "are singular. Raise `sizes`, or lower `nodes`.",
                "sizes",
            )
        return self

    def describe(self) -> str:
        truths = in_words([f"{name} ({TRUTHS[name]})" for name in self.truths])
        cut = f", cut into {self.levels} equally likely answers" * bool(self.levels)
        return (
            f"True networks of {in_words(list(map(str, self.nodes)))} nodes were {truths}. For "
            f"each of {self.replicates:,} networks a scenario, we drew two samples of "
            f"{in_words([f'{size:,}' for size in self.sizes])} multivariate normal values{cut}, "
            "and a third from another network of its kind. From their Pearson correlations we "
            f"estimated the graphical lasso with the lowest EBIC (gamma {self.gamma:g}) "
            "[@foygel2010], the TMFG [@massara2016] and LoGo [@barfuss2016], and compared them "
            "with the true partial correlations and with each other."
        )


def _with_a_question(given: Any) -> Any:
    return {"question": "thresholds"} | given if isinstance(given, dict) else given


Simulation = Annotated[
    ThresholdStrategies | Recovery,
    Field(discriminator="question"),
    BeforeValidator(_with_a_question),
]
