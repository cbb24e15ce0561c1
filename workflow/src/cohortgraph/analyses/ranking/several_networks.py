"""Rankings that draw on several networks at once: for function, interactions and disease."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.analyses.ranking.inputs import Inputs, Ranked
from cohortgraph.analyses.ranking.learning import held_out_ranking
from cohortgraph.analyses.ranking.significance import Null, one_by_one
from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.data.genes.interactome import Interactome
from cohortgraph.errors import InputError, listing
from cohortgraph.graph.diffusion.genemania import NetworkStack, propagate_labels
from cohortgraph.graph.diffusion.multilayer import HeterogeneousWalk
from cohortgraph.validation.splits import k_fold

RIDGE = 0.1  # of the typical squared singular value, for dimensions that training hardly spans


def genemania(
    inputs: Inputs, null: Null, networks: Sequence[sparse.csr_array], names: list[str], folds: int
) -> Ranked:
    stack = NetworkStack.of(networks)

    def propagated(query: Array) -> Floats:
        return propagate_labels(stack.combined(stack.weights(query)), 2.0 * query - 1)

    ranked = held_out_ranking(one_by_one(propagated), inputs, null, folds)
    weights = pd.DataFrame({"network": names, "weight": stack.weights(inputs.known)})
    shares = ", ".join(f"{name} {weight:.0%}" for name, weight in weights.to_numpy())
    notes = (f"With all known genes, the networks weigh: {shares}.",) * (len(names) > 1)
    return replace(ranked, notes=notes, tables={"network_weights": weights})


def _regression(design: Floats) -> Floats:
    """Genes by dimensions, whose transpose takes genes' values to ridge coefficients."""
    gram = design.T @ design
    return design @ np.linalg.pinv(gram + RIDGE * np.median(gram.diagonal()) * np.eye(len(gram)))


def classify_embedding(inputs: Inputs, null: Null, embedding: Floats, folds: int) -> Ranked:
    """A least-squares classifier, so that each shuffle costs two products and no fit."""
    fit = _regression(embedding)
    return held_out_ranking(lambda known: embedding @ (fit.T @ known), inputs, null, folds)


def genetic_interactions(
    inputs: Inputs,
    null: Null,
    embedding: Floats,
    pairs: sparse.csr_array,
    queries: Integers,
    folds: int,
) -> Ranked:
    """Regress whether two genes interact on the products of their dimensions.

    A gene's score is its highest with a query, from a fit that saw none of its own pairs.
    """
    from sklearn.metrics import roc_auc_score

    pairs, count = pairs.sign(), len(embedding)
    if pairs.nnz < 2 * folds:
        raise InputError(
            f"Only {pairs.nnz // 2} of the `pairs` have both genes in the interactome, for "
            f"{folds} folds. Check that both spell their genes alike."
        )
    hidden = [split.test for split in k_fold(count, None, None, folds, 1, inputs.seed)]
    fits = [_regression(embedding * ~np.isin(np.arange(count), h)[:, None]) for h in hidden]

    def with_queries(order: Integers) -> Floats:
        moved, scores = pairs[order][:, order], np.empty((count, len(queries)))
        for genes, fit in zip(hidden, fits, strict=True):
            scores[genes] = embedding[genes] @ (fit.T @ (moved @ (fit @ embedding[queries].T)))
        scores[queries, np.arange(len(queries))] = scores.min()
        return scores

    generator, areas = np.random.default_rng(inputs.seed), []
    for genes, fit in zip(hidden, fits, strict=True):
        rows, partners = pairs[genes].nonzero()
        own, decoys = genes[rows], generator.permutation(partners)
        if len(own) and (false := (pairs[own, decoys] == 0) & (own != decoys)).any():
            ends = np.r_[own, own[false]], np.r_[partners, decoys[false]]
            reach = embedding @ (fit.T @ (pairs @ fit))
            scores = np.einsum("ij,ij->i", reach[ends[0]], embedding[ends[1]])
            areas.append((len(own), roc_auc_score(np.arange(len(scores)) < len(own), scores)))
    held_out = pd.DataFrame(areas, columns=["pairs", "auc"])
    note = (
        "The pairs of held-out genes were told from the same pairs rewired with an AUC of "
        f"{held_out['auc'].mean():.2f}. Degree alone would give about 0.50."
    )
    best = queries[with_queries(np.arange(count)).argmax(axis=1)]
    return replace(
        null.test(one_by_one(lambda order: with_queries(order).max(axis=1))),
        details={"partner": inputs.genes[best], "listed": pairs[np.arange(count), best] > 0},
        notes=(note,) * bool(areas),
        tables={"held_out_pairs": held_out},
    )


def walk_from(
    inputs: Inputs, null: Null, walk: Callable[[Floats], Floats], seeds: Floats | None, folds: int
) -> Ranked:
    """Without `seeds`, from the known genes, a fold of which is held out in turn."""
    if seeds is None:
        return held_out_ranking(walk, inputs, null, folds)
    return null.test(lambda order: walk(seeds[order]))


def places_of(network: Interactome, labels: Sequence[str], setting: str) -> Integers:
    if not (places := network.locate(labels)).size or places.max() < 0:
        raise InputError(
            f"The network has none of `{setting}`, such as {listing(labels, 3)}. Its nodes are "
            f"{listing(network.genes, 3)}. Spell them alike."
        )
    return np.unique(places[places >= 0])


@dataclass(frozen=True)
class SecondNetwork:
    """Other nodes than genes, such as diseases."""

    network: Interactome
    links: sparse.csr_array  # genes by its nodes
    seeds: Floats

    @classmethod
    def of(
        cls, genes: Interactome, second: Interactome, links: Interactome, seeds: list[str] | None
    ) -> Self:
        """Directed links lead from the gene; others may name their ends in either order."""
        arcs = links.adjacency.tocoo()
        rows, columns = genes.locate(links.genes)[arcs.row], second.locate(links.genes)[arcs.col]
        if not (kept := (rows >= 0) & (columns >= 0)).any():
            raise InputError(
                f"None of the `links`, between {listing(links.genes, 3)}, joins a gene of the "
                f"interactome to a node of `second`, such as {listing(second.genes, 3)}. Spell "
                "them alike."
            )
        shape, starts = (len(genes.genes), len(second.genes)), np.zeros(len(second.genes))
        if seeds is not None:
            starts[places_of(second, seeds, "second_seeds")] = 1
        across = sparse.csr_array((arcs.data[kept], (rows[kept], columns[kept])), shape)
        return cls(second, across, starts)

    def walk(
        self,
        inputs: Inputs,
        null: Null,
        layers: Sequence[sparse.csr_array],
        seeds: Floats | None,
        folds: int,
        settings: Mapping[str, Any],
    ) -> Ranked:
        # A held-out gene's link to its own disease would give it away.
        links = self.links * (1 - self.seeds) if seeds is None else self.links
        walk = HeterogeneousWalk(layers, self.network.adjacency, links, **settings)

        def on_genes(given: Floats) -> Floats:
            return walk(given, np.multiply.outer(self.seeds, np.ones(given.shape[1:])))[0]

        scores = walk(inputs.known if seeds is None else seeds, self.seeds)[1]
        table = pd.DataFrame({"node": self.network.genes, "score": scores, "seed": self.seeds > 0})
        note = (
            f"Links between the interactome and the second network: {self.links.nnz:,}. Seeds "
            f"found in that network: {self.seeds.sum():,.0f}."
        )
        return replace(
            walk_from(inputs, null, on_genes, seeds, folds),
            notes=(note,),
            tables={"second_ranking": table.sort_values("score", ascending=False, kind="stable")},
        )
