"""Gene sets in a file, for one patient network each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from cohortgraph.study.base import InputPath, fault, shorthand
from cohortgraph.study.files import PinnedFile, path_alone

if TYPE_CHECKING:
    from cohortgraph.features.patient_networks import Pathways


class PathwaySettings(PinnedFile):
    path: InputPath = Field(
        description="A GMT file, or a table with the columns `node` and `module`. May be gzipped."
    )
    sizes: tuple[int, int] = Field(
        (10, 200), description="The fewest and the most members that a set may have in the file."
    )
    min_measured: int = Field(5, ge=1, description="The fewest that it must have in the data.")
    min_overlap: float = Field(
        0.1,
        ge=0,
        le=1,
        description="Stop if the file and the data have a smaller share of genes in common, "
        "counted on the smaller of the two.",
    )

    @model_validator(mode="after")
    def _admits_some_size(self) -> Self:
        if self.sizes[1] < max(self.sizes[0], self.min_measured):
            raise fault("No set can meet these limits. Write [fewest, most].", "sizes")
        return self

    def read(self) -> dict[str, list[str]]:
        from cohortgraph.data.node_lists import read_sets

        sets = read_sets(self.path)
        self.require_unchanged()
        return sets

    def build(self) -> Pathways:
        """It is called with a feature set's labels, and gives each set's columns."""
        from cohortgraph.features.patient_networks import Pathways

        return Pathways(self.read, self.sizes, self.min_measured, self.min_overlap)

    def describe(self) -> str:
        return (
            f"the sets in {self.path.name} that had {self.sizes[0]} to {self.sizes[1]} members, "
            f"at least {self.min_measured} of them measured"
        )


PathwayFile = Annotated[PathwaySettings, shorthand(path_alone)]
