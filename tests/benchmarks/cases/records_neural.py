"""Each neural model, against the same training on PyTorch Geometric's layers as they come.

Both take the same number of epochs without dropout, so that their scores can be compared.
Where ours uses those layers unchanged (gat, gram, dx2vec, vgnn), the two differ only in their
sparse products, and take about the same time.
"""

from functools import cache, partial
from unittest.mock import patch

import numpy as np
from benchmarks.cases.records_graphs import WALKS, disease, simulated_cohort
from benchmarks.frame import Case, Inputs, Peer, SharedStudy, close, correlated
from cohortgraph.data.events.stored import individuals_of
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.models.families import Binomial
from cohortgraph.models.task import Task
from cohortgraph.study.models.methods import Model
from pydantic import TypeAdapter
from scipy import sparse

MODELS = TypeAdapter(Model)
CODES = {"method": "codes", "layer": "codes"}


@cache
def stock_layers():
    import torch
    from cohortgraph.models.neural.layers import LAYERS
    from torch_geometric import nn

    def gin(before, after):
        return nn.GINConv(ours["gin"](before, after, 0).nn, train_eps=True)

    class OnEdgeIndex(torch.nn.Module):
        def __init__(self, before, after, arc_features):
            super().__init__()
            self.layer = self.make(before, after)

        @staticmethod
        def wired(arcs):
            return arcs.ends()

        def forward(self, x, ends):
            return self.layer(x, ends)

    class Mpnn(LAYERS["mpnn"]):
        def forward(self, x, wiring):
            return nn.CGConv.forward(self, x, wiring[0], wiring[1].to(x.dtype))

    ours = dict(LAYERS)
    makers = {
        "gcn": nn.GCNConv,
        "chebnet": partial(nn.ChebConv, K=3),
        "graphsage": nn.SAGEConv,
        "gin": gin,
    }
    kinds = {name: {"make": staticmethod(make)} for name, make in makers.items()}
    return {name: type(name, (OnEdgeIndex,), kind) for name, kind in kinds.items()} | {"mpnn": Mpnn}


def with_sparse_tensor(product, dense):
    import torch

    if not hasattr(product, "tensor"):
        parts = product._values.numpy(), product._columns.numpy(), product._starts.numpy()
        entries = sparse.csr_array(parts, product.shape).tocoo()
        ends = np.array(entries.coords)
        product.tensor = torch.sparse_coo_tensor(
            ends, entries.data, product.shape, check_invariants=False
        ).coalesce()
    product.tensor = product.tensor.to(dense.dtype)
    return torch.sparse.mm(product.tensor, dense)


def with_stock_layers(call):
    def patched(given):
        from cohortgraph.models.neural.arcs import Product
        from cohortgraph.models.neural.layers import LAYERS

        with (
            patch.dict(LAYERS, stock_layers()),
            patch.object(Product, "__matmul__", with_sparse_tensor),
        ):
            return call(given)

    return Peer("torch_geometric's layers as they come", patched)


def cohort(patients):
    found = simulate_records(patients, seed=21)
    return individuals_of(found.history, found.table[["age"]]), found.table["disease"].to_numpy()


def predicted(settings, given):
    (X, y), model = given, MODELS.validate_python(settings).build(Task(Binomial, []))
    new = np.arange(len(y)) % 5 == 0
    return model.fit(X[~new], y[~new]).predict(X[new])


def neural_models(folder, patients):
    return {
        "cohorts": simulated_cohort(patients),
        "features": {"codes": CODES, "counts": CODES | {"counts": True}},
        "models": {"base": {"method": "ridge", "features": ["codes"]}},
        "analyses": {"disease": disease(["base"])},
    }


STUDY = SharedStudy(neural_models, {"patients": 150}, {"patients": 600})
COHORT = Inputs(cohort, {"patients": 300}, {"patients": 2500})


def case(method, epochs, bound_by="", agree=None, **graph):
    settings = {"method": method, "epochs": epochs, "patience": epochs, "dropout": 0, "folds": 2}
    ours = partial(predicted, settings | graph)
    fragment = {"models": {method: settings | graph}, "analyses": {"disease": {"models": [method]}}}
    peer, agree = with_stock_layers(ours), agree or correlated(0.95)
    return Case(f"models.{method}", COHORT, ours, peer, agree, (STUDY, fragment), (), bound_by)


def random_graph(nodes, edges):
    ends = np.random.default_rng(1).integers(nodes, size=(2, edges))
    matrix = sparse.coo_array((np.ones(edges), ends), (nodes, nodes))
    matrix = sparse.triu(matrix, 1, "csr").sign()
    return matrix + matrix.T


def trained_gcn(matrix):
    """Three epochs of two layers, with the preparing of the graph."""
    import torch
    from cohortgraph.models.neural.arcs import Arcs
    from cohortgraph.models.neural.layers import LAYERS, Convolutions
    from cohortgraph.models.neural.training import seeded

    with seeded(1):
        network, wiring = Convolutions("gcn", [64, 64, 8], 0), LAYERS["gcn"].wired(Arcs.of(matrix))
        x, y = torch.randn(matrix.shape[0], 64), torch.randint(8, matrix.shape[:1])
        optimiser = torch.optim.SGD(network.parameters(), 0.1)
        for _ in range(3):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(output := network(x, wiring), y).backward()
            optimiser.step()
    return output.detach().numpy()


CASES = [
    Case(
        "epochs of a GCN",
        Inputs(random_graph, {"nodes": 2000, "edges": 20_000}, {"nodes": 40_000, "edges": 800_000}),
        trained_gcn,
        with_stock_layers(trained_gcn),
        close(1e-4),
    ),
    *(case(name, 10, bipartite=CODES) for name in ("gcn", "graphsage", "gae", "vgae", "mpnn")),
    case("chebnet", 10, agree="ours counts the arcs that come in as the degree", bipartite=CODES),
    case("gin", 10, agree="they draw their first weights in another order", bipartite=CODES),
    case("gat", 10, "PyTorch Geometric", bipartite=CODES),
    case("mgnn", 10, bipartite=[CODES, CODES | {"counts": True}]),
    case("gram", 2, codes=CODES),
    case(
        "dx2vec", 2, "gensim and PyTorch", codes=CODES, embedding={"graph": "comorbidity", **WALKS}
    ),
    case("gndp", 2, codes=CODES),
    case("hcnn", 2, agree="only ours weighs a visit by its distance", codes=CODES),
    case("vgnn", 2, "PyTorch Geometric", codes=CODES),
]
