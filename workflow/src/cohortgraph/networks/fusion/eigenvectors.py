"""A fused network as a few numbers for each patient, who may be new."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.errors import about
from cohortgraph.graph.diffusion.transitions import reciprocal
from cohortgraph.networks.fusion.embedding import PatientEmbedding, without_diagonal
from cohortgraph.networks.fusion.inputs import Fusion, present_in
from cohortgraph.networks.patients.spectral import laplacian_spectrum

FAINT = 1e-4


@dataclass(kw_only=True)
class Eigenvectors(PatientEmbedding):
    """Those of the walk on the fused network that fade most slowly, but for the constant one.

    Every patient gets the mean of their neighbours' entries, so old and new are on one scale.
    A training patient who lacks what the fusion needs is placed like a new one.
    """

    fusion: Fusion
    takes_missing_layers: bool

    def fit_transform(self, similarities: Iterable[Floats]) -> Floats:
        networks = list(similarities)
        has = np.array([present_in(each) for each in networks])
        self.fused_ = has.any(axis=0) if self.takes_missing_layers else has.all(axis=0)
        with about("Among those who have the layers that the fusion needs"):
            self._require_patients(int(self.fused_.sum()))
        not_negative = np.maximum if self.takes_missing_layers else np.fmax  # which drops NaN
        fused = self.fusion([not_negative(self._to_fused(n)[self.fused_], 0) for n in networks])
        np.fill_diagonal(fused, 0)
        shares = fused.sum(axis=1) / fused.sum()
        # Faint edges join any separate parts, so that the first vector is the constant one.
        fused += FAINT * fused.sum() * np.outer(shares, shares)
        vectors = laplacian_spectrum(fused, self.dimensions + 1)[1][:, 1:]
        vectors = vectors * np.sqrt(reciprocal(shares))[:, None]
        self.vectors_ = vectors * np.sign(np.sum(vectors**3, axis=0))
        return self.transform(map(without_diagonal, networks))

    def transform(self, similarities: Iterable[Floats]) -> Floats:
        first, *others = self._first_steps(map(self._to_fused, similarities))
        steps = sum(others, first)
        return steps @ self.vectors_ * reciprocal(steps.sum(axis=1))[:, None]

    def _to_fused(self, similarities: Floats) -> Floats:
        return similarities if self.fused_.all() else similarities.compress(self.fused_, axis=1)
