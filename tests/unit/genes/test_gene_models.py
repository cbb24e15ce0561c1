"""Diffused profiles, NBS2 and stSVM."""

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.simulated import tumours as simulate
from cohortgraph.data.simulated.series import simulated_ids
from cohortgraph.errors import InputError
from cohortgraph.features.diffused import filled_diffusion
from cohortgraph.features.labels import feature_labels
from cohortgraph.graph.diffusion.operators import Diffusion
from cohortgraph.models.design import Design
from cohortgraph.models.families import Binomial
from cohortgraph.models.genes.smoothed_t import SmoothedT, absolute_t, walk_kernel
from cohortgraph.models.genes.supervised_walk import SupervisedWalk, WalkProblem
from cohortgraph.study.networks.interactomes import FileNetwork
from scipy import optimize, stats
from support import real_data, run_steps, save

NETWORK = simulate.simulate_interactome(300, 1)


def design_of(values, genes):
    labels = feature_labels(metric="value", node=list(genes)).assign(set=0)
    return Design(values, lambda: labels, np.empty((len(values), 0)), [], pd.DataFrame())


def test_unmeasured_genes_are_filled_in_from_their_neighbours():
    spread, generator = Diffusion(NETWORK.adjacency), np.random.default_rng(1)
    whole = np.full((300, 3), 5.0) + 4 * (np.arange(300) < 15)[:, None]
    gaps = np.where(generator.random(whole.shape) < 0.4, np.nan, whole)
    filled, as_zero, truth = (
        filled_diffusion(spread, gaps),
        spread(np.nan_to_num(gaps)),
        spread(whole),
    )
    assert np.abs(filled - truth).mean() < np.abs(as_zero - truth).mean() / 10
    assert np.array_equal(filled_diffusion(spread, gaps[:, [1]]), filled[:, [1]])
    apart = Diffusion(np.kron(np.eye(2), [[0, 1], [1, 0]]))
    found = filled_diffusion(apart, np.array([[3], [np.nan], [np.nan], [np.nan]]))
    assert found[:, 0] == pytest.approx([3, 3, np.nan, np.nan], nan_ok=True)


def test_the_smoothed_scores_equal_netclass_given_its_paired_t():
    folder = real_data("../reference/diffusion")
    kernel, scores, expression, samples = (
        pd.read_csv(folder / f"{name}.tsv", sep="\t", index_col=0)
        for name in ("stsvm/kernel_a1_p2", "stsvm/scores", "input/expression", "input/samples")
    )
    edges = FileNetwork(method="file", path=folder / "input/network.tsv").interactome().adjacency
    assert walk_kernel(edges, 0, 2)(np.eye(60)) == pytest.approx(kernel.to_numpy(), abs=1e-12)
    standard = stats.zscore(expression.to_numpy(), axis=1, ddof=1)
    paired = stats.ttest_1samp(standard - (samples["class"].to_numpy() - 1), 0, axis=1).statistic
    for laziness, column in enumerate(scores):
        smoothed = walk_kernel(edges, laziness, 2)(np.abs(paired))
        assert smoothed / smoothed.max() == pytest.approx(scores[column].to_numpy(), abs=1e-12)


def test_stsvm_finds_a_lowered_pathway_by_the_two_sample_t_and_nothing_in_noise():
    y, noise = np.arange(80)[:, None] % 2.0, np.random.default_rng(2).normal(size=(80, 300))
    expected = stats.ttest_ind(noise[::2], noise[1::2]).statistic
    assert absolute_t(stats.zscore(noise), stats.zscore(y)[:, None])[:, 0] == pytest.approx(
        np.abs(expected)
    )
    step = SmoothedT(lambda: NETWORK, 0.1, 0, 2, [0.15], 1000, 0.05, seed=1)
    step.choose([])
    step.fit(design_of(noise - 0.6 * y * (np.arange(300) < 15), NETWORK.genes), Binomial(y))
    assert set(range(15)) <= set(step.kept_)
    step.fit(design_of(noise, NETWORK.genes), Binomial(y))
    assert [choice["value"] for choice in step.choices()] == [10, 0]


def test_the_loss_of_nbs2_follows_its_definition_and_has_the_right_gradient():
    generator = np.random.default_rng(3)
    arcs = np.nonzero((generator.random((9, 9)) < 0.3) | np.eye(9, dtype=bool))
    features, weights = generator.normal(size=(len(arcs[0]), 4)), generator.normal(size=4)
    seeds, classes = generator.dirichlet(np.ones(9) / 3, 14), np.arange(14) % 3
    problem = WalkProblem(*arcs, features, seeds, np.eye(3)[classes], 0.3, 0.01)
    adjacency = np.zeros((9, 9))
    adjacency[arcs] = 1 / (1 + np.exp(-features @ weights))
    profiles, expected = cg.diffuse(adjacency, seeds.T, restart=0.3).T, 0
    for person, own in enumerate(classes):
        others = np.arange(14) != person
        distances = [
            np.square(profiles[person] - profiles[others & (classes == k)].mean(axis=0)).sum()
            for k in range(3)
        ]
        expected += 1 / (1 + np.exp((min(np.delete(distances, own)) - distances[own]) / 0.01))
    loss, gradient = problem.loss(weights)
    assert loss == pytest.approx(expected)
    numeric = optimize.approx_fprime(weights, lambda at: problem.loss(at)[0])
    assert gradient == pytest.approx(numeric, abs=1e-5)


def test_nbs2_learns_which_edges_carry_the_classes(tmp_path):
    """Each pathway is a ring of true edges, and false edges join the two."""
    generator, genes = np.random.default_rng(4), np.arange(60)
    true = [(gene, gene // 30 * 30 + (gene + step) % 30, 1) for gene in genes for step in (1, 7)]
    false = [(gene % 30, 30 + generator.integers(30), 0) for gene in range(240)]
    edges = pd.DataFrame(true + false, columns=["a", "b", "true"])
    edges.assign(idle=generator.random(len(edges))).to_csv(tmp_path / "e.csv", index=False)
    network = FileNetwork(method="file", path=tmp_path / "e.csv", edge_features="*").interactome()
    y = np.arange(440)[:, None] % 2
    seeds = np.eye(60)[30 * y[:, 0] + generator.integers(30, size=440)]
    train, test = design_of(seeds[:40], network.genes), design_of(seeds[40:], network.genes)
    accuracy = []
    for rounds in (0, 200):
        settings = [{"restart": 0.3, "penalty": 0.1, "softness": 2e-3}]
        learner = SupervisedWalk(lambda: network, settings, 0, 0.1, rounds)
        learner.fit(train, Binomial(y[:40]), 0)
        accuracy.append(np.mean((learner.predict(test) > 0) == y[40:]))
    assert accuracy[0] < 0.85 < 0.95 < accuracy[1]
    weights = learner.tables()["arc_features"].set_index("feature")["weight"]
    assert weights.idxmax() == "true"


def write_tumours(folder, count, seed, drivers=3):
    """With a MAF file that names one driver by an old symbol."""
    folder.mkdir(exist_ok=True)
    people = simulate.simulate_patients(count, seed).sheets[0].table.cells
    people.assign(id=f"{seed}-" + people["id"]).to_csv(folder / "people.csv", index=False)
    rows = [
        (f"{seed}-{person}", gene.replace("g11", "OLD11") if gene == "g11" else gene)
        for person in simulated_ids(count)
        for gene, hit in simulate.simulate_mutations(person, 300, drivers, seed).items()
        if hit
    ]
    maf = pd.DataFrame(rows, columns=["Tumor_Sample_Barcode", "Hugo_Symbol"])
    maf.to_csv(folder / "m.maf", sep="\t", index=False)
    return {
        "individuals": {"path": str(folder / "people.csv"), "id": "id"},
        "layers": {"mutations": {"kind": "mutations", "path": str(folder / "m.maf")}},
    }


def tumour_study(folder, drivers=3):
    NETWORK.labelled_edges().to_csv(folder / "edges.csv", index=False)
    (folder / "names.csv").write_text("symbol,old\ng11,OLD11\ng300,OLD300\n")
    synonyms = {"path": "names.csv", "symbol": "symbol", "aliases": "old"}
    on = {"layer": "mutations", "interactome": "links"}
    return {
        "name": "tumours",
        "cohorts": {
            "main": write_tumours(folder, 60, 1, drivers),
            "new": write_tumours(folder / "new", 45, 2, drivers),
        },
        "networks": {"links": {"method": "file", "path": "edges.csv", "synonyms": synonyms}},
        "features": {"heat": {"method": "diffused", **on}},
        "models": {
            "diffused": {"method": "ridge", "features": "heat"},
            "nbs2": {"method": "nbs2", "rounds": 2, **on},
        },
        "analyses": {
            "subtype": {
                "kind": "prediction",
                "cohort": "main",
                "outcome": {"kind": "categorical", "column": "subtype"},
                "models": ["diffused", "nbs2"],
                "validation": {"folds": 2, "repeats": 1, "inner_folds": 3, "external": "new"},
            }
        },
    }


def test_models_on_mutations_score_a_patient_alone_from_a_file_of_other_genes(tmp_path):
    read = run_steps(tmp_path, study := tumour_study(tmp_path), report=True)
    external = read("analyses/subtype/predictions.tsv").query("cohort == 'new'")
    right = (external["observed"] == external["predicted"]).groupby(external["model"]).mean()
    assert min(right["diffused"], right["nbs2"]) > 0.85
    page = (tmp_path / "results/tumours/report.html").read_text()
    assert "are among the 300 of the interactome. Labels matched through a synonym: 1." in page

    maf = pd.read_csv(tmp_path / "new/m.maf", sep="\t", index_col=0)
    person = maf.index[maf["Hugo_Symbol"] == "OLD11"][0]
    maf.loc[[person]].to_csv(tmp_path / "new/m.maf", sep="\t")
    for name in ("edges.csv", "names.csv"):
        (tmp_path / name).unlink()
    models, file = tmp_path / "results/tumours/analyses/subtype/models", save(tmp_path, study)
    for name in ("diffused", "nbs2", "baseline_ridge"):
        scored = cg.predict(models / name, file, "new", cards=tmp_path / "cards").table
        expected = external[(external["model"] == name) & (external["id"] == person)]
        assert scored.iloc[0, -1] == pytest.approx(expected[scored.columns[-1]].item(), abs=1e-9)
    maf.assign(Hugo_Symbol="ENSG" + maf["Hugo_Symbol"]).to_csv(tmp_path / "new/m.maf", sep="\t")
    with pytest.raises(InputError, match=r"Only 0 of its 300 .*'ENSG"):
        cg.predict(models / "diffused", file, "new")


def test_nothing_is_predicted_from_passengers(tmp_path):
    read = run_steps(tmp_path, tumour_study(tmp_path, drivers=0))
    gains = read("analyses/subtype/comparisons.tsv")
    gains = gains[(gains["baseline"] == "baseline_covariates") & (gains["measure"] == "auc")]
    assert len(gains) >= 4
    assert (gains["lower"] < 0).all()


def test_a_rare_mutation_does_not_decide_a_new_patients_score(tmp_path):
    study = {
        "name": "s",
        "cohorts": {"main": {"simulate_tumours": {"individuals": 45, "drivers": 6}}},
        "networks": {"links": {"method": "simulated"}},
        "features": {
            "heat": {
                "method": "diffused",
                "layer": "mutations",
                "interactome": "links",
                "restart": 0.9,
            }
        },
        "models": {"heat": {"method": "ridge", "features": ["heat"]}},
        "analyses": {
            "a": {
                "kind": "prediction",
                "cohort": "main",
                "outcome": {"kind": "categorical", "column": "subtype"},
                "validation": {"folds": 3, "repeats": 1, "inner_folds": 3},
                "models": ["heat"],
            }
        },
    }
    table = run_steps(tmp_path, study)("analyses/a/performance.tsv")
    auc = table.query("measure == 'auc'").set_index("model")["estimate"]
    assert auc["heat"] > 0.95
