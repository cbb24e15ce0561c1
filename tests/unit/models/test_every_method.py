"""What must hold for every registered network, feature set and model, present and future."""

import re
import shutil

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.study.models.methods import Model
from cohortgraph.study.study import load_study
from examples import (
    EVERY_MODEL,
    FEATURES,
    HAS_TORCH,
    MODELS,
    OWN,
    full_cohort,
    full_study,
    registered,
)
from pydantic import BaseModel
from support import run_steps, save

HELD_OUT = "sim00003"


def study_in(folder, **validation):
    return full_study({"main": full_cohort(folder, 64)}, EVERY_MODEL, "binary", **validation)


def predictions(folder, study, **options):
    table = run_steps(folder, study, **options)("analyses/main/predictions.tsv")
    return table.pivot(index=["cohort", "id"], columns="model", values="predicted")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("every")


@pytest.fixture(scope="module")
def original(folder):
    study = study_in(folder, external=["new"])
    study["cohorts"]["new"] = full_cohort(folder / "new", 20, seed=2)
    return predictions(folder, study)


def test_no_method_lacks_an_example(folder):
    used, waiting = set(), [load_study(study_in(folder), folder)]
    for each in waiting:
        used.add(type(each))
        if isinstance(each, BaseModel | dict):
            waiting += dict(each).values()
        elif isinstance(each, list):
            waiting += each
    unused = registered(Model) - used
    assert not [each for each in unused if HAS_TORCH or "`gnn`" not in each.__doc__]
    assert len(registered(Model)) > 55


def test_a_held_out_outcome_reaches_no_prediction(original, tmp_path):
    study = study_in(tmp_path)
    people = pd.read_csv(tmp_path / "people.csv", dtype=str)
    held_out = people["split"] == "test"
    people.loc[held_out, "diagnosis"] = people["diagnosis"].map(
        {"case": "control", "control": "case"}
    )
    people.to_csv(tmp_path / "people.csv", index=False)
    pd.testing.assert_frame_equal(
        predictions(tmp_path, study), original.loc[["main"]], rtol=0, atol=1e-10
    )


def test_a_held_out_persons_data_reach_nobody_else(original, tmp_path):
    study = study_in(tmp_path)
    for layer, suffix in (("series", "tsv"), ("tracts", "csv")):
        shutil.copy(
            tmp_path / layer / f"sim00020.{suffix}", tmp_path / layer / f"{HELD_OUT}.{suffix}"
        )
    for name, columns in (
        ("genes.tsv", slice(None)),
        ("items.csv", slice(None)),
        ("people.csv", ["age", "unrelated"]),
    ):
        separator = "," if name.endswith("csv") else "\t"
        table = pd.read_csv(tmp_path / name, sep=separator, index_col=0)
        table.loc[HELD_OUT, columns] *= -5
        table.to_csv(tmp_path / name, sep=separator)
    events = pd.read_csv(tmp_path / "events.csv")
    others = events[events["id"] == "sim00020"].assign(id=HELD_OUT)
    events = pd.concat([events[events["id"] != HELD_OUT], others, others[:1].assign(code="Q99")])
    events.to_csv(tmp_path / "events.csv", index=False)
    change = (predictions(tmp_path, study) - original).loc["main"].abs()
    assert change.drop(HELD_OUT).max().max() < 1e-10
    assert change.loc[HELD_OUT].min() > 1e-10


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_a_saved_model_scores_one_person_as_it_scored_the_batch(folder, original, name, tmp_path):
    """From raw files, without the outcome, the training data or the interactome's file."""
    cohort = full_cohort(tmp_path, 20, seed=2)
    cohort["individuals"] |= {
        "where": {"id": HELD_OUT},
        "columns": ["age", "sex", "site", "unrelated"],
    }
    model = shutil.copytree(folder / "results/full/analyses/main/models" / name, tmp_path / "model")
    (folder / "links.tsv").unlink(missing_ok=True)
    scores = cg.predict(model, save(tmp_path, {"cohorts": {"new": cohort}}), code=[OWN]).table
    assert scores["id"].tolist() == [HELD_OUT]
    assert scores["predicted"][0] == pytest.approx(original[name]["new", HELD_OUT], abs=1e-9)
    assert not re.search(r"cohortgraph\.\w|sklearn", (model / "model.json").read_text())
    assert not any(b"sim000" in path.read_bytes() for path in model.glob("*.json"))


def test_every_method_describes_itself_and_cites_known_sources(folder):
    from cohortgraph.report.methods import methods_text

    paragraphs, references = methods_text(load_study(study_in(folder), folder))
    assert not re.search(r"\[@|None|\{", " ".join(text for _, text in paragraphs))
    assert len(references) > 25


@pytest.mark.parametrize("outcome", ["continuous", "categorical", "survival"])
def test_every_model_takes_every_outcome(tmp_path, outcome):
    models = {n: m for n, m in MODELS.items() if n != "naive_bayes" or outcome == "categorical"}
    del models["own"]  # the example is a classifier for two classes
    cohorts = {
        "main": full_cohort(tmp_path, 120),
        "new": full_cohort(tmp_path / "new", 100, seed=2),
    }
    study = full_study(cohorts, models, outcome, external=["new"])
    study["features"] = {
        name: FEATURES[name] for name in ("curves", "by_weight", "small_world", "tangent", "genes")
    }
    result = run_steps(tmp_path, study)
    table = result("analyses/main/performance.tsv").query("cohort == 'new'")
    scores = table[table["measure"] == table["measure"].iloc[0]].set_index("model")["estimate"]
    # The genes carry the trait strongly, so whatever has them must beat the covariates.
    with_genes = [
        name for name, each in models.items() if "genes" in each.get("features", ["genes"])
    ]
    assert (scores[with_genes] > scores["baseline_covariates"]).all(), scores
    assert np.isfinite(scores).all()
    external = result("analyses/main/predictions.tsv").query("cohort == 'new'")
    for name in ("svm", "random_forest", "boosting", "decision_tree", "neural_network"):
        saved = tmp_path / "results/full/analyses/main/models" / name
        scored, expected = (
            cg.predict(saved, tmp_path / "study.yaml", "new").table,
            external.query("model == @name"),
        )
        assert scored.iloc[:, -1].to_numpy() == pytest.approx(
            expected[scored.columns[-1]], abs=1e-9
        )
