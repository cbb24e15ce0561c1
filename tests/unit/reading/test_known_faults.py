"""The smallest inputs on which other tools went wrong."""

import re

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.errors import InputError
from cohortgraph.report.cohorts.notes import data_notes
from numpy.testing import assert_allclose
from support import run_steps, small_study, write_cohort

PATH = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], float)


def measured(weights, metric):
    return cg.threshold_curves(weights, weight=[0.5], metrics=[metric])[metric].iloc[0]


def test_a_disconnected_graph_has_a_finite_path_length():
    assert measured(np.kron(np.eye(2), 1 - np.eye(2)), "path_length") == 1


def test_the_diagonal_is_no_edge():
    weights = PATH + np.eye(3)
    assert measured(weights, "local_efficiency") == 0
    assert weights.diagonal().all()


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("kind", [np.matrix, np.ndarray.tolist, lambda each: each.astype(int)])
def test_any_kind_of_matrix(kind):
    assert measured(kind(PATH), "path_length") == pytest.approx(4 / 3)


def test_identical_regions_correlate_fully_and_are_named(tmp_path):
    cohort = write_cohort(tmp_path, count=3)
    series = pd.read_table(path := tmp_path / "series/sim00002.tsv")
    first, second = series.columns[:2]
    series[second] = series[first]
    series.to_csv(path, sep="\t", index=False)
    assert cg.pearson(series).loc[first, second] == pytest.approx(1)
    run_steps(tmp_path, {"name": "s", "cohorts": {"c": cohort}})
    notes = " ".join(data_notes(tmp_path / "results/s/cohorts/c"))
    assert f"For 1 of them some nodes have the very same series, such as {first}, {second}" in notes


def test_the_graphical_lasso_takes_any_scale_and_names_collinear_columns():
    values = np.random.default_rng(1).normal(size=(30, 40))
    weights = cg.graphical_lasso(values, 0.1)
    assert_allclose(cg.graphical_lasso(values * np.logspace(-8, 8, 40), 0.1), weights, atol=1e-4)
    values[:, 1] = values[:, 0] + 1e-6 * values[:, 1]
    with pytest.raises(InputError, match="'column 1' and 'column 2'"):
        cg.graphical_lasso(values, 0.1)


def test_fewer_time_points_than_nodes():
    values = np.random.default_rng(1).normal(size=(40, 100)).cumsum(axis=1)
    for estimate in (lambda table: cg.partial_correlation(table, 0), cg.var):
        with pytest.raises(InputError, match=r"100.*\b(39|40)\b|\b(39|40)\b.*100"):
            estimate(values)
    assert np.isfinite(cg.partial_correlation(values)).all()


@pytest.fixture
def survival(tmp_path):
    def run(time, event, **validation):
        cohort = write_cohort(tmp_path, count=len(time))
        people = pd.read_csv(tmp_path / "people.csv")
        people = people.assign(time=time, event=event)
        people["risk"] = -np.log(time) + np.random.default_rng(1).normal(size=len(time)) / 3
        people.to_csv(tmp_path / "people.csv", index=False)
        outcome = {"kind": "survival", "time": "time", "event": "event"}
        study = small_study(cohort, outcome=outcome, covariates=["risk"])
        study["features"] = {"curves": {"method": "values", "layer": "genes"}}
        study["models"]["average"]["method"] = "ridge"
        study["analyses"]["severity"]["validation"] |= validation
        return run_steps(tmp_path, study)("analyses/severity/performance.tsv")

    return run


def test_the_longest_follow_up_in_a_test_fold_and_the_direction_of_risk(survival):
    time = np.r_[np.arange(1, 45), 1000]
    found = survival(time, np.arange(45) % 3 > 0).set_index(["model", "measure"])
    scores = found.loc["baseline_covariates", "estimate"]
    assert scores[["concordance", "time_dependent_auc"]].min() > 0.7
    assert 0 < scores["brier"] < 0.25


def test_a_fold_whose_only_event_comes_last_is_counted(survival, tmp_path):
    event = np.isin(np.arange(48), [0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 47])
    found = survival(np.arange(1, 49), event, folds=12).query("measure == 'concordance'")
    assert found[["estimate", "lower", "upper"]].stack().between(0, 1).all()
    notes = (tmp_path / "results/small/analyses/severity/details/notes.tsv").read_text()
    assert re.search(r"In \d of the 12 test folds", notes)
