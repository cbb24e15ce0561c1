"""A cohort's part of the page. It never reads an individual's files."""

import io
from pathlib import Path

import pandas as pd

from cohortgraph.data.results import read_result
from cohortgraph.report.blocks import Image, Section
from cohortgraph.report.cohorts.notes import data_notes, grid_notes
from cohortgraph.report.cohorts.overlaps import overlap_notes
from cohortgraph.report.images import image, images
from cohortgraph.report.people import flow
from cohortgraph.study.features.graph import GraphFeatures
from cohortgraph.study.study import Study


def cohort_section(study: Study, name: str, results: Path) -> Section:
    cohort, folder = study.cohorts[name], results / "cohorts" / name
    notes, shown = data_notes(folder), list[Image]()
    drawn = {each.name for analysis in study.predictions for each in analysis.curve_sets}
    for features in study.features.values():
        unwritten = features.fitted and features not in study.write_fitted
        if not isinstance(features, GraphFeatures) or unwritten:
            continue
        if features.layer_name in cohort.layers:
            file = f"{features.name}{'.descriptive' * features.fitted}.tsv"
            summary = read_result(results / "features" / name / "summaries" / file)
            notes += grid_notes(features, summary)
            if features.grid and features.name not in drawn:
                shown.append(_curves(features, summary))
    notes += overlap_notes(study, name, results)
    for title, pictures in study.pictures.items():
        if pictures.cohort == name and pictures.network.has_common_nodes:
            shown += images(results / "pictures" / title / "figures")
    return Section((), notes, shown, [flow(read_result(folder / "individuals.tsv"))])


def _curves(features: GraphFeatures, summary: pd.DataFrame) -> Image:
    """Only a page with such a figure waits for matplotlib."""
    from cohortgraph.report.drawing.curves import curves
    from cohortgraph.report.drawing.picture import style

    shown = summary[summary["metric"].isin(features.written_metrics())].assign(group="everyone")
    with style():
        picture = curves(features.name, shown, features.sparsify.method, features.fitted)
        picture.write(svg := io.BytesIO(), "svg")
    return image(svg.getvalue(), picture.caption)
