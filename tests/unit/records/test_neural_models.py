"""Neural models as models: what they learn, what they may not see, and what they explain."""

from dataclasses import replace

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.prediction.scoring import Scorer
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.events.stored import individuals_of
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.errors import InputError
from cohortgraph.models.families import Binomial, Cox, Gaussian, Multinomial
from cohortgraph.models.task import Task
from cohortgraph.study.features import embeddings
from cohortgraph.study.models.methods import Model
from examples import HAS_TORCH
from pydantic import TypeAdapter
from sklearn.metrics import roc_auc_score
from support import plan, run_steps, small_study, write_cohort

needs_torch = pytest.mark.skipif(not HAS_TORCH, reason="the extra gnn is not installed")
CODES = {"method": "codes", "layer": "codes"}
LAYERS = ("gcn", "chebnet", "graphsage", "gat", "gin", "mpnn", "gae", "vgae")
ON_RECORDS = {
    **{name: {"bipartite": CODES, "code_graph": "ontology"} for name in LAYERS},
    **{name: {"codes": CODES} for name in ("gram", "gndp", "hcnn", "vgnn")},
    "dx2vec": {"codes": CODES, "embedding": {"walks": 2}},
}
BRIEF = {"units": 8, "epochs": 3, "folds": 2}


def built(method, family=Binomial, seed=1, covariates=("age",), **settings):
    given = {"method": method, **(settings if "networks" in settings else ON_RECORDS[method])}
    return (
        TypeAdapter(Model)
        .validate_python(given | settings)
        .build(Task(family, covariates, 5, seed))
    )


def cohort(count, seed=5):
    made = simulate_records(count, seed)
    return individuals_of(made.history, made.table[["age"]]), made.table


def study_of(**models):
    outcome = {"kind": "binary", "column": "disease", "positive": 1}
    analysis = {"kind": "prediction", "cohort": "main", "outcome": outcome, "models": list(models)}
    return {
        "name": "neural",
        "cohorts": {"main": {"simulate_records": {"individuals": 150}}},
        "features": {"codes": CODES, "vectors": {"method": "node2vec", "layer": "codes"}},
        "models": models,
        "analyses": {"main": analysis | {"validation": {"folds": 2, "repeats": 1}}},
    }


@needs_torch
def test_graphs_beat_ridge_and_their_controls_on_simulated_records():
    X, table = cohort(3500)
    y, trained = table["disease"].to_numpy(), np.arange(3500) < 1500

    def auc(model):
        return roc_auc_score(y[~trained], model.fit(X[trained], y[trained]).predict(X[~trained]))

    ridge = TypeAdapter(Model).validate_python({"method": "ridge", "features": CODES})
    baseline = auc(ridge.build(Task(Binomial, ["age"])))
    assert auc(built("gcn")) > max(baseline, auc(built("gcn", edges=False))) + 0.01
    assert auc(built("gram")) > baseline + 0.05


@needs_torch
@pytest.mark.parametrize("method", ["graphsage", "hcnn"])
@pytest.mark.parametrize("family", [Gaussian, Multinomial, Cox])
def test_every_kind_of_outcome_is_learnt(method, family):
    X, table = cohort(900)
    risk, random = table["risk"].to_numpy(), np.random.default_rng(1)
    y = {
        Gaussian: 1e6 + 1e4 * risk[:, None],
        Multinomial: np.eye(3)[np.digitize(risk, [0.15, 0.45])],
        Cox: np.c_[np.ceil(random.exponential(10 / risk**2)), random.random(900) < 0.8],
    }[family]
    model = built(method, family, covariates=(), folds=2).fit(X[:700], y[:700])
    assert np.corrcoef(model.predict(X[700:])[:, -1], risk[700:])[0, 1] > 0.3


@needs_torch
@pytest.mark.parametrize("method", ["gat", "gae", "vgae", "dx2vec", "gndp", "vgnn"])
def test_the_other_networks_learn_the_risk_from_the_codes(method):
    X, table = cohort(600)
    risk = table["risk"].to_numpy()
    more = {"embedding": {"walks": 20}} if method == "dx2vec" else {}
    model = built(method, Gaussian, covariates=(), folds=2, units=16, epochs=20, **more)
    model.fit(X[:400], risk[:400, None])
    assert np.corrcoef(model.predict(X[400:])[:, 0], risk[400:])[0, 1] > 0.2  # 3 standard errors


@needs_torch
def test_noise_earns_no_confidence():
    X, table = cohort(900)
    y = np.random.default_rng(1).permutation(table["disease"])
    predicted = built("graphsage").fit(X[:600], y[:600]).predict(X[600:])
    assert predicted.std() < 0.06
    assert predicted.mean() == pytest.approx(y[:600].mean(), abs=0.03)


@needs_torch
@pytest.mark.parametrize("method", ON_RECORDS)
def test_scores_follow_the_seed_and_not_who_else_is_scored(method):
    X, table = cohort(140)
    y = table["disease"].to_numpy()[:120]
    one, again, other = (built(method, seed=seed, **BRIEF).fit(X[:120], y) for seed in (1, 1, 2))
    together = one.predict(X[120:])
    assert np.array_equal(again.predict(X[120:]), together)
    assert not np.allclose(other.predict(X[120:]), together)
    np.testing.assert_allclose(one.predict(X[[139, 123]]), together[[19, 3]], rtol=0, atol=1e-12)
    control = built(method, edges=False, **BRIEF).fit(X[:120], y)
    assert not np.allclose(control.predict(X[120:]), together)
    events = pd.DataFrame({"id": ["new"], "visit": 0, "code": "icd9:428"})
    stranger = individuals_of(Histories.of(events), pd.DataFrame({"age": 60.0}, ["new"]))
    assert 0 < one.predict(stranger)[0, 0] < 1
    assert one.warnings(stranger) or method not in LAYERS


@needs_torch
def test_a_new_patient_hears_from_their_nearest_training_patients():
    values = np.random.default_rng(1).normal(size=(61, 3))
    X = cohort(61)[0]
    X = replace(X, table=pd.DataFrame(values, X.table.index, list("abc")))
    network = {"method": "normalised_difference", "columns": list("abc")}
    model = built("gat", covariates=(), networks=[network], neighbours=4, **BRIEF)
    model.fit(X[:60], values[:60, 0] > 0)
    similarity = 1 - (np.abs(values[:60] - values[60]) / np.ptp(values[:60], axis=0)).mean(axis=1)
    nearest, found = np.argsort(-similarity)[:4], model.context(X[[60]])["neighbours"]
    assert found["id"].tolist() == X.table.index[nearest].tolist()
    np.testing.assert_allclose(found["share"], similarity[nearest] / similarity[nearest].sum())


@needs_torch
@pytest.mark.parametrize("method", ["graphsage", "gram"])
def test_the_code_that_decides_explains_the_score(method):
    X = cohort(500)[0]
    histories = X.histories("codes")
    y = histories.with_codes(["sim:H1.01"]).matrix().toarray()[:, 0]
    model, row = built(method, folds=2).fit(X[:450], y[:450]), 450 + y[450:].argmax()
    person = model.with_features(X[[row]])
    without = model.without_each(person)
    assert len(without) == histories.take([row]).matrix().nnz
    assert min(without, key=lambda code: without[code][0]) == "sim:H1.01"
    fewer = histories.only(histories.codes[histories.code] != "sim:H1.01")
    again = model.with_features(individuals_of(fewer, X.table)[[row]])
    assert without["sim:H1.01"] == pytest.approx(model.eta(again)[0])


@needs_torch
def test_within_a_stack_a_code_still_explains_the_score():
    X = cohort(400)[0]
    y = X.histories("codes").with_codes(["sim:H1.01"]).matrix().toarray()
    stack = {"method": "stack", "models": [{"method": "gram", "codes": CODES, "folds": 2}]}
    scorer = Scorer(TypeAdapter(Model).validate_python(stack).build(Task(Binomial)))
    scorer.fit(X, y.astype(float))
    drivers = scorer.drivers(scorer.model.with_features(X[[y.argmax()]]), ["codes"], 0)
    assert drivers.idxmax() == "sim:H1.01 (codes)"
    assert drivers.max() > 0.1  # the code that always comes with it takes the rest


@needs_torch
def test_a_study_saves_plain_arrays_and_writes_cards_with_codes_and_neighbours(tmp_path):
    study = study_of(
        net={"method": "graphsage", "projection": "codes", "bipartite": "codes", **BRIEF}
    )
    study["models"]["net"]["units"] = {"try": [4, 8]}
    run_steps(tmp_path, study)
    saved = tmp_path / "results/neural/analyses/main/models/net"
    assert {path.suffix for path in saved.glob("[!.]*")} == {".json", ".npz"}
    (tmp_path / "new.yaml").write_text(
        "cohorts: {new: {simulate_records: {individuals: 20, seed: 2}}}"
    )
    cg.predict(saved, tmp_path / "new.yaml", cards=tmp_path / "cards")
    card = next((tmp_path / "cards").glob("*.html")).read_text()
    assert "Nearest neighbours" in card
    assert "sim:" in card


@needs_torch
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "gcn"}, "Give it a graph"),
        ({"method": "gcn", "projection": "vectors"}, "method: codes"),
        ({"method": "gram", "codes": "vectors"}, "method: codes"),
        ({"method": "mgnn", "bipartite": "codes"}, "two feature sets"),
        ({"method": "gcn", "projection": "codes", "code_graph": "ontology"}, "under `bipartite`"),
        ({"method": "gcn", "bipartite": "codes", "code_graph": "patient_code"}, "already"),
        ({"method": "gcn", "bipartite": "codes", "fusion": "snf"}, "are fused"),
        (
            {"method": "gram", "codes": "codes", "select": {"method": "lasso", "keep": [2, 3]}},
            "tunes nothing",
        ),
    ],
)
def test_faulty_settings_say_how_to_mend_them(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        plan(tmp_path, study_of(net=settings))


@needs_torch
def test_the_order_of_rows_and_columns_and_the_splitting_of_jobs_change_nothing(tmp_path):
    found = []
    for step in (1, -1):
        folder = tmp_path / str(step)
        net = {"method": "gcn", "networks": "near", "bipartite": "genes", **BRIEF}
        study = small_study(write_cohort(folder, 40), models=["net"]) | {
            "networks": {"near": {"method": "scaled_euclidean", "layer": "genes", "neighbours": 5}},
            "features": {"genes": {"method": "values", "layer": "genes"}},
            "models": {"net": net},
            "folds_per_job": 2 + step,
        }
        for name, separator in (("genes.tsv", "\t"), ("people.csv", ",")):
            table = pd.read_csv(folder / name, sep=separator, index_col=0)
            table.iloc[::step, ::step].to_csv(folder / name, sep=separator)
        found.append(run_steps(folder, study)("analyses/severity/predictions.tsv"))
    pd.testing.assert_frame_equal(*found, rtol=1e-9)


def test_without_the_extra_the_check_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "find_spec", lambda name: name == "torch")
    with pytest.raises(InputError, match="uv sync --extra gnn"):
        plan(tmp_path, study_of(net={"method": "gcn", "bipartite": "codes"}))
