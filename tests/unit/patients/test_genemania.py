"""GeneMANIA against the Java engine's output, and against its definition written out."""

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.graph.diffusion.genemania import NetworkStack, normalised
from cohortgraph.networks.patients.similarity import Pearson
from scipy import sparse
from sklearn.linear_model import Ridge
from support import real_data


def random_networks(count, nodes, seed):
    generator = np.random.default_rng(seed)
    upper = np.triu(generator.random((count, nodes, nodes)), 1)
    upper *= generator.random(upper.shape) < 0.3
    return upper + upper.swapaxes(1, 2)


def by_definition(networks, query, labels):
    pairs = (query[:, None] | query) & ~np.eye(len(query), dtype=bool)
    inputs = np.column_stack([normalised(each).toarray()[pairs] for each in networks])
    target = np.outer(labels - labels.mean(), labels - labels.mean())[pairs]
    kept, found = np.arange(len(networks)), np.zeros(len(networks))
    while kept.size:
        coefficients = Ridge(alpha=1).fit(inputs[:, kept], target).coef_
        if (coefficients > 0).all():
            found[kept] = coefficients
            break
        kept = kept[coefficients > 0]
    return found


@pytest.mark.parametrize(("count", "nodes"), [(1, 12), (9, 30), (150, 16)])
def test_many_queries_at_once_equal_a_plain_regression_for_each(count, nodes):
    networks, generator = random_networks(count, nodes, count), np.random.default_rng(1)
    labels = generator.normal(size=(nodes, 19))
    found = NetworkStack.of(networks).coefficients(labels > 0.3, labels)
    expected = np.column_stack([by_definition(networks, each > 0.3, each) for each in labels.T])
    assert found == pytest.approx(expected, abs=1e-8)
    assert (expected == 0).any()
    signs = NetworkStack.of(networks).coefficients(labels > 0.3, labels, signs_only=True)
    assert ((signs > 0) == (expected > 0)).all()


@pytest.mark.parametrize("name", ["SURVIVEYES", "SURVIVENO"])
def test_weights_and_scores_equal_the_engine(name):
    folder = real_data("../reference/similarity/netdx_kirc")

    def read(part, index):
        return pd.read_csv(next(folder.glob(f"split1_{name}_{part}.*")), sep="\t", index_col=index)

    expected, networks = read("engine_scores", "ID"), {}
    for network, genes in read("profiles", ["network", "gene_index"]).groupby("network"):
        others = genes.columns[1:]  # the R package loses the first patient
        alike = Pearson().fit(genes[others].to_numpy().T).among() - 3 * np.eye(len(others))
        kept = alike.clip(0) * (alike >= np.sort(alike)[:, [-50]])
        networks[network] = pd.DataFrame(np.fmax(kept, kept.T).round(5), others, others).reindex(
            index=genes.columns, columns=genes.columns
        )
    weights, scores = cg.genemania(networks, expected.index[expected["label"] == 1])
    engine = read("engine_weights", "network")["weight"].reindex(weights.index, fill_value=0)
    assert weights.to_numpy() == pytest.approx(engine, abs=1e-6)
    assert scores[expected.index].to_numpy() == pytest.approx(expected["discriminant"], abs=1e-6)


def test_sparse_and_reordered_networks_give_the_same():
    networks, query = random_networks(6, 40, 3), np.arange(40) < 11
    weights, scores = cg.genemania(networks, query)
    order = np.random.default_rng(0).permutation(40)
    shuffled = [sparse.csr_array(each[np.ix_(order, order)]) for each in networks[::-1]]
    again = cg.genemania(shuffled, query[order])
    assert again[0][::-1] == pytest.approx(weights, abs=1e-9)
    assert again[1] == pytest.approx(scores[order], abs=1e-9)


def test_useless_networks_get_equal_weights():
    query = np.arange(6) < 3
    across = 1.0 * (query[:, None] != query)
    assert cg.genemania([across, 0 * across], query)[0].tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("network", "query", "message"),
    [
        (-np.ones((3, 3)), [True, False, False], "negative"),
        (np.tri(3), [True, False, False], "not symmetric"),
        (np.ones((3, 3)), [0, 2], "true for some"),
        (pd.DataFrame(np.ones((2, 2)), ["a", "b"], ["a", "b"]), ["c"], "No network has 'c'"),
    ],
)
def test_bad_input_is_refused(network, query, message):
    with pytest.raises(cg.InputError, match=message):
        cg.genemania([network], query)
