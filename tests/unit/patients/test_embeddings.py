"""Mashup and deep network fusion: for nodes, for patients, and in a study."""

import json
import re
from functools import partial

import cohortgraph as cg
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.errors import InputError
from cohortgraph.graph.diffusion import mashup
from cohortgraph.models.neural.fusion import DeepFusion
from cohortgraph.networks.fusion.eigenvectors import Eigenvectors
from cohortgraph.networks.fusion.embedding import Mashup
from cohortgraph.networks.patients.similarity import ScaledEuclidean
from cohortgraph.study.features import embeddings
from examples import HAS_TORCH
from scipy import sparse
from sklearn.manifold import spectral_embedding
from sklearn.metrics import adjusted_rand_score
from support import plan, run_steps, save

NEEDS_TORCH = pytest.mark.skipif(not HAS_TORCH, reason="the extra gnn is not installed")
BOTH = [Mashup, pytest.param(DeepFusion, marks=NEEDS_TORCH)]
FUSED = [
    partial(Eigenvectors, fusion=cg.fuse, takes_missing_layers=False),
    partial(Eigenvectors, fusion=cg.nemo, takes_missing_layers=True),
]
LAYERS = ["expression", "methylation", "protein"]


def gene_networks(count=60):
    return [
        nx.to_numpy_array(nx.planted_partition_graph(6, count // 6, 0.5, 0.01, seed))
        for seed in (1, 2)
    ]


def test_mashup_equals_the_dense_formula():
    networks, total, eye = gene_networks(), 0, np.eye(60)
    networks[0][7] = networks[0][:, 7] = 0
    for weights in networks:
        weights = weights + np.diag(weights.sum(0) == 0)
        logs = np.log(0.5 * np.linalg.inv(eye - 0.5 * weights / weights.sum(0)) + 1 / 60)
        total += logs @ logs.T
    values, vectors = np.linalg.eigh(total)
    expected = (vectors * values**0.25)[:, :-9:-1]
    found = cg.mashup([sparse.csr_array(networks[0] + eye), networks[1]], dimensions=8)
    np.testing.assert_allclose(found * np.sign((found * expected).sum(0)), expected, atol=1e-8)


def test_mashup_joins_frames_by_label_and_approximates_large_networks(monkeypatch):
    frames = [pd.DataFrame(each) for each in gene_networks(300)]
    exact = cg.mashup(frames, dimensions=6)
    shuffled = [each.sample(frac=1, random_state=1) for each in frames]
    pd.testing.assert_frame_equal(cg.mashup(shuffled, dimensions=6).sort_index(), exact, atol=1e-8)
    monkeypatch.setattr(mashup, "MOST_FOR_EXACT", 100)
    np.testing.assert_allclose(cg.mashup(frames, dimensions=6), exact, atol=0.02)
    with pytest.raises(InputError, match="`dimensions` is 301"):
        cg.mashup(frames, dimensions=301)


def patients(effect, seed, count=150):
    """Each of three layers tells one group from the other two."""
    random = np.random.default_rng(seed)
    groups = random.integers(3, size=count)
    layers = random.normal(size=(3, count, 60))
    layers += effect * random.normal(size=(3, 1, 60)) * (groups == np.c_[:3])[..., None]
    return layers, groups


@pytest.mark.parametrize("embedding", BOTH)
def test_fusion_finds_the_groups_and_not_who_was_measured(embedding):
    measured = np.arange(150) % 5 > 1
    for effect in (0.8, 0):
        layers, groups = patients(effect, 1)
        kept = [np.arange(150), np.flatnonzero(measured), np.arange(150)]
        frames = [
            pd.DataFrame(ScaledEuclidean().fit(layer[ids]).among(), ids, ids)
            for layer, ids in zip(layers, kept, strict=True)
        ]
        found = cg.spectral_clusters(embedding().fuse(frames), 3)
        assert adjusted_rand_score(measured, found) < 0.06
        assert (adjusted_rand_score(groups, found) > 0.85) == (effect > 0)


@pytest.mark.parametrize("embedding", [*BOTH, *FUSED])
def test_new_patients_attach_alone_and_land_among_their_like(embedding):
    layers, groups = patients(0.8, 2)
    measures = [ScaledEuclidean().fit(layer[:100]) for layer in layers]
    fitted = embedding(dimensions=4)
    old = fitted.fit_transform(each.among() for each in measures)
    rows = np.array([each.to(layer[100:]) for each, layer in zip(measures, layers, strict=True)])
    rows[0, :10] = rows[:, -1] = np.nan
    new = fitted.transform(rows)
    for one in (0, 20, 49):
        np.testing.assert_allclose(fitted.transform(rows[:, [one]]), new[[one]], atol=1e-12)
    centres = np.array([old[groups[:100] == group].mean(0) for group in range(3)])
    nearest = np.linalg.norm(new[:, None] - centres, axis=2).argmin(1)
    assert (nearest == groups[100:]).mean() > 0.9
    again = embedding(dimensions=4).fit_transform(each.among() for each in measures)
    assert np.array_equal(again, old)


def test_deep_fusion_starts_from_the_surfers_mutual_information():
    weights = gene_networks()[0] + np.roll(np.eye(60), 1, 0) + np.roll(np.eye(60), -1, 0)
    step, surfer, total = weights / weights.sum(1, keepdims=True), np.eye(60), 0
    for _ in range(3):
        surfer = 0.98 * surfer @ step + 0.02 * np.eye(60)
        total += surfer - 0.02 * np.eye(60)
    expected = np.log(np.maximum(total / total.mean(0), 1))
    found = DeepFusion()._walks(sparse.csr_array(weights), sparse.csr_array(step))
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_the_order_of_patients_does_not_move_their_mashup():
    affinities = [ScaledEuclidean().fit(layer).among() for layer in patients(0.5, 3)[0]]
    order = np.random.default_rng(0).permutation(150)
    moved = Mashup().fit_transform(each[np.ix_(order, order)] for each in affinities)
    np.testing.assert_allclose(moved, Mashup().fit_transform(affinities)[order], atol=1e-6)


@pytest.mark.parametrize("embedding", FUSED)
def test_eigenvectors_are_those_of_scikit_learn_in_any_order(embedding):
    affinities = [ScaledEuclidean().fit(layer).among() for layer in patients(0.5, 3)[0]]
    fitted = embedding(dimensions=3)
    rows = fitted.fit_transform(affinities)
    expected = spectral_embedding(fitted.fusion(affinities), n_components=3, random_state=0)
    assert np.abs(np.corrcoef(fitted.vectors_.T, expected.T).diagonal(3)).min() > 0.9999
    order = np.random.default_rng(0).permutation(150)
    moved = fitted.fit_transform(each[np.ix_(order, order)] for each in affinities)
    np.testing.assert_allclose(moved, rows[order], atol=1e-6)


@pytest.mark.parametrize("setting", ["neighbours", "dimensions"])
def test_too_few_patients_are_explained(setting):
    with pytest.raises(InputError, match=f"`{setting}` is 30, but there are only 30 patients"):
        Mashup(**{setting: 30}).fit_transform([np.ones((30, 30))])


def study(**analysis):
    return {
        "name": "embedded",
        "cohorts": {"main": {"simulate_layers": {"individuals": 120, "lacking": 0.3}}},
        "analyses": {"main": {"cohort": "main", **analysis}},
    }


def subtypes_study(method):
    find = {"method": method, "layers": LAYERS}
    return study(kind="subtypes", find=find, number=3, resamples=10, compare=["subtype", "sex"])


@pytest.mark.parametrize("method", ["mashup", pytest.param("deep_fusion", marks=NEEDS_TORCH)])
def test_an_analysis_fuses_by_embedding_and_exports_its_network(tmp_path, method):
    result = run_steps(tmp_path, subtypes_study(method))
    assert result("analyses/main/details/known.tsv")["agreement"].max() > 0.6
    found, edges = result("analyses/main/subtypes.tsv"), result("analyses/main/details/network.tsv")
    folder = tmp_path / "results/embedded/analyses/main/patient_network"
    graph = nx.read_graphml(folder / "network.graphml")
    assert dict(graph.nodes("subtype")) == dict(zip(found["id"], found["subtype"], strict=True))
    assert set(dict(graph.nodes("subtype (given)")).values()) == set("ABC")
    page = (folder / "explore.html").read_text("utf-8")
    data = json.loads(re.search('"application/json">(.*?)</script>', page)[1])
    assert data["ids"] == found["id"].tolist()
    assert len(data["ids"]) == 120
    assert len(data["ends"]) == graph.number_of_edges() == len(edges)


@pytest.mark.parametrize("method", ["snf", "mashup"])
def test_features_span_layers_that_patients_may_lack(tmp_path, method):
    outcome = {"kind": "categorical", "column": "subtype"}
    given = study(kind="prediction", outcome=outcome, models=["model"], missing_layers="keep")
    given["analyses"]["main"]["validation"] = {"folds": 3, "repeats": 1}
    given |= {
        "networks": {"own": {"method": "scaled_euclidean", "layer": LAYERS[0]}},
        "features": {"walks": {"method": method, "layers": LAYERS[1:], "networks": "own"}},
        "models": {"model": {"method": "ridge", "features": ["walks"]}},
        "write_fitted": ["walks"],
    }
    table = run_steps(tmp_path, given)("analyses/main/predictions.tsv").query("model == 'model'")
    assert len(table) == 120
    assert (table["observed"] == table["predicted"]).mean() > 0.8
    written = pd.read_parquet(tmp_path / "results/embedded/features/main/walks.descriptive.parquet")
    assert written["value"].count() == 120 * 10
    new = {"cohorts": {"new": {"simulate_layers": {"individuals": 30, "lacking": 0.9, "seed": 2}}}}
    scores = cg.predict(
        tmp_path / "results/embedded/analyses/main/models/model", save(tmp_path, new)
    )
    assert scores.table["predicted"].count() == 30


def test_without_pytorch_the_check_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="uv sync --extra gnn"):
        plan(tmp_path, subtypes_study("deep_fusion"))
    assert plan(tmp_path, subtypes_study("mashup")).jobs
