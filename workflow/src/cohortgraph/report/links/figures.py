"""Figures of a links analysis. Each is for its first target."""

from collections.abc import Iterator

from cohortgraph.report.drawing.marks import forest, line, name_ticks, plain_numbers
from cohortgraph.report.drawing.picture import Picture
from cohortgraph.report.links.scores import CODES, RECALL, RIVALS, TARGETS, contest, first_target
from cohortgraph.report.palette import Look, looks
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.rivals import leading

FEWEST_LINKS = 20  # for a point of its own


def _looks(results: AnalysisResults, measure: str) -> tuple[dict[str, Look], str]:
    methods, note = leading(contest(results, measure).scores["estimate"], list(RIVALS))
    return looks(methods, list(RIVALS)), note


def _label(results: AnalysisResults, measure: str = "") -> str:
    at = f" at {measure.removeprefix(RECALL)}" * bool(measure)
    return f"Recall of {TARGETS[results['targets']['target'].iloc[0]]}{at}"


def recall(results: AnalysisResults, measure: str) -> Iterator[Picture]:
    picture = Picture(
        "recall",
        "Each method's recall with its 95% interval, and its paired differences from the "
        "baselines, whose intervals allow for the number of methods.",
    )
    found = contest(results, measure)
    scores = found.scores.sort_values("estimate", ascending=False, kind="stable")
    forest(picture, scores, _label(results, measure), None, list(RIVALS))
    for baseline, words in RIVALS.items():
        gains = found.against.xs(baseline, level="baseline").rename(
            columns={"difference": "estimate"}
        )
        forest(
            picture,
            gains.loc[scores.index.intersection(gains.index)],
            f"Gain over {words}",
            0,
            list(RIVALS),
        )
    yield picture


def recall_by_length(results: AnalysisResults, measure: str) -> Iterator[Picture]:
    table, (lines, note) = first_target(results, "performance"), _looks(results, measure)
    table = table[table["measure"].str.startswith(RECALL)]
    table = table.assign(top=table["measure"].str.removeprefix(RECALL).astype(int))
    picture = Picture(
        "recall_by_length",
        "Recall as the list grows. Common codes are ranked among the common ones, and rare codes "
        f"among the rare.{note}",
    )
    for codes, rows in table.groupby("codes", sort=False):
        panel = picture.panel(CODES[codes], "Length of the list", _label(results), height=120)
        for name, look in lines.items():
            own = rows[rows["method"] == name]
            line(panel, own["top"], own["estimate"], look)
        panel.set(
            xscale="log", xticks=rows["top"].unique(), ylim=(0, 1.05 * table["estimate"].max() or 1)
        )
        plain_numbers(panel.xaxis)
    picture.key(lines)
    yield picture


def recall_by_frequency(results: AnalysisResults, measure: str) -> Iterator[Picture]:
    table, (lines, note) = first_target(results, "by_frequency"), _looks(results, measure)
    table = table[table["links"] >= FEWEST_LINKS]
    recalls = table.pivot(index="lowest_share", columns="method", values="recall")
    if len(recalls) < 2:
        return
    picture = Picture(
        "recall_by_frequency",
        "Which links reach the top of the list of all codes, by how common their code is. Each "
        f"point has at least {FEWEST_LINKS} links. Popularity finds the common codes only.{note}",
    )
    panel = picture.panel("", "Patients with the code, from (%)", _label(results, measure))
    for name, look in lines.items():
        line(panel, range(len(recalls)), recalls[name], look)
    name_ticks(panel.xaxis, (f"{100 * share:g}" for share in recalls.index))
    picture.key(lines)
    yield picture


PAINTERS = (recall, recall_by_length, recall_by_frequency)
