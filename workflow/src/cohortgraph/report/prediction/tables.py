"""The page's tables about fitted models and their performance."""

from collections.abc import Iterator

import pandas as pd

from cohortgraph.features.labels import network_title
from cohortgraph.report.blocks import MOST_ROWS, Table
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import feature_name, number, p_text, title, with_interval

ROWS_A_CLASS = 8
GRAPH_FLAGS = {
    "no_edges": "some threshold leaves an empty graph",
    "too_few_edges": "there are too few edges for some density",
    "tie_cut": "some threshold falls between equally strong edges",
}
FEWEST_EVENTS_PER_VARIABLE = 10
TOO_MANY_VARIABLES = "Its coefficients are unstable; ridge regression or fewer would suit better."
TOO_MANY_COVARIATES = "It may be overfitted, like every model with these covariates; use fewer."


def all_measures(results: AnalysisResults) -> Table:
    table, facts = results["performance"], results.facts
    errors, measures = table["estimate"][table["measure"] == "rmse"], table["measure"].unique()
    scales = dict.fromkeys(
        ("rmse", "calibration_intercept") if len(errors) else (), errors.median()
    )
    rows = [
        [model, *(with_interval(row, scale=scales.get(row["measure"], 1)) for row in found.iloc)]
        for model, found in results.grouped("performance", "model").items()
    ]
    note = {
        "binary": "Sensitivity and the measures after it call a case from a probability of "
        f"{facts['cutoff']:.3g}.",
        "categorical": "Accuracy and the measures after it take the likeliest class.",
        "survival": f"All but concordance judge the risk of an event by time {facts['horizon']:g}.",
    }.get(facts["kind"], "")
    return Table(
        f"All measures in {results.cohort}, with 95% intervals",
        ["Model", *map(title, measures)],
        rows,
        f"The calibration slope should be 1 and its intercept 0. {note}",
        folded=True,
        source="performance.tsv",
    )


def subgroups(results: AnalysisResults) -> Table:
    rows = []
    for variable, found in results.grouped("subgroups", "variable").items():
        for level, scores in found[found["measure"] == results.measure].groupby(
            "level", sort=False
        ):
            cells = [with_interval(row) for _, row in scores.iterrows()]
            rows.append([f"{variable}: {level}", f"{scores['individuals'].iloc[0]:,}", *cells])
    return Table(
        f"{title(results.measure)} by site and subgroup in {results.cohort}",
        ["", "Individuals", *results.scores.index],
        rows,
        "The same predictions, judged within each group of 10 or more.",
        folded=len(rows) > 10,
        source="details/subgroups.tsv",
    )


def choices(results: AnalysisResults) -> Table:
    rows = []
    for model, chosen in results.by_model("choices").items():
        what = chosen.reindex(columns=["setting", "features", "member"]).astype(object).fillna("")
        for (setting, features, member), values in chosen["value"].groupby(
            [what[c] for c in what], sort=False
        ):
            low, middle, high = (
                f"{float(f'{v:.3g}'):,.12g}" for v in values.quantile([0, 0.5, 1], "lower")
            )
            found = (
                f"in {values.sum():.0f} of {len(values)} folds"
                if setting == "choice"
                else f"{middle} ({low} to {high})"
            )
            rows.append([model, " of ".join(filter(None, [setting, features, member])), found])
    header = ["Model", "Setting", "Median (range)"]
    return Table(
        "What was chosen in the training folds",
        header,
        rows,
        folded=True,
        source="details/choices.tsv",
    )


def _of_model(
    caption: str,
    header: list[str],
    rows: list[list[str]],
    every: pd.DataFrame,
    name: str,
    note: str = "",
) -> Table:
    return Table(caption, header, rows, note, True, f"details/{name}.tsv", len(every))


def coefficients(results: AnalysisResults) -> Iterator[Table]:
    kind = results.facts["kind"]
    scale = {"continuous": "outcome", "survival": "log hazard"}.get(kind, "log odds")
    against = " of each class against the first" * (kind == "categorical")
    for model, found in results.by_model("coefficients").items():
        rows = [
            [
                feature_name(row) + (f", for {row['class']}" if "class" in row else ""),
                with_interval(row, scale=10 * row["standard_error"]),
                p_text(row["p_value"]),
            ]
            for _, row in found.head(MOST_ROWS).iterrows()
        ]
        note = (
            f"The change in the {scale}{against} for one unit, fitted on everyone. A dash marks a "
            "term that the others determine. After a threshold or features were chosen, the "
            "intervals and p-values are too hopeful."
        )
        header = ["", "Estimate (95% interval)", "p"]
        yield _of_model(f"Coefficients of {model}", header, rows, found, "coefficients", note)


def selections(results: AnalysisResults) -> Iterator[Table]:
    for model, found in results.by_model("selection").items():
        rows = [
            [feature_name(row), f"{row['share']:.0%}"]
            for _, row in found.head(MOST_ROWS).iterrows()
        ]
        caption = f"How often {model} kept each feature"
        yield _of_model(caption, ["", "Training folds"], rows, found, "selection")


def kernels(results: AnalysisResults) -> Iterator[Table]:
    for model, every in results.by_model("kernels").items():
        found = every[every["weight"] > 0]
        rows = [
            [
                row["features"]
                + (f" at {row['threshold']:g}" if pd.notna(row.get("threshold")) else ""),
                number(row["weight"]),
            ]
            for _, row in found.nlargest(MOST_ROWS, "weight").iterrows()
        ]
        yield _of_model(f"The kernels of {model}", ["", "Weight"], rows, found, "kernels")


def support_notes(results: AnalysisResults) -> list[str]:
    """Where an unpenalised regression asks too much of the data."""
    unit = {"continuous": "individuals", "categorical": "members of the rarest class"}
    notes = []
    for model, found in results.by_model("events_per_variable").items():
        row = found.iloc[0]
        if row["variables"] and row["events_per_variable"] < FEWEST_EVENTS_PER_VARIABLE:
            notes.append(
                f"{model} has {row['variables']} variables for {row['events']} "
                f"{unit.get(results.facts['kind'], 'events')}: {row['events_per_variable']:.1f} "
                f"each, where {FEWEST_EVENTS_PER_VARIABLE} is the usual minimum. "
                + (TOO_MANY_COVARIATES if model == results.baselines[0] else TOO_MANY_VARIABLES)
            )
        if row["separated"]:
            notes.append(
                f"In {model}, some variables tell the outcome exactly for part of the sample, "
                "so their coefficients have no finite estimate."
            )
    return notes


def feature_notes(results: AnalysisResults) -> list[str]:
    """What was amiss in the features that the models saw, whether stored or fitted."""
    notes = []
    for name, rows in results.grouped("feature_checks", "features").items():
        for _, row in rows.drop_duplicates("metric").iterrows():
            if row["metric"] in GRAPH_FLAGS and row["highest_mean"] > 0:
                share = f"up to {row['highest_mean']:.1%} of the individuals"
                notes.append(f"In {name}, for {share}, {GRAPH_FLAGS[row['metric']]}.")
            elif row["missing"] >= 0.01:
                metric = row["metric"].replace("_", " ")
                notes.append(
                    f"In {name}, {row['missing']:.0%} of the values ({metric}) are missing and "
                    "were filled in."
                )
    return notes


def patient_networks(results: AnalysisResults) -> Iterator[Table]:
    for model, scores in results.by_model("network_scores").items():
        rows = [
            [
                network_title(row["network"], row["part"]),
                str(row["class"]),
                f"{row['score']}/{row['queries']}",
                f"{row['chosen']:.0%}",
                number(row["weight"], 0.5),
            ]
            for _, row in scores.groupby("class").head(ROWS_A_CLASS).iterrows()
        ]
        counts = scores.groupby("class", sort=False)["consistent"].agg(["sum", "size"])
        consistent = "; ".join(f"{own:,} for {name}" for name, own in counts["sum"].items())
        yield Table(
            f"The networks that {model} chose",
            ["", "Class", "Score", "Folds that chose it", "Mean weight"],
            rows,
            "The score is the number of queries that gave a network a weight, as reached in 70% "
            f"of the training folds. Chosen that often, of {counts['size'].max():,}: {consistent}. "
            "All are in `details/network_scores.tsv`.",
        )
    columns = {
        "networks": "Networks",
        "sets_dropped": "Sets left out",
        "variables_used": "Variables used",
        "variables": "Of",
        "constant": "Constant or empty",
        "lacking": "Individuals without it",
        "with_gaps": "With gaps",
        "missing_cells": "Missing cells",
    }
    checks = results["network_checks"]
    yield Table(
        "What the networks between patients were made from",
        ["", *columns.values()],
        [
            [row["network"], *(f"{row[column]:,}" for column in columns)]
            for _, row in checks.drop_duplicates(list(checks)[1:]).iterrows()
        ],
        "Whoever is without a network's data has no edge in it. A gap drops neither the variable "
        "nor the individual. Sets are left out for their size, or for too few measured genes.",
        folded=True,
    )
