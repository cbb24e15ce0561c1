"""Findings on real data that the whole chain must reproduce."""

import cohortgraph as cg
import numpy as np
import pandas as pd
import yaml
from recipes import manifest_of, mini_acc, recipe_in, save_as_r, unpack
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import scale
from support import ROOT, abide_study, real_data, run_steps, save


def test_screening_inside_the_fold_finds_nothing_in_shuffled_diagnoses(tmp_path):
    study = abide_study()
    study["features"].pop("curves")
    select = {"method": "univariate", "keep": 100}
    study["models"] = {"screened": {"method": "ridge", "features": ["edges"], "select": select}}
    autism = study["analyses"]["autism"] | {"models": ["screened"], "covariates": []}
    study["analyses"] = {"autism": autism | {"validation": {"shuffle_outcome": True}}}
    result = run_steps(tmp_path, study)
    inside = result("analyses/autism/performance.tsv").iloc[0]
    assert inside["lower"] < 0.5 < inside["upper"]
    assert abs(inside["estimate"] - 0.5) < 0.06

    # The same shuffled diagnoses, screened before splitting, look like a finding.
    y = result("analyses/autism/predictions.tsv").groupby("id")["observed"].first()
    values = pd.read_parquet(tmp_path / "results/abide/features/abide/edges.parquet")["value"]
    edges = np.nan_to_num(scale(values.to_numpy().reshape(len(y), -1)))
    folds = StratifiedKFold(shuffle=True, random_state=0)
    leaked = SelectKBest(k=100).fit_transform(edges, y)
    before = cross_val_score(RidgeClassifier(100), leaked, y, cv=folds, scoring="roc_auc").mean()
    print(f"AUC inside the fold {inside['estimate']:.3f}, before splitting {before:.3f}")
    assert before > 0.62


def test_the_gse7390_recipe(tmp_path):
    study = yaml.safe_load((ROOT / "config/studies/gse7390.yaml").read_text(encoding="utf-8"))
    study["analyses"]["metastasis"]["validation"] |= {"folds": 3, "repeats": 1, "inner_folds": 2}
    result = run_steps(tmp_path, study)
    facts = result("analyses/metastasis/details/outcome.tsv").iloc[0]
    assert (facts["individuals"], facts["events"]) == (198, 51)
    scores = result("analyses/metastasis/performance.tsv").query("measure == 'concordance'")
    assert scores["estimate"].between(0.5, 0.8).all()


def test_autism_at_sites_that_were_left_out_and_held_back(tmp_path):
    study = recipe_in(tmp_path, "abide_sites", "abide")
    for cohort in study["cohorts"].values():
        del cohort["download"]
        cohort["layers"]["bold"]["path"] = "resources/abide/series/{id}_rois_ho.1D.gz"
    del study["features"]["tangent"], study["models"]["tangent"]  # the slow part
    study["analyses"]["autism"]["models"] = ["metrics"]
    result = run_steps(tmp_path, study)
    found = result("analyses/autism/predictions.tsv").query("model == 'baseline_ridge'")
    sites = found["id"].str.partition("_")[0].groupby([found["cohort"], found["fold"]]).agg(set)
    assert sorted(map(sorted, sites["discovery"])) == [["NYU"], ["Pitt"], ["UCLA"], ["USM"]]
    assert sites["held_back"].tolist() == [{"Trinity", "Yale"}]
    auc = result("analyses/autism/performance.tsv").query("measure == 'auc'")
    lower = auc.query("model == 'baseline_ridge'").set_index("cohort")["lower"]
    assert lower["discovery"] > 0.5  # it allows for how much four sites differ
    assert lower["held_back"] > 0.55


def test_a_stack_of_lioness_diffusion_and_fusion_scores_a_patient(tmp_path):
    study = recipe_in(tmp_path, "acc_stack")
    tumours, interactome = manifest_of(tmp_path, study).values()
    save_as_r(tmp_path, tumours, mini_acc())
    unpack(real_data("tcga_nbs/Network_Files/CancerSubnetwork.txt.gz"), interactome)
    validation = {"folds": 3, "repeats": 1, "inner_folds": 3}
    study["analyses"]["survival"] |= {"models": ["stack"], "validation": validation}
    result = run_steps(tmp_path, study)
    assert result("analyses/survival/details/outcome.tsv")["events"].tolist() == [26]
    scores = result("analyses/survival/performance.tsv").query("measure == 'concordance'")
    assert scores.set_index("model")["lower"]["stack"] > 0.6
    weights = result("analyses/survival/details/choices.tsv").query("setting == 'weight'")
    assert set(weights["member"]) == {"lioness", "diffusion", "fusion"}

    model = tmp_path / "results/acc_stack/analyses/survival/models/stack"
    together = cg.predict(model, save(tmp_path, study)).table.set_index("id")["risk"]
    study["cohorts"]["acc"]["individuals"]["where"] = {"patientID": ["TCGA-OR-A5J1"]}
    alone = cg.predict(model, save(tmp_path, study))
    assert np.allclose(alone.table["risk"], [together["TCGA-OR-A5J1"]], rtol=1e-9)
    assert alone.notes["scored"].all()
    assert "before days reaches 1096" in alone.meaning
