"""The gene selection of stSVM (Cun and Fröhlich 2013): t statistics smoothed over a network."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.genes.interactome import Interactome
from cohortgraph.errors import InputError, about
from cohortgraph.graph.diffusion.operators import Diffusion
from cohortgraph.models.columns import standardised
from cohortgraph.models.design import Design
from cohortgraph.models.families import Family
from cohortgraph.models.selection import Selector, strongest

KEPT_IF_NONE_PASSES = 10
SHUFFLES_AT_ONCE = 256


def walk_kernel(
    adjacency: sparse.csr_array, laziness: float, steps: int
) -> Callable[[Floats], Floats]:
    """(laziness * I + S) ** steps, which is (a * I - L) ** steps for a = laziness + 1."""
    step = Diffusion(adjacency, "symmetric_walk", steps=1)

    def smoothed(values: Floats) -> Floats:
        for _ in range(steps):
            values = laziness * values + step(values)
        return values

    return smoothed


def absolute_t(standard: Floats, targets: Floats) -> Floats:
    """Features by shuffles. `targets` are standardised: individuals by shuffles by classes.

    With two classes it is the two-sample t; with more, the largest of one against the rest.
    """
    count = len(standard)
    largest = np.abs(np.tensordot(standard.T, targets / count, 1)).max(axis=2)
    return np.asarray(largest * np.sqrt((count - 2) / np.maximum(1 - largest**2, 1e-12)))


class SmoothedT(Selector):
    """Of the `share` of features with the highest smoothed t, those that beat shuffled outcomes.

    The network is cut down to the measured genes. A feature outside it keeps its own t.
    """

    def __init__(
        self,
        read: Callable[[], Interactome],
        min_overlap: float,
        laziness: float,
        steps: int,
        shares: list[float],
        permutations: int,
        fdr: float,
        seed: int,
    ) -> None:
        super().__init__("share", shares)
        self.read, self.min_overlap = read, min_overlap
        self.laziness, self.steps = laziness, steps
        self.permutations, self.fdr, self.seed = permutations, fdr, seed
        self._nodes = pd.Series()

    def pick(self, design: Design, outcome: Family) -> Integers:
        smoothed, standard = self._kernel_for(design.labels), standardised(design.values)[0]
        target = standardised(outcome.residuals())[0]
        scores = smoothed(absolute_t(standard, target[:, None]))[:, 0]
        top = strongest(scores, max(round(self.value_ * len(scores)), 1))
        orders = np.random.default_rng(self.seed).permuted(
            np.tile(np.arange(len(target)), (self.permutations, 1)), axis=1
        )
        reached = sum(
            (smoothed(absolute_t(standard, target[some.T]))[top] >= scores[top, None]).sum(axis=1)
            for some in np.array_split(orders, len(orders) // SHUFFLES_AT_ONCE + 1)
        )
        passed = false_discovery_control((1 + reached) / (1 + self.permutations)) < self.fdr
        self._passed = int(passed.sum())
        return top[passed] if passed.any() else top[:KEPT_IF_NONE_PASSES]

    def choices(self) -> list[dict[str, object]]:
        return [*super().choices(), {"setting": "features significant", "value": self._passed}]

    def _kernel_for(self, labels: pd.DataFrame) -> Callable[[Floats], Floats]:
        if labels["node"].isna().any() or labels["other"].notna().any():
            raise InputError("stSVM needs a feature for each gene. Use `values` features.")
        if not labels["node"].equals(self._nodes):
            network, self._nodes = self.read(), labels["node"]
            with about("Its features and the interactome"):
                network.overlap(self._nodes, self.min_overlap)
            places = network.locate(self._nodes)
            inside = sparse.diags_array((places >= 0).astype(float))
            among = inside @ network.either_way[places][:, places] @ inside
            self._kernel = walk_kernel(among, self.laziness, self.steps)
        return self._kernel
