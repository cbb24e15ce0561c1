"""A network, and the sources that give each individual one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import about

T = TypeVar("T")
Estimator = Callable[[Floats], Floats]  # from observations by variables to nodes by nodes


@dataclass(frozen=True)
class Network:
    weights: Floats  # row i, column j is the edge from i to j; NaN if unknown
    observations: float | None = None  # of a cohort's table: how many the weights rest on
    precision: Floats | None = None  # of a Gaussian graphical model
    intercepts: Floats | None = None  # of an Ising model
    choices: Mapping[str, float] = field(default_factory=dict)  # such as the penalty
    notes: tuple[str, ...] = ()  # what a reader of the network should know
    # If a penalty or edges were chosen: the weights for other input with those choices held.
    again: Callable[[Any], Floats] | None = None
    series: Floats | None = None  # of an individual: what the weights rest on, for tests of edges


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
class EstimatedAlone(NetworkSource):
    """An estimator applied to each individual's own observations."""

    layer: str
    estimator: Estimator
    directed: bool = False
    by_label: bool = False  # whether the estimator finds nodes by name, and needs a data frame

    def networks(self, X: Individuals, trained: bool) -> Iterator[Network]:
        labels = pd.Index(X.variables(self.layer)) if self.by_label else None

        def network(series: Floats) -> Network:
            given = series if labels is None else pd.DataFrame(series, columns=labels, copy=False)
            return Network(np.asarray(self.estimator(given)), series=series)

        return for_each(X, self.layer, network)


@dataclass
class OneSeriesNetwork(EstimatedAlone):
    """Its nodes are the time points or segments of one series, and so have no common labels."""

    by_label: bool = True

    def nodes(self, variables: Sequence[str]) -> list[str]:
        return []


@dataclass
class GivenNetwork(NetworkSource):
    """Each individual's matrix in a connectome layer."""

    layer: str
    directed: bool = False

    def networks(self, X: Individuals, trained: bool) -> Iterator[Network]:
        return map(Network, X.layer(self.layer))


def for_each(X: Individuals, layer: str, function: Callable[[Floats], T]) -> Iterator[T]:
    """Apply a function to each individual's observations, naming whoever it fails on."""
    for person, observations in zip(X.ids, X.layer(layer), strict=True):
        with about(f"The network of {person!r} in the layer {layer!r}"):
            result = function(observations)
        yield result
