"""Notes on how far a cohort's nodes are those of a list or an interactome."""

from collections.abc import Iterator
from math import comb
from pathlib import Path
from typing import Any

from cohortgraph.data.genes.interactome import overlap_sentence
from cohortgraph.data.results import read_result
from cohortgraph.study.genes.plan import OVERLAP, gene_matches
from cohortgraph.study.run.plan_networks import matched_networks
from cohortgraph.study.study import Study


def overlap_notes(study: Study, cohort: str, results: Path) -> Iterator[str]:
    for name, network in matched_networks(study, cohort).items():
        found = read_result(results / "networks" / cohort / f"{name}.overlap.tsv").iloc[0]
        given, parts = ("interactome", "edges") if network.has_listed_edges else ("list", "modules")
        note = (
            f"In the network {name}, {found['shared_nodes']:,} of the layer's "
            f"{found['layer_nodes']:,} nodes are among the {found['listed_nodes']:,} of the "
            f"{given}, and {found['kept']:,} of its {found['listed']:,} {parts} are kept."
        )
        if network.has_listed_edges:
            nodes = int(found["joined_nodes"])
            note += (
                f" They join {nodes:,} nodes, so no density above "
                f"{found['kept'] / comb(nodes, 2):.2g} can be reached."
            )
        yield note
    if gene_matches(study, cohort):
        for row in read_result(results / OVERLAP.format(cohort=cohort)).to_dict("records"):
            yield _gene_overlap({str(key): value for key, value in row.items()})


def _gene_overlap(row: dict[str, Any]) -> str:
    note = f"On {row['interactome']}: {overlap_sentence('the layer ' + str(row['layer']), row)}"
    if row["isolated_genes"]:
        note += f" Genes with no edge, which keep their own heat: {row['isolated_genes']:,}."
    if row["without_seeds"]:
        note += (
            f" No seed lies in it for {row['without_seeds']:,} of {row['individuals']:,} "
            "individuals, whose diffused profile is zero."
        )
    return note
