"""Read one individual's time series, and decide whether it can be used."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.batches import Screened
from cohortgraph.data.reading.grids import holds_numbers, read_grid
from cohortgraph.data.reading.tables import Spelling, Table
from cohortgraph.errors import InputError


def read_series_file(
    path: Path,
    spelling: Spelling,
    nodes_in: str | None,
    header: bool | None,
    named: Sequence[str] = (),
) -> Table:
    """A file of one individual as a table of time points by nodes. Its shape never decides."""
    table = read_grid(path, spelling, nodes_in, header, () if nodes_in == "rows" else named)
    if table.names[0] == "":  # row names, as R and pandas write them
        if not nodes_in and not holds_numbers(table.text("").fillna("").tolist()):
            raise InputError(
                f"{path} labels both its rows and its columns. Say which are the nodes, "
                "with `nodes_in: columns` or `nodes_in: rows`."
            )
        table = table.but([""])
    return table


def screen_series(series: pd.DataFrame, most_empty: float, fewest_time_points: int) -> Screened:
    """Blank the nodes that are constant or mostly missing, and judge what is left.

    A time point counts only if every remaining node has a value there. Rows without any
    value are gaps. The series' `attrs` are passed on as facts.
    """
    values: Floats = series.to_numpy(copy=True)
    observed = ~np.isnan(values)
    measured = observed.any(axis=1)  # the other rows are gaps
    empty = 2 * observed.sum(axis=0) <= measured.sum()
    empty |= _constant(values)
    complete = measured & observed[:, ~empty].all(axis=1)
    if complete.sum() > 1:
        empty |= _constant(values[complete])
    values[:, empty] = np.nan
    reason = ""
    if complete.sum() < fewest_time_points:
        reason = f"fewer than {fewest_time_points} complete time points"
    elif complete.sum() - series.attrs.get("regressors", 0) < fewest_time_points:
        reason = f"fewer than {fewest_time_points} more time points than confounds"
    elif empty.mean() > most_empty or (~empty).sum() < min(2, len(empty)):
        reason = f"more than {most_empty:.0%} of the nodes are constant or empty"
    facts = {
        "time_points": int(complete.sum()),
        "incomplete_time_points": int((measured & ~complete).sum()),
        "empty_nodes": ", ".join(series.columns[empty]),
        "copied_nodes": ", ".join(series.columns[~empty][_copies(values[complete][:, ~empty])]),
        **series.attrs,
    }
    return Screened(values, reason, facts)


def _constant(values: Floats) -> np.ndarray:
    highest = np.fmax.reduce(values, initial=-np.inf)
    return ~(highest - np.fmin.reduce(values, initial=np.inf) > 1e-12 * np.abs(highest))


def _copies(values: Floats) -> np.ndarray:
    """The nodes whose series another node has too."""
    series = [column.tobytes() for column in values.T]
    counts = Counter(series)
    return np.array([len(values) > 1 and counts[each] > 1 for each in series], bool)
