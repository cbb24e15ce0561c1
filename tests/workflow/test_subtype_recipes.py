"""The recipes for subtypes, on the real data."""

import pytest
from recipes import manifest_of, mini_acc, recipe_in, save_as_r
from support import real_data, run_steps


def run_recipe(folder, study):
    """With few resamples. Returns a reader of results."""
    for analysis in study["analyses"].values():
        analysis["resamples"] = 10
    result = run_steps(folder, study)
    return lambda analysis, table: result(f"analyses/{analysis}/{table}.tsv")


def test_adrenocortical_tumours_with_missing_layers(tmp_path):
    study = recipe_in(tmp_path, "acc_subtypes")
    for analysis in study["analyses"].values():
        analysis["pathways"] = str(real_data("reactome/ReactomePathways.gmt.gz"))
    save_as_r(tmp_path, manifest_of(tmp_path, study)["miniACC.RData"], mini_acc())
    result = run_recipe(tmp_path, study)
    assert result("five_layers", "details/networks")["lacking"].tolist() == [13, 12, 2, 46, 2]
    patients = result("five_layers", "subtypes")
    assert (len(patients), patients["layers"].eq(5).sum()) == (92, 43)
    assert patients["subtype"].value_counts().min() >= 5
    assert len(result("three_layers", "subtypes")) == 77
    for analysis in ("five_layers", "three_layers"):
        assert result(analysis, "details/tests")["p_value"].max() < 0.01
        assert result(analysis, "details/known")["p_value"].max() <= 1e-4
        assert "rna" in set(result(analysis, "details/pathways")["layer"])


def test_glioblastomas_with_a_ranking(tmp_path):
    result = run_recipe(tmp_path, recipe_in(tmp_path, "gbm_subtypes", "gbm_cancersubtypes"))
    assert result("weighted", "details/notes")["note"].str.split().str[0].tolist() == ["80", "9"]
    for analysis in ("plain", "weighted"):
        assert result(analysis, "details/outcomes")["events"].sum() == 96
    assert result("plain", "details/groups")["stability"].min() < 0.75  # three is too many


def test_breast_tumours(tmp_path):
    result = run_recipe(tmp_path, recipe_in(tmp_path, "brca_subtypes", "brca_3omics"))
    assert result("fused", "details/groups")["individuals"].sum() == 348
    counts = result("fused", "details/crossed").set_index(["level", "subtype"])["count"]
    assert counts["LumA"][1] == pytest.approx(153, abs=5)
