"""Plain NumPy and SciPy versions of the blocks that several baselines of omics methods share."""

from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.sparse.linalg import cg
from sklearn.utils import check_array


def random_edges(genes, seed=0, mean_degree=16):
    """Between `g0`, `g1`, ...: a ring, edges to hubs, and a dense pathway of the first 30."""
    rng, own = np.random.default_rng(seed), np.arange(genes)
    appeal = rng.permutation(np.arange(1, genes + 1) ** -0.5)
    ends = [
        [own, np.roll(own, 1)],
        rng.choice(genes, (2, genes * (mean_degree - 2) // 2), p=appeal / appeal.sum()),
        rng.integers(min(genes, 30), size=(2, 200)),
    ]
    pairs = np.unique(np.sort(np.hstack(ends), axis=0), axis=1)
    source, target = gene_names(genes).to_numpy()[pairs[:, pairs[0] < pairs[1]]]
    return pd.DataFrame({"source": source, "target": target})


def gene_names(genes):
    return pd.Index([f"g{number}" for number in range(genes)])


def adjacency(edges, genes):
    ends = genes.get_indexer(edges["source"]), genes.get_indexer(edges["target"])
    half = sparse.csr_array((np.ones(len(edges)), ends), (len(genes),) * 2)
    return half + half.T


def random_network(genes, seed=0):
    return adjacency(random_edges(genes, seed), gene_names(genes))


def by_column(network):
    return sparse.csr_array(network / np.maximum(network.sum(axis=0), 1e-300))


def symmetric(network):
    scale = sparse.diags_array(np.maximum(network.sum(axis=0), 1e-300) ** -0.5)
    return sparse.csr_array(scale @ network @ scale)


def walk(step, seeds, restart=0.3, tolerance=1e-6):
    """Power iteration on all samples at once, by default to the usual tolerance."""
    step, start = (1 - restart) * step, restart * np.asarray(seeds, float)
    heat, enough = start, tolerance * np.abs(seeds).sum(axis=0)
    while True:
        before, heat = heat, step @ heat + start
        if (np.abs(heat - before).sum(axis=0) <= enough).all():
            return heat


def mashup(networks, dimensions):
    """The authors' dense formulation."""
    total, eye = 0, np.eye(networks[0].shape[0])
    for network in networks:
        logs = np.log(0.5 * linalg.inv(eye - 0.5 * by_column(network).toarray()) + 1 / len(eye))
        total += logs @ logs.T
    values, vectors = linalg.eigh(total, subset_by_index=[len(eye) - dimensions, len(eye) - 1])
    return (vectors * values**0.25)[:, ::-1]


def network_weights(values, first, second, query):
    """GeneMANIA's regression, by its Gram matrix. `values` are the listed pairs by networks."""
    labels, inside = query - query.mean(), query.sum()
    counted = query[first] | query[second]
    pairs = inside * (inside - 1) + 2 * inside * (~query).sum()
    mean = (-(labels[~query].sum() ** 2) - (labels[query] ** 2).sum()) / pairs
    rows, targets = values[counted], (labels[first] * labels[second])[counted] - mean
    sums, gram, wanted = 2 * rows.sum(axis=0), 2 * (rows.T @ rows), 2 * (rows.T @ targets)
    gram = gram - np.outer(sums, sums) / pairs + np.eye(len(sums))
    weights, kept = np.zeros(len(sums)), np.arange(len(sums))
    while len(kept):
        found = linalg.solve(gram[np.ix_(kept, kept)], wanted[kept], assume_a="pos")
        if (found > 0).all():
            weights[kept] = found / found.sum()
            break
        kept = kept[found > 0]
    return weights


def genemania(networks):
    """Returns the function from a query to the nodes' scores."""
    networks = [symmetric(each) for each in networks]
    first, second = sparse.triu(sum(networks)).nonzero()
    values = np.column_stack([each[first, second] for each in networks])

    def scores(query):
        weights = network_weights(values, first, second, query)
        weights = weights if weights.any() else weights + 1 / len(weights)
        joined = sum(weight * each for weight, each in zip(weights, networks, strict=True))
        system = sparse.diags_array(1 + joined.sum(axis=0)) - joined
        return cg(system, 2.0 * query - 1, rtol=1e-8)[0]

    return scores


def multiplex(layers):
    """Two layers as one network of copies."""
    eye = sparse.eye_array(layers[0].shape[0])
    return sparse.block_array([[layers[0], eye], [eye, layers[1]]], format="csr")


def heterogeneous(first, second, links):
    """One step, in which a node with links follows one half of the time."""
    (stay, leave), (stay_there, back) = (
        (by_column(own) * (1 - (away.sum(axis=0) > 0) / 2), by_column(away) / 2)
        for own, away in ((first, links.T), (second, links))
    )
    return sparse.block_array([[stay, back], [leave, stay_there]], format="csr")


def in_snfpy(name, *arguments, **settings):
    import snf

    # snfpy 0.2.2 passes an argument that scikit-learn has since renamed.
    with patch("snf.compute.check_array", lambda x, copy=False, **_: check_array(x, copy=copy)):
        return getattr(snf, name)(*arguments, **settings)
