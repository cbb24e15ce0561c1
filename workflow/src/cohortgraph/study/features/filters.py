"""Information filters as steps that choose edges."""

from __future__ import annotations

from typing import ClassVar, Literal

from cohortgraph.study.features.sparsifier_base import EdgeRule, Step
from cohortgraph.study.networks.base import NetworkMethod


class PlanarStep(EdgeRule):
    grid: ClassVar[None] = None

    def objection(self, network: NetworkMethod) -> str:
        return "A directed network has no planar filter. Use `density`." * network.directed


class ByTmfg(PlanarStep):
    """Keep the triangulated maximally filtered graph: up to 3 edges a node, less 6."""

    method: Literal["tmfg"]

    def describe(self) -> str:
        return "the triangulated maximally filtered graph [@massara2016]"


class ByPmfg(PlanarStep):
    """Keep the planar maximally filtered graph: the strongest edges that need not cross."""

    method: Literal["pmfg"]

    def describe(self) -> str:
        return "the planar maximally filtered graph [@tumminello2005]"


class ByMeanDegree(Step):
    """Keep the strongest edges. A threshold is the mean degree, by default 3 (ECO)."""

    method: Literal["eco"]
    usual = 3

    def describe(self) -> str:
        return f"the strongest edges up to a mean degree of {self.span} [@devicofallani2017]"


class ByDisparity(Step):
    """Keep the edges with a significant share of either end's strength, by default at 0.05."""

    method: Literal["disparity"]
    share = "significance level"
    usual = 0.05

    def describe(self) -> str:
        return (
            f"the edges that passed the disparity filter [@serrano2009] at a level of {self.span}"
        )
