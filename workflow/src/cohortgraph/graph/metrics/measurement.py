"""From one network to its values along a grid: of the whole, of each node and of each module."""

import importlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from numbers import Real

import numpy as np

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import InputError, listing, require_choice, suggestion
from cohortgraph.graph.metrics import catalogue
from cohortgraph.graph.metrics.sweep import Options, Sweep, ratio
from cohortgraph.graph.sparsifiers.thresholds import Nested, Sparsifier, Unsparsified, sparsified

Metric = Callable[[Sweep], Array]


@dataclass
class Measurement:
    """What is measured, and how. Its curves come in the order of the four lists of metrics."""

    steps: Sequence[Sparsifier]
    metrics: Sequence[str] = ()
    node_metrics: Sequence[str] = ()
    module_metrics: Sequence[str] = ()  # of the graph on a module's own nodes
    module_means: Sequence[str] = ()  # of its nodes' values in the whole graph
    modules: Mapping[str, Sequence[str]] = field(default_factory=dict)
    directed: bool = False
    negative: str = "drop"
    mean_network: bool = False
    options: Options = field(default_factory=Options)
    own: Mapping[str, Callable[[Floats], object]] = field(default_factory=dict)  # among `metrics`

    def __post_init__(self) -> None:
        require_choice("negative", self.negative, catalogue.SIGN_RULES)
        if sum(step.carries_grid for step in self.steps) > 1:
            raise InputError("Only one step can carry a grid. Give the others a single number.")
        for metrics, offered in (
            (self._known_metrics, catalogue.NETWORK_METRICS),
            ([*self.node_metrics, *self.module_means], catalogue.NODE_METRICS),
            (self.module_metrics, catalogue.MODULE_METRICS),
        ):
            for metric in metrics:
                if text := catalogue.objection(metric, offered, self.directed, self.negative):
                    raise InputError(text)

    @property
    def _known_metrics(self) -> list[str]:
        return [metric for metric in self.metrics if metric not in self.own]

    @property
    def grid_step(self) -> Sparsifier | None:
        """None if there is one value in place of each curve."""
        carriers = (step for step in self.steps if step.carries_grid and not self.mean_network)
        return next(carriers, None)

    def membership(self, nodes: Sequence[str]) -> Integers | None:
        """Each node's place in `modules`, or -1. None if modules are to be found."""
        if not self.modules:
            return None
        places = {node: place for place, each in enumerate(self.modules.values()) for node in each}
        if unknown := sorted(places.keys() - set(nodes)):
            raise InputError(
                f"`modules` names {listing(unknown, 4)}, but the network has no such node. "
                f"{suggestion(unknown[0], nodes[:2000])}"
            )
        left_out = [node for node in nodes if node not in places]
        measured = [*self._known_metrics, *self.node_metrics, *self.module_means]
        if left_out and catalogue.any_from("communities", measured):
            raise InputError(
                f"Modularity, participation and within-module degree need every node in a module, "
                f"but `modules` lacks {listing(left_out, 4)}. Add a module for the rest."
            )
        return np.array([places.get(node, -1) for node in nodes])

    def measure(self, whole: Unsparsified, membership: Integers | None = None) -> Floats:
        """Curves by thresholds. A node that has no known edge gets NaN."""
        size, options = len(whole.weights), self.options
        graphs: Iterable[Nested] = sparsified(whole, self.steps, self.directed, self.negative)
        if self.mean_network:
            graphs = sparsified(Unsparsified(self.average(graphs, size)), [], self.directed, "keep")
            scale = options.weight_scale if options.weighted else 1
            options = replace(options, weighted=True, weight_scale=scale)
        parts = [self._swept(nested, options, membership, size) for nested in graphs]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def average(self, graphs: Iterable[Nested], size: int) -> Floats:
        """The mean matrix of the graphs: an edge counts by the share of them that keep it."""
        from cohortgraph.graph.sparsifiers.edge_order import add_edges

        total, count = np.zeros((size, size)), 0
        for nested in graphs:
            edges, counts = nested.in_order(), np.sort(nested.counts)
            values = edges.weights if self.options.weighted else np.sign(edges.weights)
            add_edges(total, edges.rows, edges.ends, values, counts, self.directed)
            count += len(counts)
        if len(edges.rows) < size:
            absent = np.delete(np.arange(size), edges.rows)
            total[absent] = total[:, absent] = np.nan
        return np.divide(total, count, out=total) if count > 1 else total

    def _swept(
        self, nested: Nested, options: Options, membership: Integers | None, size: int
    ) -> Floats:
        order, edges = nested.counts.argsort(), nested.in_order()
        modules = None if membership is None else membership[edges.rows]
        sweep = Sweep(
            edges, nested.counts[order], options, modules, lambda: nested.flags()[:, order]
        )
        return self._curves(sweep, size).take(order.argsort(), axis=1)

    def _curves(self, sweep: Sweep, size: int) -> Floats:
        curves = [
            _own_curve(name, self.own[name], sweep) if name in self.own else of_network(name)(sweep)
            for name in self.metrics
        ]
        for metric in self.node_metrics:
            values = np.full((size, len(sweep.counts)), np.nan)
            values[sweep.edges.rows] = _function(metric)(sweep).T
            curves.extend(values)
        if self.module_metrics or self.module_means:
            curves += self._module_curves(sweep)
        return np.array(curves, dtype=float)

    def _module_curves(self, sweep: Sweep) -> list[Floats]:
        curves = []
        members = [np.asarray(sweep.modules == place) for place in range(len(self.modules))]
        parts = [sweep.among(mask) for mask in members if self.module_metrics]
        unknown = np.full(len(sweep.counts), np.nan)
        for metric in self.module_metrics:
            curves += [of_network(metric)(part) if part.nodes > 1 else unknown for part in parts]
        for metric in self.module_means:
            values = _function(metric)(sweep)
            known = ~np.isnan(values)
            curves += [
                ratio(values.sum(axis=1, where=known & mask), (known & mask).sum(axis=1))
                for mask in members
            ]
        return curves


@cache
def _function(metric: str, prefix: str = "") -> Metric:
    """Modules load on first use, so that a job pays only for its own metrics."""
    home = importlib.import_module(f"cohortgraph.graph.metrics.{catalogue.CATALOGUE[metric].home}")
    return getattr(home, prefix + metric)


@cache
def of_network(metric: str) -> Metric:
    """A node metric's mean, by a shortcut named `mean_<metric>` where there is one."""
    function = _function(metric)
    if not catalogue.CATALOGUE[metric].node:
        return function
    try:
        return _function(metric, "mean_")
    except AttributeError:
        return lambda sweep: function(sweep).sum(axis=1) / sweep.nodes


def _own_curve(name: str, function: Callable[[Floats], object], sweep: Sweep) -> Floats:
    values = []
    for ends, weights in sweep.graphs():
        matrix = np.zeros((sweep.nodes, sweep.nodes))
        matrix[*ends.T] = weights
        value = function(matrix if sweep.edges.directed else matrix + matrix.T)
        if not isinstance(value, Real) or math.isinf(value):
            raise InputError(f"The metric {name} must be one finite number or NaN: {value!r:.80}.")
        values.append(float(value))
    return np.array(values)
