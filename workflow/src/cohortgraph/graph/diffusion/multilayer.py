"""Walks with restart on multiplex and heterogeneous networks, as in RandomWalkRestartMH."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Floats
from cohortgraph.errors import InputError, about, listing, suggestion
from cohortgraph.graph.diffusion.operators import Diffusion
from cohortgraph.graph.diffusion.transitions import (
    on_common_nodes,
    reciprocal,
    scaled,
    seed_columns,
    shaped_like,
    sparse_weights,
)

POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "geometric": lambda copies: np.prod(copies ** (1 / len(copies)), axis=0),
    "mean": lambda copies: copies.mean(axis=0),
    "sum": lambda copies: copies.sum(axis=0),
}


def _check_share(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"{name} is {value}. Give a value between 0 and 1.")


@dataclass(frozen=True)
class Multiplex:
    """Layers on the same nodes, as one network with a copy of each node in each layer."""

    arcs: sparse.csr_array
    shares: Floats
    nodes: pd.Index | None

    @classmethod
    def of(
        cls, layers: Sequence[Any], jump: float = 0.5, shares: Sequence[float] | None = None
    ) -> Self:
        """Each layer is scaled to a largest weight of 1, so that its unit does not matter.

        Labelled layers may hold different nodes. `shares` splits the restarts among the layers.
        """
        _check_share("jump", jump)
        aligned, nodes = on_common_nodes(layers)
        each = [arcs / (arcs.data.max(initial=0) or 1) for arcs in aligned]
        split = np.ones(len(each)) if shares is None else np.asarray(shares, float)
        if split.shape != (len(each),) or not (split.min() >= 0 and 0 < split.sum() < np.inf):
            raise InputError(f"shares is {shares}. Give a number of 0 or more for each layer.")
        between = sparse.eye_array(each[0].shape[0], format="csr") * (jump / max(len(each) - 1, 1))
        blocks = [[(1 - jump) * own if own is other else between for other in each] for own in each]
        arcs = sparse.block_array(blocks, format="csr")
        return cls(arcs, split / split.sum(), nodes)

    @property
    def count(self) -> int:
        return self.arcs.shape[0] // len(self.shares)

    def restarts(self, seeds: Any) -> Floats:
        """Copies by samples. A sample's seeds sum to 1, if it has any."""
        columns = seed_columns(seeds, self.count, self.nodes)
        columns = columns.toarray() if sparse.issparse(columns) else columns
        if (columns < 0).any():
            raise InputError(
                "A seed is negative, but a walk on several networks restarts with the seeds as "
                "probabilities. Take absolute values, or walk once for each sign."
            )
        scale = reciprocal(columns.sum(axis=0))
        return np.vstack([columns * (share * scale) for share in self.shares])

    def merged(self, heat: Floats, pooling: str, seeds: Any) -> Any:
        if pooling not in POOLINGS:
            raise InputError(f"There is no pooling {pooling!r}. {suggestion(pooling, POOLINGS)}")
        copies = heat.reshape(len(self.shares), self.count, -1)
        return shaped_like(seeds, POOLINGS[pooling](copies), self.nodes)


def _multiplex(network: Any, jump: float) -> Multiplex:
    listed = isinstance(network, list | tuple) and all(np.ndim(each) == 2 for each in network)
    return Multiplex.of(network if listed else [network], jump)


class MultiplexWalk:
    """A walk on several networks over the same nodes, prepared to be called with seeds.

    An edge weighs 1 - `jump`, and a node's links to its other copies weigh `jump` in all. The
    scores of its copies are merged by their `geometric` mean, `mean` or `sum`.
    """

    def __init__(
        self,
        layers: Sequence[Any],
        *,
        restart: float = 0.7,
        jump: float = 0.5,
        shares: Sequence[float] | None = None,
        pooling: str = "geometric",
    ) -> None:
        self.network, self.pooling = Multiplex.of(layers, jump, shares), pooling
        self.walk = Diffusion(self.network.arcs, restart=restart)

    def __call__(self, seeds: Any) -> Any:
        return self.network.merged(self.walk(self.network.restarts(seeds)), self.pooling, seeds)


class HeterogeneousWalk:
    """A walk on two networks of different nodes, such as genes and diseases, that scores both.

    Either may be a list of layers. `links` is the first one's nodes by the second's. A node with
    links crosses with the probability `crossing`, or always if it has no edge at home. A sample
    with seeds in both networks restarts in the second with the probability `second_share`.
    """

    def __init__(
        self,
        first: Any,
        second: Any,
        links: Any,
        *,
        restart: float = 0.7,
        crossing: float = 0.5,
        second_share: float = 0.5,
        jump: float = 0.5,
        pooling: str = "geometric",
    ) -> None:
        _check_share("crossing", crossing)
        _check_share("second_share", second_share)
        self.networks = one, two = _multiplex(first, jump), _multiplex(second, jump)
        every_copy = np.ones((len(one.shares), len(two.shares)))
        across = sparse.kron(every_copy, _aligned(links, one, two), format="csr")
        stay_one, leave_one = _steps(one.arcs, across, crossing)
        stay_two, leave_two = _steps(two.arcs, across.T.tocsr(), crossing)
        steps = sparse.block_array([[stay_one, leave_one], [leave_two, stay_two]])
        self.walk = Diffusion(steps, restart=restart)
        self.share, self.pooling = second_share, pooling

    def __call__(self, first: Any, second: Any) -> tuple[Any, Any]:
        if isinstance(first, pd.DataFrame) and isinstance(second, pd.DataFrame):
            samples = first.columns.union(second.columns, sort=False)
            first, second = (
                each.reindex(columns=samples, fill_value=0) for each in (first, second)
            )
        one, two = self.networks
        starts = [(1 - self.share) * one.restarts(first), self.share * two.restarts(second)]
        if starts[0].shape[1] != starts[1].shape[1]:
            raise InputError("Give both networks' seeds the same samples, with zeros for no seed.")
        seeds = np.vstack(starts)
        heat = self.walk(seeds * reciprocal(seeds.sum(axis=0)))
        in_one, in_two = np.split(heat, [one.arcs.shape[0]])
        return one.merged(in_one, self.pooling, first), two.merged(in_two, self.pooling, second)


def multiplex_walk(layers: Sequence[Any], seeds: Any, **settings: Any) -> Any:
    """Seeds and result are nodes by samples. `MultiplexWalk` explains the settings."""
    return MultiplexWalk(layers, **settings)(seeds)


def heterogeneous_walk(
    first: Any, second: Any, links: Any, first_seeds: Any, second_seeds: Any, **settings: Any
) -> tuple[Any, Any]:
    """Scores for both networks' nodes. `HeterogeneousWalk` explains the settings."""
    return HeterogeneousWalk(first, second, links, **settings)(first_seeds, second_seeds)


def _aligned(links: Any, one: Multiplex, two: Multiplex) -> sparse.csr_array:
    for axis, nodes in enumerate((one.nodes, two.nodes)):
        if isinstance(links, pd.DataFrame) and nodes is not None:
            if len(unknown := links.axes[axis].difference(nodes)):
                raise InputError(
                    f"The links name {listing(unknown, 3)}, which the {('first', 'second')[axis]} "
                    "network lacks. Rows are nodes of the first network, columns of the second."
                )
            links = links.astype(float).reindex(nodes, axis=axis, fill_value=0)
    with about("The links"):
        weights = sparse_weights(links)
    if weights.shape != (one.count, two.count):
        raise InputError(
            f"The links have shape {weights.shape}. Give a row for each of the first network's "
            f"{one.count:,} nodes and a column for each of the second's {two.count:,}."
        )
    return weights


def _steps(
    home: sparse.csr_array, away: sparse.csr_array, crossing: float
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Each node's chances of a step along its edges at home, and along its links."""
    at_home, abroad = home.sum(axis=1), away.sum(axis=1)
    leaves = np.where(at_home > 0, crossing, 1) * (abroad > 0)
    return (
        scaled(home, (1 - leaves) * reciprocal(at_home)),
        scaled(away, leaves * reciprocal(abroad)),
    )
