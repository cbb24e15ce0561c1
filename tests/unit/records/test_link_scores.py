"""Each scorer of links, against its definition written out plainly or against a library."""

from itertools import combinations
from statistics import NormalDist

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.events.histories import Histories
from cohortgraph.models.links import care, linear, on_graphs, rules
from cohortgraph.models.links.lessons import Pairs, Patients, indicators
from cohortgraph.models.links.topology import LINK_SCORES
from cohortgraph.networks.records.graphs import comorbidity
from cohortgraph.validation.link_ranks import Ranks, top_columns
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

CODES = [f"c{number:02}" for number in range(14)]


def histories(count, visits, seed):
    random = np.random.default_rng(seed)
    who = np.arange(count).repeat(2 * len(visits))
    code = (who % 3 * 4 + random.geometric(0.35, len(who))) % len(CODES)
    events = {"id": who + 1000, "visit": np.resize(visits, len(who)), "code": np.take(CODES, code)}
    return Histories.of(pd.DataFrame(events)).with_codes(CODES)


@pytest.fixture
def lesson():
    return Patients(histories(90, [1, 2, 3], 1), histories(90, [4], 2))


NEW = histories(12, [1, 2], 3)
HAS = indicators(NEW).toarray()


def voting(lesson, votes):
    """Who has what, who votes for what, and all cosines between new and training patients."""
    has, ballots = (lesson.ever,) * 2 if votes == "record" else (lesson.past, lesson.targets)
    has, ballots = has.toarray(), ballots.toarray()
    rarity = np.log(len(has) / has.sum(axis=0))
    return has, ballots, normalize(HAS * rarity) @ normalize(has * rarity).T


@pytest.mark.parametrize("votes", ["record", "later"])
@pytest.mark.parametrize("shared", [1, 2, 3])
def test_care_is_the_vote_of_similar_patients(lesson, votes, shared):
    has, ballots, cosines = voting(lesson, votes)
    weights, rates = normalize(cosines * (shared <= HAS @ has.T), "l1"), ballots.mean(axis=0)
    assert_allclose(
        care.care(lesson, votes, shared)(NEW), rates + (1 - rates) * (weights @ ballots)
    )


@pytest.mark.parametrize("votes", ["record", "later"])
def test_icare_takes_the_best_group_that_differs(lesson, votes):
    has, ballots, cosines = voting(lesson, votes)
    expected = np.tile(ballots.mean(axis=0), (len(NEW), 1))
    for patient, code in zip(*HAS.nonzero(), strict=True):
        group = has[:, code] > 0
        for other, column in enumerate(ballots.T):
            rate, pooled = column[group].mean(), np.append(column, column[group]).mean()
            error = np.sqrt(pooled * (1 - pooled) * (1 / group.sum() + 1 / len(has)))
            if abs(rate - column.mean()) > NormalDist().inv_cdf(0.9) * error:
                vote = np.average(column[group], weights=cosines[patient, group])
                expected[patient, other] = max(expected[patient, other], rate + (1 - rate) * vote)
    assert np.ptp(expected, axis=0).any()
    assert_allclose(care.icare(lesson, votes, 0.2)(NEW), expected)


@pytest.mark.parametrize("length", [1, 2])
def test_the_best_rule_counts(lesson, length, monkeypatch):
    monkeypatch.setattr(rules, "ROWS_AT_ONCE", 40)
    past, targets = lesson.past.toarray(), lesson.targets.toarray()
    expected = np.tile(targets.mean(axis=0), (len(NEW), 1))
    for best, own in zip(expected, HAS, strict=True):
        for size in range(1, length + 1):
            for premise in combinations(np.flatnonzero(own), size):
                met = targets[past[:, premise].all(axis=1)]
                np.maximum(best, met.sum(0) * (met.sum(0) >= 2) / max(len(met), 1), out=best)
    assert_allclose(rules.association_rules(lesson, 2, length)(NEW), expected)


def test_ridge_is_scikit_learns(lesson):
    peer = Ridge(7).fit(lesson.past.toarray(), lesson.targets.toarray())
    assert_allclose(linear.ridge(lesson, 7)(NEW), peer.predict(HAS), atol=1e-12)


def test_trajectory_ridge_learns_from_every_step(lesson):
    def counts(visits):
        return lesson.history.only(np.isin(lesson.history.visit, visits)).matrix(True).toarray()

    x = np.vstack([counts([0, 1, 2]), counts([0, 1]), counts([0])]).astype(float)
    y = np.vstack([lesson.later.matrix().toarray(), counts([2]), counts([1])]) * (x == 0)
    expected = Ridge(2).fit(normalize(x), y).predict(normalize(NEW.matrix(True).toarray()))
    assert_allclose(linear.trajectory_ridge(lesson, 2)(NEW), expected, atol=1e-6)


@pytest.mark.parametrize("rank", [3, 9])
def test_factorisation_is_the_conditional_mean_under_its_factors(lesson, rank):
    both = np.hstack([lesson.past.toarray(), lesson.targets.toarray()])
    pca, size = PCA(rank).fit(both), len(CODES)
    covariance = pca.components_.T * pca.explained_variance_ * (89 / 90) @ pca.components_
    weights = np.linalg.solve(
        covariance[:size, :size] + np.eye(size) / 10, covariance[:size, size:]
    )
    expected = pca.mean_[size:] + (HAS - pca.mean_[:size]) @ weights
    assert_allclose(linear.factorisation(lesson, rank, 0.1)(NEW), expected, atol=1e-9)


def test_directed_network_and_popularity_by_hand():
    def of(ids, codes, visits):
        events = pd.DataFrame({"id": list(ids), "code": list(codes), "visit": visits})
        return Histories.of(events).with_codes(list("xyz"))

    # a: x, y, z in turn; b: x, then x and y; c: y, then x.
    history, later = of("aabc", "xyxy", [1, 2, 1, 1]), of("abbc", "zxyx", 3)
    scores = on_graphs.directed(Patients(history, later))(of("pqq", "xxy", 1))
    assert_allclose(scores * 3, [[0, 2, 1], [1, 2, 2]])
    loops = on_graphs.directed(Patients(history, later, repeats=True))(history)
    assert_allclose(loops[0] * 3, [1, 0, 0])
    # New: x for 1 of 1 without it, y for 1 of 1, z for 1 of 3. Repeated: x for 1 of 2, y for none.
    assert_allclose(linear.popularity(Patients(history, later))(history)[0], [0.8, 0.8, 0.4])
    again = linear.popularity(Patients(history, later, repeats=True))(history)[0]
    assert_allclose(again[:2], [1.25 / 3, 0.25 / 3])


def test_topological_scores_are_networkxs():
    graph = nx.karate_club_graph()
    edges = sparse.csr_array(nx.to_numpy_array(graph, weight=None))
    peers = {
        "jaccard": nx.jaccard_coefficient(graph),
        "adamic_adar": nx.adamic_adar_index(graph),
        "resource_allocation": nx.resource_allocation_index(graph),
        "common_neighbours": nx.common_neighbor_centrality(graph, alpha=1),
    }
    for name, found in peers.items():
        first, second, expected = zip(*found, strict=True)
        assert_allclose(LINK_SCORES[name](edges)[first, second], expected)
    step = edges.toarray() / 2 / np.linalg.eigvalsh(edges.toarray())[-1]
    series = sum(np.linalg.matrix_power(step, length) for length in range(1, 60))
    assert_allclose(LINK_SCORES["katz"](edges), series)


def test_pair_ridge_leaves_each_code_out_of_its_own_regression(lesson):
    pairs = Pairs(comorbidity(lesson.history, "relative_risk"), np.zeros((0, 2), int))
    edges, fitted = pairs.edges.toarray(), []
    for code, column in enumerate(edges.T):
        others = np.delete(edges, code, axis=1)
        fitted.append(Ridge(3).fit(others, column).predict(others))
    assert_allclose(linear.pair_ridge(pairs, 3), np.transpose(fitted), atol=1e-12)


def test_ties_count_as_if_broken_at_random():
    random = np.random.default_rng(1)
    scores = np.append(random.integers(4, size=11), np.nan)
    ranks = Ranks.of(scores[None], np.zeros(13, int), np.append(np.arange(12), -1))
    places = (random.random((20_000, 11)) / 2 - scores[:11]).argsort().argsort() + 1
    assert_allclose(ranks.recall(4), [*(places <= 4).mean(axis=0), 0, 0], atol=0.015)
    assert_allclose(ranks.reciprocal_rank(), [*(1 / places).mean(axis=0), 0, 0], atol=0.01)
    areas = [roc_auc_score(truth, scores[:11]) for truth in np.eye(11)]
    assert_allclose(ranks.percentile(), [*areas, 0, 0])


def test_top_columns_are_candidates_only():
    found = top_columns(np.array([[1, np.nan, 3, 1], [np.nan, 0, np.nan, np.nan]]), 2)
    assert np.transpose(found).tolist() == [[0, 1, 2], [0, 2, 0], [1, 1, 1]]
