"""Gaps, runs, censoring and confound regression."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.files import Inventory
from cohortgraph.errors import InputError
from cohortgraph.report.cohorts.notes import data_notes
from cohortgraph.steps.cohorts import read_layer
from cohortgraph.study.cohorts.series_layers import TimeseriesLayer
from cohortgraph.study.cohorts.series_rules import SimulatedLayer
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError
from support import plan, run_steps, small_study, write_cohort

GAP = np.nan
MOTION = ["trans_x", "trans_x_derivative1", "csf"]


@pytest.fixture
def layer(tmp_path):
    def make(path="{id}.csv", **settings):
        given = {"kind": "timeseries", "path": path, **settings}
        return TimeseriesLayer.model_validate(given, context={"folder": tmp_path})

    return make


@pytest.fixture
def node_x(tmp_path, layer):
    def read(content, **settings):
        (tmp_path / "a.csv").write_text(content)
        made = layer("a.csv" if "id" in settings else "{id}.csv", **settings)
        return dict(made.read(["a"]))["a"]["x"]

    return read


def rows(header, *lines):
    return "\n".join([header, *lines]) + "\n"


DIARY = {"id": "id", "day": "day", "time": "beep"}
GAPS = {
    "empty line": ("x,y\n1,0\n2,0\n\n3,0\n\n", {}, [1, 2, GAP, 3]),
    "empty row": ("x,y\n1,0\n2,0\n,\n3,0\n", {}, [1, 2, GAP, 3]),
    "double spacing": ("x,y\n\n1,0\n\n2,0\n\n3,0\n", {}, [1, 2, 3]),
    "where": ("x,y\n1,0\n2,9\n3,0\n", {"where": {"y": {"max": 1}}}, [1, GAP, 3]),
    "where in a long table": (
        rows("id,x,y", "a,1,0", "b,0,0", "a,2,0", "a,3,9", "a,4,0"),
        {"id": "id", "where": {"y": 0}},
        [1, 2, GAP, 4],
    ),
    "missed prompt and night": (
        rows("id,day,beep,x", "a,2,5,5", "a,1,1,1", "a,1,2,2", "a,1,4,3", "a,2,4,4"),
        DIARY,
        [1, 2, GAP, 3, GAP, 4, 5],
    ),
    "mostly missed": (
        rows("t,x", *(f"{t},{t}" for t in (1, 2, 4, 6, 8, 10, 11))),
        {"time": "t"},
        [1, 2, GAP, 4, GAP, 6, GAP, 8, GAP, 10, 11],
    ),
    "seconds": ("t,x\n0,1\n0.72,2\n1.44,3\n2.88,4\n", {"time": "t"}, [1, 2, 3, GAP, 4]),
    "times of day": (
        rows("id,day,beep,x", "a,16.03.20,12:00,2", "a,16.03.20,9:00,1", "a,17.03.20,13:00,3"),
        {**DIARY, "date_format": "%d.%m.%y"},
        [1, 2, GAP, 3],
    ),
    "timestamps": (
        rows("t,x", "2020-03-16 12:00,1", "2020-03-16 22:00,2", "2020-03-17 01:00,3"),
        {"time": "t", "day": "t", "max_step": 10},
        [1, 2, GAP, 3],
    ),
    "sessions": (
        rows("s,x", "v10,10", "v10,14", "v9,1", "v9,3"),
        {"session": "s"},
        [-1, 1, GAP, -2, 2],
    ),
    "uncentred trials": (
        rows("id,trial,t,node,v", "a,2,1,x,3", "a,1,0,x,1", "a,1,1,x,2", "a,2,2,x,4"),
        {
            "id": "id",
            "run": "trial",
            "time": "t",
            "variable": "node",
            "value": "v",
            "centre": False,
        },
        [1, 2, GAP, 3, 4],
    ),
    "first": ("t,x\n1,1\n1,3\n2,5\n", {"time": "t", "repeated": "first"}, [1, 5]),
    "mean": ("t,x\n1,1\n1,3\n2,5\n", {"time": "t", "repeated": "mean"}, [2, 5]),
    "censored with a margin": (
        rows("x,fd", "1,n/a", "2,0.5", "3,0.6", "4,0", "5,0", "6,0"),
        {"censor": {"columns": "fd", "above": 0.5, "before": 1, "after": 2}},
        [1, GAP, GAP, GAP, GAP, 6],
    ),
    "ranks of what is kept": (
        rows("x,bad", "9,0", "5,1", "2,0"),
        {"censor": {"columns": "bad"}, "transform": "rank"},
        [1, GAP, 0.5],
    ),
    "log1p": ("x,y\n0,1\n3,1\n", {"transform": "log1p"}, [0, np.log(4)]),
    "a trend": (
        rows("id,t,x,note", "a,1,11,-", "a,2,19,-", "a,3,29,-", "a,4,41,-"),
        {"id": "id", "time": "t", "columns": "x", "confounds": {"columns": "t"}},
        [26, 24, 24, 26],
    ),
}


@pytest.mark.parametrize(("content", "settings", "expected"), GAPS.values(), ids=GAPS)
def test_worked_series(node_x, content, settings, expected):
    assert_allclose(node_x(content, **settings), expected)


def write_run(folder, name, seed, length=40, nodes=("a", "b", "c")):
    random = np.random.default_rng(seed)
    confounds = pd.DataFrame(random.normal(size=(length, 3)) * [1e-3, 1, 50], columns=MOTION)
    mixed = (confounds / confounds.std()).to_numpy() @ random.normal(size=(3, len(nodes)))
    series = pd.DataFrame(1000 * seed + mixed + random.normal(size=mixed.shape), columns=nodes)
    confounds["framewise_displacement"] = np.where(np.arange(length) % 10 == 7, 0.9, 0.1)
    confounds.loc[0, ["trans_x_derivative1", "framewise_displacement"]] = np.nan
    series.to_csv(folder / f"{name}.csv", index=False)
    confounds.to_csv(folder / f"{name}.tsv", sep="\t", index=False, na_rep="n/a")
    return series, confounds


CLEANED = {
    "path": "{id}_{run}.csv",
    "confounds": {"path": "{id}_{run}.tsv", "columns": ["trans_*", "csf"]},
    "censor": [{"columns": "framewise_displacement", "above": 0.5}, {"columns": "outlier*"}],
}


@pytest.mark.filterwarnings("ignore:From release:DeprecationWarning")
def test_runs_are_cleaned_as_nilearn_does(tmp_path, layer):
    from nilearn.signal import clean

    runs = [write_run(tmp_path, "NYU_1_2", 1), write_run(tmp_path, "NYU_1_10", 2, 30, list("cab"))]
    expected = []
    for series, confounds in runs:
        kept = np.flatnonzero(~(confounds["framewise_displacement"] > 0.5))
        cleaned = clean(
            series[["a", "b", "c"]].to_numpy(),
            confounds=confounds[MOTION].bfill().to_numpy(),
            sample_mask=kept,
            detrend=False,
            standardize=None,
            filter=False,
        )
        whole = np.full((len(series) + 1, 3), GAP)
        whole[kept] = cleaned - cleaned.mean(axis=0)
        expected.append(whole)
    made = layer(**CLEANED)
    assert list(made.holdings(Inventory())) == ["NYU_1"]
    found = dict(made.read(["NYU_1"]))["NYU_1"]
    assert_allclose(found, np.vstack(expected)[:-1], atol=1e-9)
    assert made.screen(found).facts == {
        "time_points": 63,
        "incomplete_time_points": 0,
        "empty_nodes": "",
        "copied_nodes": "",
        "censored_time_points": 7,
        "regressors": 6,
    }
    strict = layer(**CLEANED, min_time_points=60)
    assert "more time points than confounds" in strict.screen(found).reason


def test_cleaning_leaves_no_rounding_noise_for_a_node(tmp_path, layer):
    for run in (1, 2):
        series, confounds = write_run(tmp_path, f"p_{run}", run)
        series = series.assign(flat=0.1 * run, copy=3 * confounds["csf"] + 7, lost=np.nan)
        series.loc[3, "a"] = np.nan
        series.to_csv(tmp_path / f"p_{run}.csv", index=False)
    made = layer(**CLEANED)
    facts = made.screen(dict(made.read(["p"]))["p"]).facts
    assert (facts["empty_nodes"], facts["incomplete_time_points"]) == ("flat, copy, lost", 2)


@pytest.mark.parametrize(
    ("flags", "rule"),
    [("framewise_displacement\n0\n1\n0\n0\n", {}), ("1\n0\n1\n1\n", {"flag": 0})],
)
@pytest.mark.parametrize(
    ("series", "expected"),
    [("x,y\n1,0\n2,0\n3,0\n4,0\n", [1, GAP, 3, 4]), ("x,y\n1,0\n2,0\n\n4,0\n", [1, GAP, GAP, 4])],
)
def test_flag_files(tmp_path, node_x, flags, rule, series, expected):
    (tmp_path / "a.1D").write_text(flags)
    assert_array_equal(node_x(series, censor={"path": "{id}.1D", **rule}), expected)


@pytest.mark.parametrize(
    ("beside", "settings", "message"),
    [
        ("c,d\n1,0\n2,0\n", {"columns": "c"}, "has 2 rows, but .* has 3 time points"),
        ("c,d\n1,0\nn/a,0\n2,0\n", {"columns": "c"}, "time point 2 .* column 'c'"),
        ("c,d\n1,0\nx,0\n2,0\n", {"columns": "c"}, "a.tsv, line 3"),
        ("cosine,d\n1,0\n3,0\n2,0\n", {"columns": "cosin"}, "Did you mean 'cosine'"),
    ],
)
@pytest.mark.parametrize("setting", ["confounds", "censor"])
def test_faulty_files_beside_a_series(tmp_path, node_x, setting, beside, settings, message):
    (tmp_path / "a.tsv").write_text(beside)
    with pytest.raises(InputError, match=message):
        node_x("x,y\n1,0\n2,0\n3,0\n", **{setting: {"path": "{id}.tsv", **settings}})


def test_a_measure_is_no_flag(node_x):
    with pytest.raises(InputError, match="under `above`"):
        node_x("x,fd\n1,0.1\n2,0.2\n", censor={"columns": "fd"})


@pytest.mark.parametrize("settings", [{}, {"time": "t"}, {"run": "t", "censor": {"columns": "y"}}])
def test_someone_without_rows_is_excluded(tmp_path, layer, settings):
    (tmp_path / "a.csv").write_text("t,x,y,z\n1,1,0,1\n2,2,0,1\n")
    made = layer(where={"x": {"min": 5}}, **settings)
    assert "fewer than 10" in made.screen(dict(made.read(["a"]))["a"]).reason


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"day": "d"}, "needs `time`"),
        ({"time": "t", "run": "t"}, "two purposes"),
        ({**CLEANED, "path": "{id}.csv"}, "same placeholders"),
        ({"censor": {"above": 1}}, "Name the `columns`"),
    ],
)
def test_settings_that_cannot_work(layer, settings, message):
    with pytest.raises(ValidationError, match=message):
        layer(**settings)


def test_preparation_holds_what_changes_the_values(layer):
    moved = json.loads(json.dumps(CLEANED).replace("{id}", "new/{id}"))
    assert layer(**moved).identity() == layer(**CLEANED).identity()
    moved["censor"].reverse()
    assert layer(**moved, separator=";").preparation() == layer(**CLEANED).preparation()
    for change in ({"centre": False}, {"transform": "rank"}, {"censor": []}):
        assert layer(**CLEANED | change).preparation() != layer(**CLEANED).preparation()
    simulated = SimulatedLayer(nodes=8, time_points=10, seed=1)
    assert simulated.preparation() == layer().preparation()


def test_every_file_is_verified(tmp_path, layer):
    write_run(tmp_path, "p_1", 1)
    made, inventory = layer(**CLEANED), Inventory()
    planned = {"ids": ["p"], "checksums": inventory.checksums(made.holdings(inventory)["p"].files)}
    write_run(tmp_path, "p_2", 2)
    with pytest.raises(InputError, match=r"p_2\.csv was not there"):
        read_layer(tmp_path / "one", layer=made, table=None, **planned)
    with (tmp_path / "p_1.tsv").open("a") as file:
        file.write("\n")
    with pytest.raises(InputError, match=r"p_1\.tsv changed"):
        read_layer(tmp_path / "two", layer=made, table=None, **planned)


def test_editing_confounds_reruns_one_batch(tmp_path):
    cohort = write_cohort(tmp_path, count=8)
    for number in range(1, 9):
        for run in (1, 2):
            write_run(tmp_path, f"sim{number:05d}_{run}", 10 * number + run, nodes=list("abcdef"))
    cohort["layers"] = {"signal": {"kind": "timeseries", **CLEANED}}
    study = small_study(cohort) | {"batch_size": 3, "models": {}, "analyses": {}}
    run_steps(tmp_path, study)
    assert data_notes(tmp_path / "results/small/cohorts/main") == [
        "In the layer signal, 8 individuals have 72 time points.",
        "Time points were censored for 8 of them, at most 8.",
    ]
    edited = tmp_path / "sim00003_2.tsv"
    edited.write_text(edited.read_text().replace("0.9\n", "0.2\n"))
    jobs = [job for name, job in plan(tmp_path, study).jobs.items() if "read_layer" in name]
    (again,) = [job for job in jobs if not Path(tmp_path, job["outputs"][0]).exists()]
    assert len(jobs) > 2
    assert str(edited) in json.loads(Path(tmp_path, again["arguments"]).read_text())["checksums"]
