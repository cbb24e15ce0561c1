"""Reading an interactome, and walks on it."""

from pathlib import Path
from tempfile import TemporaryDirectory

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks.cases import omics_plain as plain
from benchmarks.cases.omics_genes import in_model
from benchmarks.frame import Case, Inputs, Peer, close, correlated
from cohortgraph.data.simulated.tumours import simulate_interactome
from cohortgraph.features.diffused import filled_diffusion
from cohortgraph.graph.diffusion.influence import influence_neighbours
from cohortgraph.study.networks.interactomes import FileNetwork
from scipy import linalg, sparse
from scipy.sparse.linalg import expm_multiply

OUR_TOLERANCE = 1e-10
HEAT = {"heat": {"method": "diffused", "layer": "mutations", "interactome": "links"}}


def seeded(genes, samples):
    seeds = np.random.default_rng(1).random((genes, samples)) < 30 / genes
    return plain.random_network(genes), seeds / seeds.sum(axis=0)


def with_gaps(genes, samples):
    values = np.random.default_rng(1).normal(size=(genes, samples))
    values[::5] = np.nan
    return plain.random_network(genes), values


def several(genes, samples=1):
    """Two layers, a network of a tenth as many diseases, their links, and 30 seeds a sample."""
    layers = [plain.random_network(genes, seed) for seed in (0, 1)]
    links = sparse.random_array((genes, genes // 10), density=2 / genes, rng=0).sign().tocsr()
    seeds = np.arange(genes)[:, None] // 30 == np.arange(samples)
    return layers, plain.random_network(genes // 10), links, seeds


def edge_file(genes):
    folder = TemporaryDirectory()
    plain.random_edges(genes).to_csv(path := Path(folder.name, "edges.tsv"), sep="\t", index=False)
    return path, folder


SEEDED = Inputs(seeded, {"genes": 2000, "samples": 50}, {"genes": 16_000, "samples": 100})
WITH_GAPS = Inputs(with_gaps, SEEDED.small, SEEDED.large)
WALKS = Inputs(several, {"genes": 2000, "samples": 1}, {"genes": 20_000, "samples": 32})
SEVERAL = Inputs(several, {"genes": 2000}, {"genes": 20_000})
DENSE = Inputs(several, {"genes": 600}, {"genes": 3200})


def as_igraph(given):
    import igraph

    return igraph.Graph(np.transpose(sparse.triu(given[0]).coords).tolist()), given[1]


def pageranks(given):
    graph, seeds = given
    return np.transpose(
        [graph.personalized_pagerank(damping=0.7, reset=s) for s in seeds.T.tolist()]
    )


def plain_kernel(given):
    network, seeds = given
    return expm_multiply(0.1 * (network - sparse.diags_array(network.sum(axis=0))), seeds)


def plain_filled(given):
    step, values = plain.by_column(given[0]), given[1]
    heat = plain.walk(
        step, np.c_[np.nan_to_num(values), np.ones(len(values)), ~np.isnan(values[:, 0])]
    )
    return heat[:, :-2] * heat[:, [-2]] / heat[:, [-1]]


def plain_multiplex(given):
    layers, _, _, query = given
    step = plain.by_column(plain.multiplex(layers))
    heat = plain.walk(step, np.tile(query / 60, (2, 1)), 0.7, OUR_TOLERANCE)
    return np.sqrt(np.multiply(*np.split(heat, 2)))


def heterogeneous(given):
    layers, second, links, query = given
    return np.vstack(
        cg.heterogeneous_walk(
            layers[0], second, links, query, np.zeros((links.shape[1], query.shape[1]))
        )
    )


def plain_heterogeneous(given):
    layers, second, links, query = given
    seeds = np.r_[query / 30, np.zeros((links.shape[1], query.shape[1]))]
    return plain.walk(plain.heterogeneous(layers[0], second, links), seeds, 0.7, OUR_TOLERANCE)


def plain_neighbours(given):
    network = given[0][0]
    inverse = linalg.inv(np.diag(network.sum(axis=0) + 0.01) - network.toarray())
    near = sparse.csr_array(inverse >= np.partition(inverse, -11)[:, [-11]])
    return sparse.triu(near + near.T, 1)


def read_with_pandas(given):
    edges = pd.read_csv(given[0], sep="\t", engine="pyarrow").drop_duplicates()
    codes, genes = pd.factorize(pd.concat([edges["source"], edges["target"]]), sort=True)
    half = sparse.csr_array((np.ones(len(edges)), codes.reshape(2, -1)), (len(genes),) * 2)
    return half.maximum(half.T)


def with_networkx(genes):
    import networkx as nx

    return nx.to_scipy_sparse_array(nx.barabasi_albert_graph(genes, 2, seed=0))


def same_degrees(ours, theirs):
    close()(*(np.sort(each.sum(axis=0)) for each in (ours, theirs)))


def same_pairs(ours, theirs):
    assert abs(sparse.triu(ours, 1) - theirs).sum() <= theirs.nnz / 1000  # ties


def same_geometry(ours, theirs):
    """Above 3,000 nodes our decomposition is randomised, and its last dimensions differ."""
    correlated(0.97)(*(each[:500, 1:] @ each[:500, 1:].T for each in (ours, theirs)))


CASES = [
    Case(
        "cg.diffuse",
        SEEDED,
        lambda given: cg.diffuse(*given),
        Peer("igraph", pageranks, as_igraph),
        close(1e-9),
    ),
    Case(
        "cg.Diffusion",
        SEEDED,
        lambda given: cg.Diffusion(given[0], "diffusion_kernel")(given[1]),
        Peer("SciPy expm_multiply", plain_kernel),
        close(1e-9),
    ),
    Case(
        "features.diffused",
        WITH_GAPS,
        lambda given: filled_diffusion(cg.Diffusion(given[0]), given[1]),
        Peer("SciPy power iteration", plain_filled),
        close(1e-3),
        study=in_model("heat", {"method": "ridge", "features": ["heat"]}, features=HEAT),
    ),
    Case(
        "cg.multiplex_walk",
        WALKS,
        lambda given: cg.multiplex_walk(given[0], given[3]),
        Peer("SciPy power iteration", plain_multiplex),
        close(1e-10),
    ),
    Case(
        "cg.heterogeneous_walk",
        WALKS,
        heterogeneous,
        Peer("SciPy power iteration", plain_heterogeneous),
        close(1e-10),
    ),
    Case(
        "cg.genemania",
        SEVERAL,
        lambda given: cg.genemania(given[0], given[3][:, 0])[1],
        Peer("SciPy", lambda given: plain.genemania(given[0])(given[3][:, 0])),
        close(1e-6),
    ),
    Case(
        "cg.mashup",
        DENSE,
        lambda given: cg.mashup(given[0], 100),
        Peer("SciPy, dense", lambda given: plain.mashup(given[0], 100)),
        same_geometry,
    ),
    Case(
        "subtypes.nbs neighbours",
        DENSE,
        lambda given: influence_neighbours(given[0][0]),
        Peer("SciPy, dense", plain_neighbours),
        same_pairs,
    ),
    Case(
        "networks.file",
        Inputs(edge_file, {"genes": 2000}, {"genes": 40_000}),
        lambda given: FileNetwork(method="file", path=given[0])._read().adjacency,
        Peer("pandas", read_with_pandas),
        same_degrees,
    ),
    Case(
        "networks.simulated",
        Inputs(lambda genes: genes, {"genes": 1000}, {"genes": 20_000}),
        lambda genes: simulate_interactome.__wrapped__(genes, 1).adjacency,
        Peer("networkx", with_networkx),
        "They draw other graphs with hubs, of as many edges.",
    ),
]
