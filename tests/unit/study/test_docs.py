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
from support import ROOT, run_steps, write_cohort

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config/README.md"]


def code_in(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_generated_files_are_current():
    for path, content in generated_files().items():
        assert (ROOT / path).read_text("utf-8") == content, "python -m cohortgraph.study.reference"
        assert "| None" not in content


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/**/*.yaml")), ids=lambda path: path.name)
def test_studies_are_valid_for_the_code_and_the_schema(path, monkeypatch):
    # A recipe's gene sets and rankings are not in the repository, so they have no checksum here.
    monkeypatch.setattr(Path, "is_file", lambda _: True)
    monkeypatch.setattr("cohortgraph.study.genes.files.checksum", lambda _: "absent")
    monkeypatch.setattr("cohortgraph.study.features.embeddings.find_spec", lambda _: True)
    study = yaml.safe_load(path.read_bytes())
    assert load_study(study, path.parent).analyses
    schema = jsonschema.Draft202012Validator(json.loads((ROOT / "config/schema.json").read_bytes()))
    assert schema.is_valid(study)
    assert not schema.is_valid(study | {"sed": 1})


def test_the_manuals_study_runs(tmp_path):
    write_cohort(tmp_path, 80)
    study = yaml.safe_load(code_in("config/README.md", "yaml")[0])
    quick = {"folds": 2, "repeats": 1, "inner_folds": 2}
    study["analyses"]["diagnosis"] |= {"models": list(study["models"]), "validation": quick}
    result = run_steps(tmp_path, study)
    assert result("analyses/diagnosis/performance.tsv")["model"].nunique() > 2


def test_the_readmes_python_runs():
    *lines, last = code_in("README.md", "python")[0].strip().split("\n")
    exec("\n".join(lines), names := {})
    assert eval(last, names).shape == (3, 2)


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_conda_environment_has_what_the_package_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    conda = yaml.safe_load((ROOT / "envs/cohortgraph.yaml").read_bytes())["dependencies"]
    conda += conda.pop()["pip"]
    needed = {each for each in project["dependencies"] if not each.startswith("snakemake")}
    assert needed <= {each.replace("-base", "") for each in conda}
