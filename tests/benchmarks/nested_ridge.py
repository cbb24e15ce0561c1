"""Nested ridge on 438 individuals by 6,105 edges, beside GridSearchCV around the same pipeline."""

import numpy as np
import pandas as pd
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.models.families import Binomial, Gaussian
from cohortgraph.models.regression import RELATIVE_PENALTIES
from cohortgraph.models.task import Task
from cohortgraph.study.features.from_layers import ValueFeatures
from cohortgraph.study.models.regressions import RidgeModel
from cohortgraph.validation.splits import inner_splits, k_fold
from sklearn import linear_model
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import best_times

PEOPLE, EDGES = 438, 6105
PENALTIES = RELATIVE_PENALTIES * EDGES
PEERS = {
    Gaussian: (linear_model.Ridge(), "alpha", PENALTIES, "neg_mean_squared_error"),
    Binomial: (linear_model.LogisticRegression(max_iter=1000), "C", 1 / PENALTIES, "neg_log_loss"),
}


def with_grid_search(family, X, y, splits):
    learner, setting, values, scoring = PEERS[family]
    pipeline, chosen = make_pipeline(StandardScaler(), learner), []
    grid = {f"{pipeline.steps[1][0]}__{setting}": values}
    for split in splits:
        inner = inner_splits(len(split.train), family.strata(y[split.train]), None, 5, 0)
        search = GridSearchCV(
            pipeline, grid, scoring=scoring, cv=[(s.train, s.test) for s in inner]
        )
        search.fit(X[split.train], y[split.train, 0]).predict(X[split.test])
        chosen.append(PENALTIES[search.best_index_])
    return chosen


def with_cohortgraph(family, X, y, splits):
    ids, nodes = list(map(str, range(PEOPLE))), pd.DataFrame({"node": list(map(str, range(EDGES)))})
    layer = Records(nodes, dict(zip(ids, X[:, None], strict=True)))
    everyone, chosen = Individuals.of_layer("edges", layer), []
    features = ValueFeatures(method="values", layer="edges")
    model = RidgeModel(method="ridge", features=[features]).build(Task(family))
    for split in splits:
        model.fit(everyone[split.train], y[split.train]).predict(everyone[split.test])
        chosen.append(model.choices()[0]["value"])
    return chosen


def compare(family, X, y):
    splits, chosen = k_fold(PEOPLE, family.strata(y), None, 5, 1, 0), []
    peer, ours = best_times(
        lambda: chosen.append(with_grid_search(family, X, y, splits)),
        lambda: chosen.append(with_cohortgraph(family, X, y, splits)),
        rounds=1,
    )
    same = np.isclose(*chosen).sum()
    print(f"| {family.kind} | {peer:.1f} | {ours:.2f} | {peer / ours:.0f} | {same} of 5 |")


def main():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(PEOPLE, 60))
    X = factors @ rng.normal(size=(60, EDGES)) / 8 + rng.normal(size=(PEOPLE, EDGES))
    y = factors[:, :10].sum(axis=1, keepdims=True) + 3 * rng.normal(size=(PEOPLE, 1))
    print(
        "| Outcome | GridSearchCV (s) | cohortgraph (s) | Ratio | Same penalty "
        "|\n|---|---|---|---|---|"
    )
    compare(Gaussian, X, y)
    compare(Binomial, X, (y > 0) * 1.0)


if __name__ == "__main__":
    main()
