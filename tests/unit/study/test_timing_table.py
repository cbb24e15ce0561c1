"""The frame of the timing table. Nothing here depends on a time."""

import importlib
from collections import Counter

import pytest
from benchmarks.frame import Case, Inputs, Peer, Timed, catalogue
from benchmarks.frame.command import measure
from benchmarks.frame.rows import Rows
from benchmarks.frame.table import MARKERS, findings, write_into

NUMBERS = Inputs(lambda count: list(range(count)), {"count": 3}, {"count": 3000})


def taking(seconds, function=sum):
    return lambda given: Timed(seconds, function(given))


@pytest.fixture
def cases():
    absent = Peer("absent", lambda given: importlib.import_module("no_such_peer"))
    return [
        Case("cg.broken", NUMBERS, lambda given: 1 / 0, Peer("plain", sum)),
        Case("cg.fast", NUMBERS, taking(0.002), Peer("plain", taking(0.01))),
        Case("cg.slow", NUMBERS, taking(4), Peer("plain", taking(2)), bound_by="Python"),
        Case("cg.wrong", NUMBERS, taking(1, max), Peer("plain", taking(2))),
        Case("cg.alone", NUMBERS, taking(1), absent),
    ]


def test_the_table_says_what_failed_was_skipped_or_is_slower(cases, tmp_path):
    measure(cases, ["small"], ["python"], Rows(tmp_path / "rows"))
    rows, page = Rows(tmp_path / "rows"), tmp_path / "page.md"
    failed, skipped, slower = findings(cases, rows).values()
    assert [line.partition(",")[0] for line in failed] == ["cg.broken", "cg.wrong"]
    assert skipped == ["cg.alone, small: no_such_peer is not installed"]
    assert slower == ["cg.slow: 0.50 / –, set by Python"]
    page.write_text(f"Above\n{MARKERS[0]}\nstale\n{MARKERS[1]}\nBelow")
    write_into(page, cases, rows)
    text = page.read_text(encoding="utf-8")
    assert "| `cg.fast` | 3 / 3,000 count | 2.0 ms / – | plain | 5.0 / – | yes |  |  |  |" in text
    assert "| 2.0 / – | **no** |" in text
    assert (text[:5], text[-5:], "stale" in text) == ("Above", "Below", False)


def test_resuming_keeps_what_was_measured(cases, tmp_path):
    fast, rows = cases[1], Rows(tmp_path / "rows")
    measure([fast], ["small"], ["python"], rows)
    fast.ours = taking(7)
    measure([fast], ["small", "large"], ["python"], rows, resume=True)
    assert [rows.of(fast.name, size, "python")["seconds"] for size in ("small", "large")] == [
        0.002,
        7,
    ]


def test_methods_of_one_name_are_told_apart():
    assert catalogue.required_names() >= {
        *("models.lasso", "select.lasso", "networks.tmfg", "sparsify.tmfg", "cg.tmfg"),
        *("features.mashup", "ranking.mashup", "subtypes.mashup", "graph.comorbidity"),
    }


def test_every_method_and_public_function_has_a_case():
    every = catalogue.load_cases()
    assert catalogue.without_a_case(every) == []
    assert [name for name, count in Counter(case.name for case in every).items() if count > 1] == []
