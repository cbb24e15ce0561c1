"""Learners from libraries. We also calibrate their scores, which the peers do not."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from benchmarks.cases.models_inputs import contrast, curves, fitted, in_study, r_peer, sized
from benchmarks.frame import Case, Peer, correlated
from sklearn import linear_model, naive_bayes, neighbors, neural_network, svm, tree
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import linear_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler

WIDE, NARROW = ((100, 300), (400, 3000)), ((100, 20), (400, 100))
COSTS = [0.03, 0.3, 3, 30]
TUNED_APART = "Each tunes by its own measure, and may choose another setting."


def searched(estimator, grid, scoring=None, as_kernel=False, target=lambda given: given.target):
    def call(given):
        scaler = StandardScaler().fit(given.X)
        X, new = scaler.transform(given.X), scaler.transform(given.new)
        if as_kernel:
            X, new = (linear_kernel(each, X) / X.shape[1] for each in (X, new))
        model = GridSearchCV(estimator(), grid(given), scoring=scoring, cv=given.inner)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(X, target(given))
        readers = ("decision_function", "predict_proba", "predict")
        return contrast(next(getattr(model, each) for each in readers if hasattr(model, each))(new))

    return Peer("scikit-learn GridSearchCV", call)


def survival_svm():
    from sksurv.svm import FastKernelSurvivalSVM

    return FastKernelSurvivalSVM(kernel="precomputed", random_state=0)


def records(given):
    from sksurv.util import Surv

    return Surv.from_arrays(given.y[:, 1] > 0, given.y[:, 0])


def tuned_in_r(package, settings, predicted, loss):
    """`predicted` is the body of a function of `x`, `y`, `new` and a `setting`."""
    setup = f"""
    colnames(x) <- colnames(new) <- paste0("v", seq_len(ncol(x))); set.seed(1)
    predicted <- function(x, y, new, setting) {{ {predicted} }}
    loss <- function(y, found) {loss}"""
    call = f"""
    losses <- sapply(c({settings}), function(setting) sum(sapply(1:5, function(fold)
      loss(y[folds == fold],
           predicted(x[folds != fold, ], y[folds != fold], x[folds == fold, ], setting)))))
    predicted(x, y, new, c({settings})[which.min(losses)])"""
    return r_peer(package, call, setup)


def ranger(kind):
    y, read, more = {
        "binary": ("factor(y)", "$predictions[, 2]", "probability = TRUE,"),
        "survival": ("y", "$chf |> rowSums() |> log1p()", ""),
    }[kind]
    predicted = f"""
    fit <- ranger(x = x, y = {y}, num.trees = 200, min.node.size = 2 * setting, {more}
                  oob.error = FALSE, num.threads = 1)
    predict(fit, new, num.threads = 1){read}"""
    return tuned_in_r("ranger", "3, 10", predicted, LOSSES[kind])


def gbm(kind):
    """It tries every feature at each split, and here always keeps 200 trees."""
    predicted = f"""
    fit <- gbm.fit(x, y, distribution = "{"coxph" if kind == "survival" else "bernoulli"}",
                   n.trees = 200, interaction.depth = setting, shrinkage = 0.05,
                   n.minobsinnode = 5, keep.data = FALSE, verbose = FALSE)
    predict(fit, new, 200)"""
    return tuned_in_r("gbm", "1, 3", predicted, LOSSES[kind])


def own(given):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "mine.py")).write_text(OWN_CODE)
        return fitted(method="own", code=f"{path}:LogisticRegression", tune=OWN_GRID)(given)


LOSSES = {
    "binary": "-cor(y, found)",
    "survival": "survival::concordancefit(y, found, std.err = FALSE)$concordance",
}
OWN_CODE, OWN_GRID = "from sklearn.linear_model import LogisticRegression\n", {"C": [0.001, 0.1]}
SVC = searched(
    lambda: svm.SVC(kernel="precomputed", class_weight="balanced"),
    lambda given: {"C": COSTS},
    "roc_auc",
    as_kernel=True,
)
CASES = [
    Case(
        "models.svm",
        sized("binary", *WIDE),
        fitted(method="svm"),
        SVC,
        correlated(0.9),
        in_study("svm"),
        bound_by="scikit-learn",
    ),
    Case(
        "models.svm survival",
        sized("survival", (60, 100), (200, 1000)),
        fitted(method="svm"),
        searched(
            survival_svm,
            lambda given: {"alpha": np.divide(COSTS, given.size)},
            as_kernel=True,
            target=records,
        ),
        correlated(0.9),
        bound_by="scikit-survival",
    ),
    Case(
        "models.multiple_kernel",
        curves("binary"),
        fitted(method="multiple_kernel", over="thresholds"),
        Peer("scikit-learn on one kernel, without learning a mix", SVC.call),
        correlated(0.8),
        in_study("multiple_kernel", "curves", over="thresholds"),
    ),
    *(
        Case(
            f"models.{method}{' survival' * (kind == 'survival')}",
            sized(kind, (60, 10), (200, 100)),
            fitted(method=method),
            peer(kind),
            correlated(0.6),
            in_study(method, trees=50) if kind == "binary" else None,
            bound_by="scikit-learn" if kind == "binary" else "scikit-survival",
        )
        for method, peer in (("random_forest", ranger), ("boosting", gbm))
        for kind in ("binary", "survival")
    ),
    Case(
        "models.decision_tree",
        sized("binary", *NARROW),
        fitted(method="decision_tree"),
        searched(
            lambda: tree.DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
            lambda given: {"max_depth": [1, 2, 3, 5]},
            "neg_brier_score",
        ),
        TUNED_APART,
        in_study("decision_tree"),
        bound_by="scikit-learn",
    ),
    Case(
        "models.nearest_neighbours",
        sized("binary", *WIDE),
        fitted(method="nearest_neighbours"),
        searched(
            lambda: neighbors.KNeighborsClassifier(algorithm="brute"),
            lambda given: {"n_neighbors": [5, 15, 45]},
            "roc_auc",
        ),
        correlated(0.8),
        in_study("nearest_neighbours"),
        bound_by="scikit-learn",
    ),
    Case(
        "models.naive_bayes",
        sized("binary", *WIDE),
        fitted(method="naive_bayes"),
        searched(
            naive_bayes.GaussianNB, lambda given: {"var_smoothing": [0.01]}, "neg_brier_score"
        ),
        correlated(0.7),
        in_study("naive_bayes"),
        bound_by="scikit-learn",
    ),
    Case(
        "models.neural_network",
        sized("binary", *NARROW),
        fitted(method="neural_network"),
        searched(
            lambda: neural_network.MLPClassifier(16, solver="lbfgs", max_iter=100, random_state=0),
            lambda given: {"alpha": [1, 10, 30]},
            "roc_auc",
        ),
        correlated(0.8),
        in_study("neural_network"),
        bound_by="scikit-learn",
    ),
    Case(
        "models.own",
        sized("binary", *NARROW),
        own,
        searched(linear_model.LogisticRegression, lambda given: OWN_GRID, "roc_auc"),
        correlated(0.8),
        in_study("own", code="mine.py:LogisticRegression", tune=OWN_GRID),
        bound_by="the user's estimator",
    ),
]
