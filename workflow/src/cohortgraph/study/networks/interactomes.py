"""Networks that belong to no cohort: given as a file, or simulated."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cohortgraph.errors import InputError
from cohortgraph.study.base import Method, Several, Text, fault, named_in, shorthand
from cohortgraph.study.cohorts.tables import build_conditions
from cohortgraph.study.files import CheckedFile, PinnedFile, path_alone
from cohortgraph.study.genes.lists import Genes
from cohortgraph.study.run.once import once

if TYPE_CHECKING:
    from cohortgraph.data.genes.interactome import Interactome
    from cohortgraph.data.genes.synonyms import Synonyms
    from cohortgraph.data.node_lists import Pair

SYNONYM_FORMATS = {
    "ncbi": ("Symbol", ["GeneID", "Synonyms", "dbXrefs"]),
    "string": ("preferred_name", ["#string_protein_id"]),
}


class SynonymTable(CheckedFile):
    """A table with a row a gene: its symbol, and its other labels."""

    format: Literal["ncbi", "string"] | None = Field(
        None, description="Stands for the columns of NCBI's gene_info or STRING's protein.info."
    )
    symbol: Text | None = Field(None, description="The column of symbols.")
    aliases: Several[Text] | None = Field(
        None, min_length=1, description="The columns of other labels; | separates several."
    )

    @model_validator(mode="after")
    def _has_columns(self) -> Self:
        if not (self.format or (self.symbol and self.aliases)):
            raise fault("Give `format: ncbi` or `format: string`, or else `symbol` and `aliases`.")
        return self

    def read(self) -> Synonyms:
        from cohortgraph.data.genes.synonyms import Synonyms

        symbol, aliases = SYNONYM_FORMATS.get(self.format or "", ("", []))
        symbol, aliases = self.symbol or symbol, self.aliases or aliases
        return Synonyms.of(self.rows(symbol, *aliases), symbol, aliases)


class SharedNetwork(Method):
    """The same for everyone."""

    def interactome(self) -> Interactome:
        raise NotImplementedError

    def pairs(self, labels: Sequence[str]) -> list[Pair]:
        return self.interactome().pairs(labels)


class FileNetwork(CheckedFile, SharedNetwork):
    """A list of edges, such as an interactome."""

    method: Literal["file"]
    format: Literal["table", "string", "sif", "matrix"] | None = Field(
        None,
        description="A table with a line an edge, STRING's protein.links, SIF (whose columns "
        "are called source, relation and target) or a square matrix (source, target and weight). "
        "By default a table, or SIF for a .sif file.",
    )
    ends: Several[Text] | None = Field(
        None,
        min_length=2,
        max_length=2,
        description="The two columns that hold an edge's nodes; by default the first two.",
    )
    labels: Annotated[PinnedFile | None, shorthand(path_alone)] = Field(
        None, description="For a matrix without labels: a file of its nodes in order, one a line."
    )
    directed: bool = Field(False, description="Whether an edge runs from its first node only.")
    weight: Text | None = Field(None, description="The column of weights; by default all are 1.")
    sign: Text | None = Field(
        None, description="The column of signs: + and -, numbers, or activation and inhibition."
    )
    relation: Text | None = Field(
        None, description="The column that says what kind of edge it is, such as -a> or -t|."
    )
    edge_features: Several[Text] = Field(
        [], description="Columns of numbers that describe an edge, for NBS2: names or patterns."
    )
    rename: Annotated[SynonymTable | None, shorthand(path_alone)] = Field(
        None, description="Gives the nodes their symbols. Nodes of one symbol are merged."
    )
    synonyms: Annotated[SynonymTable | None, shorthand(path_alone)] = Field(
        None, description="Matches a label of the data that is no node's own."
    )
    genes: Genes | None = Field(None, description="Keep only these genes: a list, or its file.")
    isolated: Literal["drop", "keep"] = Field(
        "drop", description="What becomes of a gene with no edge. A kept one keeps its own heat."
    )
    largest_component: bool = Field(False, description="Whether only that component is kept.")

    @model_validator(mode="after")
    def _labels_go_with_a_matrix(self) -> Self:
        if self.labels and self.format != "matrix":
            raise fault("Only a matrix has them. Set `format: matrix`, or remove this.", "labels")
        return self

    def interactome(self) -> Interactome:
        return _read_once(self.model_dump_json())

    def _read(self) -> Interactome:
        from cohortgraph.data.genes.edge_files import FORMATS, edges_in, features_in, first_columns
        from cohortgraph.data.genes.interactome import Interactome
        from cohortgraph.data.node_lists import read_labels

        form = self.format or ("sif" if ".sif" in map(str.lower, self.path.suffixes) else "table")
        relation = "relation" if form == "sif" else self.relation
        weight = "weight" if form == "matrix" else self.weight
        others = [weight, self.sign, relation]
        spelling = self.spelling([*others, *(self.ends or [])])
        if self.labels:
            spelling = replace(spelling, names=read_labels(self.labels.path, None))
            self.labels.require_unchanged()
        header = next(filter(None, [*(self.ends or []), *others]), None)
        table, alone = FORMATS[form](self.path, header, spelling, build_conditions(self.where))
        self.require_unchanged()
        ends = self.ends or first_columns(table, others)
        edges = edges_in(table, ends, weight, self.sign, relation)
        if self.edge_features:
            columns = sorted(table.but(ends).fitting(self.edge_features))
            edges = edges.join(features_in(table, columns))
        if self.rename:
            renamed = self.rename.read().renamed
            edges = edges.assign(source=renamed(edges["source"]), target=renamed(edges["target"]))
            alone = renamed(alone).tolist()
        network = Interactome.of(edges, self.directed, alone)
        network = replace(network, synonyms=self.synonyms.read() if self.synonyms else None)
        if self.genes:
            network = network.among(self.genes.read())
        if network.edges.empty:
            raise InputError(f"No edge of {self.path} is left. Check `ends` and `genes`.")
        if self.largest_component:
            network = network.largest_component()
        return network.only(network.degree > 0) if self.isolated == "drop" else network

    def describe(self) -> str:
        parts = [
            f"the {'directed ' * self.directed}edges listed in {self.source_in_words()}",
            self.weight and f"weighted by {self.weight}",
            self.genes and f"among {self.genes.describe()}",
            self.largest_component and "in their largest component",
            self.rename and f"renamed by {self.rename.path.name}",
            self.synonyms and f"with labels matched through {self.synonyms.path.name}",
        ]
        return ", ".join(map(str, filter(None, parts)))


@lru_cache(4)
def _read_once(settings: str) -> Interactome:
    """The settings hold the checksum of every file that is read."""
    return once(settings, FileNetwork.model_validate_json(settings)._read)


class SimulatedNetwork(SharedNetwork):
    """An interactome with hubs and six dense pathways: g1 to g15, g16 to g30 and so on."""

    method: Literal["simulated"]
    genes: int = Field(300, ge=90, description="The number of genes.")
    seed: int = Field(1, ge=0, description="Decides the edges; the study's seed does not.")

    @property
    def directed(self) -> bool:
        return False

    def interactome(self) -> Interactome:
        from cohortgraph.data.simulated.tumours import simulate_interactome

        return simulate_interactome(self.genes, self.seed)

    def describe(self) -> str:
        return f"a simulated interactome of {self.genes} genes"


def _from_a_file(network: Any) -> Any:
    if isinstance(network, Method) and not isinstance(network, SharedNetwork):
        raise fault(f"{network.name!r} is no list of edges. Name a network with `method: file`.")
    return network


def of_individuals(network: Any) -> Any:
    if getattr(network, "between_patients", False):
        raise fault(
            f"{network.name!r} is one network between patients. Use it in a `netdx` model or a "
            "`subtypes` analysis."
        )
    if isinstance(network, SharedNetwork):
        raise fault(
            f"{network.name!r} is the same for everyone. Name a network of individuals, such as a "
            f"`lioness` one with `interactome: {network.name}`."
        )
    return network


Shared = FileNetwork | SimulatedNetwork
NamedFile = Annotated[
    Shared, Field(discriminator="method"), BeforeValidator(_from_a_file), *named_in("networks")
]
