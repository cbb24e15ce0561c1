"""The layer of a simulated questionnaire."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from cohortgraph.study.base import Settings
from cohortgraph.study.cohorts.table_layer import BuiltInTable

if TYPE_CHECKING:
    import pandas as pd


class AnswerTruth(Settings):
    """Two scales of five items, `mood1` to `fear5`, in the layer `answers`. The column `group`
    holds `patient` or `control`."""

    individuals: int = Field(800, ge=1, le=99_999, description="How many.")
    seed: int = Field(1, ge=0, description="Decides the cohort; the study's seed does not.")


class AnswerLayer(BuiltInTable):
    kind: Literal["simulated_answers"] = "simulated_answers"
    seed: int

    def describe(self) -> str:
        return "Simulated answers to ten items, from 1 to 5, of which 1% are missing."

    def read(self, ids: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
        from cohortgraph.data.simulated.answers import simulate_answers

        values = simulate_answers(list(ids), self.seed).sort_index(axis="columns")
        values.attrs["measured_variables"] = values.shape[1]
        return ((person, values.loc[[person]]) for person in ids)
