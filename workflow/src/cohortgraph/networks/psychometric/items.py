"""Estimators that know their items by name, and the faults of a table that they explain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import InputError, listing, require
from cohortgraph.limits import require_memory
from cohortgraph.networks.base import Estimator, Network
from cohortgraph.networks.observations import (
    IS_A_MATRIX,
    among_all,
    labelled_like,
    numbers_of,
    require_pair,
    usable_part,
    without_loops,
)
from cohortgraph.networks.standardise import known_mean

T = TypeVar("T")
Fitter = Callable[[Floats], Network]  # from any rows of one table
LEAVE_OUT = "with the layer's `columns`"
FEWEST_CASES = 3
IDENTICAL = 1 - 1e-10  # a correlation
MATRICES_HELD = 8


class ItemEstimator:
    """Called on a table, it is an estimator like any other. `fit` also says how it went."""

    fits_constant_items: ClassVar[bool] = False

    def fit(self, values: Floats, items: Sequence[str]) -> Network:
        """Every item varies, unless it `fits_constant_items`. NaN is a missing answer."""
        raise NotImplementedError

    def usable(self, values: Floats) -> Array:
        """Which items vary in the rows that are used."""
        return usable_part(values)[1]

    def pinned(self, values: Floats, items: Sequence[str]) -> Self:
        """One that treats every resample's items as it does those of the whole table."""
        return self

    def typical(self, values: Floats) -> Floats:
        """For each item, a value that can stand in for a missing one."""
        return known_mean(values)

    def held(self, group: Floats) -> Estimator:
        """An estimator for tables that differ little from this one, which keeps its choices.

        Choosing anew would make a jump, where one person tips the balance.
        """
        usable, items = self.usable(group), names_of(group)
        method = self.pinned(group, items)
        if usable.sum() < 2:
            return method
        again = method.fit(group[:, usable], selected(items, usable)).again

        def estimate(values: Floats) -> Floats:
            if again is None or not self.usable(values)[usable].all():
                return method(values)
            return among_all(again(values[:, usable]), usable)

        return estimate

    def __call__(self, observations: Any) -> Any:
        weights = self._weights(numbers_of(observations), names_of(observations))
        return labelled_like(observations, weights)

    def _weights(self, values: Floats, items: list[str]) -> Floats:
        require_pair(values)
        _require_room(len(items))
        usable = self.usable(values)
        if usable.all():
            return self.fit(values, items).weights
        part, kept = values[:, usable], selected(items, usable)
        return without_loops(lambda: self.fit(part, kept).weights, usable)


@dataclass(frozen=True)
class _Plain(ItemEstimator):
    estimator: Estimator

    def fit(self, values: Floats, items: Sequence[str]) -> Network:
        complete = int((~np.isnan(values).any(axis=1)).sum())
        notes = dropped_rows(len(values), complete)
        return Network(np.asarray(self.estimator(values)), complete, notes=notes)


def same_as(build: Callable[..., ItemEstimator]) -> Callable[[T], T]:
    """Mark a function as the call of what `build` makes of the function's options."""

    def mark(function: T) -> T:
        vars(function)["build"] = build
        return function

    return mark


def as_object(estimator: Estimator) -> Estimator:
    """The `ItemEstimator` behind a marked function, with any options that are bound to it."""
    bound = partial(estimator)
    return bound.func.build(**bound.keywords) if hasattr(bound.func, "build") else estimator


def fitter(estimator: Estimator, table: Any) -> Fitter:
    """Check a cohort's table once, and give the function that fits it or any resample of it.

    Unlike the estimator itself, that function refuses an item that does not vary.
    """
    values, items = numbers_of(table), names_of(table)
    require_pair(values)
    _require_room(len(items))
    refuse_correlation_matrix(values)
    estimator = as_object(estimator)
    method = estimator if isinstance(estimator, ItemEstimator) else _Plain(estimator)
    require_varying(method, values, items)
    _refuse_copies(values, items)
    method = method.pinned(values, items)

    def fit(rows: Floats) -> Network:
        if not method.fits_constant_items:
            require_varying(method, rows, items)
        network = method.fit(rows, items)
        return replace(network, notes=(*_few_cases(network, len(items)), *network.notes))

    return fit


def names_of(table: Any) -> list[str]:
    """A data frame's labels, or the columns' positions from 1."""
    if isinstance(table, pd.DataFrame):
        return list(map(str, table.columns.tolist()))
    return [f"column {place + 1}" for place in range(np.atleast_2d(table).shape[1])]


def selected(items: Sequence[str], which: Array) -> list[str]:
    return list(compress(items, which))


def lower_medians(values: Floats) -> Floats:
    """Each item's median, which is an answer that someone gave; NaN if nobody answered."""
    return pd.DataFrame(values).quantile(0.5, interpolation="lower").to_numpy()


def dropped_rows(rows: int, complete: int) -> tuple[str, ...]:
    text = f"{rows - complete} of {rows} cases lack an answer, and were left out."
    return (text,) * (complete < rows)


def require_varying(method: ItemEstimator, values: Floats, items: Sequence[str]) -> None:
    try:
        usable = method.usable(values)
    except InputError:
        raise InputError(
            f"There are too few cases: of {len(values)}, under {FEWEST_CASES} have every answer. A "
            "useful network takes many more cases than items. Check any `where`, and leave out "
            f"items that few answered {LEAVE_OUT}."
        ) from None
    if not usable.all():
        raise InputError(
            f"The answers to {listing(selected(items, ~usable), 4)} are constant or missing in "
            f"the cases used, so they correlate with nothing. Leave such items out {LEAVE_OUT}."
        )


def refuse_correlation_matrix(values: Floats) -> None:
    """Also a covariance matrix, or one triangle of correlations, in any order of the rows."""
    if not FEWEST_CASES <= len(values) == values.shape[1]:
        return
    by_row, by_column = (sorted(np.sort(side.round(6)).tolist()) for side in (values, values.T))
    peaks = np.fmax.reduce(np.abs(values), axis=1, initial=0)
    peaks_at_one = np.isin(peaks, (0, 1)).all() and (values % 1 > 0).any()
    require(not (np.allclose(by_row, by_column) or peaks_at_one), IS_A_MATRIX)


def refuse_duplicates(correlation: Floats, items: Sequence[str]) -> None:
    perfect = np.abs(correlation) > IDENTICAL
    np.fill_diagonal(perfect, False)
    for first, second in np.argwhere(perfect)[:1] if perfect.any() else ():
        raise InputError(
            f"{items[first]!r} and {items[second]!r} correlate perfectly: one is a duplicate of "
            f"the other, perhaps reversed or rescaled, or there are too few cases to tell them "
            f"apart. Leave one out {LEAVE_OUT}."
        )


def _refuse_copies(values: Floats, items: Sequence[str]) -> None:
    refuse_duplicates(pd.DataFrame(values).corr(min_periods=FEWEST_CASES).to_numpy(), items)


def _few_cases(network: Network, items: int) -> tuple[str, ...]:
    pairs, cases = items * (items - 1) // 2, network.observations or 0
    text = (
        f"There are fewer cases ({cases:.0f}) than possible edges ({pairs}), so expect an unstable "
        "network. Fewer items or more cases would help."
    )
    return (text,) * (cases < pairs)


def _require_room(items: int) -> None:
    require_memory(
        MATRICES_HELD * 8 * items**2, f"A network of {items:,} nodes", f"Use fewer, {LEAVE_OUT}."
    )
