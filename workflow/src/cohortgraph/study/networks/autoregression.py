"""Networks of lagged effects."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from cohortgraph.study.base import fault
from cohortgraph.study.networks.base import MayBeEmpty, SeriesNetwork

WEIGHTS = {
    "raw": "lagged coefficients",
    "standardised": "standardised lagged coefficients",
    "partial": "partial directed correlations",
}


class Autoregression(SeriesNetwork):
    network: Literal["temporal", "contemporaneous"] = Field(
        "temporal",
        description="Each node's effect on the next time point (directed, with self-loops), or "
        "the partial correlations of what those effects leave unexplained.",
    )

    @property
    def directed(self) -> bool:
        return self.network == "temporal"

    @property
    def has_self_loops(self) -> bool:
        return self.directed

    @property
    def holds_correlations(self) -> bool:
        return not self.directed

    def in_words(self, weights: str, model: str) -> str:
        edges = WEIGHTS[weights] if self.directed else "contemporaneous partial correlations"
        return f"{edges} of the layer {self.layer}, with no lag across a gap, from {model}"


class Var(Autoregression):
    """Vector autoregression of lag one, by least squares."""

    method: Literal["var"]
    weight: Literal["raw", "standardised", "partial"] = Field(
        "standardised",
        description="Of the temporal network: coefficients of z-scores, `raw` ones, which depend "
        "on each node's unit and spread, or partial directed correlations.",
    )

    @model_validator(mode="after")
    def _weighs_lagged_effects(self) -> Self:
        if self.weight != "standardised" and not self.directed:
            raise fault("Only the temporal network has a choice of weights. Remove it.", "weight")
        return self

    def describe(self) -> str:
        return self.in_words(self.weight, "a vector autoregression of lag one [@epskamp2018]")


class GraphicalVar(MayBeEmpty, Autoregression):
    """Vector autoregression with lasso penalties. Temporal edges are partial directed
    correlations."""

    method: Literal["graphical_var"]
    gamma: float = Field(0.5, ge=0, description="The EBIC's preference for few edges; 0 is BIC.")
    penalties: int = Field(50, ge=2, le=200, description="How many of each penalty are tried.")
    temporal_penalty: PositiveFloat | None = Field(
        None, description="On the lagged effects. By default the EBIC chooses each individual's."
    )
    contemporaneous_penalty: PositiveFloat | None = Field(
        None, description="On the residuals' precision. By default the EBIC chooses it too."
    )

    def describe(self) -> str:
        chosen = f"chosen from {self.penalties} by EBIC (gamma {self.gamma:g})"
        temporal, contemporaneous = (
            f"of {penalty:g}" if penalty else chosen
            for penalty in (self.temporal_penalty, self.contemporaneous_penalty)
        )
        return self.in_words(
            "partial",
            f"a graphical vector autoregression [@epskamp2018] with a temporal penalty {temporal} "
            f"and a contemporaneous one {contemporaneous}{self.empty_in_words()}",
        )
