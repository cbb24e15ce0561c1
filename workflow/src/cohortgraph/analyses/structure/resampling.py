"""Estimate a network again and again, on rows that are drawn in one of three ways.

A draw's seed is made of the study's seed, the scheme, the groups and the draw's number. So the
draws are the same for every estimator, and however they are split over jobs.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from numpy.random import Generator

from cohortgraph.arrays import Floats, Integers
from cohortgraph.errors import InputError
from cohortgraph.graph.metrics.centrality import CENTRALITIES, SignedNetwork
from cohortgraph.networks.base import Network

EDGE, LARGEST_DIFFERENCE, GLOBAL_STRENGTH = "edge", "largest_difference", "global_strength"
DROPPED_SHARES = np.linspace(0.05, 0.75, 10)
Groups = tuple[str, ...]


@dataclass(frozen=True)
class Statistics:
    """From answers to one row of numbers: the edges, then each centrality of each node."""

    fit: Callable[[Floats], Network]
    nodes: pd.Index
    centralities: Sequence[str]
    communities: Integers | None = None

    @cached_property
    def pairs(self) -> tuple[Integers, Integers]:
        first, second = np.triu_indices(len(self.nodes), 1)
        return first, second

    @cached_property
    def labels(self) -> pd.DataFrame:
        first, second = (self.nodes[side] for side in self.pairs)
        parts = [{"statistic": EDGE, "node": first, "other": second}]
        parts += [{"statistic": name, "node": self.nodes} for name in self.centralities]
        return pd.concat(map(pd.DataFrame, parts), ignore_index=True)

    def of_network(self, weights: Floats) -> Floats:
        network = SignedNetwork(weights, self.communities)
        values = (CENTRALITIES[name](network) for name in self.centralities)
        return np.concatenate([weights[self.pairs], *values])

    def of(self, answers: Floats) -> Floats:
        return self.of_network(self.fit(answers).weights)

    def differences(self, rows: Floats) -> Floats:
        """From a row a group: the range over groups of each statistic, after the two overall."""
        edges, ranges = len(self.pairs[0]), np.ptp(rows, axis=0)
        strengths = np.abs(rows[:, :edges]).sum(axis=1)
        return np.concatenate([[ranges[:edges].max(), np.ptp(strengths)], ranges])


@dataclass(frozen=True)
class Draws:
    """A row of `values` for each draw that worked, and why each of the others did not."""

    values: list[Floats]
    numbers: list[int]
    failures: dict[int, str]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            [row for part in parts for row in part.values],
            [number for part in parts for number in part.numbers],
            {number: why for part in parts for number, why in part.failures.items()},
        )

    def matrix(self, width: int) -> Floats:
        return np.reshape(self.values, (-1, width))


def bootstrap(statistics: Statistics, groups: list[Floats], _: int, random: Generator) -> Floats:
    (answers,) = groups
    return statistics.of(answers[random.integers(len(answers), size=len(answers))])


def case_drop(
    statistics: Statistics, groups: list[Floats], number: int, random: Generator
) -> Floats:
    """The shares take turns, so that each gets a tenth of the draws."""
    (answers,) = groups
    kept = round(len(answers) * (1 - DROPPED_SHARES[number % len(DROPPED_SHARES)]))
    return statistics.of(answers[random.permutation(len(answers))[:kept]])


def permutation(statistics: Statistics, groups: list[Floats], _: int, random: Generator) -> Floats:
    """Whole rows change groups, with their gaps; the sizes stay."""
    pooled = np.concatenate(groups)
    ends = np.cumsum([len(each) for each in groups[:-1]])
    shuffled = np.split(pooled[random.permutation(len(pooled))], ends)
    return statistics.differences(np.array([statistics.of(each) for each in shuffled]))


def each_alone(groups: Iterable[str]) -> list[Groups]:
    return [(group,) for group in groups]


def contrasts(groups: Iterable[str]) -> list[Groups]:
    """All groups at once and, if there are more than two, each pair."""
    every = tuple(groups)
    return list(dict.fromkeys([every, *combinations(every, 2)]))


SCHEMES: dict[str, tuple[Callable[..., Floats], Callable[[Iterable[str]], list[Groups]]]] = {
    "bootstraps": (bootstrap, each_alone),
    "case_drops": (case_drop, each_alone),
    "permutations": (permutation, contrasts),
}


def resample(
    scheme: str,
    statistics: Statistics,
    answers: Mapping[str, pd.DataFrame],
    numbers: Sequence[int],
    seed: int,
) -> dict[Groups, Draws]:
    """A draw that fails is kept as a failure, and not drawn again."""
    draw, units = SCHEMES[scheme]
    found = {}
    for labels in units(answers):
        groups = [np.ascontiguousarray(answers[label]) for label in labels]
        stream = [seed, *"\n".join([scheme, *labels]).encode()]
        draws = found[labels] = Draws([], [], {})
        for number in numbers:
            try:
                row = draw(statistics, groups, number, np.random.default_rng([number, *stream]))
            except InputError as error:
                draws.failures[number] = str(error)
            else:
                draws.values.append(row)
                draws.numbers.append(number)
    return found
