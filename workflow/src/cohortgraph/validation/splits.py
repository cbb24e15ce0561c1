"""Every split of individuals into training and test sets, outer and inner."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cohortgraph.arrays import Array, Integers


@dataclass(frozen=True)
class Split:
    repeat: int
    fold: int
    size: int
    test: Integers
    for_ranking: bool = False  # only measures of ranking use it, and they use no other

    @property
    def train(self) -> Integers:
        trains = np.ones(self.size, bool)
        trains[self.test] = False
        return trains.nonzero()[0]


def k_fold(
    size: int, strata: Array | None, groups: Array | None, folds: int, repeats: int, seed: int
) -> list[Split]:
    """Folds that share out `strata` evenly and keep each of the `groups` together."""
    from sklearn import model_selection as library

    splitter = {
        (False, False): library.KFold,
        (True, False): library.StratifiedKFold,
        (False, True): library.GroupKFold,
        (True, True): library.StratifiedGroupKFold,
    }[strata is not None, groups is not None]
    splits = []
    for repeat in range(1, repeats + 1):
        state = int(np.random.SeedSequence([seed, repeat]).generate_state(1)[0])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")  # checked by callers
            parts = list(
                splitter(folds, shuffle=True, random_state=state).split(
                    np.empty(size), strata, groups
                )
            )
        splits += [Split(repeat, fold, size, test) for fold, (_, test) in enumerate(parts, 1)]
    return splits


def by_label(labels: Array) -> list[Split]:
    """A fold for each distinct label."""
    distinct, codes = np.unique(labels, return_inverse=True)
    return [
        Split(1, fold + 1, len(labels), np.flatnonzero(codes == fold))
        for fold in range(len(distinct))
    ]


def leave_one_out(size: int, comparable: Sequence[Integers]) -> list[Split]:
    """Each individual alone, and then sets of individuals that a ranking can be judged on."""
    alone = by_label(np.arange(size))
    together = [Split(1, size + fold, size, rows, True) for fold, rows in enumerate(comparable, 1)]
    return alone + together


def inner_splits(
    size: int, strata: Array | None, groups: Array | None, folds: int, seed: int
) -> list[Split]:
    """Folds within a training set. They inherit its groups, unless it has only one."""
    if groups is not None and len(set(groups)) < 2:
        groups = None
    folds = min(folds, size if groups is None else len(set(groups)))
    if strata is not None:
        folds = max(2, min(folds, int(np.bincount(strata).max())))
    return [split for split in k_fold(size, strata, groups, folds, 1, seed) if len(split.test)]
