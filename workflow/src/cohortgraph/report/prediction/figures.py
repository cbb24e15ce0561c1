"""The figures of a prediction, in the order in which the page shows them."""

from collections.abc import Iterator

from cohortgraph.report.drawing.picture import Picture
from cohortgraph.report.prediction import curves, importance, pathways, performance
from cohortgraph.report.results import AnalysisResults

FOR_EVERY_COHORT = (
    performance.intervals,
    performance.roc_curves,
    performance.observed_against_predicted,
    performance.calibration,
    performance.decision_curves,
)


def _external(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    for each in results.external():
        for picture in (picture for paint in FOR_EVERY_COHORT for picture in paint(each, outcome)):
            picture.name += f"-{each.cohort}"
            picture.caption = f"In the external cohort {each.cohort}. {picture.caption}"
            yield picture


PAINTERS = (
    *FOR_EVERY_COHORT,
    _external,
    performance.sensitivity,
    curves.by_outcome,
    curves.performance_by_threshold,
    curves.weight_functions,
    importance.importance,
    pathways.pathway_maps,
)
