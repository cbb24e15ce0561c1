"""A fault in the study names its place, what was found, and the nearest valid choice."""

import pytest
from cohortgraph.errors import InputError
from cohortgraph.study.study import load_study
from support import plan, run_steps

ANALYSIS = "analyses.severity"
FAULTS = [
    ("analysis", {}, ["analysis:", "Did you mean 'analyses'"]),
    ("name", "../up", ["name", "cannot name a result file"]),
    ("models.average.treshold", "best", ["models.average.treshold", "'thresholds'"]),
    ("models.average.method", "rigde", ["models.average.method", "'rigde'", "'ridge'"]),
    ("models.average.thresholds", "bset", ["average.thresholds", "'bset'", "'best'"]),
    ("models.average.features", ["curve"], ["average.features[1]", "'curve'", "'curves'"]),
    ("models.average", "linear", ["models.average", "Found 'linear'"]),
    ("models.baseline_ridge", {"method": "ridge", "features": []}, ["Rename"]),
    ("networks.pearson.layer", "signl", ["networks.pearson.layer", "'signal'"]),
    ("networks.pearson.layer", "genes", ["features.curves", "'genes' is a table"]),
    ("features.curves.network", "person", ["curves.network", "'pearson'"]),
    ("features.curves.metrics", ["clustring"], ["metrics[1]", "'clustering'"]),
    ("features.curves.sparsify.grid", [10, 20], ["sparsify.grid", "10% as 0.1"]),
    ("features.curves.sparsify.grid", {"start": 0, "end": 1}, ["grid.end", "'stop'"]),
    ("features.curves.sparsify.grid", {"start": 0, "stop": 1, "step": 1e-9}, ["steps above"]),
    ("cohorts.main.individuals.path", "peple.csv", ["main.individuals", "'people.csv'"]),
    ("cohorts.main.individuals.id", "ids", ["main.individuals", "'ids'", "'id'"]),
    ("cohorts.main.layers.signal.path", "seris/{id}.tsv", ["layers.signal", "'series'"]),
    ("cohorts.main.layers.signal.kind", "timeserie", ["signal.kind", "'timeseries'"]),
    (f"{ANALYSIS}.cohort", "man", [f"{ANALYSIS}.cohort", "'main'"]),
    (f"{ANALYSIS}.models", ["averag"], ["models[1]", "'average'"]),
    (f"{ANALYSIS}.outcome.column", "severty", [f"{ANALYSIS}.outcome", "'severity'"]),
    (f"{ANALYSIS}.outcome.column", "sex", ["line 2", "'sex'", "not a number"]),
    (f"{ANALYSIS}.covariates", ["aeg"], [f"{ANALYSIS}.covariates", "'aeg'", "'age'"]),
    (f"{ANALYSIS}.covariates", ["Severity"], ["'Severity'", "one spelling"]),
    (f"{ANALYSIS}.covariates", ["severity"], ["covariates[1]", "is the outcome"]),
    (f"{ANALYSIS}.covariates", ["id"], ["like an id"]),
    (f"{ANALYSIS}.where", {"site": "nort"}, ["never holds 'nort'", "'north'"]),
    (f"{ANALYSIS}.where", {"age": {"max": 1}}, ["Only 0 individuals", "age is above 1"]),
    (f"{ANALYSIS}.validation.folds", 1, ["validation.folds", "Found 1", "2"]),
    (f"{ANALYSIS}.validation.groups", "sites", ["validation", "'site'"]),
    (f"{ANALYSIS}.validation.groups", "sex", ["2 groups in 'sex' for 3 folds"]),
    (f"{ANALYSIS}.outcome", {"kind": "binary", "column": "sex"}, ["'positive' is needed"]),
    (f"{ANALYSIS}.outcome", {"kind": "binary", "column": "sex", "positive": "mal"}, ["'male'"]),
    (f"{ANALYSIS}.outcome", {"kind": "binary", "column": "site", "positive": "x"}, ["'east'"]),
]


@pytest.mark.parametrize(("place", "value", "expected"), FAULTS)
def test_fault_stops_the_plan(tmp_path, study, place, value, expected):
    *path, last = place.split(".")
    settings = study
    for key in path:
        settings = settings[key]
    settings[last] = value
    with pytest.raises(InputError) as caught:
        plan(tmp_path, study)
    for words in ["study.yaml, line ", *expected]:
        assert words in str(caught.value)


def test_a_grid_of_steps_is_exact_and_ends_at_its_stop(tmp_path, study):
    study["features"]["curves"]["sparsify"]["grid"] = {"start": 0.01, "stop": 0.5, "step": 0.01}
    assert load_study(study, tmp_path).features["curves"].grid == [j / 100 for j in range(1, 51)]


def test_settings_with_defaults_are_the_same_study(tmp_path, study):
    loaded = load_study(study, tmp_path)
    assert loaded.by_name()["models"]["average"]["features"] == ["curves"]
    assert load_study(loaded.by_name(), tmp_path / "elsewhere").key == loaded.key


def test_the_outcome_under_another_name_is_refused(tmp_path, study):
    study["cohorts"]["main"]["individuals"]["derive"] = {"copy": {"coalesce": ["severity"]}}
    study["analyses"]["severity"]["covariates"] = ["copy"]
    with pytest.raises(InputError, match="'copy' is the outcome under another name"):
        plan(tmp_path, study)


def test_more_unpenalised_columns_than_people_names_the_model(tmp_path, study):
    study["features"]["edges"] = {"method": "edges", "network": "pearson"}
    study["models"]["average"]["features"] = ["edges"]
    with pytest.raises(InputError, match=r"'average'.*67 unpenalised columns.*ridge"):
        run_steps(tmp_path, study)


@pytest.mark.parametrize(
    ("cohort", "layer", "method"),
    [({"simulate": {}}, "signal", "edges"), ({"simulate_records": {}}, "codes", "codes")],
)
def test_a_fused_layer_is_compared_by_its_kind_in_a_study_of_nothing_else(
    tmp_path, cohort, layer, method
):
    analysis = {"kind": "subtypes", "cohort": "main", "find": {"method": "snf", "layers": [layer]}}
    study = {"name": "bare", "cohorts": {"main": cohort}, "analyses": {"groups": analysis}}
    (features,) = load_study(study, tmp_path).analyses["groups"].find.feature_sets
    assert features.method == method
