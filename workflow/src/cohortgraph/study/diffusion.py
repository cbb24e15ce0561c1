"""The settings of every method that diffuses."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from cohortgraph.study.base import Settings, fault

if TYPE_CHECKING:
    from cohortgraph.graph.diffusion.operators import Diffusion

Operator = Literal[
    "random_walk", "symmetric_walk", "walk_with_restart", "insulated_heat", "diffusion_kernel"
]
WORDS = {
    "random_walk": "a random walk of {steps} steps",
    "symmetric_walk": "a random walk of {steps} steps on the symmetrically normalised network",
    "walk_with_restart": "a random walk with restart (probability {restart:g}) on the "
    "symmetrically normalised network",
    "insulated_heat": "insulated heat diffusion (restart probability {restart:g})",
    "diffusion_kernel": "the diffusion kernel (time {time:g})",
}

# The setting that says how far each operator spreads.
REACH = {"walk_with_restart": "restart", "insulated_heat": "restart", "diffusion_kernel": "time"}


def operator_field(default: Operator) -> Any:
    return Field(default, description="How seeds [spread](methods/diffusion.md#operators).")


def restart_field(default: float) -> Any:
    return Field(
        default,
        ge=1e-4,
        le=1,
        description="The probability of returning to the seeds at each step. Less spreads further.",
    )


class DiffusionSettings(Settings):
    operator: Operator = operator_field("insulated_heat")
    restart: float = restart_field(0.3)
    steps: int = Field(3, ge=1, le=1000, description="The length of a walk with no restart.")
    time: PositiveFloat = Field(0.1, description="How long the diffusion kernel spreads.")
    dead_ends: Literal["stay", "lose", "restart"] = Field(
        "stay", description="What becomes of heat at a node with no edge out."
    )

    @model_validator(mode="after")
    def _suits_the_operator(self) -> Self:
        if (self.dead_ends == "restart" and self.operator != "insulated_heat") or (
            self.dead_ends == "lose" and self.operator == "diffusion_kernel"
        ):
            raise fault(f"{self.operator} has no rule {self.dead_ends!r}. Use stay.", "dead_ends")
        return self

    @property
    def has_restarts(self) -> bool:
        return REACH.get(self.operator) == "restart"

    def diffusion(self, adjacency: Any) -> Diffusion:
        from cohortgraph.graph.diffusion.operators import Diffusion

        return Diffusion(adjacency, **self.model_dump(include=set(DiffusionSettings.model_fields)))

    def diffusion_sentence(self) -> str:
        """A phrase such as "the diffusion kernel (time 0.1)", with its citation."""
        return f"{WORDS[self.operator].format(**dict(self))} [@dinanni2020]"
