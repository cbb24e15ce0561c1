"""The recipes of mND, NetICS and TieDIE, on text copies of their breast cancer data."""

import re

import pandas as pd
import yaml
from cohortgraph.analyses.ranking.tiedie import causal_edges
from cohortgraph.data.reading.text import read_lines
from numpy.testing import assert_allclose
from scipy import io, sparse
from support import ROOT, real_data, run_steps


def run_recipe(folder, name, stand_ins=()):
    """With few shuffles, and no other restarts. Returns a reader of the analysis's tables."""
    text = (ROOT / f"config/studies/{name}.yaml").read_text("utf-8")
    for original, copy in dict(stand_ins).items():
        text = text.replace(original, copy)
    study = yaml.safe_load(
        re.sub(r"\.\./\.\./resources/([\w./]+)", rf"{real_data('')}/\1.gz", text)
    )
    ((label, analysis),) = study["analyses"].items()
    analysis |= {"restarts": [], "times": []}
    for method in analysis["methods"].values():
        method["permutations"] = 19
    result = run_steps(folder, study)
    return lambda table: result(f"analyses/{label}/{table}.tsv")


def test_mnd(tmp_path):
    result = run_recipe(
        tmp_path,
        "mnd_brca",
        {"A.rda, format: matrix": "edges.tsv", "X0.rda": "X0.tsv", "nbs_ovarian/": "tcga_nbs/"},
    )
    genes = result("ranking").query("method == 'mnd'")
    assert (len(genes), genes["known"].sum(), genes["gene"].iloc[0]) == (11796, 90, "TP53")
    auc = result("details/performance").query("measure == 'auc'").set_index("method")["estimate"]
    assert auc["dmfind"] > auc["mnd"] > auc["baseline_degree"] > auc["baseline_frequency"] > 0.6
    assert result("details/by_interactome")["correlation"].between(0.3, 0.9).all()


def test_netics(tmp_path):
    data, matrix = real_data("netics_brca"), tmp_path / "arcs.mat"
    genes = pd.Index(read_lines(data / "network_genes.txt.gz"))
    ends = pd.read_csv(data / "network_edges.tsv.gz", sep="\t").apply(genes.get_indexer)
    io.savemat(matrix, {"arcs": sparse.csc_array(([1.0] * len(ends), ends.to_numpy().T))})
    original = "../../resources/netics_brca/adj_lar_com.mat"
    result = run_recipe(tmp_path, "netics_brca", {original: str(matrix)})
    assert len(result("ranking")) == 6016
    assert "80 of 81 individuals" in " ".join(result("details/notes")["note"])
    summary = result("details/summary").set_index("method")
    assert summary["known_in_top"]["netics"] > summary["known_in_top"]["baseline_degree"]
    assert (
        summary["degree_correlation"]["netics"] > 0.8 > summary["degree_correlation"]["netics (z)"]
    )


def test_tiedie_equals_the_authors_stored_result(tmp_path):
    result, stored = run_recipe(tmp_path, "tiedie_brca"), real_data("tiedie_brca/TieDIE_1.0")
    heats = pd.read_csv(stored / "heats.NA.gz", sep=" = ", engine="python")["LinkerHeats"]
    assert_allclose(result("ranking").set_index("gene")["score"][heats.index], heats, atol=1e-5)

    def arcs(edges):
        return set(edges[["source", "relation", "target"]].itertuples(index=False))

    whole, causal = (
        arcs(pd.read_csv(stored / file, sep="\t", names=["source", "relation", "target"]))
        for file in ("tiedie.sif.gz", "tiedie.cn.sif.gz")
    )
    edges = result("details/edges").query("module == 1")
    assert arcs(edges) == whole
    assert arcs(edges[edges["causal"].eq(True)]) > causal  # their paths take no inhibiting arc
    activating = edges[edges["sign"] >= 0]
    names = pd.Index(sorted({*edges["source"], *edges["target"]}))
    signs = [
        pd.read_csv(stored.parent / f"{side}stream.input.gz", sep="\t", header=None, index_col=0)[2]
        .map({"+": 1, "-": -1})
        .reindex(names, fill_value=0)
        .to_numpy()
        for side in ("up", "down")
    ]
    placed = activating.assign(
        **{e: names.get_indexer(activating[e]) for e in ("source", "target")}
    )
    assert arcs(activating[causal_edges(placed, *signs, 3)]) == causal
