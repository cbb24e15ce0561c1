"""What the page says about subtypes."""

import numpy as np
import pandas as pd

from cohortgraph.report.blocks import Cell, Finding, Row, Section, Table, joined
from cohortgraph.report.people import FEWEST_TO_DESCRIBE, took_part
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.subtypes import tables
from cohortgraph.report.words import LEVEL, number, p_text
from cohortgraph.study.base import in_words
from cohortgraph.study.subtypes.analysis import Subtypes

STABLE, UNSTABLE = 0.75, 0.6  # mean Jaccard indices
ALIKE, DIFFERENT = 0.9, 0.6  # adjusted Rand indices


def section(name: str, analysis: Subtypes, results: AnalysisResults) -> Section:
    assigned = results["assigned_notes"]
    return Section(
        [_finding(analysis, results)],
        [
            *_notes(analysis, results),
            *results["notes"].get("note", []),
            *(f"In {row['assigned']}: {row['note']}" for row in assigned.iloc),
        ],
        tables=[
            *tables.outcome(analysis, results),
            tables.comparisons(results),
            *tables.known(results),
            *tables.assigned(results),
            tables.sensitivity(results),
            tables.numbers(results),
            tables.networks(results),
            *took_part(results),
        ],
    )


def _finding(analysis: Subtypes, results: AnalysisResults) -> Finding:
    groups = results["groups"]
    count, stable = (
        len(groups),
        sum(_stability(row).words == "stable" for _, row in groups.iterrows()),
    )
    every = "both" if count == 2 else "all"
    verdict = every if stable == count else f"only {stable}" if stable else "none"
    headline = (
        f"The patients were split into {count} subtypes, and {verdict} of them "
        f"{'are' if stable > 1 else 'is'} stable."
    )
    if stable and (results["separation"].get("p_value", np.zeros(1)) > LEVEL).all():
        headline += " But they may be mere slices of a continuum."
    if p_value := _decisive(results["tests"]):
        differs = "They differ" if p_value[0] < LEVEL else "They do not clearly differ"
        headline += f" {differs} in the outcome{p_value[1]}."
    outcomes = tables.outcome_by_subtype(results["outcomes"])
    rows: list[Row] = [
        [
            f"Subtype {row['subtype']:g}",
            f"{row['individuals']:,.0f}",
            _stability(row),
            "–" if pd.isna(row["reassigned"]) else f"{row['reassigned']:.0%}",
            *(cells.get(row["subtype"], "–") for cells in outcomes.values()),
        ]
        for _, row in groups.iterrows()
    ]
    against = f", against {analysis.outcome.label()}" if analysis.outcome else ""
    return Finding(
        f"Subtypes of {results.size:,} patients of {analysis.cohort} by {analysis.find.method}"
        + against,
        headline,
        joined([*_against_rivals(results), *_burden(results), *_cautions(results)]),
        Table(
            "",
            ["", "Patients", "Stability", "Reassigned when left out", *outcomes],
            rows,
            "Stability is the mean Jaccard index with the nearest group of each resample. "
            "Reassigned is the share put back into their subtype by resamples that left them out.",
        ),
    )


def _decisive(tests: pd.DataFrame) -> tuple[float, str] | None:
    """The p-value that decides, and the words for it."""
    for name in ("adjusted", "log_rank_permuted", "unadjusted") if len(tests) else ():
        for _, row in tests[tests["test"] == name].iterrows():
            given = (
                ", also given the covariates"
                if row["p_value"] < LEVEL
                else ", given the covariates"
            )
            how = "permuted log-rank " * (name == "log_rank_permuted")
            return row[
                "p_value"
            ], f"{given * (name == 'adjusted')} ({how}p = {p_text(row['p_value'])})"
    return None


def _stability(group: pd.Series) -> Cell:
    if group["individuals"] < FEWEST_TO_DESCRIBE:  # an outlier stays one
        return Cell("too small to judge", "", "worse")
    if (index := group["stability"]) >= STABLE:
        return Cell("stable", number(index), "better")
    return (
        Cell("doubtful", number(index))
        if index >= UNSTABLE
        else Cell("unstable", number(index), "worse")
    )


def _against_rivals(results: AnalysisResults) -> list[str]:
    table, sentences = results["comparisons"].set_index("method"), []
    own, rivals = table.iloc[0], table.iloc[1:]
    if len(rivals):
        alike = rivals.index[rivals["agreement"] >= ALIKE].tolist()
        sentences.append(
            f"Nearly the same groups come from {in_words(alike)}."
            if alike
            else "No simpler method gives the same groups; the nearest is "
            f"{rivals['agreement'].idxmax()} (agreement {number(rivals['agreement'].max())})."
        )
    if "p_value" in table:
        column = "adjusted_p_value" if pd.notna(own["adjusted_p_value"]) else "p_value"
        others = rivals[column][rivals["agreement"] < ALIKE]
        if len(better := others[others < np.fmin(own[column], LEVEL)]):
            sentences.append(
                f"The groups from {better.idxmin()} have a smaller p-value for the outcome "
                f"({p_text(better.min())}, the smallest of {len(rivals)} rivals)."
            )
    return sentences


def _cautions(results: AnalysisResults) -> list[str]:
    sentences, varied = [], results["sensitivity"]
    if len(varied) and (moved := (varied["agreement"] < DIFFERENT).sum()):
        sentences.append(
            f"With {moved} of {len(varied)} other settings, the groups are quite different."
        )
    numbers = results["numbers"]
    chosen = numbers.query("chosen")["number"].iloc[0]
    criterion = numbers.set_index("number")["criterion"].dropna()
    if (best := criterion.idxmax() if len(criterion) else chosen) < chosen:
        sentences.append(
            f"The eigenvalues favour {best} subtypes, but those split into stable, separate groups."
        )
    others = varied.get("number", pd.Series()).dropna()
    if (other := (~others.between(best, chosen)).sum()) > len(varied) / 2:
        sentences.append(f"{other} of {len(varied)} other settings prefer another number of them.")
    finer = numbers["number"][(numbers["number"] > chosen) & (numbers["stability"] >= ALIKE)]
    if len(finer):
        sentences.append(f"A finer split, into {finer.iloc[0]}, is stable too.")
    measured = results["measured"]
    if (
        len(measured)
        and (followed := measured["layer"][measured["p_value"] < LEVEL / len(measured)]).size
    ):
        sentences.append(
            f"The subtypes partly follow who has the layer {in_words(followed.tolist())}."
        )
    for cohort, tests in results.grouped("assigned_tests", "assigned").items():
        if p_value := _decisive(tests):
            differ = "differ" if p_value[0] < LEVEL else "do not clearly differ"
            sentences.append(f"Assigned in {cohort}, they {differ} in the outcome{p_value[1]}.")
    return [*sentences, _separation(results["separation"])]


def _burden(results: AnalysisResults) -> list[str]:
    if not len(table := results["burden"]):
        return []
    first, tested = table.iloc[0], len(results["tests"]) > 0
    verdict = "differs" if first["p_value"] < LEVEL else "does not clearly differ"
    return [
        f"The number of {first['genes']} genes {verdict} between the subtypes (medians from "
        f"{table['median'].min():g} to {table['median'].max():g}; Kruskal-Wallis p = "
        f"{p_text(first['p_value'])}){'; the adjusted test allows for it' * tested}."
    ]


def _separation(test: pd.DataFrame) -> str:
    if test.empty:
        return "Clustering always gives groups, and even a continuum can split stably."
    p_value = test["p_value"].iloc[0]
    return (
        f"The subtypes are {'not clearly ' * bool(p_value > LEVEL)}further apart than slices of "
        f"one normal cloud would be (p = {p_text(p_value)})."
    )


def _notes(analysis: Subtypes, results: AnalysisResults) -> list[str]:
    notes = []
    lacking = (results["sample"]["status"] == "no_data").sum()
    if lacking and len(analysis.layers) > 1 and not analysis.find.takes_missing_layers:
        notes.append(
            f"{lacking:,} patients lack a layer and were left out. The method `nemo` takes "
            "everyone who has at least one."
        )
    if unassigned := results["subtypes"]["subtype"].isna().sum():
        notes.append(f"{unassigned:,} patients fit no subtype.")
    asked = results["numbers"].query("chosen")["number"].iloc[0]
    if (found := len(results["groups"])) < asked:
        notes.append(f"{asked} subtypes were sought, but only {found} got any patients.")
    if len(tests := results["tests"]):
        if untested := results.size - unassigned - tests["individuals"].iloc[0]:
            notes.append(
                f"{untested:,} patients have a subtype but no outcome, and are in no test."
            )
    elif analysis.outcome:
        notes.append("Too few patients have both a subtype and an outcome for a test.")
    return notes
