"""Draw the figures and write the page."""

import json
import platform
from pathlib import Path
from typing import Any

import pandas as pd

from cohortgraph import __version__
from cohortgraph.data.results import write_table
from cohortgraph.data.timing import Timing
from cohortgraph.report.results import AnalysisResults
from cohortgraph.study.run.jobs import code_digest, library_versions, timing_of


def draw_figures(figures: Path, *, folder: Path, kind: str, outcome: str) -> None:
    from cohortgraph.report.figures import draw_analysis

    draw_analysis(AnalysisResults(folder), kind, outcome, figures)


def write_report(
    page: Path,
    provenance: Path,
    timings: Path,
    findings: Path,
    *,
    settings: dict[str, Any],
    results: Path,
    checksums: dict[str, str],
    jobs: dict[str, tuple[str, Path]],
) -> None:
    from cohortgraph.report.page import findings_text, report_page, sections
    from cohortgraph.study.study import load_study

    versions = {"cohortgraph": __version__, "python": platform.python_version()}
    versions |= library_versions()
    rows = [
        (name, about, taken.seconds, taken.memory_mb)
        for name, (about, arguments) in jobs.items()
        if (taken := Timing.read(timing_of(arguments)))
    ]
    table = pd.DataFrame(rows, columns=["job", "about", "seconds", "memory_mb"])
    write_table(timings, table)
    study = load_study(settings, Path())
    analyses = sections(study, results)
    page.write_text(report_page(study, analyses, results, versions, table), encoding="utf-8")
    findings.write_text(findings_text(analyses), encoding="utf-8")
    record = {
        "settings": settings,
        "versions": versions,
        "code": code_digest(),
        "inputs": checksums,
    }
    provenance.write_text(json.dumps(record, indent=1, ensure_ascii=False), encoding="utf-8")
