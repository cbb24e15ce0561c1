"""Draw all figures of an analysis. Each kind lists its own, in `<kind>/figures.py`."""

import importlib
from pathlib import Path

from cohortgraph.report.drawing.picture import save_pictures
from cohortgraph.report.results import AnalysisResults


def draw_analysis(results: AnalysisResults, kind: str, outcome: str, folder: Path) -> None:
    painters = importlib.import_module(f"cohortgraph.report.{kind}.figures").PAINTERS
    save_pictures((each for paint in painters for each in paint(results, outcome)), folder)
