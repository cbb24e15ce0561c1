"""netDx against its definition written out, and as a model of a study."""

import json
from itertools import product

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.prediction.network_scores import consistency, pathway_map
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.graph.diffusion.genemania import NetworkStack
from cohortgraph.models.ensembles import Stack
from cohortgraph.models.families import Binomial, Cox, Gaussian, Multinomial
from cohortgraph.models.netdx.edges import Sparsified
from cohortgraph.models.netdx.learner import class_labels, network_scores
from cohortgraph.models.task import Task
from cohortgraph.study.models.netdx import NetDxModel
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from support import plan, run_steps, save, small_study, write_cohort

GENES = [f"g{number}" for number in range(60)]
SETS = {f"set {n}": GENES[10 * n : 10 * n + 10] for n in range(6)} | {"$twin$": GENES[1:12]}


def simulate(count, seed=1):
    """Only the first ten genes follow the trait."""
    generator = np.random.default_rng(seed)
    trait, genes = generator.normal(size=count), generator.normal(size=(count, 60))
    genes[:, :10] += np.outer(trait, np.tile([1, -1], 5))
    return trait, pd.DataFrame(genes, [f"person{n:03}" for n in range(count)], GENES)


def individuals(genes):
    layer = Records(
        pd.DataFrame({"node": list(genes)}),
        dict(zip(genes.index, genes.to_numpy()[:, None], strict=True)),
    )
    return Individuals(pd.DataFrame(index=genes.index), {"genes": layer})


@pytest.fixture(scope="module")
def by_pathway(tmp_path_factory):
    path = tmp_path_factory.mktemp("sets") / "sets.gmt"
    path.write_text("\n".join("\t".join([name, "", *genes]) for name, genes in SETS.items()))
    return {"method": "patient_pearson", "layer": "genes", "pathways": str(path)}


def fitted(network, family, genes, y, **settings):
    model = NetDxModel(method="netdx", networks=[network], **settings).build(Task(family))
    return model.fit(individuals(genes), y)


def strongest(alike, neighbours):
    alike = alike.clip(0) * (1 - np.eye(len(alike)))
    kept = alike * (alike >= np.sort(alike)[:, [-neighbours]])
    return np.maximum(kept, kept.T)


def test_weights_and_labels_are_those_of_genemania_on_the_chosen_networks(by_pathway):
    trait, genes = simulate(50)
    learner = fitted(by_pathway, Binomial, genes, trait > 0, neighbours=8, min_score=3).learner
    networks = np.array([strongest(np.corrcoef(genes[SETS[name]]), 8) for name in sorted(SETS)])
    chosen = learner.scores_[:, 1] >= 3
    weights, scores = cg.genemania(networks[chosen], trait > 0)
    assert 1 < chosen.sum() < 7
    assert learner.weights_[learner.weights_[:, 1] > 0, 1] == pytest.approx(weights[weights > 0])
    assert learner.spread_[:, 1] == pytest.approx((scores - scores.mean()) / 2)


def test_a_new_patient_gets_the_mean_of_its_neighbours_shrunk_to_the_average():
    trait, genes = simulate(41)
    network = {"method": "patient_pearson", "layer": "genes"}
    model = fitted(network, Binomial, genes[:40], trait[:40] > 0, neighbours=6)
    alike = np.corrcoef(genes)
    own, others = alike[40, :40], alike[:40, :40] - np.eye(40)
    own = own * ((own >= np.sort(own)[-6]) | (own >= np.sort(others)[:, -6]))
    edges = own / np.sqrt(own.sum() * (strongest(others, 6).sum(axis=1) + own))
    learner, new = model.learner, model.with_features(individuals(genes[40:]))
    raw = learner.scores(learner.pulls(model._rows(new)).sum(axis=0))
    assert raw[0, 0] == pytest.approx(2 * edges @ learner.spread_[:, 1] / (1 + edges.sum()))
    nearest = model.context(new)["neighbours"]
    assert nearest["id"].iloc[0] == genes.index[edges.argmax()]
    assert nearest["share"].iloc[0] == pytest.approx(edges.max() / edges.sum())


def test_ties_all_stay_so_that_the_order_of_patients_decides_nothing():
    stage = np.repeat([1, 2], 6)
    same = (stage[:, None] == stage) * (1 - np.eye(12))
    assert Sparsified.of([same[None].copy()], 2).stack.combined(np.ones(1)).toarray() == (
        pytest.approx(same / 5)
    )


def test_a_class_smaller_than_the_queries_omits_each_member_in_turn():
    labels = class_labels(Binomial(1.0 * (np.arange(12) < 3)[:, None]))[:, 1]
    pair = np.zeros((12, 12))
    pair[0, 1] = pair[1, 0] = 1
    assert network_scores(NetworkStack.of([pair]), labels, 9, seed=0).tolist() == [3]


@pytest.mark.parametrize("family", [Binomial, Multinomial, Gaussian, Cox])
def test_every_outcome_finds_the_planted_pathway_and_predicts(by_pathway, family):
    trait, genes = simulate(200)
    times = np.random.default_rng(2).exponential(np.exp(-1.5 * trait))
    y = {
        Binomial: trait > 0,
        Multinomial: np.eye(3)[np.digitize(trait, [-0.5, 0.5])],
        Gaussian: 100 + 20 * trait,
        Cox: np.c_[times.clip(max=2), times < 2],
    }[family]
    model = fitted(by_pathway, family, genes[:120], y[:120])
    last = model.network_scores().query("`class` == `class`.max()").nlargest(2, "weight")
    assert set(last["part"]) == {"set 0", "$twin$"}
    predicted = model.predict(individuals(genes[120:]))
    assert spearmanr(predicted[:, -1], trait[120:]).statistic > 0.8
    assert model.predict(individuals(genes[150:151])) == pytest.approx(predicted[30:31], abs=1e-12)
    turned = fitted(by_pathway, family, genes.iloc[:120, ::-1], y[:120])
    assert turned.predict(individuals(genes.iloc[120:, ::-1])) == pytest.approx(predicted)


def test_noise_gives_no_confidence_although_networks_are_chosen_by_outcome():
    """Calibrating on scores of patients who took part in the choice would be sure of itself."""
    generator = np.random.default_rng(0)
    genes = pd.DataFrame(generator.normal(size=(260, 150)), map(str, range(260))).rename(
        columns=str
    )
    y = np.arange(260) % 2
    network = {"method": "normalised_difference", "layer": "genes", "each_variable": True}
    predicted = fitted(network, Binomial, genes[:60], y[:60]).predict(individuals(genes[60:]))
    assert predicted.std() < 0.15
    assert abs(roc_auc_score(y[60:], predicted) - 0.5) < 0.12


def test_tuning_takes_the_better_setting_and_too_many_neighbours_are_refused(by_pathway):
    trait, genes = simulate(80)
    X, y = individuals(genes), trait[:, None]

    def held_out(neighbours, min_score, smoothing):
        settings = {"neighbours": neighbours, "min_score": min_score, "smoothing": smoothing}
        model = NetDxModel(method="netdx", networks=[by_pathway], **settings).build(Task(Gaussian))
        return model.learn(model.with_features(X, learn=True), y, held_out=True)

    grid = [25, 6], [1, 10], [3, 1]
    each = [held_out(*settings) for settings in product(*grid)]
    best = np.argmin([np.square(eta - y).sum() for eta in each])
    assert best > 0
    assert held_out(*grid) == pytest.approx(each[best])
    with pytest.raises(cg.InputError, match="`neighbours` is 80, but there are only 80"):
        fitted(by_pathway, Gaussian, genes, trait, neighbours=80)


def test_sparse_mutations_leave_some_without_links_and_they_are_told(by_pathway):
    generator = np.random.default_rng(3)
    y, genes = np.arange(60) % 2, 0 * simulate(60)[1]
    genes.iloc[:, 50:] = np.nan
    for row in range(2, 60):
        genes.iloc[row, 20 + 10 * y[row] + generator.integers(10)] = 1
    network = by_pathway | {"method": "shared_mutations", "overlap": "any"}
    model = fitted(network, Binomial, genes[10:], y[10:])
    new = model.with_features(individuals(genes[:10]))
    predicted = model.predict(new)[:, 0]
    assert predicted[:2] == pytest.approx(0.5, abs=0.02)
    assert predicted[2:].round().tolist() == y[2:10].tolist()
    assert [person for person, _ in model.warnings(new)] == ["person000", "person001"]
    stack = Stack(model.task, model.features, [model, model])
    stack.weights_ = np.full(2, 0.5)
    assert stack.warnings(new) == model.warnings(new)
    assert stack.network_scores().equals(model.network_scores())
    assert all(table.empty for table in list(model.context(new[:1]).values())[:2])
    unrelated = fitted(network, Binomial, 0 * genes + np.eye(60) * (np.arange(60) == 0), y)
    assert unrelated.predict(individuals(genes)) == pytest.approx(0.5)


def test_consistency_and_themes_by_a_worked_case():
    by_part = {"a": [10] * 7 + [0] * 3, "b": [10] * 6 + [8] * 4, "c": [9] * 10, "d": [9] * 10}
    folds = [
        pd.DataFrame(
            {"part": list(by_part), "score": scores, "weight": [0.1, 0.2, 0.3, 0.35]}
        ).assign(network="n", queries=10, chosen=lambda t: t["score"] >= 9, **{"class": 0})
        for scores in zip(*by_part.values(), strict=True)
    ]
    table = consistency(folds)
    assert table[["part", "score", "consistent"]].to_numpy().tolist() == [
        ["d", 9, True], ["c", 9, True], ["a", 10, True], ["b", 8, False]
    ]  # fmt: skip
    members = pd.DataFrame({"network": "n", "part": list("aabccdd"), "node": list("1232356")})
    found = pathway_map(table, members)
    assert found["pathways"]["theme"].tolist() == [2, 1, 1]
    assert found["pathway_links"]["overlap"].tolist() == [1 / 3]


def write_study(folder, by_pathway):
    trait, genes = simulate(70)
    noise = np.random.default_rng(5).normal(size=(70, 6))
    people = pd.DataFrame(
        {"case": 1 * (trait > 0), "age": noise[:, 0], "marker": trait + noise[:, 1]}, genes.index
    )
    tables = {
        "people": people,
        "genes": genes[:-8],
        "protein": pd.DataFrame(noise[:, 2:] + trait[:, None], genes.index)[6:-1],
        "alike": genes.iloc[:-1, :10].T.corr(),
    }
    files = {name: {"path": str(folder / f"{name}.csv"), "id": "id"} for name in tables}
    for name, table in tables.items():
        table.rename_axis("id").to_csv(files[name]["path"])
    kinds = {"genes": "table", "protein": "table", "alike": "similarity"}
    layers = {name: files[name] | {"kind": kind} for name, kind in kinds.items()}
    return {
        "name": "s",
        "cohorts": {"main": {"individuals": files["people"], "layers": layers}},
        "networks": {
            "pathways": by_pathway,
            "proteins": {"method": "scaled_euclidean", "layer": "protein", "neighbours": 5},
            "clinic": {"method": "mixed_variables", "columns": "marker"},
            "given": {"method": "given_similarity", "layer": "alike"},
        },
        "models": {
            "all": {"method": "netdx", "networks": ["pathways", "proteins", "clinic"]},
            "shared": {"method": "netdx", "networks": "given", "with_covariates": False},
        },
        "analyses": {
            "case": {
                "kind": "prediction",
                "cohort": "main",
                "outcome": {"kind": "binary", "column": "case", "positive": 1},
                "covariates": "age",
                "models": ["all", "shared"],
                "missing_layers": "keep",
                "validation": {"folds": 3, "repeats": 1, "inner_folds": 3, "permutations": 2},
            }
        },
    }


@pytest.fixture(scope="module")
def run(tmp_path_factory, by_pathway):
    folder = tmp_path_factory.mktemp("netdx")
    study = write_study(folder, by_pathway)
    return folder, study, run_steps(folder, study, report=True)


def test_a_study_keeps_those_who_lack_a_layer_and_reports_its_pathways(run):
    folder, _, result = run
    sample = result("analyses/case/details/sample.tsv")
    assert sample.query("~included")["id"].tolist() == ["person069"]
    scores = result("analyses/case/performance.tsv").query("measure == 'auc'").set_index("model")
    assert (scores["estimate"][["all", "shared", "baseline_ridge"]] > 0.85).all()
    checks = result("analyses/case/details/network_checks.tsv").set_index("network")
    assert checks["lacking"].to_dict() == {"pathways": 7, "proteins": 6, "clinic": 0, "given": 0}
    assert "set 0" in set(result("analyses/case/details/pathways.tsv")["part"])
    assert (result("analyses/case/details/permutations.tsv")["mean_permuted_gain"] < 0.35).all()
    results = folder / "results/s"
    assert (results / "analyses/case/figures/pathways-all.svg").exists()
    assert json.loads((results / "analyses/case/details/pathways-all.cx2").read_text())
    assert "person0" not in (results / "report.html").read_text()
    assert not any("person0" in path.read_text() for path in results.glob("**/figures/*.svg"))
    baseline = json.loads((results / "analyses/case/models/baseline_ridge/model.json").read_text())
    assert baseline["model"]["variables"] == ["marker"]


def test_a_number_makes_two_classes_and_a_broken_gmt_file_stops_the_plan(tmp_path):
    study = small_study(write_cohort(tmp_path), models=["netdx"])
    by_pathway = {"method": "patient_pearson", "layer": "genes", "pathways": "reactome.gmt"}
    study["networks"]["by_pathway"] = by_pathway
    study["models"]["netdx"] = {"method": "netdx", "networks": ["by_pathway"]}
    (tmp_path / "reactome.gmt").write_text("\t".join(["all", "", *GENES[:10]]))
    weights = run_steps(tmp_path, study)("analyses/severity/details/network_weights.tsv")
    assert set(weights["class"]) == {"lower", "higher"}
    (tmp_path / "reactome.gmt").write_text("all,,g1,g2")
    with pytest.raises(cg.InputError, match=r"networks.by_pathway: .*line 1: found no set"):
        plan(tmp_path, study)


def test_check_finds_too_many_neighbours_and_sets_that_match_nothing(tmp_path, by_pathway):
    def problems(section, name, **settings):
        study = write_study(tmp_path, dict(by_pathway))
        study[section][name] |= settings
        return " ".join(cg.check(save(tmp_path, study)).problems)

    (tmp_path / "other.gmt").write_text("set\t\tTP53\tEGFR\n")
    assert not problems("models", "all", neighbours=45)
    assert "is 46, but there are only 46" in problems("models", "all", neighbours=[5, 46])
    assert "'proteins': `neighbours` is 42" in problems("networks", "proteins", neighbours=42)
    assert "'TP53'" in problems("networks", "pathways", pathways="other.gmt")
    narrow = {"path": by_pathway["pathways"], "sizes": [50, 60]}
    assert "Widen `sizes`" in problems("networks", "pathways", pathways=narrow)


def test_a_saved_model_scores_one_patient_who_lacks_a_layer_and_writes_their_card(run, tmp_path):
    folder, study, _ = run
    cohort, models = study["cohorts"]["main"], folder / "results/s/analyses/case/models"
    _, genes = simulate(1, seed=7)
    genes.iloc[0, :10], genes.index = np.tile([2, -2], 5), ["new"]
    genes.iloc[0, 3] = 9
    genes.rename_axis("id").to_csv(tmp_path / "genes.csv")
    (tmp_path / "new.csv").write_text("id,age,marker\nnew,0,1\n")
    layers = {"genes": cohort["layers"]["genes"] | {"path": "genes.csv"}}
    new = {"individuals": {"path": "new.csv", "id": "id"}, "layers": layers}
    scores = cg.predict(models / "all", save(tmp_path, {"cohorts": {"new": new}}), cards=tmp_path)
    assert scores.table["predicted"][0] > 0.5
    assert "The layer protein is missing" in " ".join(scores.notes["note"])
    card = (tmp_path / "new.html").read_text()
    nearest = pd.read_csv(tmp_path / "new.neighbours.tsv", sep="\t")
    assert nearest["id"].str.startswith("person0").all()
    assert f"{nearest['share'][0]:.1%}" in card.partition("Nearest neighbours")[2]
    assert "person0" not in card
    assert "set 0 (pathways)" in card.partition("differ from the class 1")[2]
    assert card.partition("least usual")[2].split('<th scope="row">')[1].startswith("g3 ")
    assert json.loads((models / "all/model.json").read_text())["contains_individual_data"]


def test_a_new_patient_needs_only_their_similarities_to_the_training_patients(run, tmp_path):
    folder, _study, _ = run
    alike = pd.read_csv(folder / "alike.csv", index_col=0)
    is_case = pd.read_csv(folder / "people.csv", index_col=0)["case"][alike.index]
    rows = pd.DataFrame({"like": is_case - 0.5, "unlike": 0.5 - is_case}).T.iloc[:, ::-1]
    rows.add_prefix("X").rename_axis("id").to_csv(tmp_path / "rows.csv")
    layers = {
        "alike": {
            "kind": "similarity",
            "path": "rows.csv",
            "id": "id",
            "ids": {"remove_prefix": "X"},
        }
    }
    new = {"individuals": {"path": "rows.csv", "id": "id"}, "layers": layers}
    model = folder / "results/s/analyses/case/models/shared"
    scores = cg.predict(model, save(tmp_path, {"cohorts": {"new": new}}), cards=tmp_path).table
    assert scores["predicted"].round().tolist() == [1, 0]
