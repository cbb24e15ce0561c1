"""Selection, learners and the stack, against the same steps written out with scikit-learn."""

import numpy as np
import pytest
from cohortgraph.models import selection
from cohortgraph.models.families import Binomial, Gaussian
from cohortgraph.models.task import Task
from cohortgraph.study.models.methods import Model
from designs import design_of, individuals_of, settings_of
from numpy.testing import assert_allclose
from pydantic import TypeAdapter
from scipy.stats import spearmanr
from sklearn import ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler, scale

RANDOM = np.random.default_rng(5)
X = (RANDOM.normal(size=(90, 20)) + RANDOM.normal(size=(90, 1))) * RANDOM.uniform(1, 9, 20)
Y = scale(X)[:, :8] @ np.linspace(-1, 1, 8) + RANDOM.normal(size=90)


def kept_by(step):
    step.choose([])
    step.fit(design_of(X), Gaussian(Y[:, None]))
    return step.kept_.tolist()


def test_recursive_elimination_equals_a_loop_over_ridge():
    kept = np.arange(20)
    for count in (14, 9, 6, 5):
        slopes = linear_model.Ridge(len(kept)).fit(scale(X)[:, kept], Y).coef_
        kept = kept[np.argsort(-np.abs(slopes))[:count]]
    assert kept_by(selection.Recursive("keep", [5])) == sorted(kept)


@pytest.mark.parametrize("count", [1, 4])
def test_the_lasso_keeps_the_first_features_of_its_path(count):
    entered = linear_model.lars_path(scale(X), Y - Y.mean(), method="lasso")[1]
    assert kept_by(selection.LassoSelection("keep", [count])) == sorted(entered[:count])


BOOSTED = {"learning_rate": 0.05, "subsample": 0.5, "max_features": "sqrt", "min_samples_leaf": 5}
LEARNERS = {
    "svm": ({"cost": 3, "kernel": "rbf"}, svm.SVC(C=3, gamma=1 / 20, class_weight="balanced")),
    "random_forest": (
        {"trees": 9, "leaf_size": 3},
        ensemble.RandomForestClassifier(9, min_samples_leaf=3, random_state=1),
    ),
    "boosting": (
        {"trees": 9, "depth": 2},
        ensemble.GradientBoostingClassifier(n_estimators=9, max_depth=2, random_state=1, **BOOSTED),
    ),
    "decision_tree": (
        {"depth": 3, "leaf_size": 5},
        tree.DecisionTreeClassifier(max_depth=3, min_samples_leaf=5, random_state=1),
    ),
    "nearest_neighbours": ({"neighbours": 7}, neighbors.KNeighborsClassifier(7)),
    "naive_bayes": ({}, naive_bayes.GaussianNB(var_smoothing=0.01)),
    "neural_network": (
        {"units": 3, "penalty": 10},
        neural_network.MLPClassifier(3, alpha=10, solver="lbfgs", max_iter=100, random_state=1),
    ),
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("method", LEARNERS)
def test_a_learner_ranks_new_individuals_as_the_librarys_own_estimator(method):
    (settings, peer), cases = LEARNERS[method], (Y[:60] > 0) * 1.0
    learner = settings_of(method=method, **settings).learner(Task(Binomial, seed=1))
    learner.fit(design_of(X[:60]), Binomial(cases[:, None]), 0)
    standard = StandardScaler().fit(X[:60]).transform(X)
    peer.fit(standard[:60], cases)
    new = standard[60:]
    expected = peer.decision_function(new) if method == "svm" else peer.predict_proba(new)[:, 1]
    assert spearmanr(learner.predict(design_of(X[60:]))[:, 0], expected)[0] > 0.999


def test_a_stack_weighs_its_members_by_their_held_out_errors():
    members = [settings_of(method="ridge", penalty=penalty) for penalty in (0.01, 300)]
    given = TypeAdapter(Model).validate_python({"method": "stack", "models": members})
    people, stack = individuals_of(X), given.build(Task(Gaussian))
    stack.fit(people, Y)
    folds = [(each.train, each.test) for each in stack._inner_splits(people, Y[:, None])]
    light, heavy = (
        cross_val_predict(linear_model.Ridge(each), scale(X), Y, cv=folds) for each in (0.01, 300)
    )
    share = (light - heavy) @ (Y - heavy) / np.square(light - heavy).sum()
    assert 0.1 < share < 0.9
    assert_allclose(stack.weights_, [share, 1 - share], atol=1e-4)
