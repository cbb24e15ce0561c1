"""The diffusion operators against dense solutions, other libraries and the authors' programs."""

import cohortgraph as cg
import igraph
import numpy as np
import pandas as pd
import pytest
from cohortgraph.errors import InputError
from cohortgraph.graph.diffusion.operators import OPERATORS
from scipy import linalg, sparse
from support import real_data


def network(seed, directed=False, count=40):
    """Weighted, with a hub, a loop and an isolated node; if directed, with a sink too."""
    random = np.random.default_rng(seed)
    weights = random.uniform(0.1, 3, (count, count)) * (random.random((count, count)) < 0.1)
    weights[0] = random.uniform(0.1, 3, count)
    weights[3, 3] = 2
    weights[1] = weights[:, 1] = weights[2] = 0
    return weights if directed else np.maximum(weights, weights.T)


def dense_operator(weights, operator, restart, dead_ends):
    flow, eye = weights.T.copy(), np.eye(len(weights))
    if operator == "diffusion_kernel":
        return linalg.expm(-0.4 * (np.diag(flow.sum(0)) - flow))
    for node in np.flatnonzero(flow.sum(0) == 0) if dead_ends == "stay" else ():
        flow[node, node] = flow[node].sum() or 1
    sent, received = (np.where(total > 0, total, 1) for total in (flow.sum(0), flow.sum(1)))
    walk, symmetric = flow / sent, flow / np.sqrt(np.outer(received, sent))
    return {
        "random_walk": np.linalg.matrix_power(walk, 4),
        "symmetric_walk": np.linalg.matrix_power(symmetric, 4),
        "walk_with_restart": restart * np.linalg.inv(eye - (1 - restart) * symmetric),
        "insulated_heat": restart * np.linalg.inv(eye - (1 - restart) * walk),
    }[operator]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("operator", OPERATORS)
def test_operators_and_their_transposes_equal_dense_solutions(operator, directed):
    rules = ["stay"] if operator == "diffusion_kernel" else ["stay", "lose"]
    for seed, restart in enumerate([0.001, 0.05, 0.3, 0.7, 0.99, 1]):
        weights, rule = network(seed, directed), rules[seed % len(rules)]
        seeds = np.random.default_rng(seed).normal(size=(40, 35))
        seeds[:, :20] = seeds[:, :20] > 1
        spread = cg.Diffusion(
            sparse.coo_array(weights), operator, restart=restart, steps=4, time=0.4, dead_ends=rule
        )
        matrix = dense_operator(weights, operator, restart, rule)
        assert np.abs(spread(seeds) - matrix @ seeds).sum(0).max() < 1e-8
        assert np.abs(spread.transposed(seeds) - matrix.T @ seeds).max() < 1e-8
        assert spread(seeds)[:, :20].min() >= 0


@pytest.mark.parametrize("tolerance", [1e-3, 1e-6, 1e-30])
@pytest.mark.parametrize("shape", ["ring", "star", "complete", "cycle of arcs"])
def test_the_tolerance_bounds_the_error_on_hard_graphs(shape, tolerance):
    ring, star = np.roll(np.eye(60), 1, axis=1), np.outer(np.eye(60)[0], 1 - np.eye(60)[0])
    weights = {
        "ring": ring + ring.T,
        "star": star + star.T,
        "complete": 1 - np.eye(60),
        "cycle of arcs": ring.T,
    }[shape]
    exact = dense_operator(weights, "insulated_heat", 0.02, "stay")
    found = cg.diffuse(weights, np.eye(60), restart=0.02, tolerance=tolerance)
    assert np.abs(found - exact).sum(0).max() < max(tolerance, 1e-11)


def test_restarting_at_dead_ends_is_igraphs_pagerank_for_each_sign():
    weights = network(1, directed=True)
    graph = igraph.Graph.Weighted_Adjacency(weights.tolist())
    up, down = np.r_[np.ones(5), np.zeros(35)] / 5, np.eye(40)[9]
    rise, fall = (
        np.array(graph.personalized_pagerank(damping=0.85, reset=list(each), weights="weight"))
        for each in (up, down)
    )
    seeds = np.c_[up, 2 * up - down, 0 * up]
    for form in (seeds, sparse.csr_array(seeds)):
        found = cg.diffuse(weights, form, restart=0.15, dead_ends="restart")
        np.testing.assert_allclose(found.T, [rise, 2 * rise - fall, 0 * up], atol=1e-9)


@pytest.mark.parametrize("operator", OPERATORS)
def test_a_sample_is_the_same_alone_and_isolated_nodes_keep_their_seeds(operator):
    spread = cg.Diffusion(network(2), operator)
    seeds = np.random.default_rng(0).random((40, 37)) * np.logspace(-9, 9, 37)
    seeds[:, 5] = 0
    together = spread(seeds)
    for sample in (0, 17, 36):
        assert np.array_equal(spread(seeds[:, sample]), together[:, sample])
    assert np.array_equal(spread(sparse.csr_array(seeds)), together)
    assert not together[:, 5].any()
    np.testing.assert_allclose(together[1], seeds[1], rtol=1e-7)
    assert spread(seeds[:, :0]).shape == (40, 0)
    np.testing.assert_allclose(cg.diffuse(np.zeros((2, 2)), [1, 2], operator), [1, 2])


def test_frames_join_by_label_in_any_order():
    names = [f"g{number}" for number in range(40)]
    frame = pd.DataFrame(network(3, directed=True), names, names)
    seeds = pd.DataFrame({"ann": [True, False], "bob": [2.0, -1.0]}, ["g7", "g0"])
    shuffled = frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    expected = cg.diffuse(frame.to_numpy(), np.array((seeds * 1).reindex(names).fillna(0)))
    np.testing.assert_allclose(cg.diffuse(shuffled, seeds).loc[names], expected, atol=1e-9)
    assert cg.diffuse(frame, seeds["bob"]).name == "bob"
    with pytest.raises(InputError, match="1 of 2 seeds name no node of the network: 'TP53'"):
        cg.diffuse(frame, seeds.rename({"g0": "TP53"}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"adjacency": [[0, -1], [1, 0]]}, "from node 0 to node 1 has the weight -1"),
        ({"adjacency": [[0, np.nan], [1, 0]]}, "weight nan"),
        ({"adjacency": [[0, 1, 1], [1, 0, 1]]}, "nodes by nodes"),
        ({"seeds": [[1, 0, 0]]}, "a row a node"),
        ({"seeds": [[1, np.nan], [0, 1]]}, "missing or infinite in the columns '1'"),
        ({"restart": 0}, "restart is 0"),
        ({"steps": 1.5}, "steps is 1.5"),
        ({"operator": "insulated"}, "Did you mean 'insulated_heat'"),
        ({"dead_ends": "loose"}, "Did you mean 'lose'"),
        ({"operator": "random_walk", "dead_ends": "restart"}, "Only insulated_heat"),
        ({"operator": "diffusion_kernel", "time": 1e12}, "Shorten the time"),
    ],
)
def test_bad_input_is_explained(change, message):
    with pytest.raises(InputError, match=message):
        cg.diffuse(**{"adjacency": [[0, 1], [1, 0]], "seeds": [1, 0]} | change)


def reference(name):
    return pd.read_csv(real_data("../reference/diffusion") / name, sep="\t", index_col=0)


def reference_network(name):
    edges = reference(f"input/{name}.tsv").reset_index()
    ends = [np.r_[edges["gene_a"], edges["gene_b"]], np.r_[edges["gene_b"], edges["gene_a"]]]
    return pd.crosstab(*ends)


def test_the_walk_with_restart_equals_mnd():
    seeds = reference("input/layers.tsv")
    found = cg.diffuse(reference_network("network"), seeds, "walk_with_restart", restart=0.3)
    expected = reference("mnd/diffused.tsv")
    np.testing.assert_allclose(found.loc[expected.index], expected, atol=1e-8)


@pytest.mark.parametrize("pooling", ["Geometric", "Sum"])
def test_the_multiplex_walk_equals_randomwalkrestartmh(pooling):
    layers = [reference_network("network"), 900 * reference_network("network_layer2")]
    found = cg.multiplex_walk(layers, pd.Series(1, ["G03", "G24"]), pooling=pooling.lower())
    expected = reference("multiplex/rwr.tsv")[pooling]
    np.testing.assert_allclose(found[expected.index], expected, atol=1e-10, rtol=0)


def test_layers_may_hold_different_nodes_and_unequal_shares():
    def edge(*ends):
        return pd.DataFrame([[0, 1], [1, 0]], ends, ends)

    found = cg.multiplex_walk(
        [edge("b", "a"), edge("b", "c")],
        pd.Series({"a": 4}),
        jump=0.2,
        shares=[3, 1],
        pooling="sum",
    )
    whole = np.zeros((6, 6))  # a, b, c in the first layer, then in the second
    whole[[0, 4], [1, 5]], whole[[0, 1, 2], [3, 4, 5]] = 0.8, 0.2
    heat = dense_operator(whole + whole.T, "insulated_heat", 0.7, "stay") @ [3, 0, 0, 1, 0, 0]
    assert found.to_dict() == pytest.approx(
        dict(zip("abc", (heat[:3] + heat[3:]) / 4, strict=True))
    )
    with pytest.raises(InputError, match="A seed is negative"):
        cg.multiplex_walk([edge("a", "b")], pd.Series({"a": -1}))


def test_the_heterogeneous_walk_equals_a_worked_case():
    genes = pd.DataFrame([[0, 1, 0], [1, 0, 0], [0, 0, 0]], list("abc"), list("abc"))
    diseases = pd.DataFrame([[0, 1], [1, 0]], list("xy"), list("xy"))
    links = pd.DataFrame({"x": {"c": 1, "a": 1}})
    steps = np.array(  # from a, b, c, x, y; c has no edge at home
        [
            [0, 0.6, 0, 0.4, 0],
            [1, 0, 0, 0, 0],
            [0, 0, 0, 1, 0],
            [0.2, 0, 0.2, 0, 0.6],
            [0, 0, 0, 1, 0],
        ]
    )
    starts = np.array([[0, 0.75, 0, 0, 0.25], [0, 1, 0, 0, 0]]).T
    found = cg.heterogeneous_walk(
        genes,
        diseases,
        links,
        pd.DataFrame({"both": {"b": 5}, "gene": {"b": 1}}),
        pd.DataFrame({"both": {"y": 2}}),
        crossing=0.4,
        second_share=0.25,
    )
    expected = np.linalg.solve(np.eye(5) - 0.3 * steps.T, 0.7 * starts)
    np.testing.assert_allclose(pd.concat(found), expected, atol=1e-12)


def test_a_heterogeneous_walk_without_links_is_a_multiplex_walk():
    layers, seeds = [network(1), network(2)], np.eye(40)[:, :3]
    first, second = cg.heterogeneous_walk(
        layers, network(3, count=9), np.zeros((40, 9)), seeds, np.zeros((9, 3))
    )
    np.testing.assert_allclose(first, cg.multiplex_walk(layers, seeds), atol=1e-10)
    assert not second.any()
