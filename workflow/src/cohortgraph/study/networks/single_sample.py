"""Individual networks from one measurement a person. All are fitted inside the fold."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cohortgraph.study.base import Method, Several, Text, fault, in_words, named_in
from cohortgraph.study.cohorts.tables import Where, build_conditions
from cohortgraph.study.networks.base import EstimatedNetwork, NetworkMethod
from cohortgraph.study.networks.correlations import OfCorrelations
from cohortgraph.study.networks.estimators import Estimated
from cohortgraph.study.networks.interactomes import NamedFile
from cohortgraph.study.networks.psychometric import Ising

if TYPE_CHECKING:
    from cohortgraph.networks.base import NetworkSource
    from cohortgraph.networks.individual.pairs import Pairs
    from cohortgraph.networks.individual.single_sample import Score


def _suits_a_table(network: Any) -> Any:
    if isinstance(network, Method) and not (
        isinstance(network, EstimatedNetwork)
        and network.has_common_nodes
        and not network.fitted
        and not network.needs_time_order
    ):
        raise fault(
            f"The network {network.name!r} cannot be estimated from a table of individuals in no "
            "order. Name one such as `pearson`. To merge nodes, put `modules` around the whole."
        )
    return network


TableNetwork = Annotated[
    Estimated, Field(discriminator="method"), BeforeValidator(_suits_a_table), *named_in("networks")
]


class OfTable(NetworkMethod):
    interactome: NamedFile | None = Field(
        None, description="The name of a `file` network. Only its edges, and their nodes, are kept."
    )
    min_overlap: float = Field(
        0.1,
        ge=0,
        le=1,
        description="Stop if the layer and the interactome have a smaller share of nodes in "
        "common, counted on the smaller of the two.",
    )

    @property
    def fitted(self) -> bool:
        return True

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        return ("table",)

    @property
    def has_listed_edges(self) -> bool:
        return self.interactome is not None

    def pairs(self) -> Pairs:
        from cohortgraph.networks.individual.pairs import ListedPairs, Pairs

        if self.interactome is None:
            return Pairs(self.directed)
        return ListedPairs(self.directed, read=self.interactome.pairs, min_overlap=self.min_overlap)

    def overlap(self, variables: list[str]) -> dict[str, int]:
        pairs = self.pairs()
        pairs.learn(variables)
        return pairs.overlap_

    def _limit(self) -> str:
        return f", limited to {self.interactome.describe()}" if self.interactome else ""


class OfCohortNetwork(OfTable):
    of: TableNetwork = Field(
        description="The name of a network above it, which is estimated from a table layer."
    )

    @model_validator(mode="after")
    def _has_a_cohort_estimator(self) -> Self:
        _suits_a_table(self.of)  # also when it is written out in place
        from cohortgraph.networks.observations import single_sample_objection

        if objection := single_sample_objection(self.of.estimator()):
            raise fault(objection, "of")
        return self

    @property
    def directed(self) -> bool:
        return self.of.directed

    @property
    def layer_name(self) -> str:
        return self.of.layer_name

    def _held(self) -> str:
        of = self.of.plain()
        ordinal = {of["method"], of.get("correlation")} & {"polychoric", "ising"}
        median = ", or their median in an ordinal item" * bool(ordinal)
        chooses = isinstance(self.of, OfCorrelations | Ising)
        return median + "; any penalty and edges were chosen once for the group" * chooses

    def _source(self, score: Score, reference: Where) -> NetworkSource:
        from cohortgraph.networks.individual.backgrounds import background_for
        from cohortgraph.networks.individual.single_sample import AgainstGroup

        pairs = self.pairs()
        background = background_for(self.of.estimator(), pairs)
        return AgainstGroup(self.layer_name, pairs, background, score, build_conditions(reference))


class Lioness(OfCohortNetwork):
    """Each individual's share in the cohort's network, by linear interpolation (LIONESS)."""

    method: Literal["lioness"]

    def build(self) -> NetworkSource:
        from cohortgraph.networks.individual.single_sample import interpolation

        return self._source(interpolation, {})

    def describe(self) -> str:
        return (
            f"LIONESS estimates [@kuijjer2019] of {self.of.describe()}{self._limit()} (each "
            "held-out individual was added alone to the training individuals, whose mean filled "
            f"any missing value{self._held()})"
        )


class Perturbation(OfCohortNetwork):
    """The signed change in a reference group's network when the individual joins it."""

    method: Literal["perturbation"]
    reference: Where = Field(
        min_length=1,
        description="Conditions, as in `where`, that choose the reference among the training "
        "individuals. A held-out individual's values in these columns are never read.",
    )
    scale: Literal["difference", "z"] = Field(
        "difference", description="The change itself or, for `pearson`, its standardised form."
    )

    @model_validator(mode="after")
    def _can_be_standardised(self) -> Self:
        if self.scale == "z" and self.of.method != "pearson":
            raise fault("`z` holds for plain Pearson correlations. Use `difference`.", "scale")
        return self

    @property
    def training_columns(self) -> list[str]:
        return sorted(self.reference)

    def build(self) -> NetworkSource:
        from cohortgraph.networks.individual.single_sample import SCALES

        return self._source(SCALES[self.scale], self.reference)

    def describe(self) -> str:
        return (
            f"{'standardised ' * (self.scale == 'z')}changes in {self.of.describe()} on adding the "
            f"individual to a reference group [@liu2016]{self._limit()} (the reference was chosen "
            f"by {in_words(self.training_columns)} among the training individuals, a member was "
            f"first left out of it, and its mean filled any missing value{self._held()})"
        )


class Conditional(OfTable):
    """A Gaussian graphical model whose mean and precision matrix are linear in covariates."""

    method: Literal["conditional"]
    layer: Text = Field(description="A table layer.")
    covariates: Several[Text] = Field(
        min_length=1,
        description="The columns on which the edges depend. Text makes categories.",
    )
    penalty: float | None = Field(
        None,
        gt=0,
        description="The lasso's penalty. By default cross-validation chooses it, and also cuts "
        "small coefficients.",
    )
    weight: Literal["partial_correlation", "mutual_information"] = Field(
        "partial_correlation", description="The partial correlation r, or -log(1 - r²) / 2."
    )

    @property
    def layer_name(self) -> str:
        return self.layer

    @property
    def columns(self) -> list[str]:
        return self.covariates

    def build(self) -> NetworkSource:
        from cohortgraph.networks.individual.conditional import ConditionalModel, GivenCovariates

        model = ConditionalModel(self.penalty, self.weight)
        return GivenCovariates(self.layer, self.pairs(), self.covariates, model)

    def describe(self) -> str:
        penalty = (
            f"of {self.penalty:g}"
            if self.penalty
            else "and a hard threshold on the coefficients, both chosen by five-fold "
            "cross-validation with the one-standard-error rule"
        )
        return (
            f"{self.weight.replace('_', ' ')} values from a Gaussian graphical model of the layer "
            f"{self.layer} conditional on {in_words(self.covariates)} [@xie2020]{self._limit()} "
            "(fitted to the training individuals, whose mean filled any missing value, by "
            f"pseudo-likelihood with a lasso penalty {penalty})"
        )
