"""Match a cohort's layers against interactomes, and export the subnetworks of subtypes."""

from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from cohortgraph.data.batches import open_batches
from cohortgraph.data.results import read_result, write_table
from cohortgraph.errors import about
from cohortgraph.networks.exchange import write_network
from cohortgraph.study.networks.interactomes import NamedFile


class Match(BaseModel):
    layer: str
    name: str
    interactome: NamedFile
    min_overlap: float
    batches: list[Path]

    def counts(self) -> dict[str, object]:
        network, layer = self.interactome.interactome(), open_batches(self.batches)
        with about(f"The layer {self.layer!r} and the interactome {self.name!r}"):
            overlap = network.overlap(layer.labels["node"], self.min_overlap)
        inside = network.locate(layer.labels["node"]) >= 0
        seeded = [np.nan_to_num(row[0, inside]).any() for row in layer.arrays.values()]
        return {
            "layer": self.layer,
            "interactome": self.name,
            **overlap,
            "edges": len(network.edges),
            "isolated_genes": int((network.degree == 0).sum()),
            "individuals": len(seeded),
            "without_seeds": len(seeded) - sum(seeded),
        }


def match_genes(overlap: Path, *, matches: list[Match]) -> None:
    write_table(overlap, pd.DataFrame([match.counts() for match in matches]))


def export_subnetworks(folder: Path, *, details: Path, directed: bool) -> None:
    folder.mkdir()
    if not (details / "subnetworks.tsv").exists():  # every subtype was too small
        return
    edges = read_result(details / "subnetwork_edges.tsv")
    for subtype, nodes in read_result(details / "subnetworks.tsv").groupby("subtype"):
        write_network(
            folder / f"subtype{subtype}",
            nodes.drop(columns="subtype").set_index("gene"),
            edges[edges["subtype"] == subtype].drop(columns="subtype"),
            name=f"Subtype {subtype}",
            directed=directed,
            colour="score",
        )
