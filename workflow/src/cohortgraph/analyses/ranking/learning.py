"""Methods that learn from known genes. No gene is scored by a fit that knew it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from cohortgraph.analyses.ranking.inputs import Inputs, Ranked, Walk
from cohortgraph.analyses.ranking.significance import Null, one_by_one
from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import InputError
from cohortgraph.validation.splits import k_fold

NEAREST_GENES = 25


def held_out_ranking(
    score: Callable[[Array], Floats], inputs: Inputs, null: Null, folds: int
) -> Ranked:
    """Score each fold of genes with its known ones hidden. The null learns from random lists.

    `score` takes genes by lists, and gives the same shape.
    """
    known = inputs.known
    if min(known.sum(), (~known).sum()) < folds:
        raise InputError(
            f"{known.sum()} of the network's {len(known):,} genes are known, but each of the "
            f"{folds} folds needs a known gene and another. Change `known`, or lower `folds`."
        )
    fold = np.empty(len(known), np.intp)
    for split in k_fold(len(known), known, None, folds, 1, inputs.seed):
        fold[split.test] = split.fold

    def held_out(orders: Integers) -> Floats:
        scores, lists, folds_of = np.zeros(orders.shape), known[orders], fold[orders]
        for hidden in (folds_of == number for number in range(1, folds + 1)):
            np.copyto(scores, score(lists & ~hidden), where=hidden)
        return scores

    return null.test(held_out)


def ruffalo(
    inputs: Inputs,
    null: Null,
    walk: Walk,
    mutated: sparse.csr_array,
    changed: sparse.csr_array,
    folds: int,
) -> Ranked:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    one, other = map(walk(inputs.undirected), (mutated, changed))
    features = {"mutated": mutated.mean(axis=1), "changed": changed.mean(axis=1)}
    for name, heat in (("mutations", one), ("changes", other)):
        features |= {f"mean_{name}": heat.mean(axis=1), f"variance_{name}": heat.var(axis=1)}
    for name, join in (("minimum", np.minimum), ("maximum", np.maximum), ("product", np.multiply)):
        features[name] = join(one, other).mean(axis=1)
    design = scale(np.transpose(list(features.values())))

    def probability(positives: Array) -> Floats:
        model = LogisticRegression(solver="newton-cholesky").fit(design, positives)
        return model.predict_proba(design)[:, 1]

    ranked = held_out_ranking(one_by_one(probability), inputs, null, folds)
    quiet = [features[name] <= np.median(features[name]) for name in ("mutated", "changed")]
    silent = quiet[0] & quiet[1] & (ranked.score >= np.quantile(ranked.score, 0.95))
    return replace(ranked, details=features | {"silent": silent})


def epu(
    inputs: Inputs,
    null: Null,
    walk: Walk,
    networks: Sequence[sparse.csr_array],
    features: Floats,
    candidates: Floats,
    folds: int,
) -> Ranked:
    """Diffusion labels and weights the unlabelled genes, and three classifiers vote."""
    from scipy.optimize import nnls
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import kneighbors_graph
    from sklearn.preprocessing import scale
    from sklearn.svm import LinearSVC

    design, walks = scale(np.asfortranarray(features)), [walk(network) for network in networks]
    nearest = kneighbors_graph(design, min(NEAREST_GENES, len(design) - 1))

    def prior_of(positives: Array) -> Floats:
        prior = np.where(positives, 1, candidates)
        distance = np.linalg.norm(design - design[positives].mean(axis=0), axis=1)
        negatives = (prior == 0) & (distance > distance[~positives].mean())
        if not negatives.any():
            raise InputError(
                "No gene is left as a reliable negative. Give `features` that vary between genes, "
                "and `candidates` that leave most genes out."
            )
        return prior - negatives * prior.sum() / negatives.sum()

    def votes_on(lists: Array) -> Floats:
        priors = one_by_one(prior_of)(lists)
        heat = np.mean([diffuse(priors) for diffuse in walks], axis=0)
        return np.transpose(list(map(vote, lists.T.copy(), priors.T, heat.T.copy())))

    def vote(positives: Array, prior: Floats, heat: Floats) -> Floats:
        negatives = prior < 0
        label = positives | ((heat > 0) & ~negatives)
        weight = np.where(positives | negatives, np.abs(prior), np.abs(heat))
        weight *= len(label) / 2 / np.where(label, weight[label].sum(), weight[~label].sum())
        sign = 2.0 * label - 1
        bayes = GaussianNB(var_smoothing=1e-3).fit(design, label, weight)
        machine = LinearSVC(dual=False).fit(design, label, weight)
        votes = np.column_stack(
            [
                nearest @ (weight * sign) / np.maximum(nearest @ weight, 1e-300),
                2 * bayes.predict_proba(design)[:, 1] - 1,
                np.tanh(machine.decision_function(design)),
            ]
        )
        return votes @ nnls(votes * np.sqrt(weight)[:, None], sign * np.sqrt(weight))[0]

    return held_out_ranking(votes_on, inputs, null, folds)
