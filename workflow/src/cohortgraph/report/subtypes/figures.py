"""The network of patients, its heat map, survival, the number of subtypes, and their markers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle

from cohortgraph.report.drawing.genes import subnetworks
from cohortgraph.report.drawing.marks import (
    GUIDE,
    SHADES,
    band,
    bars,
    dot,
    dots,
    line,
    matrix,
    segments,
)
from cohortgraph.report.drawing.picture import Picture
from cohortgraph.report.drawing.text import SMALL
from cohortgraph.report.palette import GREY, PALE, Look, look
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import p_text

MOST_PATIENTS, MOST_LINKS = 1500, 2500
MOST_STEPS = 150  # of a survival curve
MOST_SHADED = 4  # the bands of more curves would hide each other
MARKERS_SHOWN = 24
MAPS = {
    "heat_map": ("Similarity", "The similarity of each two patients"),
    "consensus_map": ("Consensus", "The share of resamples that put two patients together"),
}
CRITERIA = {
    "criterion": "Criterion (higher is better)",
    "stability": "Agreement of resamples",
    "ambiguity": "Share of ambiguous pairs",
}


def _look(subtype: float) -> Look:
    return {"color": GREY, "marker": "P"} if pd.isna(subtype) else look(int(subtype) - 1)


def network(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    patients, edges = results["subtypes"].set_index("id"), results["network"]
    picture = Picture(
        "network",
        "The network of patients. Each is joined to their ten most similar others, and placed by "
        "springs that know nothing of the subtypes."
        + f" Of the {len(edges):,} links, an even sample is drawn." * (len(edges) > MOST_LINKS)
        + " Patients who would hide each other are drawn once." * (len(patients) > MOST_PATIENTS),
    )
    panel, key = picture.panel(height=230), {}
    edges = edges[:: len(edges) // (MOST_LINKS + 1) + 1]
    ends = np.stack([patients.loc[edges[end], ["x", "y"]] for end in ("id", "other")], axis=1)
    segments(panel, ends, color=PALE, linewidth=0.4 if len(edges) < 1000 else 0.2)
    size = np.clip(55 / len(patients) ** 0.5, 2, 5.5)
    for subtype, own in patients.groupby("subtype", dropna=False):
        mark = dot(_look(subtype)["color"], _look(subtype)["marker"], mew=0)
        share = max(1, -(-MOST_PATIENTS * len(own) // len(patients)))
        dots(panel, own["x"], own["y"], mark | {"markersize": size}, most=max(share, 10))
        key[f"{'No subtype' if pd.isna(subtype) else f'Subtype {subtype:g}'} ({len(own):,})"] = mark
    panel.set_axis_off()
    picture.key(key)
    yield picture


def heat_map(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    name = "heat_map" if len(results["heat_map"]) else "consensus_map"
    (label, words), cells, size = MAPS[name], results[name].to_numpy(), len(results["subtypes"])
    runs = f" A cell is the mean over runs of about {size / len(cells):.0f} patients."
    picture = Picture(
        name,
        f"{words}, by subtype and, within it, from the most typical to the least. The highest 3% "
        f"are all black.{runs * (len(cells) < size)}",
    )
    top = np.nanquantile(cells[cells > 0], 0.97)
    panel = matrix(
        picture, cells, [], "", label, cmap=SHADES, vmin=0, vmax=top, extent=(0, size, size, 0)
    )
    sizes = results["groups"].set_index("subtype")["individuals"]
    for (subtype, count), end in zip(sizes.items(), sizes.cumsum(), strict=True):
        corner, colour = (end - count, end - count), _look(subtype)["color"]
        panel.add_artist(Rectangle(corner, count, count, fill=False, color=colour, lw=1.4))
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_ticks(sizes.cumsum() - sizes / 2, sizes.index.astype(str))
        axis.set_label_text("Subtype")
    panel.tick_params("x", labelrotation=0)
    yield picture


def survival(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    if len(results["curves"]):
        yield _kaplan_meier(results["curves"], results["tests"], outcome)
    tests = results.grouped("assigned_tests", "assigned")
    for cohort, curves in results.grouped("assigned_curves", "assigned").items():
        yield _kaplan_meier(curves, tests[cohort], outcome, cohort)


def _kaplan_meier(
    curves: pd.DataFrame, tests: pd.DataFrame, outcome: str, cohort: str = ""
) -> Picture:
    """The numbers at risk are rows of the same panel, below zero."""
    groups, last = dict(list(curves.groupby("subtype"))), curves["time"].max()
    is_shaded, row = len(groups) <= MOST_SHADED, 0.075
    picture = Picture(
        "survival" + f"-{cohort}" * bool(cohort),
        f"Kaplan-Meier curves{f' of the patients assigned in {cohort}' * bool(cohort)}"
        f"{', with 95% intervals' * is_shaded}. Ticks mark censoring, and the numbered rows count "
        "those of each subtype still at risk.",
    )
    p_value, floor = tests.set_index("test")["p_value"]["log_rank"], -row * (len(groups) + 1.3)
    panel = picture.panel(
        f"Log-rank p = {p_text(p_value)}",
        outcome,
        "Share without an event",
        height=140 * (1 - floor),
    )
    panel.set(xlim=(-0.07 * last, 1.05 * last), ylim=(floor, 1.02))
    ticks = [tick for tick in panel.get_xticks() if 0 <= tick <= last]
    levels = -row * (np.arange(len(groups)) + 1.6)
    for level, (subtype, curve) in zip(levels, groups.items(), strict=True):
        colour = _look(subtype)["color"]
        steps = curve[~(curve["time"] * MOST_STEPS // last).duplicated(keep="last")]
        times, (alive, lower, upper) = (
            np.r_[0, steps["time"]],
            (np.r_[1, steps[c]] for c in ("survival", "lower", "upper")),
        )
        line(panel, times, alive, _look(subtype) | {"drawstyle": "steps-post", "marker": ""})
        if is_shaded:
            band(panel, times, lower, upper, colour, step="post")
        censored = curve[curve["censored"] > 0]
        dots(panel, censored["time"], censored["survival"], dot(colour, "|", 4, mew=0.7), most=60)
        for tick in ticks:
            count = next(iter(curve["at_risk"][curve["time"] >= tick]), 0)
            panel.text(tick, level, f"{count:,}", ha="center", va="center_baseline", size=SMALL)
    panel.set_xticks(ticks)
    panel.set_yticks(
        [1, 0.75, 0.5, 0.25, 0, *levels], ["1", "0.75", "0.5", "0.25", "0", *map(str, groups)]
    )
    panel.spines["left"].set_bounds(0, 1)
    picture.key({f"Subtype {each}": _look(each) | {"marker": ""} for each in groups})
    return picture


def number(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    if len(table := results["numbers"]) < 2:
        return
    picture = Picture("number", "The number of subtypes. The grey line marks the chosen one.")
    for column, heading in CRITERIA.items():
        if table[column].count():
            panel = picture.panel(heading, "Subtypes", height=70)
            panel.plot(table["number"], table[column], "o-", clip_on=False)
            panel.axvline(table["number"][table["chosen"]].iloc[0], **GUIDE)
            panel.set_xticks(table["number"])
            panel.set_ylim(min(table[column].min(), 0), 1.03 if column == "stability" else None)
    yield picture


def markers(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    for name, what in (("markers", "features"), ("pathways", "pathways")):
        if (table := results[name]).empty:
            continue
        picture = Picture(
            name,
            f"The {what} that best tell each subtype from the rest, by being higher (↑) or lower "
            "(↓) in it. The subtypes were made from these data, so this describes them and tests "
            "nothing.",
        )
        subtypes = table["subtype"].nunique()
        if subtypes == 2:  # what is lower in one is higher in the other
            table = table[table["auc"] >= 0.5]
        table = table.assign(apart=0.5 + (table["auc"] - 0.5).abs())
        for subtype, own in table.groupby("subtype"):
            own = own.nlargest(max(MARKERS_SHOWN // subtypes, 4), "apart")
            names = [
                f"{'↓↑'[row.auc > 0.5]} {row.feature} ({row.layer})" for row in own.itertuples()
            ]
            bars(picture, names, own["apart"], "AUC", f"Subtype {subtype}").set_xlim(0.5, 1)
        yield picture


def genes(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    if (nodes := results["subnetworks"]).empty:
        return
    often, edges = nodes["altered"] > nodes["altered_in_others"], results["subnetwork_edges"]
    roles = np.where(often, "altered more often", "high only through the network")
    yield subnetworks(
        "subnetworks",
        "The genes whose diffused values are highest in each subtype against the rest, with the "
        "interactome's edges among them. The subtypes were made from these values, so this "
        "describes them and tests nothing.",
        {
            f"Subtype {subtype}": (own, edges[edges["subtype"] == subtype])
            for subtype, own in nodes.assign(role=roles).groupby("subtype")
        },
    )


PAINTERS = (network, heat_map, survival, number, markers, genes)
