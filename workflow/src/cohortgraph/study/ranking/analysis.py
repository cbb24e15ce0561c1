"""An analysis that ranks genes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from cohortgraph.errors import suggestion
from cohortgraph.study.base import Name, Settings, Several, Text, fault, in_words
from cohortgraph.study.cohorts.tables import Where, build_conditions
from cohortgraph.study.genes.lists import Genes, MinOverlap
from cohortgraph.study.networks.interactomes import NamedFile, Shared
from cohortgraph.study.ranking.base import RankingMethod
from cohortgraph.study.ranking.evidence import Evidence, LayerEvidence
from cohortgraph.study.ranking.inferred import Emdn, MModule, Regnet
from cohortgraph.study.ranking.on_interactome import Dmfind, Epu, Mnd, Netics, Ruffalo, Shi, Tiedie
from cohortgraph.study.ranking.several_networks import (
    Genemania,
    GeneticInteractions,
    Heterogeneous,
    Mashup,
    Multiplex,
)

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.analyses.flow import Checks, Flow
    from cohortgraph.data.roster import Roster

AnyMethod = Annotated[
    Dmfind
    | Mnd
    | Netics
    | Tiedie
    | Ruffalo
    | Shi
    | Epu
    | MModule
    | Emdn
    | Regnet
    | Genemania
    | Mashup
    | GeneticInteractions
    | Multiplex
    | Heterogeneous,
    Field(discriminator="method"),
]
BinSize = Annotated[
    int, Field(ge=2, description="The fewest genes of about one degree that are shuffled together.")
]


class Sources(Settings):
    """All that decides what the methods read."""

    interactome: NamedFile | None = Field(
        None, description="The name of a network of genes. Needless if every method infers its own."
    )
    evidence: dict[Name, Evidence] = Field({}, description="Data about genes, by name.")
    known: Genes | None = Field(None, description="The genes that a good ranking puts first.")
    cohort: Text | None = Field(None, description="The cohort whose layers are evidence.")
    where: Where = Field({}, description="Keep the individuals who meet these conditions.")
    groups: Text | None = Field(None, description="The column of classes or conditions.")
    reference: Text | None = Field(
        None, description="The group that the other is compared with; by default the first."
    )
    other_interactomes: Several[NamedFile] = Field(
        [], description="Networks on which the rankings are made again, for comparison."
    )
    min_overlap: MinOverlap = 0.1

    @property
    def from_layers(self) -> dict[str, LayerEvidence]:
        return {name: e for name, e in self.evidence.items() if isinstance(e, LayerEvidence)}

    @property
    def layers(self) -> list[str]:
        return sorted({each.layer for each in self.from_layers.values()})

    def flow(self, roster: Roster, layer_checks: Mapping[str, Checks]) -> Flow:
        from cohortgraph.analyses.flow import Flow
        from cohortgraph.data.conditions import failures

        flow = Flow(roster)
        eligible = roster.only(flow.remaining)
        flow.require_layers({name: layer_checks[name] for name in self.layers})
        flow.drop(failures(eligible, build_conditions(self.where)))
        if self.groups:
            flow.drop_missing(roster.only(flow.remaining).text(self.groups).to_frame())
        flow.require_enough(1)
        return flow

    def groups_of(self, roster: Roster) -> pd.Categorical | None:
        from cohortgraph.analyses.ranking.evidence import ordered_groups

        return (
            ordered_groups(roster.categories(self.groups), self.reference) if self.groups else None
        )


class Ranking(Sources):
    """Which genes and modules the evidence points to, beside raw frequency and degree alone."""

    kind: Literal["ranking"]
    methods: dict[Name, AnyMethod] = Field(min_length=1, description="The methods, by name.")
    frequency: Text | None = Field(
        None, description="The evidence whose raw scores are the baseline; by default the first."
    )
    match_degree: bool = Field(True, description="Whether shuffles keep to genes of like degree.")
    bin_size: BinSize = 20
    restarts: Several[Annotated[float, Field(ge=0.01, le=1)]] = Field(
        [0.1, 0.3, 0.5, 0.7, 0.9], description="Values of `restart` to rank again with."
    )
    times: Several[PositiveFloat] = Field(
        [0.02, 0.05, 0.2, 0.5], description="The same for the diffusion kernel's `time`."
    )
    top: int = Field(100, ge=1, description="How many genes count as the top of a ranking.")

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        for name, evidence in self.from_layers.items():
            if not self.cohort:
                raise fault("Name the `cohort` that has this layer.", "evidence", name, "layer")
            if evidence.compares_groups and not self.groups:
                text = "This compares two groups. Name their column in the analysis's `groups`."
                raise fault(text, "evidence", name, "summary")
        for setting in ("cohort", "where", "groups"):
            if getattr(self, setting) and not self.from_layers:
                raise fault("No evidence comes from a `layer`, so this has no effect.", setting)
        if self.reference and not self.groups:
            raise fault("Name the column of `groups` too.", "reference")
        if self.frequency and self.frequency not in self.evidence:
            raise fault(self._no_evidence(self.frequency), "frequency")
        if self.other_interactomes and not self.interactome:
            raise fault("Name the main `interactome` too.", "other_interactomes")
        for name, method in self.methods.items():
            if name.startswith("baseline_"):
                raise fault("The baselines have such names. Rename yours.", "methods", name)
            for text in self._faults_of(method):
                raise fault(text, "methods", name)
        return self

    def _no_evidence(self, name: str) -> str:
        return f"There is no {name!r} under `evidence`. {suggestion(name, self.evidence)}"

    def _faults_of(self, method: RankingMethod) -> Iterator[str]:
        for name in method.evidence_names:
            if name not in self.evidence:
                yield self._no_evidence(name)
            if method.learns_from_known and getattr(self.evidence[name], "genes", 0) == self.known:
                yield f"{name!r} is the list of known genes, which it is to predict. Remove it."
        for name in method.layer_evidence:
            if name not in self.from_layers:
                yield f"It needs each individual's values, so {name!r} must come from a `layer`."
        if not (self.interactome or method.infers_network):
            yield "It diffuses over a given network. Name one in the analysis's `interactome`."
        if method.learns_from_known and not self.known:
            yield "It learns from known genes. List them in the analysis's `known`."
        yield from method.faults(self)

    @property
    def cohorts(self) -> dict[str, tuple[str, ...]]:
        return {self.cohort: ("cohort",)} if self.cohort else {}

    @property
    def baseline(self) -> str | None:
        return self.frequency or next(iter(self.evidence), None)

    @property
    def more_networks(self) -> list[Shared]:
        every = (each for method in self.methods.values() for each in method.more_networks)
        return list({each.key: each for each in every}.values())

    def other_reaches(self, method: RankingMethod) -> list[float]:
        return {"restart": self.restarts, "time": self.times}.get(method.reach or "", [])

    def describe(self) -> str:
        among = f"genes of like degree, in bins of at least {self.bin_size}"
        shuffles = sorted({each.permutations for each in self.methods.values()} - {0})
        sentences = [
            self.interactome and f"The interactome was {self.interactome.describe()}.",
            *(
                f"The evidence {name} was {each.describe()}."
                for name, each in self.evidence.items()
            ),
            *(each.describe() for each in self.methods.values()),
            shuffles
            and f"P-values came from {' or '.join(f'{each:,}' for each in shuffles)} shuffles of "
            f"the data among {among if self.match_degree else 'all genes'}, and false discovery "
            "rates [@benjamini1995] from those p-values, refined by the genes' pooled z-scores.",
            self.known
            and f"Each ranking was scored against {self.known.describe()}, beside "
            f"{in_words([*filter(None, [self.baseline]), 'degree'])} alone. Intervals resample "
            "genes, and those of differences allow for the number of methods.",
        ]
        return " ".join(map(str, filter(None, sentences)))
