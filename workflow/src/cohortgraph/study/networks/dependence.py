"""Networks of dependence and similarity that are no correlations."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from cohortgraph.study.networks.base import EstimatedNetwork


class MutualInformation(EstimatedNetwork):
    """Mutual information in nats, between nodes that are cut into bins of equal frequency."""

    method: Literal["mutual_information"]
    bins: int = Field(4, ge=2, le=100, description="It needs at least its square in observations.")
    correct_bias: bool = Field(
        True, description="Whether (bins − 1)² / 2n is taken off, by which short series gain."
    )

    def describe(self) -> str:
        return (
            f"values of mutual information between the nodes of the layer {self.layer}, each cut "
            f"into {self.bins} bins of equal frequency"
            + ", less the value expected of independent nodes"
            * self.correct_bias
        )


class GeneralisedAssociation(EstimatedNetwork):
    """Whether observations that are nearest in one node are near in the other: 0.5 by chance."""

    method: Literal["generalised_association"]

    def describe(self) -> str:
        return (
            "generalised measures of association [@gregorich2022] between the nodes of the layer "
            f"{self.layer}, averaged over both directions"
        )


class OfDistributions(EstimatedNetwork):
    standardise: bool = Field(
        False, description="Whether each node is z-scored first, so that only shapes are compared."
    )

    def in_words(self, name: str) -> str:
        return (
            f"{name} similarities [@gregorich2022] between kernel densities of the "
            f"{'z-scored ' * self.standardise}nodes of the layer {self.layer}"
        )


class JensenShannon(OfDistributions):
    """1 minus the Jensen-Shannon distance between two nodes' distributions of values."""

    method: Literal["jensen_shannon"]

    def describe(self) -> str:
        return self.in_words("Jensen-Shannon")


class KullbackLeibler(OfDistributions):
    """exp(-D), with D the symmetric Kullback-Leibler divergence of two nodes' distributions."""

    method: Literal["kullback_leibler"]

    def describe(self) -> str:
        return self.in_words("Kullback-Leibler")
