"""The report: one page that works offline and names no individual."""

import importlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from cohortgraph.report.blocks import Image, Section, render
from cohortgraph.report.cohorts.section import cohort_section
from cohortgraph.report.images import images
from cohortgraph.report.methods import methods_text
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.timings import time_taken
from cohortgraph.study.study import Study

IMAGE_BYTES = 4_000_000  # shared equally among the sections that have figures


def sections(study: Study, results: Path) -> dict[str, Section]:
    """By analysis. Each kind writes its own in `<kind>/section.py`, which loads only if needed."""
    return {
        name: importlib.import_module(f"cohortgraph.report.{analysis.kind}.section").section(
            name, analysis, AnalysisResults(results / "analyses" / name)
        )
        for name, analysis in study.analyses.items()
    }


def findings_text(analyses: Mapping[str, Section]) -> str:
    """The page's first screen, for the console."""
    return "".join(
        "\n  ".join(filter(None, [f"{name}: {each.question}", each.headline, each.gist])) + "\n\n"
        for name, section in analyses.items()
        for each in section.findings
    )


def report_page(
    study: Study,
    analyses: Mapping[str, Section],
    results: Path,
    versions: dict[str, str],
    timings: pd.DataFrame,
) -> str:
    paragraphs, references = methods_text(study)
    cohorts = {name: cohort_section(study, name, results) for name in study.cohorts}
    sharing = len(analyses) + sum(bool(each.images) for each in cohorts.values())
    room, drawn = IMAGE_BYTES // max(sharing, 1), {}
    for name, section in analyses.items():
        folder = f"analyses/{name}/figures"
        drawn[name] = with_images(section, images(results / folder), room, folder)
    for name, section in cohorts.items():
        cohorts[name] = with_images(section, section.images, room, "pictures")
    return render(
        "report.html",
        name=study.name,
        truths={name: each.truth() for name, each in study.cohorts.items() if each.truth()},
        sections=drawn,
        cohorts=cohorts,
        paragraphs=paragraphs,
        references=references,
        versions=versions,
        time_taken=time_taken(timings),
    )


def with_images(section: Section, every: Iterable[Image], room: int, folder: str) -> Section:
    """The first figure, and as many of the next as there is room for, in bytes."""
    shown = list[Image]()
    for image in every:
        if (room := room - len(image.panels)) < 0 and shown:
            more = f"To keep this page small, further figures are only in `{folder}`."
            return replace(section, images=shown, notes=[*section.notes, more])
        shown.append(image)
    return replace(section, images=shown)
