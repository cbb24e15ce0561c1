"""Ranking methods that draw on several networks at once."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import Field

from cohortgraph.study.base import Several, Text, in_words
from cohortgraph.study.diffusion import restart_field
from cohortgraph.study.genes.lists import Genes
from cohortgraph.study.networks.interactomes import NamedFile, Shared
from cohortgraph.study.ranking.base import RankingMethod
from cohortgraph.study.ranking.on_interactome import GeneFolds

if TYPE_CHECKING:
    from scipy import sparse

    from cohortgraph.analyses.ranking.inputs import Inputs, Ranked
    from cohortgraph.analyses.ranking.several_networks import SecondNetwork
    from cohortgraph.analyses.ranking.significance import Null
    from cohortgraph.arrays import Floats, Integers
    from cohortgraph.data.genes.interactome import Interactome
    from cohortgraph.study.ranking.analysis import Ranking

Share = Annotated[float, Field(gt=0, lt=1)]


class OnSeveral(RankingMethod):
    networks: Several[NamedFile] = Field(
        [], description="More networks, of which the edges among the interactome's genes count."
    )
    folds: GeneFolds = 5

    @property
    def more_networks(self) -> list[Shared]:
        return self.networks

    def faults(self, analysis: Ranking) -> Iterator[str]:
        if analysis.interactome and analysis.interactome.key in {n.key for n in self.networks}:
            yield "The interactome is always used. Remove it from `networks`."

    def layers(self, inputs: Inputs) -> list[sparse.csr_array]:
        return [inputs.undirected, *(inputs.networks[each.key] for each in self.networks)]

    def networks_in_words(self) -> str:
        return in_words(["the interactome", *(each.describe() for each in self.networks)])


class Genemania(OnSeveral):
    """Weights the networks by how well they bind the known genes, and spreads their label."""

    learns_from_known: ClassVar[bool] = True
    method: Literal["genemania"]

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.several_networks import genemania

        files = (getattr(each, "path", None) for each in self.networks)
        names = ["interactome", *(path.name if path else "simulated" for path in files)]
        return genemania(inputs, null, self.layers(inputs), names, self.folds)

    def describe(self) -> str:
        return (
            f"GeneMANIA [@mostafavi2008] weighted {self.networks_in_words()}, and spread the label "
            f"of the known genes over their sum, in {self.folds} folds of genes."
        )


class Embedded(OnSeveral):
    dimensions: int = Field(200, ge=1, description="How many numbers describe a gene.")
    restart: float = restart_field(0.5)

    @property
    def reach(self) -> None:
        """Each other `restart` would cost another embedding."""

    def embedding(self, inputs: Inputs) -> Floats:
        from cohortgraph.graph.diffusion.mashup import mashup

        return mashup(self.layers(inputs), self.dimensions, self.restart)

    def embedding_sentence(self) -> str:
        return (
            f"Mashup [@cho2016] reduced walks with restart probability {self.restart:g} on "
            f"{self.networks_in_words()} to {self.dimensions} numbers a gene."
        )


class Mashup(Embedded):
    """Embeds the genes by their walks in the networks, and learns the known genes from that."""

    learns_from_known: ClassVar[bool] = True
    method: Literal["mashup"]

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.several_networks import classify_embedding

        return classify_embedding(inputs, null, self.embedding(inputs), self.folds)

    def describe(self) -> str:
        return (
            f"{self.embedding_sentence()} A least-squares classifier learnt the known genes from "
            f"them, in {self.folds} folds of genes."
        )


class GeneticInteractions(Embedded):
    """Learns interacting pairs from a Mashup embedding, and ranks the partners of some genes."""

    method: Literal["genetic_interactions"]
    pairs: NamedFile = Field(description="The name of the network of known interactions.")
    partners_of: Genes = Field(description="The genes whose partners are sought.")

    @property
    def more_networks(self) -> list[Shared]:
        return [*self.networks, self.pairs]

    def faults(self, analysis: Ranking) -> Iterator[str]:
        yield from super().faults(analysis)
        embedded = [analysis.interactome, *analysis.other_interactomes, *self.networks]
        if self.pairs.key in {each.key for each in embedded if each}:
            yield "It is to predict `pairs`, so it cannot embed them. Name other networks."

    def check_against(self, network: Interactome) -> None:
        self._queries(network)

    def _queries(self, network: Interactome) -> Integers:
        from cohortgraph.analyses.ranking.several_networks import places_of

        return places_of(network, self.partners_of.read(), "partners_of")

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.several_networks import genetic_interactions

        queries = self._queries(inputs.interactome)
        embedding, pairs = self.embedding(inputs), inputs.networks[self.pairs.key]
        return genetic_interactions(inputs, null, embedding, pairs, queries, self.folds)

    def describe(self) -> str:
        return (
            f"{self.embedding_sentence()} Interactions ({self.pairs.describe()}) were regressed on "
            f"the products of two genes' numbers, in {self.folds} folds of genes, and each gene "
            f"got its highest score with any of {self.partners_of.describe()}."
        )


class Multiplex(OnSeveral):
    """A walk with restart that may change between the networks at any gene."""

    method: Literal["multiplex"]
    seeds: Text | None = Field(
        None, description="The evidence to restart at. By default the known genes, in `folds`."
    )
    restart: float = restart_field(0.7)
    jump: Share = Field(0.5, description="The weight of changing network, against one edge's.")
    pooling: Literal["geometric", "mean", "sum"] = Field(
        "geometric", description="How a gene's scores in the networks are merged."
    )

    @property
    def learns_from_known(self) -> bool:  # type: ignore[override]
        return self.seeds is None

    @property
    def evidence_names(self) -> list[str]:
        return [self.seeds] if self.seeds else []

    def walk_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"restart", "jump", "pooling", "crossing", "second_share"})

    def own_seeds(self, inputs: Inputs) -> Floats | None:
        return inputs.evidence[self.seeds].scores if self.seeds else None

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        from cohortgraph.analyses.ranking.several_networks import walk_from
        from cohortgraph.graph.diffusion.multilayer import MultiplexWalk

        walk = MultiplexWalk(self.layers(inputs), **self.walk_settings())
        return walk_from(inputs, null, walk, self.own_seeds(inputs), self.folds)

    def describe(self) -> str:
        start = self.seeds or f"the known genes, in {self.folds} folds,"
        return (
            f"A walk that restarted at {start} with probability {self.restart:g} ran on "
            f"{self.networks_in_words()} as a multiplex network [@valdeolivas2019], with a weight "
            f"of {self.jump:g} for changing layer and the pooling rule {self.pooling}."
        )


class Heterogeneous(Multiplex):
    """The same walk, which may also cross to a network of other nodes, such as diseases."""

    method: Literal["heterogeneous"]  # type: ignore[assignment]
    second: NamedFile = Field(description="The name of the network of other nodes.")
    links: NamedFile = Field(description="The name of the list of edges from genes to those.")
    second_seeds: Genes | None = Field(None, description="Its nodes to restart at too.")
    crossing: Share = Field(0.5, description="The chance that a node with links follows one.")
    second_share: Share = Field(0.5, description="The share of restarts at `second_seeds`.")

    def check_against(self, network: Interactome) -> None:
        self._second(network)

    def _second(self, network: Interactome) -> SecondNetwork:
        from cohortgraph.analyses.ranking.several_networks import SecondNetwork

        seeds = self.second_seeds.read() if self.second_seeds else None
        return SecondNetwork.of(network, self.second.interactome(), self.links.interactome(), seeds)

    def rank(self, inputs: Inputs, null: Null) -> Ranked:
        second, seeds = self._second(inputs.interactome), self.own_seeds(inputs)
        layers, settings = self.layers(inputs), self.walk_settings()
        return second.walk(inputs, null, layers, seeds, self.folds, settings)

    def describe(self) -> str:
        restarts = self.second_seeds and (
            f" A share of {self.second_share:g} of restarts was at {self.second_seeds.describe()}"
            f"{', whose own links were removed' * self.learns_from_known}."
        )
        return (
            f"{super().describe()} With probability {self.crossing:g} it crossed along "
            f"{self.links.describe()} to {self.second.describe()}.{restarts or ''}"
        )
