"""Networks from one measurement a person, modules and pictures, from the study file."""

import copy
import json
from contextlib import chdir
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import open_batches
from cohortgraph.errors import InputError
from cohortgraph.networks.individual.conditional import conditional_networks
from cohortgraph.networks.individual.single_sample import lioness, perturbation
from cohortgraph.steps.prediction import kept
from cohortgraph.study.features.from_layers import EdgeFeatures
from cohortgraph.study.run.jobs import Plan
from cohortgraph.study.run.upkeep import Run
from cohortgraph.study.study import load_study
from support import plan, run_steps, small_study, write_cohort

LINKS = "a\tb\tscore\ng1\tg0\t900\ng2\tg9\t800\ng8\tg9\t950\ng3\tg4\t100\ng1\tTP53\t990\n"
KEPT = [("g0", "g1"), ("g2", "g9"), ("g8", "g9")]
NETWORKS = {
    "pearson": {"method": "pearson", "layer": "signal"},
    "cohort": {"method": "pearson", "layer": "genes"},
    "links": {"method": "file", "path": "links.tsv", "where": {"score": {"min": 700}}},
    "lioness": {"method": "lioness", "of": "cohort"},
    "limited": {"method": "lioness", "of": "cohort", "interactome": "links"},
    "perturbed": {"method": "perturbation", "of": "cohort", "reference": {"sex": "male"}},
    "given_age": {
        "method": "conditional",
        "layer": "genes",
        "covariates": ["age", "sex"],
        "penalty": 0.2,
    },
    "clustered": {"method": "modules", "of": "lioness", "clusters": 3},
    "systems": {"method": "modules", "of": "pearson", "members": "systems.gmt"},
}
FITTED = ["limited", "perturbed", "given_age", "clustered"]


def write_study(folder):
    study = small_study(write_cohort(folder), covariates=["age", "sex"], models=["all"])
    (folder / "links.tsv").write_text(LINKS)
    (folder / "systems.gmt").write_text("front\t\tr1\tr2\nback\t\tr7\tr8\tr99\nside\t\tr4\n")
    study["networks"] = {name: dict(network) for name, network in NETWORKS.items()}
    study["features"]["curves"]["network"] = "lioness"
    study["features"] |= {n: {"method": "edges", "network": n} for n in [*FITTED, "systems"]}
    study["models"] = {"all": {"method": "ridge", "features": list(study["features"])}}
    study["write_fitted"], study["batch_size"] = [*FITTED, "curves"], 30
    study["pictures"] = {
        "by_diagnosis": {
            "network": "perturbed",
            "cohort": "main",
            "groups": "diagnosis",
            "individuals": ["sim00002"],
            "export_everyone": True,
        }
    }
    return study


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    study = write_study(folder)
    run_steps(folder, study, report=True)
    genes = pd.read_csv(folder / "genes.tsv", sep="\t", index_col="id")
    return folder, study, genes, pd.read_csv(folder / "people.csv", index_col="id")


def test_each_fold_scores_the_held_out_against_its_training_individuals(done):
    folder, study, genes, people = done
    jobs, features = plan(folder, study).jobs, load_study(study, folder).features
    with chdir(folder):
        sample = kept(Path(next(j for n, j in jobs.items() if "prepare_" in n)["outputs"][0]))[0]
        train, test = sample.splits[1].train, sample.splits[1].test
        fits = [job for name, job in jobs.items() if name.startswith("fit_features")]
        stored = {
            name: open_batches([Path(job["outputs"][0], "1")]).matrix(genes.index)
            for name in FITTED
            for job in fits
            if json.loads(Path(job["arguments"]).read_text())["features"] == features[name].plain()
        }
    old, new, known = genes.iloc[train], genes.iloc[test], people[["age", "sex"]]
    males = people["sex"].iloc[train] == "male"
    for name, rows, expected in [
        ("limited", train, lioness(old, edges=KEPT)),
        ("limited", test, lioness(old, new=new, edges=KEPT)),
        ("perturbed", train, perturbation(old, males)),
        ("perturbed", test, perturbation(new, old[males])),
        ("given_age", test, conditional_networks(old, known, new=known.iloc[test], penalty=0.2)),
    ]:
        np.testing.assert_allclose(stored[name][rows], expected, atol=1e-9)


def test_descriptive_features_are_fitted_on_everyone_whatever_the_batches(done):
    folder, _, genes, people = done
    results = folder / "results/small"
    for name, expected in [
        ("limited", lioness(genes, edges=KEPT)),
        ("perturbed", perturbation(genes, people["sex"] == "male")),
    ]:
        written = pd.read_parquet(results / f"features/main/{name}.descriptive.parquet")
        found = written.pivot_table("value", "id", ["node", "other"])
        pd.testing.assert_frame_equal(found, expected, check_column_type=False)
    described, shown = (
        pd.read_csv(results / path, sep="\t").query("metric == 'clustering'")
        for path in (
            "features/main/summaries/curves.descriptive.tsv",
            "analyses/severity/details/curves.tsv",
        )
    )
    totals = (shown["mean"] * shown["individuals"]).groupby(shown["threshold"]).sum()
    np.testing.assert_allclose(totals / 48, described["mean"])


def test_pictures_and_files_hold_the_networks(done):
    folder, _, genes, people = done
    pictures = folder / "results/small/pictures/by_diagnosis"
    edges = perturbation(genes, people["sex"] == "male")
    means = edges.groupby(people["diagnosis"]).mean()
    for kind, label, expected in [
        ("individuals", "sim00002", edges.loc["sim00002"]),
        ("individuals", "sim00048", edges.loc["sim00048"]),
        ("groups", "control minus case", means.loc["control"] - means.loc["case"]),
    ]:
        files = pd.read_csv(pictures / kind / "files.tsv", sep="\t", index_col=0)
        graph = nx.read_graphml(pictures / kind / files["graphml"][label])
        np.testing.assert_allclose([graph.edges[e]["weight"] for e in expected.index], expected)
    assert [path.name[:9] for path in pictures.glob("individuals/*.svg")] == ["sim00002-"]


def test_the_report_shows_groups_and_overlap_and_names_nobody(done):
    page = (done[0] / "results/small/report.html").read_text().replace("&#39;", "'")
    assert "Descriptive: differences in the network perturbed by diagnosis" in page
    assert "5 of the layer's 10 nodes are among the 6 of the interactome, and 3 of its 4" in page
    assert "5 of the layer's 12 nodes are among the 6 of the list, and 3 of its 3" in page
    assert "control minus case</text>" in page
    assert "sim000" not in page


@pytest.mark.parametrize(
    ("file", "old", "new", "rules"),
    [
        ("links.tsv", "g2", "g3", {"match_nodes", "fit_features", "describe_features"}),
        ("systems.gmt", "r2", "r3", {"match_nodes", "measure_batch"}),
        ("people.csv", ",male", ",female", {"describe_features", "draw_networks"}),
    ],
)
def test_a_changed_file_changes_the_keys(tmp_path, file, old, new, rules):
    study = write_study(tmp_path)
    before = {job["arguments"] for job in plan(tmp_path, study).jobs.values()}
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new, 1))
    jobs = plan(tmp_path, study).jobs
    changed = {name.split("/")[0] for name, job in jobs.items() if job["arguments"] not in before}
    assert rules <= changed
    assert "read_layer" not in changed


def test_settings_and_learnt_state_replace_the_files(tmp_path):
    features = load_study(write_study(tmp_path), tmp_path).features
    learnt, genes = features["limited"].source().source.pairs, [f"g{n}" for n in range(10)]
    (tmp_path / "links.tsv").write_text(LINKS + "g5\tg6\t999\n")
    with pytest.raises(InputError, match="changed after the run started"):
        learnt.learn(genes)
    (tmp_path / "links.tsv").write_text(LINKS)
    learnt.learn(genes)
    for name, file in (("limited", "links.tsv"), ("systems", "systems.gmt")):
        (tmp_path / file).unlink()
        assert EdgeFeatures.model_validate(features[name].plain()).key == features[name].key
    rebuilt = EdgeFeatures.model_validate(features["limited"].plain()).source()
    rebuilt.source.pairs.ends_ = learnt.ends_
    assert list(rebuilt.labels(genes)[["node", "other"]].itertuples(index=False)) == KEPT


def test_a_tiny_overlap_stops_the_run(tmp_path):
    study = write_study(tmp_path)
    (tmp_path / "links.tsv").write_text("a\tb\tscore\n7157\t4193\t999\n")
    study = {key: study[key] for key in ("name", "cohorts", "networks")}
    with pytest.raises(InputError, match=r"'limited'.*Only 0 of its 2 nodes.*'4193'.*'g0'"):
        run_steps(tmp_path, study)


@pytest.mark.parametrize(
    ("section", "name", "change", "words"),
    [
        ("networks", "links", {"path": "lnks.tsv"}, "Did you mean 'links.tsv'"),
        ("networks", "links", {"sha256": "abc"}, "Mend `sha256`"),
        ("networks", "limited", {"interactome": "cohort"}, "no list of edges"),
        ("networks", "limited", {"of": "lioness"}, "cannot be estimated from a table"),
        ("networks", "limited", {"of": "pearson"}, "layer of the kind table"),
        ("networks", "perturbed", {"reference": {"sex": "mael"}}, "Did you mean 'male'"),
        (
            "networks",
            "perturbed",
            {"scale": "z", "of": {**NETWORKS["cohort"], "method": "spearman"}},
            "plain Pearson",
        ),
        ("networks", "given_age", {"covariates": ["severity"]}, "which is the outcome"),
        ("networks", "given_age", {"covariates": ["aeg"]}, "Did you mean 'age'"),
        ("networks", "clustered", {"members": "systems.gmt"}, "either `clusters` or `members`"),
        ("networks", "clustered", {"of": "limited"}, "joins variables, not modules"),
        ("features", "limited", {"network": "links"}, "same for everyone"),
        ("pictures", "by_diagnosis", {"groups": "id"}, "2 to 6 groups"),
        ("pictures", "by_diagnosis", {"where": {"age": {"min": 60}}}, "needs 5 individuals"),
        ("pictures", "by_diagnosis", {"individuals": ["sim2"]}, "'sim2' has no data"),
        ("pictures", "by_diagnosis", {"network": "cohort"}, "of the kind timeseries"),
        ("pictures", "by_diagnosis", {"cohort": "mian"}, "Did you mean 'main'"),
    ],
)
def test_bad_settings_stop_the_plan(done, section, name, change, words):
    study = copy.deepcopy(done[1])
    study[section][name] |= change
    with pytest.raises(InputError, match=words):
        plan(done[0], study | {"name": "faulty"})


def test_pictures_that_are_no_longer_asked_for_are_set_aside(tmp_path):
    for path in ("pictures/old/a", "pictures/new/a", "networks/main/old.overlap.tsv"):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).touch()
    job = {"arguments": f"{tmp_path}/.work/jobs/a.json", "outputs": [f"{tmp_path}/pictures/new"]}
    Run(Plan(str(tmp_path), {"job": job})).start()
    assert (tmp_path / "pictures/new/a").exists()
    assert (tmp_path / "outdated/pictures/old/a").exists()
    assert (tmp_path / "outdated/networks/main/old.overlap.tsv").exists()
