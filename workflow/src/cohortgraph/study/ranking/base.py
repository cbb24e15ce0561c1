"""What the settings of all ranking methods share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field

from cohortgraph.study.base import Method
from cohortgraph.study.diffusion import REACH

if TYPE_CHECKING:
    from cohortgraph.analyses.ranking.inputs import Inputs, Ranked
    from cohortgraph.analyses.ranking.significance import Null
    from cohortgraph.data.genes.interactome import Interactome
    from cohortgraph.study.networks.interactomes import Shared
    from cohortgraph.study.ranking.analysis import Ranking


def permutations_field(default: int) -> Any:
    return Field(default, ge=0, le=1_000_000, description="Shuffles for p-values; 0 gives none.")


class RankingMethod(Method):
    learns_from_known: ClassVar[bool] = False
    infers_network: ClassVar[bool] = False
    permutations: int = permutations_field(199)

    @property
    def evidence_names(self) -> list[str]:
        return []

    @property
    def layer_evidence(self) -> list[str]:
        """That of which it needs each individual's values."""
        return []

    @property
    def more_networks(self) -> list[Shared]:
        return []

    @property
    def score_needs_shuffles(self) -> bool:
        return bool(getattr(self, "weight_by_p", False))

    @property
    def reach(self) -> str | None:
        """The setting that says how far it diffuses."""
        if operator := getattr(self, "operator", None):
            return REACH.get(operator)
        return "restart" if hasattr(self, "restart") else None

    def faults(self, analysis: Ranking) -> Iterator[str]:
        """What it needs of the analysis, and does not get."""
        yield from ()

    def check_against(self, network: Interactome) -> None:
        """Refuse its own files if they do not fit the interactome."""

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        raise NotImplementedError
