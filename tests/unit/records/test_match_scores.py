"""Match scores learn from outcomes: their values, and that no outcome reaches its own score."""

from dataclasses import replace

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.prediction.scoring import Scorer
from cohortgraph.data.events.stored import individuals_of
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.models import match_scores
from cohortgraph.models.families import Binomial
from cohortgraph.models.task import Task
from cohortgraph.study.study import load_study
from sklearn.metrics import roc_auc_score
from support import real_data, run_steps

MATCH = {"method": "match_scores", "layer": "codes"}


def study(individuals=200, model=None, **validation):
    return {
        "name": "records",
        "cohorts": {"records": {"simulate_records": {"individuals": individuals}}},
        "features": {"match": MATCH},
        "models": {"match": model or {"method": "linear", "features": ["match"]}},
        "analyses": {
            "main": {
                "kind": "prediction",
                "cohort": "records",
                "outcome": {"kind": "binary", "column": "disease", "positive": 1},
                "models": ["match"],
                "validation": {"folds": 3, "repeats": 1, **validation},
            }
        },
    }


def built(folder, **model):
    settings = load_study(study(model={"features": ["match"], **model}), folder).models["match"]
    return settings.build(Task(Binomial, [], 3, 1))


def events_of(**histories):
    rows = [
        (who, code, visit) for who, codes in histories.items() for visit, code in enumerate(codes)
    ]
    return pd.DataFrame(rows, columns=["id", "code", "visit"])


def test_a_worked_case():
    training = events_of(a="xy", b="xy", c="xz", d="yx", e="zx", f="zx", g="z", h="z")
    outcome = pd.Series([1, 1, 1, 0, 0, 0, 0, 0], list("abcdefgh"))
    new = events_of(n="xyq")
    found = cg.record_features(
        training, "match_scores", new=new, outcome=outcome, weight="attribution", pooling="mean"
    )
    x, y = 1 - (3 / 5) / (3 / 3), 1 - (1 / 5) / (2 / 3)
    assert found.new.loc["n"].tolist() == pytest.approx([(x + y + 0) / 3, 1 / 3, 1 / 3])
    found = cg.record_features(training, "match_scores", new=new, outcome=outcome)
    x, y, xy = ((cases - n * 3 / 8) / (n + 20) for cases, n in ((3, 6), (2, 3), (2, 2)))
    assert found.new.loc["n"].tolist()[:2] == pytest.approx(
        np.array([x + y, xy]) / outcome.std(ddof=0)
    )


def test_shuffled_labels_tell_nothing_unless_the_network_is_built_from_everyone():
    """The second use is the published mistake. No setting gives it."""
    records = simulate_records(2056)
    history, random = records.history, np.random.default_rng(1)
    shuffled = pd.Series(random.permutation(records.table["disease"]), history.ids)
    how = {"weight": "attribution", "pooling": "mean"}
    found = cg.record_features(history, "match_scores", new=history, outcome=shuffled, **how)
    for score in found.training:
        assert roc_auc_score(shuffled, found.training[score]) == pytest.approx(0.5, abs=0.04)
    assert roc_auc_score(shuffled, found.new["pattern_match"]) > 0.9


def test_every_network_is_built_without_those_it_scores(tmp_path, monkeypatch):
    """In the inner folds too, and without the other members of their group."""
    records, fits = simulate_records(90), []
    families = pd.Series(np.arange(90) // 3, records.history.ids)
    splits = match_scores.inner_splits

    def recorded(size, strata, groups, *how):
        fits.append(size)
        found = splits(size, strata, groups, *how)
        assert all({*groups[each.train]}.isdisjoint(groups[each.test]) for each in found)
        return found

    monkeypatch.setattr(match_scores, "inner_splits", recorded)
    X = individuals_of(records.history)
    X = replace(X, groups=families)
    built(tmp_path, method="ridge").fit(X, records.table["disease"])
    assert (len(fits), sum(fits[:3]), fits[3]) == (4, 180, 90)


def test_the_scores_explain_a_prediction(tmp_path):
    records = simulate_records(300)
    X, scorer = individuals_of(records.history), Scorer(built(tmp_path, method="linear"))
    network = scorer.fit(X, records.table["disease"])["disease_network"]
    drivers = scorer.drivers(scorer.model.with_features(X[[0]]), ["match"], 0)
    assert {*drivers.index} == {f"{each} match (match)" for each in ("node", "pattern", "cluster")}
    weight = network.set_index(["node", "other"])["weight"].to_dict()
    for first, second in ((f"sim:H{pair}.01", f"sim:H{pair}.02") for pair in (1, 2, 3)):
        assert weight.get((first, second), 0) > weight.get((second, first), 0)


def test_a_stack_explains_its_members_scores(tmp_path):
    settings = study()
    settings["models"]["codes"] = {
        "method": "ridge",
        "features": [MATCH | {"scores": "node"}],
        "penalty": 1,
    }
    settings["models"]["both"] = {"method": "stack", "models": ["match", "codes"]}
    stack, records = (
        load_study(settings, tmp_path).models["both"].build(Task(Binomial, [], 2, 1)),
        simulate_records(150),
    )
    X = individuals_of(records.history)
    stack.fit(X, records.table["disease"]).weights_ = np.array([0.25, 0.75])
    person = stack.with_features(X[[0]])
    found, linear = stack.without_each_added(person), stack.members[0]
    assert len(found) == 4
    for key, eta in linear.without_each_added(person).items():
        assert found[key] == pytest.approx(0.25 * eta + 0.75 * stack.members[1].eta(person)[0])


def test_permutations_shuffle_the_histories(tmp_path):
    result = run_steps(tmp_path, study(500, permutations=4, folds=2, inner_folds=2))
    tested = result("analyses/main/details/permutations.tsv").set_index("model")
    assert tested["p_value"]["match"] == pytest.approx(1 / 5)


def test_a_study_with_shuffled_outcomes_is_at_chance(tmp_path):
    table = run_steps(tmp_path, study(800, shuffle_outcome=True))("analyses/main/performance.tsv")
    auc = table.query("model == 'match' and measure == 'auc'").iloc[0]
    assert auc["lower"] < 0.5 < auc["upper"]


@pytest.mark.parametrize(
    "change",
    [
        {"write_fitted": ["match"]},
        {"networks": {"near": {"method": "scaled_euclidean", "features": "match"}}},
    ],
)
def test_they_exist_only_inside_a_model(tmp_path, change):
    with pytest.raises(cg.InputError, match="learn from outcomes"):
        load_study(study() | change, tmp_path)


def test_graph_features_beat_both_baselines_on_the_simulated_cohort(tmp_path):
    settings = study(600, {"method": "ridge", "features": ["match", "phenotypes"]}, inner_folds=3)
    phenotypes = {"method": "temporal_phenotypes", "layer": "codes", "phenotypes": 8}
    settings["features"]["phenotypes"] = phenotypes
    settings["analyses"]["main"]["covariates"] = ["age"]
    table = run_steps(tmp_path, settings)("analyses/main/comparisons.tsv")
    gains = table.query("model == 'match' and measure == 'auc'")
    assert (gains["lower"] > 0).tolist() == [True, True]


def test_the_same_mistake_on_real_stays():
    stays = pd.read_csv(real_data("diabetes130/diabetic_data.csv.gz"), dtype=str, na_values="?")
    stays = stays.drop_duplicates("patient_nbr").sample(2056, random_state=1)
    codes = stays.melt("patient_nbr", ["diag_1", "diag_2", "diag_3"]).dropna()
    events = pd.DataFrame({"id": codes["patient_nbr"], "code": codes["value"], "visit": 1})
    coins = pd.Series(np.random.default_rng(1).permutation(2056) % 2, stays["patient_nbr"])
    how = {"weight": "attribution", "pooling": "mean", "pairs": "together", "min_patients": 1}
    found = cg.record_features(events, "match_scores", new=events, outcome=coins, **how)
    honest, leaky = (roc_auc_score(coins[each.index], each["pattern_match"]) for each in found)
    assert honest == pytest.approx(0.5, abs=0.04)
    assert leaky > 0.88
