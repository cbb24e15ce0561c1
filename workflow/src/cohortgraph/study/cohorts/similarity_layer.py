"""A layer that holds similarities between individuals, so that raw data need not be shared."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from cohortgraph.study.base import Text
from cohortgraph.study.cohorts.table_layer import TableLayer
from cohortgraph.study.features.from_layers import SimilarityFeatures
from cohortgraph.study.features.methods import Features

if TYPE_CHECKING:
    import pandas as pd


class SimilarityLayer(TableLayer):
    """A matrix with ids in its first column and its header; more means more alike. New
    individuals need a row each, with a column for everyone whom the model learnt from."""

    kind: Literal["similarity"]  # type: ignore[assignment]
    id: Text = Field(description="The column of ids.")
    transform: None = Field(None, description="Similarities take no transform.")
    max_missing: float = Field(
        1, ge=0, le=1, description="Exclude whoever lacks a larger share of their similarities."
    )

    @property
    def holds(self) -> str:
        return "similarity"

    def preparation(self) -> dict[str, Any]:
        return {}

    def baseline_features(self, name: str) -> Features:
        return SimilarityFeatures(method="similarities", layer=name)

    def describe(self) -> str:
        return f"Similarities between individuals were given. {super().describe()}"

    def _values(self) -> pd.DataFrame:
        from cohortgraph.data.similarity_matrix import similarity_matrix

        values = super()._values()
        ids = self.ids.build().of(values.columns, self.path)
        values = values[[name for name in values if name in ids]].rename(columns=ids)
        return similarity_matrix(values, self.path)
