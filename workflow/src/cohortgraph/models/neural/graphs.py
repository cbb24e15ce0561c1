"""Graphs of a whole cohort, frozen in training, to which each new patient attaches alone.

Nodes come in the order: concepts (such as codes), training patients, new patients.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.blocks import FeatureBlock
from cohortgraph.features.events.base import HistorySource
from cohortgraph.features.patient_networks import PatientNetworks
from cohortgraph.limits import require_memory
from cohortgraph.models.neural.arcs import Arcs, row_shares
from cohortgraph.networks.fusion.snf import fuse
from cohortgraph.networks.patients.affinity import nearest, require_neighbours
from cohortgraph.networks.records.graphs import RecordGraph
from cohortgraph.networks.records.projection import Projection
from cohortgraph.networks.standardise import mean_and_spread


class CohortGraph:
    concepts_: int
    features_: Floats
    start_: Floats  # the concepts' first vectors

    def fit(self, X: Individuals) -> None:
        links = self.learn(X)
        self.patients_, self.ends_ = len(X), np.array([links.senders, links.receivers])
        self.weights_, self.features_ = links.weights, links.features

    def learn(self, X: Individuals) -> Arcs:
        """Returns the training patients' `links`."""
        raise NotImplementedError

    def links(self, X: Individuals) -> Arcs:
        """Arcs from the frozen nodes to new patients, who are counted from zero."""
        raise NotImplementedError

    def frozen(self, heard: Array | None = None) -> Arcs:
        """The training graph. Concepts listen only to the patients who are `heard`."""
        senders, patients = self.ends_
        size = self.concepts_ + self.patients_
        return Arcs(size, senders, patients + self.concepts_, self.weights_, self.features_)

    def attached(self, X: Individuals) -> Arcs:
        frozen, links = self.frozen(), self.links(X)
        placed = replace(links, receivers=links.receivers + frozen.size)
        return Arcs.joined(frozen.size + len(X), [frozen, placed])

    def ties(self, person: Individuals) -> Floats:
        """The shares of one patient's messages that stem from each training patient."""
        shares = row_shares(self.attached(person).matrix())
        reached = shares[[-1]] @ shares if self.concepts_ else shares[[-1]]
        return reached.toarray()[0, self.concepts_ : -1]


@dataclass
class Neighbours(CohortGraph):
    """Each patient hears from their nearest training patients, over one network or several.

    An arc's features are its weights in the single networks.
    """

    networks: Sequence[PatientNetworks]
    neighbours: int
    fusion_rounds: int = 0  # of similarity network fusion; with none, the networks are averaged

    def learn(self, X: Individuals) -> Arcs:
        require_neighbours(self.neighbours, len(X))
        self.concepts_ = 0
        for network in self.networks:
            network.fit(X)
        if self.fusion_rounds:
            affinities = [each for network in self.networks for each in _among(network)]
            self.fused_ = fuse(affinities, max(self.neighbours, 2), self.fusion_rounds)
            np.fill_diagonal(self.fused_, 0)
        return self._links([_among(network) for network in self.networks], trained=True)

    def links(self, X: Individuals) -> Arcs:
        return self._links([_to(network, X) for network in self.networks], trained=False)

    def _links(self, similarities: Sequence[Iterator[Floats]], trained: bool) -> Arcs:
        own = [row_shares(sum(nearest(s, self.neighbours) for s in each)) for each in similarities]
        shares = own[0]
        if len(own) > 1 or self.fusion_rounds or len(self.networks[0].names_) > 1:
            # Old and new patients alike reach the fused network through their own neighbours.
            ties = sum(own) @ self.fused_ if self.fusion_rounds else sum(own[1:], own[0]).toarray()
            if trained:
                np.fill_diagonal(ties, 0)
            shares = nearest(ties, self.neighbours)
        require_memory(
            1000 * shares.nnz,
            f"A graph of {shares.nnz:,} edges, in which tied neighbours all count,",
            "Compare patients on more variables, so that fewer are tied.",
        )
        links = Arcs.of(shares * self.neighbours)
        rows, columns = links.receivers, links.senders
        features: list[Any] = [each[rows, columns] if len(rows) else [] for each in own]
        return replace(links, features=np.transpose(features) * self.neighbours)


def _among(network: PatientNetworks) -> Iterator[Floats]:
    for part in range(len(network.names_)):
        similarities = np.fmax(network.among(part), 0)
        np.fill_diagonal(similarities, 0)
        yield similarities


def _to(network: PatientNetworks, X: Individuals) -> Iterator[Floats]:
    values = network.values(X)
    return (network.from_values(values, part) for part in range(len(network.names_)))


class SimilarCodes(CohortGraph):
    """Each patient hears from the training patients whose codes are most like theirs."""

    def __init__(self, source: HistorySource, neighbours: int) -> None:
        self.source, self.projection = source, Projection(neighbours=neighbours)

    def learn(self, X: Individuals) -> Arcs:
        self.concepts_, histories = 0, self.source.histories(X)
        return Arcs.of(self.projection.fit(histories).nearest(histories, trained=True))

    def links(self, X: Individuals) -> Arcs:
        return Arcs.of(self.projection.nearest(self.source.histories(X)))


class Bipartite(CohortGraph):
    """Patients and concepts hear from each other."""

    def frozen(self, heard: Array | None = None) -> Arcs:
        links = super().frozen()
        back = links.reversed().only(slice(None) if heard is None else heard[self.ends_[1]])
        return Arcs.joined(links.size, [links, back])


@dataclass
class PatientVariable(Bipartite):
    """Each variable has a node for high values and one for low ones."""

    block: FeatureBlock

    DEVIATIONS: ClassVar[float] = 1.0

    def learn(self, X: Individuals) -> Arcs:
        self.mean_, self.spread_ = mean_and_spread(self.block.transform(X))
        self.concepts_ = 2 * len(self.mean_)
        return self.links(X)

    def links(self, X: Individuals) -> Arcs:
        deviations = (self.block.transform(X) - self.mean_) / self.spread_
        both = np.hstack([deviations, -deviations])
        links = Arcs.of(both >= self.DEVIATIONS)
        sizes = np.log(both[links.receivers, links.senders])
        return replace(links, weights=np.ones(len(sizes)), features=sizes[:, None])


@dataclass
class PatientCode(Bipartite):
    """An arc's features are the visits with the code, and those since its first and its last.

    Codes may also be joined to each other and to further concepts, by the graph `among_codes`.
    """

    source: HistorySource
    among_codes: Callable[[Histories], RecordGraph] | None = None

    def learn(self, X: Individuals) -> Arcs:
        histories = self.source.histories(X)
        blank = sparse.csr_array((len(histories.codes),) * 2)
        arcs = Arcs.of(self.among_codes(histories).adjacency.T if self.among_codes else blank)
        self.concepts_, self.pairs_ = arcs.size, np.array([arcs.senders, arcs.receivers])
        self.strengths_ = arcs.weights * (len(arcs.weights) / (arcs.weights.sum() or 1))
        return code_links(histories)

    def links(self, X: Individuals) -> Arcs:
        return code_links(self.source.histories(X))

    def frozen(self, heard: Array | None = None) -> Arcs:
        arcs, (senders, receivers) = super().frozen(heard), self.pairs_
        blank = np.zeros((len(senders), arcs.features.shape[1]))
        between = Arcs(arcs.size, senders, receivers, self.strengths_, blank)
        return Arcs.joined(arcs.size, [arcs, between])


def code_links(histories: Histories) -> Arcs:
    latest = np.diff(histories.visits().starts)[histories.patient] - 1
    since = pd.Series(latest - histories.visit).groupby([histories.patient, histories.code])
    summary = since.agg(["size", "max", "min"])
    patients, codes = (summary.index.get_level_values(level).to_numpy() for level in (0, 1))
    features = np.log1p(summary.to_numpy(float))
    return Arcs(len(histories), codes, patients, np.ones(len(codes)), features)
