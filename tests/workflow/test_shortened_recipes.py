"""The recipes that take minutes, cut down to seconds."""

import pandas as pd
import pytest
from recipes import recipe_in
from support import real_data, run_steps


@pytest.mark.parametrize("name", ["recovery", "simulation"])
def test_a_simulation(tmp_path, name):
    study = recipe_in(tmp_path, name)
    for analysis in study["analyses"].values():
        analysis |= {"replicates": 2, "sizes": analysis["sizes"][:1]}
        analysis |= {key: analysis[key][:1] for key in ("nodes", "weights") if key in analysis}
    result = run_steps(tmp_path, study)
    assert all(len(result(f"analyses/{each}/simulation.tsv")) for each in study["analyses"])


def test_neural_networks_on_diabetes(tmp_path):
    pytest.importorskip("torch_geometric")
    study = recipe_in(tmp_path, "diabetes130_neural")
    stays = pd.read_csv(real_data("diabetes130/diabetic_data.csv.gz"), dtype=str, nrows=4000)
    (folder := tmp_path / "resources/diabetes130").mkdir()
    stays.to_csv(folder / "diabetic_data.csv", index=False)
    for model in study["models"].values():
        model |= {"epochs": 2, "folds": 2}
    study["analyses"]["heart_failure"]["validation"] |= {"folds": 2, "inner_folds": 2}
    scores = run_steps(tmp_path, study)("analyses/heart_failure/performance.tsv")
    assert set(scores.dropna().query("measure == 'auc'")["model"]) > set(study["models"])
