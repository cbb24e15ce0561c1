"""The page's tables about subtypes."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from cohortgraph.report.blocks import Table
from cohortgraph.report.people import FEWEST_TO_DESCRIBE
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import count, number, p_text, with_interval
from cohortgraph.study.subtypes.analysis import Subtypes

TESTS = {
    "log_rank": "Log-rank",
    "log_rank_permuted": "Log-rank, by 9,999 permutations",
    "unadjusted": "Regression on the subtypes alone",
    "adjusted": "Regression given",
}
EFFECTS = {"survival": "Hazard ratio", "continuous": "Difference"}
FEWEST_EVENTS_PER_VARIABLE = 5
MOST_LEVELS = 20
AGREEMENT = (
    "Agreement is the adjusted Rand index with the subtypes above: 1 for the same groups, 0 for "
    "chance."
)


COLUMNS: dict[str, tuple[str, Callable[[float], str]]] = {
    "number": ("Best number", count),
    "individuals": ("Patients", count),
    "smallest": ("Smallest group", count),
    "agreement": ("Agreement", number),
    "stability": ("Stability", number),
    "p_value": ("p", p_text),
    "adjusted_p_value": ("Adjusted p", p_text),
}


def _partitions(
    caption: str, table: pd.DataFrame, label: str, note: str, folded: bool = True
) -> Table:
    shown = [name for name in COLUMNS if name != label and name in table and table[name].count()]
    rows = [
        [str(row[label]), *(COLUMNS[name][1](row[name]) for name in shown)]
        for _, row in table.iterrows()
    ]
    if "p_value" in shown:
        note += (
            " The p-values are likelihood ratio tests of the outcome. To pick the smallest would "
            "be a search that none of them allows for."
        )
    return Table(caption, ["", *(COLUMNS[name][0] for name in shown)], rows, note, folded)


def comparisons(results: AnalysisResults) -> Table:
    table = results["comparisons"]
    note = f"{AGREEMENT} Stability is a method's mean agreement with its own resamples."
    return _partitions(
        "Beside simpler methods",
        table[: len(table) * (len(table) > 1)],
        "method",
        note,
        folded=False,
    )


def sensitivity(results: AnalysisResults) -> Table:
    table = results["sensitivity"].drop(columns="individuals", errors="ignore")
    note = "One setting is changed at a time, and the number of subtypes is kept."
    return _partitions("With other settings", table, "setting", note)


def numbers(results: AnalysisResults) -> Table:
    table = results["numbers"].drop(columns="individuals")
    table["number"] = table["number"].astype(str) + np.where(table["chosen"], ", chosen", "")
    caption = "With other numbers of subtypes"
    return _partitions(caption, table[: len(table) * (len(table) > 1)], "number", AGREEMENT)


def networks(results: AnalysisResults) -> Table:
    names = {
        "variables": "Variables",
        "constant": "Constant",
        "lacking": "Patients without it",
        "with_gaps": "Patients with gaps",
        "missing_cells": "Missing cells",
    }
    table = results["networks"]
    rows = [[row["network"], *(count(row[name]) for name in names)] for _, row in table.iterrows()]
    note = "Nothing is filled in: two patients are compared on what both have."
    has_gaps = len(table) and table[["lacking", "with_gaps"]].any(axis=None)
    return Table(
        "What was compared", ["", *names.values()], rows, note * bool(has_gaps), folded=True
    )


def outcome_by_subtype(table: pd.DataFrame) -> dict[str, dict[int, str]]:
    """Columns of words, by their heading. Very small subtypes would give individuals away."""
    if table.empty:
        return {}
    table = table[table["individuals"] >= FEWEST_TO_DESCRIBE].set_index("subtype")
    if "events" in table:
        medians = table["median"].map(lambda time: f"{time:,.4g}", na_action="ignore")
        return {
            "Events": table["events"].map(count).to_dict(),
            "Median time": medians.astype(object).fillna("not reached").to_dict(),
        }
    if table["class"].isna().all():
        scale = table["sd"].max()
        words = [
            f"{number(a, scale)} ({number(b, scale)})" for a, b in table[["mean", "sd"]].values
        ]
        return {"Mean (SD)": dict(zip(table.index, words, strict=True))}
    by_class = table.groupby("class", sort=False)["mean"]
    return {name: shares.map("{:.0%}".format).to_dict() for name, shares in by_class}


def _tests(caption: str, table: pd.DataFrame) -> Table:
    rows = [
        [
            f"{TESTS[row['test']]} {row['given'] if pd.notna(row['given']) else ''}".strip(),
            count(row["individuals"]),
            number(row["statistic"]),
            count(row["freedom"]),
            p_text(row["p_value"]),
        ]
        for _, row in table.iterrows()
    ]
    return Table(caption, ["", "Patients", "Statistic", "Degrees of freedom", "p"], rows)


def outcome(analysis: Subtypes, results: AnalysisResults) -> Iterator[Table]:
    if not analysis.outcome or results["tests"].empty:
        return
    yield _tests("Do the subtypes differ in the outcome?", results["tests"])
    table, support = results["effects"].copy(), results["events_per_variable"].iloc[0]
    largest = np.inf
    if analysis.outcome.kind != "continuous":
        largest = 1
        ends = ["estimate", "lower", "upper"]
        bounded = table[ends].abs().max(axis="columns") < 20
        table[ends] = np.exp(table[ends].where(bounded))
    rows = [
        [
            row["covariate"] + (f" (for {row['class']})" if "class" in row else ""),
            with_interval(row, scale=min(10 * (row["upper"] - row["lower"]), largest)),
            p_text(row["p_value"] if pd.notna(row["estimate"]) else np.nan),
        ]
        for _, row in table.iterrows()
    ]
    note = f"Against subtype {table['reference'].iloc[0]}, all in one model."
    if table["estimate"].isna().any():
        note += " A dash marks what the data cannot bound, such as a group with no event."
    if support["events_per_variable"] < FEWEST_EVENTS_PER_VARIABLE:
        note += f" It rests on only {support['events_per_variable']:.1f} events a variable."
    effect = EFFECTS.get(analysis.outcome.kind, "Odds ratio")
    yield Table("By how much", ["", f"{effect} (95% interval)", "p"], rows, note)


def known(results: AnalysisResults) -> Iterator[Table]:
    crossed = results.grouped("crossed", "variable")
    for _, row in results["known"].iterrows():
        counts = crossed[row["variable"]].pivot(index="level", columns="subtype", values="count")
        # A rare label may be an id, or may point to one.
        shown = counts[counts.sum(axis="columns") >= FEWEST_TO_DESCRIBE].head(MOST_LEVELS)
        rows = [[str(level), *map(count, cells)] for level, cells in shown.iterrows()]
        if len(rest := counts.drop(shown.index)):
            rows.append([f"{len(rest):,} more", *map(count, rest.sum())])
        yield Table(
            f"Subtypes by {row['variable']}",
            ["", *(f"Subtype {subtype}" for subtype in counts.columns)],
            rows,
            f"Agreement {number(row['agreement'])}; chi-squared p = {p_text(row['p_value'])}.",
        )


def assigned(results: AnalysisResults) -> Iterator[Table]:
    tests, notes = (
        results.grouped(name, "assigned") for name in ("assigned_tests", "assignment_notes")
    )
    for cohort, groups in results.grouped("assigned_groups", "assigned").items():
        rows = [[f"Subtype {a}", count(b)] for a, b in groups[["subtype", "individuals"]].values]
        if cohort in notes:
            counts = notes[cohort].value_counts(["scored", "note"])
            rows += [
                [f"{'' if ok else 'Not assigned: '}{why}", count(n)]
                for (ok, why), n in counts.items()
            ]
        yield Table(f"Assigned in {cohort}", ["", "Patients"], rows)
        if cohort in tests:
            yield _tests(f"Do they differ in the outcome in {cohort}?", tests[cohort])
