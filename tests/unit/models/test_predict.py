"""`cohortgraph predict`, and the folders that it reads."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.cli import main
from examples import OUTCOMES
from support import run_steps, save, small_study, write_cohort


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    study = small_study(write_cohort(folder, 80), covariates=["age", "sex"])
    study["cohorts"]["new"] = write_cohort(folder / "new", 24, seed=2)
    study["models"]["near"] = {"method": "nearest_neighbours", "features": ["curves", "genes"]}
    study["features"]["genes"] = {"method": "values", "layer": "genes"}
    analysis = study["analyses"].pop("severity")
    analysis["validation"]["external"] = ["new"]
    study["analyses"] = {
        kind: analysis | {"outcome": outcome} for kind, outcome in OUTCOMES.items()
    }
    study["analyses"]["continuous"]["models"] = ["average", "near"]
    run_steps(folder, study)
    return folder / "results/small/analyses"


@pytest.fixture
def new(tmp_path):
    """A study file with nothing but a new cohort."""
    return save(tmp_path, {"cohorts": {"new": write_cohort(tmp_path, 24, seed=2)}})


def edit(path, change, **options):
    change(pd.read_csv(path, **options)).to_csv(path, index=False, **options)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_a_new_process_gives_the_validated_scores_and_cards(trained, new, tmp_path, kind):
    program = Path(sys.executable).with_name("cohortgraph")
    options = ["--cohort", "new", "--output", "scores.tsv", "--cards", "cards"]
    subprocess.run(
        [program, "predict", trained / kind / "models/average", new, *options],
        cwd=tmp_path,
        check=True,
    )
    scores = pd.read_csv(tmp_path / "scores.tsv", sep="\t")
    validated = pd.read_csv(
        trained / kind / "predictions.tsv", sep="\t", dtype=scores.dtypes.to_dict()
    )
    expected = validated.query("cohort == 'new' and model == 'average'")[scores.columns]
    pd.testing.assert_frame_equal(scores, expected.reset_index(drop=True), rtol=1e-9)
    assert scores.columns[:2].tolist() == ["id", "predicted"]
    card = (tmp_path / "cards/sim00004.html").read_text(encoding="utf-8")
    assert "clustering (curves)" in card
    assert "sim00005" not in card


def test_a_linear_models_drivers_are_its_terms(trained, new, tmp_path):
    cg.predict(trained / "continuous/models/baseline_covariates", new, cards=tmp_path / "cards")
    table = pd.read_csv(trained / "continuous/details/coefficients.tsv", sep="\t")
    slope = table.query("model == 'baseline_covariates' and covariate == 'age'")["estimate"].item()
    ages = [pd.read_csv(folder / "people.csv")["age"] for folder in (tmp_path, trained.parents[2])]
    effect = f"{slope * (ages[0][0] - ages[1].mean()):+.1f}".replace("-", "−")
    assert f"age</th><td>{effect}</td>" in (tmp_path / "cards/sim00001.html").read_text("utf-8")


def test_unusual_and_unusable_people_are_named(trained, new, tmp_path):
    edit(tmp_path / "people.csv", lambda table: table.assign(age=[140, np.nan, *[50] * 22]))
    (tmp_path / "series/sim00003.tsv").unlink()
    edit(tmp_path / "series/sim00004.tsv", lambda table: table.assign(r1=0, r2=0, r3=0), sep="\t")
    genes = pd.read_csv(tmp_path / "genes.tsv", sep="\t", index_col=0)
    genes.iloc[4], genes.iloc[5, 0] = 9, np.nan
    genes.to_csv(tmp_path / "genes.tsv", sep="\t")
    scores = cg.predict(trained / "continuous/models/near", new)
    notes = scores.notes.groupby("id")["note"].sum()
    for person, words in enumerate(
        [
            "outside the training range",
            "is missing",
            "no data",
            "constant or empty",
            "outside the training data",
            "10% of the layer genes is missing",
        ],
        1,
    ):
        assert words in notes[f"sim0000{person}"]
    assert len(scores.table) == 22


def test_the_folder_says_whether_it_holds_individuals(trained):
    holds = {
        path.parent.name: json.loads(path.read_text())["contains_individual_data"]
        for path in trained.glob("continuous/models/*/model.json")
    }
    assert holds == {
        "average": False,
        "near": True,
        "baseline_covariates": False,
        "baseline_ridge": False,
    }


def test_bad_new_data_is_explained(trained, new, tmp_path, capsys):
    def refusal(model="continuous/models/average", output="scores.tsv"):
        assert (
            main(["predict", str(trained / model), str(new), "--output", str(tmp_path / output)])
            == 1
        )
        assert not (tmp_path / "scores.tsv").exists()
        return capsys.readouterr().err

    assert "holds no model.json" in refusal("continuous/models")
    assert "holds no earlier scores" in refusal(output="people.csv")
    for path in tmp_path.glob("series/*"):
        edit(path, lambda table: table.rename(columns={"r3": "x3"}), sep="\t")
    assert "differ from those of the model: it lacks 'r3' and adds 'x3'" in refusal()
    edit(tmp_path / "people.csv", lambda table: table.assign(sex="m"))
    assert "'sex' is 'm' for 'sim00001', a category that the model has not seen" in refusal()
    new.write_text(
        new.read_text().replace("kind: timeseries", "kind: timeseries\n        transform: rank")
    )
    assert "was trained with no `transform`" in refusal()


def test_a_tampered_or_later_folder_is_refused(trained, new, tmp_path):
    import skops.io

    model = shutil.copytree(trained / "continuous/models/near", tmp_path / "model")
    skops.io.dump(print, next(model.glob("*.skops")))
    with pytest.raises(cg.InputError, match=r"builtins.print.*no learner of ours"):
        cg.predict(model, new)
    names = json.loads((model / "state.json").read_text())["arrays"]
    np.savez(model / "arrays.npz", **dict.fromkeys(names, np.array([{}], object)))
    with pytest.raises(cg.InputError, match="cannot be opened"):
        cg.predict(model, new)
    (model / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(cg.InputError, match="saved by a later cohortgraph"):
        cg.predict(model, new)


def test_one_unusable_person_stops_nobody_else_and_confounds_are_checked(tmp_path, new):
    study = small_study(write_cohort(tmp_path / "old"))
    study["networks"]["pearson"] = {"method": "var", "layer": "signal", "weight": "partial"}
    study["models"]["average"]["adjust"] = {"method": "regression", "columns": ["unrelated"]}
    run_steps(tmp_path / "old", study)
    edit(tmp_path / "series/sim00002.tsv", lambda table: table[:12], sep="\t")
    edit(tmp_path / "people.csv", lambda table: table.assign(unrelated=[1000, *[0] * 23]))
    scores = cg.predict(tmp_path / "old/results/small/analyses/severity/models/average", new)
    assert scores.notes.query("not scored")["id"].tolist() == ["sim00002"]
    assert "unrelated is 1000, outside" in scores.notes.query("id == 'sim00001'")["note"].sum()
    assert len(scores.table) == 23
