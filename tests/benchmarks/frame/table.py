"""The measured rows as one Markdown table, with what went wrong or is slow below it."""

import importlib.metadata
import os
import platform
import re
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import psutil
from benchmarks.frame.case import SIZES
from benchmarks.frame.in_study import row_of

HEADER = (
    "Method",
    "Input",
    "Python",
    "Peer",
    "Times as fast",
    "Agree",
    "Study file",
    "`run`",
    "`predict` or `check`",
)
WAYS = ("python", "plan", "study", "run", "check", "predict")
SLOWER = "Slower than the peer"
BANDS = {"Under 0.5": 0, "0.5 to 1": 0.5, "1 to 2": 1, "2 to 10": 2, "10 or more": 10}
MARKERS = "<!-- The table begins. -->", "<!-- The table ends. -->"
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "snakemake")


def figure(number):
    """Two digits that count.

    >>> [figure(number) for number in (0.01234, 1, 9.97, 1234.5)]
    ['0.012', '1.0', '10', '1,200']
    """
    rounded = f"{number:.1e}"
    return f"{float(rounded):,.{max(1 - int(rounded.partition('e')[2]), 0)}f}"


def duration(seconds):
    return f"{figure(seconds * 1000)} ms" if seconds < 0.995 else f"{figure(seconds)} s"


def _ratio(cells):
    return cells["peer"] / cells["seconds"] if "peer" in cells else None


def _both(values, show=duration):
    shown = ["–" if value is None else show(value) for value in values]
    return " / ".join(shown) if set(shown) != {"–"} else ""


def _sizes(inputs):
    """Such as "50 / 400 nodes, 200 time points"."""
    return ", ".join(
        " / ".join(dict.fromkeys(f"{each[name]:,}" for each in (inputs.small, inputs.large)))
        + f" {name.replace('_', ' ')}"
        for name in inputs.small
    )


def _seconds(rows, name, *ways, sizes=SIZES):
    return [_both(rows.of(name, size, way).get("seconds") for size in sizes) for way in ways]


def _row(case, rows, note_of):
    cells = [rows.of(case.name, size, "python") for size in case.inputs.sizes]
    compared = [each for each in cells if "peer" in each]
    if callable(case.agree):
        agrees = "yes" if all("agrees" in each for each in compared) else "**no**"
    else:
        agrees = note_of(f"Not compared: {case.agree}")
    bound = f" {note_of(f'Our time is set by {case.bound_by}')}" if case.bound_by else ""
    return [
        f"`{case.name}`" if "." in case.name else case.name,
        _sizes(case.inputs),
        *_seconds(rows, case.name, "python", sizes=case.inputs.sizes),
        case.peer.name,
        _both(map(_ratio, cells), figure) + bound,
        agrees if compared else "",
        *_seconds(rows, case.name, "study", "run", "predict"),
    ]


def findings(cases, rows):
    """By heading, the rows that failed, lack their peer, or are slower than it."""
    found = {"Failed": [], "Without the peer": [], SLOWER: []}
    studies = dict.fromkeys(row_of(case.study[0]) for case in cases if case.study)
    for name, size, way in product([*(case.name for case in cases), *studies], SIZES, WAYS):
        cells = rows.of(name, size, way)
        if "failed" in cells:
            found["Failed"].append(f"{name}, {size}, {way}: {cells['failed']}")
        if "skipped" in cells:
            found["Without the peer"].append(f"{name}, {size}: {cells['skipped']}")
    for case in cases:
        ratios = [_ratio(rows.of(case.name, size, "python")) for size in case.inputs.sizes]
        if min(filter(None, ratios), default=1) < 1:
            cause = f", set by {case.bound_by}" * bool(case.bound_by)
            found[SLOWER].append(f"{case.name}: {_both(ratios, figure)}{cause}")
    return found


def tally(cases, rows):
    """How the ratios are spread, at each size."""
    lines = [["Times as fast as the peer", *BANDS], ["---"] * (1 + len(BANDS))]
    for size in SIZES:
        ratios = [*filter(None, (_ratio(rows.of(case.name, size, "python")) for case in cases))]
        counts = np.histogram(ratios, [*BANDS.values(), np.inf])[0]
        lines.append([f"Rows with a {size} input", *map(str, counts)])
    return _markdown(lines)


def _markdown(lines):
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def table(cases, rows, lists_slower=True):
    """The cases that share a study follow its row."""
    notes, lines, groups = {}, [HEADER, ["---"] * len(HEADER)], {}

    def note_of(text):
        return f"({notes.setdefault(text, len(notes) + 1)})"

    for case in cases:
        groups.setdefault(case.family, {}).setdefault(case.study and case.study[0], []).append(case)
    for family, studies in groups.items():
        lines.append([f"**{family.capitalize()}**", *[""] * (len(HEADER) - 1)])
        lines += [_row(case, rows, note_of) for case in studies.pop(None, [])]
        for shared, members in studies.items():
            whole = _seconds(rows, row_of(shared), "study", "run", "check")
            lines.append([f"*The {row_of(shared)}*", _sizes(shared), *[""] * 4, *whole])
            lines += [_row(case, rows, note_of) for case in members]
    parts = [_markdown(lines)]
    parts.append("\n".join(f"{number}. {text.rstrip('.')}." for text, number in notes.items()))
    for heading, listed in findings(cases, rows).items():
        if listed and (lists_slower or heading != SLOWER):
            parts.append(f"{heading}:\n\n" + "\n".join(f"- {each}" for each in listed))
    return "\n\n".join(filter(None, parts))


def hardware(cases):
    processor, versions = platform.machine(), []
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    peers = sorted({case.peer.name.split()[0].strip(",").lower() for case in cases})
    for name in dict.fromkeys([*LIBRARIES, *peers]):
        with suppress(importlib.metadata.PackageNotFoundError):
            versions.append(f"{name} {importlib.metadata.version(name)}")
    return (
        f"Measured on {os.cpu_count()} cores of {processor} with "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()} and Python "
        f"{platform.python_version()}: {', '.join(versions)}."
    )


def write_into(page, cases, rows):
    before, rest = page.read_text(encoding="utf-8").split(MARKERS[0])
    parts = hardware(cases), tally(cases, rows), table(cases, rows, lists_slower=False)
    inside = "\n\n".join([MARKERS[0], *parts, MARKERS[1]])
    page.write_text(before + inside + rest.split(MARKERS[1])[1], encoding="utf-8")
