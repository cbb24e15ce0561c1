"""What the networks and groups of a `structure` analysis are called."""

import pandas as pd

from cohortgraph.report.results import AnalysisResults


def group_name(label: str) -> str:
    """A bare code would read as a number."""
    return f"group {label}" if label.isdigit() else label


def by_network(results: AnalysisResults, name: str) -> dict[str, pd.DataFrame]:
    """A table's rows for each network and group, under a title that names what varies."""
    table, every = results[name], results["networks"]
    if table.empty:
        return {}
    varying = [column for column in ("network", "group") if every[column].nunique() > 1]
    named = table.assign(group=table["group"].map(group_name))
    parts = named.groupby(varying or ["network"], sort=False)
    return {", ".join(key): rows for key, rows in parts}
