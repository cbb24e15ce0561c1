"""Support vector machines on one kernel, or on a learnt mix of several."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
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
            8 * (2 * len(self._labels) + 3) * len(self.training_) ** 2,
            f"The kernels of {len(self.training_):,} individuals",
            "Use `ridge`, which needs none.",
        )
        kernels = design.once(KernelMachine, lambda: list(self._kernels(self.training_)))
        if is_mixed:
            null = Problem(outcome, design.covariates[training]).solve()
            among = [kernel[np.ix_(training, training)] for kernel in kernels]
            self.weights_ = aligned_weights(among, -outcome.derivatives(null.eta)[0])
        return self._mixed(kernel[:, training] for kernel in kernels)

    def _inputs(self, design: Design) -> Floats:
        return self._mixed(self._kernels(super()._inputs(design)))

    def _new_estimator(self, settings: dict[str, Any], individuals: int) -> Any:
        if "alpha" in settings:  # for survival, where the errors are those of all pairs
            settings["alpha"] /= individuals
        return super()._new_estimator(settings, individuals)

    def _kernels(self, inputs: Floats) -> Iterator[Floats]:
        for group in range(self.groups_.max(initial=0) + 1):
            columns = slice(None) if not self.groups_.any() else self.groups_ == group
            known = self.training_[:, columns]
            new = known if inputs is self.training_ else inputs[:, columns]
            has_inputs, kernel = known.shape[1] > 0, KERNELS[self.kernel]
            yield kernel(new, known) if has_inputs else np.zeros((len(new), len(known)))

    def _mixed(self, kernels: Iterable[Floats]) -> Floats:
        weighted = zip(self.weights_, kernels, strict=True)
        return np.asarray(sum(weight * kernel for weight, kernel in weighted))


def aligned_weights(kernels: list[Floats], target: Floats) -> Floats:
    """The non-negative mix, summing to one, that is closest to the outcome's own kernel."""
    for kernel in kernels:
        kernel -= kernel.mean(axis=0)
        kernel -= kernel.mean(axis=1, keepdims=True)
    overlap = np.array([[np.vdot(one, other) for other in kernels] for one in kernels])
    alignment = np.array([np.vdot(target, kernel @ target) for kernel in kernels])
    root = np.linalg.cholesky(overlap + np.eye(len(kernels)) * (1e-9 * overlap.trace() + 1e-12))
    weights = nnls(root.T, np.linalg.solve(root, alignment))[0]
    return weights / weights.sum() if weights.any() else np.full(len(kernels), 1 / len(kernels))
