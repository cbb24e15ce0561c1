"""The networks of psychometrics: penalised models, and filters of correlations."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field, PositiveFloat

from cohortgraph.study.networks.base import MayBeEmpty
from cohortgraph.study.networks.correlations import OfCorrelations

if TYPE_CHECKING:
    from cohortgraph.networks.base import Estimator
    from cohortgraph.networks.psychometric.items import Fitter
    from cohortgraph.networks.psychometric.matrices import Rule


class ByEbic(MayBeEmpty, OfCorrelations):
    gamma: float = Field(0.5, ge=0, description="The EBIC's extra cost of an edge; 0 is the BIC.")
    penalties: int = Field(100, ge=2, le=1000, description="How many penalties are tried.")
    lowest_share: float = Field(
        0.01,
        gt=0,
        lt=1,
        description="The lowest penalty, as a share of the one that leaves no edge.",
    )
    threshold: bool = Field(
        False,
        description="Whether entries of the precision matrix below log(pairs) / √n are set to zero "
        "before the EBIC. It keeps fewer false edges, and fewer true ones.",
    )
    refit: bool = Field(
        False, description="Whether the chosen edges are estimated again without a penalty."
    )

    def rule(self) -> Rule:
        from cohortgraph.networks.psychometric import ebic

        return ebic.EbicGlasso(**self.options())

    def fitter(self, table: Any) -> Fitter:
        from cohortgraph.networks.psychometric.ebic import refuse_totals

        fit = super().fitter(table)
        refuse_totals(table)
        return fit

    def model_in_words(self) -> str:
        return "graphical lasso [@friedman2008]"

    def describe(self) -> str:
        return (
            f"partial correlations from the {self.model_in_words()} on "
            f"{self.correlations_in_words()}, at the one of {self.penalties} penalties (down to "
            f"{self.lowest_share:g} of the largest) with the least extended BIC [@foygel2010] for "
            f"gamma = {self.gamma:g}{', after thresholding' * self.threshold}"
            f"{', refitted without the penalty' * self.refit}{self.empty_in_words()}"
        )


class EbicGlasso(ByEbic):
    """Sparse partial correlations, at the lasso penalty that the extended BIC chooses."""

    method: Literal["ebic_glasso"]


class GraphicalElasticNet(ByEbic):
    """Like `ebic_glasso`, with part of the penalty on the squared entries."""

    method: Literal["graphical_elastic_net"]
    lasso_share: float = Field(0.5, gt=0, le=1, description="The lasso's share of the penalty.")

    def model_in_words(self) -> str:
        return f"graphical elastic net [@zou2005] with a lasso share of {self.lasso_share:g}"


class GraphicalRidge(OfCorrelations):
    """Partial correlations under a ridge penalty. No edge is zero."""

    method: Literal["graphical_ridge"]
    penalty: PositiveFloat | None = Field(
        None, description="By default, five-fold cross-validation of the likelihood chooses it."
    )

    def estimator(self) -> Estimator:
        from cohortgraph.networks.psychometric import ridge

        return ridge.GraphicalRidge(penalty=self.penalty, **self.correlating())

    def describe(self) -> str:
        penalty = f"of {self.penalty:g}" if self.penalty else "chosen by five-fold cross-validation"
        return (
            f"partial correlations from {self.correlations_in_words()}, with a ridge penalty "
            f"{penalty} that shrank the precision matrix towards the identity"
        )


class Ising(MayBeEmpty):
    """The Ising model of binary items, by a lasso logistic regression of each on the others."""

    method: Literal["ising"]
    gamma: float = Field(0.25, ge=0, description="The EBIC's extra cost of a neighbour.")
    rule: Literal["and", "or"] = Field(
        "and", description="Whether both regressions must keep an edge, or only one."
    )
    split: Literal["none", "median"] = Field(
        "none",
        description="Whether an item with more than two answers is refused, or counts as 1 from "
        "its median up.",
    )

    needs_labels = True

    def describe(self) -> str:
        split = ", splitting nodes with more than two values at their median"
        return (
            f"weights of an Ising model of the layer {self.layer} coded 0 and 1, from lasso "
            f"logistic regressions [@vanborkulo2014] chosen by the extended BIC with gamma = "
            f"{self.gamma:g} and joined by the {self.rule.upper()} rule"
            f"{split * (self.split == 'median')}{self.empty_in_words()}"
        )


class Logo(OfCorrelations):
    """The partial correlations of the likeliest Gaussian model on the edges of the TMFG."""

    method: Literal["logo"]

    def rule(self) -> Rule:
        from cohortgraph.networks.psychometric.filtering import local_global

        return local_global

    def describe(self) -> str:
        return (
            "partial correlations from the local-global inverse (LoGo) [@barfuss2016] on the "
            "triangulated maximally filtered graph [@massara2016] of "
            + self.correlations_in_words()
        )


class Filter(OfCorrelations):
    partial: bool = Field(
        False, description="Whether it filters partial correlations, each given all other nodes."
    )
    kept: ClassVar[str]

    def rule(self) -> Rule:
        from cohortgraph.networks.psychometric.filtering import Filtered

        options = self.options()
        threshold = options.get("mean_degree") or options.get("significance")
        return Filtered(
            self.plain()["method"], threshold, self.partial, options.get("allow_empty", False)
        )

    def describe(self) -> str:
        kind = "partial" if self.partial else "zero-order"
        return (
            f"{kind} {self.correlations_in_words()}, filtered by their absolute size to "
            + self.kept.format(**self.options())
        )


class Tmfg(Filter):
    """The triangulated maximally filtered graph: 3 correlations a node, less 6."""

    method: Literal["tmfg"]
    kept = "the triangulated maximally filtered graph [@massara2016]"

    def rule(self) -> Rule:
        from cohortgraph.networks.psychometric.filtering import triangulated

        return partial(triangulated, partial=self.partial)


class Pmfg(Filter):
    """The planar maximally filtered graph: the largest correlations that need not cross."""

    method: Literal["pmfg"]
    kept = "the planar maximally filtered graph [@tumminello2005]"


class SpanningTree(Filter):
    """The tree that joins all nodes with the largest correlations."""

    method: Literal["spanning_tree"]
    kept = "the maximum spanning tree"


class Eco(Filter):
    """The largest correlations, up to a mean degree."""

    method: Literal["eco"]
    mean_degree: PositiveFloat = Field(3, description="The mean number of edges at a node.")
    kept = "a mean degree of {mean_degree:g} (ECO) [@devicofallani2017]"


class Disparity(MayBeEmpty, Filter):
    """The correlations that hold a significant share of the strength of either node."""

    method: Literal["disparity"]
    significance: float = Field(0.05, gt=0, le=1, description="The largest p-value that is kept.")
    kept = "those that passed the disparity filter [@serrano2009] at a level of {significance:g}"

    def describe(self) -> str:
        return super().describe() + self.empty_in_words()
