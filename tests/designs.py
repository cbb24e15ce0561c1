"""Designs made straight from arrays, for tests of single steps and learners."""

import numpy as np
import pandas as pd
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.labels import feature_labels
from cohortgraph.models.design import Design
from cohortgraph.models.families import Binomial, Cox, Gaussian, Multinomial
from cohortgraph.study.features.from_layers import ValueFeatures
from cohortgraph.study.models.methods import Model
from pydantic import TypeAdapter
from support import REFERENCE

MODELS, VALUES = TypeAdapter(Model), ValueFeatures(method="values", layer="values")
DATA = pd.read_csv(REFERENCE / "regression_data.tsv", sep="\t")
FEATURES = [f"x{number}" for number in range(1, 9)]
OUTCOMES = {
    "continuous": Gaussian(DATA[["number"]].to_numpy(float)),
    "binary": Binomial(DATA[["case"]].to_numpy(float)),
    "categorical": Multinomial(np.eye(3)[DATA["class"]]),
    "survival": Cox(DATA[["time", "event"]].to_numpy(float)),
}


def design_of(values, covariates=None, people=None, **labels):
    values = np.asarray(values, float)
    covariates = pd.DataFrame(index=range(len(values))) if covariates is None else covariates
    names = {"node": [f"n{place}" for place in range(values.shape[1])]}
    table = feature_labels(**{"metric": "value"} | (labels or names)).assign(set=0)
    people = covariates if people is None else people
    return Design(values, lambda: table, covariates.to_numpy(float), list(covariates), people)


def reference_design(features=FEATURES, **labels):
    return design_of(DATA[features], DATA[["age", "male"]], **labels)


def from_r(fit, quantity):
    table = pd.read_csv(REFERENCE / "regressions.tsv", sep="\t", comment="#", index_col=[0, 1])
    return np.array(table["values"][fit, quantity].split(), float)


def individuals_of(values, table=None, **labels):
    """With `values` stored as the features of `settings_of`, as the workflow stores them."""
    table = pd.DataFrame(index=range(len(values))) if table is None else table
    table, design = table.set_axis(table.index.astype(str)), design_of(values, **labels)
    rows = Records(design.labels.drop(columns="set"), dict(zip(table.index, values, strict=True)))
    layer = Records(pd.DataFrame({"node": ["any"]}), rows.arrays)
    return Individuals(table, {"values": layer}, {VALUES.key: rows})


def settings_of(**settings):
    features = {} if "models" in settings else {"features": [VALUES]}
    return MODELS.validate_python(features | settings)


def model_of(task, **settings):
    return settings_of(**settings).build(task)
