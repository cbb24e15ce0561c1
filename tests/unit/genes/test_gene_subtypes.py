"""NBS, NetBag and SRF."""

import itertools

import cohortgraph as cg
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.subtypes.genes.nbs import mean_quantiles, with_quantiles
from cohortgraph.analyses.subtypes.genes.smooth_factors import random_start, smooth_factors
from cohortgraph.analyses.subtypes.genes.srf import best_cover, ranked_factors
from cohortgraph.data.simulated.tumours import gene_names, simulate_interactome
from cohortgraph.errors import InputError
from cohortgraph.graph.diffusion.influence import influence_neighbours
from cohortgraph.steps.check import check
from cohortgraph.study.networks.interactomes import FileNetwork
from cohortgraph.study.study import load_study
from scipy.optimize import nnls
from support import plan, real_data, results_in, run_steps, save, write_cohort
from test_gene_models import write_tumours

FINDERS = {
    "nbs": {"layer": "mutations", "min_genes": 5},
    "netbag": {"layer": "expression"},
    "srf": {"layer": "mutations", "expression": "expression"},
}


def test_each_stage_equals_pynbs():
    folder = real_data("../reference/diffusion")

    def stored(name):
        return pd.read_csv(folder / f"{name}.tsv", sep="\t", index_col=0).to_numpy(float)

    edges = FileNetwork(method="file", path=folder / "input/network.tsv").interactome().adjacency
    for operator, name in {
        "walk_with_restart": "symmetric",
        "insulated_heat": "column_norm",
    }.items():
        heat = cg.diffuse(edges, stored("input/mutations"), operator, restart=0.3)
        assert heat == pytest.approx(stored(f"pynbs/propagated_{name}"), abs=1e-9)
    values = with_quantiles(heat.T, mean_quantiles(heat.T)).T
    assert values == pytest.approx(stored("pynbs/quantile_normalised"), abs=1e-9)
    near = influence_neighbours(edges).toarray()
    assert np.array_equal(np.diag(near.sum(axis=0)) - near, stored("pynbs/knn_laplacian"))
    for penalty in (1, 200):
        start = stored("input/nmf_W0"), stored("input/nmf_H0")
        for name, found in zip("WH", smooth_factors(values, near, start, penalty, 50), strict=True):
            assert found == pytest.approx(stored(f"pynbs/nmf_{name}_lambda{penalty}"), abs=1e-8)


def test_neighbours_by_elimination_equal_those_of_a_dense_inverse():
    graph = nx.disjoint_union_all(
        [nx.barabasi_albert_graph(n, m, 1) for n, m in ((400, 2), (90, 1), (4, 1))]
    )
    edges = np.pad(nx.to_numpy_array(graph), (0, 1))
    influence = np.linalg.inv(np.diag(edges.sum(axis=0) + 0.01) - edges)
    expected = np.zeros_like(edges)
    np.put_along_axis(expected, np.argsort(-influence.round(10), kind="stable")[:, :11], 1, axis=1)
    expected *= (influence > 1e-12) & ~np.eye(len(edges), dtype=bool)
    assert np.array_equal(influence_neighbours(edges).toarray(), np.maximum(expected, expected.T))


@pytest.mark.parametrize(("genes", "count"), [(41, 2), (42, 7), (43, 12)])
def test_the_loadings_are_exact_non_negative_least_squares(genes, count):
    generator = np.random.default_rng(genes)
    values, ring = generator.random((genes, 25)) ** 4, nx.to_numpy_array(nx.cycle_graph(genes))
    factors, loadings = smooth_factors(values, ring, random_start(values, count, generator), 50, 9)
    assert pytest.approx(np.array([nnls(factors, x)[0] for x in values.T]), abs=1e-8) == loadings.T
    same = np.ones((genes, 5))
    factors, loadings = smooth_factors(same, ring, random_start(same, count, generator), 50, 9)
    assert factors @ loadings == pytest.approx(same, abs=1e-5)


def test_srf_takes_the_best_of_all_sets_and_finds_overlapping_blocks():
    generator = np.random.default_rng(1)
    gains, given = generator.normal(size=(30, 12)), generator.random((12, 4)) < 0.4
    allowed = generator.random((30, 4)) < 0.8
    for row, chosen, may in zip(gains, best_cover(gains, given, allowed), allowed, strict=True):
        sets = [may & each for each in itertools.product([False, True], repeat=4)]
        assert row @ (given @ chosen) == pytest.approx(max(row @ (given @ each) for each in sets))
        assert not (chosen & ~may).any()
    rows, columns = np.arange(40)[:, None], np.arange(30)[:, None]
    genes, patients = (
        rows // 10 == [0, 1],
        np.hstack([columns < 12, (columns > 7) & (columns < 20)]),
    )
    gains = np.where(genes @ patients.T, 1, -1) + generator.normal(0, 0.3, (40, 30))
    start = np.hstack([columns < 10, (columns >= 10) & (columns < 22)])
    features, members = ranked_factors(gains, np.array([np.arange(30) == 3]), 2, start)
    genes[0] = False  # only one patient carries it
    assert np.array_equal(features, genes)
    assert np.array_equal(members, patients)


def study_of(method, cohort, **analysis):
    return {
        "name": "s",
        "cohorts": {"main": cohort},
        "networks": {"links": {"method": "simulated"}},
        "analyses": {
            "found": {
                "kind": "subtypes",
                "cohort": "main",
                "find": {"method": method, "interactome": "links", **FINDERS[method]},
                "number": 3,
                "resamples": 10,
                "compare": "subtype",
                "outcome": {"kind": "survival", "time": "years", "event": "death"},
                **analysis,
            }
        },
    }


@pytest.mark.parametrize("method", FINDERS)
def test_planted_subtypes_are_found_with_their_pathways_and_noise_gives_none(method, tmp_path):
    study = study_of(method, {"simulate_tumours": {"drivers": 6}}, assign="new")
    study["cohorts"]["new"] = {"simulate_tumours": {"drivers": 6, "individuals": 30, "seed": 2}}
    read = run_steps(tmp_path, study)
    assert read("analyses/found/details/known.tsv")["agreement"].item() > 0.85
    assert read("analyses/found/details/groups.tsv")["stability"].min() > 0.8
    tests = read("analyses/found/details/tests.tsv").set_index("test")["p_value"]
    assert tests["unadjusted"] != tests["adjusted"] < 0.001
    found = read("analyses/found/details/subnetworks.tsv").groupby("subtype")["gene"]
    pathways = gene_names(90).to_numpy().reshape(6, 15)
    shared = [[genes[:15].isin(each).sum() for each in pathways] for _, genes in found]
    assert sorted(np.argmax(shared, axis=1)) == [0, 1, 2]
    assert np.max(shared, axis=1).min() >= 12
    exported = nx.read_graphml(tmp_path / "results/s/analyses/found/subnetworks/subtype1.graphml")
    assert len(exported) == 25
    assert exported.number_of_edges() > 30
    saved = tmp_path / "results/s/analyses/found/models/subtypes"
    study["cohorts"]["new"]["simulate_tumours"]["individuals"] = 1
    alone = cg.predict(saved, save(tmp_path, study), "new").table
    together = read("analyses/found/details/assignments.tsv")
    assert alone.iloc[0, 1:].tolist() == together.iloc[0, -4:].tolist()

    read = run_steps(tmp_path, study_of(method, {"simulate_tumours": {"drivers": 0}}))
    assert abs(read("analyses/found/details/known.tsv")["agreement"].item()) < 0.05
    assert read("analyses/found/details/groups.tsv")["stability"].max() < 0.75


def test_nbs_excludes_the_unseeded_and_ignores_the_order_of_files_and_jobs(tmp_path):
    results = []
    for turn, folder in enumerate([tmp_path / "a", tmp_path / "b"]):
        cohort = write_tumours(folder, 40, 1)
        maf = pd.read_csv(folder / "m.maf", sep="\t", index_col=0)
        maf.loc["1-sim00001"] += "x"
        maf = pd.concat([maf.drop("1-sim00002"), maf.loc["1-sim00002"][:2]])
        maf.sample(frac=1, random_state=turn).to_csv(folder / "m.maf", sep="\t")
        edges = simulate_interactome(300, 1).labelled_edges()[["source", "target"]]
        edges.iloc[:: 1 - 2 * turn, :: 1 - 2 * turn].to_csv(folder / "e.csv", index=False)
        study = study_of("nbs", cohort, resamples_per_job=10 - 6 * turn)
        study["networks"]["links"] = {"method": "file", "path": "e.csv"}
        read = run_steps(folder, study)
        results.append(results_in(folder / "results/s"))
    assert [name for name in results[0] if results[0][name] != results[1][name]] == [
        "analyses/found/models/subtypes/model.json"  # it names the network's file
    ]
    assert read("analyses/found/details/sample.tsv")["reason"].dropna().tolist() == [
        "no mutated gene in the interactome",
        "fewer than 5 mutated genes",
    ]
    assert read("networks/main/gene_overlap.tsv")["without_seeds"].item() == 1
    assert check(save(folder, study)).counts[-1].startswith("Analysis found: 38 of 40 individuals")


def test_srf_refuses_more_subtypes_than_it_can_enumerate(tmp_path):
    with pytest.raises(InputError, match="srf finds at most 10 subtypes"):
        load_study(study_of("srf", {"simulate_tumours": {}}, number=11), tmp_path)


def test_a_layer_of_series_is_refused_before_any_job(tmp_path):
    study = study_of("srf", write_cohort(tmp_path, 20), outcome=None, compare=[])
    study["analyses"]["found"]["find"] |= {"layer": "genes", "expression": "signal"}
    with pytest.raises(InputError, match=r"layers\.signal: It is a timeseries layer"):
        plan(tmp_path, study)
