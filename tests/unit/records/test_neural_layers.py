"""The layers against PyTorch Geometric's plain use of them, Cora, and the encoder of links."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph.models.links.lessons import Pairs
from cohortgraph.models.links.linear import pair_popularity
from cohortgraph.models.links.on_graphs import pair_encoded
from cohortgraph.networks.records.graphs import RecordGraph
from scipy import sparse
from scipy.stats import spearmanr
from support import real_data

geometric = pytest.importorskip("torch_geometric.nn", reason="the extra gnn is not installed")

import torch  # noqa: E402
from cohortgraph.data.events.histories import Histories  # noqa: E402
from cohortgraph.data.simulated.records import simulate_records  # noqa: E402
from cohortgraph.models.neural import own_graphs  # noqa: E402
from cohortgraph.models.neural.arcs import Arcs, Product, row_shares  # noqa: E402
from cohortgraph.models.neural.layers import LAYERS, Convolutions, Dropout  # noqa: E402
from cohortgraph.models.neural.links import LinkEncoder  # noqa: E402
from cohortgraph.models.neural.training import Training, seeded  # noqa: E402

PLAIN = {
    "gcn": lambda ours: geometric.GCNConv(4, 4),
    "chebnet": lambda ours: geometric.ChebConv(4, 4, 3),
    "graphsage": lambda ours: geometric.SAGEConv(4, 4),
    "gin": lambda ours: geometric.GINConv(ours.nn, train_eps=True),
}


def random_arcs(weighted=True):
    """Undirected, and the last node is isolated."""
    upper = np.triu(sparse.random_array((12, 12), density=0.4, rng=1).toarray(), 1)
    upper[:, -1] = 0
    return Arcs.of(upper + upper.T if weighted else np.sign(upper + upper.T))


@pytest.mark.parametrize("kind", PLAIN)
def test_outputs_and_gradients_equal_those_on_an_edge_index(kind):
    weighted = kind in ("gcn", "chebnet")
    arcs, ours = random_arcs(weighted), LAYERS[kind](4, 4, 0).double()
    plain = PLAIN[kind](ours).double()
    plain.load_state_dict(ours.state_dict())
    x = torch.randn(12, 4, dtype=torch.double, requires_grad=True)
    found = ours(x, LAYERS[kind].wired(arcs))
    expected = plain(x, arcs.ends(), *[torch.from_numpy(arcs.weights)] * weighted)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(y.sin().sum(), x) for y in (found, expected)))


def test_mpnn_equals_the_library_on_directed_arcs():
    arcs = random_arcs().only(slice(5, None))
    ours, plain = LAYERS["mpnn"](4, 4, 0).double(), geometric.CGConv(4, 1, "mean").double()
    plain.load_state_dict(ours.state_dict())
    x, wiring = torch.randn(12, 4, dtype=torch.double, requires_grad=True), ours.wired(arcs)
    found, expected = ours(x, wiring), plain(x, *wiring)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(y.sin().sum(), x) for y in (found, expected)))


def test_gradients_flow_against_the_arcs():
    product = Product(sparse.random_array((5, 7), density=0.5, rng=1))
    x = torch.randn(7, 3, dtype=torch.double, requires_grad=True)
    assert torch.autograd.gradcheck(product.__matmul__, x)


@pytest.mark.parametrize("kind", LAYERS)
def test_weights_count_and_a_listener_changes_nothing(kind):
    arcs, network = random_arcs(), Convolutions(kind, [4, 4, 4], 0).double()
    listener = Arcs(13, np.arange(3), np.full(3, 12), np.full(3, 9.0), np.empty((3, 0)))
    x, wired = torch.randn(13, 4, dtype=torch.double), LAYERS[kind].wired
    alone = network(x[:12], wired(arcs))
    torch.testing.assert_close(network(x, wired(Arcs.joined(13, [arcs, listener])))[:12], alone)
    assert not torch.allclose(network(x[:12], wired(random_arcs(weighted=False))), alone)


@pytest.mark.parametrize("kind", ["gat", "mpnn"])
def test_features_of_edges_count(kind):
    arcs, outputs = random_arcs(), []
    network, x = Convolutions(kind, [4, 4], 0, arc_features=2), torch.randn(12, 4)
    for seed in (1, 2):
        features = np.random.default_rng(seed).normal(size=(len(arcs.weights), 2))
        featured = Arcs(12, arcs.senders, arcs.receivers, arcs.weights, features)
        outputs.append(network(x, LAYERS[kind].wired(featured)))
    assert not torch.allclose(*outputs)


def test_dropout_keeps_the_mean():
    with seeded(1):
        kept = Dropout(0.3)(torch.ones(999, 101))
    assert (kept == 0).double().mean(0).sub(0.3).abs().max() < 0.06
    assert kept.mean() == pytest.approx(1, abs=0.01)


def test_training_returns_to_its_best_epoch():
    line, seen = torch.nn.Linear(1, 1), []

    def held_out():
        seen.append(line.bias.item())
        return abs(len(seen) - 3)

    assert Training(patience=4).run(line, lambda: [line.bias.sum()], held_out) == 3
    assert (len(seen), line.bias.item()) == (7, seen[2])


def cora_accuracy(seed):
    nodes, edges, words = (
        pd.read_csv(real_data("cora") / f"{name}.csv.gz") for name in ("nodes", "edges", "features")
    )
    cited = sparse.csr_array((np.ones(len(edges)), edges.to_numpy().T), (len(nodes),) * 2)
    wiring = LAYERS["gcn"].wired(Arcs.of(cited + cited.T))
    shares = row_shares(sparse.csr_array((np.ones(len(words)), words.to_numpy().T)))
    x, y = torch.tensor(shares.toarray()).float(), torch.tensor(nodes["label"])
    train, validation, test = (
        np.flatnonzero(nodes["split"].str[:2] == s) for s in ("tr", "va", "te")
    )
    with seeded(seed):
        network = Convolutions("gcn", [x.shape[1], 16, 7], 0.5)

        def loss(rows):
            return torch.nn.functional.cross_entropy(network(x, wiring)[rows], y[rows])

        def losses():  # with the penalty of Kipf and Welling
            yield loss(train) + 2.5e-4 * network.layers[0].lin.weight.square().sum()

        Training(weight_decay=0).run(network, losses, lambda: float(loss(validation)))
    return (network(x, wiring).argmax(1) == y)[test].double().mean().item()


def test_gcn_reaches_its_published_accuracy_on_cora():
    assert 0.80 < cora_accuracy(1) < 0.84


def own_arcs(kind):
    events = {"id": list("aaab"), "visit": [0, 0, 1, 0], "code": ["A1.1", "B1.1", "A1.2", "A1.1"]}
    histories = Histories.of(pd.DataFrame(events).assign(code=lambda rows: "sim:" + rows["code"]))
    source = type("Source", (), {"codes_": histories.codes.tolist()})
    graphs = kind(source=source).graphs(histories)
    return graphs, [
        {(int(a), int(b)) for b, a in zip(*r.nonzero(), strict=True) if a != b}
        for r in graphs.relations
    ]


def test_each_patients_own_graph_by_hand():
    assert own_arcs(own_graphs.Hcnn)[1] == [{(0, 1), (1, 0)}, {(0, 2), (1, 2)}]
    assert own_arcs(own_graphs.Vgnn)[1] == [{(a, b) for a in range(3) for b in range(3) if a != b}]
    graphs, (tree, time) = own_arcs(own_graphs.Gndp)
    # Three visits of 7, 4 and 4 nodes are trees, and two share block A1, chapter A and the root.
    assert (len(graphs.concept), len(tree), len(time)) == (15, 2 * 12, 3)
    assert all(a < b and graphs.concept[a] == graphs.concept[b] for a, b in time)
    assert all(graphs.patient[a] == graphs.patient[b] for a, b in tree | time)


@pytest.fixture(scope="module")
def records():
    cohort = simulate_records(900, seed=3)
    return cohort.history.matrix()[:, :240], cohort.later.matrix()[:, :240]


def recall(scores, history, later):
    top = np.argsort(np.where(history.toarray(), np.inf, -scores), axis=1)[:, :10]
    new = later.toarray() > history.toarray()
    return np.take_along_axis(new, top, 1).sum() / new.sum()


@pytest.mark.parametrize(("layer", "variational"), [("graphsage", False), ("gcn", True)])
def test_links_beat_popularity_and_each_patient_attaches_alone(records, layer, variational):
    (history, later), new = records, [each[700:] for each in records]
    encoder = LinkEncoder(layer, variational).fit(history[:700], later[:700])
    scores = encoder.scores(new[0])
    popular = np.tile(later[:700].sum(axis=0), (200, 1))
    assert recall(scores, *new) > 1.3 * recall(popular, *new)
    np.testing.assert_allclose(encoder.scores(new[0][[5]])[0], scores[5], atol=1e-10)


def test_held_out_pairs_are_found_by_their_blocks_and_their_degrees():
    random, block = np.random.default_rng(1), np.arange(120) // 20
    size = random.lognormal(0, 0.8, 120)
    chances = np.outer(size, size) * np.where(block[:, None] == block, 0.25, 0.02)
    edges = np.triu(random.random(chances.shape) < chances, 1)
    rows, columns = edges.nonzero()
    pairs = pd.DataFrame({"source": rows, "target": columns, "weight": 1.0})
    lesson = Pairs(RecordGraph.of(pd.RangeIndex(120).astype("str"), pairs), np.zeros((0, 2), int))
    absent = np.triu(~edges, 1)
    found, popular = (
        spearmanr(scores[absent], chances[absent])[0]
        for scores in (pair_encoded(lesson, lambda _: LinkEncoder(), 1), pair_popularity(lesson))
    )
    assert found > popular + 0.03
