"""Ridge regression on columns that are mostly zero."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph.models import regression
from cohortgraph.models.design import Design
from cohortgraph.models.families import Binomial, Cox, Gaussian, Multinomial
from cohortgraph.models.regression import Ridge
from cohortgraph.models.sparse_problem import sparse_if_worth_it
from sklearn.linear_model import LogisticRegression


def indicators(covariates):
    random = np.random.default_rng(1)
    values = (random.random((400, 130)) < 0.04).astype(float)
    values[:, 0], values[:, 1], values[:, 2] = 0, 1, values[:, 3]
    values[:, 4] = 1000 + random.normal(size=400)
    free = np.column_stack([random.normal(size=400), values[:, 5]])[:, :covariates]
    score = values[:, 5:25].sum(axis=1) + random.logistic(size=400)
    assert sparse_if_worth_it(values) is not None
    return Design(values, pd.DataFrame, free, ["a", "b"], pd.DataFrame(index=range(400))), score


OUTCOMES = {
    "continuous": lambda score: Gaussian(score[:, None]),
    "binary": lambda score: Binomial((score[:, None] > 1).astype(float)),
    "classes": lambda score: Multinomial(np.eye(3)[np.digitize(score, [0, 1.5])]),
    "survival": lambda score: Cox(np.column_stack([-score.round(1), np.arange(400) % 3 > 0])),
}


@pytest.mark.parametrize("standardise", [True, False])
@pytest.mark.parametrize("kind", OUTCOMES)
def test_it_gives_the_dense_solvers_predictions(kind, standardise, monkeypatch):
    design, score = indicators(2)
    ridge, outcome = Ridge([300, 3], standardise), OUTCOMES[kind](score)
    found = outcome.mean(np.vstack(ridge.path(design, outcome, design)))
    monkeypatch.setattr(regression, "sparse_if_worth_it", lambda values: None)
    dense = outcome.mean(np.vstack(ridge.path(design, outcome, design)))
    assert found == pytest.approx(dense, abs=1e-5)


def test_it_agrees_with_scikit_learn():
    design, score = indicators(0)
    design = design.columns(np.arange(5, 130))
    ridge, scale = Ridge([20]), design.values.std(axis=0)
    ridge.fit(design, OUTCOMES["binary"](score), 0)
    peer = LogisticRegression(C=1 / 20, tol=1e-10).fit(design.values / scale, score > 1)
    assert ridge.coefficients_[1:, 0] * scale == pytest.approx(peer.coef_[0], abs=1e-5)
