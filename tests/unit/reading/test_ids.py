"""Ids that two sources spell differently: the run stops, and the setting that it names works."""

import re

import pytest
import yaml
from cohortgraph.data.ids import IdMapping, refuse_near_matches
from cohortgraph.errors import InputError
from support import plan, run_steps

SPELLINGS = {
    "lost zeros": (["27018", "5"], ["0027018", "0000005"]),
    "padded table": (["007", "120"], ["7", "120"]),
    "prefix of files": (["01", "02"], ["sub-01", "sub-02"]),
    "prefix and zeros": (["sub-01", "sub-10"], ["1", "10"]),
    "aliquots": (["TCGA-OR-A5J1"], ["TCGA-OR-A5J1-01A-11D-A29I-10"]),
    "samples in the table": (["TCGA-02-0001-01"], ["TCGA-02-0001"]),
    "R's dots": (["TCGA-A1-A0SH"], ["TCGA.A1.A0SH.01A.11R"]),
    "R's X": (["001", "002"], ["X001", "X002"]),
    "floats": (["7", "12"], ["7.0", "12.0"]),
    "case": (["P01"], ["p01"]),
}


def remedy(message):
    side, written = re.search(r"give (.*) `ids: (.*)`", message).groups()
    return side, yaml.safe_load(written)


@pytest.mark.parametrize(("table", "layer"), SPELLINGS.values(), ids=SPELLINGS)
def test_the_named_setting_maps_the_ids(table, layer):
    sides = {"table": set(table), "layer": set(layer)}
    with pytest.raises(InputError, match="nearly match") as stop:
        refuse_near_matches(*sides.values(), *sides)
    side, settings = remedy(str(stop.value))
    sides[side] = set(IdMapping(**settings).of(sides[side], side).values())
    assert sides["table"] == sides["layer"]
    assert len(sides["table"]) == len(table)


def test_other_people_are_no_near_match():
    refuse_near_matches({"MB.1", "10", "a-1", "P1"}, {"MB.101", "100", "a-2", "P1", "P1_b"}, "", "")


def test_two_samples_of_one_patient():
    samples = ["TCGA-A-1-11A", "TCGA-A-1-01A", "TCGA-A-2-11A"]
    with pytest.raises(InputError, match="both 'TCGA-A-1-01A' and 'TCGA-A-1-11A'"):
        IdMapping(parts=3).of(samples, "")
    assert IdMapping("TCGA-*-*-01*", parts=3).of(samples, "") == {"TCGA-A-1-01A": "TCGA-A-1"}
    assert list(IdMapping(parts=3, several="first").of(samples, "")) == samples[1:]


SERIES = "a,b\n" + "".join(f"{time % 3},{time % 5}\n" for time in range(12))
LONG = "who,a,b\n" + "".join(f"sub-0{who},{row}\n" for who in "12" for row in SERIES.split()[1:])
LAYERS = {
    "rows": ({"kind": "table", "id": "who"}, "who,g\nsub-01,1\nsub-02,2\n"),
    "columns": ({"kind": "table", "individuals_in": "columns"}, "gene,sub-01,sub-02\ng,1,2\n"),
    "long": ({"kind": "timeseries", "id": "who"}, LONG),
    "edges": (
        {"kind": "connectome", "id": "who", "source": "s", "target": "t"},
        "who,s,t\nsub-01,a,b\nsub-02,a,b\n",
    ),
    "mutations": ({"kind": "mutations", "id": "who", "gene": "g"}, "who,g\nsub-01,A\nsub-02,B\n"),
    "series": ({"kind": "timeseries", "path": "{id}.csv"}, SERIES),
    "matrices": ({"kind": "connectome", "path": "{id}.csv"}, "a,b\n0,1\n1,0\n"),
}


@pytest.mark.parametrize(("layer", "content"), LAYERS.values(), ids=LAYERS)
def test_every_layer_maps_its_ids(tmp_path, layer, content):
    (tmp_path / "people.tsv").write_text("id\tage\n1\t30\n2\t40\n")
    for name in ["sub-01", "sub-02"] if "path" in layer else ["layer"]:
        (tmp_path / f"{name}.csv").write_text(content)
    layer = {"path": "layer.csv", **layer}
    cohort = {"individuals": {"path": "people.tsv", "id": "id"}, "layers": {"data": layer}}
    study = {"name": "s", "cohorts": {"c": cohort}}
    with pytest.raises(InputError, match="'1' and 'sub-01'"):
        plan(tmp_path, study)
    layer["ids"] = {"remove_prefix": "sub-", "digits": 1}
    people = run_steps(tmp_path, study)("cohorts/c/individuals.tsv")
    assert people.loc[people["included"], "id"].tolist() == ["1", "2"]
