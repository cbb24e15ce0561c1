"""Simulated inputs for cases, in memory and as the files of a cohort."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

OUTCOMES = {
    "continuous": {"kind": "continuous", "column": "score"},
    "binary": {"kind": "binary", "column": "diagnosis", "positive": "case"},
    "survival": {"kind": "survival", "time": "years", "event": "event"},
}


def people(individuals):
    """By id: a `trait`, the `OUTCOMES` that follow from it, and `age`, `sex` and `site`."""
    rng = np.random.default_rng(individuals)
    trait = rng.normal(size=individuals)
    years = rng.exponential(5 * np.exp(-trait))
    columns = {
        "trait": trait,
        "score": trait + rng.normal(size=individuals),
        "diagnosis": np.where(trait + rng.normal(size=individuals) > 0, "case", "control"),
        "years": years.clip(0.01, 10),
        "event": (years < 10).astype(int),
        "age": rng.uniform(20, 80, individuals),
        "sex": rng.choice(["female", "male"], individuals),
        "site": rng.choice(["a", "b", "c", "d"], individuals),
    }
    return pd.DataFrame(columns, pd.Index([f"p{n:06}" for n in range(individuals)], name="id"))


def series(nodes, time_points, trait=0.0, seed=0):
    """Time points by nodes: seven systems, as strong as the trait says, and a global signal."""
    rng = np.random.default_rng(seed)
    systems = rng.normal(size=(time_points, 7))[:, np.arange(nodes) % 7] * (0.7 + 0.03 * trait)
    shared = rng.normal(size=(time_points, 1)) * rng.uniform(0.1, 1, nodes)
    return systems + shared + rng.normal(size=(time_points, nodes))


def measurements(individuals, variables, seed=0):
    """By id, correlated variables `g0`, `g1`, ..., of which a tenth follow the trait."""
    trait = people(individuals)["trait"]
    values = series(variables, individuals, seed=seed)
    values[:, ::10] += 0.5 * trait.to_numpy()[:, None]
    return pd.DataFrame(values, trait.index).add_prefix("g")


def write_table(path, table):
    """Of a data frame whose index is the id. Returns the table's settings."""
    _write(path, table.round(4).reset_index(names="id"))
    return {"path": str(path), "id": "id"}


def write_people(folder, individuals):
    """Returns the settings under `individuals`."""
    return write_table(folder / "people.tsv", people(individuals))


def write_measurements(folder, individuals, variables, name="genes", seed=0):
    """Returns the settings of a `table` layer."""
    table = measurements(individuals, variables, seed)
    return {"kind": "table", **write_table(folder / f"{name}.tsv", table)}


def write_series(folder, individuals, nodes, time_points):
    """Returns the settings of a `timeseries` layer, with the nodes `r0`, `r1`, ..."""
    (folder / "series").mkdir()
    for seed, (person, trait) in enumerate(people(individuals)["trait"].items()):
        values = series(nodes, time_points, trait, seed).round(4)
        _write(folder / f"series/{person}.tsv", pd.DataFrame(values).add_prefix("r"))
    return {"kind": "timeseries", "path": str(folder / "series/{id}.tsv")}


def prediction(models, outcome="continuous", **more):
    """An analysis of the cohort `main` in three folds."""
    return {
        "kind": "prediction",
        "cohort": "main",
        "outcome": OUTCOMES[outcome],
        "models": models,
        "validation": {"folds": 3, "repeats": 1, "inner_folds": 3},
        **more,
    }


def _write(path, table):
    options = pyarrow.csv.WriteOptions(delimiter="\t")
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, options)
