"""The report: one page that works offline and names no individual."""

import importlib
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from cohortgraph.data.results import read_result
from cohortgraph.report import cohorts, networks, people_tables
from cohortgraph.report.blocks import Block, Image, Notes, Section, render
from cohortgraph.report.methods import methods_text
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.timings import time_taken
from cohortgraph.study.analyses import Analysis
from cohortgraph.study.features.graph import GraphFeatures
from cohortgraph.study.study import Study


def report_page(
    study: Study, results: Path, versions: dict[str, str], timings: pd.DataFrame
) -> str:
    paragraphs, references = methods_text(study)
    return render(
        "report.html",
        name=study.name,
        truths={name: each.truth() for name, each in study.cohorts.items() if each.truth()},
        sections={name: _section(name, each, results) for name, each in study.analyses.items()},
        cohorts=[_cohort(study, name, results) for name in study.cohorts],
        paragraphs=paragraphs,
        references=references,
        versions=versions,
        time_taken=[time_taken(timings)],
    )


def _section(name: str, analysis: Analysis, results: Path) -> Section:
    """Each kind has its own, in `<kind>/section.py`, which only a study of that kind loads."""
    module = importlib.import_module(f"cohortgraph.report.{analysis.kind}.section")
    write: Callable[..., Section] = getattr(module, analysis.kind)
    return write(name, analysis, AnalysisResults(results / "analyses" / name))


def _cohort(study: Study, name: str, results: Path) -> list[Block]:
    cohort, folder = study.cohorts[name], results / "cohorts" / name
    notes = cohorts.data_notes(folder)
    figures: list[Block] = []
    drawn = {each.name for analysis in study.predictions for each in analysis.curve_sets}
    for features in study.features.values():
        unwritten = features.fitted and features not in study.write_fitted
        if not isinstance(features, GraphFeatures) or unwritten:
            continue
        if features.layer_name in cohort.layers:
            file = f"{features.name}{'.descriptive' * features.fitted}.tsv"
            summary = read_result(results / "features" / name / "summaries" / file)
            notes += cohorts.grid_notes(features, summary)
            if features.grid and features.name not in drawn:
                caption = (
                    f"The feature set {features.name}: the median, and the middle half shaded."
                    f"{' Descriptive: it was fitted on everyone.' * features.fitted}"
                )
                figures.append(Image(cohorts.curves_svg(features, summary), caption))
    notes += networks.overlap_notes(study, name, results)
    figures += networks.group_figures(study, name, results)
    flow = people_tables.flow(read_result(folder / "individuals.tsv"), f"The cohort {name}")
    return [flow, Notes(notes), *figures]
