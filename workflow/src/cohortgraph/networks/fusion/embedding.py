"""A few numbers for each patient that sum up their walks in several networks.

Each network is cut to the patients' nearest neighbours and then frozen. Every patient, old or new,
is described by the walks that start at their neighbours. So both are on one scale, and a new
patient changes nothing for anyone else.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from cohortgraph.arrays import Floats
from cohortgraph.errors import InputError
from cohortgraph.graph.diffusion.mashup import leading_components, smoothed_log
from cohortgraph.graph.diffusion.operators import Diffusion
from cohortgraph.graph.diffusion.transitions import reciprocal
from cohortgraph.limits import require_memory
from cohortgraph.networks.fusion.inputs import aligned, labelled_like
from cohortgraph.networks.patients.affinity import nearest, require_neighbours
from cohortgraph.networks.patients.similarity import ScaledEuclidean


@dataclass(kw_only=True)
class PatientEmbedding:
    """Similarities are patients by training patients, NaN for whoever lacks the layer."""

    dimensions: int = 10
    neighbours: int = 20

    holds_individuals = True

    def fit_transform(self, similarities: Iterable[Floats]) -> Floats:
        raise NotImplementedError

    def transform(self, similarities: Iterable[Floats]) -> Floats:
        raise NotImplementedError

    def fuse(self, affinities: Any) -> Any:
        """One network from several, given as for `fuse`: the kernel of distances between rows."""
        networks, ids = aligned(affinities)
        kernel = ScaledEuclidean(self.neighbours, standardise=False)
        return labelled_like(kernel.fit(self.fit_transform(networks.values())).among(), ids)

    def _first_steps(self, similarities: Iterable[Floats]) -> list[sparse.csr_array]:
        return [nearest(np.asarray(each, float), self.neighbours) for each in similarities]

    def _require_patients(self, count: int) -> None:
        require_neighbours(self.neighbours, count)
        if self.dimensions >= count:
            raise InputError(
                f"`dimensions` is {self.dimensions}, but there are only {count} patients to learn "
                "from. Lower it."
            )


@dataclass(kw_only=True)
class WalkEmbedding(PatientEmbedding):
    def fit_transform(self, similarities: Iterable[Floats]) -> Floats:
        steps = self._first_steps(map(without_diagonal, similarities))
        self._require_patients(count := steps[0].shape[0])
        require_memory(
            8 * count**2 * (len(steps) + 2),
            f"Embedding {count:,} patients from {len(steps)} networks",
            "Use fewer networks, or fewer patients.",
        )
        stacked = sparse.vstack(steps, format="coo")
        self.ends_, self.weights_ = np.array(stacked.coords), stacked.data
        self.shape_ = [len(steps), count]
        profiles = self._profiles(steps)
        self._learn(profiles)
        return self._encode(profiles)

    def transform(self, similarities: Iterable[Floats]) -> Floats:
        return self._encode(self._profiles(self._first_steps(similarities)))

    def _profiles(self, steps: Sequence[sparse.csr_array]) -> Floats:
        """Without a neighbour in a network, one gets the mean of one's neighbours in the others.

        Walks from those neighbours would instead betray who lacks the layer.
        """
        networks, count = self.shape_
        trained = sparse.csr_array((self.weights_, tuple(self.ends_)), (networks * count, count))
        profiles, pooled = np.empty((steps[0].shape[0], networks, count)), sum(steps[1:], steps[0])
        for place, first in enumerate(steps):
            arcs = trained[place * count : (place + 1) * count]
            network = (arcs + arcs.T) / 2
            profiles[:, place] = self._walks(network, first)
            lacking, present = first.sum(axis=1) == 0, arcs.sum(axis=1) > 0
            if lacking.any() and present.any():
                donors = pooled[lacking][:, present].toarray()
                donors[~donors.any(axis=1)] = 1
                donors /= donors.sum(axis=1, keepdims=True)
                profiles[lacking, place] = donors @ self._walks(network, arcs[present])
        return profiles.reshape(-1, networks * count)

    def _walks(self, network: sparse.csr_array, first: sparse.csr_array) -> Floats:
        """Patients by training patients: where their walks lead after their `first` steps."""
        raise NotImplementedError

    def _learn(self, profiles: Floats) -> None:
        raise NotImplementedError

    def _encode(self, profiles: Floats) -> Floats:
        raise NotImplementedError


@dataclass(kw_only=True)
class Mashup(WalkEmbedding):
    """Principal components of the log heat. The authors' root of their scale lifts the noise."""

    restart: float = 0.5

    def _walks(self, network: sparse.csr_array, first: sparse.csr_array) -> Floats:
        heat = Diffusion(network, restart=self.restart)(first.T.toarray("C"))
        return smoothed_log(heat.T, len(heat))

    def _learn(self, profiles: Floats) -> None:
        self.centre_ = profiles.mean(axis=0)
        centred = profiles - self.centre_
        embedding, sizes = leading_components(centred, self.dimensions)
        self.axes_ = centred.T @ (embedding * reciprocal(sizes**1.5))

    def _encode(self, profiles: Floats) -> Floats:
        return (profiles - self.centre_) @ self.axes_


def without_diagonal(similarities: Floats) -> Floats:
    others = np.array(similarities, float)
    np.fill_diagonal(others, 0)
    return others
