"""What the cases of models share.

Unless a case says otherwise, it times one outer fold of a nested cross-validation: tuning in five
inner folds, the fit on all who train, and the prediction of a further fifth.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from benchmarks import cohorts
from benchmarks.frame import Inputs, Peer, SharedStudy, in_r
from cohortgraph.models.families import Binomial, Cox, Gaussian, Multinomial
from cohortgraph.models.task import Task
from cohortgraph.validation.splits import inner_splits
from designs import individuals_of, settings_of

FAMILIES = {family.kind: family for family in (Gaussian, Binomial, Multinomial, Cox)}


@dataclass(eq=False)
class Fold:
    family: type
    values: np.ndarray
    outcomes: np.ndarray
    table: pd.DataFrame
    labels: dict

    def __post_init__(self):
        size = self.size = len(self.values) * 5 // 6
        self.everyone = individuals_of(self.values, self.table, **self.labels)
        self.X, self.new, self.y = self.values[:size], self.values[size:], self.outcomes[:size]
        self.training, self.tested = self.everyone[:size], self.everyone[size:]
        (self.feature_labels,) = (each.labels for each in self.everyone.stored.values())
        strata = self.family.strata(self.y)
        self.target = self.y[:, 0] if strata is None else strata
        self.inner = [(s.train, s.test) for s in inner_splits(size, strata, None, 5, 0)]

    def fold_numbers(self):
        numbers = np.empty(self.size)
        for number, (_, test) in enumerate(self.inner, 1):
            numbers[test] = number
        return numbers


def outcome_of(signal, kind):
    rng = np.random.default_rng(1)
    latent = signal + rng.logistic(size=len(signal)) / 2
    time, end = rng.exponential(np.exp(-signal)), rng.exponential(3, len(signal))
    return {
        "continuous": latent[:, None],
        "binary": (latent[:, None] > 0) * 1.0,
        "categorical": np.eye(3)[np.digitize(latent, [-0.7, 0.7])],
        "survival": np.column_stack([np.minimum(time, end), time < end]),
    }[kind]


def fold(kind, individuals, features, groups=4):
    count = individuals * 6 // 5
    table, rng = cohorts.people(count).reset_index(drop=True), np.random.default_rng(0)
    values, group = cohorts.measurements(count, features).to_numpy(), np.arange(count) % groups
    values = np.ascontiguousarray(values)
    signal = 1.5 * table["trait"].to_numpy() + (groups > 4) * rng.normal(size=groups)[group]
    table = table[["age"]].assign(group=group.astype(str))
    return Fold(FAMILIES[kind], values, outcome_of(signal, kind), table, {})


def fold_of_curves(kind, individuals, thresholds):
    rng, grid = np.random.default_rng(0), np.linspace(0.02, 0.5, thresholds)
    values = rng.normal(size=(individuals * 6 // 5, thresholds)).cumsum(axis=1)
    signal = values @ np.sin(8 * grid)
    outcomes, table = (
        outcome_of(1.5 * signal / signal.std(), kind),
        pd.DataFrame(index=values[:, 0]),
    )
    labels = {"metric": "clustering", "threshold": grid}
    return Fold(FAMILIES[kind], values, outcomes, table.reset_index(drop=True), labels)


@cache
def sized(kind, small, large, make=fold, names=("individuals", "features", "groups")):
    return Inputs(
        partial(make, kind), *(dict(zip(names, each, strict=False)) for each in (small, large))
    )


def curves(kind):
    return sized(kind, (100, 10), (1000, 50), fold_of_curves, ("individuals", "thresholds"))


def fitted(**settings):
    """Gives the linear predictors; of several classes, the last against the first."""
    # The curves here are stored as plain values, for which a study file would refuse a strategy.
    strategy = {"thresholds": settings.pop("thresholds")} if "thresholds" in settings else {}
    chosen = settings_of(**settings).model_copy(update=strategy)

    def call(given):
        model = chosen.build(Task(given.family)).fit(given.training, given.y)
        return contrast(model.eta(model.with_features(given.tested)))

    return call


def contrast(scores):
    scores = np.reshape(scores, (len(scores), -1))
    return scores[:, -1] - (scores.shape[1] > 1) * scores[:, 0]


def r_peer(package, call, setup="", more=lambda given: {}):
    """In R, `x`, `new`, `y` and the inner `folds` are there. The call gives the predictions."""

    def run(given):
        y = given.y if given.family is Cox else given.target
        made = {Cox: "y <- survival::Surv(y[, 1], y[, 2])", Multinomial: "y <- factor(y)"}
        arrays = {"x": given.X, "new": given.new, "y": y, "folds": given.fold_numbers()}
        timed = in_r(
            package, call, f"{made.get(given.family, '')}\n{setup}", **arrays, **more(given)
        )
        timed.result = contrast(timed.result)
        return timed

    return Peer(f"{package} in R", run)


def tuned_models(folder, individuals, nodes):
    """Each case's model predicts a binary outcome in three folds, with three inner ones."""
    (folder / "mine.py").write_text("from sklearn.linear_model import LogisticRegression\n")
    layers = {"bold": cohorts.write_series(folder, individuals, nodes, 60)}
    sparsify = {"method": "density", "grid": {"start": 0.05, "stop": 0.5, "step": 0.05}}
    return {
        "cohorts": {
            "main": {"individuals": cohorts.write_people(folder, individuals), "layers": layers}
        },
        "networks": {"pearson": {"method": "pearson", "layer": "bold"}},
        "features": {
            "edges": {"method": "edges", "network": "pearson"},
            "curves": {"method": "graph", "network": "pearson", "sparsify": sparsify},
        },
        "models": {
            "first": {"method": "ridge", "features": ["curves"]},
            "second": {"method": "ridge", "features": ["edges"], "penalty": [10, 1000]},
        },
        "analyses": {"diagnosis": cohorts.prediction(["first", "second"], "binary")},
    }


STUDY = SharedStudy(
    tuned_models, {"individuals": 60, "nodes": 10}, {"individuals": 200, "nodes": 30}
)


def in_study(name, features="edges", **settings):
    model = {"method": name} | ({"features": [features]} if features else {}) | settings
    return STUDY, {"models": {name: model}, "analyses": {"diagnosis": {"models": [name]}}}
