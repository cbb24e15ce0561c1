from functools import cache

import numpy as np
import pandas as pd
import pytest
from cohortgraph.errors import InputError
from cohortgraph.graph.sparsifiers.edge_order import rank_edges
from cohortgraph.networks.series.dependence import generalised_association, mutual_information
from cohortgraph.networks.series.distributions import jensen_shannon, kullback_leibler
from cohortgraph.networks.series.visibility import visibility_graph
from cohortgraph.networks.series.warping import dynamic_time_warping, segment_warping
from cohortgraph.networks.series.windows import edge_frequency
from cohortgraph.networks.standardise import mean_ranks
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.linalg import block_diag
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import mutual_info_score
from ts2vg import HorizontalVG, NaturalVG


def observations(seed, rows=60, nodes=4):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, nodes)) + rng.normal(size=(rows, 1))


def pairwise(measure, columns):
    network = np.array([[measure(one, other) for other in columns] for one in columns])
    np.fill_diagonal(network, 0)
    return network


@pytest.mark.parametrize("bins", [2, 5])
def test_mutual_information_equals_scikit_learn(bins):
    values = observations(1)
    expected = pairwise(mutual_info_score, [pd.qcut(x, bins, labels=False) for x in values.T])
    assert_allclose(mutual_information(values, bins, False), expected, atol=1e-12)


def test_equal_values_share_a_bin():
    answers = (observations(2) > 0.5).astype(float)
    assert_allclose(
        mutual_information(answers),
        pairwise(lambda *pair: mutual_info_score(*pair) - 1 / 120, answers.T),
        atol=1e-12,
    )
    with pytest.raises(InputError, match=r"at least 64.*Lower `bins`"):
        mutual_information(answers, bins=8)


def area_under_ranks(x, y):
    rows, ranks = len(x), []
    for row in range(rows):
        in_x, in_y = (np.delete(np.abs(each - each[row]), row).round(9) for each in (x, y))
        ranks.append(stats.rankdata(in_y)[in_x == in_x.min()].mean())
    return (rows - np.mean(ranks)) / (rows - 1)


@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_generalised_association_follows_its_definition(decimals):
    values = observations(3).round(decimals)
    one_way = pairwise(area_under_ranks, values.T)
    assert_allclose(generalised_association(values), (one_way + one_way.T) / 2, atol=1e-12)


def test_generalised_association_sees_what_correlation_misses():
    x, noise = np.random.default_rng(0).normal(size=(2, 800))
    found = generalised_association(np.column_stack([x, 3 - 2 * x, x**2, noise]))[0]
    assert found[1] == pytest.approx(1)
    assert found[2] > 0.8
    assert found[3] == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("standardise", [False, True])
def test_similarities_of_distributions_equal_scipy(standardise):
    values = observations(4) * [1, 1.2, 0.7, 1] + [0, 0.3, 0, 1]
    grid = np.linspace(-14, 14, 3000)
    columns = (stats.zscore(values) if standardise else values).T
    densities = [stats.gaussian_kde(x)(grid) + 1e-300 for x in columns]
    expected = pairwise(lambda p, q: 1 - jensenshannon(p, q, base=2), densities)
    assert_allclose(jensen_shannon(values, standardise), expected, atol=1e-5)

    def floored(p, q):
        ratio = np.maximum(p, p.max() / 1000) / np.maximum(q, q.max() / 1000)
        return np.exp(-np.trapezoid((p - q) * np.log(ratio), grid))

    expected = pairwise(floored, densities)
    assert_allclose(kullback_leibler(values, standardise), expected, atol=1e-3)


@pytest.mark.parametrize("estimate", [jensen_shannon, kullback_leibler])
def test_distributions_far_apart_have_no_similarity(estimate):
    x = observations(5)[:, 0]
    assert_allclose(estimate(np.column_stack([x, x[::-1], x, x + 200]))[0], [0, 1, 1, 0], atol=1e-4)
    apart = x[:, None] + [0, 30, 60, 90]
    with pytest.raises(InputError, match=r"6 of its 6 pairs.*standardise: true"):
        estimate(apart)
    assert_allclose(estimate(apart, standardise=True), 1 - np.eye(4), atol=1e-6)
    with pytest.raises(InputError, match="standardise: true"):
        estimate(np.column_stack([x, x * 1e6]))


def test_one_outlier_does_not_decide_the_kullback_leibler_similarity():
    values = np.random.default_rng(0).normal(size=(60, 2))
    before = kullback_leibler(values)[0, 1]
    values[0, 0] = 8
    assert kullback_leibler(values)[0, 1] > 0.7 * before


def test_ties_lower_the_ceiling_of_the_generalised_association():
    halves = np.repeat([[0.0, 0.0], [1.0, 1.0]], 30, axis=0)
    assert generalised_association(halves)[0, 1] == pytest.approx(0.76, abs=0.01)


def warping_cost(x, y, shift):
    @cache
    def cost(s, t):
        if min(s, t) < 0 or (shift is not None and abs(s - t) > shift):
            return 0 if s == t == -1 else np.inf
        return (x[s] - y[t]) ** 2 + min(cost(s - 1, t), cost(s, t - 1), cost(s - 1, t - 1))

    return cost(len(x) - 1, len(y) - 1)


@pytest.mark.parametrize("shift", [None, 0, 2])
def test_warping_follows_its_recursion_on_each_side_of_a_gap(shift):
    values = observations(6, rows=21, nodes=13)
    values[12] = np.nan

    def similarity(x, y):
        cost = warping_cost(x[:12], y[:12], shift) + warping_cost(x[13:], y[13:], shift)
        return 1 / (1 + np.sqrt(cost / 20))

    expected = pairwise(similarity, stats.zscore(values, nan_policy="omit").T)
    assert_allclose(dynamic_time_warping(values, shift), expected, atol=1e-12)


def test_segments_that_differ_only_in_timing_are_alike():
    series = [0, 2, 0, 0, 0, 0, 2, 0, 2, np.nan, 2, 2, 2, 0, 2]  # z-scores of -1 and 1
    one, two = 1 / (1 + np.sqrt(np.array([4, 8]) / 4))  # points that find no equal
    expected = [[0, 1, one], [1, 0, two], [one, two, 0]]
    assert_allclose(segment_warping(series, 4), expected)
    assert segment_warping(series, 4, max_shift=0)[0, 1] == pytest.approx(1 / (1 + np.sqrt(2)))
    with pytest.raises(InputError, match=r"2 segments.*Shorten `length`"):
        segment_warping(series, 5)


@pytest.mark.parametrize(("horizontal", "peer"), [(False, NaturalVG), (True, HorizontalVG)])
@pytest.mark.parametrize("decimals", [0, 1, 8])
def test_visibility_graphs_equal_ts2vg(horizontal, peer, decimals):
    series = np.random.default_rng(decimals).normal(size=400).cumsum().round(decimals)
    parts = [peer().build(part).adjacency_matrix() for part in (series[:250], series[251:])]
    series[250] = np.nan
    assert_array_equal(visibility_graph(series, horizontal=horizontal), block_diag(*parts))


def test_points_on_a_line_block_the_view():
    line = (1000 + 0.1 * np.arange(50)).round(1)
    assert_array_equal(visibility_graph(line), np.eye(50, k=1) + np.eye(50, k=-1))


def test_a_series_too_long_for_a_dense_network_is_refused():
    with pytest.raises(InputError, match="30,000 time points"):
        visibility_graph(np.arange(30_000))
    with pytest.raises(InputError, match="15,000 segments"):
        segment_warping(np.arange(30_000), 2)


def test_one_series_is_chosen_by_its_label():
    table = pd.DataFrame({"pulse": [3, 1, 2, 5], "flat": 1})
    assert_array_equal(visibility_graph(table, "pulse"), visibility_graph([3, 1, 2, 5]))
    for node, message in [
        (None, "`node` is needed"),
        ("puls", "mean 'pulse'"),
        ("flat", "constant"),
    ]:
        with pytest.raises(InputError, match=message):
            visibility_graph(table, node)


@pytest.mark.parametrize("step", [1, 4])
def test_edge_frequency_equals_rolling_correlations(step):
    values = observations(7, nodes=6)
    values[30, 2] = np.nan
    values[:14, 0] = 0.1
    rolling = pd.DataFrame(values).rolling(10).corr().to_numpy().reshape(60, 6, 6)
    ends = np.array([*range(9, 30, step), *range(40, 60, step)])
    edges = rolling[ends][:, *np.triu_indices(6, 1)]
    edges[ends < 14, :5] = 0  # the first node is flat
    strongest = (stats.rankdata(-edges, axis=1) <= 5) & (edges > 0)
    for rule, kept in [({"weight": 0.4}, edges > 0.4), ({"density": 0.3}, strongest)]:
        found = edge_frequency(values, 10, step, **rule)
        assert_allclose(found[np.triu_indices(6, 1)], kept.mean(axis=0))
        assert_array_equal(found, found.T)


def test_edge_frequency_needs_windows_and_edges():
    with pytest.raises(InputError, match=r"0 windows.*Shorten `window`"):
        edge_frequency(observations(1), 61, weight=0.3)
    with pytest.raises(InputError, match="No edge is left"):
        edge_frequency(observations(1), 30, weight=0.99)


def test_mutual_information_does_not_tell_the_length_of_a_series():
    short, long = (np.random.default_rng(0).normal(size=(rows, 40)) for rows in (80, 300))
    plain, corrected = (
        mutual_information(short, 4, how).mean() - mutual_information(long, 4, how).mean()
        for how in (False, True)
    )
    assert plain > 0.04
    assert abs(corrected) < 0.005


@pytest.mark.parametrize("seed", range(4))
def test_mean_ranks_equal_pandas(seed):
    values = observations(seed, rows=90).round([0, 1, 9, 9][seed])
    values[np.random.default_rng(seed).random(values.shape) < 0.1 * (seed % 2)] = np.nan
    before = values.copy()
    np.testing.assert_array_equal(mean_ranks(values), pd.DataFrame(before).rank())
    np.testing.assert_array_equal(values, before)


def test_a_visibility_graph_is_ranked_as_it_is_in_floats():
    links = visibility_graph(observations(0)[:, 0])
    for found, expected in zip(rank_edges(links), rank_edges(1.0 * links), strict=True):
        np.testing.assert_array_equal(found, expected)
