"""The manual's table of methods, its settings and its sources agree with the code."""

import re
from typing import get_args

import pytest
import yaml
from cohortgraph.study.citations import CITATIONS
from cohortgraph.study.reference import choices_in, classes_in, settings_entries
from cohortgraph.study.study import Study
from examples import registered
from support import ROOT

ENTRIES = list(settings_entries().whole())
PAGE = (ROOT / "docs/methods.md").read_text("utf-8")
ROWS = [line.split("|")[2:-1] for line in PAGE.split("|---|---|---|---|---|---|\n")[1].splitlines()]


def code_in(cell):
    return re.findall(r"`(.*?)`", cell)


def takes(settings, given):
    """Whether the class has these keys, with these among their choices, at any depth."""
    for key, value in given.items():
        if key not in settings.model_fields:
            return False
        annotation = settings.model_fields[key].annotation
        choices, nested = choices_in(annotation), list(classes_in(annotation))
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict) and nested and not any(takes(cls, each) for cls in nested):
                return False
            if isinstance(each, str) and choices and each not in choices:
                return False
    return True


def classes_for(under, setting):
    given = yaml.safe_load(setting)
    found = [each for each in ENTRIES if each.setting in under and takes(each.settings, given)]
    return {(each.settings, given.get("method")) for each in found}


def test_each_setting_and_each_test_exists():
    tests = {path.name for path in ROOT.glob("tests/**/test_*.py")}
    assert set(re.findall(r"test_\w+\.py", PAGE)) <= tests
    for method, under, settings, verification, test in ROWS:
        assert verification.strip(), method
        assert settings.strip() == "Not built" or (code_in(settings) and code_in(test)), method
        for setting in code_in(settings):
            assert classes_for(code_in(under), setting), f"{method}: {setting}"


@pytest.mark.parametrize(
    "setting",
    ["method: pearson", "threshold: best", "thresholds: bst", "select: {method: index, keep: 1}"],
)
def test_a_wrong_setting_would_be_found(setting):
    assert not classes_for(["models"], setting)


def test_every_registered_method_has_a_row():
    named = {
        found
        for _, under, settings, *_ in ROWS
        for setting in code_in(settings)
        for found in classes_for(code_in(under), setting)
    }
    lacking = [
        (settings.__name__, method)
        for settings in registered(Study)
        for method in get_args(settings.model_fields["method"].annotation)
        if (settings, method) not in named
    ]
    assert not lacking, "Give each a row in docs/methods.md."


def test_the_reference_has_every_setting_once_at_least():
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    rows = set(re.findall(r"(?m)^\| \[?`(\w+)`", page))
    for entry in ENTRIES[1:]:
        assert page.count(f"\n### {entry.heading}\n") == 1
        assert set(entry.settings.model_fields) - {"method", "kind", "question"} <= rows


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/methods/*.md")), ids=lambda page: page.stem)
def test_every_source_that_a_page_names_has_its_reference(page):
    text = " ".join(page.read_text("utf-8").split())
    cited = re.findall(r"([^\W\d]{2,})(?:'s| et al\.)? \(?((?:19|20)\d\d)[);]", text)
    assert len(cited) > 5
    for author, year in cited:
        assert any(
            re.match(rf"[^(]*\b{author}\b[^(]*\({year}\)", each) for each in CITATIONS.values()
        ), f"{author} {year}"
