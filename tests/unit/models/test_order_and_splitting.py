"""Neither the order of people, nodes and columns nor the splitting of work changes a result."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph import predict
from examples import EVERY_MODEL, full_cohort, full_study
from support import results_in, run_steps, small_study, write_cohort


def shuffle_files(folder, seed):
    generator = np.random.default_rng(seed)
    for path in sorted([*folder.glob("*.?sv"), *folder.glob("*/*.?sv")]):
        separator = "," if path.suffix == ".csv" else "\t"
        table = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
        if path.parent.name != "series":  # time has an order
            table = table.iloc[generator.permutation(len(table))]
        fixed = {"tracts": 1}.get(path.parent.name, 2 * (path.stem == "links"))
        columns = [*table.columns[:fixed], *generator.permutation(table.columns[fixed:])]
        table = table[columns].rename(columns={"Unnamed: 0": ""})
        table.to_csv(path, sep=separator, index=False)
    return {
        name: int(generator.integers(1, most))
        for name, most in (("batch_size", 40), ("folds_per_job", 4), ("permutations_per_job", 9))
    }


def differences(tmp_path, make_study, seed):
    found = []
    for name in ("first", "shuffled"):
        study = make_study(tmp_path / name)
        if name == "shuffled":
            study |= shuffle_files(tmp_path / name, seed)
        run_steps(tmp_path / name, study)
        found.append(results_in(tmp_path / name / "results" / study["name"]))
    assert found[0].keys() == found[1].keys()
    tables = [name for name in found[0] if name.endswith((".tsv", ".parquet"))]
    assert len(tables) > 15
    return [name for name in tables if found[0][name] != found[1][name]]


def test_for_every_method(tmp_path):
    def make_study(folder):
        return full_study({"main": full_cohort(folder, 64)}, EVERY_MODEL, "binary")

    assert differences(tmp_path, make_study, seed=0) == []


@pytest.mark.parametrize(
    ("seed", "outcome", "validation"),
    [
        (1, {"kind": "continuous", "column": "severity"}, {"permutations": 19}),
        (2, {"kind": "categorical", "column": "stage"}, {"repeats": 2}),
        (3, {"kind": "survival", "time": "years", "event": "relapse"}, {"groups": "site"}),
    ],
)
def test_for_drawn_folds(tmp_path, seed, outcome, validation):
    def make_study(folder):
        how = {"folds": 3, "repeats": 1, **validation}
        return small_study(write_cohort(folder, 60, seed=seed), outcome=outcome, validation=how)

    assert differences(tmp_path, make_study, seed) == []


def test_a_file_without_ids_may_be_sorted_and_saved_otherwise(tmp_path):
    write_cohort(tmp_path, 40)
    people = pd.read_csv(tmp_path / "people.csv", index_col="id")
    table = people.join(pd.read_csv(tmp_path / "genes.tsv", sep="\t", index_col="id")).round(3)
    layers = {"genes": {"kind": "table", "columns": ["g*"]}}
    study = small_study({"individuals": "all.csv", "layers": layers})
    study |= {"networks": {}, "features": {"curves": {"method": "values", "layer": "genes"}}}
    study["analyses"]["groups"] = {
        "kind": "subtypes",
        "cohort": "main",
        "find": {"method": "nemo", "layers": ["genes"]},
        "compare": ["stage", "trait"],
        "resamples": 10,
    }

    def results(table, **style):
        table.to_csv(tmp_path / "all.csv", index=False, **style)
        result = run_steps(tmp_path, study)
        ids = dict(zip(map(str, range(1, 41)), table.index, strict=True))
        for name in ("severity/predictions", "groups/subtypes"):
            yield result(f"analyses/{name}.tsv").replace({"id": ids})
        yield result("analyses/severity/performance.tsv")
        yield result("analyses/groups/comparisons.tsv")

    first = list(results(table))
    other = results(table.sort_values("severity").iloc[:, ::-1], sep=";", decimal=",")
    for expected, found in zip(first, other, strict=True):
        pd.testing.assert_frame_equal(found, expected)
    scores = predict(
        tmp_path / "results/small/analyses/severity/models/average", tmp_path / "study.yaml"
    )
    assert scores.table["id"].tolist() == list(map(str, range(1, 41)))
