"""Empirical p-values, from shuffling the data among genes of about the same degree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.stats import false_discovery_control

from cohortgraph.analyses.ranking.inputs import Inputs, Ranked
from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.limits import require_memory

SHUFFLES_AT_ONCE = 64
Statistic = Callable[[Array], Floats]  # from genes by shuffles to [any axes,] genes by shuffles


def degree_bins(degree: Array, size: int) -> Integers:
    """From the hubs down, merge degrees until a bin has `size` genes. The rest join the last.

    >>> degree_bins(np.array([9, 5, 2, 2, 2, 1]), 2).tolist()
    [0, 0, 1, 1, 1, 1]
    """
    _, level, counts = np.unique(-degree, return_inverse=True, return_counts=True)
    bins, current, held = np.empty(len(counts), np.intp), 0, 0
    for place, count in enumerate(counts):
        bins[place], held = current, held + count
        if held >= size:
            current, held = current + 1, 0
    return np.minimum(bins, max(current - 1, 0))[level]


def empirical_p(draws: Floats) -> Floats:
    """Along the last axis, the share of draws that reach the first, which is the observed one.

    >>> float(empirical_p(np.array([3, 1, 4, 2])))
    0.5
    """
    return np.where(draws.shape[-1] > 1, (draws >= draws[..., :1]).mean(axis=-1), np.nan)


def pooled_p(z: Floats) -> Floats:
    """For genes by draws, each gene's `empirical_p` with a finer last step.

    Its own draws give its place. The other genes' z-scores in that place split the step, so a
    gene whose scores are bounded, and never reach a high z, is not held to theirs.

    >>> pooled_p(np.array([[9, 0, 1, 2], [3, 0, 1, 2], [1, 0, 5, 6], [0, 1, 2, 4]])).tolist()
    [0.0625, 0.25, 0.75, 1.0]
    """
    fraction = np.arctan(z) / 4  # in their order, and less than half a place
    pool = np.sort(np.arange(z.shape[1]) + np.sort(fraction, axis=1), axis=None)
    own = (z < z[:, :1]).sum(axis=1) + fraction[:, 0]
    return 1 - np.searchsorted(pool, own) / z.size


@dataclass(frozen=True)
class Null:
    degree: Array
    permutations: int
    seed: int
    bin_size: int | None = 20  # None ignores degree
    panels: Integers | None = None  # genes change places only if the same assays measured them

    def among(self, genes: Integers, degree: Array) -> Self:
        """For some of the genes, with their degree in another network."""
        panels = None if self.panels is None else self.panels[genes]
        return replace(self, degree=degree, panels=panels)

    @cached_property
    def bins(self) -> list[Integers]:
        """The sets of genes that change places."""
        panels = np.zeros(len(self.degree)) if self.panels is None else self.panels
        found = []
        for panel in np.unique(panels):
            genes = np.flatnonzero(panels == panel)
            bins = degree_bins(self.degree[genes], self.bin_size or len(genes))
            found += [genes[bins == each] for each in range(bins.max() + 1)]
        return found

    def orders(self) -> Iterator[Integers]:
        """Genes by shuffles: whose data each gene gets. The very first leaves all in place."""
        generator = np.random.default_rng(self.seed)
        for first in range(0, self.permutations + 1, SHUFFLES_AT_ONCE):
            count = min(SHUFFLES_AT_ONCE, self.permutations + 1 - first)
            order = np.empty((len(self.degree), count), np.intp)
            for genes in self.bins:
                order[genes] = generator.permuted(np.tile(genes, (count, 1)), axis=1).T
            if first == 0:
                order[:, 0] = np.arange(len(order))
            yield order

    def draw(self, statistic: Statistic) -> tuple[Floats, Floats]:
        """The observed values, and all draws with those first.

        The draws are in single precision, so that a solver's last digits break no ties.
        """
        done = 0
        for order in self.orders():
            values = statistic(order)
            if done == 0:
                observed = values[..., 0].copy()
                require_memory(
                    (4 * observed.size + 20 * len(order)) * (self.permutations + 1),
                    f"{self.permutations:,} shuffles of {len(order):,} genes",
                    "Lower `permutations`.",
                )
                draws = np.empty((*observed.shape, self.permutations + 1), np.float32)
            draws[..., done : done + order.shape[1]] = values
            done += order.shape[1]
        return observed, draws

    def test(self, statistic: Statistic) -> Ranked:
        return self.judge(*self.draw(statistic))

    def judge(self, observed: Floats, draws: Floats) -> Ranked:
        """A gene's own p is seldom fine enough to survive a correction, so a bin pools them."""
        if self.permutations == 0:
            return Ranked(observed, *np.full((3, len(observed)), np.nan))
        z, pooled = np.empty((2, len(observed)))
        for genes in self.bins:
            centred = draws[genes] - draws[genes].mean(axis=1, keepdims=True, dtype=float)
            variance = centred.var(axis=1)
            # A gene that the shuffles seldom reach would get a huge z whenever they did.
            centred /= np.sqrt(np.maximum(variance, variance.mean() or 1))[:, None]
            z[genes], pooled[genes] = centred[:, 0], pooled_p(centred)
        return Ranked(observed, z, empirical_p(draws), false_discovery_control(pooled))


def one_by_one(score: Callable[[Array], Floats]) -> Statistic:
    """A function of genes by shuffles, from a function of a single shuffle."""
    return lambda orders: np.moveaxis(np.array([score(order) for order in orders.T.copy()]), 0, -1)


def null_for(inputs: Inputs, evidence: list[str], permutations: int, bin_size: int | None) -> Null:
    panels = np.zeros(len(inputs.genes), np.intp)
    for name in evidence:
        panels = np.unique(2 * panels + inputs.evidence[name].measured, return_inverse=True)[1]
    return Null(inputs.interactome.degree, permutations, inputs.seed, bin_size, panels)
