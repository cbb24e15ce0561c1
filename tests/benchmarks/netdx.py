"""CPU seconds a split of netDx, and its AUC, on ten given 80/20 splits of two real cohorts.

Needs COHORTGRAPH_DATA. A split is all that a model does in one outer fold: the networks, the five
inner folds that calibrate it, the fit itself and the predictions. An argument of 10 repeats each
patient ten times, with noise, and times one split.
"""

import os
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.models.families import Binomial, Multinomial
from cohortgraph.models.task import Task
from cohortgraph.study.models.netdx import NetDxModel
from sklearn.metrics import roc_auc_score

DATA = Path(os.environ["COHORTGRAPH_DATA"])
REACTOME = {"pathways": DATA / "reactome/ReactomePathways.gmt.gz"}
OMICS = ["expression", "methylation", "mirna"]
CASES = [
    ("medulloblastoma", ["expression"], REACTOME, []),
    ("medulloblastoma", ["expression"], REACTOME, [50]),
    ("brca_3omics", OMICS, {}, []),
]


def cohort(folder, layers):
    def read(name):
        return pd.read_csv(DATA / folder / f"{name}.tsv.gz", sep="\t", index_col=0)

    def records(name):
        table = read(name).groupby(level=0).mean().rename(columns=as_patient)
        rows = {person: table[person].to_numpy()[None] for person in labels.index}
        return Records(pd.DataFrame({"node": table.index}), rows)

    def as_patient(label):
        return label[:12].replace(".", "-") if label.startswith("TCGA") else label

    labels = read("labels").iloc[:, 0].dropna().sort_index()
    tests = [labels.index.isin(ids) for _, ids in read("test_splits").groupby("split")["test_ID"]]
    y = pd.get_dummies(labels, drop_first=labels.nunique() == 2).to_numpy(float)
    X = Individuals(pd.DataFrame(index=labels.index), {name: records(name) for name in layers})
    return X, y, tests


def enlarged(X, y, tests, times):
    generator, rows = np.random.default_rng(0), np.repeat(np.arange(len(X)), times)
    ids, layers = list(map(str, range(len(rows)))), {}
    for name, layer in X.layers.items():
        values = generator.normal(layer.matrix(X.ids)[rows], 0.5)
        layers[name] = Records(layer.labels, dict(zip(ids, values[:, None], strict=True)))
    return Individuals(pd.DataFrame(index=ids), layers), y[rows], [tests[0][rows]]


def main(times=1):
    print("cohort\tneighbours\tnetworks\tmedian CPU s\tslowest\tmean AUC\tpeak GB so far")
    for folder, layers, grouping, neighbours in CASES if times == 1 else CASES[1:]:
        X, y, tests = cohort(folder, layers)
        X, y, tests = (X, y, tests) if times == 1 else enlarged(X, y, tests, times)
        networks = [{"method": "patient_pearson", "layer": name, **grouping} for name in layers]
        settings = NetDxModel(method="netdx", networks=networks, neighbours=neighbours)
        task, seconds, aucs = Task(Binomial if y.shape[1] == 1 else Multinomial, seed=1), [], []
        for test in tests:
            start = time.process_time()
            model = settings.build(task).fit(X[~test], y[~test])
            predicted = model.predict(X[test])
            seconds.append(time.process_time() - start)
            aucs.append(roc_auc_score(y[test], predicted))
        print(
            f"{folder}\t{model.learner.neighbours_}\t{len(model.learner.scores_)}\t"
            f"{np.median(seconds):.2f}\t{max(seconds):.2f}\t{np.mean(aucs):.3f}\t"
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
