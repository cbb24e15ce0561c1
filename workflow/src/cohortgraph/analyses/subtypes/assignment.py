"""Give new patients a subtype, each by the votes of their nearest fitted patients."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd

from cohortgraph.analyses.flow import Flow
from cohortgraph.analyses.subtypes.finder import UNASSIGNED, Finder
from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError

AT_ONCE = 2000


def members(labels: Integers, count: int) -> Floats:
    """Patients by subtypes: one for a member, else zero."""
    return (labels[..., None] == np.arange(count)).astype(float)


def votes(nearness: Floats, subtypes: Integers, count: int) -> Floats:
    """Each subtype's share of the vote; NaN for someone who is near nobody."""
    sums = (nearness @ members(subtypes, count)).clip(0)
    totals = sums.sum(axis=1, keepdims=True)
    return sums / np.where(totals > 0, totals, np.nan)


def likeliest(shares: Floats) -> Integers:
    return np.where(np.isnan(shares[:, 0]), UNASSIGNED, shares.argmax(axis=1))


def numbered(labels: Integers, ids: pd.Index) -> pd.Series:
    """Subtypes as users see them: from 1, and missing for the unassigned."""
    return pd.Series(labels + 1, ids, "Int64", "subtype").where(labels >= 0)


class Assigner:
    """A fitted finder with its patients' subtypes. This is what is saved."""

    def __init__(self, finder: Finder) -> None:
        self.finder = finder

    def keep(self, subtypes: Integers) -> Self:
        self.subtypes_ = subtypes
        return self

    def assign(
        self, X: Individuals, flow: Flow, layers: Sequence[str]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The subtype of those who remain in the flow, with each subtype's share of their vote,
        and notes on whoever has none, lacks one of the `layers` or is in doubt."""
        count = int(self.subtypes_.max()) + 1
        shares, doubts = np.empty((len(X), count)), set[tuple[str, str]]()
        for start in range(0, len(X), AT_ONCE):
            some = slice(start, start + AT_ONCE)
            shares[some] = votes(self.finder.nearness(X[some]), self.subtypes_, count)
            doubts.update(self.finder.doubts(X[some]))
        table = pd.DataFrame(shares, X.table.index, range(1, count + 1)).add_prefix("share_")
        table.insert(0, "subtype", numbered(likeliest(shares), table.index))
        flow.drop(
            pd.Series("is near no patient of a subtype", table.index[table["subtype"].isna()])
        )
        if flow.remaining.empty:
            raise InputError(
                f"Nobody can be assigned, for example: {flow.table['reason'].iloc[0]}."
            )
        doubts.update(
            (person, f"They lack the layer {name}, so only their other data had a vote.")
            for name in layers
            for person in flow.remaining
            if name not in X.layers or person not in X.layers[name].arrays
        )
        return table.loc[flow.remaining].reset_index(), flow.notes(doubts)
