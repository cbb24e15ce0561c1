"""What an estimator gets to see of a table of observations by variables, and what it refuses."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import partial, wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import InputError, listing, require, suggestion
from cohortgraph.limits import require_room_for_network
from cohortgraph.networks.base import Estimator
from cohortgraph.networks.standardise import clearly_varies

T = TypeVar("T")
MOST_OWN_NODES = 10_000  # time points or segments; the network is a dense matrix
BY_WHERE = "with the `where` of the cohort's `individuals`"
TOO_FEW = f"Exclude such individuals with the layer's `min_time_points`, or {BY_WHERE}."
IS_A_MATRIX = (
    "The table is square, and seems to be a correlation or covariance matrix, and not observations "
    "by variables. Give a table with a row for each observation. If the matrix is all that you "
    "have, use `cg.ebic_glasso(matrix, n=...)` or `cg.tmfg(matrix)` in Python; intervals and tests "
    "need the observations."
)


def usable_part(observations: Floats) -> tuple[Floats, Array]:
    """The complete rows of the variables that vary, and which variables those are."""
    part, varies = observations, np.ones(observations.shape[1], bool)
    if np.isnan(observations).any():
        varies = _varies(observations)
        part = observations[complete_rows(observations)][:, varies]
    if len(part) < 3:
        raise InputError(
            f"A network needs at least 3 complete observations, but got {len(part)}. {TOO_FEW}"
        )
    still = clearly_varies(part)
    varies[varies] = still
    return part if still.all() else part[:, still], varies


def complete_rows(observations: Floats) -> Array:
    """Which rows have a value for every variable that varies. The others are gaps."""
    if (gaps := np.isnan(observations)).any():
        return np.count_nonzero(gaps & _varies(observations), axis=1) == 0
    return np.ones(len(observations), bool)


def stretches(values: Floats, complete: Array) -> list[Floats]:
    """The runs of rows between gaps.

    >>> stretches(np.arange(5), np.array([True, True, False, False, True]))
    [array([0, 1]), array([4])]
    """
    ends = np.flatnonzero(np.diff(complete, prepend=False, append=False))
    return [values[start:stop] for start, stop in ends.reshape(-1, 2)]


def among_all(network: Floats, usable: Array) -> Floats:
    """A network of the usable nodes, with missing edges for the others."""
    if usable.all():
        return network
    whole = np.full((len(usable), len(usable)), np.nan)
    whole[np.ix_(usable, usable)] = network
    return whole


def require_pair(observations: Floats) -> None:
    require(
        observations.shape[1] > 1,
        "A network between variables needs at least 2, but there is only one. Give more `columns`, "
        "or use `visibility_graph` or `segment_warping`, which take one series.",
    )


def require_same_columns(group: Sequence[Any], new: Sequence[Any] | None) -> None:
    tables = [*group, *(() if new is None else new)]
    require(
        len({tuple(pd.DataFrame(each).columns) for each in tables}) == 1 and len(group),
        "Give a group of tables that all have the same columns in the same order.",
    )


def require_known(labels: Iterable[str], variables: Sequence[str], argument: str) -> None:
    if unknown := sorted(set(labels) - set(variables)):
        raise InputError(
            f"`{argument}` names {listing(unknown, 4)}, which the table lacks. Correct or remove "
            f"them. {suggestion(unknown[0], variables)}"
        )


def refuse_empty(network: Floats, allow_empty: bool, remedy: str) -> Floats:
    """A penalty or a threshold may leave no edge. That is a result only if the user has said so."""
    require(
        allow_empty or network.any(),
        f"No edge is left. {remedy}, or accept such networks with `allow_empty: true`.",
    )
    return network


def not_for_single_samples(reason: str) -> Callable[[T], T]:
    """Mark an estimator that LIONESS and perturbation must refuse."""

    def mark(function: T) -> T:
        vars(function)["single_sample_objection"] = reason
        return function

    return mark


def in_time_order(function: T) -> T:
    return not_for_single_samples("needs time order, which individuals do not have")(function)


def single_sample_objection(function: Estimator) -> str | None:
    while isinstance(function, partial):
        function = function.func
    if not (reason := getattr(function, "single_sample_objection", None)):
        return None
    return f"`{function.__name__}` {reason}. Use an estimator such as `pearson` or `spearman`."


def numbers_of(observations: Any) -> Floats:
    try:
        if isinstance(observations, pd.DataFrame):
            observations = observations.to_numpy(float, na_value=np.nan)
        values = np.asarray(observations, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The table must hold numbers only, but: {error}.") from None
    if values.ndim != 2 or not values.size or np.isinf(values).any():
        raise InputError("Give finite values as a table of observations by variables.")
    require_room_for_network(values.shape[1])
    if 2 < len(values) == values.shape[1] and (values % 1 > 0).any():
        require(not np.allclose(values, values.T, equal_nan=True), IS_A_MATRIX)
    return values


def labelled_like(table: Any, network: Floats) -> Any:
    if isinstance(table, pd.DataFrame):
        return pd.DataFrame(network, table.columns, table.columns, copy=False)
    return network


def labelled(function: Callable[..., Floats]) -> Callable[..., Any]:
    """Let an estimator take any table of numbers, and keep the labels of a data frame."""

    @wraps(function)
    def estimate(observations: Any, *arguments: Any, **options: Any) -> Any:
        network = function(numbers_of(observations), *arguments, **options)
        return labelled_like(observations, network)

    # `help` should show what the caller gives, and not what the function inside gets.
    (outer, *_), (_, *rest) = (
        inspect.signature(each, follow_wrapped=each is function).parameters.values()
        for each in (estimate, function)
    )
    vars(estimate)["__signature__"] = inspect.Signature([outer, *rest])
    return estimate


def estimator(function: Callable[..., Floats]) -> Callable[..., Any]:
    """Let an estimator see only usable data. Other nodes get missing edges; labels are kept."""

    @wraps(function)
    def estimate(values: Floats, *arguments: Any, **options: Any) -> Floats:
        require_pair(values)
        part, usable = usable_part(values)
        return without_loops(lambda: function(part, *arguments, **options), usable)

    return labelled(estimate)


def series_estimator(function: Callable[..., Floats]) -> Callable[..., Any]:
    """Like `estimator`, for one that needs time order: it sees the stretches between gaps."""

    @wraps(function)
    def estimate(values: Floats, *arguments: Any, **options: Any) -> Floats:
        require_pair(values)
        _, usable = usable_part(values)
        parts = stretches(values[:, usable], complete_rows(values))
        return without_loops(lambda: function(parts, *arguments, **options), usable)

    return in_time_order(labelled(estimate))


def one_series(observations: Any, node: str | None) -> list[Floats]:
    """The stretches between the gaps of a single series, or of one column of a table."""
    table = np.column_stack([np.asarray(observations, dtype=float)])
    labels, place = list(map(str, getattr(observations, "columns", range(table.shape[1])))), 0
    if node is not None or len(labels) != 1:
        if str(node) not in labels:
            found = "The setting `node` is needed" if node is None else f"It has no node {node!r}"
            raise InputError(f"{found}. {suggestion(node or '', labels)}")
        place = labels.index(str(node))
    values = table[:, place]
    known = np.isfinite(values)
    require(not np.isinf(values).any(), "Give finite values, and NaN for a gap.")
    require(
        known.sum() >= 3 and clearly_varies(values[known]),
        f"Its series {labels[place]!r} is constant or has fewer than 3 values. Choose another "
        f"`node`, or exclude such individuals {BY_WHERE}.",
    )
    return stretches(values, known)


def without_loops(estimate: Callable[[], Floats], usable: Array) -> Floats:
    """The network of all nodes, from one that is estimated if there are two usable ones."""
    count = int(usable.sum())
    network = among_all(estimate() if count > 1 else np.zeros((count, count)), usable)
    np.fill_diagonal(network, 0)
    return network


def _varies(observations: Floats) -> Array:
    return np.fmax.reduce(observations) > np.fmin.reduce(observations)


def of_usable(function: Callable[[Floats], Floats], observations: Floats) -> Floats:
    """A matrix of the usable part, with NaN for the other nodes, on the diagonal too."""
    require_pair(observations)
    part, usable = usable_part(observations)
    return among_all(function(part), usable)
