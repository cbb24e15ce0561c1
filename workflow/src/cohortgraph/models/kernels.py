"""Support vector machines on one kernel, or on a learnt mix of several."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel

from cohortgraph.arrays import Floats, Integers
from cohortgraph.limits import require_memory
from cohortgraph.models.design import Design
from cohortgraph.models.families import Family
from cohortgraph.models.library import Grid, Library
from cohortgraph.models.solver import Problem

KERNELS = {
    "linear": lambda new, known: linear_kernel(new, known) / known.shape[1],
    "rbf": lambda new, known: rbf_kernel(new, known, gamma=1 / known.shape[1]),
}


class KernelMachine(Library):
    """Features that agree in the labels `by` share a kernel; with no `by`, all inputs do.

    Kernels are weighted by their centred alignment with what the covariates leave of the
    outcome (Cortes, Mohri and Rostamizadeh 2012).
    """

    centres_scores = True

    def __init__(
        self,
        estimator: str,
        role: str,
        fixed: Mapping[str, Any],
        grid: Grid,
        seed: int,
        kernel: str,
        by: Sequence[str],
    ) -> None:
        super().__init__(estimator, role, fixed, grid, seed)
        self.kernel = kernel
        self.by = by

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"kernels": self._labels.assign(weight=self.weights_)} if len(self._labels) else {}

    def _learn_inputs(self, design: Design, outcome: Family, training: Integers) -> Floats:
        self.training_ = super()._learn_inputs(design, outcome, training)
        self.groups_ = np.zeros(self.training_.shape[1], int)
        self.weights_: Floats = np.ones(1)
        self._labels = pd.DataFrame()
        if is_mixed := bool(self.by and design.values.size):
            grouped = design.labels.groupby(list(self.by), dropna=False)
            self.groups_ = np.r_[np.full(design.covariates.shape[1], -1), grouped.ngroup()]
            self._labels = grouped.size().reset_index()[list(self.by)]
        require_memory(
            8 * (1.3 * len(self._labels) + 4) * len(self.training_) ** 2,
            f"The kernels of {len(self.training_):,} individuals",
            "Use `ridge`, which needs none.",
        )
        kernels = design.once(KernelMachine, lambda: self._stacked(self.training_))
        if is_mixed:
            null = Problem(outcome, design.covariates[training]).solve()
            overlap = design.once(overlaps, lambda: overlaps(kernels))
            target = -outcome.derivatives(null.eta)[0]
            self.weights_ = aligned_weights(kernels, overlap, training, target)
        return np.tensordot(self.weights_, kernels, 1).take(training, axis=1)

    def _inputs(self, design: Design) -> Floats:
        return np.tensordot(self.weights_, self._stacked(super()._inputs(design)), 1)

    def _new_estimator(self, settings: dict[str, Any], individuals: int) -> Any:
        if "alpha" in settings:  # for survival, where the errors are those of all pairs
            settings["alpha"] /= individuals
        return super()._new_estimator(settings, individuals)

    def _stacked(self, inputs: Floats) -> Floats:
        """Kernels by these individuals by the training individuals."""
        kernels = np.zeros((self.groups_.max(initial=0) + 1, len(inputs), len(self.training_)))
        for group, kernel in enumerate(kernels):
            columns = self.groups_ == group if self.groups_.any() else slice(None)
            known = self.training_[:, columns]
            new = known if inputs is self.training_ else inputs[:, columns]
            if known.size:
                kernel[:] = KERNELS[self.kernel](new, known)
        return kernels


def overlaps(kernels: Floats) -> Floats:
    flat = kernels.reshape(len(kernels), -1)
    return flat @ flat.T


def aligned_weights(kernels: Floats, whole: Floats, training: Integers, target: Floats) -> Floats:
    """The non-negative mix, summing to one, that is closest to the outcome's own kernel.

    Only the `training` individuals count, with kernels centred among them. The others' part is
    taken from the `whole` overlaps, which spares copying the kernels in every fold.
    """
    size, count = kernels.shape[1], len(training)
    others = np.delete(np.arange(size), training)
    rows, weights = kernels.take(others, axis=1), np.zeros((size, 1 + target.shape[1]))
    weights[training] = np.column_stack([np.ones(count), target - target.mean(axis=0)])
    products = (kernels.reshape(-1, size) @ weights).reshape(len(kernels), size, -1)[:, training]
    sums, totals = products[..., 0], products[..., 0].sum(axis=1)
    overlap = whole - 2 * overlaps(rows) + overlaps(rows.take(others, axis=2))
    overlap += np.outer(totals, totals) / count**2 - 2 * sums @ sums.T / count
    alignment = np.tensordot(products[..., 1:], weights[training, 1:])
    root = np.linalg.cholesky(overlap + np.eye(len(kernels)) * (1e-9 * whole.trace() + 1e-12))
    mix = nnls(root.T, np.linalg.solve(root, alignment))[0]
    return mix / mix.sum() if mix.any() else np.full(len(kernels), 1 / len(kernels))
