"""`cohortgraph recipes`, `init --recipe` and `manual`."""

import re

import pytest
from cohortgraph.cli import main
from cohortgraph.study import shipped
from cohortgraph.study.study_file import read_study_file


@pytest.mark.parametrize("name", shipped.recipes())
def test_a_copied_recipe_stays_within_its_folder(tmp_path, name):
    assert main(["init", str(tmp_path), "--recipe", name]) == 0
    study = read_study_file(tmp_path / "study.yaml")
    assert study["name"] == name
    assert "../" not in str(study)
    for cohort in study.get("cohorts", {}).values():
        assert "download" not in cohort or (tmp_path / cohort["download"]["manifest"]).is_file()


def test_every_recipe_is_listed_with_a_sentence(capsys):
    assert main(["recipes"]) == 0
    listed = dict(re.findall(r"(?m)^(\w+)  +([A-Z].*)", capsys.readouterr().out))
    assert listed.keys() == shipped.recipes().keys() >= {"first", "demo", "abide"}


def test_a_recipe_replaces_no_file(tmp_path, capsys):
    (own := tmp_path / "bfi.manifest.tsv").write_text("mine")
    assert main(["init", str(tmp_path), "--recipe", "bfi"]) == 1
    assert main(["init", str(tmp_path), "--recipe", "abid"]) == 1
    assert "Did you mean 'abide'?" in capsys.readouterr().err
    assert [*tmp_path.iterdir()] == [own]
    assert own.read_text() == "mine"


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("inputs", "\n## Missing values"),
        ("lioness", "by linear interpolation"),
        ("tangent", "methods/individual-networks"),
        ("horizon", "median time of the events"),
        ("leave_one_group_out", "| `folds` |"),
    ],
)
def test_the_manual_is_searched(capsys, word, expected):
    assert main(["manual", word]) == 0
    shown = capsys.readouterr().out
    assert expected in shown
    assert "| `batch_size` |" not in shown


def test_the_manual_names_the_nearest_word(capsys):
    assert main(["manual", "horizn"]) == 1
    assert "Did you mean 'horizon'?" in capsys.readouterr().err
