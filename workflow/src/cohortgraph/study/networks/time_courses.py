"""Networks from the course of a series: windows, warping and visibility."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.study.base import Text, fault
from cohortgraph.study.networks.base import MayBeEmpty, SeriesNetwork

if TYPE_CHECKING:
    from cohortgraph.networks.base import NetworkSource


class EdgeFrequency(MayBeEmpty, SeriesNetwork):
    """The share of sliding windows in which an edge's Pearson correlation passes a threshold."""

    method: Literal["edge_frequency"]
    window: int = Field(ge=3, description="A window's length in time points.")
    step: int = Field(1, ge=1, description="The time points from one window's start to the next.")
    density: float | None = Field(
        None, gt=0, le=1, description="Each window keeps this share of all pairs, the strongest."
    )
    weight: float | None = Field(
        None, ge=0, lt=1, description="Or it keeps the correlations above this."
    )

    @model_validator(mode="after")
    def _has_one_threshold(self) -> Self:
        if (self.density is None) == (self.weight is None):
            raise fault("Say which edges a window keeps, with either `density` or `weight`.")
        return self

    def describe(self) -> str:
        rule = (
            f"positive and among the strongest {100 * self.density:g}%"
            if self.density
            else f"above {self.weight:g}"
        )
        return (
            f"edge frequencies [@gregorich2022] of the layer {self.layer}: the share of windows "
            f"of {self.window} time points, {self.step} apart, in which a Pearson correlation "
            f"was {rule}{self.empty_in_words()}"
        )


class Warping(SeriesNetwork):
    max_shift: int | None = Field(
        None, ge=0, description="How many time points apart two matched ones may be at most."
    )

    def in_words(self, between: str) -> str:
        limit = "" if self.max_shift is None else f" by at most {self.max_shift} time points"
        return (
            f"similarities 1 / (1 + d) between {between}, with d the root mean square difference "
            f"of z-scores after dynamic time warping [@sakoe1978]{limit}"
        )


class DynamicTimeWarping(Warping):
    """How alike two nodes' z-scored series are, once their timing may stretch."""

    method: Literal["dynamic_time_warping"]

    def describe(self) -> str:
        return self.in_words(f"the nodes of the layer {self.layer}")


class OfOneSeries(SeriesNetwork):
    node: Text | None = Field(None, description="Which series, if the layer has several.")

    @property
    def has_common_nodes(self) -> bool:
        return False

    def build(self) -> NetworkSource:
        from cohortgraph.networks.base import OneSeriesNetwork

        return OneSeriesNetwork(self.layer, self.estimator())

    def series_in_words(self) -> str:
        return f"{f'{self.node} in ' if self.node else ''}the layer {self.layer}"


class SegmentWarping(Warping, OfOneSeries):
    """Dynamic time warping between the segments of one series, which are the nodes."""

    method: Literal["segment_warping"]
    length: int = Field(ge=2, description="A segment's length in time points.")

    def describe(self) -> str:
        return self.in_words(f"segments of {self.length} time points of {self.series_in_words()}")


class VisibilityGraph(OfOneSeries):
    """The time points of one series, linked where they can see each other. Edges weigh 1."""

    method: Literal["visibility_graph"]
    horizontal: bool = Field(
        False, description="Whether the line of sight is level. If not, it is the natural graph."
    )

    def describe(self) -> str:
        kind = "horizontal" if self.horizontal else "natural"
        source = "[@luque2009]" if self.horizontal else "[@lacasa2008]"
        return f"the links of the {kind} visibility graph {source} of {self.series_in_words()}"
