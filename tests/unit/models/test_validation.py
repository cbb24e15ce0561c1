"""The ways to validate, run from a study."""

import json

import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.outcomes import Continuous
from cohortgraph.analyses.prediction.permutation import donors
from cohortgraph.analyses.sample import Sample
from cohortgraph.errors import InputError
from cohortgraph.study.study import load_study
from cohortgraph.validation.splits import inner_splits
from examples import OUTCOMES
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.multitest import multipletests
from support import plan, run_steps, small_study, write_cohort

FOLDER = "analyses/severity"


@pytest.fixture
def study(study):
    """On the genes, which need no networks."""
    study["features"] = {"genes": {"method": "values", "layer": "genes"}}
    study["models"]["average"] = {"method": "ridge", "features": ["genes"]}
    return study


def configure(study, outcome="continuous", **validation):
    study["analyses"]["severity"] |= {"outcome": OUTCOMES[outcome], "validation": validation}


def people_in(folder):
    return pd.read_csv(folder / "people.csv", index_col="id")


def main_scores(result, cohort="main"):
    table = result(f"{FOLDER}/performance.tsv").query("cohort == @cohort")
    return table[table["measure"] == table["measure"].iloc[0]].set_index("model")["estimate"]


def test_nested_ridge_equals_grid_search_on_the_same_folds(tmp_path, study):
    penalties = [0.1, 3, 10, 30, 1000]
    study["models"]["average"]["penalty"] = penalties
    study["analyses"]["severity"] |= {
        "covariates": [],
        "validation": {"folds": 4, "inner_folds": 3},
    }
    result = run_steps(tmp_path, study)
    X, y = (
        pd.read_csv(tmp_path / "genes.tsv", sep="\t", index_col=0),
        people_in(tmp_path)["severity"],
    )
    found = result(f"{FOLDER}/predictions.tsv").query("model == 'average'")
    for _, fold in found.groupby(["repeat", "fold"]):
        train = X.index.difference(fold["id"])
        inner = [(split.train, split.test) for split in inner_splits(len(train), None, None, 3, 1)]
        tuned = GridSearchCV(
            Ridge(), {"alpha": penalties}, cv=inner, scoring="neg_mean_squared_error"
        )
        search = make_pipeline(StandardScaler(), tuned)
        assert_allclose(
            fold["predicted"], search.fit(X.loc[train], y[train]).predict(X.loc[fold["id"]])
        )
    by_repeat = [
        r2_score(rows["observed"], rows["predicted"]) for _, rows in found.groupby("repeat")
    ]
    assert main_scores(result)["average"] == pytest.approx(np.mean(by_repeat))


def test_leave_one_out_equals_scikit_learn(tmp_path, study):
    study["models"]["average"]["method"] = "linear"
    configure(study, folds="leave_one_out")
    study["analyses"]["severity"]["models"], study["models"]["average"]["features"] = (
        ["average"],
        [],
    )
    found, people = run_steps(tmp_path, study)(f"{FOLDER}/predictions.tsv"), people_in(tmp_path)
    expected = cross_val_predict(
        LinearRegression(), people[["age"]], people["severity"], cv=LeaveOneOut()
    )
    assert_allclose(found.query("model == 'average'")["predicted"], expected)


@pytest.mark.parametrize("outcome", ["binary", "categorical", "survival"])
def test_leave_one_out_ranks_left_out_pairs(tmp_path, study, outcome):
    """Pooled, a model with no information would score an AUC of zero."""
    study["models"]["average"] = {"method": "linear", "features": []}
    study["analyses"]["severity"]["covariates"] = []
    configure(study, outcome, folds="leave_one_out")
    study["folds_per_job"] = 100
    result = run_steps(tmp_path, study)
    assert_allclose(main_scores(result), 0.5)
    of_classes = result(f"{FOLDER}/performance.tsv").query("measure == 'balanced_accuracy'")
    assert_allclose(of_classes["estimate"], {"binary": 1 / 2}.get(outcome, 1 / 3))
    assert result(f"{FOLDER}/predictions.tsv").groupby("model")["id"].is_monotonic_increasing.all()
    assert result(f"{FOLDER}/details/pairs.tsv").groupby(["model", "fold"]).size().min() >= 2


@pytest.mark.parametrize("folds", [3, "leave_one_group_out"])
def test_groups_stay_together(tmp_path, study, folds):
    configure(study, "binary", folds=folds, groups="site")
    found = run_steps(tmp_path, study)(f"{FOLDER}/predictions.tsv").join(
        people_in(tmp_path), on="id"
    )
    assert (found.groupby(["repeat", "site"])["fold"].nunique() == 1).all()
    assert found["fold"].nunique() == (5 if folds != 3 else 3)


def test_inner_folds_inherit_groups():
    groups = np.arange(40) // 4
    for split in inner_splits(40, np.arange(40) % 2, groups, 5, 0):
        assert not set(groups[split.train]) & set(groups[split.test])


def test_results_by_subgroup_and_cohort(tmp_path, study):
    study["cohorts"]["new"] = write_cohort(tmp_path / "new", 30, seed=2)
    configure(study, "binary", external=["new"], subgroups=["sex"])
    result = run_steps(tmp_path, study, report=True)
    found = result(f"{FOLDER}/predictions.tsv").query("cohort == 'new' and model == 'average'")
    assert main_scores(result, "new")["average"] == pytest.approx(
        roc_auc_score(found["observed"], found["predicted"])
    )
    men = found[found["id"].map(people_in(tmp_path / "new")["sex"]) == "male"]
    row = result(f"{FOLDER}/details/subgroups.tsv").query(
        "cohort == 'new' and model == 'average' and level == 'male' and measure == 'auc'"
    )
    assert row["estimate"].item() == pytest.approx(roc_auc_score(men["observed"], men["predicted"]))
    page = (tmp_path / "results/small/report.html").read_text(encoding="utf-8")
    assert "the external cohort new" in page
    assert "TRIPOD+AI" in page


def test_however_the_work_is_split_the_tables_are_the_same(tmp_path):
    tables = []
    for place, split in enumerate(
        [{}, {"batch_size": 7, "folds_per_job": 1, "permutations_per_job": 1}]
    ):
        study = small_study(write_cohort(folder := tmp_path / str(place))) | split
        study["features"]["tangent"] = {"method": "tangent", "layer": "signal"}
        study["models"]["average"] = {"method": "ridge", "features": ["curves", "tangent"]}
        configure(study, "binary", folds=3, repeats=1, inner_folds=2, permutations=2)
        if split:
            people_in(folder).sample(frac=1, random_state=0).to_csv(folder / "people.csv")
        run_steps(folder, study)
        tables.append(
            {
                p.relative_to(folder): p.read_text()
                for p in folder.glob("results/small/[!.]*/**/*.tsv")
            }
        )
    assert tables[0] == tables[1]
    assert len(tables[0]) > 15


def test_permutations_find_a_gain_only_where_there_is_one(tmp_path, study):
    study["models"]["average"]["penalty"] = 30
    study["analyses"]["noise"] = study["analyses"]["severity"] | {
        "outcome": {"kind": "continuous", "column": "unrelated"}
    }
    for analysis in study["analyses"].values():
        analysis["validation"] = {"folds": 3, "repeats": 1, "inner_folds": 2, "permutations": 19}
    result = run_steps(tmp_path, study)
    assert result(f"{FOLDER}/details/permutations.tsv")["p_value"].tolist() == [0.05, 0.05]
    assert (result("analyses/noise/details/permutations.tsv")["p_value"] > 0.1).all()


def test_permutations_stay_within_sites_and_move_families_whole():
    sites, families = pd.Series(np.arange(120) // 60), pd.Series(np.arange(120) // 3)
    sample = Sample(Continuous("y"), pd.DataFrame(), [], np.zeros((120, 1)), families)
    donor = donors(sample, sites, seed=1, number=0)
    assert sorted(donor) == list(range(120))
    assert (sites[donor].to_numpy() == sites).all()
    assert (families[donor].groupby(families.to_numpy()).nunique() == 1).all()
    assert (families[donor].to_numpy() != families).mean() > 0.8


def test_shuffled_outcomes_are_not_predicted(tmp_path, study):
    study["cohorts"]["main"] = write_cohort(tmp_path, 200)
    study["models"]["average"]["select"] = {"method": "univariate", "keep": 3}
    configure(study, "binary", shuffle_outcome=True)
    result = run_steps(tmp_path, study)
    assert_allclose(main_scores(result), 0.5, atol=0.12)
    assert result(f"{FOLDER}/details/selection.tsv")["folds"].sum() == 3 * 10


def test_tried_values_are_each_reported_and_chosen_in_the_inner_loop(tmp_path, study):
    study["models"]["average"]["penalty"] = {"try": [1e9, 20]}
    result = run_steps(tmp_path, study)
    tried = result(f"{FOLDER}/details/sensitivity.tsv").set_index("variant")["estimate"]
    scores = main_scores(result)
    assert tried["penalty = 1000000000.0"] == pytest.approx(scores["baseline_covariates"], abs=1e-5)
    assert tried["penalty = 20"] == pytest.approx(scores["average"])
    assert scores["average"] > scores["baseline_covariates"] + 0.2


def test_a_tried_network_setting_reaches_the_models_once(tmp_path):
    study = small_study(write_cohort(tmp_path))
    study["networks"]["pearson"]["method"] = {"try": ["pearson", "spearman"]}
    study["features"]["edges"] = {"method": "edges", "network": "pearson"}
    study["models"]["average"] = {
        "method": "ridge",
        "features": ["curves", "edges"],
        "thresholds": {"try": ["all", "best"]},
    }
    planned = plan(tmp_path, study)
    models = json.loads((tmp_path / planned.job("write_report", [])["arguments"]).read_text())[
        "settings"
    ]["models"]
    assert models["average"]["differences"][2] == "pearson.method = spearman, thresholds = all"
    assert models["average+3"]["features"] == ["curves+2", "edges+2"]
    assert len(models) == 5


def test_associations_equal_regressions_one_by_one(tmp_path, study):
    import statsmodels.api as sm

    genes = pd.read_csv(tmp_path / "genes.tsv", sep="\t", index_col=0)
    genes.iloc[:5, 2] = np.nan
    genes.assign(flat=1).to_csv(tmp_path / "genes.tsv", sep="\t")
    analysis = study["analyses"]["severity"]
    del analysis["models"], analysis["validation"]
    analysis |= {"kind": "associations", "features": ["genes"]}
    found = run_steps(tmp_path, study, report=True)(f"{FOLDER}/associations.tsv").set_index("node")
    people = people_in(tmp_path).join(genes)
    expected = [
        sm.OLS(people["severity"], sm.add_constant(people[["age", gene]]), missing="drop")
        .fit()
        .pvalues[gene]
        for gene in genes
    ]
    assert_allclose(found["p_value"][genes.columns], expected)
    assert_allclose(
        found["adjusted_p_value"][genes.columns], multipletests(expected, method="fdr_bh")[1]
    )
    assert np.isnan(found["p_value"]["flat"])


def test_the_simulation_tells_the_strategies_apart(tmp_path):
    analysis = {
        "kind": "simulation",
        "weights": ["sine"],
        "sizes": [200],
        "replicates": 4,
        "repeats": 1,
    }
    study = {"name": "small", "analyses": {"sine": analysis}}
    table = run_steps(tmp_path, study, report=True)("analyses/sine/simulation.tsv")
    truth = table.query("quantity == 'performance'").set_index("model")["truth"]
    assert (
        truth["baseline_covariates"] < truth["average"] < truth["best"] < truth["functional"] < 0.42
    )
    assert table["coverage"].mean() > 0.7


def rare(people):
    people["stage"] = people["stage"].mask(np.arange(len(people)) < 2, "rare")


def one_sided(people):
    people["diagnosis"] = people["diagnosis"].mask(people["site"] == "north", "case")


def two_sided(people):
    people["site"] = np.arange(len(people)) % 8
    people["diagnosis"] = np.where(people["site"] < 4, "case", "control")


def test_a_site_without_controls_is_predicted_and_left_out_of_the_auc(tmp_path, study):
    one_sided(people := people_in(tmp_path))
    people.to_csv(tmp_path / "people.csv")
    configure(study, "binary", groups="site", folds="leave_one_group_out")
    result = run_steps(tmp_path, study, report=True)
    held_out = result("analyses/severity/predictions.tsv").query("model == 'average'")
    folds = [fold for _, fold in held_out.groupby("fold") if fold["observed"].nunique() == 2]
    expected = np.mean([roc_auc_score(fold["observed"], fold["predicted"]) for fold in folds])
    found = result("analyses/severity/performance.tsv").set_index(["model", "measure"])
    assert found.loc[("average", "auc"), "estimate"] == pytest.approx(expected)
    assert len(held_out) == len(people)
    page = (tmp_path / "results/small/report.html").read_text("utf-8")
    assert f"In 1 of the {len(folds) + 1} test folds" in page


@pytest.mark.parametrize(
    ("change", "outcome", "validation", "message"),
    [
        (rare, "categorical", {}, "Only 2 individuals are in the class 'rare'"),
        (
            lambda people: people.update({"severity": people["severity"] * 0}),
            "continuous",
            {},
            "nothing to predict",
        ),
        (
            two_sided,
            "binary",
            {"groups": "site", "folds": "leave_one_group_out"},
            "cannot be scored.*as in 8 of the 8 folds",
        ),
        (
            lambda people: people.update({"relapse": people["relapse"] + 1}),
            "survival",
            {},
            "'1', '2'.*`positive`",
        ),
        (
            lambda people: people.update({"years": -people["years"]}),
            "survival",
            {},
            "cannot be negative",
        ),
        (
            lambda people: None,
            "binary",
            {"given": "sex", "groups": "site"},
            "lies in several folds",
        ),
    ],
)
def test_bad_outcomes_and_folds_stop_before_any_fit(
    tmp_path, study, change, outcome, validation, message
):
    change(people := people_in(tmp_path))
    people.to_csv(tmp_path / "people.csv")
    configure(study, outcome, **validation)
    with pytest.raises(InputError, match=message):
        run_steps(tmp_path, study)
    assert not list(tmp_path.glob("results/small/.work/fit_model/*"))


def test_an_external_cohort_must_be_other_people_with_known_categories(tmp_path, study):
    study["cohorts"]["new"] = write_cohort(tmp_path / "new", 30)
    configure(study, external=["new"])
    with pytest.raises(InputError, match="'sim00001' is in both"):
        plan(tmp_path, study)
    write_cohort(tmp_path / "new", 30, seed=2)
    people_in(tmp_path / "new").assign(site="abroad").to_csv(tmp_path / "new/people.csv")
    study["analyses"]["severity"]["covariates"] = ["site"]
    with pytest.raises(InputError, match=r"validation.external.*'abroad'.*has not seen"):
        plan(tmp_path, study)


def test_repeated_scans_of_a_few_people_count_as_those_people():
    subjects = pd.Series(np.arange(120) // 20)
    shared = Sample(
        Continuous("y"), pd.DataFrame(), [], subjects.to_numpy(float)[:, None], subjects
    )
    assert shared.independent_groups is not None
    donor = donors(shared, None, seed=1, number=0)
    assert (subjects[donor].groupby(subjects.to_numpy()).nunique() == 1).all()
    sites = Sample(Continuous("y"), pd.DataFrame(), [], np.arange(120.0)[:, None], subjects)
    assert sites.independent_groups is None


def test_only_a_real_site_restricts_the_permutations(tmp_path, study):
    people_in(tmp_path).rename(columns={"age": "age_centered"}).to_csv(tmp_path / "people.csv")
    study["analyses"]["severity"]["covariates"] = ["age_centered", "site"]
    assert load_study(study, tmp_path).analyses["severity"].site == "site"
    configure(study, folds=2, repeats=1, permutations=1, site="age_centered")
    with pytest.raises(InputError, match="would have no power"):
        run_steps(tmp_path, study)


def test_a_validation_set_among_given_splits_is_refused(tmp_path, study):
    people_in(tmp_path).assign(part=["train", "validation", "test"] * 16).to_csv(
        tmp_path / "people.csv"
    )
    configure(study, given="part")
    with pytest.raises(InputError, match="'validation' beside train and test"):
        run_steps(tmp_path, study)


def test_combat_refuses_small_and_new_sites_before_it_is_fitted(tmp_path, study):
    study["models"]["average"]["adjust"] = {"method": "combat", "site": "site"}
    people_in(tmp_path).assign(site=["tiny"] * 2 + ["large"] * 46).to_csv(tmp_path / "people.csv")
    with pytest.raises(InputError, match=r"fold . has [01] of site 'tiny'"):
        run_steps(tmp_path, study)
    study["cohorts"]["new"] = write_cohort(tmp_path / "new", 30, seed=2)
    configure(study, external=["new"])
    with pytest.raises(InputError, match=r"'site' is .* has not seen"):
        plan(tmp_path, study)


def test_features_that_tell_nobody_apart_are_no_result(tmp_path):
    study = small_study(write_cohort(tmp_path))
    study["features"]["curves"]["sparsify"] = {"method": "weight", "grid": [5, 6]}
    with pytest.raises(InputError, match="the same for all training individuals"):
        run_steps(tmp_path, study)
