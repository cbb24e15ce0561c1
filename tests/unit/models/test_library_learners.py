"""What is assumed of scikit-learn's and scikit-survival's estimators."""

import numpy as np
import pytest
from cohortgraph.models.families import Binomial, Cox, Multinomial
from cohortgraph.models.library import ROLES
from cohortgraph.models.task import Task
from cohortgraph.validation.splits import Split
from designs import design_of, individuals_of, model_of, settings_of
from numpy.testing import assert_allclose
from sklearn.svm import SVC


def test_an_svm_on_three_classes_of_noise_stays_near_their_shares():
    """Counting votes, as scikit-learn does, gave chances of 0 and 1 here."""
    random = np.random.default_rng(0)
    X = individuals_of(random.normal(size=(130, 300)))
    y = np.eye(3)[random.choice(3, 130, p=[0.4, 0.3, 0.3])]
    model = model_of(Task(Multinomial), method="svm", cost=0.03).fit(X[:100], y[:100])
    assert model.predict(X[100:]).min() > 0.03


def test_each_class_gets_its_own_margins():
    X, classes = np.repeat(np.eye(4), 5, axis=0), np.repeat(np.arange(4), 5)
    for count in (2, 4):
        fitted = SVC(decision_function_shape="ovo").fit(X[: 5 * count], classes[: 5 * count])
        scores = ROLES["pairwise"][1](fitted, np.eye(4)[:count])
        assert (scores.argmax(axis=1) if count > 2 else scores > 0).tolist() == list(range(count))


def test_a_survival_tree_scores_alike_however_many_it_learnt_from():
    """Or the calibration, which comes from smaller inner folds, would overstate every risk."""
    random = np.random.default_rng(1)
    values = random.integers(2, size=(2000, 1))
    y = np.c_[random.exponential(size=2000) / (1 + 2 * values[:, 0]), np.ones(2000)]
    learner = settings_of(method="decision_tree", depth=1).learner(Task(Cox))
    scores = []
    for count in (500, 2000):
        learner.fit(design_of(values[:count]), Cox(y[:count]), 0)
        scores.append(learner.predict(design_of([[0], [1]]))[:, 0])
    assert_allclose(*scores, atol=0.15)
    assert scores[1][1] - scores[1][0] == pytest.approx(np.log(3), abs=0.3)


@pytest.mark.parametrize("family", [Binomial, Cox])
def test_trees_that_are_added_equal_a_fresh_fit(family):
    random, split = np.random.default_rng(2), Split(1, 1, 60, np.arange(10))
    design, event = design_of(random.normal(size=(60, 5))), random.integers(2, size=(60, 1))
    outcome = family(event * 1.0 if family is Binomial else np.c_[random.random(60), event])
    grown, fresh = (
        settings_of(method="boosting", trees=trees, depth=2).learner(Task(family))
        for trees in ([3, 8], 8)
    )
    assert_allclose(*(each.held_out(design, outcome, split)[-1] for each in (grown, fresh)))


@pytest.mark.parametrize("method", ["naive_bayes", "svm", "multiple_kernel", "lasso", "ridge"])
def test_a_selection_that_keeps_nothing_predicts_the_share_of_cases(method):
    X, y = (
        individuals_of(np.random.default_rng(3).normal(size=(40, 3))),
        np.eye(4)[[0, 1, 2, 3] * 10, :1],
    )
    select = {"method": "univariate", "significance": 1e-9}
    assert_allclose(
        model_of(Task(Binomial), method=method, select=select).fit(X, y).predict(X), 0.25
    )
