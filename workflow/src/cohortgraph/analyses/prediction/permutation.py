"""Test the gain over the covariates by shuffling whose layers are whose."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cohortgraph.analyses.prediction.fitting import predict_held_out
from cohortgraph.analyses.prediction.performance import main_score
from cohortgraph.analyses.sample import Sample
from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.batches import Records
from cohortgraph.data.events.stored import layer_of
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError

if TYPE_CHECKING:
    from cohortgraph.models.base import Model


def donors(sample: Sample, sites: pd.Series | None, seed: int, number: int) -> Integers:
    """For each individual, whose layers they get: someone's of the same site.

    Many small groups, such as families, swap whole with groups of the same size.
    """
    generator, size = np.random.default_rng([seed, number]), len(sample.y)
    site = np.zeros(size, int) if sites is None else pd.factorize(sites)[0]
    unit = (
        np.arange(size)
        if (groups := sample.independent_groups) is None
        else pd.factorize(groups)[0]
    )
    blocks: dict[tuple[int, ...], list[Integers]] = {}
    order = np.lexsort((site, unit))
    for rows in np.split(order, np.flatnonzero(np.diff(unit[order])) + 1):
        blocks.setdefault(tuple(site[rows]), []).append(rows)
    is_mixed = not sample.shares_outcomes  # else shuffling within a group changes nothing
    movable = sum(
        len(members) * len(pattern)
        for pattern, members in blocks.items()
        if len(members) > 1 or (is_mixed and len(pattern) > 1 and len(set(pattern)) == 1)
    )
    if movable < size / 2:
        raise InputError(
            f"Only {movable} of {size} individuals can swap data with others of their site, so "
            "the test would have no power. Set `site` to a column with larger groups."
        )
    donor = np.arange(size)
    for pattern, members in blocks.items():
        swapped = generator.permutation(np.array(members))
        if len(set(pattern)) == 1:
            swapped = generator.permuted(swapped, axis=1)
        donor[np.array(members)] = swapped
    return donor


def permuted_score(model: Model, sample: Sample, X: Individuals, donor: Integers) -> float:
    """The main measure of the whole validation, with every fitted part fitted again."""
    whose = dict(zip(X.ids, np.array(X.ids, object)[donor], strict=True))

    def borrowed(records: Mapping[str, Records]) -> dict[str, Records]:
        return {key: _lent(each, whose) for key, each in records.items()}

    X = replace(X, layers=borrowed(X.layers), stored=borrowed(X.stored))
    return main_score(
        sample, [predict_held_out(model, X, sample.y, split) for split in sample.splits]
    )


def p_value(observed: float, permuted: Floats) -> float:
    """The covariates' own score is the same in every permutation, so this ranks the gain."""
    return float((1 + (permuted >= observed - 1e-12).sum()) / (1 + len(permuted)))


def _lent(records: Records, whose: Mapping[str, str]) -> Records:
    if records.histories is None:
        return replace(records, arrays=_Borrowed(records.arrays, whose))
    lent = records.histories.select(list(whose.values()))
    return layer_of(replace(lent, ids=pd.Index(list(whose), dtype="str")))


@dataclass(frozen=True)
class _Borrowed(Mapping[str, Floats]):
    arrays: Mapping[str, Floats]
    whose: Mapping[str, str]

    def __getitem__(self, person: str) -> Floats:
        return self.arrays[self.whose[person]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.whose)

    def __len__(self) -> int:
        return len(self.whose)
