"""Put one individual's rows in the order of time, in runs, with a row of NaN for each gap."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.batches import node_order, require_same_nodes
from cohortgraph.data.reading.keyed import one_row_each
from cohortgraph.data.reading.suspects import CODES_BEYOND_RATINGS, refuse_likely_codes
from cohortgraph.data.reading.tables import Table
from cohortgraph.errors import InputError

CLOCK_ROWS = 10  # fewer may all rise by chance
LONG_STEP = 1.5  # times the usual one


@dataclass(frozen=True)
class Layout:
    """The columns of a table that say when, and what, was measured."""

    runs: Sequence[str] = ()
    day: str | None = None
    time: str | None = None
    variable: str | None = None
    value: str | None = None
    date_format: str | None = None
    max_step: float | None = None
    repeated: str = "refuse"
    nodes_chosen: bool = False  # the study lists them

    @property
    def columns(self) -> list[str]:
        return list(filter(None, [*self.runs, self.day, self.time, self.variable, self.value]))


@dataclass(frozen=True)
class Run:
    source: str
    nodes: pd.Index
    values: Floats  # time points by nodes
    after_gap: Array  # for each time point
    beside: Sequence[pd.DataFrame] = field(default_factory=list)  # confounds and flags, likewise
    censored: int = 0  # time points that another program had flagged


def places_in_file(lines: pd.Index) -> pd.Series:
    """By line, each row's place in time. Empty lines count, unless they follow every row."""
    numbers = lines.to_numpy()
    adjoin = (numbers[1:] - numbers[:-1] == 1).any()
    return pd.Series(numbers if adjoin else np.arange(len(lines)), lines, copy=False)


def arrange(
    table: Table, layout: Layout, places: pd.Series, beside: Sequence[pd.DataFrame] = ()
) -> list[Run]:
    """The runs in a table. `places` stands in for a time column; it and `beside` are by line."""
    lines, named = table.cells.index, set(layout.columns)
    nodes = [layout.value] if layout.value else [name for name in table.names if name not in named]
    numbers = table.matrix(nodes)
    if not (layout.nodes_chosen or layout.value):
        _refuse_clock(table.source, nodes, numbers)
    refuse_likely_codes(
        table.source, numbers, nodes, table.spelling.not_missing, CODES_BEYOND_RATINGS
    )
    steps = places if places.index.equals(lines) else places.reindex(lines)
    beside = [frame.reindex(lines) for frame in beside]
    if not named:
        times, after_gap = steps.to_numpy(), np.zeros(len(lines), bool)
        after_gap[1:] = times[1:] - times[:-1] > 1
        return [Run(table.source, table.cells.columns, numbers, after_gap, beside)]

    when = _when(table, layout, steps)
    keys = when.assign(**{layout.variable: table.text(layout.variable)} if layout.variable else {})
    by_line = pd.DataFrame(numbers, lines, pd.Index(nodes, object))
    values = one_row_each(table.source, keys, by_line, layout.repeated)
    values = (values[layout.value].unstack() if layout.variable else values).sort_index()
    beside = [
        one_row_each(table.source, when, frame, layout.repeated).reindex(values.index)
        for frame in beside
    ]
    changes = np.diff(values.index.to_frame().to_numpy(float), axis=0)
    after_gap = np.append(False, _breaks(changes, layout.max_step if layout.time else 1))
    starts = np.flatnonzero(changes[:, : len(layout.runs)].any(axis=1)) + 1
    numbers = values.to_numpy()
    return [
        Run(
            table.source,
            values.columns,
            numbers[rows],
            after_gap[rows],
            [frame.iloc[rows] for frame in beside],
        )
        for rows in np.split(np.arange(len(values)), starts)
    ]


def joined(runs: Sequence[Run]) -> pd.DataFrame:
    """Time points by nodes, with a row of NaN at each gap and between the runs."""
    first, parts = runs[0], []
    for run in runs:
        values = run.values
        if not run.nodes.equals(first.nodes):
            require_same_nodes(run.nodes.tolist(), run.source, first.nodes.tolist(), first.source)
            values = values[:, run.nodes.get_indexer(first.nodes)]
        gaps = run.after_gap[1:].nonzero()[0] + 1
        parts += np.split(values, gaps) if len(gaps) else [values]
    whole = parts[0]
    if len(parts) > 1:
        gap = np.full((1, whole.shape[1]), np.nan)
        whole = np.concatenate([each for part in parts for each in (gap, part)][1:])
    return pd.DataFrame(whole, columns=first.nodes.rename(None), copy=False)


def _when(table: Table, layout: Layout, places: pd.Series) -> pd.DataFrame:
    """By line, numbers that sort the rows: the runs, the day and, last, the time."""
    keys = {}
    for column in layout.runs:
        labels = table.text(column)
        order = node_order(labels.dropna().unique())
        keys[column] = labels.map({label: place for place, label in enumerate(order)}).astype(float)
    if layout.day:
        name = f"day of {layout.day}" if layout.day == layout.time else layout.day
        keys[name] = table.moments(layout.day, layout.date_format, unit="D") // 1
    if layout.time:
        return pd.DataFrame({**keys, layout.time: table.moments(layout.time, layout.date_format)})
    return pd.DataFrame({**keys, "place in the file": places})


def _breaks(changes: Floats, max_step: float | None) -> Array:
    """Which steps from row to row enter another run or day, or take too long."""
    apart, steps = np.count_nonzero(changes[:, :-1], axis=1) > 0, changes[:, -1]
    if apart.all():
        return apart
    if max_step is None:
        within = np.sort(steps[~apart])
        # On a regular schedule the shortest step recurs, even if most prompts were missed.
        regular = np.isclose(within, within[0], rtol=1e-3).sum() >= max(2, len(within) / 10)
        max_step = LONG_STEP * within[0 if regular else (len(within) - 1) // 2]
    return apart | (steps > max_step * (1 + 1e-6))


def _refuse_clock(source: str, nodes: Sequence[str], values: Floats) -> None:
    if len(values) >= CLOCK_ROWS:
        opens_rising = (values[1:CLOCK_ROWS] > values[: CLOCK_ROWS - 1]).all(axis=0)
        suspects = np.flatnonzero(opens_rising).tolist()
        for place in (each for each in suspects if (np.diff(values[:, each]) > 0).all()):
            raise InputError(
                f"{source}: the column {nodes[place]!r} rises on every row, like a clock. "
                "Name it under `time`, or list the nodes under `columns`."
            )
