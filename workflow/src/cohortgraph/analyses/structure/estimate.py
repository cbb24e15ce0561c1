"""One estimator's network of each group, and what its nodes are like."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from cohortgraph.analyses.structure.answers import Answers, in_group
from cohortgraph.analyses.structure.predictability import predictability
from cohortgraph.analyses.structure.resampling import SCHEMES, Statistics
from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import InputError, listing, require, suggestion
from cohortgraph.graph.metrics.centrality import CENTRALITIES, SignedNetwork
from cohortgraph.graph.square import in_node_order
from cohortgraph.limits import require_memory
from cohortgraph.networks.base import Network
from cohortgraph.networks.labelled import Labelled

Fitter = Callable[[pd.DataFrame], Callable[[Floats], Network]]  # checks a table, then fits its rows
Communities = Mapping[Any, Sequence[Any]]


@dataclass(frozen=True)
class GroupNetworks:
    answers: Answers
    networks: dict[str, Network]
    statistics: Statistics
    communities: dict[str, Array]  # by node: the `community` in use, and the `found_community`

    @classmethod
    def of(
        cls, fitter: Fitter, answers: Answers, given: Communities, centralities: Sequence[str]
    ) -> Self:
        """The groups share one division into communities, so that their bridges compare."""
        pooled = pd.concat(answers.values())
        nodes, networks = pooled.columns, {}
        require_memory(
            200 * len(nodes) ** 2,
            f"A network of {len(nodes):,} items",
            "Choose fewer with the layer's `columns`.",
        )
        fit = fitter(pooled)
        for group, table in answers.items():
            with in_group(group, len(answers)):
                networks[group] = fit(table.to_numpy())
        mean = np.mean([np.abs(each.weights) for each in networks.values()], axis=0)
        communities = _communities(mean, nodes, given)
        statistics = Statistics(fit, nodes, centralities, _numbered(communities))
        return cls(answers, networks, statistics, communities)

    @cached_property
    def values(self) -> dict[str, Floats]:
        """Each group's statistics."""
        of = self.statistics.of_network
        return {group: of(network.weights) for group, network in self.networks.items()}

    def require_room(self, scheme: str, count: int) -> None:
        """For all the draws at once, and a sorted copy, which the summary needs."""
        units = len(SCHEMES[scheme][1](self.answers))
        require_memory(
            8 * count * len(self.statistics.labels) * (units + 2),
            f"{count:,} {scheme} of {len(self.statistics.nodes):,} items",
            f"Lower `{scheme}`, or choose fewer items with the layer's `columns`.",
        )

    def nodes(self, group: str) -> pd.DataFrame:
        table, network = self.answers[group], self.networks[group]
        described = pd.DataFrame(self.communities, table.columns).assign(
            answers=table.count(),
            mean=table.mean(),
            sd=table.std(),
            **predictability(network, table, pd.concat(self.answers.values())),
            **_all_centralities(network.weights, _numbered(self.communities)),
        )
        return described.rename_axis("node").reset_index()

    def summary(self, group: str) -> dict[str, Any]:
        network = self.networks[group]
        edges = network.weights[self.statistics.pairs]
        complete = len(self.answers[group].dropna())
        is_listwise = network.observations == complete
        return {
            "individuals": complete if is_listwise else len(self.answers[group]),
            "observations": network.observations,
            "pairs": len(edges),
            "edges": np.count_nonzero(edges),
            "negative_edges": (edges < 0).sum(),
            "global_strength": np.abs(edges).sum(),
            **network.choices,
        }

    def remarks(self, group: str) -> Iterator[str]:
        weights = self.networks[group].weights
        yield from self.networks[group].notes
        if weights.any() and not np.isfinite(SignedNetwork(weights).distances).all():
            yield (
                "The network falls into parts. Closeness is measured within the largest, and is "
                "zero outside it."
            )
        if len(set(self.communities["community"])) == 1:
            yield (
                "All items are in one community, so every bridge centrality is zero. List your "
                "scales under `communities`."
            )


def centrality(network: Any, communities: Communities | None = None) -> pd.DataFrame:
    """Each node's community and centralities, from a symmetric matrix of signed weights.

    `communities` lists the nodes of each, by label or position; else they are found. Strength
    sums the sizes of a node's edges and expected influence their values. Closeness is 1 / the sum
    of distances, and betweenness counts unordered pairs, with lengths of 1 / |weight|.

    >>> centrality([[0, 0.5, 0], [0.5, 0, -0.25], [0, -0.25, 0]]).strength.tolist()
    [0.5, 0.75, 0.25]
    """
    ordered = in_node_order(network)
    given, nodes = Labelled.of(ordered.matrix), ordered.ordered_nodes()
    require(
        not given.directed and np.isfinite(given.weights).all(),
        "Give a symmetric network with no missing edge.",
    )
    columns = _communities(given.weights, nodes, communities or {})
    columns |= _all_centralities(given.weights, _numbered(columns))
    return pd.DataFrame({name: each[ordered.back] for name, each in columns.items()}, ordered.nodes)


def _communities(weights: Floats, nodes: Sequence[str], given: Communities) -> dict[str, Array]:
    found = (SignedNetwork(weights).found_communities + 1).astype(str).astype(object)
    used = membership(given, pd.Index(nodes)).to_numpy() if given else found
    return {"community": used, "found_community": found}


def membership(communities: Communities, nodes: pd.Index) -> pd.Series:
    pairs = [(str(node), str(name)) for name, members in communities.items() for node in members]
    homes = pd.Series([name for _, name in pairs], [node for node, _ in pairs])
    if unknown := homes.index.difference(nodes).tolist():
        raise InputError(
            f"`communities` names {listing(unknown, 4)}, but there is no such item. "
            f"{suggestion(unknown[0], nodes)}"
        )
    twice, lacking = homes.index[homes.index.duplicated()], nodes.difference(homes.index)
    require(twice.empty, f"`communities` lists {listing(twice, 4)} twice. Give each item one.")
    require(
        lacking.empty,
        f"`communities` lacks {listing(lacking, 4)}. Add a community for the rest, or leave them "
        "out of the layer's `columns`.",
    )
    return homes[nodes]


def _numbered(communities: Mapping[str, Array]) -> Integers:
    return pd.factorize(communities["community"])[0]


def _all_centralities(weights: Floats, communities: Integers) -> dict[str, Floats]:
    network = SignedNetwork(weights, communities)
    return {name: measure(network) for name, measure in CENTRALITIES.items()}
