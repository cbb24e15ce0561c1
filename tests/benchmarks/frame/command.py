"""Time methods through Python, the study file and the command line, and print one table."""

import argparse
import sys
import time
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path

from benchmarks.frame import catalogue
from benchmarks.frame.case import SIZES
from benchmarks.frame.in_python import time_in_python
from benchmarks.frame.in_study import row_of, time_study
from benchmarks.frame.rows import Rows
from benchmarks.frame.table import findings, table, write_into
from support import ROOT

WAYS = ("python", "study", "run")


def parser():
    top = argparse.ArgumentParser(prog="python tests/benchmarks", description=__doc__)
    add = top.add_argument
    add("names", nargs="*", help="families or methods: omics, pearson, 'links.*'; by default all")
    add("--size", nargs="+", choices=SIZES, default=SIZES)
    add("--through", nargs="*", choices=WAYS, default=WAYS, help="`run` adds `check` and `predict`")
    add("--resume", action="store_true", help="time only what has no row yet, or has failed")
    add("--rows", type=Path, default=ROOT / "results/benchmarks.jsonl", help="where rows are kept")
    add("--write", action="store_true", help="put all kept rows into docs/performance.md")
    add("--missing", action="store_true", help="only list the names that have no case")
    return top


def chosen(names):
    if set(names) <= catalogue.families():
        return catalogue.load_cases(names)
    return [
        case
        for case in catalogue.load_cases()
        if any(
            fnmatchcase(label, name)
            for label in (case.family, case.name, case.name.partition(".")[2], *case.covers)
            for name in names
        )
    ]


def measure(cases, sizes, ways, rows, resume=False):
    def is_due(case, size, way):
        is_done = resume and rows.has(case.name, size, way)
        return way in ways and size in case.inputs.sizes and not is_done

    for case in cases:
        for done, size in enumerate(size for size in sizes if is_due(case, size, "python")):
            with noted(f"{case.name}, {size}"):
                time_in_python(case, size, rows, is_warm=done > 0)
    for shared in dict.fromkeys(case.study[0] for case in cases if case.study):
        members = [case for case in cases if case.study and case.study[0] is shared]
        for size in sizes:
            if due := [way for way in WAYS[1:] if any(is_due(c, size, way) for c in members)]:
                with noted(f"{row_of(shared)}, {size}"), rows.filling(row_of(shared), size, "plan"):
                    time_study(shared, members, size, due, rows)


@contextmanager
def noted(what):
    start = time.perf_counter()
    yield
    print(f"{time.perf_counter() - start:6.1f} s  {what}", file=sys.stderr, flush=True)


def main(arguments=None):
    options = parser().parse_args(arguments)
    if options.missing:
        print(*catalogue.without_a_case(catalogue.load_cases()), sep="\n")
        return 0
    cases, rows = chosen(options.names), Rows(options.rows)
    if not cases:
        parser().error(f"No case has such a name. The families: {sorted(catalogue.families())}")
    for family, members in groupby(cases, lambda case: case.family):
        with noted(f"in all for {family}"):
            measure(list(members), options.size, options.through, rows, options.resume)
    print(table(cases, rows))
    if options.write:
        write_into(ROOT / "docs/performance.md", catalogue.load_cases(), rows)
    return int(bool(findings(cases, rows)["Failed"]))
