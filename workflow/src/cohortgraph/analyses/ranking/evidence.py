"""From a file's scores, or a layer's individuals, to evidence about the genes of a network."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from cohortgraph.analyses.ranking.inputs import Evidence
from cohortgraph.arrays import Array
from cohortgraph.data.batches import node_order
from cohortgraph.data.conditions import matching
from cohortgraph.data.genes.interactome import Interactome, place_seeds
from cohortgraph.errors import InputError

SMALLEST_P = 1e-300  # stands for a p-value of 0


@dataclass(frozen=True)
class Observed:
    """By the data's own gene labels."""

    summary: pd.DataFrame
    values: pd.DataFrame | None = None
    p_values: pd.Series | None = None

    @property
    def lists_only_hits(self) -> bool:
        """Mutation calls and tables of scores omit the genes with none; assays, the unmeasured."""
        if self.values is None or self.p_values is not None:
            return self.p_values is None
        return bool(self.values.isin([0, 1]).all(axis=None))

    def on(self, network: Interactome, name: str, negative: str, absent: str | None) -> Evidence:
        places, genes = network.locate(self.summary.index), network.genes
        rule = "keep" if negative == "refuse" else negative  # TieDIE reads signs; others refuse
        summary = place_seeds(self.summary.to_numpy(float), places, genes, rule)
        if not np.nan_to_num(summary).any(axis=0).all():
            raise InputError(
                f"The evidence {name!r} gives no gene of the network a score other than zero. "
                "Check its columns and its genes' labels."
            )
        is_zero = self.lists_only_hits if absent is None else absent == "zero"
        labels = np.where(places < 0, self.summary.index, genes[places])
        return Evidence(
            name,
            pd.DataFrame(np.nan_to_num(summary), genes, self.summary.columns),
            np.logical_or(np.isfinite(summary).any(axis=1), is_zero),
            None
            if self.values is None
            else place_seeds(self.values.to_numpy(float), places, genes, "keep"),
            None if self.p_values is None else self.p_values.groupby(labels).min(),
        )


def of_p_values(table: pd.DataFrame) -> Observed:
    if table.shape[1] > 1:
        raise InputError("Name its one column of p-values in `scores`.")
    p_values = table.iloc[:, 0]
    for gene, value in p_values[(p_values < 0) | (p_values > 1)].items():
        raise InputError(f"{gene!r} has {value:g}, which is no p-value. Check `scores`.")
    p_values = p_values.clip(lower=SMALLEST_P)
    return Observed(np.log10(1 / p_values).to_frame(), p_values=p_values)


def _mean(values: pd.DataFrame, groups: pd.Categorical | None, cutoff: float) -> Observed:
    return Observed(values.mean(axis="columns").to_frame(), values)


def _frequency(values: pd.DataFrame, groups: pd.Categorical | None, cutoff: float) -> Observed:
    return _mean((values != 0).astype(float).mask(values.isna()), groups, cutoff)


def _outliers(values: pd.DataFrame, groups: pd.Categorical | None, cutoff: float) -> Observed:
    distance = values.sub(values.mean(axis="columns"), axis="index").abs()
    beyond = distance.gt(cutoff * values.std(axis="columns") + 1e-12, axis="index")
    return _mean(beyond.astype(float).mask(values.isna()), groups, cutoff)


def _difference(values: pd.DataFrame, groups: pd.Categorical | None, cutoff: float) -> Observed:
    """Welch's t of the second group against the first."""
    first, second = (values.loc[:, marked] for marked in two_groups(groups))
    if min(first.shape[1], second.shape[1]) < 2:
        raise InputError(
            f"The `groups` have {first.shape[1]} and {second.shape[1]} individuals, but a t test "
            "needs two in each. Check `groups` and `where`."
        )
    moments = [
        moment(each, axis="columns").to_numpy()
        for each in (second, first)
        for moment in (pd.DataFrame.mean, pd.DataFrame.std, pd.DataFrame.count)
    ]
    with np.errstate(all="ignore"):
        t, p_values = scipy.stats.ttest_ind_from_stats(*moments, equal_var=False)
    defined = np.isfinite(t) & (moments[1] + moments[4] > 1e-12)
    table = pd.DataFrame({"t": t, "p": np.maximum(p_values, SMALLEST_P)}, values.index)
    table.loc[~defined] = np.nan
    return Observed(table[["t"]], values, table["p"])


def _significance(values: pd.DataFrame, groups: pd.Categorical | None, cutoff: float) -> Observed:
    tested = of_p_values(pd.DataFrame(_difference(values, groups, cutoff).p_values))
    return Observed(tested.summary, values, tested.p_values)


SUMMARIES: dict[str, Callable[[pd.DataFrame, pd.Categorical | None, float], Observed]] = {
    each.__name__.lstrip("_"): each
    for each in (_mean, _frequency, _outliers, _difference, _significance)
}


def two_groups(groups: pd.Categorical | None) -> list[Array]:
    if groups is None or len(groups.categories) != 2:
        found = 0 if groups is None else len(groups.categories)
        raise InputError(
            f"This compares two groups, and the analysis has {found}. Name a column in `groups`, "
            "and keep two of its values with `where`."
        )
    return [groups.codes == code for code in (0, 1)]


def ordered_groups(labels: pd.Series, reference: str | None) -> pd.Categorical:
    first = labels[matching(labels, [reference])].unique().tolist() if reference else []
    return pd.Categorical(labels, list(dict.fromkeys([*first, *node_order(labels.unique())])))
