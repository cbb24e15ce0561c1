"""Feature sets that are made from a layer of coded events."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from cohortgraph.study.features.base import LayerFeatures

if TYPE_CHECKING:
    from cohortgraph.features.sources import FeatureSource


class HistoryFeatures(LayerFeatures):
    min_patients: int = Field(
        2, ge=1, description="A code counts if at least so many training patients have it."
    )

    @property
    def fitted(self) -> bool:
        return True

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        return ("events",)


class CodeFeatures(HistoryFeatures):
    """A column a code, with 1 for those who had it by the index. The codes are those of the
    training fold."""

    method: Literal["codes"]
    counts: bool = Field(False, description="Take log(1 + the number of visits with the code).")
    ancestors: bool = Field(False, description="Add a column for each group above the codes.")

    @property
    def is_stored_by_fold(self) -> bool:
        return False  # it is made sooner than it is read

    def source(self) -> FeatureSource:
        from cohortgraph.features.events.indicators import CodeIndicators

        return CodeIndicators(self.layer, self.min_patients, self.counts, self.ancestors)

    def describe(self) -> str:
        what = "Logarithmic counts" if self.counts else "Indicators"
        return (
            f"{what} of the codes in the layer {self.layer} that at least {self.min_patients} "
            f"training patients had{', and of the groups above them' * self.ancestors}."
        )
