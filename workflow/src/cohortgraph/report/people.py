"""The page's tables about who took part. None of them lists an individual."""

import pandas as pd

from cohortgraph.report.blocks import Table
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import number

FEWEST_TO_DESCRIBE = 5  # the means of fewer would give away single individuals
STATUS_NAMES = {"included": "Included", "excluded": "Excluded", "no_data": "Without data"}


def flow(individuals: pd.DataFrame, caption: str = "") -> Table:
    """If nobody was left out, it is folded under its caption."""
    rows = [["In the table of individuals", f"{len(individuals):,}"]]
    for status, lead in (("no_data", "Not available"), ("excluded", "Excluded")):
        reasons = individuals["reason"][individuals["status"] == status].value_counts()
        rows += [[f"{lead}: {why}", f"{count:,}"] for why, count in reasons.items()]
    if "excluded" not in set(individuals["status"]):
        rows.append(["Excluded", "0"])
    is_whole = bool((individuals["status"] == "included").all())
    rows.append(["Included", f"{(individuals['status'] == 'included').sum():,}"])
    return Table(caption, ["", "Individuals"], rows, folded=bool(caption) and is_whole)


def _characteristics(results: AnalysisResults, caption: str) -> Table:
    table = results["characteristics"].fillna({"level": ""})
    sizes = table.groupby("status")["individuals"].first()
    statuses = [status for status in STATUS_NAMES if sizes.get(status, 0) >= FEWEST_TO_DESCRIBE]
    rows = []
    for (variable, level), found in table.groupby(["variable", "level"], sort=False):
        cells = {row["status"]: _characteristic(row) for _, row in found.iterrows()}
        label = f"{variable} = {level}" if level else f"{variable}, mean (SD)"
        rows.append([label, *(cells[status] for status in statuses)])
    header = ["", *(f"{STATUS_NAMES[status]} ({sizes[status]:,})" for status in statuses)]
    return Table(caption, header, rows, folded=True, source="details/characteristics.tsv")


def _characteristic(row: pd.Series) -> str:
    if row["level"]:
        return f"{row['count']:,} ({row['share']:.0%})"
    scale = row["sd"] if row["sd"] > 0 else 1
    return f"{number(row['mean'], scale)} ({number(row['sd'], scale)})"


def took_part(results: AnalysisResults) -> list[Table]:
    where = f" in {results.cohort}" * results.is_external
    return [
        flow(results["sample"], f"Who took part{where}"),
        *(
            [_characteristics(results, f"Who they are{where}")]
            if len(results["characteristics"])
            else []
        ),
    ]
