"""Selection and adjustment, each fitted once and applied."""

import contextlib
import io
from dataclasses import replace
from functools import lru_cache

import numpy as np
from benchmarks.cases.models_inputs import in_study, sized
from benchmarks.frame import Case, Peer, close, correlated
from designs import design_of, settings_of
from sklearn import decomposition, feature_selection, linear_model
from sklearn.preprocessing import scale

WIDE, KEEP = sized("continuous", (100, 300), (400, 10_000)), 20


def through(stage, **step):
    built = getattr(settings_of(method="ridge", **{stage: step}), stage)[0].build()

    def call(given):
        built.choose([])
        return built.fit_transform(replace(labelled(given)), given.family(given.y)).values

    return call


@lru_cache(maxsize=1)
def labelled(given):
    """Labelling the columns is no part of a step."""
    return design_of(given.X, people=given.table[: given.size])


def univariate(given):
    return feature_selection.SelectKBest(feature_selection.f_regression, k=KEEP).fit_transform(
        given.X, given.target
    )


def backward(given):
    import statsmodels.api as sm

    X = given.X
    while (p_values := sm.OLS(given.target, sm.add_constant(X)).fit().pvalues[1:]).max() >= 0.157:
        X = np.delete(X, p_values.argmax(), axis=1)
    return X


def recursive(given):
    standard, kept = scale(given.X), np.arange(given.X.shape[1])
    while len(kept) > KEEP:
        sizes = np.abs(linear_model.Ridge(len(kept)).fit(standard[:, kept], given.target).coef_)
        kept = kept[np.argsort(-sizes)[: int(max(KEEP, 0.7 * len(kept)))]]
    return given.X[:, np.sort(kept)]


def lars(given):
    model = linear_model.Lars(n_nonzero_coefs=KEEP).fit(scale(given.X), given.target)
    return given.X[:, np.sort(model.active_)]


def mostly_the_same(ours, theirs):
    """Ours stops at a point of a grid, and keeps the largest coefficients there."""
    assert len(np.intersect1d(ours[0], theirs[0])) >= 0.8 * KEEP


def combat(given):
    from neuroCombat import neuroCombat

    with contextlib.redirect_stdout(io.StringIO()):
        found = neuroCombat(given.X.T, given.table[: given.size], "group", continuous_cols=["age"])
    return found["data"].T


def regressed(given):
    age = given.table[["age"]].to_numpy()[: given.size]
    age = age - age.mean()
    return given.X - age @ (np.linalg.pinv(age) @ given.X)


def case(stage, step, peer, agree=None, inputs=WIDE, features="edges", **in_file):
    name = f"{stage}_{step['method']}"
    study = in_study(name, features, method="ridge", **{stage: step | in_file})
    ours = through(stage, **step)
    return Case(f"{stage}.{step['method']}", inputs, ours, peer, agree or close(), study)


CASES = [
    case("select", {"method": "univariate", "keep": KEEP}, Peer("scikit-learn", univariate)),
    case(
        "select",
        {"method": "backward"},
        Peer("statsmodels", backward),
        inputs=sized("continuous", (100, 15), (1000, 80)),
        features="curves",
    ),
    case("select", {"method": "recursive"}, Peer("scikit-learn", recursive)),
    case("select", {"method": "lasso"}, Peer("scikit-learn Lars", lars), mostly_the_same),
    case(
        "select",
        {"method": "index"},
        Peer("scikit-learn", lambda given: decomposition.PCA(1).fit_transform(scale(given.X))),
        lambda ours, theirs: correlated(0.9999)(np.abs(ours), np.abs(theirs)),
    ),
    case(
        "adjust",
        {"method": "combat", "site": "group", "columns": ["age"]},
        Peer("neuroCombat", combat),
        close(1e-3),
        site="site",
    ),
    case("adjust", {"method": "regression", "columns": ["age"]}, Peer("NumPy", regressed)),
]
