"""The ranking methods that infer their networks from a cohort."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field, PositiveFloat

from cohortgraph.study.base import Several, Text, in_words
from cohortgraph.study.ranking.base import RankingMethod, permutations_field
from cohortgraph.study.ranking.on_interactome import Sizes, Smoothing, evidence_field

if TYPE_CHECKING:
    from cohortgraph.analyses.ranking.coexpression import Search
    from cohortgraph.analyses.ranking.inputs import Inputs, Ranked
    from cohortgraph.analyses.ranking.significance import Null
    from cohortgraph.study.ranking.analysis import Ranking


class Inferring(RankingMethod):
    infers_network: ClassVar[bool] = True
    max_genes: int = Field(
        5000, ge=10, le=30_000, description="Only so many of the most variable genes are used."
    )


class ModuleSearch(Inferring):
    search: Literal["entropy", "modularity", "factorisation", "joint_factorisation"] = Field(
        "entropy",
        description="Grow modules from the top genes by entropy or modularity, or factorise each "
        "network or all together.",
    )
    mean_degree: PositiveFloat = Field(10, description="Sets how many correlations are edges.")
    min_correlation: float = Field(0, ge=0, lt=1, description="No weaker one is an edge.")
    sizes: Sizes = Field((10, 200), description="The fewest and the most genes in a module.")
    seed_share: float = Field(0.1, gt=0, le=1, description="The top genes from which modules grow.")
    factors: int = Field(10, ge=1, description="The rank of a factorisation.")
    permutations: int = permutations_field(99)

    def built_search(self) -> Search:
        from cohortgraph.analyses.ranking.coexpression import Search

        shared = {*ModuleSearch.model_fields} - {"search", "permutations"}
        return Search(self.search, **self.model_dump(include=shared))

    def search_sentence(self) -> str:
        return (
            f"Each network had the strongest correlations among up to {self.max_genes:,} of the "
            f"most variable genes, to a mean degree of at most {self.mean_degree:g}. Modules of "
            f"{self.sizes[0]} to {self.sizes[1]} genes were sought by "
            f"{self.search.replace('_', ' ')}, and compared with the best that the same search "
            "found after rewiring the networks and after shuffling each gene's individuals."
        )


class MModule(ModuleSearch, Smoothing):
    """Modules that the co-expression networks of several `groups` have in common."""

    method: Literal["m_module"]
    expression: Text = evidence_field("each individual's expression")
    prior: Text | None = evidence_field("a score such as mutation frequency", default=None)

    @property
    def evidence_names(self) -> list[str]:
        return [self.expression, *filter(None, [self.prior])]

    @property
    def layer_evidence(self) -> list[str]:
        return [self.expression]

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.coexpression import m_module

        values, groups = inputs.evidence[self.expression].profiles, inputs.groups
        conditions = (
            [values]
            if groups is None
            else [values[:, groups == each] for each in groups.categories]
        )
        prior = inputs.evidence[self.prior].scores if self.prior else None
        return m_module(inputs, null, self.diffusion, conditions, prior, self.built_search())

    def describe(self) -> str:
        return (
            f"In our reading of M-module [@dinanni2020], {self.prior or 'equal heat'} was spread "
            f"by {self.diffusion_sentence()} on each group's network of {self.expression}, and "
            f"genes ranked by the mean z-score of their ranks. {self.search_sentence()}"
        )


class Emdn(ModuleSearch):
    """Modules of correlated genes that differ between two groups in every layer."""

    method: Literal["emdn"]
    layers: Several[Text] = evidence_field("expression, methylation or the like", min_length=1)
    significance: Several[Text] | None = evidence_field(
        "each layer's significance; by default its own `summary`", default=None
    )
    steps: int = Field(10, ge=1, le=1000, description="The length of the walk that ranks genes.")

    @property
    def evidence_names(self) -> list[str]:
        return [*self.layers, *(self.significance or [])]

    @property
    def layer_evidence(self) -> list[str]:
        return self.layers

    def faults(self, analysis: Ranking) -> Iterator[str]:
        if self.significance and len(self.significance) != len(self.layers):
            yield "Give one `significance` for each of the `layers`, in their order."
        for name in [] if self.significance else self.layers:
            if not analysis.from_layers[name].compares_groups:
                yield f"Give {name!r} `summary: significance`, or name files in `significance`."

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.coexpression import emdn

        layers = [inputs.evidence[name].profiles for name in self.layers]
        weights = [abs(inputs.evidence[name].signed) for name in self.significance or self.layers]
        return emdn(inputs, null, layers, weights, self.steps, self.built_search())

    def describe(self) -> str:
        return (
            f"In our reading of EMDN [@dinanni2020], correlated pairs in {in_words(self.layers)} "
            "were weighted by the significance of their genes, and genes ranked by a walk of "
            f"{self.steps} steps. {self.search_sentence()}"
        )


class Regnet(Inferring):
    """Each gene's impact on target genes, through a network learnt by the lasso."""

    method: Literal["regnet"]
    expression: Text = evidence_field("each individual's expression")
    copy_number: Text = evidence_field("each individual's copy numbers")
    targets: Text = evidence_field("the target genes")
    folds: int = Field(10, ge=2, description="Folds of individuals, to choose each penalty.")
    repeats: int = Field(1, ge=1, description="How often they are drawn; the authors take 10.")
    fdr: float = Field(0.01, gt=0, le=1, description="For the covariance test of the arcs.")
    by_individual: bool = Field(False, description="Whether to write each one's own impacts too.")
    permutations: int = permutations_field(999)

    @property
    def evidence_names(self) -> list[str]:
        return [*self.layer_evidence, self.targets]

    @property
    def layer_evidence(self) -> list[str]:
        return [self.expression, self.copy_number]

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.regnet import regnet

        expression, copies = (inputs.evidence[name].profiles for name in self.layer_evidence)
        targets = inputs.evidence[self.targets].signed
        chosen = self.max_genes, self.folds, self.repeats, self.fdr, self.by_individual
        return regnet(inputs, null, expression, copies, targets, *chosen)

    def describe(self) -> str:
        return (
            f"Following RegNet [@dinanni2020], the {self.expression} of up to {self.max_genes:,} "
            f"of the most variable genes was regressed on their own {self.copy_number} and on the "
            "other genes by a cross-validated lasso. Terms were kept by the covariance test at a "
            f"false discovery rate of {self.fdr:g}, and genes ranked by their impact on "
            f"{self.targets} over all walks."
        )
