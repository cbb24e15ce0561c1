"""RegNet: each gene's impact on chosen targets, in a network learnt from expression."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse, stats

from cohortgraph.analyses.ranking.inputs import Inputs, Ranked, network_of
from cohortgraph.analyses.ranking.lasso_path import LassoPath, lasso_path
from cohortgraph.analyses.ranking.profiles import centred_rows, spread_over, usable_genes
from cohortgraph.analyses.ranking.significance import Null
from cohortgraph.arrays import Floats, Integers
from cohortgraph.errors import InputError
from cohortgraph.limits import require_memory
from cohortgraph.validation.splits import k_fold

PENALTIES = np.geomspace(1, 0.01, 60)  # on the scale of correlations
MOST_STEPS = 40  # of a lasso path


def _paths(
    expression: Floats, copies: Floats, train: Integers
) -> Iterator[tuple[Floats, Floats, LassoPath]]:
    """For each gene: its values, those of its path's entries, and the path on `train`.

    A gene's own copy number stands in its own place among the predictors.
    """

    def standardised(values: Floats) -> Floats:
        centred = values - values[:, train].mean(axis=1, keepdims=True)
        norms = np.linalg.norm(centred[:, train], axis=1, keepdims=True)
        return centred / np.where(norms > 1e-9, norms, np.inf)

    predictors, copies = standardised(expression), standardised(copies)
    seen = predictors[:, train]
    gram, cross = seen @ seen.T, copies[:, train] @ seen.T
    for gene in range(len(gram)):
        y, own = predictors[gene].copy(), gram[gene].copy()
        xy = own.copy()
        xy[gene], cross[gene, gene] = cross[gene, gene], 1
        gram[gene] = gram[:, gene] = cross[gene]
        path = lasso_path(gram, xy, min(MOST_STEPS, len(train) // 2))
        gram[gene] = gram[:, gene] = own
        entries = np.where(path.entered[:, None] == gene, copies[gene], predictors[path.entered])
        yield y, entries, path


def chosen_penalties(
    expression: Floats, copies: Floats, folds: int, repeats: int, seed: int
) -> Floats:
    """For each gene, the mean over repeats of the penalty that predicts it best."""
    genes, size = expression.shape
    errors = np.zeros((repeats, genes, len(PENALTIES)))
    for split in k_fold(size, None, None, min(folds, size), repeats, seed):
        for gene, (y, entries, path) in enumerate(_paths(expression, copies, split.train)):
            misses = y[split.test] - path.at(PENALTIES) @ entries[:, split.test]
            errors[split.repeat - 1, gene] += np.square(misses).sum(axis=1)
    return PENALTIES[errors.argmin(axis=2)].mean(axis=0)


@dataclass(frozen=True)
class Regulation:
    """The terms that passed. One from a gene to itself is that of its copy number."""

    regulators: Integers
    regulated: Integers
    sizes: Floats  # terms by individuals: |coefficient times predictor|
    explained: Floats  # by gene, its R²

    def flow(self, who: slice | list[int]) -> sparse.csr_array:
        """[j, i] is the part of gene i's R² that falls to j, among some individuals."""
        sizes, genes = self.sizes[:, who].mean(axis=1), len(self.explained)
        totals = np.maximum(np.bincount(self.regulated, sizes, genes), 1e-300)
        shares = sizes * (self.explained / totals)[self.regulated]
        return sparse.csr_array((shares, (self.regulators, self.regulated)), (genes, genes))


def regulation(expression: Floats, copies: Floats, penalties: Floats, fdr: float) -> Regulation:
    genes, size = expression.shape
    fits, p_values = [], []
    for gene, (y, entries, path) in enumerate(_paths(expression, copies, np.arange(size))):
        slopes = path.at(penalties[gene : gene + 1])[0]
        kept = np.flatnonzero(slopes)
        noise = max(np.square(y - slopes @ entries).sum(), 1e-12) / (size - len(kept) - 1)
        drops = path.drops_in_covariance(entries @ y)
        fits.append((y, path.entered[kept], slopes[kept, None] * entries[kept]))
        # A gene with no term was tested too, and counts in the correction.
        p_values.append(
            stats.f.sf(drops[kept] / noise, 2, size - len(kept) - 1) if len(kept) else [1]
        )
    corrected = stats.false_discovery_control(np.concatenate(p_values))
    passed = np.split(corrected <= fdr, np.cumsum(list(map(len, p_values))))
    regulators, sizes, explained = [], [], np.zeros(genes)
    for gene, (y, entered, terms) in enumerate(fits):
        chosen = np.flatnonzero(passed[gene][: len(entered)])
        regulators.append(entered[chosen])
        sizes.append(np.abs(terms[chosen]))
        if len(chosen):
            fit = max(np.corrcoef(y, terms[chosen].sum(axis=0))[0, 1], 0)
            explained[gene] = min(fit**2, 0.99)  # twins explain each other, and would never fade
    regulated = np.repeat(np.arange(genes), list(map(len, regulators)))
    return Regulation(np.concatenate(regulators), regulated, np.vstack(sizes), explained)


def impacts(flow: sparse.csr_array, targets: Floats) -> Floats:
    """(F + F² + ...) times the targets' weights."""
    step = flow @ targets
    total = step.copy()
    while step.max() > 1e-12 * targets.max():
        step = flow @ step
        total += step
    return total


def regnet(
    inputs: Inputs,
    null: Null,
    expression: Floats,
    copies: Floats,
    targets: Floats,
    max_genes: int,
    folds: int,
    repeats: int,
    fdr: float,
    by_individual: bool,
) -> Ranked:
    genes = usable_genes([expression], max_genes)
    require_memory(16 * len(genes) ** 2, f"RegNet on {len(genes):,} genes", "Lower `max_genes`.")
    if not (is_target := targets[genes] != 0).any():
        raise InputError("No target is among the genes of the network. Check `targets`.")
    expression, copies = centred_rows(expression[genes]), centred_rows(copies[genes])
    penalties = chosen_penalties(expression, copies, folds, repeats, inputs.seed)
    terms, weights = regulation(expression, copies, penalties, fdr), is_target / is_target.sum()
    flow = terms.flow(slice(None))
    network = network_of(inputs.genes, genes, flow, directed=True)
    ranked = null.among(genes, network.degree[genes]).test(
        lambda order: impacts(flow, weights[order])
    )
    details = {"explained": terms.explained, "by_copy_number": flow.diagonal()}
    ranked = spread_over(replace(ranked, details=details), genes, network)
    if not by_individual:
        return ranked
    own = [impacts(terms.flow([person]), weights) for person in range(len(inputs.people))]
    cells = pd.MultiIndex.from_product([inputs.people, inputs.genes[genes]], names=["id", "gene"])
    table = pd.DataFrame({"impact": np.ravel(own)}, cells).query("impact > 0").reset_index()
    return replace(ranked, tables={"individual_impacts": table})
