"""What all steps that choose edges share."""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from cohortgraph.study.base import Settings, Several, fault, shorthand
from cohortgraph.study.networks.base import NetworkMethod

if TYPE_CHECKING:
    from cohortgraph.graph.sparsifiers.thresholds import Sparsifier

MOST_THRESHOLDS = 1000


class Range(Settings):
    start: Decimal
    stop: Decimal
    step: Decimal = Field(gt=0)


def _listed(grid: Any) -> Any:
    if not isinstance(grid, dict):
        return grid
    steps = Range.model_validate(grid)
    count = (steps.stop - steps.start) / steps.step
    if not 0 <= count < MOST_THRESHOLDS:
        raise fault(f"`stop` must lie 0 to {MOST_THRESHOLDS - 1} steps above `start`.")
    return [float(steps.start + place * steps.step) for place in range(int(count) + 1)]


Grid = Annotated[
    Several[Annotated[float, Field(ge=0)]],
    Field(min_length=1, max_length=MOST_THRESHOLDS),
    AfterValidator(lambda grid: sorted(grid)),
    shorthand(_listed),
]


class EdgeRule(Settings):
    fitted: ClassVar[bool] = False

    def objection(self, network: NetworkMethod) -> str:
        """Why it cannot be applied to this kind of network; empty if it can."""
        return ""

    def build(self) -> Sparsifier:
        from cohortgraph.graph.sparsifiers.catalogue import sparsifier

        return sparsifier(self.plain())

    def describe(self) -> str:
        """Which edges were kept."""
        raise NotImplementedError


class Step(EdgeRule):
    grid: Grid | None = Field(
        None, description="The thresholds: a list, or `{start: 0.01, stop: 0.5, step: 0.01}`."
    )
    threshold: float | None = Field(
        None, ge=0, description="Or a single one, for a step that does not carry the grid."
    )
    share: ClassVar[str] = ""  # what a threshold is called, if it lies from 0 to 1
    usual: ClassVar[float | None] = None  # the threshold if none is given

    @model_validator(mode="after")
    def _has_thresholds(self) -> Self:
        given = 2 - [self.grid, self.threshold].count(None)
        if given == 2 or (not given and self.usual is None):
            raise fault("Give either a `grid` of thresholds or one `threshold`.")
        if self.share and (found := self.listed[-1]) > 1:
            raise fault(f"Found the {self.share} {found:g}. Write 10% as 0.1.", self.given_as)
        return self

    @property
    def given_as(self) -> str:
        return "grid" if self.grid else "threshold"

    @property
    def listed(self) -> list[float]:
        return self.grid or [(self.usual if self.threshold is None else self.threshold) or 0.0]

    @property
    def span(self) -> str:
        low, high, count = self.listed[0], self.listed[-1], len(self.listed)
        return f"{low:g}" if count == 1 else f"{low:g} to {high:g} ({count} thresholds)"
