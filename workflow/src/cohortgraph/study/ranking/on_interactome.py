"""The ranking methods that diffuse over a given interactome."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field, PositiveFloat

from cohortgraph.study.base import Several, Text, fault, in_words
from cohortgraph.study.diffusion import DiffusionSettings, Operator, operator_field, restart_field
from cohortgraph.study.networks.interactomes import NamedFile, Shared
from cohortgraph.study.ranking.base import RankingMethod, permutations_field

if TYPE_CHECKING:
    from cohortgraph.analyses.ranking.inputs import Inputs, Ranked
    from cohortgraph.analyses.ranking.significance import Null
    from cohortgraph.study.ranking.analysis import Ranking


def _rising(sizes: tuple[int, int]) -> tuple[int, int]:
    if not 3 <= sizes[0] <= sizes[1]:
        raise fault("Give the smallest size, at least 3, and then the largest.")
    return sizes


Sizes = Annotated[tuple[int, int], AfterValidator(_rising)]
WeightByP = Annotated[
    bool, Field(description="Whether genes rank by their score times −log10 p, or by it alone.")
]
GeneFolds = Annotated[int, Field(ge=2, description="Folds of genes; each is scored by the others.")]


def evidence_field(what: str, **more: Any) -> Any:
    return Field(description=f"The evidence that holds {what}.", **more)


class Smoothing(DiffusionSettings, RankingMethod):
    operator: Operator = operator_field("walk_with_restart")


class Dmfind(Smoothing):
    """Genes whose neighbourhood outscores them, and the module that the top ones form."""

    method: Literal["dmfind"]
    scores: Text = evidence_field("a score for each gene")
    contrast: bool = Field(False, description="Take the second group's index minus the first's.")
    epsilon: PositiveFloat = Field(1, description="Smaller favours genes with no score of theirs.")
    sizes: Sizes = Field((50, 300), description="The ranks between which the module is cut.")
    weight_by_p: WeightByP = True
    permutations: int = permutations_field(999)

    @property
    def evidence_names(self) -> list[str]:
        return [self.scores]

    @property
    def layer_evidence(self) -> list[str]:
        return [self.scores] * self.contrast

    def faults(self, analysis: Ranking) -> Iterator[str]:
        if self.contrast and not analysis.groups:
            yield "A `contrast` compares two groups. Name their column in the analysis's `groups`."

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.evidence import two_groups
        from cohortgraph.analyses.ranking.smoothing import dmfind

        evidence = inputs.evidence[self.scores]
        seeds = (
            [evidence.calls[:, group].mean(axis=1) for group in two_groups(inputs.groups)]
            if self.contrast
            else [evidence.scores]
        )
        return dmfind(
            inputs, null, self.diffusion, seeds, self.epsilon, self.sizes, self.weight_by_p
        )

    def describe(self) -> str:
        return (
            f"dmfind [@bersanelli2016] spread {self.scores} by {self.diffusion_sentence()}, and "
            f"divided each gene's result by its own score plus {self.epsilon:g}"
            f"{', in the second group minus the first' * self.contrast}"
            f"{'; genes were ranked by that times −log10 p' * self.weight_by_p}."
        )


class Mnd(Smoothing):
    """Genes that, with their best neighbours, lie near high scores in every layer."""

    method: Literal["mnd"]
    scores: Several[Text] = evidence_field("the layers, one a column", min_length=1)
    neighbours: int = Field(3, ge=1, le=100, description="How many best neighbours count.")
    high: dict[Text, float] = Field(
        {}, description="By layer, the score that a high gene exceeds. By default the top tenth."
    )
    top: int | None = Field(
        None, ge=1, description="Genes with a high neighbourhood; by default as many as are high."
    )
    weight_by_p: WeightByP = True
    permutations: int = permutations_field(999)

    @property
    def evidence_names(self) -> list[str]:
        return self.scores

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.smoothing import mnd

        layers = {
            f"{name}.{column}" if each.summary.shape[1] > 1 else name: seeds
            for name in self.scores
            for each in [inputs.evidence[name]]
            for column, seeds in zip(each.summary, each.seeds.T, strict=True)
        }
        chosen = self.neighbours, self.high, self.top, self.weight_by_p
        return mnd(inputs, null, self.diffusion, layers, *chosen)

    def describe(self) -> str:
        return (
            f"mND [@dinanni2020mnd] spread {in_words(self.scores)} by {self.diffusion_sentence()}, "
            f"and multiplied each gene's summed results by those of its {self.neighbours} best "
            f"neighbours{' and by −log10 p' * self.weight_by_p}."
        )


class Netics(DiffusionSettings, RankingMethod):
    """Genes that lie downstream of each patient's aberrations and upstream of the changes."""

    method: Literal["netics"]
    aberrations: Text = evidence_field("each individual's aberrant genes")
    changes: Several[Text] = evidence_field("p-values, or the changed genes", min_length=1)
    fdr: float = Field(0.05, gt=0, le=1, description="Below it, combined p-values mean a change.")
    pooling: Literal["sum", "median", "robust"] = Field(
        "sum", description="How the individuals' ranks are merged."
    )
    restart: float = restart_field(0.4)

    @property
    def evidence_names(self) -> list[str]:
        return [self.aberrations, *self.changes]

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.mediators import changed_genes, netics

        aberrations, *changes = (inputs.evidence[name] for name in self.evidence_names)
        changed = changed_genes(changes, inputs.genes, self.fdr)
        return netics(inputs, null, self.diffusion, aberrations.calls, changed, self.pooling)

    def describe(self) -> str:
        merged = {"robust": "robust rank aggregation"}.get(self.pooling, f"their {self.pooling}")
        return (
            f"NetICS [@dimitrakopoulos2018] spread each individual's {self.aberrations} along the "
            f"arcs, and the genes changed in {in_words(self.changes)} against them, by "
            f"{self.diffusion_sentence()}. Genes were ranked by the product within each "
            f"individual, and the ranks merged by {merged}."
        )


class Tiedie(DiffusionSettings, RankingMethod):
    """The genes that link sources to targets, and the signed paths through them."""

    method: Literal["tiedie"]
    sources: Text = evidence_field("the upstream genes' signed heats")
    targets: Text = evidence_field("the downstream genes' signed heats")
    size: PositiveFloat = Field(1, description="Linkers for each source or target.")
    depth: int = Field(3, ge=1, le=50, description="The most arcs in a causal path.")
    operator: Operator = operator_field("diffusion_kernel")
    restart: float = restart_field(0.15)
    permutations: int = permutations_field(999)

    @property
    def evidence_names(self) -> list[str]:
        return [self.sources, self.targets]

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.tiedie import tiedie

        sources, targets = (inputs.evidence[name].signed for name in self.evidence_names)
        directed = self.operator in ("insulated_heat", "random_walk")
        return tiedie(
            inputs, null, self.diffusion, sources, targets, directed, self.size, self.depth
        )

    def describe(self) -> str:
        return (
            f"TieDIE [@paull2013] spread {self.sources} and {self.targets} by "
            f"{self.diffusion_sentence()}, and ranked genes by the lesser of their two heats. Its "
            f"subnetwork took linkers until they were {self.size:.0%} of the sources and targets."
        )


class PairedCalls(RankingMethod):
    mutations: Text = evidence_field("each individual's mutated genes")
    changes: Text = evidence_field("each individual's genes of outlying expression")

    @property
    def evidence_names(self) -> list[str]:
        return [self.mutations, self.changes]

    @property
    def layer_evidence(self) -> list[str]:
        return self.evidence_names


class Ruffalo(Smoothing, PairedCalls):
    """A logistic regression of the known genes on diffused mutations and expression."""

    learns_from_known: ClassVar[bool] = True
    method: Literal["ruffalo"]
    folds: GeneFolds = 5

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.learning import ruffalo

        mutated, changed = (inputs.evidence[name].calls for name in self.evidence_names)
        return ruffalo(inputs, null, self.diffusion, mutated, changed, self.folds)

    def describe(self) -> str:
        return (
            f"In our reading of Ruffalo [@ruffalo2015], each individual's {self.mutations} "
            f"and {self.changes} were spread by {self.diffusion_sentence()}. A logistic regression "
            f"on nine summaries predicted the known genes, in {self.folds} folds of genes."
        )


class Shi(PairedCalls):
    """Mutated genes that lie beside the same patient's outliers of expression."""

    method: Literal["shi"]

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.mediators import shi

        return shi(inputs, null, *(inputs.evidence[name].calls for name in self.evidence_names))

    def describe(self) -> str:
        return (
            f"In our reading of Shi's method [@dinanni2020], each individual's {self.mutations} "
            f"sent their frequency to adjacent {self.changes} and back. The mutated genes' ranks "
            "were merged by robust rank aggregation."
        )


class Epu(Smoothing):
    """Three classifiers that learn from the known genes and from labels diffused around them."""

    learns_from_known: ClassVar[bool] = True
    method: Literal["epu"]
    features: Several[Text] = evidence_field("the genes' features, one a column", min_length=1)
    networks: Several[NamedFile] = Field([], description="More networks to diffuse on.")
    candidates: Text | None = evidence_field("genes of like phenotypes, by likeness", default=None)
    folds: GeneFolds = 5

    @property
    def evidence_names(self) -> list[str]:
        return [*self.features, *filter(None, [self.candidates])]

    @property
    def more_networks(self) -> list[Shared]:
        return self.networks

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        import numpy as np

        from cohortgraph.analyses.ranking.learning import epu

        networks = [inputs.undirected, *(inputs.networks[each.key] for each in self.networks)]
        features = np.hstack([inputs.evidence[name].summary for name in self.features])
        likeness = inputs.evidence[self.candidates].scores if self.candidates else np.zeros(1)
        likeness = likeness / max(likeness.max(), 1)
        return epu(inputs, null, self.diffusion, networks, features, likeness, self.folds)

    def describe(self) -> str:
        more = "".join(f" and on {each.describe()}" for each in self.networks)
        return (
            "In our reading of EPU [@yang2014], the known genes and reliable negatives were spread "
            f"by {self.diffusion_sentence()} on the interactome{more}. The result weighted a "
            "nearest-neighbour, a naive Bayes and a linear support vector classifier on "
            f"{in_words(self.features)}, which voted, in {self.folds} folds of genes."
        )
