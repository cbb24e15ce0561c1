"""The analysis of subtypes, from files to the page and to new patients."""

import json
import re

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.simulated.layers import (
    LAYERS,
    simulate_patients,
    simulate_values,
    variables_of,
)
from cohortgraph.steps.handover import kept
from cohortgraph.steps.subtypes import Data
from numpy.testing import assert_allclose
from scipy.special import ndtri
from sklearn.metrics import adjusted_rand_score
from support import plan, real_data, results_in, run_steps, save, write_cohort

SURVIVAL = {"kind": "survival", "time": "years", "event": "death"}
SNF = {"method": "snf", "layers": list(LAYERS), "neighbours": 10}


def write_patients(folder, count=60, seed=1, separation=2.5, change=lambda name, table: table):
    folder.mkdir(parents=True, exist_ok=True)
    roster = simulate_patients(count, seed)
    columns = ["subtype", "age", "sex", "years", "death"]
    tables = {"people": pd.DataFrame({name: roster.text(name) for name in columns})}
    for layer in LAYERS:
        values = [simulate_values(person, layer, separation, seed) for person in roster.ids]
        tables[layer] = pd.DataFrame(values, roster.ids, variables_of(layer)).round(4)
    for name, table in tables.items():
        change(name, table).to_csv(folder / f"{name}.csv", index_label="id")
    files = {name: {"path": str(folder / f"{name}.csv"), "id": "id"} for name in tables}
    return {
        "individuals": files.pop("people"),
        "layers": {name: {"kind": "table", **file} for name, file in files.items()},
    }


def study_of(cohort, networks=(), **analysis):
    settings = {"kind": "subtypes", "cohort": "main", "find": SNF, "resamples": 10} | analysis
    return {
        "name": "small",
        "cohorts": {"main": cohort},
        "networks": dict(networks),
        "analyses": {"groups": settings},
    }


def run(folder, study, report=False):
    read, within = run_steps(folder, study, report), folder / "results/small/analyses/groups"
    return lambda name: read(next(within.glob(f"**/{name}.tsv")).relative_to(within.parents[1]))


def page_in(folder):
    return re.sub(
        r'href="data:[^"]*"', "", (folder / "results/small/report.html").read_text("utf-8")
    )


def with_gaps(name, table):
    """A third lack one layer each, and one patient lacks a cell."""
    if name == "people":
        return table.assign(years=table["years"].mask(table.index == "sim00060"))
    table.iloc[30, 0] = np.nan
    return table.drop(table.index[:21][list(LAYERS).index(name) :: 3])


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    sets = {"marked $x$": range(1, 13), "plain": range(50, 62)}
    lines = ["\t".join([name, "", *(f"g{n}" for n in genes)]) for name, genes in sets.items()]
    (folder / "sets.gmt").write_text("\n".join(lines))
    study = study_of(
        write_patients(folder / "main"),
        outcome=SURVIVAL,
        covariates=["age", "sex"],
        compare=["subtype", "id"],
        pathways="sets.gmt",
        assign=["new"],
    )
    study["cohorts"]["new"] = write_patients(folder / "new", seed=2, change=with_gaps)
    return folder, study, run(folder, study, report=True)


def names_of(result):
    """Each subtype's true name."""
    table = result("subtypes").merge(result("patients"), on="id", suffixes=("", "_true"))
    return table.groupby("subtype")["subtype_true"].first()


def test_fusion_finds_what_no_layer_shows_alone(whole):
    *_, result = whole
    assert result("numbers").query("chosen")["number"].tolist() == [3]
    assert result("known").set_index("variable")["agreement"]["subtype"] == 1
    agreement = result("comparisons").set_index("method")["agreement"]
    assert agreement.filter(like="alone").max() < 0.7
    assert agreement[["concatenation", "joint factors"]].min() > 0.9
    assert result("groups")["stability"].min() > 0.9
    assert len(result("sensitivity")) == 6


def test_the_markers_are_the_planted_ones(whole):
    *_, result = whole
    best = result("markers").query("auc > 0.85")
    found = best.groupby(best["subtype"].map(names_of(result)))["feature"].agg(set)
    assert found.tolist() == [set(variables_of(layer)[:12]) for layer in LAYERS]
    best = result("pathways").query("auc > 0.95")
    assert (names_of(result)[best["subtype"]].tolist(), *best["feature"]) == (["A"], "marked $x$")


def test_the_page_opens_with_the_finding_and_names_nobody(whole):
    page = page_in(whole[0])
    assert page.index("split into 3 subtypes, and all of them are stable") < page.index("Who was")
    assert "Nearly the same groups come from concatenation and joint factors" in page
    assert "Assigned in new" in page
    assert not re.search(r"sim\d{5}|\[@|\bnan\b", page)
    figures = {path.stem for path in whole[0].glob("results/small/analyses/groups/figures/*.pdf")}
    assert figures >= {"network", "heat_map", "survival", "survival-new", "number", "pathways"}


def test_new_patients_are_assigned_alike_from_the_saved_folder_and_alone(whole, tmp_path):
    folder, study, result = whole
    model = folder / "results/small/analyses/groups/models/subtypes"
    scores = cg.predict(model, save(tmp_path, study), "new")
    table, truth = scores.table.set_index("id"), simulate_patients(60, 2).text("subtype")
    assert_allclose(table.astype(float), result("assignments").iloc[:, 2:], atol=1e-10)
    right = table["predicted"].map(names_of(result)) == truth
    assert right[21:].all()
    assert right[:21].mean() > 0.8
    assert scores.notes["id"].tolist() == table.index[:21].tolist()
    alone = write_patients(tmp_path, seed=2, change=lambda name, table: table.iloc[[40], ::-1])
    single = cg.predict(model, save(tmp_path, {"cohorts": {"one": alone}})).table
    pd.testing.assert_frame_equal(single.set_index("id"), table.iloc[[40]], atol=1e-12)
    del alone["layers"]["protein"]
    notes = cg.predict(model, save(tmp_path, {"cohorts": {"one": alone}})).notes
    assert "lack the layer protein" in notes["note"].item()
    assert json.loads((model / "model.json").read_bytes())["contains_individual_data"]


def test_a_layer_on_another_scale_is_flagged(whole, tmp_path):
    rescaled = write_patients(tmp_path, 8, 2, change=lambda n, t: 3 * t if n == "protein" else t)
    model = whole[0] / "results/small/analyses/groups/models/subtypes"
    notes = cg.predict(model, save(tmp_path, {"cohorts": {"new": rescaled}})).notes
    assert notes["note"].str.startswith("In protein they are far").tolist() == [True] * 8


def test_given_similarities_need_no_raw_data(tmp_path):
    cohort, ids = write_patients(tmp_path, 40), simulate_patients(40, 1).ids
    for name, layer in cohort["layers"].items():
        values = pd.read_csv(layer["path"], index_col="id")
        values.T.corr().to_csv(tmp_path / f"{name}.alike.csv", index_label="id")
        layer |= {"kind": "similarity", "path": f"{name}.alike.csv"}
    result = run(tmp_path, study_of(cohort, number=3, compare="subtype"), report=True)
    assert result("known")["agreement"].item() > 0.9
    assert result("markers").empty
    assert not any(person in page_in(tmp_path) for person in ids)
    again = cg.predict(
        tmp_path / "results/small/analyses/groups/models/subtypes", tmp_path / "study.yaml"
    )
    assert (again.table["predicted"] == result("subtypes")["subtype"]).mean() > 0.9


def test_saved_weights_outlive_their_ranking(tmp_path):
    ranks = tmp_path / "ranks.csv"
    ranks.write_text("gene,rank\n" + "".join(f"g{n},{1 + 99 * (n <= 12)}\n" for n in range(1, 101)))
    find = SNF | {"method": "wsnf", "layers": "expression", "ranking": {"expression": "ranks.csv"}}
    study = study_of(write_patients(tmp_path, 40), find=find, number=2, assign="new")
    study["cohorts"]["new"] = write_patients(tmp_path / "new", 12, seed=3)
    result = run(tmp_path, study)
    assert result("notes")["note"].item().startswith("20 variables of expression have no rank")
    ranks.unlink()
    model = tmp_path / "results/small/analyses/groups/models/subtypes"
    again = cg.predict(model, tmp_path / "study.yaml", "new").table
    assert_allclose(again["share_1"], result("assignments")["share_1"], atol=1e-10)


def test_order_and_splitting_change_nothing(tmp_path):
    def shuffled(name, table):
        return table.sample(frac=1, random_state=1).sample(frac=1, axis="columns", random_state=2)

    found = []
    for name, change, size in (("a", lambda _, table: table, 50), ("b", shuffled, 3)):
        cohort = write_patients(tmp_path / name, 40, separation=1, change=change)
        study = study_of(cohort, outcome=SURVIVAL, resamples_per_job=size, clustering="consensus")
        run(tmp_path / name, study | {"batch_size": 4 * size})
        results = results_in(tmp_path / name)
        found.append({path: text for path, text in results.items() if "analyses" in str(path)})
    assert len(found[0]) > 15
    assert found[0] == found[1]


def test_only_the_last_job_sees_the_outcome(tmp_path):
    def jobs(change):
        study = study_of(write_patients(tmp_path, change=change), outcome=SURVIVAL)
        return {name: job["arguments"] for name, job in plan(tmp_path, study).jobs.items()}

    before = jobs(lambda name, table: table)
    after = jobs(lambda name, t: t.assign(years=t["years"].to_numpy()[::-1]) if "years" in t else t)
    changed = {name.partition("/")[0] for name in after if before.get(name) != after[name]}
    assert "describe_subtypes" in changed
    assert not changed & {"select_patients", "resample_subtypes"}


def test_a_subtype_that_stands_far_apart_does_not_hide_the_others(tmp_path):
    def with_c_far_apart(name, table):
        if name != "people":
            table.loc[simulate_patients(60, 1).text("subtype") == "C"] += 3
        return table

    result = run(tmp_path, study_of(write_patients(tmp_path, change=with_c_far_apart)), True)
    assert len(result("groups")) == 3
    assert "The eigenvalues favour 2 subtypes, but" in page_in(tmp_path)
    assert "The subtypes are further apart than slices" in page_in(tmp_path)


def test_copied_patients_are_counted_and_do_not_hide_the_subtypes(tmp_path):
    def with_copies(name, table):
        if name != "people":
            table.iloc[10:16] = table.iloc[10].to_numpy()
        return table

    result = run(tmp_path, study_of(write_patients(tmp_path, change=with_copies)))
    assert result("notes")["note"].str.contains("6 patients have exactly the values").sum() == 3
    assert result("numbers").nlargest(1, "criterion")["number"].item() == 2
    assert len(result("groups")) == 4


def test_stable_slices_of_a_continuum_are_called_so(tmp_path):
    def along_a_line(name, table):
        return table if name == "people" else table.add(ndtri(np.arange(1, 61) / 61), axis="index")

    cohort = write_patients(tmp_path, separation=0, change=along_a_line)
    result = run(tmp_path, study_of(cohort), report=True)
    assert result("numbers").nlargest(1, "criterion")["chosen"].item()
    assert "are stable. But they may be mere slices of a continuum" in page_in(tmp_path)


def test_noise_gives_no_stable_subtype(tmp_path):
    run(tmp_path, study_of(write_patients(tmp_path, separation=0)), report=True)
    assert "none of them is stable" in page_in(tmp_path)


def test_snf_leaves_out_whoever_lacks_a_layer_and_nemo_takes_them(tmp_path):
    cohort = write_patients(tmp_path, change=with_gaps)
    result = run(tmp_path, study_of(cohort, number=3))
    assert result("sample")["status"].value_counts().to_dict() == {"included": 39, "no_data": 21}
    study = study_of(cohort, find={"method": "nemo", "layers": list(LAYERS)}, outcome=SURVIVAL)
    result = run(tmp_path, study)
    found, truth = result("subtypes"), simulate_patients(60, 1).text("subtype")
    assert found["layers"].tolist() == [2] * 21 + [3] * 39
    assert adjusted_rand_score(truth, found["subtype"]) > 0.8
    counts = result("networks")[["variables", "lacking", "with_gaps", "missing_cells"]]
    assert counts.to_numpy().tolist() == [[120, 7, 1, 1], [60, 7, 1, 1], [30, 7, 1, 1]]
    assert result("tests")["individuals"].eq(59).all()
    assert result("comparisons")["individuals"].tolist() == [60, 53, 53, 53, 39, 60]


def test_layers_with_no_patient_in_common_are_refused(tmp_path):
    rows = {"people": slice(None), "protein": slice(20)}
    cohort = write_patients(tmp_path, 40, change=lambda n, t: t[rows.get(n, slice(20, None))])
    with pytest.raises(cg.InputError, match="'expression', 'methylation' also has 'protein'"):
        run(tmp_path, study_of(cohort, find={"method": "nemo", "layers": list(LAYERS)}))


def test_any_network_between_patients_can_be_fused(tmp_path):
    cohort = write_cohort(tmp_path)
    networks = {
        "own": {"method": "pearson", "layer": "signal"},
        "clinical": {"method": "mixed_variables", "columns": ["age", "sex"]},
        "by_graph": {"method": "scaled_euclidean", "features": "curves", "neighbours": 8},
        "by_tangent": {"method": "svd_cosine", "features": "tangent"},
        "by_gene": {"method": "normalised_difference", "layer": "genes", "each_variable": True},
    }
    find = SNF | {"layers": ["signal"], "networks": list(networks)[1:]}
    outcome = {"kind": "categorical", "column": "stage"}
    study = study_of(cohort, networks, find=find, outcome=outcome, number=2)
    sparsify = {"method": "density", "grid": [0.2, 0.3]}
    study["features"] = {
        "curves": {
            "method": "graph",
            "network": "own",
            "sparsify": sparsify,
            "metrics": "clustering",
        },
        "tangent": {"method": "tangent", "layer": "signal"},
    }
    result = run(tmp_path, study, report=True)
    features = result("markers").groupby("layer")["feature"].agg(set)
    assert features["clinical"] == {"age"}
    assert features["by_graph"] == {"clustering at 0.2", "clustering at 0.3"}
    assert "r1 - r2" in features["signal"]
    assert result("tests")["freedom"].tolist() == [2]
    model = tmp_path / "results/small/analyses/groups/models/subtypes"
    again = cg.predict(model, tmp_path / "study.yaml").table
    assert (again["predicted"] == result("subtypes")["subtype"]).mean() > 0.85


@pytest.mark.parametrize("method", ["snf", "wsnf"])
def test_a_study_reaches_the_authors_networks_from_raw_files(tmp_path, method):
    folder = real_data("../reference/similarity/snftool")
    layers, ranking = {}, {}
    for view in ("view1", "view2", "view3"):
        table = pd.read_csv(folder / f"input_{view}.tsv", sep="\t", index_col=0)
        table.to_csv(tmp_path / f"{view}.csv", index_label="id")
        layers[view] = {"kind": "table", "path": f"{view}.csv", "id": "id"}
        ranks = pd.Series(range(table.shape[1], 0, -1), table.columns, name="rank")
        ranks[::-1].to_csv(
            tmp_path / ranking.setdefault(view, f"{view}.ranks.csv"), index_label="gene"
        )
    find = {"method": method, "layers": list(layers), "neighbours": 10}
    find |= {"ranking": ranking} if method == "wsnf" else {}
    cohort = {"individuals": {"path": str(folder / "clusters.tsv"), "id": "id"}, "layers": layers}
    run(tmp_path, study := study_of(cohort, find=find))
    job = next(job for name, job in plan(tmp_path, study).jobs.items() if "resample" in name)
    arguments = json.loads((tmp_path / job["arguments"]).read_bytes())
    batches = {k: [tmp_path / p for p in v] for k, v in arguments["data"]["layers"].items()}
    given = kept(tmp_path / arguments["patients"])
    X = Individuals(given.table, *Data(layers=batches, stored={}).opened())
    found = given.finder.fit(X).similarity()
    name = {"snf": "fused_euclid_v2.3.1", "wsnf": "wsnf_fused"}[method]
    expected = pd.read_csv(folder / f"{name}.tsv", sep="\t", index_col=0).to_numpy()
    pairs = ~np.eye(60, dtype=bool)  # CancerSubtypes overwrites the diagonal
    assert_allclose(found[pairs], expected[pairs], rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"find": SNF | {"neighbours": 24}}, "`neighbours` is 24, but a resample has only 24"),
        ({"find": SNF | {"layers": ["protien"]}}, "Did you mean 'protein'"),
        ({"find": {"method": "nemo"}}, "Name some `layers`"),
        ({"find": SNF | {"method": "wsnf", "ranking": {}}}, "must be a table with a ranking"),
        ({"number": 9}, "too few for more than 8 subtypes"),
        ({"covariates": ["age"]}, "Covariates adjust the test of an `outcome`"),
        ({"outcome": SURVIVAL, "covariates": ["years"]}, "'years' is the outcome"),
        ({"outcome": SURVIVAL, "find": SNF | {"networks": ["cheat"]}}, "no test would hold"),
        ({"outcome": SURVIVAL | {"event": "subtype"}}, "It needs two at most"),
        ({"compare": ["subtyp"]}, "Did you mean 'subtype'"),
        ({"where": {"age": {"min": 80}}}, "individuals remain"),
        ({"assign": ["main"]}, "is where the subtypes are found"),
        ({"pathways": "other.gmt"}, "fit none of the layers.*'TP53'"),
        (
            {"find": {"method": "wsnf", "layers": "protein", "ranking": {"protein": "ranks.csv"}}},
            "The ranking of 'protein': Only 0 of its 2",
        ),
    ],
)
def test_bad_settings_are_explained(tmp_path, settings, message):
    (tmp_path / "other.gmt").write_text("set\t\tTP53\tEGFR\n")
    (tmp_path / "ranks.csv").write_text("gene,rank\nTP53,1\nEGFR,2\n")
    networks = {"cheat": {"method": "normalised_difference", "columns": ["years"]}}
    with pytest.raises(cg.InputError, match=message):
        run(tmp_path, study_of(write_patients(tmp_path, 30), networks, **settings))


def test_a_large_cohort_refits_only_some_in_a_resample_and_assigns_the_rest(tmp_path):
    find = {"method": "snf", "layers": ["expression", "methylation", "protein"], "neighbours": 8}
    analysis = {"kind": "subtypes", "cohort": "c", "find": find, "number": 3, "resamples": 10}
    study = {
        "name": "s",
        "cohorts": {"c": {"simulate_layers": {"individuals": 120}}},
        "analyses": {"a": analysis | {"max_refitted": 50}},
    }
    read = run_steps(tmp_path, study)
    assert "in 50 of its 96 patients" in read("analyses/a/details/notes.tsv")["note"].item()
    assert read("analyses/a/details/groups.tsv")["stability"].min() > 0.75
    assert read("analyses/a/subtypes.tsv")["consensus"].median() > 0.8
