"""Write result tables as TSV, and read them back."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cohortgraph.data.files import replacing

# What a spreadsheet would run, and what would be mistaken for its escaped form.
FORMULA = re.compile(r"(?![+-][\d.]+$)'*[=+\-@]")
TEXT = pd.StringDtype(na_value=float("nan"))  # "str", which pandas is slow to look up by name
TEXT_COLUMNS = (
    *("feature", "method", "assigned", "given"),
    *("id", "model", "baseline", "cohort", "features", "layer", "reason", "status", "variable"),
    *("level", "group", "node", "other", "setting", "note", "source", "same_as", "class"),
    *("member", "variant", "covariate", "within", "empty_nodes"),
    *("gene", "target", "role", "relation"),
    *("part", "genes"),
    *("partner", "about"),
    *("network", "community", "against", "against_node", "against_other"),
)


def write_table(path: Path, parts: pd.DataFrame | Iterable[pd.DataFrame]) -> None:
    """Write one table, or its parts in turn. A missing value is an empty cell."""
    with path.open("w", encoding="utf-8", newline="") as file:
        for place, part in enumerate([parts] if isinstance(parts, pd.DataFrame) else parts):
            cells = {name: _for_spreadsheets(values) for name, values in part.items()}
            header = place == 0 and _for_spreadsheets(pd.Series(list(cells), dtype=object)).tolist()
            pd.DataFrame(cells).to_csv(
                file, sep="\t", index=False, header=header, float_format="%.12g"
            )


def _for_spreadsheets(values: pd.Series) -> pd.Series:
    if values.dtype == bool:
        return values.map({True: "true", False: "false"})
    if pd.api.types.is_numeric_dtype(values):
        return values
    formulas = [each for each in values.unique() if isinstance(each, str) and FORMULA.match(each)]
    return (
        values.astype(object).replace({each: f"'{each}" for each in formulas})
        if formulas
        else values
    )


def replace_table(path: Path, table: pd.DataFrame) -> None:
    """Write a table outside the workflow: whole, or not at all."""
    with replacing(path) as new:
        write_table(new, table)


def read_result(path: Path, as_text: bool = False) -> pd.DataFrame:
    text = TEXT if as_text else dict.fromkeys(TEXT_COLUMNS, TEXT)
    table = pd.read_csv(path, sep="\t", dtype=text, keep_default_na=False, na_values="")
    for name, values in table.items():
        if values.dtype == TEXT and values.str.startswith("'").any():
            table[name] = values.str.replace(r"^'('*[=+\-@])", r"\1", regex=True)
    return table
