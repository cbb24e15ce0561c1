"""What an estimator takes and gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError, about, listing, require, suggestion
from cohortgraph.limits import require_room_for_network
from cohortgraph.networks.standardise import clearly_varies

T = TypeVar("T")
Estimator = Callable[[Floats], Floats]  # from observations by variables to nodes by nodes

MOST_OWN_NODES = 10_000  # time points or segments; the network is a dense matrix
BY_WHERE = "with the `where` of the cohort's `individuals`"
TOO_FEW = f"Exclude such individuals with the layer's `min_time_points`, or {BY_WHERE}."


@dataclass(frozen=True)
class Network:
    weights: Floats  # row i, column j is the edge from i to j; NaN if unknown
    observations: float | None = None  # how many the weights rest on, for tests of edges
    precision: Floats | None = None  # of a Gaussian graphical model
    intercepts: Floats | None = None  # of an Ising model
    choices: Mapping[str, float] = field(default_factory=dict)  # such as the penalty
    notes: tuple[str, ...] = ()  # what a reader of the network should know
    # If a penalty or edges were chosen: the weights for other input with those choices held.
    again: Callable[[Any], Floats] | None = None


class NetworkSource:
    """Gives each individual a network. What it learns is in attributes ending in an underscore."""

    directed = False

    def learn(self, X: Individuals) -> None:
        """Take what is needed from the training individuals."""

    def nodes(self, variables: Sequence[str]) -> list[str]:
        """The networks' node labels, given the layer's."""
        return list(variables)

    def networks(self, X: Individuals, trained: bool) -> Iterator[Network]:
        """One at a time, in the order of `X`. `trained`: these are the ones it learnt from."""
        raise NotImplementedError


@dataclass
class OwnNetwork(NetworkSource):
    """An estimator applied to each individual's own observations."""

    layer: str
    estimator: Estimator
    directed: bool = False
    by_label: bool = False  # whether the estimator finds nodes by name, and needs a data frame

    def networks(self, X: Individuals, trained: bool) -> Iterator[Network]:
        variables = X.variables(self.layer) if self.by_label else None

        def network(observations: Floats) -> Network:
            known = ~np.isnan(observations)
            complete = int(known[:, known.any(axis=0)].all(axis=1).sum())
            given = pd.DataFrame(observations, columns=variables) if variables else observations
            return Network(np.asarray(self.estimator(given)), complete)

        return for_each(X, self.layer, network)


@dataclass
class OneSeriesNetwork(OwnNetwork):
    """Its nodes are the time points or segments of one series, and so have no common labels."""

    by_label: bool = True

    def nodes(self, variables: Sequence[str]) -> list[str]:
        return []


def for_each(X: Individuals, layer: str, function: Callable[[Floats], T]) -> Iterator[T]:
    """Apply a function to each individual's observations, naming whoever it fails on."""
    for person, observations in zip(X.ids, X.layer(layer), strict=True):
        with about(f"The network of {person!r} in the layer {layer!r}"):
            result = function(observations)
        yield result


def usable_part(observations: Floats) -> tuple[Floats, Array]:
    """The complete rows of the variables that vary, and which variables those are."""
    varies = _varies(observations)
    part = observations[:, varies]
    part = part[~np.isnan(part).any(axis=1)]
    if len(part) < 3:
        raise InputError(
            f"A network needs at least 3 complete observations, but got {len(part)}. {TOO_FEW}"
        )
    still = clearly_varies(part)
    varies[varies] = still
    return part[:, still], varies


def complete_rows(observations: Floats) -> Array:
    """Which rows have a value for every variable that varies. The others are gaps."""
    return np.isnan(observations[:, _varies(observations)]).sum(axis=1) == 0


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

    return estimate


def estimator(function: Callable[..., Floats]) -> Callable[..., Any]:
    """Let an estimator see only usable data. Other nodes get missing edges; labels are kept."""

    @wraps(function)
    def estimate(values: Floats, *arguments: Any, **options: Any) -> Floats:
        require_pair(values)
        part, usable = usable_part(values)
        return _without_loops(lambda: function(part, *arguments, **options), usable)

    return labelled(estimate)


def series_estimator(function: Callable[..., Floats]) -> Callable[..., Any]:
    """Like `estimator`, for one that needs time order: it sees the stretches between gaps."""

    @wraps(function)
    def estimate(values: Floats, *arguments: Any, **options: Any) -> Floats:
        require_pair(values)
        _, usable = usable_part(values)
        parts = stretches(values[:, usable], complete_rows(values))
        return _without_loops(lambda: function(parts, *arguments, **options), usable)

    return in_time_order(labelled(estimate))


def one_series(observations: Any, node: str | None) -> list[Floats]:
    """The stretches between the gaps of a single series, or of one column of a table."""
    table = pd.DataFrame(observations).rename(columns=str)
    if node is not None or table.shape[1] != 1:
        if str(node) not in table:
            found = "The setting `node` is needed" if node is None else f"It has no node {node!r}"
            raise InputError(f"{found}. {suggestion(node or '', table.columns)}")
        table = table[[str(node)]]
    values = table.to_numpy(float)[:, 0]
    known = np.isfinite(values)
    require(not np.isinf(values).any(), "Give finite values, and NaN for a gap.")
    require(
        known.sum() >= 3 and clearly_varies(values[known]),
        f"Its series {table.columns[0]!r} is constant or has fewer than 3 values. Choose another "
        f"`node`, or exclude such individuals {BY_WHERE}.",
    )
    return stretches(values, known)


def _without_loops(estimate: Callable[[], Floats], usable: Array) -> Floats:
    count = int(usable.sum())
    network = among_all(estimate() if count > 1 else np.zeros((count, count)), usable)
    np.fill_diagonal(network, 0)
    return network


def _varies(observations: Floats) -> Array:
    return np.fmax.reduce(observations) > np.fmin.reduce(observations)
