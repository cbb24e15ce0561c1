"""The layers of simulated tumours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from cohortgraph.study.base import Settings
from cohortgraph.study.cohorts.table_layer import BuiltInTable

if TYPE_CHECKING:
    import pandas as pd


class TumourTruth(Settings):
    """Each of three subtypes is driven by one pathway of the `simulated` network.

    The layers are `mutations` and `expression`. The columns are `subtype`, `age`, and `years` to
    `death`, which depend on the subtype.
    """

    individuals: int = Field(120, ge=1, le=99_999, description="How many.")
    genes: int = Field(300, ge=90, description="The number of genes.")
    drivers: int = Field(
        3, ge=0, le=15, description="Mutated genes of the pathway, beside about ten passengers."
    )
    seed: int = Field(1, ge=0, description="Decides the cohort; the study's seed does not.")


class TumourLayer(BuiltInTable):
    kind: Literal["simulated_tumours"] = "simulated_tumours"
    measured: Literal["mutations", "expression"]
    genes: int
    drivers: int
    seed: int

    def describe(self) -> str:
        return f"Simulated {self.measured} of {self.genes} genes."

    def read(self, ids: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
        from cohortgraph.data.simulated.tumours import LAYERS

        for person in ids:
            row = LAYERS[self.measured](person, self.genes, self.drivers, self.seed).to_frame().T
            row.attrs["measured_variables"] = self.genes
            yield person, row
