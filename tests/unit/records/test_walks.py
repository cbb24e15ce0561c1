"""Walks against their exact transition probabilities, and the vectors learnt from them."""

import os
import subprocess
import sys

import cohortgraph as cg
import numpy as np
import pytest
from cohortgraph.graph.walking.skip_gram import skip_gram
from scipy import sparse, stats


def small_graph(weighted, directed):
    random = np.random.default_rng(3)
    weights = (random.random((7, 7)) < 0.6) * (random.uniform(0.2, 3, (7, 7)) if weighted else 1.0)
    np.fill_diagonal(weights, 0)
    return weights if directed else np.triu(weights) + np.triu(weights).T


@pytest.mark.parametrize(("p", "q"), [(1, 1), (1, 0.5), (0.1, 1), (4, 3), (0.05, 0.4), (0.3, 4)])
@pytest.mark.parametrize(("weighted", "directed"), [(False, False), (True, False), (True, True)])
def test_steps_have_the_probabilities_of_node2vec(p, q, weighted, directed):
    weights = small_graph(weighted, directed)
    walks = cg.random_walks(sparse.csr_array(weights), walks=1500, length=20, p=p, q=q)
    triples = np.lib.stride_tricks.sliding_window_view(walks, 3, axis=1).reshape(-1, 3)
    seen = np.zeros((7, 7, 7))
    np.add.at(seen, tuple(triples[triples[:, 2] >= 0].T), 1)
    bias = np.where(np.eye(7), 1 / p, np.where(weights > 0, 1, 1 / q))
    chance = weights[None] * bias[:, None]
    expected = seen.sum(axis=2, keepdims=True) * chance / chance.sum(axis=2, keepdims=True)
    possible = expected > 0
    assert not seen[~possible].any()
    pairs = possible.any(axis=2).sum()
    assert stats.chisquare(seen[possible], expected[possible], ddof=pairs - 1).pvalue > 1e-4


def test_a_metapath_is_followed_with_the_weights_of_its_edges():
    kinds = np.array(["code", "code", "code", "patient", "patient", "group"])
    weights = np.ones((6, 6)) - np.eye(6)
    weights[:3, 3] = 3
    path = ["code", "patient", "code", "group", "code"]
    walks = cg.random_walks(weights, walks=500, length=11, kinds=kinds, metapath=path)
    assert (kinds[walks] == np.resize(path[:-1], 11)).all()
    assert (walks[:, 1::4] == 3).mean() == pytest.approx(0.75, abs=0.02)


def test_the_seed_decides_the_walks():
    weights = small_graph(True, False)
    first, again, other = (cg.random_walks(weights, q=0.5, seed=seed) for seed in (1, 1, 2))
    assert first.shape == (70, 40)
    assert (first == again).all()
    assert (first != other).mean() > 0.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"adjacency": [[0, -1], [1, 0]]}, "finite weights of 0 or more"),
        ({"p": 0}, "between 0.001 and 1000"),
        ({"starts": [2]}, "No walk can start at '2'"),
        ({"metapath": ["a", "b", "a"]}, "needs `kinds`"),
        ({"metapath": ["a", "b"], "kinds": ["a", "b"]}, "must end with"),
        ({"metapath": ["a", "a"], "kinds": ["a", "b"]}, "No edge leads"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(cg.InputError, match=message):
        cg.random_walks(**{"adjacency": [[0, 1], [1, 0]]} | change)


def test_vectors_separate_communities_and_an_isolate_has_none():
    group = np.repeat([0, 1, 2], [30, 30, 1])
    weights = (group[:, None] == group) * (1 - np.eye(61))
    weights[0, 30] = weights[30, 0] = 1
    vectors = skip_gram(cg.random_walks(weights, walks=20), 61, 8, 5, 1, seed=1)
    alike = vectors[:60] @ vectors[:60].T > 0
    assert (alike == (group[:60, None] == group[:60])).all()
    assert not vectors[60].any()


def test_vectors_are_the_same_in_another_process():
    walks = "cg.random_walks(1 - np.eye(20))"
    script = (
        "import numpy as np, cohortgraph as cg;"
        "from cohortgraph.graph.walking.skip_gram import skip_gram;"
        f"print(skip_gram({walks}, 20, 4, 5, 2, 1).tobytes().hex())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    there = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert (
        there.strip() == skip_gram(cg.random_walks(1 - np.eye(20)), 20, 4, 5, 2, 1).tobytes().hex()
    )
