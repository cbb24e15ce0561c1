"""Numbers and names as a reader meets them."""

import math
from collections.abc import Sequence

import pandas as pd

from cohortgraph.features.labels import DIRECTED
from cohortgraph.study.base import in_words

LEVEL = 0.05
MEASURE_NAMES = {
    "auc": "AUC",
    "r2": "R²",
    "rmse": "RMSE",
    "brier": "Brier score",
    "matthews": "Matthews correlation",
    "time_dependent_auc": "Time-dependent AUC",
    "degree_matched_auc": "AUC at like degree",
}
RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def title(name: str) -> str:
    """A measure, a metric or another of our own names, as a heading."""
    return MEASURE_NAMES.get(name, name.replace("_", " ").capitalize())


def feature_name(row: pd.Series) -> str:
    """A covariate, or a feature by what it measures, where, and at which threshold."""
    if pd.notna(row.get("covariate")):
        return str(row["covariate"])
    link = " → " if row["metric"].startswith(DIRECTED) else " – "
    place = link.join(str(row[end]) for end in ("node", "other") if pd.notna(row[end]))
    is_plain = row["metric"] == "value" or pd.notna(row["other"])
    words = [row["metric"].replace("_", " ")] * (not is_plain) + [place] * bool(place)
    at = f" at {row['threshold']:g}" if pd.notna(row["threshold"]) else ""
    return " of ".join(words) + at + (f" ({row['features']})" if pd.notna(row["features"]) else "")


def some(names: Sequence[str], plural: str, verb: tuple[str, str]) -> str:
    """A subject and its verb. More than two are counted, to keep a headline short.

    >>> some(["a"], "models", ("beats", "beat")), some(list("abc"), "models", ("beats", "beat"))
    ('a beats', '3 models beat')
    """
    subject = in_words(list(names)) if len(names) < 3 else f"{len(names)} {plural}"
    return f"{subject} {verb[len(names) > 1]}"


def count(value: float) -> str:
    return "–" if pd.isna(value) else f"{value:,.0f}"


def number(value: float, scale: float = 1, sign: str = "") -> str:
    """Two decimals for values of the order of one, and as many digits for other scales."""
    if math.isnan(value):
        return "–"
    decimals = max(0, 2 - math.floor(math.log10(scale))) if 0 < scale < math.inf else 2
    return f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def with_interval(row: pd.Series, column: str = "estimate", scale: float = 1) -> str:
    if math.isnan(row[column]):
        return "–"
    sign = "+" if column == "difference" else ""
    value, lower, upper = (number(row[name], scale, sign) for name in (column, "lower", "upper"))
    return f"{value} ({lower} to {upper})"


def p_text(value: float) -> str:
    digits, _, power = f"{value:.2g}".partition("e")
    exponent = f"×10{str(int(power)).translate(RAISED)}" if power else ""
    return "–" if math.isnan(value) else digits + exponent
