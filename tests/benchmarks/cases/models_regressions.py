"""Regressions, for each kind of outcome, and the ways from a curve to a feature."""

import numpy as np
from benchmarks.cases.models_inputs import (
    FAMILIES,
    contrast,
    curves,
    fitted,
    in_study,
    r_peer,
    sized,
)
from benchmarks.frame import Case, Peer, correlated
from cohortgraph.models.ridge import RELATIVE_PENALTIES
from designs import settings_of
from sklearn import linear_model
from sklearn.ensemble import StackingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

WIDE, TALL, FEW = ((100, 300), (400, 3000)), ((300, 20), (4000, 200)), ((200, 10), (10_000, 50))
GLMNET = dict(zip(FAMILIES, ("gaussian", "binomial", "multinomial", "cox"), strict=True))
RIDGE_GRID = "lambda = 10^seq(3, -3, length.out = 19) * ncol(x) / nrow(x)"
LASSO_GRID = "nlambda = 25, lambda.min.ratio = if (ncol(x) > nrow(x)) 0.01 else 0.001"


def glmnet(kind, shares="1", grid=LASSO_GRID):
    call = f"""
    fits <- lapply(c({shares}), function(share)
      cv.glmnet(x, y, family = "{GLMNET[kind]}", alpha = share, foldid = folds, {grid},
                grouped = {str(kind != "survival").upper()}))
    best <- fits[[which.min(sapply(fits, function(fit) min(fit$cvm)))]]
    drop(predict(best, new, s = "lambda.min"))"""
    return r_peer("glmnet", call)


def scikit(make, name="scikit-learn"):
    def call(given):
        model = make_pipeline(StandardScaler(), make(given)).fit(given.X, given.target)
        return contrast(getattr(model, "decision_function", model.predict)(given.new))

    return Peer(name, call)


def ridge_cv(given):
    """It leaves one out, which needs one decomposition but cannot keep groups together."""
    return linear_model.RidgeCV(RELATIVE_PENALTIES * given.X.shape[1])


def lasso_cv(given):
    return linear_model.LassoCV(alphas=25, eps=0.01, cv=given.inner, tol=1e-3)


def logistic_cv(given):
    return linear_model.LogisticRegressionCV(
        Cs=1 / RELATIVE_PENALTIES / given.X.shape[1],
        cv=given.inner,
        scoring="neg_log_loss",
        l1_ratios=[0],
        use_legacy_attributes=False,
    )


def logistic(given):
    return linear_model.LogisticRegression(C=np.inf)


def stacked(given):
    members = [("ridge", ridge_cv(given)), ("lasso", lasso_cv(given).set_params(cv=5))]
    return StackingRegressor(members, linear_model.LinearRegression(positive=True), cv=given.inner)


def chosen(given):
    scaler = StandardScaler().fit(given.X)
    ridge, lasso = (
        make(given).fit(scaler.transform(given.X), given.target) for make in (ridge_cv, lasso_cv)
    )
    is_ridge = -ridge.best_score_ < lasso.mse_path_.mean(axis=1).min()
    return (ridge if is_ridge else lasso).predict(scaler.transform(given.new))


def mixed(package, fit, effects):
    call = f"fit <- {fit}\n {effects}"

    def groups(given):
        codes = given.table["group"].astype(int).to_numpy() + 1
        return {"g": codes[: given.size], "h": codes[given.size :]}

    return r_peer(package, call, "g <- factor(g)", groups)


def mgcv(kind):
    setup = """
    grid <- seq(0.02, 0.5, length.out = ncol(x)); k <- min(ncol(x), 20)
    steps <- c(0.5, rep(1, ncol(x) - 2), 0.5)
    of <- function(v) list(at = matrix(grid, nrow(v), ncol(v), TRUE), by = t(t(v) * steps))"""
    call = f"""
    predict(gam(y ~ s(at, by = by, bs = "ps", k = k), family = {GLMNET[kind]}, data = of(x),
                method = "REML"), of(new))"""
    return r_peer("mgcv", call, setup)


def with_numpy(values, y, new):
    return np.polyval(np.polyfit(values, y, 1), new)


def best_threshold(given):
    X, y = given.X, given.target
    losses = [
        sum(np.square(with_numpy(x[a], y[a], x[b]) - y[b]).sum() for a, b in given.inner)
        for x in X.T
    ]
    return with_numpy(X[:, np.argmin(losses)], y, given.new[:, np.argmin(losses)])


def wide(kind):
    """glmnet's Cox path would take half a minute at the full size."""
    return sized(kind, WIDE[0], (200, 1000) if kind == "survival" else WIDE[1])


def named(name, kind):
    return name if kind == "continuous" else f"{name} {kind}"


def once(kind, *arguments, **settings):
    return in_study(*arguments, **settings) if kind == "continuous" else None


OF_LME4 = "drop(cbind(1, new) %*% fixef(fit)) + ranef(fit)$g[h, 1]"
LINEAR = {
    "continuous": scikit(lambda given: linear_model.LinearRegression()),
    "binary": scikit(logistic),
    "categorical": scikit(logistic),
    "survival": r_peer("survival", "new %*% coef(coxph(y ~ x))"),
}
RIDGE = {
    "continuous": scikit(ridge_cv, "scikit-learn RidgeCV"),
    "binary": scikit(logistic_cv),
    "categorical": scikit(logistic_cv),
    "survival": glmnet("survival", "0", RIDGE_GRID),
}
MIXED = {
    "continuous": mixed("lme4", "lmer(y ~ x + (1 | g))", OF_LME4),
    "binary": mixed("lme4", "glmer(y ~ x + (1 | g), family = binomial, nAGQ = 0)", OF_LME4),
    "survival": mixed(
        "survival",
        'coxph(y ~ x + frailty(g, distribution = "gaussian", sparse = TRUE))',
        "drop(new %*% coef(fit)) + fit$frail[h]",
    ),
}
MEMBERS = [settings_of(method=method) for method in ("ridge", "lasso")]


def ensemble(method):
    return fitted(method=method, models=MEMBERS)


CASES = [
    *(
        Case(
            named("models.linear", kind),
            sized(kind, *FEW),
            fitted(method="linear"),
            peer,
            correlated(0.9999),
            once(kind, "linear", "curves"),
        )
        for kind, peer in LINEAR.items()
    ),
    *(
        Case(
            named("models.ridge", kind),
            wide(kind),
            fitted(method="ridge"),
            peer,
            correlated(0.98),
            once(kind, "ridge", standardise=False),
        )
        for kind, peer in RIDGE.items()
    ),
    Case(
        "models.ridge binary, many individuals",
        sized("binary", (1000, 100), (1500, 3000)),
        fitted(method="ridge"),
        RIDGE["binary"],
        correlated(0.98),
    ),
    *(
        Case(
            named("models.lasso", kind),
            wide(kind),
            fitted(method="lasso"),
            glmnet(kind),
            correlated(0.97),
            once(kind, "lasso"),
        )
        for kind in FAMILIES
    ),
    Case(
        "models.lasso, many individuals",
        sized("continuous", *TALL),
        fitted(method="lasso"),
        scikit(lambda given: lasso_cv(given).set_params(eps=0.001)),
        correlated(0.97),
    ),
    Case(
        "models.elastic_net",
        sized("binary", *WIDE),
        fitted(method="elastic_net"),
        glmnet("binary", "0.1, 0.5"),
        correlated(0.97),
        in_study("elastic_net"),
    ),
    *(
        Case(
            named("models.mixed", kind),
            sized(kind, (200, 5, 20), (4000, 10, 1000)),
            fitted(method="mixed", groups="group"),
            peer,
            correlated(0.98),
            once(kind, "mixed", "curves", groups="site"),
        )
        for kind, peer in MIXED.items()
    ),
    *(
        Case(
            named("thresholds.functional", kind),
            curves(kind),
            fitted(method="linear", thresholds="functional"),
            mgcv(kind),
            correlated(0.999),
            once(kind, "functional", "curves", method="linear", thresholds="functional"),
        )
        for kind in ("continuous", "binary")
    ),
    Case(
        "thresholds.best",
        curves("continuous"),
        fitted(method="linear", thresholds="best"),
        Peer("NumPy", best_threshold),
        study=in_study("best", "curves", method="linear", thresholds="best"),
    ),
    Case(
        "models.stack",
        sized("continuous", (100, 300), (300, 1000)),
        ensemble("stack"),
        scikit(stacked),
        correlated(0.97),
        in_study("stack", None, models=["first", "second"]),
    ),
    Case(
        "models.choice",
        sized("continuous", (100, 300), (300, 1000)),
        ensemble("choice"),
        Peer("scikit-learn", chosen),
        correlated(0.9),
        in_study("choice", None, models=["first", "second"]),
    ),
]
