"""What all ways to find subtypes share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from cohortgraph.study.base import Method
from cohortgraph.study.features.methods import Features

if TYPE_CHECKING:
    from cohortgraph.analyses.subtypes.finder import Finder


class SubtypeMethod(Method):
    default_clustering: ClassVar[str] = "direct"
    default_resamples: ClassVar[int] = 50
    default_max_refitted: ClassVar[int | None] = None
    default_numbers: ClassVar[list[int]] = [2, 3, 4, 5]
    most_subtypes: ClassVar[int] = 50
    takes_missing_layers: ClassVar[bool] = False

    @property
    def feature_sets(self) -> list[Features]:
        raise NotImplementedError

    @property
    def own_columns(self) -> list[str]:
        """The columns of the individuals' table that it reads for any patient, new ones too."""
        return [name for features in self.feature_sets for name in features.columns]

    @property
    def columns(self) -> list[str]:
        training = [name for features in self.feature_sets for name in features.training_columns]
        return list(dict.fromkeys(self.own_columns + training))

    @property
    def named_parts(self) -> list[Method]:
        """Entries of the study whose names its results show."""
        return []

    def build(self, seed: int) -> Finder:
        raise NotImplementedError

    def variants(self) -> dict[str, dict[str, Any]]:
        """By a label, changes of its settings that would be as easy to defend."""
        return {}

    def require_patients(self, resampled: Mapping[str, int]) -> None:
        """Refuse settings that do not suit a resample with so many patients in each layer."""
