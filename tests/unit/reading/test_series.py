"""Time series files and long tables, and the rule for constant or empty nodes."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import open_batches, write_layer
from cohortgraph.data.files import Inventory
from cohortgraph.data.series.reader import screen_series
from cohortgraph.errors import InputError
from cohortgraph.study.cohorts.series_layers import TimeseriesLayer
from numpy.testing import assert_array_equal

VALUES = [[0.5, -1.5, 3], [2, np.nan, 1.25], [1, 4, 2]]
BODY = "0.5,-1.5,3\n2,NA,1.25\n1,4,2\n"
LONG = {"id": "id", "time": "t", "variable": "item", "value": "x"}


@pytest.fixture
def read(tmp_path):
    def series(content, **settings):
        (tmp_path / "a.txt").write_text(content)
        path = tmp_path / ("a.txt" if "id" in settings else "{id}.txt")
        return dict(TimeseriesLayer(kind="timeseries", path=path, **settings).read(["a"]))["a"]

    return series


LAYOUTS = {
    "plain": ("a,b,c\n" + BODY, {}),
    "C-PAC": (("#a,#b,#c\n" + BODY).replace(",", "\t"), {}),
    "minus signs": (("a,b,c\n" + BODY).replace("-", "\N{MINUS SIGN}").replace("3", "+3"), {}),
    "savetxt": (("# a,b,c\n" + BODY).replace(",", " "), {}),
    "aligned": (("a,b,c\n" + BODY).replace(",", "   ").replace("\n", " \n  "), {}),
    "decimal commas": (("a,b,c\n" + BODY).replace(",", ";").replace(".", ","), {}),
    "title and footer": ("Scan 1,,\n\na,b,c\n" + BODY + ",,\n# 3 volumes\n", {}),
    "trailing separators": (("a,b,c\n" + BODY).replace("\n", ",\n"), {}),
    "pandas": (",a,b,c\n0,0.5,-1.5,3\n1,2,,1.25\n2,1,4,2\n", {}),
    "R": ('"a" "b" "c"\n"1" 0.5 -1.5 3\n"2" 2 NA 1.25\n"3" 1 4 2\n', {}),
    "names": (BODY, {"names": ["a", "b", "c"]}),
    "missing": ("a,b,c\n" + BODY.replace("NA", "-99"), {"missing": -99}),
    "rows": ("a,0.5,2,1\nb,-1.5,NA,4\nc,3,1.25,2\n", {"nodes_in": "rows"}),
    "both labelled": (",t1,t2,t3\na,0.5,2,1\nb,-1.5,NA,4\nc,3,1.25,2\n", {"nodes_in": "rows"}),
    "columns": ("a,b,c,note\n" + BODY.replace("\n", ",ok\n"), {"columns": ["a", "b", "c"]}),
    "AFNI": (
        "File\tSub-brick\ta  \tb  \tc\n"
        + "".join(f"f.nii\t0[?]\t{row}\n" for row in BODY.replace(",", "\t").splitlines()),
        {},
    ),
    "AFNI's 1D form": (
        "#File\tSub-brick\n\t\t#\ta  \tb  \tc\n"
        + "".join(f"#f.nii\t0[?]\n\t\t\t{row}\n" for row in BODY.replace(",", "\t").splitlines()),
        {},
    ),
    "C-PAC from AFNI": ("#File,Sub-brick\n#,a,b,c\n" + BODY, {}),
    "units": ("Scan,of,today\na,b,c\nmV,mV,mV\n" + BODY, {"skip": 1, "header_rows": 2}),
    "wide table": (
        "id,t,a,b,c\na,10,1,4,2\nz,1,0,0,0\na,8,0.5,-1.5,3\na,9,2,,1.25\na,9,2,,\na,,,,\n",
        {"id": "id", "time": "t"},
    ),
    "dates": (
        "t,a,b,c\n01/04/2020,1,4,2\n30/03/2020,0.5,-1.5,3\n31/03/2020,2,,1.25\n",
        {"time": "t", "date_format": "%d/%m/%Y"},
    ),
    "long table": (
        "id,t,item,x\na,3,c,2\na,3,b,4\na,3,a,1\na,1,a,0.5\na,1,b,-1.5\na,1,c,3\na,2,a,2\n"
        "a,2,c,1.25\n",
        LONG,
    ),
}


@pytest.mark.parametrize(("content", "settings"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout_changes_nothing(read, content, settings):
    series = read(content, **settings)
    assert series.columns.tolist() == ["a", "b", "c"]
    assert_array_equal(series, VALUES)


def test_unlabelled_and_numbered_nodes(read):
    assert_array_equal(read(BODY, nodes_in="columns"), VALUES)
    assert_array_equal(read(BODY, nodes_in="rows").T, VALUES)
    numbered = read("10,20,30\n" + BODY, header=True)
    assert numbered.columns.tolist() == ["10", "20", "30"]
    assert_array_equal(numbered, VALUES)
    assert len(read("10,20,30\n" + BODY, header=False, nodes_in="columns")) == 4


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (BODY, {}, "no node labels"),
        ("1,2,3\n" + BODY, {"nodes_in": "columns"}, "whole numbers 1, 2, 3"),
        ("17,4,9\n" + BODY, {"nodes_in": "columns"}, "whole numbers 17, 4, 9"),
        ("a;b\n1,234;2\n3;4,500\n", {}, "decimal"),
        ("a;b\n1;2\n3;4.500\n", {}, "decimal"),
        ("a;b\n1,5;2,5\n3;4.5\n", {}, "line 3.*decimal"),
        ("a,b,c\n", {}, "no rows of numbers"),
        ("a,b,c\nmV,s,kg\n" + BODY, {}, "line 2.*row of units"),
        ("a,b,c\n#DIV/0!,1.5,2\n" + BODY, {}, "line 2, column 'a'"),
        ("?,?,1.5\n" + BODY, {}, "line 1"),
        ("a,b,c\n" + BODY + "1,2\n", {}, "line 5: found 2 cells"),
        ("a,b,c\n" + BODY + "1,inf,2\n", {}, "line 5, column 'b'"),
        ("a,b,a\n" + BODY, {}, "2 columns named 'a'"),
        ("t,a\n" + "".join(f"{t},{t % 3}\n" for t in range(12)), {}, "like a clock"),
        ("t,a,b\n01/04/2020,1,2\n2020-04-02,1,2\n", {"time": "t"}, "line 2.*date_format"),
        ("id,t,a\na,1,1\na,1,2\n", {"id": "id", "time": "t"}, "lines 2 and 3"),
        ("id,t,a\na,1,1\na,,2\n", {"id": "id", "time": "t"}, "line 3.*no 't'"),
        ("id,t,item,x\na,1,sad,1\na,2,Sad,2\n", LONG, "also spelled"),
    ],
)
def test_doubtful_series_are_refused(read, content, settings, message):
    with pytest.raises(InputError, match=message):
        read(content, **settings)


def test_constant_and_empty_nodes_are_blanked_and_counted():
    series = pd.DataFrame(np.random.default_rng(1).normal(size=(20, 10))).add_prefix("r")
    series["r1"] = 0.1
    series.loc[:10, "r2"] = series.loc[15, "r3"] = series.loc[18] = np.nan
    kept = screen_series(series, 0.2, 10)
    assert not kept.reason
    assert kept.facts == {
        "time_points": 18,
        "incomplete_time_points": 1,
        "empty_nodes": "r1, r2",
        "copied_nodes": "",
    }
    assert np.flatnonzero(np.isnan(kept.values).all(axis=0)).tolist() == [1, 2]
    assert "constant or empty" in screen_series(series, 0.1, 10).reason
    assert "fewer than 19" in screen_series(series, 0.2, 19).reason
    assert "fewer than 10" in screen_series(series * np.nan, 0.2, 10).reason


def test_nodes_are_joined_by_label(tmp_path):
    layer = TimeseriesLayer(kind="timeseries", path=tmp_path / "{id}.csv", min_time_points=3)
    series = pd.DataFrame(np.arange(12.0).reshape(4, 3) % 5, columns=["r1", "r2", "r10"])
    series.to_csv(tmp_path / "a.csv", index=False)
    series[["r10", "r1", "r2"]].to_csv(tmp_path / "b.csv", index=False)
    series[["r1", "r2"]].to_csv(tmp_path / "c.csv", index=False)
    write_layer(tmp_path / "batch", layer.read(["b", "a"]), layer.screen)
    for values in open_batches([tmp_path / "batch"]).arrays.values():
        assert_array_equal(values, series)
    with pytest.raises(InputError, match="lacks 'r10'"):
        write_layer(tmp_path / "other", layer.read(["a", "c"]), layer.screen)


def test_an_edit_of_a_long_table_changes_one_fingerprint(tmp_path):
    layer = TimeseriesLayer(kind="timeseries", path=tmp_path / "long.csv", id="id")
    layer.path.write_text("id,x,y\na,1,2\nb,3,4\n")
    before = layer.holdings(Inventory())
    layer.path.write_text("id,x,y\nb,3,5\na,1,2\n")
    after = layer.holdings(Inventory())
    assert [before[person] == after[person] for person in "ab"] == [True, False]
