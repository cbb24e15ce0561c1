import copy
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError
from cohortgraph.networks.correlation import pearson, spearman
from cohortgraph.networks.individual.backgrounds import background_for
from cohortgraph.networks.individual.pairs import ListedPairs, Pairs
from cohortgraph.networks.individual.single_sample import (
    AgainstGroup,
    interpolation,
    lioness,
    perturbation,
)
from cohortgraph.networks.observations import estimator
from cohortgraph.study.networks.correlations import Pearson
from cohortgraph.study.networks.single_sample import Lioness, Perturbation
from scipy import stats


@estimator
def covariance(observations):
    return np.cov(observations.T)


def upper(matrix):
    return matrix[np.triu_indices(len(matrix), 1)]


PEERS = [
    (pearson, lambda values: upper(np.corrcoef(values.T))),
    (spearman, lambda values: upper(stats.spearmanr(values).statistic)),
    (covariance, lambda values: upper(np.cov(values.T))),
]


def table(count=14, variables=6, seed=0):
    rng = np.random.default_rng(seed)
    return (50 + rng.normal(size=(count, variables)) + rng.normal(size=(count, 1))).round(1)


def individuals(values, **columns):
    ids = [f"p{number}" for number in range(len(values))]
    labels = pd.DataFrame({"node": [f"g{number}" for number in range(values.shape[1])]})
    layer = Records(labels, dict(zip(ids, values[:, None], strict=True)))
    return Individuals(pd.DataFrame(columns, ids), {"genes": layer})


@pytest.mark.parametrize(("ours", "peer"), PEERS)
def test_lioness_equals_refitting(ours, peer):
    values, new = table(), table(3, seed=1)
    expected = [14 * peer(values) - 13 * peer(np.delete(values, q, 0)) for q in range(14)]
    np.testing.assert_allclose(lioness(values, ours), expected, atol=1e-10)
    expected = [15 * peer(np.vstack([values, person])) - 14 * peer(values) for person in new]
    np.testing.assert_allclose(lioness(values, ours, new=new), expected, atol=1e-10)


@pytest.mark.parametrize(("ours", "peer"), PEERS)
def test_a_member_leaves_the_reference_before_being_scored(ours, peer):
    values, members = table(), np.arange(14) < 9
    others = [values[members & (np.arange(14) != q)] for q in range(14)]
    expected = [peer(np.vstack([g, x])) - peer(g) for g, x in zip(others, values, strict=True)]
    np.testing.assert_allclose(perturbation(values, members, ours), expected, atol=1e-11)


def test_z_uses_the_reference_without_the_individual():
    values, members = table(), np.arange(14) < 9
    found = perturbation(values, members, scale="z")
    for person, group in ((0, values[1:9]), (12, values[:9])):
        before = upper(np.corrcoef(group.T))
        change = upper(np.corrcoef(np.vstack([group, values[person]]).T)) - before
        np.testing.assert_allclose(found[person], change * (len(group) - 1) / (1 - before**2))


@pytest.mark.parametrize("ours", [pearson, spearman, covariance])
def test_gaps_get_the_mean_of_the_background_alone(ours):
    values, new = table(), table(3, seed=1) + 5
    values[2, 1] = new[0, 1] = new[1, 4] = np.nan
    whole, whole_new = (np.where(np.isnan(v), np.nanmean(values, 0), v) for v in (values, new))
    found = lioness(values, ours, new=new)
    np.testing.assert_allclose(found, lioness(whole, ours, new=whole_new), atol=1e-9)
    np.testing.assert_allclose(lioness(values, ours), lioness(whole, ours), atol=1e-9)
    np.testing.assert_array_equal(found[:1], lioness(values, ours, new=new[:1]))


def test_the_closed_form_and_a_refit_agree_on_constant_and_empty_variables():
    values = table()
    values[:, 0], values[:, 1], values[:, 2] = 0.1, np.nan, np.arange(14) == 3
    values[5, 0] = np.nan
    found = lioness(values)
    np.testing.assert_allclose(found, lioness(values, lambda v: pearson(v)), atol=1e-10)
    assert np.isnan(found).sum(axis=1).tolist() == [9, 9, 9, 12, *[9] * 10]


@pytest.mark.parametrize("ours", [pearson, spearman, covariance])
def test_listed_edges_are_those_of_the_whole_network(ours):
    frame = pd.DataFrame(table(), list("ABCDEFGHIJKLMN"), list("fedcba"))
    edges = [("a", "f"), ("f", "a"), ("c", "c"), ("d", "b")]
    expected = lioness(frame, ours)[[("f", "a"), ("d", "b")]]
    pd.testing.assert_frame_equal(lioness(frame, ours, edges=edges), expected, atol=1e-10)


def test_frames_are_joined_by_label():
    frame = pd.DataFrame(table(), list("ABCDEFGHIJKLMN"), list("abcdef"))
    members = pd.Series(np.arange(14) < 9, frame.index)
    found = perturbation(frame[9:], frame[:9].iloc[:, ::-1])
    pd.testing.assert_frame_equal(found, perturbation(frame, members[::-1])[9:])
    assert found.columns[:2].tolist() == [("a", "b"), ("a", "c")]


def test_listed_edges_need_no_matrix():
    values, edges = table(20, 3000), [(i, i + 1) for i in range(2999)]
    lioness(values[:, :5], edges=edges[:4])  # compiles
    for ours in (pearson, spearman):
        tracemalloc.start()
        found = lioness(values, ours, new=values[:2], edges=edges)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert found.shape == (2, 2999)
        assert peak < 3000**2


def test_a_constant_node_of_an_interactome_is_missing_and_no_isolate():
    values = table(variables=5)
    values[:, 2] = 1
    pairs = ListedPairs(read=lambda _: [("g0", "g1"), ("g1", "g2"), ("g1", "g4")])
    source = AgainstGroup("genes", pairs, background_for(pearson, pairs), interpolation, {})
    source.learn(X := individuals(values))
    assert source.nodes(X.variables("genes")) == ["g0", "g1", "g2", "g4"]
    a, b = lioness(values)[0, [0, 6]]
    nan = np.nan
    expected = [[0, a, nan, 0], [a, 0, nan, b], [nan, nan, 0, nan], [0, b, nan, 0]]
    np.testing.assert_allclose(next(source.networks(X, trained=True)).weights, expected)


@pytest.mark.parametrize("pairs", [Pairs(True), ListedPairs(True, read=lambda _: [("g1", "g0")])])
def test_a_directed_estimator_keeps_both_directions(pairs):
    def slopes(values):
        return np.cov(values.T) / values.var(axis=0, ddof=1)[:, None] - np.eye(2)

    values = table(variables=2)
    source = AgainstGroup("genes", pairs, background_for(slopes, pairs), interpolation, {})
    source.learn(X := individuals(values))
    expected = 14 * slopes(values) - 13 * slopes(values[1:])
    np.testing.assert_allclose(next(source.networks(X, True)).weights, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("column", "condition"),
    [
        (["Control"] * 7 + [None] + ["case"] * 6, "control"),
        ([1.0] * 7 + [np.nan] + [2.0] * 6, "01"),
        ([1.0] * 7 + [np.nan] + [2.0] * 6, {"other_than": 2}),
        (np.arange(14.0), {"max": 6}),
    ],
)
def test_the_reference_column_is_read_in_training_only(column, condition):
    values = table()
    settings = Perturbation.model_validate(
        {
            "method": "perturbation",
            "of": {"method": "spearman", "layer": "genes"},
            "reference": {"group": condition},
        }
    )
    assert (settings.columns, settings.training_columns) == ([], ["group"])
    source, train = copy.deepcopy(settings.build()), individuals(values, group=column)[:11]
    source.learn(train)
    found = [*source.edges(train, True), *source.edges(individuals(values)[11:], False)]
    np.testing.assert_allclose(found, perturbation(values, np.arange(14) < 7, spearman))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: lioness(table(3)), "at least 4 individuals"),
        (lambda: lioness(np.ones((9, 3))), "No edge joins"),
        (lambda: lioness([["a", "b"]] * 5), "numbers only"),
        (lambda: lioness(table(variables=4), new=table()), "same columns"),
        (lambda: lioness(table(), edges=[("x", "y")]), "`edges` names .*x.*y"),
        (lambda: lioness(table(), edges=[(0, 1), (1, "x")]), "which the table lacks"),
        (lambda: perturbation(table(), [0, 1, 2]), "True or False"),
        (lambda: perturbation(table(), table(), spearman, scale="z"), "Pearson"),
    ],
)
def test_bad_input_is_explained(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_an_estimator_that_needs_time_order_is_refused():
    class Lagged(Pearson):
        @property
        def needs_time_order(self):
            return True

    with pytest.raises(ValueError, match="individuals in no order"):
        Lioness(method="lioness", of=Lagged(method="pearson", layer="genes"))
