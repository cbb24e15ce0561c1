"""Censor flagged time points, regress out confounds and centre, one run at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.reading.grids import read_grid
from cohortgraph.data.reading.tables import Spelling, Table
from cohortgraph.data.series.timeline import Run, joined
from cohortgraph.data.transforms import TRANSFORMS
from cohortgraph.errors import InputError, listing

ROUNDING = 1e-11  # a residual this small beside the values is no signal


def read_beside(path: Path, series: Table, places: pd.Series) -> Table:
    """A file with a row for each time point of a series: the rows for those that it has."""
    table = read_grid(path, Spelling(), "columns", header=False)
    rows = (places - places.iloc[0]).to_numpy()
    if len(table.cells) == len(rows):
        rows = np.arange(len(rows))
    elif len(table.cells) != rows[-1] + 1:  # the series' empty lines may stand for time points
        raise InputError(
            f"{path} has {len(table.cells)} rows, but {series.source} has {len(rows)} time "
            "points. Give the series with all its volumes, or drop the same ones from both."
        )
    return replace(table, cells=table.cells.iloc[rows])


def apart_from_outliers(
    path: Path, series: Table, places: pd.Series
) -> tuple[Table, pd.Series, int]:
    """The series without the volumes that XCP-D flagged, its rows' places, and their count.

    Depending on its mode it has filled the flagged volumes in, or left them out.
    """
    flags = read_grid(path, Spelling(), "columns", header=False)
    column = "framewise_displacement" if len(flags.names) > 1 else flags.names[0]
    flagged = flags.numbers(column).to_numpy() != 0
    if len(places) == len(flagged):
        return series.blank(places.index[flagged]), places, int(flagged.sum())
    if len(places) != (~flagged).sum():
        raise InputError(
            f"{path} flags {flagged.sum()} of {len(flagged)} volumes, but {series.source} has "
            f"{len(places)}. Copy both again, or set `outliers: ignore`."
        )
    return series, pd.Series(np.flatnonzero(~flagged), places.index), int(flagged.sum())


@dataclass(frozen=True)
class Rule:
    """Which time points to censor: those `above` a limit, or else those that hold the `flag`."""

    above: float | None = None
    flag: int = 1
    before: int = 0
    after: int = 0

    def flagged(self, source: str, columns: pd.DataFrame, measured: Array) -> Array:
        _require_values(source, columns, measured, "censoring")
        values = columns.to_numpy(float)
        if self.above is None:
            for row, place in np.argwhere(~np.isin(values, [0, 1]) & ~np.isnan(values))[:1]:
                raise InputError(
                    f"{source}: flags are 0 or 1, but the column {columns.columns[place]!r} holds "
                    f"{values[row, place]:g}. Give the limit for it under `above`."
                )
        hit = (values == self.flag if self.above is None else values > self.above).any(axis=1)
        spread = np.convolve(hit, np.ones(self.before + self.after + 1)) if len(hit) else hit
        return spread[self.before : self.before + len(hit)] > 0


@dataclass(frozen=True)
class Cleaning:
    """A run has beside it the columns of each rule and then, if it `regresses`, its confounds."""

    rules: Sequence[Rule] = ()
    transform: str | None = None
    regresses: bool = False
    centres: bool = False

    def series(self, runs: Sequence[Run]) -> pd.DataFrame:
        """The cleaned runs as one series. Its `attrs` count what that took."""
        flagged = sum(run.censored for run in runs)
        if self == Cleaning() and not flagged:
            return joined(runs)
        cleaned, regressors = zip(*map(self._cleaned, runs), strict=True)
        series = joined(cleaned)
        lost = sum(_measured(run.values).sum() for run in runs) - _measured(series.to_numpy()).sum()
        series.attrs = {"censored_time_points": int(lost) + flagged, "regressors": sum(regressors)}
        return series

    def _cleaned(self, run: Run) -> tuple[Run, int]:
        values, measured = run.values.copy(), _measured(run.values)
        for rule, columns in zip(self.rules, run.beside, strict=False):
            values[rule.flagged(run.source, columns, measured)] = np.nan
        values = TRANSFORMS[self.transform](values.T, run.source).T
        confounds = np.empty((len(values), 0))
        if self.regresses:
            _require_values(run.source, run.beside[-1], _measured(values), "confound")
            confounds = run.beside[-1].bfill().to_numpy()
        if not (self.regresses or self.centres):
            return replace(run, values=values), 0
        values, regressors = residuals(values, confounds, keep_mean=not self.centres)
        return replace(run, values=values), regressors


def residuals(values: Floats, confounds: Floats, keep_mean: bool) -> tuple[Floats, int]:
    """What least squares on an intercept and the confounds leaves, and how many confounds count.

    Each node is fitted on the time points at which it has a value. With no more of them than
    regressors, nothing is left and it becomes missing.
    """
    left, most = np.full(values.shape, np.nan), 0
    known = ~np.isnan(values) & ~np.isnan(confounds).any(axis=1, keepdims=True)
    alike: dict[bytes, list[int]] = {}
    for node, rows in enumerate(known.T):
        alike.setdefault(rows.tobytes(), []).append(node)
    for nodes in alike.values():
        rows = known[:, nodes[0]]
        if rows.sum() < 2:
            continue
        cells = np.ix_(np.flatnonzero(rows), np.array(nodes))
        basis, signal = _basis(confounds[rows]), values[cells]
        if basis.shape[1] + 1 >= len(signal):
            continue
        rest = signal - signal.mean(axis=0)
        rest -= basis @ (basis.T @ rest)
        rest[:, np.abs(rest).max(axis=0) <= ROUNDING * np.abs(signal).max(axis=0)] = 0
        left[cells] = rest + signal.mean(axis=0) * keep_mean
        most = max(most, basis.shape[1])
    return left, most


def _basis(confounds: Floats) -> Floats:
    """Orthonormal columns that span the centred confounds, whatever their units."""
    varying = confounds[:, np.ptp(confounds, axis=0) > 0]
    scores = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    vectors, sizes, _ = np.linalg.svd(scores, full_matrices=False)
    return vectors[:, sizes > 1e-10 * sizes.max(initial=0)]


def _measured(values: Floats) -> Array:
    return (~np.isnan(values)).sum(axis=1) > 0


def _require_values(source: str, columns: pd.DataFrame, needed: Array, role: str) -> None:
    """Differences between volumes have no value at the first one. Any other gap is a fault."""
    absent = np.isnan(columns.to_numpy(float)) & needed[:, None]
    for row in np.flatnonzero(absent[1:].any(axis=1))[:1] + 1:
        raise InputError(
            f"{source}: time point {row + 1} of a run has no value in the {role} column "
            f"{listing(columns.columns[absent[row]], 3)}. Only a run's first may lack one. Fill "
            "it in, or choose other columns."
        )
