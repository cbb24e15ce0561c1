"""The netDx recipes on the real data, with their folds cut short."""

import pytest
from recipes import recipe_in
from support import run_steps


def run_recipe(tmp_path, name, data, folds, report=False):
    """Returns a reader of the analysis's tables, and each model's AUC."""
    study = recipe_in(tmp_path, name, data, "reactome")
    ((label, analysis),) = study["analyses"].items()
    analysis["validation"] = {"folds": folds, "repeats": 1, "inner_folds": 2}
    result = run_steps(tmp_path, study, report)
    scores = result(f"analyses/{label}/performance.tsv").query("measure == 'auc'")
    return lambda table: result(f"analyses/{label}/{table}"), scores.set_index("model")["estimate"]


def test_on_kidney_cancer_the_report_says_that_clinical_variables_do_better(tmp_path):
    _, auc = run_recipe(tmp_path, "kirc_netdx", "kirc_netdx", 5, report=True)
    assert auc["baseline_covariates"] == pytest.approx(0.81, abs=0.03)
    assert 0.65 < auc["netdx_genes"] < 0.78
    page = (tmp_path / "results/kirc_netdx/report.html").read_text()
    opening = page.partition("Who was included")[0]
    assert "No model is shown to beat the covariates alone" in opening
    assert "scored above netdx_genes" in opening


def test_luminal_a(tmp_path):
    result, auc = run_recipe(tmp_path, "brca_luminal_a", "brca_3omics", 3)
    assert result("predictions.tsv")["id"].nunique() == 346
    assert auc["netdx"] == pytest.approx(0.92, abs=0.02)


def test_medulloblastoma_by_pathway(tmp_path):
    result, auc = run_recipe(tmp_path, "medulloblastoma", "medulloblastoma", 2)
    assert result("details/network_checks.tsv")["networks"].tolist() == [1481]
    assert auc["netdx"] > 0.97
