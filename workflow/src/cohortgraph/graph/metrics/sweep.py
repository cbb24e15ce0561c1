"""Nested graphs as the metrics see them.

A metric is a function of a `Sweep`. It returns a value for each step, or steps by nodes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import InputError
from cohortgraph.graph.edges import EdgeList

T = TypeVar("T")


@dataclass(frozen=True)
class Options:
    """How kept edges are measured."""

    weighted: bool = False
    weight_scale: float = 1.0  # divides everyone's weights alike
    resolution: float = 1.0  # of modularity
    rich_club_degree: int | None = None  # the club lies above it, or above the mean degree
    nulls: int = 20
    swaps: int = 10  # attempted for each edge of a null network

    def __post_init__(self) -> None:
        for name in ("weight_scale", "resolution", "nulls", "swaps"):
            if not 0 < getattr(self, name) < np.inf:
                raise InputError(f"{name} must be above zero, but is {getattr(self, name)}.")


@dataclass
class Sweep:
    """At each step, the graph of the first `counts[step]` edges."""

    edges: EdgeList
    counts: Integers  # ascending, up to all of the edges
    options: Options
    modules: Integers | None = None  # of each node; if None, they are found in each graph
    flags: Callable[[], Array] | None = None  # those of `Nested`
    done: dict[Callable[..., Any], Any] = field(default_factory=dict)

    @property
    def nodes(self) -> int:
        return self.edges.nodes

    @cached_property
    def weights(self) -> Floats:
        """Of each edge; in a binary graph, its sign."""
        weights = self.edges.weights
        return weights / self.options.weight_scale if self.options.weighted else np.sign(weights)

    def graphs(self) -> Iterator[tuple[Array, Floats]]:
        """Each step's ends and weights."""
        return ((self.edges.ends[:count], self.weights[:count]) for count in self.counts)

    def additions(self) -> Iterator[slice]:
        """The edges that each step adds."""
        return map(slice, [0, *self.counts[:-1]], self.counts)

    def among(self, members: Array) -> "Sweep":
        """The graphs on the nodes that a mask chooses."""
        edges = self.edges
        inside = np.flatnonzero(members[edges.ends].all(axis=1))
        ends = (np.cumsum(members) - 1).astype(edges.ends.dtype)[edges.ends[inside]]
        part = EdgeList(edges.rows[members], ends, edges.weights[inside], edges.directed)
        return Sweep(part, np.searchsorted(inside, self.counts), self.options)


def shared(work: Callable[[Sweep], T]) -> Callable[[Sweep], T]:
    """Do this once for a sweep, however many metrics need it."""

    @wraps(work)
    def once(sweep: Sweep) -> T:
        if work not in sweep.done:
            sweep.done[work] = work(sweep)
        return sweep.done[work]

    return once


def ratio(above: Array, below: Array, otherwise: float = np.nan) -> Floats:
    """The quotient, or `otherwise` where the divisor is not positive."""
    return (
        above / below
        if below.min() > 0
        else np.divide(above, below, out=np.full(below.shape, otherwise), where=below > 0)
    )
