"""Figures along a grid of thresholds."""

from collections.abc import Iterator

import pandas as pd

from cohortgraph.report.drawing.curves import curves
from cohortgraph.report.drawing.marks import GUIDE, band, line
from cohortgraph.report.drawing.picture import Picture
from cohortgraph.report.palette import looks
from cohortgraph.report.prediction.performance import drawn
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import title

MOST_WEIGHT_FUNCTIONS = 6


def by_outcome(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    for name, rows in results.grouped("curves", "features").items():
        first = rows.iloc[0]
        yield curves(name, rows, first["sparsify"], bool(first["fitted_on_everyone"]), outcome)


def performance_by_threshold(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    lines = looks(["one threshold", *results.baselines], results.baselines)
    for name, rows in results.grouped("thresholds", "features").items():
        picture = Picture(
            f"thresholds-{name}",
            f"Held-out performance of a lightly penalised regression on the covariates and {name} "
            "at each single threshold, with 95% intervals. The peak is chosen in hindsight and so "
            "flatters; a model with `thresholds: best` gives the fair figure.",
        )
        grid = rows["threshold"]
        panel = picture.panel(
            "", f"{title(rows['sparsify'].iloc[0])} threshold", title(results.measure)
        )
        band(panel, grid, rows["lower"], rows["upper"])
        line(panel, grid, rows["estimate"], lines["one threshold"])
        for baseline in results.baselines:
            level = results.scores["estimate"][baseline]
            line(panel, [grid.min(), grid.max()], [level, level], lines[baseline])
        picture.key(lines)
        yield picture


def weight_functions(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    for model, rows in drawn(results, "weights")[0].items():
        labels = rows.reindex(columns=["features", "metric", "node", "class"])
        functions = list(rows.groupby([labels[c] for c in labels], sort=False, dropna=False))
        picture = Picture(
            f"weights-{model}",
            f"The weight that {model} gives each threshold, fitted on everyone, with a pointwise "
            "95% band. Where individuals hardly differ the weight means little, so each second "
            "panel multiplies it by the feature's standard deviation."
            + f" These are the first {MOST_WEIGHT_FUNCTIONS} of {len(functions):,}."
            * (len(functions) > MOST_WEIGHT_FUNCTIONS),
        )
        for (features, metric, *rest), own in functions[:MOST_WEIGHT_FUNCTIONS]:
            heading = f"{title(metric)} ({', '.join([features, *filter(pd.notna, rest)])})"
            for label, scale in (("Weight", 1), ("Weight × SD", own["sd"])):
                panel = picture.panel(heading, "Threshold", label, height=80)
                panel.axhline(0, **GUIDE)
                band(panel, own["threshold"], own["lower"] * scale, own["upper"] * scale)
                panel.plot(own["threshold"], own["weight"] * scale)
        yield picture
