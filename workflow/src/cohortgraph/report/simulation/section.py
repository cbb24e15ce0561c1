"""What the page says of a simulation, by its question."""

from collections.abc import Callable

from cohortgraph.report.blocks import Section
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.simulation import recovery, thresholds
from cohortgraph.study.simulation.analysis import Simulation

QUESTIONS: dict[str, Callable[..., Section]] = {
    "thresholds": thresholds.section,
    "recovery": recovery.section,
}


def section(name: str, analysis: Simulation, results: AnalysisResults) -> Section:
    return QUESTIONS[analysis.question](analysis, results)
