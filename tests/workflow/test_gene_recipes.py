"""The recipes on mutations, on the real data."""

from recipes import manifest_of, recipe_in, unpack
from support import real_data, run_steps


def downloaded(folder, name, data):
    study = recipe_in(folder, name)
    for file, path in manifest_of(folder, study).items():
        unpack(real_data(data) / f"{file}.gz", path)
    return study


def test_nbs_finds_the_published_ovarian_subtypes(tmp_path):
    study = downloaded(tmp_path, "nbs_ovarian", "tcga_nbs")
    study["analyses"]["subtypes"]["resamples"] = 20
    study["analyses"]["subtypes"]["find"]["rounds"] = 60
    read = run_steps(tmp_path, study)
    known = read("analyses/subtypes/details/known.tsv").iloc[0]
    assert known["individuals"] == 325
    assert known["agreement"] > 0.75


def test_nbs2_tells_the_subtypes_of_the_validation_tumours(tmp_path):
    study = downloaded(tmp_path, "nbs2_gbm", "nbs2_gbm")
    study["models"]["nbs2"]["rounds"] = 100
    study["analyses"]["subtype"]["validation"] |= {"folds": 2, "inner_folds": 3}
    read = run_steps(tmp_path, study)
    table = read("analyses/subtype/performance.tsv").set_index(["model", "cohort", "measure"])
    assert table["lower"]["nbs2", "validation", "auc"] > 0.55
    features = read("analyses/subtype/details/arc_features.tsv")["feature"]
    assert {"KEGG", "TP53 is the source"} <= set(features)
    assert not features.str.startswith("_").any()
