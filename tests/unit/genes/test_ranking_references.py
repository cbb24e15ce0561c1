"""The ranking systems against the authors' programs, and their blocks against plain formulas."""

from dataclasses import dataclass
from functools import partial

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.ranking import coexpression, evaluation, growth, mediators, regnet
from cohortgraph.analyses.ranking.evidence import SUMMARIES, Observed, of_p_values
from cohortgraph.analyses.ranking.inputs import Inputs
from cohortgraph.analyses.ranking.lasso_path import lasso_path
from cohortgraph.analyses.ranking.neighbours import omega
from cohortgraph.analyses.ranking.significance import Null
from cohortgraph.analyses.ranking.smoothing import mnd
from cohortgraph.analyses.ranking.tiedie import causal_edges
from cohortgraph.data.genes.interactome import Interactome
from cohortgraph.graph.diffusion.operators import Diffusion
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.linear_model import lars_path
from sklearn.metrics import average_precision_score, roc_auc_score
from support import real_data


def reference(name, **options):
    path = real_data("../reference/diffusion") / name
    return pd.read_csv(path, sep="\t", **{"index_col": 0} | options)


def edge_list(name="network"):
    return reference(f"input/{name}.tsv", index_col=None).set_axis(["source", "target"], axis=1)


def sif(name):
    edges = reference(name, index_col=None, names=["source", "relation", "target"])
    return edges.assign(sign=np.where(edges["relation"].str.endswith("|"), -1, 1))


def arcs(edges):
    return set(edges[["source", "relation", "target"]].itertuples(index=False))


@pytest.mark.parametrize(("layer", "epsilon"), [("L1", 0.25), ("L2", 1)])
def test_dmfind_index(layer, epsilon):
    scores = {"x": reference("input/layers.tsv")[layer]}
    found = cg.rank_genes(edge_list(), scores, "dmfind", scores="x", epsilon=epsilon).genes
    expected = reference("dmfind/nsi.tsv")[f"S_{layer}"]
    assert_allclose(found["smoothing_index"][expected.index], expected, atol=1e-8)
    assert_allclose(found["score"], -found["smoothing_index"] * np.log10(found["p_value"]))


def test_dmfind_between_classes():
    found = cg.rank_genes(
        edge_list(),
        {"x": reference("input/mutations.tsv")},
        "dmfind",
        groups=reference("input/samples.tsv")["class"],
        **{"scores": "x", "contrast": True, "epsilon": 0.25, "permutations": 0},
    )
    expected = reference("dmfind/delta_s.tsv")["dS"]
    assert_allclose(found.genes["score"][expected.index], expected, atol=1e-8)


def test_dmfind_omega():
    network, expected = Interactome.of(edge_list()), reference("dmfind/omega.tsv")
    top = network.locate(expected.index)
    found = omega(network.adjacency, top[None], expected["u"].to_numpy()[None])
    assert_allclose(found[0], expected["omega"])


def test_mnd_with_the_authors_permutations():
    network, layers = Interactome.of(edge_list()), reference("input/layers.tsv")
    receivers = reference("input/permutations.tsv").reset_index().apply(network.locate)
    draws = []

    @dataclass(frozen=True)
    class Given(Null):
        def orders(self):
            yield np.argsort(receivers.to_numpy(), axis=0)

        def judge(self, observed, every):
            draws.append(every)
            return super().judge(observed, every)

    found = mnd(
        Inputs(network, {}, np.zeros(60, bool)),
        Given(network.degree, 19, 1),
        partial(Diffusion, operator="walk_with_restart", restart=0.3),
        {name: values.to_numpy() for name, values in layers.items()},
        **{"neighbours": 3, "high": {"L1": 0, "L2": 2}, "top": 10, "weight_by_p": True},
    )
    expected = reference("mnd/scores.tsv")
    pairs = {"mND": found.details["mnd"], "p": found.p_value, "mNDp": found.score}
    pooled = (draws[0].ravel() >= draws[0][:, :1]).mean(axis=1)
    pairs["fdr"] = np.minimum(pooled * 60 / stats.rankdata(-found.details["mnd"]), 1)
    for number in "12":
        pairs[f"t{number}"] = found.details[f"neighbours_L{number}"]
        pairs[f"p_t{number}"] = found.details[f"neighbours_p_value_L{number}"]
    for column, values in pairs.items():
        assert_allclose(values, expected[column], atol=1e-8, err_msg=column)
    words = {"M": "module", "I": "isolated", "L": "linker", "NS": "neither"}
    for layer, classes in reference("mnd/classes.tsv").items():
        assert found.details[f"class_{layer}"].tolist() == classes.map(words).tolist()


def test_tiedie():
    heats = {}
    for side in ("up", "down"):
        table = reference(f"input/tiedie_{side}.tsv", names=["heat", "sign"])
        heats[side] = table["heat"] * table["sign"].map({"+": 1, "-": -1})
    network = sif("input/network_directed.sif")
    found = cg.rank_genes(network, heats, "tiedie", directed=True, sources="up", targets="down")
    expected = reference("tiedie/linker_heats.tsv")["linker_heat"]
    assert_allclose(found.genes["score"][expected.index], expected, atol=1e-7)
    assert found.modules["relevance"].item() == pytest.approx(0.192307692308)
    edges = found.edges.query("module == 1")
    assert arcs(edges) == arcs(sif("tiedie/tiedie.sif"))
    assert arcs(edges[edges["causal"].eq(True)]) == arcs(sif("tiedie/tiedie.cn.sif"))
    linkers = found.members.query("module == 1 and role == 'linker'")["gene"]
    assert set(linkers) == set(reference("tiedie/node.stats").query("CONNECTING == 1").index)


def test_causal_paths_follow_signs_and_end_at_transcription():
    rows = [(0, 1, "-a|", True), (1, 2, "-a|", True), (0, 2, "-a|", False), (0, 3, "-t>", False)]
    rows += [(3, 2, "-a>", False), (0, 4, "component>", False), (4, 2, "-a>", False)]
    edges = pd.DataFrame(rows, columns=["source", "target", "relation", "causal"])
    edges["sign"] = np.where(edges["relation"].str.endswith("|"), -1, 1)
    sources, targets = np.eye(5)[[0, 2]]
    assert causal_edges(edges, sources, targets, 3).tolist() == edges["causal"].tolist()
    assert not causal_edges(edges, sources, targets, 1).any()


@pytest.mark.parametrize(("file", "layer"), [("network", "layer1"), ("network_layer2", "layer2")])
def test_emdn_scores_and_entropy(file, layer):
    expected = reference("emdn/gene_z.tsv")[f"z_{layer}"]
    network = Interactome.of(edge_list(file), genes=expected.index).adjacency
    assert_allclose(coexpression.walk_scores(network, 10), expected, atol=1e-10)
    entropy = reference("emdn/entropy.tsv")[layer]
    assert growth.entropy(network, np.arange(14, 26)) == pytest.approx(entropy["G15-G26"])
    assert 0 < growth.entropy(network, np.arange(20)) < 1  # the authors' program gives NaN


def random_network(generator, genes, density):
    weights = generator.random((genes, genes)) * (generator.random((genes, genes)) < density)
    return np.triu(weights, 1) + np.triu(weights, 1).T


@pytest.mark.parametrize("by_entropy", [True, False])
def test_growth_equals_a_plain_greedy_search(by_entropy):
    generator = np.random.default_rng(3)
    dense = [random_network(generator, 70, 0.04) for _ in range(2)]
    for each in dense:
        each[:10, :10] += random_network(generator, 10, 1)
    networks = list(map(sparse.csr_array, dense))

    def quality(members):
        if by_entropy:
            return -np.array([growth.entropy(each, np.array(members)) for each in networks])
        inside = np.ix_(members, members)
        shares = np.array([[w[inside].sum(), w[members].sum()] / w.sum() for w in dense])
        return (shares[:, 0] - shares[:, 1] ** 2) / len(members)

    for seed in (0, 4):
        members = [seed, *np.argsort(-sum(dense)[seed])[:2]]
        while True:
            near = set(np.flatnonzero(sum(dense)[members].any(axis=0))) - set(members)
            gains = {gene: quality([*members, gene]) - quality(members) for gene in near}
            best = max(gains, key=lambda gene: gains[gene].sum())
            if gains[best].min() <= 0.001 * by_entropy:
                break
            members.append(best)
        (found,) = growth.grown_modules(networks, [seed], 200, by_entropy)
        assert found.tolist() == sorted(members)
        assert len(found) > 5


def test_strongest_pairs_across_blocks(monkeypatch):
    monkeypatch.setattr(coexpression, "ROWS_AT_ONCE", 7)
    profiles = np.random.default_rng(1).normal(size=(30, 12))
    sizes = np.abs(np.corrcoef(profiles)) * (1 - np.eye(30))
    expected = sizes * (sizes >= np.sort(sizes, None)[-80] - 1e-12)
    assert_allclose(coexpression.strongest_pairs(profiles, 40, 0).toarray(), expected, atol=1e-6)


def rho(ranks):
    k = np.arange(1, len(ranks) + 1)
    return stats.beta.cdf(np.sort(ranks), k, len(ranks) - k + 1).min()


@pytest.mark.parametrize("pooling", ["sum", "median", "robust"])
def test_netics_equals_the_dense_formulation(pooling):
    generator, genes = np.random.default_rng(5), [f"g{n}" for n in range(40)]
    links = (generator.random((40, 40)) < 0.1) | np.roll(np.eye(40, dtype=bool), 1, axis=1)
    np.fill_diagonal(links, False)
    aberrant, changed = generator.random((40, 9)) < 0.15, generator.random(40) < 0.2
    aberrant[:, 0] = False  # has no seed, and does not count

    def spread(links, seeds):
        inverse = np.linalg.inv(np.eye(40) - 0.6 * links / links.sum(axis=1, keepdims=True))
        return seeds / seeds.sum(axis=-1, keepdims=True) @ (0.4 * inverse)

    ranks = stats.rankdata(-spread(links, aberrant.T[1:]) * spread(links.T, changed), axis=1) / 40
    expected = {
        "sum": 1 - ranks.mean(axis=0),
        "median": 1 - np.median(ranks, axis=0),
        "robust": -np.log10([rho(each) for each in ranks.T]),
    }[pooling]
    found = cg.rank_genes(
        pd.DataFrame(np.array(genes)[np.argwhere(links)], columns=["source", "target"]),
        {"a": pd.DataFrame(aberrant * 1, genes), "c": pd.Series(changed * 1, genes)},
        "netics",
        **{"directed": True, "aberrations": "a", "changes": "c", "pooling": pooling},
        permutations=0,
    )
    assert_allclose(found.genes["score"][genes], expected, atol=1e-10)


def test_changes_are_corrected_over_all_genes_tested():
    network = Interactome.of(pd.DataFrame({"source": list("abc"), "target": list("bcd")}))
    rna = pd.Series({"a": 0.001, "b": 0.02, "c": 0.02, "d": np.nan} | dict.fromkeys("uvwxyz", 0.9))
    changes = [
        of_p_values(each.to_frame()).on(network, "x", "refuse", None)
        for each in (rna, pd.Series({"b": 0.02, "d": 0.0}))
    ]
    changed = mediators.changed_genes(changes, network.genes, 0.04)
    assert changed.toarray().ravel().tolist() == [1, 1, 0, 1]


def test_robust_aggregation_of_partial_lists_does_not_underflow():
    ranks = np.zeros((3, 400))
    ranks[0, :3], ranks[1], ranks[2, :300] = (0.2, 0.001, 0.002), 1e-4, 1e-4
    found = mediators.robust_aggregate(sparse.coo_array(ranks))
    assert found[0] == pytest.approx(-np.log10(rho(np.where(ranks[0], ranks[0], 1))))
    assert found[1] == pytest.approx(1600)
    assert found[1] > found[2] > 1000


def test_shis_two_steps_equal_the_bipartite_formula():
    generator = np.random.default_rng(2)
    links = (random_network(generator, 30, 0.2) > 0) * 1.0
    mutated, outlying = (generator.random((2, 30, 6)) < 0.25) * 1.0
    found = mediators.two_steps(*map(sparse.csr_array, (links, mutated, outlying))).toarray()
    for patient in range(6):
        both = links * np.outer(mutated[:, patient], outlying[:, patient])
        there, back = (both / np.maximum(both.sum(axis, keepdims=True), 1) for axis in (1, 0))
        assert_allclose(found[:, patient], back @ there.T @ mutated.mean(axis=1))


@pytest.mark.parametrize("seed", range(3))
def test_lasso_path_and_covariance_statistic(seed):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(40, 60)) + generator.normal(size=(40, 1))
    y = X[:, :3] @ [3, -2, 1] + generator.normal(size=40)
    path = lasso_path(X.T @ X, X.T @ y, 40)
    penalties, _, slopes = lars_path(X, y, method="lasso", max_iter=40)
    assert_allclose(path.penalties, 40 * penalties, atol=1e-8)
    assert_allclose(X[:, path.entered] @ path.slopes.T, X @ slopes, atol=1e-7)
    drops = path.drops_in_covariance(y @ X[:, path.entered])
    for step in (1, 2):  # by its definition, which refits the lasso without the newcomer
        before = X[:, path.entered[:step]]
        without = lars_path(before, y, method="lasso", alpha_min=penalties[step + 1])[2][:, -1]
        assert drops[step] == pytest.approx(y @ (X @ slopes[:, step + 1] - before @ without))


def test_impacts_sum_all_walks():
    flow = random_network(np.random.default_rng(1), 12, 0.4) + np.eye(12)
    flow *= 0.9 / flow.sum(axis=0)
    expected = flow @ np.linalg.inv(np.eye(12) - flow)
    assert_allclose(regnet.impacts(sparse.csr_array(flow), np.eye(12)), expected, atol=1e-9)


def test_summaries_of_a_layer():
    values = pd.DataFrame(np.random.default_rng(1).normal(size=(5, 30)), list("abcde"))
    values.loc["a", 3], values.loc["e"] = np.nan, 0.1
    groups = pd.Categorical(["x"] * 12 + ["y"] * 18)
    test = stats.ttest_ind(
        values.iloc[:4, 12:], values.iloc[:4, :12], axis=1, equal_var=False, nan_policy="omit"
    )
    summaries = {
        name: each(values, groups, 1.5).summary.iloc[:, 0] for name, each in SUMMARIES.items()
    }
    assert_allclose(summaries["difference"], [*test.statistic, np.nan])
    assert_allclose(summaries["significance"], [*-np.log10(test.pvalue), np.nan])
    far = np.abs(stats.zscore(values.iloc[:4], axis=1, ddof=1, nan_policy="omit")) > 1.5
    assert_allclose(summaries["outliers"], [*far.sum(axis=1) / [29, 30, 30, 30], 0])
    assert not Observed(values, values).lists_only_hits


def test_measures_against_known_genes():
    generator = np.random.default_rng(1)
    degree = generator.geometric(0.1, 2000)
    known = generator.random(2000) < degree / 150
    scores = (degree + generator.normal(0, 3, 2000)).round()
    found = evaluation.estimates(scores, degree, known, 20, 1)
    assert found["auc"].draws[0] == pytest.approx(roc_auc_score(known, scores))
    precision = average_precision_score(known, scores)
    assert found["average_precision"].draws[0] == pytest.approx(precision)
    matched = found["degree_matched_auc"].interval()
    assert matched["lower"] < 0.5 < matched["upper"] < found["auc"].interval()["lower"]
    assert evaluation.share_in_top(np.array([3, 1, 1, np.nan]), 2).tolist() == [1, 0.5, 0.5, 0]


def test_a_group_of_one_has_no_t():
    with pytest.raises(cg.InputError, match="have 2 and 1 individuals"):
        SUMMARIES["difference"](pd.DataFrame(np.eye(3)), pd.Categorical(list("aab")), 2)
