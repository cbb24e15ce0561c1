"""The settings of the simulated cohort with several layers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from cohortgraph.study.base import Settings
from cohortgraph.study.cohorts.table_layer import BuiltInTable

if TYPE_CHECKING:
    import pandas as pd

OMICS = ("expression", "methylation", "protein")


class OmicsTruth(Settings):
    """The table layers are `expression`, `methylation` and `protein`, whose first 12 variables are
    higher in subtype A, B and C. The columns are `subtype`, `age`, `sex` and `years` to `death`."""

    individuals: int = Field(150, ge=1, le=99_999, description="How many.")
    separation: float = Field(
        1.6, ge=0, description="How much higher, in standard deviations. At 0 all is noise."
    )
    lacking: float = Field(0, ge=0, le=1, description="The share who lack one of the layers.")
    seed: int = Field(1, ge=0, description="Decides the cohort; the study's seed does not.")


class OmicsLayer(BuiltInTable):
    kind: Literal["simulated_omics"] = "simulated_omics"
    measured: str
    separation: float
    seed: int

    def describe(self) -> str:
        return f"Simulated {self.measured}: normal noise, with 12 variables that mark one subtype."

    def read(self, ids: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
        import pandas as pd

        from cohortgraph.data.simulated.layers import simulate_values, variables_of

        variables = pd.Index(variables_of(self.measured))
        for person in ids:
            values = simulate_values(person, self.measured, self.separation, self.seed)
            row = pd.DataFrame(values[None], columns=variables)
            row.attrs["measured_variables"] = len(variables)
            yield person, row
