"""A layer with a ready-made network for each individual."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.data.files import Holding, Inventory, digest, placeholders
from cohortgraph.errors import InputError, listing
from cohortgraph.study.base import Several, Text, fault
from cohortgraph.study.cohorts.files_or_table import FilesOrTable
from cohortgraph.study.features.from_layers import EdgeFeatures
from cohortgraph.study.features.methods import Features
from cohortgraph.study.networks.given import CONNECTOME, Given

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.data.batches import Screened
    from cohortgraph.data.reading.tables import Table

TRANSFORMS = {
    None: "",
    "log1p": "Weights were replaced by log(1 + weight). ",
    "rank": "Weights other than zero were replaced by their rank within the individual. ",
    "binary": "Weights other than zero were replaced by their sign. ",
}


class ConnectomeLayer(FilesOrTable):
    """Ready-made networks: a matrix an individual, with `{id}` in the path, or one edge table."""

    kind: Literal["connectome"]
    directed: bool = Field(False, description="Whether an edge leads from its row to its column.")
    average_directions: bool = Field(
        False, description="Make an asymmetric matrix undirected, by the mean of both directions."
    )
    source: Text | None = Field(None, description="In an edge table: the column of first nodes.")
    target: Text | None = Field(None, description="In an edge table: the column of second nodes.")
    weight: Text | None = Field(
        None, description="In an edge table: the column of weights, if it has more than the pairs."
    )
    nodes: Several[Text] | None = Field(
        None, min_length=2, description="In an edge table: the nodes, if not all that it names."
    )
    transform: Literal["log1p", "rank", "binary"] | None = Field(
        None, description="Of each individual's edges; zeros stay. Ranks run up to 1."
    )
    zero_nodes: Literal["empty", "isolated"] = Field(
        "empty", description="Whether a node with only zeros was not measured, or has no edges."
    )
    max_empty_nodes: float = Field(
        0.2, ge=0, lt=1, description="Exclude whoever has a larger share of empty nodes."
    )

    @model_validator(mode="after")
    def _has_one_layout(self) -> Self:
        if self.id and not (self.source and self.target and self.source != self.target):
            raise fault("An edge table needs two columns of nodes, `source` and `target`.")
        for setting in ("source", "target", "weight", "nodes", "where", "derive"):
            if getattr(self, setting) and not self.id:
                raise fault("This is for one edge table with an `id` column. Remove it.", setting)
        if placeholders(self.path) - {"id"}:
            raise fault("An individual has one connectome. Keep only {id} in the path.", "path")
        if self.directed and self.average_directions:
            raise fault("An average of both directions is not `directed`. Remove one of the two.")
        return self

    @property
    def holds(self) -> str:
        return CONNECTOME[self.directed]

    def preparation(self) -> dict[str, Any]:
        return self.model_dump(
            include={"directed", "average_directions", "transform", "zero_nodes"}
        )

    def holdings(self, inventory: Inventory) -> dict[str, Holding]:
        if not self.id:
            found = self.matches(inventory).items()
            files = {person: self.file_of(match) for person, (match,) in found}
            return {key: Holding(inventory.checksum(path), path) for key, path in files.items()}
        inventory.checksum(self.path)
        tables, nodes = self._edge_tables()
        return {
            person: Holding(digest(nodes, table.fingerprint()), self.path)
            for person, table in tables.items()
        }

    def read(self, ids: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
        from cohortgraph.data.reading.suspects import NEGATIVE_CODES, refuse_likely_codes
        from cohortgraph.data.series.connectomes import transformed, undirected

        for person, source, network in (self._from_edges if self.id else self._from_matrices)(ids):
            weights = network.to_numpy().reshape(-1, 1)
            refuse_likely_codes(source, weights, ["weight"], self.not_missing, NEGATIVE_CODES)
            if not self.directed:
                network = undirected(source, network, self.average_directions)
            yield person, transformed(source, network, self.transform, self.directed)

    def screen(self, network: pd.DataFrame) -> Screened:
        from cohortgraph.data.series.connectomes import screen_connectome

        return screen_connectome(network, self.max_empty_nodes, self.zero_nodes == "empty")

    def baseline_features(self, name: str) -> Features:
        edges = "directed" if self.directed else "undirected"
        return EdgeFeatures(method="edges", network=Given(method="given", layer=name, edges=edges))

    def describe(self) -> str:
        averaged = "The two directions of each edge were averaged. " * self.average_directions
        lacking = "missing or zero" if self.zero_nodes == "empty" else "missing"
        return (
            f"Self-connections were removed. {averaged}{TRANSFORMS[self.transform]}A node whose "
            f"edges were all {lacking} was left out of that individual's network. Individuals "
            f"with more than {self.max_empty_nodes:.0%} such nodes were excluded."
        )

    def named_columns(self) -> list[str]:
        return [*super().named_columns(), *filter(None, [self.source, self.target, self.weight])]

    def _from_matrices(self, ids: Sequence[str]) -> Iterator[tuple[str, str, pd.DataFrame]]:
        from cohortgraph.data.series.connectomes import matrix_of, read_matrix

        for person, (match,) in zip(ids, self.matches_of(ids), strict=True):
            table = read_matrix(self.file_of(match), self.spelling(), self.header, self.ignore)
            ignored = table.fitting([name for name in self.ignore if name not in table.bookkeeping])
            nodes = [name for name in table.fitting(self.columns or ["*"]) if name not in ignored]
            yield person, table.source, matrix_of(table, nodes)

    def _from_edges(self, ids: Sequence[str]) -> Iterator[tuple[str, str, pd.DataFrame]]:
        from cohortgraph.data.series.connectomes import edge_matrix

        tables, nodes = self._edge_tables()
        ends = (str(self.source), str(self.target))
        for person in ids:
            network = edge_matrix(tables[person], ends, self.weight, nodes, self.directed)
            yield person, f"The network of {person!r} in {self.path}", network

    def _edge_tables(self) -> tuple[dict[str, Table], list[str]]:
        from cohortgraph.data.series.connectomes import edge_nodes

        named = list(filter(None, [self.id, self.source, self.target, self.weight]))
        table, failed = self.refine(self.table(), named)
        table = table.without(failed.index)
        if not self.weight and (others := [n for n in table.names if n and n not in named]):
            raise InputError(
                f"{self.path} also has the column {listing(others)}. Name the one that holds the "
                "`weight`, or list them under `ignore` if every edge counts as 1."
            )
        nodes = edge_nodes(table, (str(self.source), str(self.target)), self.nodes)
        return table.only(named).split_by(str(self.id)), nodes
