"""The solvers for sparse, wide, large and grouped data, against the plain one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.prediction.scoring import Scorer
from cohortgraph.data.batches import Records
from cohortgraph.features.held import Held
from cohortgraph.models import mixed, ridge
from cohortgraph.models.families import Binomial, Cox, Gaussian, Multinomial
from cohortgraph.models.inference import contrasts
from cohortgraph.models.lasso import ElasticNet
from cohortgraph.models.reml import by_reml, reml_criterion
from cohortgraph.models.ridge import Ridge
from cohortgraph.models.solver import Problem
from cohortgraph.models.task import Task
from cohortgraph.validation.splits import Split
from designs import VALUES, design_of, individuals_of, model_of
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression

OUTCOMES = {
    "continuous": lambda score: Gaussian(score[:, None]),
    "binary": lambda score: Binomial((score[:, None] > 1).astype(float)),
    "categorical": lambda score: Multinomial(np.eye(3)[np.digitize(score, [0, 1.5])]),
    "survival": lambda score: Cox(np.c_[-score.round(1), np.arange(len(score)) % 3 > 0]),
}


def indicators(covariates):
    random = np.random.default_rng(1)
    values = (random.random((400, 130)) < 0.04).astype(float)
    values[:, 0], values[:, 1], values[:, 2] = 0, 1, values[:, 3]
    values[:, 4] = 1000 + random.normal(size=400)
    free = np.column_stack([random.normal(size=400), values[:, 5]])[:, :covariates]
    assert ridge.sparse_if_worth_it(values) is not None
    return design_of(values, pd.DataFrame(free)), values[:, 5:25].sum(1) + random.logistic(size=400)


def correlated(rows, columns):
    random = np.random.default_rng(rows)
    values = random.normal(5, 1, (rows, columns)) + 2 * random.normal(size=(rows, 1))
    values[1], values[:, 0] = values[2], 3
    free = pd.DataFrame(random.normal(size=(rows, 2)) + values[:, 5:7])
    return design_of(values, free), values[:, 1] - values[:, 2] + random.logistic(1, size=rows)


def predictions(learner, design, outcome):
    """Of a fit on everyone, and then of an inner fold."""
    learner.fit(design, outcome, 1)
    split = Split(1, 1, len(outcome.y), np.arange(0, len(outcome.y), 5))
    eta = [learner.predict(design), *learner.held_out(design, outcome, split)]
    return outcome.mean(np.vstack(eta))


@pytest.mark.parametrize("standardise", [True, False])
@pytest.mark.parametrize("kind", OUTCOMES)
def test_sparse_ridge_gives_the_dense_predictions(kind, standardise, monkeypatch):
    (design, score), (same, _) = indicators(2), indicators(2)
    learner, outcome = Ridge([300, 3], standardise), OUTCOMES[kind](score)
    found = predictions(learner, design, outcome)
    monkeypatch.setattr(ridge, "sparse_if_worth_it", lambda values: None)
    assert_allclose(found, predictions(learner, same, outcome), atol=1e-5)


def test_sparse_ridge_is_as_exact_in_any_unit_of_the_outcome():
    design, score = indicators(2)
    usual, small = (
        predictions(Ridge([300, 3]), design, Gaussian(unit * score[:, None])) / unit
        for unit in (1, 1e-7)
    )
    assert_allclose(small, usual, atol=1e-5)


def test_sparse_ridge_agrees_with_scikit_learn():
    design, score = indicators(0)
    design = design.columns(np.arange(5, 130))
    learner, scale = Ridge([20]), design.values.std(axis=0)
    learner.fit(design, OUTCOMES["binary"](score), 0)
    peer = LogisticRegression(C=1 / 20, tol=1e-10).fit(design.values / scale, score > 1)
    assert learner.coefficients_[1:, 0] * scale == pytest.approx(peer.coef_[0], abs=1e-5)


@pytest.mark.parametrize("shape", [(90, 200), (200, 90)])
@pytest.mark.parametrize("kind", OUTCOMES)
def test_large_ridge_gives_the_decomposed_predictions(kind, shape, monkeypatch):
    design, score = correlated(*shape)
    learner, outcome = Ridge([300, 9]), OUTCOMES[kind](score)
    expected = predictions(learner, design, outcome)
    for limit in ("ridge.MOST_ROTATED", "solver.MOST_DECOMPOSED"):
        monkeypatch.setattr(f"cohortgraph.models.{limit}", 10)
    assert_allclose(predictions(learner, design, outcome), expected, atol=1e-5)


@pytest.mark.parametrize("learner", [Ridge([300, 9]), ElasticNet([0.5], [9, 3])])
@pytest.mark.parametrize("kind", OUTCOMES)
def test_an_inner_fold_shares_the_features_and_no_held_out_outcome(kind, learner):
    (design, score), split = correlated(90, 200), Split(1, 1, 90, np.arange(0, 90, 5))
    found = learner.held_out(design, OUTCOMES[kind](score), split)
    score[split.test] *= -1
    assert_allclose(learner.held_out(design, OUTCOMES[kind](score), split), found, atol=1e-12)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_many_groups_give_the_dense_mixed_model(kind):
    random, codes = np.random.default_rng(3), np.arange(400) % 110
    free = np.column_stack([random.normal(size=400), random.normal(size=110)[codes]])
    score = free.sum(axis=1) / 2 + random.normal(1, 1.3, 110)[codes] + random.logistic(size=400)
    groups, outcome = np.eye(110)[codes], OUTCOMES[kind](score)
    grouped = mixed.GroupedProblem(outcome, free, sparse.csr_array(groups))
    found = by_reml(grouped)
    dense = Problem(outcome, free, groups)
    expected = dense.solve(found.penalty)
    means = (outcome.mean(each.eta) for each in (found, expected))
    assert_allclose(*(mean - mean.mean() for mean in means), atol=1e-4)
    _, contrast = next(contrasts(outcome.width))
    variances = (
        np.einsum("ikil,k,l->i", each.covariance(), contrast, contrast)[1:3]
        for each in (found, expected)
    )
    is_exact = kind != "survival"
    assert_allclose(*variances, rtol=1e-4 if is_exact else 0.05)
    factors = (0.97, 1.03) if is_exact else (0.7, 1.3)
    nearby = [reml_criterion(dense.solve(found.penalty * factor)) for factor in factors]
    assert reml_criterion(expected) < min(nearby)


def test_sparse_features_stay_sparse_along_a_chain_that_takes_them():
    design, score = indicators(0)
    values, y = design.values[:, 5:], OUTCOMES["binary"](score).y
    values[0, 0] = np.nan
    X, task = individuals_of(values), Task(Binomial)
    held = Records(X.stored[VALUES.key].labels, Held(X.table.index, sparse.csr_array(values)))
    few = replace(X, stored={VALUES.key: held})
    plain, scorer = (Scorer(model_of(task, method="ridge", penalty=[300, 30])) for _ in range(2))
    expected, found = plain.fit(X, y), scorer.fit(few, y)
    assert sparse.issparse(scorer.model.prepared(few[:9]).values)
    lasso = model_of(task, method="lasso")
    assert not sparse.issparse(lasso.prepare(lasso.with_features(few, learn=True), y).values)
    assert_allclose(scorer.model.predict(few[:9]), plain.model.predict(X[:9]), atol=1e-7)
    assert scorer.typical[0].limit_ == pytest.approx(plain.typical[0].limit_)
    for name, table in expected.items():
        pd.testing.assert_frame_equal(found[name], table, atol=1e-6)
