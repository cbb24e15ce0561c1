"""Which edges of a network are kept: a chain of steps, of which one may carry a grid."""

from __future__ import annotations

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, RootModel, model_validator

from cohortgraph.study.base import fault
from cohortgraph.study.features.sparsifier_base import EdgeRule, Step
from cohortgraph.study.networks.base import NetworkMethod

PLAIN_CORRELATIONS = ("pearson", "spearman")


class ByDensity(Step):
    """Keep the strongest edges, up to a share of all node pairs."""

    method: Literal["density"]
    share = "density"

    def describe(self) -> str:
        return f"the strongest edges up to a density of {self.span}"


class ByWeight(Step):
    """Keep the edges that are strictly stronger than a weight."""

    method: Literal["weight"]

    def describe(self) -> str:
        return f"the edges stronger than {self.span}"


class BySpanningTree(Step):
    """Keep the maximum spanning tree, then the strongest other edges up to any density given."""

    method: Literal["spanning_tree"]
    usual = 0
    share = "density"

    def objection(self, network: NetworkMethod) -> str:
        return "A directed network has no spanning tree. Use `density`." * network.directed

    def describe(self) -> str:
        others = f" and the strongest other edges up to a density of {self.span}"
        return f"the maximum spanning tree{others * (self.listed[-1] > 0)}"


class ByNearestNeighbours(Step):
    """Keep each node's strongest edges. A threshold is their number."""

    method: Literal["nearest_neighbours"]
    mutual: bool = Field(False, description="Whether both ends must choose an edge, or only one.")

    @model_validator(mode="after")
    def _counts_neighbours(self) -> Self:
        for count in self.listed:
            if count % 1 or count < 1:
                text = f"Found {count:g}. Count neighbours in whole numbers from 1."
                raise fault(text, self.given_as)
        return self

    def describe(self) -> str:
        ends = "both their nodes" if self.mutual else "a node"
        return f"the edges among the k strongest of {ends}, for k = {self.span}"


class BySignificance(Step):
    """Keep the correlations whose two-sided t test has a p-value of at most the threshold."""

    method: Literal["significance"]
    correction: Literal["none", "fdr", "bonferroni"] = Field(
        "none", description="For testing all of an individual's edges."
    )
    partial: bool | None = Field(
        None,
        description="Whether each correlation is given all other nodes, which costs degrees of "
        "freedom. Needed unless the network is `pearson` or `spearman`.",
    )
    observations: int | None = Field(
        None,
        ge=3,
        description="The number of independent observations behind everyone's correlations. By "
        "default, each individual's complete time points, discounted for their autocorrelation.",
    )
    share = "significance level"

    def objection(self, network: NetworkMethod) -> str:
        if not (network.holds_correlations or self.observations) or network.directed:
            return (
                "Only correlations can be tested. Use another step; or, for ready-made matrices "
                "of correlations, give their number of `observations`."
            )
        if getattr(network, "shrinkage", 0):
            return (
                "Shrunk correlations are too small for the test, which would miss most edges. "
                "Give the network `shrinkage: 0`, or sparsify by density or weight."
            )
        if self.partial is None and getattr(network, "method", "") not in PLAIN_CORRELATIONS:
            return (
                "Say whether these correlations are `partial` (true or false). The test is not "
                "exact for penalised ones."
            )
        return ""

    def describe(self) -> str:
        correction = {
            "none": "uncorrected",
            "fdr": "controlling the false discovery rate [@benjamini1995]",
            "bonferroni": "with Bonferroni's correction",
        }[self.correction]
        count = (
            f"taking {self.observations} observations as independent"
            if self.observations
            else "with the time points discounted for autocorrelation by Bartlett's formula"
        )
        return f"the edges significant at {self.span} in a two-sided t test ({correction}, {count})"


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


class GroupStep(Step):
    fitted = True

    def objection(self, network: NetworkMethod) -> str:
        text = "These networks' nodes differ between individuals, so no mask fits all. Remove it."
        return "" if network.has_common_nodes else text


class ByGroupMask(GroupStep):
    """Keep the edges that at least a share of the training individuals have at this point."""

    method: Literal["group_mask"]
    share = "share"

    def describe(self) -> str:
        return f"the edges present in a share of at least {self.span} of the training individuals"


class ByGroupDensity(GroupStep):
    """Keep the share of node pairs that is strongest on average in the training individuals."""

    method: Literal["group_density"]
    share = "density"

    def describe(self) -> str:
        return f"the edges of the training individuals' mean network at a density of {self.span}"


AnyStep = Annotated[
    ByDensity
    | ByWeight
    | BySpanningTree
    | ByNearestNeighbours
    | BySignificance
    | ByTmfg
    | ByPmfg
    | ByMeanDegree
    | ByDisparity
    | ByGroupMask
    | ByGroupDensity,
    Field(discriminator="method"),
]


def _as_steps(given: Any) -> Any:
    if given in (None, "none"):
        return []
    return given if isinstance(given, list | tuple) else [given]


AsWritten = AnyStep | list[AnyStep] | Literal["none"] | None
Chain = Annotated[list[AnyStep], BeforeValidator(_as_steps, json_schema_input_type=AsWritten)]


class Sparsify(RootModel[Chain]):
    """One step or a list of them. Each works on the edges that the one before it left."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="after")
    def _has_at_most_one_grid(self) -> Self:
        for place, step in enumerate(self.root):
            if not any(earlier.grid for earlier in self.root[:place]):
                continue
            if step.grid:
                raise fault("Only one step can carry a `grid`. Give this a `threshold`.", place)
            if step.fitted:
                raise fault(
                    "One mask is learnt for all thresholds. Put it before the step that carries "
                    "the `grid`, or let it carry the grid.",
                    place,
                )
        return self

    @property
    def method(self) -> str:
        """That of the step that carries the grid; empty if none does."""
        return next((step.method for step in self.root if step.grid), "")

    @property
    def grid(self) -> list[float]:
        return next((step.grid for step in self.root if step.grid), [])

    def describe(self) -> str:
        return ", and of those ".join(step.describe() for step in self.root) or "all edges"
