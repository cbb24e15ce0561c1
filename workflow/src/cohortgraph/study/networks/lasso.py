"""Partial correlations under a lasso penalty."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Literal

from pydantic import Field, PositiveFloat

from cohortgraph.study.networks.base import MayBeEmpty, SeriesNetwork
from cohortgraph.study.networks.correlations import Correlation, OfCorrelations

if TYPE_CHECKING:
    from cohortgraph.networks.base import NetworkSource
    from cohortgraph.networks.psychometric.matrices import Rule


class GraphicalLasso(MayBeEmpty, OfCorrelations):
    """Sparse partial correlations, at a fixed penalty."""

    method: Literal["graphical_lasso"]
    penalty: PositiveFloat = Field(
        0.1, description="On the scale of the correlations: above the largest, no edge is left."
    )

    def rule(self) -> Rule:
        from cohortgraph.networks.lasso import at_penalty

        return partial(at_penalty, **self.options())

    def describe(self) -> str:
        return (
            f"partial correlations from the graphical lasso [@friedman2008], with a penalty of "
            f"{self.penalty:g}, on {self.correlations_in_words()}{self.empty_in_words()}"
        )


class GroupGraphicalLasso(SeriesNetwork, Correlation):
    """Sparse partial correlations with the same edges for everyone. Fitted inside the fold."""

    method: Literal["group_graphical_lasso"]
    penalty: PositiveFloat = Field(
        0.1, description="On each edge's root mean square over the training individuals."
    )

    @property
    def fitted(self) -> bool:
        return True

    def build(self) -> NetworkSource:
        from cohortgraph.networks.group_lasso import GroupLassoNetwork

        return GroupLassoNetwork(self.layer, self.penalty)

    def describe(self) -> str:
        return (
            f"partial correlations between the nodes of the layer {self.layer}, from a graphical "
            f"lasso with a group penalty of {self.penalty:g} [@varoquaux2010group] whose common "
            "edges were learnt in the training fold"
        )
