"""Graphs and features of health records, from a frame with a row an event."""

from functools import partial
from itertools import pairwise

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks.frame import Case, Inputs, Peer, SharedStudy, close, correlated
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.events.ontology import ancestors
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.networks.records.graphs import knowledge_graph
from scipy import sparse

WALKS = {"dimensions": 32, "walks": 10, "length": 20, "window": 3, "epochs": 1}


def events(patients):
    frame = simulate_records(patients, seed=21).history.frame()
    return frame.astype({"id": "str", "code": "str"})


def sized(small, large):
    return Inputs(events, {"patients": small}, {"patients": large})


def simulated_cohort(patients):
    return {"main": {"simulate_records": {"individuals": patients, "seed": 21}}}


def disease(models):
    return {
        "kind": "prediction",
        "cohort": "main",
        "outcome": {"kind": "binary", "column": "disease", "positive": 1},
        "models": models,
        "validation": {"folds": 2, "repeats": 1, "inner_folds": 2},
    }


def record_features(folder, patients):
    return {
        "cohorts": simulated_cohort(patients),
        "features": {"base": {"method": "codes", "layer": "codes"}},
        "models": {"base": {"method": "ridge", "features": ["base"]}},
        "analyses": {"disease": disease(["base"])},
    }


STUDY = SharedStudy(record_features, {"patients": 400}, {"patients": 4000})


def indicators(frame):
    """Patients by codes, and each event's row and column."""
    (rows, ids), (columns, codes) = (pd.factorize(frame[key], sort=True) for key in ("id", "code"))
    counts = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(ids), len(codes)))
    return counts.sign(), rows, columns


def cosines(has):
    together = (has.T @ has).toarray()
    return (together - np.diag(sizes := together.diagonal())) / np.sqrt(np.outer(sizes, sizes))


def later_pairs(frame):
    """Patients by ordered pairs of codes, with their counts; and the indicators."""
    has, rows, columns = indicators(frame)
    coded = pd.DataFrame({"id": rows, "code": columns, "visit": frame["visit"]})
    pairs = coded.merge(coded, on="id")
    pairs = pairs[pairs["visit_x"] < pairs["visit_y"]]
    ends = pairs["id"], pairs["code_x"] * has.shape[1] + pairs["code_y"]
    return sparse.csr_array((np.ones(len(pairs)), ends), (has.shape[0], has.shape[1] ** 2)), has


def bipartite(frame):
    has = indicators(frame)[0]
    return sparse.block_array([[None, has.T], [has, None]], format="csr")


def progression(frame):
    pairs, has = later_pairs(frame)
    shares = pairs.sign().sum(axis=0).reshape(has.shape[1], -1) / has.sum(axis=0)[:, None]
    return shares - np.diag(shares.diagonal())


def temporal_edges(frame):
    pairs, has = later_pairs(frame)
    pairs, sizes = pairs.tocoo(), frame.groupby("id").size()
    codes = pd.Index(frame["code"].unique()).sort_values()
    source, target = np.divmod(pairs.col, has.shape[1])
    ends = {"id": sizes.index[pairs.row], "source": codes[source], "target": codes[target]}
    return pd.DataFrame(ends).assign(weight=pairs.data / sizes.to_numpy()[pairs.row])


def with_networkx(edges):
    import networkx as nx

    return nx.to_scipy_sparse_array(nx.Graph(edges))


def hierarchy(frame):
    lines = [(code, *ancestors(code)) for code in frame["code"].unique()]
    return with_networkx([pair for line in lines for pair in pairwise(line)])


def with_symptoms(patients, edges):
    random = np.random.default_rng(edges)
    symptoms = "symptom " + pd.Index(random.integers(edges // 10, size=edges)).astype("str")
    frame = events(patients)
    codes = frame["code"].to_numpy()[random.integers(len(frame), size=edges)]
    return Histories.of(frame), pd.DataFrame({"source": codes, "target": symptoms})


def same_edges(ours, theirs):
    return ours.nnz == theirs.nnz


def same_matrix(ours, theirs):
    return abs(ours - theirs).max() < 1e-9


def graph_case(name, peer, agree=same_matrix, covers=()):
    def ours(frame):
        return cg.record_graph(frame, name).adjacency

    return Case(f"graph.{name}", sized(2000, 100_000), ours, peer, agree, covers=covers)


def code_centralities(frame):
    import igraph

    has = indicators(frame)[0]
    graph = igraph.Graph.Weighted_Adjacency(sparse.csr_matrix(cosines(has)), "upper")
    values = np.c_[
        graph.degree(), graph.strength(weights="weight"), graph.pagerank(weights="weight")
    ]
    return has @ values / has.sum(axis=1)[:, None]


def patient_centralities(frame):
    from scipy.sparse.linalg import eigsh

    has = indicators(frame)[0]
    shared = has @ has.T - sparse.diags_array(has.sum(axis=1))
    leading = np.abs(eigsh(shared, 1, which="LA")[1][:, 0]) * np.sqrt(has.shape[0])
    others = has.shape[0] - 1
    return np.c_[(shared > 0).sum(axis=1) / others, shared.sum(axis=1) / others, leading]


def factorised(frame):
    from sklearn.decomposition import NMF

    pairs = later_pairs(frame)[0]
    graphs = (
        pairs[:, pairs.sign().sum(axis=0) >= 2] / frame.groupby("id").size().to_numpy()[:, None]
    )
    return NMF(20).fit_transform(graphs.tocsr())


def outcome(frame):
    """It follows from the codes, so that a match means something."""
    return frame["code"].str.contains("G[12]").groupby(frame["id"]).any().astype(float)


def matched(frame):
    from sklearn.model_selection import KFold

    y, (pairs, has) = outcome(frame).to_numpy(), later_pairs(frame)
    scores = np.empty((len(y), 2))
    for column, had in enumerate((has, pairs.sign())):
        for train, test in KFold(5, shuffle=True, random_state=1).split(y):
            carriers, excess = had[train].sum(axis=0), (y[train] - y[train].mean()) @ had[train]
            scores[test, column] = had[test] @ (excess / (carriers + 20) * (carriers > 1))
    return scores


def walkable(adjacency):
    from fastnode2vec import Graph

    arcs = sparse.triu(adjacency).tocoo()
    edges = zip(arcs.row.tolist(), arcs.col.tolist(), arcs.data.tolist(), strict=True)
    return Graph(edges, directed=False, weighted=True, verbose=False)


def walked_vectors(adjacency, q=1):
    from fastnode2vec import Node2Vec

    sizes = WALKS["dimensions"], WALKS["length"], WALKS["window"]
    model = Node2Vec(walkable(adjacency), *sizes, q=q, seed=1)
    model.train(WALKS["walks"] * WALKS["epochs"], verbose=False)
    return model.wv[range(adjacency.shape[0])]


def pooled(has, vectors):
    return has @ (vectors - vectors.mean(axis=0)) / has.sum(axis=1)[:, None]


def with_fastnode2vec(frame, q):
    has = indicators(frame)[0]
    return pooled(has, walked_vectors(cosines(has), q))


def along_metapath(frame):
    from gensim.models import Word2Vec

    has, random = indicators(frame)[0], np.random.default_rng(1)
    steps = [np.tile(np.arange(has.shape[1]), WALKS["walks"])]
    for arcs in ([has.T.tocsr(), has] * WALKS["length"])[: WALKS["length"] - 1]:
        starts, ends = arcs.indptr[steps[-1]], arcs.indptr[steps[-1] + 1]
        steps.append(arcs.indices[random.integers(starts, ends)])
    walks = np.transpose(steps[::2]).tolist()
    how = {"window": WALKS["window"], "epochs": WALKS["epochs"], "sg": 1, "workers": 1}
    model = Word2Vec(walks, vector_size=WALKS["dimensions"], min_count=1, **how)
    return pooled(has, model.wv[range(has.shape[1])])


def feature_case(method, inputs, peer, agree, covers=(), **settings):
    def ours(frame):
        needed = {"outcome": outcome(frame)} if method == "match_scores" else {}
        return cg.record_features(frame, method, **needed, **settings).training

    fragment = {
        "features": {method: {"method": method, "layer": "codes", **settings}},
        "models": {method: {"method": "ridge", "features": [method]}},
        "analyses": {"disease": {"models": [method]}},
    }
    study = STUDY, fragment
    return Case(f"features.{method}", inputs, ours, peer, agree, study, covers)


def by_column(at_least):
    def agree(ours, theirs):
        for own, other in zip(ours.to_numpy().T, theirs.T, strict=True):
            correlated(at_least)(own, other)

    return agree


def comorbid(patients):
    return sparse.csr_array(cosines(indicators(events(patients))[0]))


def steps_back(walks):
    """Their share depends on p, q and the weights."""
    return np.mean(np.array(walks)[:, 2:] == np.array(walks)[:, :-2])


def walks_of(graph):
    starts = list(range(len(graph.node_names))) * 20
    return [graph.generate_random_walk(40, 0.5, 2, start) for start in starts]


RANDOM = "each draws its own walks and vectors"
CASES = [
    graph_case("patient_code", Peer("SciPy", bipartite)),
    graph_case(
        "comorbidity",
        Peer("SciPy", lambda frame: cosines(indicators(frame)[0])),
        covers=["cg.record_graph"],
    ),
    graph_case("progression", Peer("pandas, a self-join", progression)),
    Case(
        "graph.ontology",
        sized(2000, 100_000),
        lambda frame: cg.record_graph(frame, "ontology").adjacency,
        Peer("networkx", hierarchy),
        same_edges,
        bound_by="pandas, which finds the distinct codes",
    ),
    Case(
        "graph.knowledge",
        Inputs(
            with_symptoms, {"patients": 500, "edges": 5000}, {"patients": 5000, "edges": 99_000}
        ),
        lambda given: knowledge_graph(*given).adjacency,
        Peer("networkx", lambda given: with_networkx(given[1].to_numpy().tolist())),
        same_edges,
    ),
    Case(
        "cg.temporal_graphs",
        sized(2000, 50_000),
        cg.temporal_graphs,
        Peer("pandas, a self-join", temporal_edges),
        lambda ours, theirs: close(1e-6)(ours["weight"], theirs["weight"]),
    ),
    feature_case(
        "codes",
        sized(2000, 50_000),
        Peer("SciPy", lambda frame: indicators(frame)[0].toarray()),
        close(),
        covers=["cg.record_features"],
        min_patients=1,
    ),
    feature_case(
        "code_centralities",
        sized(2000, 50_000),
        Peer("igraph", code_centralities),
        by_column(0.9999),
        metrics=["degree", "strength", "pagerank"],
        pooling="mean",
        min_patients=1,
    ),
    feature_case(
        "patient_centralities",
        sized(1000, 5000),
        Peer("SciPy, on the whole projection", patient_centralities),
        by_column(0.9999),
        metrics=["degree", "strength", "eigenvector_centrality"],
        min_patients=1,
    ),
    feature_case(
        "temporal_phenotypes",
        sized(1000, 8000),
        Peer("scikit-learn's NMF", factorised),
        "NMF's shares need not add up to one",
    ),
    feature_case(
        "match_scores",
        sized(2000, 50_000),
        Peer("pandas and SciPy", matched),
        by_column(0.8),  # the folds differ
        scores=["node", "pattern"],
    ),
    *(
        feature_case(
            method,
            sized(2000, 50_000),
            Peer("fastnode2vec", partial(with_fastnode2vec, q=q)),
            RANDOM,
            graph="comorbidity",
            **WALKS,
        )
        for method, q in (("deepwalk", 1), ("node2vec", 0.5))
    ),
    feature_case(
        "metapath2vec",
        sized(2000, 50_000),
        Peer("gensim, on walks in NumPy", along_metapath),
        RANDOM,
        metapath=["code", "patient", "code"],
        **WALKS,
    ),
    Case(
        "cg.random_walks",
        Inputs(comorbid, {"patients": 1000}, {"patients": 50_000}),
        lambda adjacency: cg.random_walks(adjacency, 20, 40, p=0.5, q=2),
        Peer("fastnode2vec", walks_of, walkable),
        lambda ours, theirs: close(0.002)(steps_back(ours), steps_back(theirs)),
    ),
]
