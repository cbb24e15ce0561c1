"""A card's tables that place one individual among those whom the model learnt from."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cohortgraph.analyses.prediction.network_scores import class_names
from cohortgraph.report.blocks import Table
from cohortgraph.report.words import feature_name, number
from cohortgraph.study.saved import SavedModel

MOST_ROWS = 8


def context_tables(saved: SavedModel, context: Mapping[str, pd.DataFrame]) -> list[Table]:
    writers = {"neighbours": _neighbours, "networks": _networks, "variables": _variables}
    return [writers[name](saved, table) for name, table in context.items() if len(table)]


def _class(saved: SavedModel, table: pd.DataFrame) -> str:
    return class_names(saved.coded_outcome())[table["class"].iloc[0]]


def _neighbours(saved: SavedModel, table: pd.DataFrame) -> Table:
    shown, outcome = table.head(MOST_ROWS), saved.coded_outcome()
    y = np.array(shown["y"].tolist())
    if saved.outcome.kind in ("binary", "categorical"):
        observed = np.array(outcome.classes)[outcome.family.strata(y)][:, None].tolist()
    else:
        observed = [[f"{value:.4g}" for value in row] for row in y]
    return Table(
        "Nearest neighbours",
        ["Rank", *saved.outcome.columns, "Share of the links"],
        [
            [str(rank), *own, f"{share:.1%}"]
            for rank, (own, share) in enumerate(zip(observed, shown["share"], strict=True), 1)
        ],
        f"The strongest of {len(table):,} links in the model's weighted networks. These are other "
        "people's outcomes. Their ids are in a file beside this card, in the same order.",
    )


def _networks(saved: SavedModel, table: pd.DataFrame) -> Table:
    return Table(
        f"Where they differ from the class {_class(saved, table)}",
        ["Network", "Members who fit the class better"],
        [
            [row["name"], f"{row['share']:.0%} of {row['members']:,}"]
            for _, row in table.head(MOST_ROWS).iterrows()
        ],
        f"Fit is the mean similarity to the class's members, in each of its {len(table):,} "
        "networks, the poorest first. About 50% is typical; among many networks, some are near "
        "100% by chance.",
    )


def _variables(saved: SavedModel, table: pd.DataFrame) -> Table:
    rows = []
    for _, row in table.head(MOST_ROWS).iterrows():
        scale = max(abs(row["value"]), abs(row["mean"]))
        values = (number(row[column], scale) for column in ("value", "mean"))
        rows.append([feature_name(row), *values, number(row["deviations"], 10, "+")])
    return Table(
        f"Their least usual values for the class {_class(saved, table)}",
        ["", "Value", "Mean of the class", "Standard deviations away"],
        rows,
        f"Of the {len(table):,} variables behind those networks. The more variables, the further "
        "off the extremes lie by chance.",
    )
