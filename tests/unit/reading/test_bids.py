"""Folders as XCP-D and fMRIPrep write them."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.files import Inventory
from cohortgraph.errors import InputError
from cohortgraph.study.cohorts.connectome_layer import ConnectomeLayer
from cohortgraph.study.cohorts.series_layers import TimeseriesLayer
from numpy.testing import assert_allclose, assert_array_equal
from support import run_steps

VALUES = pd.DataFrame(np.random.default_rng(1).normal(size=(14, 3)), columns=["a", "b", "c"])
FLAGGED = np.isin(np.arange(14), [4, 9])
SERIES = "space-MNI_atlas-{}_stat-mean_timeseries.tsv"


def write(folder, scan, ending, frame):
    above = [part for part in scan.split("_") if part.startswith(("sub-", "ses-"))]
    (place := folder.joinpath(*above, "func")).mkdir(parents=True, exist_ok=True)
    frame.to_csv(place / f"{scan}_{ending}", sep="\t", index=False, na_rep="n/a")


def flags(flagged):
    return pd.DataFrame({"framewise_displacement": flagged.astype(int)})


def read(path, kind=TimeseriesLayer, **settings):
    layer = kind(
        kind="timeseries" if kind is TimeseriesLayer else "connectome", path=path, **settings
    )
    return dict(layer.read(sorted(layer.holdings(Inventory()))))


@pytest.mark.parametrize("written", [VALUES, VALUES[~FLAGGED]], ids=["interpolated", "left out"])
@pytest.mark.parametrize("by_pattern", [False, True])
def test_flagged_volumes_are_gaps(tmp_path, written, by_pattern):
    write(tmp_path, "sub-01_task-rest", SERIES.format("A"), written)
    write(tmp_path, "sub-01_task-rest", "outliers.tsv", flags(FLAGGED))
    pattern = {"path": tmp_path / "{id}/func" / f"{{id}}_task-rest_{SERIES.format('A')}"}
    settings = pattern if by_pattern else {"path": tmp_path, "bids": {}, "centre": False}
    found = read(**settings)["sub-01"]
    assert_array_equal(found, np.where(FLAGGED[:, None], np.nan, VALUES))
    assert found.attrs["censored_time_points"] == 2
    assert_array_equal(read(**settings, outliers="ignore")["sub-01"], written)


def test_outliers_are_among_the_inputs(tmp_path):
    layer = TimeseriesLayer(kind="timeseries", path=tmp_path, bids={})
    write(tmp_path, "sub-01_task-rest", SERIES.format("A"), VALUES)
    held = [layer.holdings(Inventory())["sub-01"].fingerprint]
    for flagged in (FLAGGED, FLAGGED[1:]):
        write(tmp_path, "sub-01_task-rest", "outliers.tsv", flags(flagged))
        held.append(layer.holdings(Inventory())["sub-01"].fingerprint)
    assert len(set(held)) == 3
    with pytest.raises(InputError, match="flags 2 of 13 volumes"):
        read(tmp_path, bids={})


def test_a_study_reads_a_folder(tmp_path):
    scans = [
        "sub-01_task-rest",
        *(f"sub-02_ses-1_task-rest{run}" for run in ["", "_run-1", "_run-2"]),
    ]
    for scan in scans:
        for atlas in "AB":
            write(tmp_path / "xcp_d", scan, SERIES.format(atlas), VALUES)
    (tmp_path / "participants.tsv").write_text("participant_id\tage\rsub-01\t9\rsub-02\tn/a\r")
    layer = {"kind": "timeseries", "path": "xcp_d", "bids": {}}
    cohort = {"individuals": "participants.tsv", "layers": {"bold": layer}}
    study = {"name": "s", "cohorts": {"c": cohort}}
    with pytest.raises(InputError, match=r"differ in atlas \('A', 'B'\)"):
        run_steps(tmp_path, study)
    layer["bids"] = {"atlas": "C"}
    with pytest.raises(InputError, match="They have 'A', 'B'"):
        run_steps(tmp_path, study)
    layer["bids"] = {"atlas": "A"}
    counts = run_steps(tmp_path, study)("cohorts/c/layers.tsv").set_index("id")["time_points"]
    assert counts.to_dict() == {"sub-01": 14, "sub-02": 28}  # the joined runs are not a third


def test_confounds_are_found_in_fmripreps_folder(tmp_path):
    write(tmp_path / "series", "sub-01_task-rest_run-1", SERIES.format("A"), VALUES[["a", "b"]])
    write(tmp_path / "fmriprep", "sub-01_task-rest_run-1", "desc-confounds_regressors.tsv", VALUES)
    confounds = {"path": tmp_path / "fmriprep", "columns": "c"}
    found = read(tmp_path / "series", bids={}, confounds=confounds)["sub-01"]
    line = np.polyfit(VALUES["c"], VALUES["a"], 1)
    assert_allclose(found["a"], VALUES["a"] - np.polyval(line, VALUES["c"]))


def test_one_connectome_each(tmp_path):
    def matrix(scan, rows):
        frame = VALUES[:rows].corr().rename_axis("Node").reset_index()
        write(tmp_path, scan, "atlas-A_stat-pearsoncorrelation_relmat.tsv", frame)

    matrix("sub-01_task-rest_run-01", 5)
    matrix("sub-01_task-rest_run-02", 8)
    with pytest.raises(InputError, match="Choose a session or run"):
        read(tmp_path, ConnectomeLayer, bids={})
    second = read(tmp_path, ConnectomeLayer, bids={"run": 2})["sub-01"]
    assert second.loc["a", "b"] == pytest.approx(VALUES[:8].corr().loc["a", "b"])
    matrix("sub-01_task-rest", 14)
    joined = read(tmp_path, ConnectomeLayer, bids={})["sub-01"]
    assert joined.loc["a", "b"] == pytest.approx(VALUES.corr().loc["a", "b"])
