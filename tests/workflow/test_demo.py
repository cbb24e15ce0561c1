"""The demo study, run by Snakemake as the README says."""

import json
import re

import pytest
from cohortgraph.data.results import read_result
from cohortgraph.data.simulated.answers import true_network
from support import jobs_in, snakemake


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder with spaces")
    snakemake(folder)
    return folder


def scores(folder, analysis, measure):
    table = read_result(folder / "results/demo/analyses" / analysis / "performance.tsv")
    return table[table["measure"] == measure].set_index("model")


def test_it_finds_the_simulated_truth(folder):
    r2 = scores(folder, "severity", "r2")
    assert r2["lower"]["baseline_covariates"] < 0.15 < r2["upper"]["baseline_covariates"]
    assert 0.35 < r2["estimate"]["functional"] < 0.65  # the ceiling is 0.60
    assert scores(folder, "diagnosis", "auc")["estimate"]["average"] > 0.72


def test_the_page_is_self_contained_and_names_nobody(folder):
    page = (folder / "results/demo/report.html").read_text(encoding="utf-8")
    text = re.sub(r'href="data:[^"]*"', "", page)
    assert "cohorts are simulated" in text
    assert text.index("beat") < text.index("Who was included") < text.index("<h2>Methods")
    assert "site groups the folds, so it was dropped from the covariates" in text
    assert "Gregorich" in text
    assert not re.search(r'sim\d{5}|src=|href="[^#]|\[@|\bnan\b', text)
    figures = {path.name for path in folder.glob("results/demo/analyses/*/figures/*")}
    assert {"roc.pdf", "observed-predicted.svg", "weights-functional.svg"} <= figures


def test_the_page_is_small_and_legible_and_opens_with_every_finding(folder, browser, faults_of):
    path = folder / "results/demo/report.html"
    assert path.stat().st_size < 1_300_000
    assert faults_of(path) == []
    page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
    page.goto(path.as_uri())
    findings = page.locator(".findings dd")
    assert findings.count() == len(list(folder.glob("results/demo/analyses/*")))
    assert findings.last.bounding_box()["y"] < 780


def test_it_finds_the_simulated_subtypes(folder):
    known = read_result(folder / "results/demo/analyses/patient_groups/details/known.tsv")
    assert known["agreement"].item() > 0.85


def test_provenance_fills_in_the_defaults(folder):
    record = json.loads((folder / "results/demo/provenance.json").read_text(encoding="utf-8"))
    assert record["settings"]["models"]["average"]["thresholds"] == "average"
    assert "numba" in record["versions"]


def test_a_second_run_does_nothing(folder):
    console = snakemake(folder)
    assert "Nothing to be done" in console
    assert jobs_in(console) == {}


def test_snakemakes_own_report(folder):
    snakemake(folder, "--report", "workflow.html")
    assert "weights-functional.svg" in (folder / "workflow.html").read_text(encoding="utf-8")


def test_it_finds_the_questionnaires_rings(folder):
    edges = read_result(folder / "results/demo/analyses/symptoms/edges.tsv")
    true = true_network("control").stack()[list(zip(edges["node"], edges["other"], strict=True))]
    assert (edges["weight"][true.to_numpy() > 0] > 0.05).all()
    assert (edges["weight"][true.to_numpy() == 0].abs() < 0.2).all()


def test_netdx_finds_the_layer_that_sets_each_subtype_apart(folder):
    assert scores(folder, "known_subtype", "auc")["estimate"]["netdx"] > 0.9
    table = read_result(folder / "results/demo/analyses/known_subtype/details/network_scores.tsv")
    heaviest = table.groupby("class")["network"].first().to_dict()
    assert heaviest == {"A": "by_expression", "B": "by_methylation", "C": "by_protein"}


def test_it_finds_the_tumours_drivers(folder):
    details = folder / "results/demo/analyses/drivers/details"
    module = read_result(details / "modules.tsv").iloc[0]
    assert module["adjusted_p_value"] < 0.05
    assert module["known_genes"] >= 35


def test_the_next_disease_is_found_beyond_popularity(folder):
    gains = read_result(folder / "results/demo/analyses/next_disease/comparisons.tsv")
    gains = gains.query("codes == 'all' and measure == 'recall_at_10'")
    verdicts = gains.set_index(["method", "baseline"])["verdict"]
    assert verdicts["trajectory_ridge", "baseline_popularity"] == "better"
