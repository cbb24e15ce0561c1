"""NetICS and Shi's method, which rank genes within each patient and then merge the ranks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse, special, stats

from cohortgraph.analyses.ranking.inputs import Evidence, Inputs, Ranked, Walk
from cohortgraph.analyses.ranking.neighbours import two_steps
from cohortgraph.analyses.ranking.significance import Null, one_by_one
from cohortgraph.arrays import Floats, Integers
from cohortgraph.errors import InputError, listing
from cohortgraph.networks.standardise import mean_ranks


def robust_aggregate(ranks: sparse.sparray) -> Floats:
    """-log10 of robust rank aggregation's rho, for genes by lists of ranks in (0, 1].

    A gene that a list lacks has no entry there, and counts as its last.
    """
    listed, (genes, lists) = sparse.coo_array(ranks), ranks.shape
    order = np.lexsort((listed.data, listed.row))
    gene, rank = listed.row[order], listed.data[order]
    k = np.arange(len(gene)) - np.searchsorted(gene, gene) + 1
    with np.errstate(divide="ignore"):
        tail = np.log(special.betainc(k, lists - k + 1, rank))
    tiny = tail < -600  # the tail underflows, and is all but its first term
    tail[tiny] = stats.binom.logpmf(k[tiny], lists, rank[tiny])
    scores = np.zeros(genes)
    np.maximum.at(scores, gene, -tail / np.log(10))
    return scores


POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "sum": lambda ranks: 1 - ranks.mean(axis=1),
    "median": lambda ranks: 1 - np.median(ranks, axis=1),
    "robust": lambda ranks: robust_aggregate(sparse.coo_array(ranks)),
}


def changed_genes(changes: Sequence[Evidence], genes: pd.Index, fdr: float) -> sparse.csr_array:
    """Genes by one column, or by individuals if some of the evidence is their own calls."""
    tested = [each.p_values for each in changes if each.p_values is not None]
    sets = [each.calls.toarray() for each in changes if each.p_values is None]
    if tested:
        table = pd.concat(tested, axis="columns").dropna(how="all")
        fisher = stats.chi2.sf(-2 * np.log(table).sum(axis=1), 2 * table.count(axis=1))
        found = table.index[stats.false_discovery_control(fisher) < fdr]
        sets.append(genes.isin(found)[:, None])
    if not np.any(changed := sum(sets) > 0):
        raise InputError(
            f"No gene of the network counts as changed in {listing(each.name for each in changes)}"
            ". Check that evidence, or raise `fdr`."
        )
    return sparse.csr_array(changed, dtype=float)


def netics(
    inputs: Inputs,
    null: Null,
    walk: Walk,
    aberrant: sparse.csr_array,
    changed: sparse.csr_array,
    pooling: str,
) -> Ranked:
    """The heat that flows down from the aberrations, times that which flows up from the changes."""
    if changed.shape[1] not in (1, aberrant.shape[1]):
        raise InputError("The changes are individuals' own, so take the aberrations from a layer.")
    usable = (aberrant.sum(axis=0) > 0) & (changed.sum(axis=0) > 0)
    if not usable.any():
        raise InputError("Nobody has both an aberrant and a changed gene in the network.")
    aberrant, changed = aberrant[:, usable], changed[:, usable] if changed.shape[1] > 1 else changed
    down, up = walk(inputs.adjacency), walk(inputs.adjacency.T)

    def score(order: Integers) -> Floats:
        # Scaling a patient's seeds to a total of 1 would change no rank.
        effects = (down(aberrant[order]) * up(changed[order])).T.astype(np.float32, order="C")
        # Unreached genes come last. Their mean rank would rise whenever fewer were reached.
        ranks = mean_ranks(-effects.T).T
        ranks = np.where(effects > 0, ranks, len(order)).T
        return POOLINGS[pooling](ranks / len(order))

    note = (
        f"{usable.sum():,} of {len(usable):,} individuals have seeds of both kinds in the network "
        f"and count. On average they have {aberrant.sum() / usable.sum():,.0f} aberrant and "
        f"{changed.sum() / changed.shape[1]:,.0f} changed genes there."
    )
    return replace(null.test(one_by_one(score)), notes=(note,))


def shi(
    inputs: Inputs, null: Null, mutated: sparse.csr_array, outlying: sparse.csr_array
) -> Ranked:
    links = inputs.undirected

    def score(order: Integers) -> Floats:
        found = two_steps(links, mutated[order], outlying[order])
        ranks = pd.Series(found.data.astype(np.float32)).groupby(found.col).rank(ascending=False)
        candidates = max(len(np.unique(found.row)), 1)
        return robust_aggregate(sparse.coo_array((ranks / candidates, found.coords), found.shape))

    linked = len(np.unique(two_steps(links, mutated, outlying).col))
    note = f"{linked:,} of {mutated.shape[1]:,} individuals have a mutated gene beside an outlier."
    return replace(null.test(one_by_one(score)), notes=(note,))
