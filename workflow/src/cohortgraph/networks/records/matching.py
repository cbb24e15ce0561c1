"""How well a history matches the disease network of those with a high outcome.

It is our reading of the node, pattern and cluster match of Khan et al. (2019).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.graph.metrics.communities import modules_of
from cohortgraph.networks.records.temporal import TemporalGraphs, temporal_graphs

PRIOR_PATIENTS = 20  # of average outcome, whom `excess` adds to those who have a code or a pair


def _together(histories: Histories, within: float | None) -> TemporalGraphs:
    """Each pair of a patient's codes once: as if they had come one by one, in their order."""
    has = histories.matrix()
    turns, time = np.arange(has.nnz, dtype=np.int32), np.zeros(has.nnz, np.float32)
    starts, code = has.indptr.astype(np.intp), has.indices.astype(np.int32)
    return temporal_graphs(replace(histories, starts=starts, code=code, visit=turns, time=time))


PAIRS: dict[str, Callable[[Histories, float | None], TemporalGraphs]] = {
    "later": temporal_graphs,
    "next": lambda histories, within: temporal_graphs(histories, within, consecutive=True),
    "together": _together,
}


def _excess(has: sparse.csr_array, residuals: Floats, carriers: Array) -> Floats:
    return has.T @ residuals / (carriers + PRIOR_PATIENTS)


def _attribution(has: sparse.csr_array, residuals: Floats, carriers: Array) -> Floats:
    """For two classes it is 1 - the frequency in controls / that in cases, or 0 if that is less.

    Residuals add up to zero, so each side's sum is the same and needs no dividing by.
    """
    cases, controls = (has.T @ np.maximum(sign * residuals, 0) for sign in (1, -1))
    return np.maximum(cases - controls, 0) / np.maximum(cases, 1e-300)


WEIGHTS = {"excess": _excess, "attribution": _attribution}


@dataclass(frozen=True)
class Profiles:
    """Which codes and pairs of codes some patients have."""

    codes: sparse.csr_array
    pairs: sparse.csr_array
    ends: Array  # of the pairs: two rows of places among the codes

    @classmethod
    def of(cls, histories: Histories, pairs: str, within: float | None) -> Self:
        graphs = PAIRS[pairs](histories, within)
        graphs.weights.data[:] = 1
        return cls(histories.matrix(), graphs.weights, np.array(graphs.ends))

    def take(self, rows: Array) -> Self:
        return replace(self, codes=self.codes[rows], pairs=self.pairs[rows])


@dataclass(frozen=True)
class DiseaseNetwork:
    """Each array has a column for each column of the outcome."""

    nodes: Floats
    edges: Floats
    modules: Array  # of each node, among the edges of positive weight

    @classmethod
    def of(
        cls, profiles: Profiles, residuals: Floats, weight: str, min_patients: int, modules: bool
    ) -> Self:
        """What fewer than `min_patients` have gets no weight."""
        weights = []
        for has in (profiles.codes, profiles.pairs):
            carriers = np.bincount(has.indices, minlength=has.shape[1])[:, None]
            found = WEIGHTS[weight](has, residuals, carriers)
            # Rounded, so that the order of a sum decides no sign and no community.
            weights.append(np.where(carriers >= min_patients, found.round(10), 0))
        nodes, edges = weights
        raised = (edges > 0) & (profiles.ends[0] != profiles.ends[1])[:, None] & modules
        communities = [
            modules_of(len(nodes), profiles.ends.T[kept], column[kept])
            for kept, column in zip(raised.T, edges.T, strict=True)
        ]
        return cls(nodes, edges, np.column_stack(communities))

    def match(self, profiles: Profiles, scores: Sequence[str], mean: bool) -> Floats:
        """Patients by scores, each with a column for each column of the outcome."""
        first, second = profiles.ends
        inside = (self.modules[first] == self.modules[second]) & (first != second)[:, None]
        parts = {
            "node": (profiles.codes, self.nodes, mean),
            "pattern": (profiles.pairs, self.edges, mean),
            "cluster": (profiles.pairs, inside.astype(float), True),
        }
        return np.hstack(
            [
                has @ weights / (np.maximum(np.diff(has.indptr), 1)[:, None] if averaged else 1)
                for has, weights, averaged in map(parts.__getitem__, scores)
            ]
        )
