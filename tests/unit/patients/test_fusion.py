"""Fusion and spectral clustering, against SNFtool 2.3.1, NEMO and CancerSubtypes."""

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.networks.patients import spectral
from cohortgraph.networks.patients.similarity import ScaledEuclidean
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score
from support import real_data

VIEWS = (1, 2, 3)


def reference(name):
    path = real_data("../reference/similarity/snftool") / f"{name}.tsv"
    return pd.read_csv(path, sep="\t", index_col=0)


def random_networks(size, count, seed=0):
    halves = np.random.default_rng(seed).random((count, size, size))
    return [half + half.T for half in halves]


def by_definition(networks, neighbours, rounds):
    def normalised(matrix):
        matrix = matrix * (1 - np.eye(len(matrix)))
        matrix = matrix / (2 * matrix.sum(axis=1, keepdims=True)) + np.eye(len(matrix)) / 2
        return (matrix + matrix.T) / 2

    full = [normalised(each) for each in networks]
    local = [each * (each >= np.sort(each)[:, [-neighbours]]) for each in full]
    local = [each / each.sum(axis=1, keepdims=True) for each in local]
    for _ in range(rounds):
        others = [(sum(full) - each) / (len(full) - 1) for each in full]
        full = [normalised(s @ p @ s.T) for s, p in zip(local, others, strict=True)]
    return normalised(sum(full) / len(full))


@pytest.mark.parametrize(
    ("distance", "rounds", "name"),
    [("euclid", 20, ""), ("euclid", 1, "_t1"), ("sqeuclid", 20, "")],
)
def test_snf_equals_snftool(distance, rounds, name):
    given = [reference(f"affinity_{distance}_view{view}") for view in VIEWS]
    fused, expected = cg.fuse(given, 10, rounds), reference(f"fused_{distance}_v2.3.1{name}")
    assert_allclose(fused.loc[expected.index, expected.index], expected, rtol=0, atol=1e-14)


def test_nemo_equals_the_authors():
    tables = [reference(f"input_view{view}") for view in VIEWS]
    tables = [(each - each.mean()) / each.std() for each in tables]
    tables = [tables[0], tables[1][10:], tables[2][:50]]
    measure = ScaledEuclidean(10, squared=True, standardise=False)
    given = [pd.DataFrame(measure.fit(t.to_numpy()).among(), t.index, t.index) for t in tables]
    expected = reference("nemo_partial_affinity")
    found = cg.nemo(given, 10).loc[expected.index, expected.columns]
    assert_allclose(found, expected, rtol=0, atol=1e-12)


def test_spectrum_and_clusters_follow_snftool():
    fused, clusters = reference("fused_euclid_v2.3.1"), reference("clusters")
    values, _ = spectral.laplacian_spectrum(fused.to_numpy(), 8)
    assert_allclose(values, reference("laplacian_eigenvalues")["euclid_v2.3.1"], atol=1e-12)
    assert cg.spectral_clusters(fused).max() == 3
    for count in (2, 3, 4):  # its rotation has one start, and may end a patient away
        crossed = pd.crosstab(
            cg.spectral_clusters(fused, count), clusters[f"euclid_v2.3.1_k{count}"]
        )
        assert crossed.max(axis="columns").sum() >= 59


@pytest.mark.parametrize(
    ("size", "count", "neighbours", "rounds"),
    [(5, 2, 2, 3), (32, 3, 7, 2), (33, 2, 32, 4), (101, 4, 20, 20), (40, 2, 5, 0)],
)
def test_snf_equals_its_definition(size, count, neighbours, rounds):
    given = list(np.random.default_rng(size).random((count, size, size)))
    before = np.copy(given)
    expected = by_definition(given, neighbours, rounds)
    assert_allclose(cg.fuse(given, neighbours, rounds), expected, rtol=1e-12)
    assert (before == given).all()


def test_nemo_on_a_worked_case():
    one = pd.DataFrame([[3.0, 1, 0], [1, 3, 2], [0, 2, 3]], [*"abc"], [*"abc"])
    two = pd.DataFrame([[1.0, 1, 0], [1, 1, 0], [0, 0, 1]], [*"bcd"], [*"bcd"])
    fused = cg.nemo({"one": one, "two": two}, 2)
    assert fused.loc["a", "b"] == pytest.approx(1 / 4)
    assert fused.loc["b", "c"] == pytest.approx((2 / 5 + 2 / 5 + 1 / 2 + 1 / 2) / 2)
    assert fused.loc["a", "d"] == pytest.approx((1 / 4 + 9 / 10) / 5)  # the mean of the others


@pytest.mark.parametrize("join", [cg.fuse, cg.nemo])
def test_order_changes_nothing_even_with_ties(join):
    generator, ids = np.random.default_rng(3), [f"p{number}" for number in range(45)]
    codes = generator.integers(3, size=(2, 45, 2))
    given = [
        pd.DataFrame(np.exp(-np.abs(each[:, None] - each).sum(axis=2)), ids, ids) for each in codes
    ]
    shuffled = [each.loc[generator.permutation(ids), generator.permutation(ids)] for each in given]
    assert_allclose(join(shuffled[::-1], 8).loc[ids, ids], join(given, 8), rtol=1e-10)


def test_clusters_do_not_depend_on_order():
    (network,), order = random_networks(60, 1), np.random.default_rng(1).permutation(60)
    shuffled = cg.spectral_clusters(network[np.ix_(order, order)], 4)
    assert adjusted_rand_score(cg.spectral_clusters(network, 4)[order], shuffled) == 1


def test_an_outlier_is_no_cluster():
    network = np.kron(np.eye(2), np.ones((10, 10))) + 0.2
    network[0, 1:] = network[1:, 0] = network[0, 1:] / 1000
    assert cg.spectral_clusters(network, 2).tolist() == [1] * 10 + [2] * 10


@pytest.mark.parametrize("apart", [0, 0.1])
def test_lanczos_finds_the_same_spectrum(monkeypatch, apart):
    (network,) = random_networks(120, 1)
    network *= np.kron(np.eye(4), np.ones((30, 30))) + apart
    expected, _ = spectral.laplacian_spectrum(network, 6)
    monkeypatch.setattr(spectral, "MOST_DIRECT", 0)
    assert_allclose(spectral.laplacian_spectrum(network, 6)[0], expected, atol=1e-10)
    assert adjusted_rand_score(cg.spectral_clusters(network), np.arange(120) // 30) == 1


def test_a_patient_like_nobody_spoils_nothing():
    given = random_networks(30, 2)
    for each in given:
        each[0] = each[:, 0] = 0
    fused = cg.fuse(given, 5)
    assert np.isfinite(fused).all()
    assert not fused[0, 1:].any()


FRAME = pd.DataFrame(random_networks(6, 1)[0], [*"abcdef"], [*"abcdef"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cg.fuse([FRAME, FRAME]), "`neighbours` is 20, and there are 6 patients"),
        (lambda: cg.nemo([FRAME, FRAME.iloc[:3, :3]], 3), "Network 2 has 3 patients"),
        (
            lambda: cg.fuse({"x": FRAME, "y": FRAME.iloc[:5, :5]}, 2),
            "'y' lacks values for 'f'.*NEMO",
        ),
        (lambda: cg.fuse([FRAME, FRAME.to_numpy()], 2), "all data frames"),
        (lambda: cg.fuse([FRAME, FRAME - 1], 2), "Network 2: It has a negative"),
        (lambda: cg.fuse([np.ones((6, 6)), np.ones((5, 5))], 2), "5 patients and the first has 6"),
        (lambda: cg.fuse([FRAME.iloc[:, :4], FRAME], 2), "same ids"),
        (lambda: cg.fuse(np.ones((6, 6)), 2), "patients by patients"),
        (lambda: cg.fuse([], 2), "Give a list"),
        (lambda: cg.spectral_clusters(np.triu(FRAME), 2), "symmetric"),
        (lambda: cg.spectral_clusters(FRAME), "6 nodes allow 2 to 4"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(cg.InputError, match=message):
        call()
