"""The manual and the generated files agree with the code."""

import json
import re
import tomllib
from pathlib import Path

import jsonschema
import pytest
import yaml
from cohortgraph.study.reference import generated_files
from cohortgraph.study.study import load_study
from pages import PAGES
from support import ROOT


def test_generated_files_are_current():
    for path, content in generated_files().items():
        assert (ROOT / path).read_text("utf-8") == content, "python -m cohortgraph.study.reference"
        assert "| None" not in content


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/**/*.yaml")), ids=lambda path: path.name)
def test_studies_are_valid_for_the_code_and_the_schema(path, monkeypatch):
    # A recipe's gene sets and rankings are not in the repository, so they have no checksum here.
    monkeypatch.setattr(Path, "is_file", lambda _: True)
    monkeypatch.setattr("cohortgraph.study.files.checksum", lambda _: "absent")
    monkeypatch.setattr("cohortgraph.study.features.embeddings.find_spec", lambda _: True)
    study = yaml.safe_load(path.read_bytes())
    assert load_study(study, path.parent).analyses
    schema = jsonschema.Draft202012Validator(json.loads((ROOT / "config/schema.json").read_bytes()))
    assert schema.is_valid(study)
    assert not schema.is_valid(study | {"sed": 1})


LINK = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)\)")


def anchors_of(page):
    titles = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8")))
    names = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
    return {*names, *(f"{name}-{count}" for name in names for count in range(1, names.count(name)))}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, anchor in set(LINK.findall(page.read_text("utf-8"))):
        assert (target := page.parent / (file or page.name)).exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_every_recipe_is_listed():
    listed = (ROOT / "config/README.md").read_text("utf-8")
    assert not [
        each for each in ROOT.glob("config/studies/*.yaml") if f"`{each.stem}`" not in listed
    ]


def test_the_conda_environment_has_what_the_package_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    conda = yaml.safe_load((ROOT / "envs/cohortgraph.yaml").read_bytes())["dependencies"]
    conda += conda.pop()["pip"]
    needed = {each for each in project["dependencies"] if not each.startswith("snakemake")}
    assert needed <= {each.replace("-base", "") for each in conda}
