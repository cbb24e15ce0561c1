"""Regressions against R (tests/reference/regressions.R), scikit-learn and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from cohortgraph.models.families import Binomial, Cox, Gaussian, Multinomial
from cohortgraph.models.functional import FunctionalRegression
from cohortgraph.models.inference import score_tests
from cohortgraph.models.lasso import ElasticNet
from cohortgraph.models.mixed import Mixed
from cohortgraph.models.regression import Linear
from cohortgraph.models.ridge import Ridge
from cohortgraph.models.solver import Problem
from designs import DATA, OUTCOMES, design_of, from_r, reference_design
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv


def fitted(learner, design, outcome, candidate=0):
    learner.fit(design, outcome, candidate)
    return learner


@pytest.mark.parametrize("kind", OUTCOMES)
def test_coefficient_tables_equal_r(kind):
    table = fitted(Linear(), reference_design(["x2", "x6"]), OUTCOMES[kind]).tables()[
        "coefficients"
    ]
    is_multinomial = kind == "categorical"  # nnet's optimiser stops sooner, and gives no p-values
    for column in ("estimate", "standard_error", "p_value")[: 3 - is_multinomial]:
        assert_allclose(table[column], from_r(kind, column), rtol=1e-4 if is_multinomial else 1e-7)


def test_risk_by_a_horizon_equals_r():
    design, cox = reference_design(["x2", "x6"]), OUTCOMES["survival"]
    eta = fitted(Linear(), design, cox).predict(design)
    risk = 1 - np.exp(-np.exp(eta[:3, 0] + cox.log_hazard_until(eta, 4)))
    assert_allclose(risk, from_r("survival", "risk_by_4"), rtol=1e-7)


@pytest.mark.parametrize("kind", ["binary", "survival"])
def test_score_tests_equal_r(kind):
    design = reference_design(["x6"])
    found = score_tests(OUTCOMES[kind], design.covariates, design.values)
    assert_allclose(found["p_value"], from_r(kind, "score_p"), rtol=1e-5)


def test_score_tests_equal_the_t_test_and_ignore_what_the_covariates_hold():
    design = reference_design(["x6", "age"])
    found = score_tests(OUTCOMES["continuous"], design.covariates, design.values)
    ols = sm.OLS(DATA["number"], sm.add_constant(DATA[["age", "male", "x6"]])).fit()
    assert_allclose(found["p_value"], [ols.pvalues["x6"], 1], rtol=1e-8)
    assert found["direction"].tolist() == [np.sign(ols.params["x6"]), 0]


def test_multinomial_score_tests_hold_their_level():
    design, noise = reference_design(), np.random.default_rng(0).normal(size=(len(DATA), 4000))
    p_values = score_tests(OUTCOMES["categorical"], design.covariates, noise)["p_value"]
    assert (p_values < 0.05).mean() == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize("kind", ["continuous", "binary"])
def test_the_weight_function_and_its_band_equal_mgcv(kind):
    design = reference_design(metric="clustering", threshold=np.arange(1, 9) / 10)
    learner = fitted(FunctionalRegression(), design, OUTCOMES[kind])
    table = learner.tables()["weights"]
    assert_allclose(table["weight"], from_r(kind, "weight"), atol=0.03)
    assert_allclose(
        (table["upper"] - table["weight"]) / 1.96, from_r(kind, "weight_error"), rtol=0.01
    )
    integral = np.trapezoid(design.values * table["weight"].to_numpy(), table["threshold"])
    rest = (
        learner.predict(design)[:, 0] - integral - design.covariates @ learner.coefficients_[1:3, 0]
    )
    assert np.ptp(rest) < 1e-9


@pytest.mark.parametrize(
    ("kind", "method", "share"),
    [*((kind, "lasso", 1) for kind in OUTCOMES), ("binary", "elastic_net", 0.5)],
)
def test_sparse_models_with_free_covariates_equal_glmnet(kind, method, share):
    design, outcome = reference_design(), OUTCOMES[kind]
    if kind == "survival":
        outcome = Cox(outcome.y + np.outer(np.arange(1, 121) / 1000, [1, 0]))
    learner = fitted(ElasticNet([share], [12, 6, 3], tolerance=1e-12), design, outcome, 2)
    found, expected = outcome.mean(learner.predict(design))[:6].ravel(), from_r(kind, method)
    shift = (found - expected).mean() if kind == "survival" else 0
    assert_allclose(found - shift, expected, atol=2e-4)
    assert 0 < len(learner.selected()) <= 8


@pytest.mark.parametrize("columns", [10, 400])
def test_ridge_equals_the_libraries(columns):
    rng = np.random.default_rng(columns)
    X = rng.normal(3, rng.uniform(0.5, 4, columns), (150, columns))
    Z = StandardScaler().fit_transform(X)
    number, design = Z[:, :5].sum(axis=1) + rng.normal(size=150), design_of(X)
    codes, times, events = np.digitize(number, [-1, 1]), np.exp(-number), rng.random(150) < 0.7

    def ours(outcome):
        return outcome.mean(fitted(Ridge([7]), design, outcome).predict(design))

    logistic = linear_model.LogisticRegression(C=1 / 7, tol=1e-12, solver="newton-cg")
    assert_allclose(
        ours(Gaussian(number[:, None]))[:, 0], linear_model.Ridge(7).fit(Z, number).predict(Z)
    )
    chances = logistic.fit(Z, codes > 0).predict_proba(Z)[:, 1]
    assert_allclose(ours(Binomial((codes[:, None] > 0) * 1.0))[:, 0], chances, atol=1e-6)
    assert_allclose(
        ours(Multinomial(np.eye(3)[codes])), logistic.fit(Z, codes).predict_proba(Z), atol=1e-6
    )
    cox = CoxPHSurvivalAnalysis(7, tol=1e-12).fit(Z, Surv.from_arrays(events, times))
    assert_allclose(ours(Cox(np.column_stack([times, events])))[:, 0], cox.predict(Z), atol=1e-5)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_under_an_endless_penalty_ridge_is_the_regression_on_the_covariates(kind):
    design, outcome = reference_design(), OUTCOMES[kind]
    alone = design.columns(np.arange(0))
    expected = outcome.mean(fitted(Linear(), alone, outcome).predict(alone))
    found = outcome.mean(fitted(Ridge([1e12]), design, outcome).predict(design))
    assert_allclose(found, expected, atol=1e-6)


def test_the_mixed_model_equals_statsmodels():
    people = DATA.assign(family=[f"f{row % 15:02d}" for row in range(len(DATA))])
    y = DATA["number"] + np.random.default_rng(1).normal(size=15)[np.arange(len(DATA)) % 15]
    people["treated"] = np.arange(len(DATA)) % 15 % 2  # whole families, which widens its error
    design = design_of(DATA[["x2"]], people[["age", "treated"]], people)
    learner = fitted(Mixed("family"), design, Gaussian(y.to_numpy()[:, None]))
    peer = sm.MixedLM(y, sm.add_constant(people[["age", "treated", "x2"]]), people["family"]).fit(
        method="powell"
    )
    table = learner.tables()["coefficients"]
    assert_allclose(table["estimate"], peer.fe_params, rtol=2e-3)
    assert_allclose(table["standard_error"], peer.bse_fe, rtol=0.02)
    assert_allclose(learner.predict(design)[:, 0], peer.fittedvalues, atol=0.01)
    assert learner.choices()[0]["value"] ** 2 == pytest.approx(peer.cov_re.iloc[0, 0], rel=0.02)


def test_the_mixed_model_of_a_binary_outcome_equals_mgcv():
    people = DATA.assign(group=((DATA["x6"].rank(method="first") - 1) // 10).astype(str))
    design = design_of(DATA[["x2"]], DATA[["age"]], people)
    learner = fitted(Mixed("group"), design, OUTCOMES["binary"])
    table = learner.tables()["coefficients"]
    assert_allclose(table["estimate"], from_r("binary", "mixed_estimate"), rtol=0.01)
    assert_allclose(table["standard_error"], from_r("binary", "mixed_error"), rtol=0.01)
    assert_allclose(learner.choices()[0]["value"], from_r("binary", "mixed_deviation"), rtol=0.02)


def test_constant_and_repeated_columns_change_nothing_and_get_no_estimate():
    rounding = 1 + np.arange(len(DATA)) % 2 * 1e-15
    design = design_of(np.column_stack([DATA["x2"], DATA["age"], rounding]), DATA[["age", "male"]])
    learner, plain = fitted(Linear(), design, OUTCOMES["binary"]), reference_design(["x2"])
    assert_allclose(
        learner.predict(design), fitted(Linear(), plain, OUTCOMES["binary"]).predict(plain)
    )
    undetermined = learner.tables()["coefficients"]["estimate"].isna()
    assert undetermined.tolist() == [False, True, False, False, True, True]


def test_separated_classes_stay_finite_and_are_flagged():
    design = design_of(DATA[["x2"]], pd.DataFrame({"tell": DATA["x2"] > 0}))
    learner = fitted(Linear(), design, Binomial((DATA[["x2"]].to_numpy() > 0) * 1.0))
    assert np.isfinite(learner.predict(design)).all()
    assert learner.tables()["events_per_variable"]["separated"].all()


def test_the_elastic_net_does_not_depend_on_the_outcomes_unit():
    design, y = reference_design(), OUTCOMES["continuous"].y
    small, large = (
        fitted(ElasticNet([0.1], None), design, Gaussian(y * unit), 12) for unit in (1, 1e5)
    )
    assert_allclose(large.coefficients_, 1e5 * small.coefficients_, rtol=1e-4)


def test_many_curves_need_no_more_individuals_than_one():
    values = np.random.default_rng(2).normal(size=(len(DATA), 300))
    values[:, :3] += DATA[["number"]].to_numpy()
    design = design_of(
        values, node=np.repeat(np.arange(100), 3).astype(str), threshold=[0.1, 0.2, 0.3] * 100
    )
    weights = fitted(FunctionalRegression(), design, OUTCOMES["continuous"]).tables()["weights"]
    assert weights.groupby("node")["weight"].mean().abs().idxmax() == "0"


@pytest.mark.parametrize("shape", [(90, 200), (200, 90), (120, 120)])
def test_a_large_ridge_path_equals_the_decomposed_one(shape, monkeypatch):
    rng = np.random.default_rng(shape[0])
    free, columns = rng.normal(size=(shape[0], 2)), rng.normal(size=shape)
    columns += 3 * columns[:, :1] + free[:, :1]
    outcome, penalties = Gaussian(columns[:, 1:4].sum(1, keepdims=True) + free[:, 1:]), [900, 30, 9]
    whole = Problem(outcome, free, columns).path(penalties)
    monkeypatch.setattr("cohortgraph.models.solver.MOST_DECOMPOSED", 10)
    problem = Problem(outcome, free, columns, least_penalty=9)
    assert problem.basis.shape[1] < 0.9 * min(shape)
    assert_allclose(problem.path(penalties), whole, atol=1e-9)
