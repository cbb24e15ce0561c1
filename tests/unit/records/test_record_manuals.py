"""The settings on the pages about health records load, and cover the review's Table 1."""

import re

import pytest
import yaml
from cohortgraph.study.study import load_study
from support import ROOT

GRAPHS, NEURAL, LINKS = (
    (ROOT / f"docs/{name}.md").read_text("utf-8")
    for name in ("record-graphs", "neural-networks", "links")
)
TABLE_1 = (
    "Liu 2015; Khan 2019; Hossain 2020; Lu 2021; Choi 2017; Zhang 2017; Xu 2020; Yang 2022; "
    "Sun 2020; Wang 2020; Gao 2020; Lu and Uddin 2021; Li 2020; Zhu and Razavian 2021; Wang 2020; "
    "del Valle 2021; Wang 2020; Lu and Uddin 2022"
)


def rows(page):
    """The study and the settings, in each row that does not just point to another page."""
    found = re.findall(r"(?m)^\| (.*? \d{4})[^|]*\| (.*?) \|", page.split("Table 1\n")[-1])
    return [row for row in found if not row[1].startswith("[Neural")]


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr("cohortgraph.study.features.embeddings.find_spec", lambda _: True)
    (tmp_path / "disease_symptom.tsv").write_text("code\tsymptom\n428.0\toedema\n")
    shared = {
        "name": "manual",
        "cohorts": {"records": {"simulate_records": {}}},
        "networks": {"symptoms": {"method": "file", "path": "disease_symptom.tsv"}},
    }
    return lambda study: load_study(shared | study, tmp_path)


def test_the_examples_are_valid(load):
    examples = re.findall(r"(?s)```yaml\n(.*?)```", GRAPHS + LINKS)
    assert len([load(yaml.safe_load(each)) for each in examples]) == 3


def test_every_study_of_the_review_has_one_row():
    assert sorted(study for study, _ in rows(GRAPHS) + rows(NEURAL)) == sorted(TABLE_1.split("; "))


def test_the_settings_of_the_shallow_and_the_link_rows_load(load):
    features, analyses = {}, {}
    for _, text in rows(GRAPHS):
        given = [yaml.safe_load(each) for each in re.findall(r"`(.*?)`", text)]
        if not text.startswith("[Links]"):
            features |= {
                f"f{len(features) + n}": f | {"layer": "codes"} for n, f in enumerate(given)
            }
            continue
        analysis = {"kind": "links", "cohort": "records", "layer": "codes"}
        analysis |= given.pop(0) if "question" in given[0] else {}
        methods = {f"m{n}": each for n, each in enumerate(given)}
        analyses[f"a{len(analyses)}"] = analysis | {"methods": methods}
    study = load({"features": features, "analyses": analyses})
    assert (len(study.features), len(study.analyses)) == (5, 4)
