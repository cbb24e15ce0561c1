"""Shallow features of health records: definitions, leaks, and what they find."""

import cohortgraph as cg
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.graph.metrics.communities import modules_of
from cohortgraph.networks.records.phenotypes import fit_phenotypes, mixtures
from cohortgraph.networks.records.projection import Projection
from scipy import optimize, sparse

SHALLOW = [
    ("code_centralities", {"graph": ["progression", "ontology"], "snapshots": [60]}),
    ("patient_centralities", {"metrics": ["closeness", "eigenvector_centrality", "betweenness"]}),
    ("temporal_phenotypes", {"phenotypes": 4, "decay": 100}),
    ("node2vec", {"walks": 3, "dimensions": 4, "pooling": ["mean", "max"]}),
    ("match_scores", {}),
]


def sparse_events(patients, codes, seed=1):
    """So few codes are shared that the projection has long paths and several components."""
    random = np.random.default_rng(seed)
    ids = np.repeat([f"p{each:03}" for each in range(patients)], 2)
    return pd.DataFrame({"id": ids, "code": random.integers(codes, size=len(ids)), "visit": 1})


def projected(events):
    has = pd.crosstab(events["id"], events["code"]).clip(upper=1)
    return nx.from_pandas_adjacency((has @ has.T) * (1 - np.eye(len(has))))


def test_patient_centralities_are_those_of_the_whole_projection():
    events = sparse_events(80, 70)
    training, new = events[:140], events[140:]
    found = cg.record_features(training, "patient_centralities", new=new, min_patients=1)
    graph = projected(training)
    values, vectors = np.linalg.eigh(nx.to_numpy_array(graph))
    leading = pd.Series(np.abs(vectors[:, -1]) * np.sqrt(70), list(graph))
    expected = {
        "degree": nx.degree_centrality(graph),
        "strength": pd.Series(dict(graph.degree(weight="weight"))) / 69,
        "eigenvector_centrality": leading,
        "closeness": nx.closeness_centrality(graph),
    }
    assert nx.number_connected_components(graph) > 1
    np.testing.assert_allclose(found.training, pd.DataFrame(expected), atol=1e-8)
    for person, own in new.groupby("id"):
        graph = projected(pd.concat([training, own]))
        pull = sum(edge["weight"] * leading[other] for other, edge in graph[person].items())
        strength, closeness = graph.degree(person, "weight"), nx.closeness_centrality(graph, person)
        expected = [graph.degree(person) / 70, strength / 70, pull / values[-1], closeness]
        np.testing.assert_allclose(found.new.loc[person], expected, atol=1e-8)


def test_clustering_and_betweenness_are_those_among_the_nearest():
    history = simulate_records(60).history
    history = history.with_codes(history.vocabulary(2))
    metrics = ["clustering", "betweenness"]
    found = cg.record_features(history, "patient_centralities", metrics=metrics, neighbours=6)
    near = Projection(6).fit(history).nearest(history, trained=True)
    graph = nx.from_scipy_sparse_array(near + near.T)
    for person in range(60):
        ego = graph.subgraph([person, *near[[person]].indices])
        expected = nx.clustering(ego, person), nx.betweenness_centrality(ego)[person]
        np.testing.assert_allclose(found.training.iloc[person], expected)


def test_code_centralities_are_pooled_over_a_patients_codes():
    events = sparse_events(40, 12).astype({"code": str})
    graph = projected(events.rename(columns={"id": "code", "code": "id"}))
    ranks = events.drop_duplicates().set_index("id")["code"].map(nx.pagerank(graph, tol=1e-12))
    pooling = ["mean", "sum", "max"]
    settings = {"graph": {"method": "comorbidity", "weight": "count"}, "min_patients": 1}
    found = cg.record_features(
        events, "code_centralities", metrics="pagerank", pooling=pooling, **settings
    )
    np.testing.assert_allclose(found.training, ranks.groupby("id").agg(pooling), atol=1e-7)


def test_mixtures_solve_their_quadratic_programme():
    random = np.random.default_rng(1)
    phenotypes, graphs = random.random((5, 12)), random.random((8, 12))
    for graph, shares in zip(graphs, mixtures(sparse.csr_array(graphs), phenotypes), strict=True):
        heavy = np.vstack([phenotypes.T, np.full(5, 1e5)])  # its last row holds the sum at one
        np.testing.assert_allclose(shares, optimize.nnls(heavy, [*graph, 1e5])[0], atol=1e-6)


def test_planted_phenotypes_are_recovered():
    random = np.random.default_rng(1)
    truth = np.kron(np.eye(3), np.ones(5)) * random.uniform(0.5, 1, 15)
    graphs = sparse.csr_array(random.dirichlet([0.1] * 3, 300) @ truth)
    found = fit_phenotypes(graphs, 3, sparsity=0.02, seed=1)
    found = found[np.argsort(found.argmax(axis=1))]
    np.testing.assert_allclose(found, truth, atol=0.05)
    assert ((found > 0) == (truth > 0)).all()


def test_modules_of_a_sparse_graph():
    graph = nx.relabel_nodes(nx.ring_of_cliques(4, 5), lambda node: node + 2)
    found = modules_of(22, np.array(graph.edges), np.ones(len(graph.edges)))
    truth = np.array([-1, -2, *np.arange(20) // 5])
    assert ((found[:, None] == found) == (truth[:, None] == truth)).all()


@pytest.mark.parametrize(("method", "settings"), SHALLOW)
def test_a_new_patient_attaches_alone(method, settings):
    records = simulate_records(130)
    training, new = records.history.take(np.arange(120)), records.history.take(np.arange(120, 130))
    settings = (
        settings | {"outcome": records.table["disease"]} if method == "match_scores" else settings
    )
    together = cg.record_features(training, method, new=new, **settings).new
    own = new.frame().astype({"id": str, "code": str}).query("id == 'p0000125'")
    backwards = training.take(np.arange(120)[::-1])
    alone = cg.record_features(backwards, method, new=own, **settings).new
    assert (together.std() > 0).mean() > 0.7
    np.testing.assert_allclose(alone.iloc[0], together.loc["p0000125"], atol=1e-12)
    stranger = own.assign(code="never seen")
    assert np.isfinite(cg.record_features(training, method, new=stranger, **settings).new).all(
        axis=None
    )


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("temporal_phenotypes", {"decay": 100}),
        ("patient_centralities", {"snapshots": [60]}),
        ("match_scores", {"within": 90}),
    ],
)
def test_days_are_never_taken_for_visits(method, settings):
    records = simulate_records(60)
    outcome = records.table["disease"] if method == "match_scores" else None
    undated = records.history.frame().drop(columns="time")
    with pytest.raises(cg.InputError, match="in days, but these records are timed in visits"):
        cg.record_features(records.history, method, new=undated, outcome=outcome, **settings)


def test_snapshots_are_features_of_each_period():
    history = simulate_records(100).history
    both = cg.record_features(history, "patient_centralities", snapshots=[60]).training
    recent = cg.record_features(history.only(history.time > -60), "patient_centralities").training
    np.testing.assert_allclose(both.filter(like="snapshot_2"), recent)


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("temporal_phenotypes", {}, "No code follows another"),
        ("deepwalk", {"graph": "progression"}, "has no edge"),
        ("deepwalk", {"graph": "comorbid"}, "comorbidity"),
        ("deepwalk", {"q": 2}, "belong to `node2vec`"),
        ("deepwalk", {"snapshots": [5]}, "Snapshot 1 of 2"),
        ("metapath2vec", {}, "needs a `metapath`"),
        ("metapath2vec", {"metapath": ["code", "group", "code"]}, "Add `ontology`"),
        ("code_centralities", {"graph": "patient_code"}, "patient_centralities"),
        (
            "code_centralities",
            {"graph": "progression", "metrics": "eigenvector_centrality"},
            "directed",
        ),
        ("match_scores", {}, "needs an `outcome`"),
        ("match_scores", {"outcome": pd.Series({"p000": 1})}, "no number for 'p001'"),
        (
            "match_scores",
            {"outcome": pd.Series(np.arange(20) % 2, [f"p{n:03}" for n in range(20)])},
            "pairs: together",
        ),
        ("values", {}, "does not read health records"),
    ],
)
def test_what_cannot_work_is_refused(method, settings, message):
    with pytest.raises(cg.InputError, match=message):
        cg.record_features(sparse_events(20, 6), method, **settings)
