"""Intervals, permutations, associations, a simulation, and scoring with a saved model."""

import pickle
import tempfile
from functools import cache
from pathlib import Path

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks import cohorts
from benchmarks.cases.models_inputs import STUDY, sized
from benchmarks.frame import Case, Inputs, Peer, close, correlated, in_r
from cohortgraph.analyses import simulation
from cohortgraph.analyses.associations import association_table
from cohortgraph.analyses.outcomes import Binary, Continuous, Survival
from cohortgraph.analyses.prediction import permutation
from cohortgraph.analyses.sample import Sample
from cohortgraph.models.ridge import RELATIVE_PENALTIES
from cohortgraph.models.task import Task
from cohortgraph.validation.intervals import RESAMPLES, Resampling
from cohortgraph.validation.splits import by_label, k_fold
from designs import model_of
from scipy import interpolate, stats
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.model_selection import (
    GridSearchCV,
    RepeatedKFold,
    cross_val_score,
    permutation_test_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from support import run_steps

PERMUTATIONS = 3


def interval_of(outcome):
    """Of the main measure, with the first feature as the prediction."""

    def call(given):
        name, measure = next(iter(outcome.measures().items()))
        resampling = Resampling(given.y, by_label(np.zeros(given.size)), None, 0)
        found = resampling.estimates({"": [given.X[:, :1]]}, {name: measure})[""][name].interval()
        return found["lower"], found["upper"]

    return call


def bootstrap(statistic):
    def call(given):
        rows = np.random.default_rng(1).integers(given.size, size=(RESAMPLES, given.size))
        return np.quantile(statistic(given.y[rows, 0], given.X[rows, 0]), [0.025, 0.975])

    return Peer("NumPy", call)


def r2(y, predicted):
    return 1 - np.square(y - predicted).mean(axis=1) / y.var(axis=1)


def auc(y, predicted):
    cases = y.sum(axis=1)
    ranks = (stats.rankdata(predicted, axis=1) * y).sum(axis=1)
    return (ranks - cases * (cases + 1) / 2) / cases / (y.shape[1] - cases)


def concordance_in_r(given):
    call = f"""quantile(replicate({RESAMPLES}, {{
      rows <- sample(length(x), replace = TRUE)
      concordancefit(y[rows], x[rows], reverse = TRUE, std.err = FALSE)$concordance
    }}), c(0.025, 0.975))"""
    return in_r("survival", call, "y <- Surv(y[, 1], y[, 2])", x=given.X[:, 0], y=given.y)


@cache
def sample_of(given, covariates=()):
    table, outcome = given.everyone.table[: given.size], Continuous("y")
    return Sample(
        outcome, table, covariates, given.y, splits=k_fold(given.size, None, None, 5, 1, 0)
    )


def permuted(given):
    sample, X = sample_of(given), given.everyone[: given.size]
    model = model_of(Task(given.family), method="ridge")
    donors = [permutation.donors(sample, None, 0, number) for number in range(PERMUTATIONS)]
    return [
        permutation.permuted_score(model, sample, X, each) for each in [np.arange(len(X)), *donors]
    ]


def permuted_by_scikit(given):
    model = make_pipeline(StandardScaler(), RidgeCV(RELATIVE_PENALTIES * given.X.shape[1]))
    folds = [(split.train, split.test) for split in sample_of(given).splits]
    score, others, _ = permutation_test_score(
        model, given.X, given.target, cv=folds, n_permutations=PERMUTATIONS
    )
    return [score, others.mean()]


def alike_if_real_and_useless_if_not(ours, theirs):
    assert abs(ours[0] - theirs[0]) < 0.1
    assert max(np.mean(ours[1:]), theirs[1]) < 0.05


def associations(given):
    features = {"values": (given.feature_labels, given.X)}
    table = association_table(sample_of(given, ("age",)), features, "fdr")
    return table["adjusted_p_value"].sort_index()


def partial_correlations(given):
    free = np.linalg.qr(np.c_[np.ones(given.size), given.table["age"][: given.size]])[0]
    X, y = (each - free @ (free.T @ each) for each in (given.X, given.target))
    r = y @ X / np.linalg.norm(X, axis=0) / np.linalg.norm(y)
    p_values = stats.f.sf((given.size - 3) * r**2 / (1 - r**2), 1, given.size - 3)
    labels = given.feature_labels
    table = labels.assign(p=p_values, adjusted=stats.false_discovery_control(p_values))
    return table.sort_values("p")["adjusted"].sort_index()


def population(individuals):
    rng = np.random.default_rng(0)
    curves = rng.normal(size=(simulation.POPULATION, len(simulation.GRID))).cumsum(axis=1)
    return simulation.Population(curves, rng.normal(size=len(curves))), individuals


def replicate(given):
    return simulation.Scenario("continuous", "sine", given[1], 0.3, 5, 2, 0).replicate(given[0], 0)


def replicate_by_scikit(given):
    """The three strategies in the same folds, without our intervals and true performance."""
    everyone, size = given
    X = np.c_[everyone.age, everyone.curves][:size]
    y = everyone.signal("sine", 0.3)[:size] + np.random.default_rng(0).normal(size=size)
    grid = np.linspace(0, 7, len(simulation.GRID))
    splines = interpolate.BSpline.design_matrix(grid, np.arange(-3.0, 11), 3).toarray()

    def weighted(X, weights):
        return np.c_[X[:, 0], X[:, 1:] @ weights]

    def regression(weights, learner):
        return make_pipeline(FunctionTransformer(weighted, kw_args={"weights": weights}), learner)

    each = {"functiontransformer__kw_args": [{"weights": row} for row in np.eye(len(grid))]}
    models = [
        regression(np.ones(len(grid)), LinearRegression()),
        GridSearchCV(regression(None, LinearRegression()), each),
        regression(splines, RidgeCV(np.logspace(-2, 4, 13))),
    ]
    return [cross_val_score(model, X, y, cv=RepeatedKFold(n_repeats=2)) for model in models]


def saved(individuals, variables):
    """A ridge model, saved by us and pickled by scikit-learn, and a cohort to score."""
    scratch = tempfile.TemporaryDirectory()
    folder = Path(scratch.name)
    layers = {"genes": cohorts.write_measurements(folder, individuals, variables)}
    ridge = {"method": "ridge", "features": ["genes"], "penalty": 1000}
    study = {
        "name": "saved",
        "cohorts": {
            "main": {"individuals": cohorts.write_people(folder, individuals), "layers": layers}
        },
        "features": {"genes": {"method": "values", "layer": "genes"}},
        "models": {"ridge": ridge},
        "analyses": {"score": cohorts.prediction(["ridge"])},
    }
    run_steps(folder, study)
    X, y = pd.read_csv(folder / "genes.tsv", sep="\t", index_col=0), cohorts.people(individuals)
    model = make_pipeline(StandardScaler(), Ridge(1000)).fit(X, y["score"])
    (folder / "model.pickle").write_bytes(pickle.dumps(model))
    return folder, scratch


def scored(given):
    model = given[0] / "results/saved/analyses/score/models/ridge"
    return cg.predict(model, given[0] / "study.yaml").table["predicted"]


def scored_by_scikit(given):
    """It checks neither the files nor whether anyone is unlike the training individuals."""
    model = pickle.loads((given[0] / "model.pickle").read_bytes())
    return model.predict(pd.read_csv(given[0] / "genes.tsv", sep="\t", index_col=0))


def in_study(name, analysis):
    return STUDY, {"analyses": {name: analysis}}


SIZES = (200, 1), (3000, 1)
PERMUTED = cohorts.prediction(["second"])
PERMUTED["validation"]["permutations"] = 10
ASSOCIATIONS = {"kind": "associations", "cohort": "main", "outcome": cohorts.OUTCOMES["binary"]}
SIMULATION = {"kind": "simulation", "weights": "sine", "sizes": 100, "replicates": 5}
CASES = [
    Case(
        "intervals of R²",
        sized("continuous", *SIZES),
        interval_of(Continuous("y")),
        bootstrap(r2),
        close(0.03),
    ),
    Case(
        "intervals of the AUC",
        sized("binary", *SIZES),
        interval_of(Binary("y", "1")),
        bootstrap(auc),
        close(0.01),
    ),
    Case(
        "intervals of the concordance",
        sized("survival", (200, 1), (1000, 1)),
        interval_of(Survival("time", "event")),
        Peer("survival in R", concordance_in_r),
        close(0.01),
    ),
    Case(
        "permutations",
        sized("continuous", (100, 300), (300, 3000)),
        permuted,
        Peer("scikit-learn RidgeCV", permuted_by_scikit),
        alike_if_real_and_useless_if_not,
        in_study("permuted", PERMUTED),
    ),
    Case(
        "associations",
        sized("continuous", (100, 300), (400, 10_000)),
        associations,
        Peer("NumPy", partial_correlations),
        study=in_study("associations", ASSOCIATIONS | {"features": ["edges"]}),
    ),
    Case(
        "simulation of thresholds",
        Inputs(population, {"individuals": 75}, {"individuals": 600}),
        replicate,
        Peer("scikit-learn", replicate_by_scikit),
        "Each draws its own cohort.",
        in_study("simulation", SIMULATION),
    ),
    Case(
        "cg.predict",
        Inputs(
            saved, {"individuals": 30, "variables": 100}, {"individuals": 600, "variables": 2000}
        ),
        scored,
        Peer("scikit-learn and pandas", scored_by_scikit),
        correlated(0.99999),
    ),
]
