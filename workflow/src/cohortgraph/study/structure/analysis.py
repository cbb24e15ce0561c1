"""The network of a whole sample, as psychometrics estimates and tests it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from cohortgraph.study.base import Settings, Several, Text, fault, in_words
from cohortgraph.study.cohorts.tables import Where, build_conditions
from cohortgraph.study.networks.base import MayBeEmpty
from cohortgraph.study.networks.node_sets import read_if_a_path
from cohortgraph.study.networks.single_sample import TableNetwork

if TYPE_CHECKING:
    from collections.abc import Mapping

    from cohortgraph.analyses.flow import Checks, Flow
    from cohortgraph.analyses.structure.answers import Answers, Respondents
    from cohortgraph.analyses.structure.estimate import GroupNetworks
    from cohortgraph.data.roster import Roster

FEWEST_RESAMPLES = 20
Centrality = Literal[
    "strength",
    "expected_influence",
    "closeness",
    "betweenness",
    "bridge_strength",
    "bridge_expected_influence",
    "two_step_bridge_influence",
    "bridge_closeness",
    "bridge_betweenness",
]
CORRECTIONS = {
    "maximum": "by comparing each with the permutations' largest difference of its kind",
    "holm": "by Holm's method",
    "fdr": "for the false discovery rate [@benjamini1995]",
}


class SampleSettings(Settings):
    """All that decides whose answers are used."""

    where: Where = Field({}, description="Keep the individuals who meet these conditions.")
    groups: Text | None = Field(
        None, description="A column of 2 to 6 categories. Each gets a network, and they are tested."
    )
    equal_size: bool = Field(
        False, description="Whether each group is cut at random to the size of the smallest."
    )

    def respondents(self) -> Respondents:
        from cohortgraph.analyses.structure.answers import Respondents

        return Respondents(build_conditions(self.where), self.groups, self.equal_size)


class NodeSettings(Settings):
    """All that decides what is measured in a network."""

    communities: Annotated[
        dict[Text, Several[Text]],
        BeforeValidator(read_if_a_path, json_schema_input_type=str | dict[str, list[str]]),
    ] = Field(
        {},
        description="For bridge centrality: each community with a list of its items, or the path "
        "of a table with the columns `node` and `module`. If left out, they are found.",
    )
    centralities: Several[Centrality] = Field(
        [
            *("strength", "expected_influence", "closeness", "betweenness"),
            *("bridge_strength", "bridge_expected_influence"),
        ],
        min_length=1,
        description="Those that are resampled, tested and drawn. `nodes.tsv` has all.",
    )

    def estimate(self, network: TableNetwork, answers: Answers) -> GroupNetworks:
        """An empty network is a result here: the report explains it, and resamples keep it."""
        from cohortgraph.analyses.structure.estimate import GroupNetworks

        if isinstance(network, MayBeEmpty):
            network = network.model_copy(update={"allow_empty": True})
        return GroupNetworks.of(network.fitter, answers, self.communities, self.centralities)


class Structure(NodeSettings, SampleSettings):
    """The network of a table layer's items: its centralities, their accuracy, and its groups."""

    kind: Literal["structure"]
    cohort: Text = Field(description="The name of a cohort.")
    networks: Several[TableNetwork] = Field(
        min_length=1, description="The names of networks that are estimated from one table layer."
    )
    bootstraps: int = Field(
        1000, ge=0, le=100_000, description="For intervals and difference tests; 0 for none."
    )
    case_drops: int = Field(
        1000, ge=0, le=100_000, description="Subsamples for the CS coefficient; 0 for none."
    )
    permutations: int = Field(
        1000, ge=0, le=100_000, description="For the comparison of `groups`; 0 for none."
    )
    correction: Literal["maximum", "holm", "fdr"] = Field(
        "maximum", description="For the number of edges, or of nodes, that `groups` may differ in."
    )
    resamples_per_job: int = Field(
        500, ge=1, description="The most resamples of one network in one job."
    )

    @field_validator("bootstraps", "case_drops", "permutations")
    @classmethod
    def _is_enough_or_none(cls, count: int) -> int:
        if 0 < count < FEWEST_RESAMPLES:
            raise fault(f"{count} say nothing. Give 0, or at least {FEWEST_RESAMPLES}.")
        return count

    @model_validator(mode="after")
    def _has_one_table(self) -> Self:
        for place, network in enumerate(self.networks):
            if not network.name:
                text = "Define the network under `networks`, and name it here."
                raise fault(text, "networks", place)
            if network.layer != self.layers[0]:
                text = (
                    f"{network.name!r} is of the layer {network.layer!r}, and the first of "
                    f"{self.layers[0]!r}. Give each layer an analysis of its own."
                )
                raise fault(text, "networks", place)
        if self.equal_size and not self.groups:
            raise fault("There are no `groups` to cut. Name their column.", "equal_size")
        return self

    @property
    def cohorts(self) -> dict[str, tuple[str, ...]]:
        return {self.cohort: ("cohort",)}

    @property
    def layers(self) -> list[str]:
        return [self.networks[0].layer]

    @property
    def resamples(self) -> dict[str, int]:
        """How many of each scheme that is in use."""
        counts = {
            "bootstraps": self.bootstraps,
            "case_drops": self.case_drops,
            "permutations": self.permutations * bool(self.groups),
        }
        return {scheme: count for scheme, count in counts.items() if count}

    def flow(self, roster: Roster, layer_checks: Mapping[str, Checks]) -> Flow:
        return self.respondents().flow(roster, {name: layer_checks[name] for name in self.layers})

    def describe(self) -> str:
        networks = [
            f"The network {each.name} held {each.describe()}. {each.missing_in_words()}"
            for each in self.networks
        ]
        groups = f"Each group of {self.groups} had its own"
        cut = ", after a random cut to the size of the smallest" * self.equal_size
        communities = (
            "were given"
            if self.communities
            else "were found by the Louvain method [@blondel2008] on absolute weights"
            + ", averaged over the groups" * bool(self.groups)
        )
        measures = in_words([name.replace("_", " ") for name in self.centralities])
        nodes = (
            f"Nodes were described by their predictability [@haslbeck2018], {measures}. The "
            f"communities for bridge centrality [@jones2021] {communities}."
        )
        schemes = {
            "bootstraps": f"Intervals are the 2.5% and 97.5% quantiles of {self.bootstraps:,} "
            "bootstrap samples, in which the whole estimation was repeated [@epskamp2018accuracy]. "
            "Two edges or nodes differ if the interval of their difference excludes zero, "
            "without correction.",
            "case_drops": f"In {self.case_drops:,} subsamples, 5% to 75% of the individuals were "
            "dropped. The CS coefficient is the largest share at which more than 95% of them "
            "correlated above 0.7 with the whole sample's values [@epskamp2018accuracy].",
            "permutations": "The groups were compared by the network comparison test "
            f"[@vanborkulo2023], with {self.permutations:,} permutations. The p-values of edges "
            f"and nodes were adjusted {CORRECTIONS[self.correction]}.",
        }
        grouped = [f"{groups}{cut}."] * bool(self.groups)
        return " ".join([*networks, *grouped, nodes, *map(schemes.__getitem__, self.resamples)])
