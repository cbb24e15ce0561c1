"""Figures of how well the models predict."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from cohortgraph.report.drawing.marks import GUIDE, cloud, forest, line, whiskers
from cohortgraph.report.drawing.picture import COLUMN, HALF, Picture
from cohortgraph.report.palette import PALE, RED, Look, look, looks
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.rivals import leading
from cohortgraph.report.words import title

CHANCE = {"auc": 0.5, "concordance": 0.5, "r2": 0.0}
MOST_CLASSES = 6
ACT_ON_EVERYONE: Look = {"color": PALE, "linewidth": 2}


def drawn(results: AnalysisResults, name: str) -> tuple[dict[str, pd.DataFrame], str]:
    """A table's rows for the models that lead in development, and a sentence if not all do."""
    models, note = leading(results.development.scores["estimate"], results.baselines)
    return {key: rows for key, rows in results.by_model(name).items() if key in models}, note


def _looks(results: AnalysisResults) -> dict[str, Look]:
    return looks(drawn(results, "performance")[0], results.baselines)


def _classes(table: pd.DataFrame) -> tuple[list[str], str]:
    """Those that are drawn, or one with no name; and a sentence if some are left out."""
    classes = table.get("class", pd.Series([""])).unique().tolist()
    note = f" These are the first {MOST_CLASSES} of {len(classes)} classes."
    return classes[:MOST_CLASSES], note * (len(classes) > MOST_CLASSES)


def _of_class(rows: pd.DataFrame, label: str) -> pd.DataFrame:
    return rows[rows["class"] == label] if label else rows


def _at_horizon(results: AnalysisResults) -> str:
    horizon = results.facts["horizon"]
    return f" The outcome is an event by time {horizon:g}." if pd.notna(horizon) else ""


def _forest(picture: Picture, rows: pd.DataFrame, measure: str, apart: tuple[str, ...]) -> Picture:
    panel = forest(picture, rows, title(measure), CHANCE[measure], apart)
    # One model that fails wildly must not squeeze the others into a dot.
    panel.set_xlim(left=max(panel.get_xlim()[0], min(-1, rows["lower"].median() - 0.1)))
    return picture


def intervals(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    caption = "Held-out performance with 95% intervals. The grey line marks no skill."
    scores = results.scores.sort_values("estimate", ascending=False, kind="stable")
    yield _forest(Picture("performance", caption), scores, results.measure, results.baselines)


def sensitivity(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    chosen = ("chosen in the inner loop",)
    for model, rows in drawn(results, "sensitivity")[0].items():
        picture = Picture(
            f"sensitivity-{model}",
            f"{model} under each value that was tried. The highest of these is chosen in hindsight "
            "and so flatters; the last row is the figure to report.",
        )
        rows = pd.concat([rows.set_index("variant"), results.scores.loc[[model]].set_axis(chosen)])
        yield _forest(picture, rows, results.measure, chosen)


def _by_class(
    results: AnalysisResults, name: str, caption: str, **columns: str
) -> tuple[Picture, list[tuple[Axes, pd.DataFrame]]]:
    """A line for each model through two columns, in a panel for each class, with its rows."""
    (models, few_models), (classes, few_classes) = drawn(results, name), _classes(results[name])
    picture = Picture(name, caption + _at_horizon(results) + few_models + few_classes)
    panels, lines = [], _looks(results)
    for label in classes:
        panel = picture.panel(label, *columns.values(), height=130 if label else 170)
        for model, rows in models.items():
            own = _of_class(rows, label)
            x, y = ([0] * (name == "roc") + own[column].tolist() for column in columns)
            line(panel, x, y, lines[model])
        panels.append((panel, own))
    return picture, panels


def roc_curves(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    if results["roc"].empty:
        return
    picture, panels = _by_class(
        results,
        "roc",
        "ROC curves of the held-out individuals, averaged over any folds.",
        false_positive_rate="1 − specificity",
        sensitivity="Sensitivity",
    )
    for panel, _ in panels:
        panel.plot([0, 1], [0, 1], **GUIDE)
    picture.key(_looks(results))
    yield picture


def decision_curves(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    if results["decision"].empty:
        return
    picture, panels = _by_class(
        results,
        "decision",
        "Decision curves. A model is worth using where it lies above acting on everyone, on "
        "nobody (zero), and on the covariates alone.",
        risk_threshold="Risk from which one would act",
        net_benefit="Net benefit",
    )
    top = results["decision"][["net_benefit", "treat_all"]].max().max()
    for panel, rows in panels:
        panel.axhline(0, **GUIDE)
        panel.plot(rows["risk_threshold"], rows["treat_all"], zorder=1, **ACT_ON_EVERYONE)
        panel.set_ylim(-0.15 * top, 1.1 * top)
    picture.key(_looks(results) | {"act on everyone": ACT_ON_EVERYONE})
    yield picture


def calibration(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    if results.facts["kind"] == "continuous":
        return
    models, few_models = drawn(results, "calibration")
    classes, few_classes = _classes(results["calibration"])
    picture = Picture(
        "calibration",
        "Calibration in groups of equal size, with 95% intervals. Probabilities that mean what "
        "they say lie on the grey line." + _at_horizon(results) + few_models + few_classes,
    )
    top = min(1.02, 1.05 * results["calibration"][["predicted", "upper"]].max().max())
    for model, rows in models.items():
        width = HALF if classes == [""] else COLUMN
        panel = picture.panel(model, "Predicted", "Observed share", width=width)
        panel.plot([0, top], [0, top], **GUIDE)
        for label, own_look in looks(classes).items():
            _calibration_curve(panel, _of_class(rows, label), own_look)
    if classes != [""]:
        picture.key(looks(classes), outcome)
    yield picture


def _calibration_curve(panel: Axes, points: pd.DataFrame, own_look: Look) -> None:
    whiskers(panel, points["predicted"], points, own_look["color"], upright=True)
    line(panel, points["predicted"], points["observed"], own_look | {"markersize": 2.5, "lw": 1})


def observed_against_predicted(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    if results.facts["kind"] != "continuous":
        return
    (models, few_models), curves = drawn(results, "predictions"), results.by_model("calibration")
    picture = Picture(
        "observed-predicted",
        f"Held-out predictions of {outcome} in the first repeat, darker where there are more. The "
        "marked line is the mean outcome in groups of equal size, with 95% intervals. It should "
        "follow the grey one." + few_models,
    )
    for model, rows in models.items():
        first = rows[rows["repeat"] == 1].dropna(subset="predicted")
        panel = picture.panel(model, "Predicted", "Observed", width=HALF)
        ends = first["observed"].min(), first["observed"].max()
        cloud(panel, first["predicted"], first["observed"], ends)
        panel.plot(ends, ends, **GUIDE)
        _calibration_curve(panel, curves[model], look(0) | {"color": RED})
    yield picture
