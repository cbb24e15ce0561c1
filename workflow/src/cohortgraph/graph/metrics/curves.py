"""Sparsify and measure networks that are given as arrays or data frames."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cohortgraph.arrays import Floats
from cohortgraph.errors import InputError, listing
from cohortgraph.graph.metrics.measurement import Measurement
from cohortgraph.graph.metrics.sweep import Options
from cohortgraph.graph.sparsifiers.catalogue import Steps, sparsifiers
from cohortgraph.graph.sparsifiers.group_masks import learn_steps
from cohortgraph.graph.sparsifiers.thresholds import (
    Density,
    Sparsifier,
    Unsparsified,
    Weight,
    sparsified,
)
from cohortgraph.graph.square import Ordered, in_node_order

Matrix: TypeAlias = ArrayLike | pd.DataFrame
Modules = Mapping[Any, Iterable[Any]]


def threshold_curves(
    weights: Matrix,
    *,
    density: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    sparsify: Steps | None = None,
    metrics: Sequence[str] = ("clustering", "path_length", "reachable_share", "global_efficiency"),
    weighted: bool = False,
    negative: str = "drop",
    directed: bool = False,
    modules: Modules | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Measure a network at each threshold of a grid: a row a threshold, a column a metric.

    `weights` is nodes by nodes, and symmetric unless `directed` (row to column); its diagonal
    is ignored. One labelled row of `lioness` will do too.
    Give `density` (keep that share of node pairs, strongest first), `weight` (keep
    edges above it), or other steps to `sparsify` by, which come first. They are written as in a
    study file, such as {"method": "nearest_neighbours", "grid": [3, 5]}; `sparsify=[]` keeps all.
    `negative` weights are dropped, made `absolute`, or kept. A node whose edges are all NaN is
    left out. With `weighted`, kept edges keep their weight and have length 1 / weight.
    `modules` lists the nodes of each, by label or position; else they are found in each graph.
    `options` are `weight_scale`, `resolution`, `rich_club_degree`, `nulls` and `swaps`.
    Definitions follow Rubinov and Sporns (2010).

    >>> triangle = [[0, 0.9, 0.5], [0.9, 0, 0.2], [0.5, 0.2, 0]]
    >>> threshold_curves(triangle, weight=[0.1, 0.3], metrics=["clustering"]).clustering.tolist()
    [1.0, 0.0]
    """
    names = _listed(metrics)
    how = (density, weight, sparsify, weighted, negative, directed, modules)
    values, grid, _ = _measured(weights, {"metrics": names}, *how, **options)
    return pd.DataFrame(values.T, grid, _labels(*names).view(), copy=False)


def node_curves(weights: Matrix, *, metrics: Sequence[str], **how: Any) -> pd.DataFrame:
    """Measure each node: a row a threshold and node, a column a metric.

    Takes the arguments of `threshold_curves`. A node whose edges are all NaN gets NaN.

    >>> triangle = [[0, 0.9, 0.5], [0.9, 0, 0.2], [0.5, 0.2, 0]]
    >>> node_curves(triangle, weight=[0.3], metrics=["betweenness"]).betweenness.tolist()
    [1.0, 0.0, 0.0]
    """
    names = _listed(metrics)
    values, grid, network = _measured(weights, {"node_metrics": names}, **how)
    values = values.reshape(len(names), len(network.nodes), -1)[:, network.back]
    return _stacked(values, grid, "node", network.nodes, names)


def module_curves(
    weights: Matrix,
    *,
    modules: Modules,
    metrics: Sequence[str] = (),
    means: Sequence[str] = (),
    **how: Any,
) -> pd.DataFrame:
    """Measure each module: a row a threshold and module, a column a metric.

    `metrics` are those of the graph on the module's own nodes, once the whole network is
    sparsified. `means` average its nodes' values in the whole graph, and are named `mean_...`.
    The other arguments are those of `threshold_curves`.

    >>> triangle = [[0, 0.9, 0.5], [0.9, 0, 0.2], [0.5, 0.2, 0]]
    >>> module_curves(triangle, modules={"a": [0, 1]}, weight=[0.3], means="degree").values
    array([[1.5]])
    """
    metrics, means = _listed(metrics), _listed(means)
    if not modules:
        raise InputError("Give `modules`: the nodes of each, as in {'visual': ['V1', 'V2']}.")
    wanted = {"module_metrics": metrics, "module_means": means}
    values, grid, _ = _measured(weights, wanted, modules=modules, **how)
    names = [*metrics, *(f"mean_{metric}" for metric in means)]
    return _stacked(values, grid, "module", list(modules), names)


def sparse_network(
    weights: Matrix,
    sparsify: Steps,
    *,
    weighted: bool = True,
    negative: str = "drop",
    directed: bool = False,
) -> Matrix:
    """The weights that some steps keep, and zero elsewhere; over a grid, their average.

    >>> sparse_network([[0, 0.9, 0.5], [0.9, 0, 0.2], [0.5, 0.2, 0]], "spanning_tree")[2]
    array([0.5, 0. , 0. ])
    """
    (matrix, nodes, back), steps = in_node_order(weights), sparsifiers(sparsify)
    plan = Measurement(steps, directed=directed, negative=negative, options=Options(weighted))
    kept = plan.average(sparsified(Unsparsified(matrix), steps, directed, negative), len(matrix))
    kept = kept[back][:, back]
    return (
        pd.DataFrame(kept, nodes, nodes) if isinstance(weights, pd.DataFrame | pd.Series) else kept
    )


def learn_masks(
    networks: Sequence[Matrix],
    sparsify: Steps,
    *,
    negative: str = "drop",
    directed: bool = False,
) -> Sequence[Sparsifier]:
    """Fit the group masks among some steps on the training individuals' networks.

    Give the result as `sparsify` for any network that has the same nodes.
    """
    given, steps = list(map(in_node_order, networks)), sparsifiers(sparsify)
    if len({frozenset(network.nodes) for network in given}) != 1:
        raise InputError("Give some networks that all have the same nodes.")
    group = [Unsparsified(network.matrix) for network in given]
    learn_steps(steps, lambda: group, directed, negative)
    return steps


def _measured(
    weights: Matrix,
    wanted: dict[str, Any],
    density: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    sparsify: Steps | None = None,
    weighted: bool = False,
    negative: str = "drop",
    directed: bool = False,
    modules: Modules | None = None,
    **options: Any,
) -> tuple[Floats, pd.Index, Ordered]:
    """Curves by thresholds, the thresholds, and the network."""
    grids = [(kind, at) for kind, at in ((Density, density), (Weight, weight)) if at is not None]
    if len(grids) > 1 or (not grids and sparsify is None):
        raise InputError(
            "Give one grid of thresholds: either density=[...] or weight=[...]. "
            "For other steps, or none, give sparsify=[...]."
        )
    if not any(wanted.values()):
        raise InputError("There is no metric to measure. Name some in `metrics`.")
    plan = Measurement(
        [*sparsifiers(sparsify or []), *(kind(np.atleast_1d(at)) for kind, at in grids)],
        **wanted,
        modules=_as_text(modules) if modules else {},
        directed=directed,
        negative=negative,
        options=Options(weighted, **options),
    )
    network = in_node_order(weights)
    membership = plan.membership(network.ordered_nodes()) if modules else None
    values, step = plan.measure(Unsparsified(network.matrix), membership), plan.grid_step
    if step is None:
        return values, pd.Index([np.nan], name="threshold"), network
    return values, pd.Index(step.grid.copy(), name=step.name, copy=False), network


def _as_text(modules: Modules) -> dict[str, list[str]]:
    listed = {str(name): list(map(str, nodes)) for name, nodes in modules.items()}
    every = pd.Index([node for nodes in listed.values() for node in nodes])
    if every.has_duplicates:
        twice = listing(every[every.duplicated()].unique(), 4)
        raise InputError(f"`modules` lists {twice} twice. Give each node one module.")
    return listed


def _stacked(
    values: Floats, grid: pd.Index, kind: str, parts: Sequence[Any], names: list[str]
) -> pd.DataFrame:
    table = values.reshape(len(names), len(parts), len(grid)).T.reshape(-1, len(names))
    rows = _rows(grid.name, tuple(grid.tolist()), kind, *parts)
    return pd.DataFrame(table, rows.copy(), _labels(*names).view(), copy=False)


@lru_cache(maxsize=8, typed=True)
def _rows(step: str, grid: tuple[float, ...], kind: str, *parts: Any) -> pd.MultiIndex:
    return pd.MultiIndex.from_product([grid, parts], names=[step, kind])


def _listed(metrics: Sequence[str]) -> list[str]:
    return [metrics] if isinstance(metrics, str) else list(metrics)


@lru_cache
def _labels(*metrics: str) -> pd.Index:
    """Cached, since building a text index takes as long as measuring a small network."""
    return pd.Index(metrics)
