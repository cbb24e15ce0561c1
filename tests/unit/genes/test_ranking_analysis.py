"""The ranking analysis, from a study file to its tables and page."""

import json
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.errors import InputError
from planted_genes import GROUPS, NAMES, PLANTED, case
from sklearn.metrics import roc_auc_score
from support import plan, results_in, run_steps

ODD = "=$a<b>$"  # a gene's label is text wherever it goes


def study_in(folder, order=1, **changes):
    network, evidence, _ = case(1, 1)
    people = pd.Index([f"person{n:02}" for n in GROUPS.index], name="id")
    evidence["expression"].loc[PLANTED] += 3 * GROUPS.to_numpy()
    network = network[["source", "target"]].replace({"g2": ODD, "g3": "007"})
    network[::order].to_csv(folder / "edges.tsv", sep="\t", index=False)
    network[::2].to_csv(folder / "half.tsv", sep="\t", index=False)
    names = NAMES.to_series().replace({"g2": ODD, "g3": "007"})
    pd.DataFrame({"stage": ["late", "early"] * 30}, people)[::order].to_csv(folder / "people.csv")
    layers = {}
    for name in ("mutations", "expression"):
        table = pd.DataFrame(evidence[name].to_numpy().T, people, names)
        table.iloc[::order, ::order].to_csv(folder / f"{name}.csv")
        layers[name] = {"kind": "table", "path": f"{name}.csv", "id": "id"}
    (folder / "up.tsv").write_text("gene\theat\ng1\t2\ng4\t-1\nunknown\t5\n")
    analysis = {
        "kind": "ranking",
        "cohort": "main",
        "groups": "stage",
        "reference": "late",
        "interactome": "ppi",
        "other_interactomes": ["half"],
        "known": names[PLANTED].tolist(),
        "restarts": [0.1, 1],
        "times": [],
        "top": 20,
        "evidence": {
            "mutations": {"layer": "mutations"},
            "raised": {"layer": "expression", "summary": "difference", "negative": "drop"},
            "up": "up.tsv",
            "down": {"genes": ["g5", "g6", "g7"]},
        },
        "methods": {
            "1": {"method": "mnd", "scores": ["mutations", "raised"], "permutations": 99},
            "tie": {"method": "tiedie", "sources": "up", "targets": "down", "permutations": 19},
            "emdn": {"method": "emdn", "layers": "raised", "permutations": 3},
        },
    }
    return {
        "name": "genes",
        "cohorts": {"main": {"individuals": {"path": "people.csv", "id": "id"}, "layers": layers}},
        "networks": {
            "ppi": {"method": "file", "path": "edges.tsv", "directed": True},
            "half": {"method": "file", "path": "half.tsv"},
        },
        "analyses": {"drivers": analysis | changes},
    }


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranking")
    result = run_steps(folder, study_in(folder), report=True)
    return folder, lambda name: result(f"analyses/drivers/{name}.tsv")


def test_rankings_stand_beside_frequency_and_degree(run):
    _, result = run
    genes = result("ranking").query("method == '1'").set_index("gene")
    assert {ODD, "007"} < set(genes.index[:15])
    assert genes["frequency"]["g1"] == pytest.approx(case(1, 1)[1]["mutations"].loc["g1"].mean())
    auc = result("details/performance").query("measure == 'auc'").set_index("method")["estimate"]
    columns = {"1": "score", "baseline_frequency": "frequency", "baseline_degree": "degree"}
    for name, column in columns.items():
        assert auc[name] == pytest.approx(roc_auc_score(genes["known"], genes[column]))
    against = result("details/comparisons").set_index(["method", "baseline", "measure"])
    row = against.loc["1", "baseline_degree", "auc"]
    assert row["difference"] == pytest.approx(auc["1"] - auc["baseline_degree"])
    assert row["verdict"] == "better"
    assert "2 of the 3 genes of the evidence up" in " ".join(result("details/notes")["note"])


def test_rankings_move_with_restart_and_interactome(run):
    _, result = run
    moves = result("details/by_reach").set_index("value")
    assert moves["is_main"].to_dict() == {0.1: False, 0.3: True, 1: False}
    assert moves["correlation"][0.3] == pytest.approx(1)
    assert moves["correlation"].drop(0.3).between(0.2, 0.99).all()
    other = result("details/by_interactome")
    assert other["method"].tolist() == ["1", "tie"]
    assert (other["shared_genes"] < 400).all()
    assert other["correlation"].between(0.1, 0.99).all()


def test_the_page_and_the_exports(run):
    folder, result = run
    text = re.sub(
        r'href="data:[^"]*"', "", (folder / "results/genes/report.html").read_text("utf-8")
    )
    assert text.index("at finding the known genes") < text.index("Who took part")
    assert "&lt;b&gt;" in text
    assert not re.search(r"person\d|<b>|\[@|\bnan\b|None", text)
    analysis = folder / "results/genes/analyses/drivers"
    figures = {path.stem for path in analysis.glob("figures/*.pdf")}
    assert {"known_genes", "score_against_degree", "by_restart", "subnetwork-tie"} < figures
    members = result("details/members").query("method == 'tie' and module == 1")
    assert set(nx.read_graphml(analysis / "networks/tie.module1.graphml")) == set(members["gene"])
    inputs = json.loads((folder / "results/genes/provenance.json").read_text("utf-8"))["inputs"]
    assert {str(folder / name) for name in ("up.tsv", "edges.tsv", "half.tsv")} < set(inputs)


def test_order_and_batches_change_nothing(run, tmp_path):
    run_steps(tmp_path, study_in(tmp_path, order=-1) | {"batch_size": 16})
    found, expected = (results_in(each / "results/genes") for each in (tmp_path, run[0]))
    assert len(found) > 20
    assert [name for name in found if found[name] != expected[name]] == []


def test_a_changed_file_or_group_changes_the_keys(tmp_path):
    def keys():
        return set(plan(tmp_path, study).wildcards_of("rank_genes"))

    study = study_in(tmp_path)
    for file, old, new in (("up.tsv", "\t2", "\t3"), ("people.csv", "00,late", "00,early")):
        before = keys()
        (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
        assert not before & keys()
    before = keys()
    study["analyses"]["drivers"]["methods"]["tie"]["size"] = 2
    assert len(before & keys()) == 2


def test_an_inferred_network_needs_no_interactome_and_no_known_genes(tmp_path):
    study = study_in(tmp_path, interactome=None, other_interactomes=[], known=None, restarts=[])
    study["analyses"]["drivers"]["methods"] = {
        "m": {"method": "m_module", "expression": "raised", "permutations": 19}
    }
    result = run_steps(tmp_path, study, report=True)
    assert result("analyses/drivers/details/modules.tsv")["adjusted_p_value"][0] == 0.05
    assert "stand out by m." in (tmp_path / "results/genes/report.html").read_text("utf-8")


def test_a_panel_of_neighbours_is_no_finding(tmp_path):
    """Only two dense pathways were assayed, so all the heat lies there by design."""
    scores = pd.Series(np.random.default_rng(1).uniform(size=30), NAMES[:30].rename("gene"))
    scores.rename("p").to_csv(tmp_path / "panel.csv")
    counts = []
    for absent in (None, "zero"):
        analysis = {
            "kind": "ranking",
            "interactome": "ppi",
            "restarts": [],
            "evidence": {"p": {"path": "panel.csv", "p_values": True, "absent": absent}},
            "methods": {"d": {"method": "mnd", "scores": "p", "permutations": 199}},
        }
        networks = {"ppi": {"method": "simulated", "genes": 400}}
        result = run_steps(
            tmp_path, {"name": "p", "networks": networks, "analyses": {"a": analysis}}
        )
        counts.append((result("analyses/a/ranking.tsv")["p_value"] <= 0.05)[:30].sum())
    assert counts[0] < 8 < counts[1]


def method(**settings):
    return {"methods": {"m": settings}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (method(method="mnd", scores="mutation"), "Did you mean 'mutations'"),
        (method(method="shi", mutations="mutations", changes="up"), "must come from a `layer`"),
        (method(method="emdn", layers="mutations"), "summary: significance"),
        (method(method="epu", features="up") | {"known": None}, "learns from known genes"),
        (method(method="epu", features="down") | {"known": ["g5", "g6", "g7"]}, "is to predict"),
        ({"interactome": None, "other_interactomes": []}, "Name one in the analysis's"),
        ({"cohort": None}, "Name the `cohort`"),
        ({"groups": "stag"}, "Did you mean 'stage'"),
        ({"reference": "lat"}, "Did you mean 'late'"),
        ({"where": {"stage": "late"}}, "compares two groups, and the analysis has 1"),
        ({"known": ["ENSG01", "ENSG02"]}, "ENSG01"),
    ],
)
def test_faults_are_found_before_any_job(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        plan(tmp_path, study_in(tmp_path, **changes))
