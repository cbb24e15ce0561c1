"""The recipes for diaries and EEG, on the real data."""

import numpy as np
import pandas as pd
import pytest
import yaml
from cohortgraph.data.batches import open_batches
from cohortgraph.data.reading.tables import Spelling, read_table
from cohortgraph.study.study import load_study
from numpy.testing import assert_allclose
from recipes import manifest_of, recipe_in
from support import ROOT, real_data, run_steps

RECIPES = ROOT / "config" / "studies"


def run_recipe(folder, name):
    """Returns a reader of results and the stored layer. Tuning and folds are cut short."""
    study = recipe_in(folder, name, name)
    assert all(path.exists() for path in manifest_of(folder, study).values())  # or it downloads
    for analysis in study["analyses"].values():
        analysis["validation"] = {"folds": 2, "repeats": 1, "inner_folds": 2}
    for network in study["networks"].values():
        network |= {"penalties": 2} if "penalties" in network else {}
    result = run_steps(folder, study)
    (analysis,) = study["analyses"]
    performance = result(f"analyses/{analysis}/performance.tsv").query("measure in ['r2', 'auc']")
    assert set(performance.dropna(subset="estimate")["model"]) > set(study["models"])
    batches = sorted((folder / "results" / name / ".work" / "read_layer").iterdir())
    return result(f"analyses/{analysis}/predictions.tsv"), open_batches(batches)


def lagged_pairs(series):
    """The values of one node that directly follow each other."""
    pairs = np.column_stack([series[:-1], series[1:]])
    return pairs[~np.isnan(pairs).any(axis=1)]


def assert_same_pairs(layer, node, diary):
    """`diary` is indexed by person, day and prompt."""
    column = layer.labels["node"].tolist().index(node)
    for person, values in layer.arrays.items():
        own = diary[person].dropna().to_dict()
        expected = [(own[d, p], own[d, p + 1]) for d, p in sorted(own) if (d, p + 1) in own]
        if not np.isnan(values[:, column]).all():
            assert_allclose(lagged_pairs(values[:, column]), expected)


@pytest.mark.parametrize("name", ["esm_geschwind", "esm_fried", "eeg_alcohol"])
def test_recipes_are_valid_without_their_data(name):
    assert load_study(yaml.safe_load((RECIPES / f"{name}.yaml").read_text()), RECIPES).name == name


def test_geschwind(tmp_path):
    predictions, layer = run_recipe(tmp_path, "esm_geschwind")
    table = pd.read_csv(real_data("esm_geschwind") / "pone.0060188.s004.txt", dtype={"subjno": str})
    baseline = table.query("st_period == 0 and beepno > 0").set_index(["subjno", "dayno", "beepno"])
    assert_same_pairs(layer, "somber__", baseline["somber__"])
    assert predictions["id"].nunique() > 100
    assert_allclose(
        predictions["observed"], table.groupby("subjno")["neur"].max()[predictions["id"]]
    )


def test_fried(tmp_path):
    predictions, layer = run_recipe(tmp_path, "esm_fried")
    table = pd.read_csv(real_data("esm_fried") / "clean_ema.csv")
    stress = (table["Q1"] + table["Q2"]) / 2
    assert_same_pairs(layer, "stress", stress.groupby([table.ID, table.Day, table.beepvar]).first())
    assert predictions["id"].nunique() == 70
    assert predictions["observed"].between(7, 28).all()


def test_eeg(tmp_path):
    predictions, layer = run_recipe(tmp_path, "eeg_alcohol")
    assert predictions["id"].nunique() == 20
    assert len(layer.labels) == 61
    assert sorted(facts["time_points"] for facts in layer.checks.values()) == [1024] + [1280] * 19
    table = read_table(real_data("eeg_alcohol") / "eegdata.rda", None, Spelling()).cells
    trials = table.query("subject == 'co2c0000337' and channel == 'PZ'").groupby("trial")["voltage"]
    expected = np.concatenate([[*(trial - trial.mean()), np.nan] for _, trial in trials])[:-1]
    found = layer.arrays["co2c0000337"][:, layer.labels["node"].tolist().index("PZ")]
    assert_allclose(found, expected, atol=1e-9)
