"""Age from tangent features with ridge on ABIDE, beside nilearn and scikit-learn.

All get the series in memory and the same five folds, and tune their penalty in each.
COHORTGRAPH_DATA names the folder that holds `abide`.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.models.families import Gaussian
from cohortgraph.models.task import Task
from cohortgraph.study.features.from_layers import TangentFeatures
from cohortgraph.study.models.regressions import RidgeModel
from nilearn.connectome import ConnectivityMeasure
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from timing import best_times

TANGENT = TangentFeatures(method="tangent", layer="bold")
PENALTIES = np.logspace(-3, 3, 19)


def with_nilearn(series, age, train, test):
    """On z-scores, with which it predicts better than on the raw series."""
    scores = list(map(z_scores, series))
    measure = ConnectivityMeasure(kind="tangent", vectorize=True, discard_diagonal=True)
    features = measure.fit_transform([scores[person] for person in train])
    ridge = RidgeCV(PENALTIES).fit(features, age[train])
    return ridge.predict(measure.transform([scores[person] for person in test]))


def with_the_same_ridge(series, age, train, test):
    X = individuals(series)
    model = make_pipeline(TANGENT.build(), SimpleImputer(), RidgeCV(PENALTIES))
    return model.fit(X[train], age[train]).predict(X[test])


def with_own_ridge(series, age, train, test):
    X, model = (
        individuals(series),
        RidgeModel(method="ridge", features=[TANGENT], standardise=False),
    )
    return model.build(Task(Gaussian, [], 5, 1)).fit(X[train], age[train]).predict(X[test])[:, 0]


def z_scores(values):
    return (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12)


def individuals(series):
    nodes = pd.DataFrame({"node": list(map(str, range(series[0].shape[1])))})
    return Individuals.of_layer("bold", Records(nodes, {str(i): s for i, s in enumerate(series)}))


CONTENDERS = {
    "nilearn, RidgeCV": with_nilearn,
    "cohortgraph, RidgeCV": with_the_same_ridge,
    "cohortgraph, `ridge` with `standardise: false`": with_own_ridge,
}


def main():
    folder = Path(os.environ["COHORTGRAPH_DATA"]) / "abide"
    files = sorted((folder / "series").iterdir())
    series = list(map(np.loadtxt, files))
    people = pd.read_csv(folder / "Phenotypic_V1_0b_preprocessed1.csv", index_col="FILE_ID")
    age = people.loc[[file.name.split("_rois")[0] for file in files], "AGE_AT_SCAN"].to_numpy()
    predicted, seconds = np.empty((3, len(age))), np.zeros(3)

    def fold(place, contender, train, test):
        def run():
            predicted[place, test] = contender(series, age, train, test)

        return run

    for split in KFold(5, shuffle=True, random_state=0).split(age):
        contenders = [fold(*each, *split) for each in enumerate(CONTENDERS.values())]
        seconds += best_times(*contenders, rounds=2)
    print(
        "| Features, learner | R² of age | Time (s) | Share of nilearn's time |\n|---|---|---|---|"
    )
    for name, ages, taken in zip(CONTENDERS, predicted, seconds, strict=True):
        print(f"| {name} | {r2_score(age, ages):.3f} | {taken:.1f} | {taken / seconds[0]:.2f} |")


if __name__ == "__main__":
    main()
