"""The `structure` analysis: its statistics, its invariances and its faults."""

import re

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.structure import accuracy, predictability
from cohortgraph.analyses.structure.resampling import DROPPED_SHARES, Draws
from cohortgraph.data.simulated.answers import group_of, simulate_answers, true_network
from cohortgraph.data.simulated.series import simulated_ids
from cohortgraph.report.structure.springs import fills_for, named_like
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.stats import bootstrap
from sklearn.linear_model import LinearRegression
from support import plan, real_data, run_steps

NONE = {"bootstraps": 0, "case_drops": 0, "permutations": 0}
FEW = dict.fromkeys(NONE, 20)


def questionnaire(count=300):
    answers = simulate_answers(simulated_ids(count), 1)
    return answers.assign(group=answers.index.map(group_of))


def study_of(folder, table, network=None, columns=("mood*", "fear*"), **analysis):
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / "answers.csv", index=False)
    layer = {"kind": "table", **({"columns": list(columns)} if columns else {})}
    return {
        "name": "small",
        "cohorts": {"main": {"individuals": "answers.csv", "layers": {"items": layer}}},
        "networks": {"net": {"layer": "items", **(network or {"method": "ebic_glasso"})}},
        "analyses": {
            "a": {"kind": "structure", "cohort": "main", "networks": ["net"], **NONE, **analysis}
        },
    }


def page_of(folder, study):
    run_steps(folder, study, report=True)
    page = (folder / "results/small/report.html").read_text(encoding="utf-8")
    text = re.sub(r'href="data:[^"]*"', "", page)
    assert not re.search(r"\bnan\b|\[@", text)
    return text


def test_the_comparison_against_nct():
    folder = real_data("../reference/psychometric/nct")
    data, overall, edges, nodes = (
        pd.read_csv(folder / f"{name}.tsv", sep="\t")
        for name in ("data", "statistics", "edges", "centrality_differences")
    )
    settings = NONE | {"permutations": 500, "centralities": ["strength", "expected_influence"]}
    tables = cg.network_structure(data.drop(columns="group"), groups=data["group"], **settings)
    found, overall = dict(list(tables["comparisons"].groupby("statistic"))), overall.iloc[0]
    largest, strength = found["largest_difference"].iloc[0], found["global_strength"].iloc[0]
    assert_allclose(
        [largest["difference"], *strength[["difference", "estimate", "against_estimate"]]],
        overall[["M", "S", "global_strength_a", "global_strength_b"]],
        atol=1e-4,
    )
    edge = found["edge"].set_index(["node", "other"]).loc[edges[["node1", "node2"]].values.tolist()]
    assert_allclose(edge["difference"], edges["E"], atol=1e-4)
    for ours, theirs in (("strength", "strength"), ("expected_influence", "expectedInfluence")):
        signed = found[ours]["estimate"] - found[ours]["against_estimate"]
        assert_allclose(signed, nodes[theirs], atol=1e-4)
    ours = np.array([largest["p_value"], strength["p_value"], *edge["p_value"]])
    theirs = np.array([overall["p_M"], overall["p_S"], *edges["p_unadjusted"]])
    mean = (ours + theirs) / 2
    assert (np.abs(ours - theirs) <= 3.5 * np.sqrt(mean * (1 - mean) * 2 / 500)).all()


def test_only_the_group_that_differs_is_found_among_three():
    table = questionnaire(3000)
    table.loc[table.query("group == 'control'").index[:700], "group"] = "relative"
    settings = NONE | {"permutations": 200, "centralities": ["strength"]}
    tests = cg.network_structure(
        table.drop(columns="group"), "pearson", groups=table["group"], **settings
    )["comparisons"].fillna({"group": "", "against": ""})
    largest = tests.query("statistic == 'largest_difference'").set_index(["group", "against"])
    assert largest.index[largest["adjusted_p_value"] > 0.05].tolist() == [("control", "relative")]
    assert_allclose(largest["adjusted_p_value"], np.minimum(largest["p_value"] * [1, 3, 3, 3], 1))
    assert largest["difference"]["", ""] == largest["difference"][1:].max()
    edges = tests.query("statistic == 'edge' and group == ''").set_index(["node", "other"])
    assert edges["adjusted_p_value"]["fear3", "mood3"] == 1 / 201


def test_the_comparison_keeps_its_level_with_gaps_and_unequal_groups():
    p_values = []
    for seed in range(100):
        random = np.random.default_rng(seed)
        answers = random.normal(size=(90, 4)) + random.normal(size=(90, 1))
        answers[random.random(answers.shape) < 0.1] = np.nan
        settings = NONE | {"permutations": 20, "centralities": ["strength"], "seed": seed}
        tests = cg.network_structure(answers, "pearson", groups=np.arange(90) < 30, **settings)
        p_values.append(tests["comparisons"]["p_value"][:2])
    assert_allclose(np.mean(p_values, axis=0), 11 / 21, atol=0.08)
    assert (np.mean(np.less(p_values, 0.1), axis=0) < 0.18).all()


def test_intervals_agree_with_scipys_bootstrap():
    answers = questionnaire().drop(columns="group").dropna()[["fear1", "fear2", "mood1"]]
    settings = NONE | {"bootstraps": 2000, "centralities": ["strength"]}
    tables = cg.network_structure(answers, "pearson", **settings)

    def difference(*items):
        matrix = np.corrcoef(items)
        return matrix[0, 1], matrix[0, 1] - matrix[0, 2]

    options = {"paired": True, "method": "percentile", "n_resamples": 2000, "rng": 1}
    expected = np.transpose(bootstrap(answers.T.values, difference, **options).confidence_interval)
    tests = tables["differences"].set_index(["node", "other", "against_node", "against_other"])
    test = tests.loc["fear1", "fear2", "fear1", "mood1"]
    assert_allclose(tables["edges"].loc[0, ["lower", "upper"]].tolist(), expected[0], atol=0.015)
    assert_allclose(test[["lower", "upper"]].tolist(), expected[1], atol=0.02)
    assert test["differs"]
    assert not tables["differences"]["differs"].all()


def test_quantiles_are_of_type_six():
    assert_allclose(accuracy.limits(np.arange(1.0, 100)[None]), [[2.5], [97.5]])


def test_the_cs_coefficient_by_hand():
    labels, whole = pd.DataFrame({"statistic": ["strength"] * 3}), np.array([1.0, 2, 3])

    def coefficient(poor=(), constant=(), failed=()):
        numbers = [n for n in range(400) if n not in failed]
        values = [whole * (-1 if n in poor else 0 if n in constant else 1) for n in numbers]
        draws = Draws(values, numbers, dict.fromkeys(failed, "why"))
        return accuracy.stability(labels, whole, draws)["cs_coefficient"].iloc[0]

    assert coefficient(poor=[9]) == 0.75  # 39 of 40 pass
    for two_of_forty in ("poor", "constant", "failed"):
        assert coefficient(**{two_of_forty: [9, 19]}) == DROPPED_SHARES[-2]
    assert coefficient(poor=[0, 10]) == 0.75  # smaller shares need not pass
    assert coefficient(poor=range(400)) == 0


def test_predictability_is_the_r2_of_regressions():
    answers = questionnaire().drop(columns="group").dropna().sort_index(axis="columns")
    for method in ({"method": "partial_correlation", "shrinkage": 0}, "tmfg"):
        tables = cg.network_structure(answers, method, **NONE)
        edges = tables["edges"].query("weight != 0")
        for node, found in tables["nodes"].set_index("node")["predictability"].items():
            X = answers[
                [*edges["other"][edges["node"] == node], *edges["node"][edges.other == node]]
            ]
            assert found == pytest.approx(
                LinearRegression().fit(X, answers[node]).score(X, answers[node])
            )
    precision = np.linalg.inv(answers.cov())
    assert_allclose(
        predictability.of_gaussian(precision), 1 - 1 / np.diag(np.linalg.inv(answers.corr()))
    )


def test_ising_predictability_by_hand():
    pairs = np.repeat([[1, 1], [2, 2], [1, 2], [2, 1]], [500, 300, 100, 100], axis=0)
    answers = np.column_stack([pairs, np.arange(1000) % 2])
    nodes = cg.network_structure(answers, "ising", **NONE)["nodes"]
    assert_allclose(nodes["predictability"], [0.5, 0.5, 0])  # 20% errors, of 40% by guessing


def test_the_simulated_network_is_found():
    table = questionnaire(4000).query("group == 'patient'").drop(columns="group")
    network = {"method": "ebic_glasso", "correlation": "polychoric"}
    tables, truth = cg.network_structure(table, network, **NONE), true_network("patient").stack()
    found = tables["edges"].set_index(["node", "other"])["weight"]
    assert_allclose(found, truth[found.index], atol=0.09)
    nodes = tables["nodes"].set_index("node")
    assert nodes["community"].tolist() == list("1111122222")
    assert set(nodes["bridge_strength"].nlargest(2).index) == {"mood3", "fear3"}


def test_neither_split_nor_order_changes_a_result(tmp_path):
    table, settings = questionnaire(241)[20:], FEW | {"equal_size": True}
    table = table.drop(table.query("group == 'patient'").index[:30])
    shuffled = table.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=1)
    one, other = (
        run_steps(folder, study_of(folder, rows, groups="group", resamples_per_job=n, **settings))
        for folder, rows, n in ((tmp_path / "a", table, 500), (tmp_path / "b", shuffled, 7))
    )
    for name in ("edges", "nodes", "details/stability", "details/differences"):
        assert_frame_equal(one(f"analyses/a/{name}.tsv"), other(f"analyses/a/{name}.tsv"))
    tests = one("analyses/a/details/comparisons.tsv")
    assert_frame_equal(tests, other("analyses/a/details/comparisons.tsv"))
    assert one("analyses/a/details/networks.tsv")["individuals"].tolist() == [80, 80]
    assert one("analyses/a/details/sample.tsv")["reason"].str.contains("equal").sum() == 31
    items, groups = shuffled.drop(columns="group"), table["group"]
    direct = cg.network_structure(items, groups=groups, **settings)["comparisons"]
    assert_allclose(direct["p_value"], tests["p_value"])
    reseeded = cg.network_structure(items, groups=groups, seed=2, **settings)["comparisons"]
    assert not np.allclose(reseeded["p_value"], tests["p_value"])


def test_a_change_reruns_only_its_resamples(tmp_path):
    def jobs(**changed):
        settings = FEW | {"resamples_per_job": 30} | changed
        study = study_of(tmp_path, questionnaire(60), groups="group", **settings)
        return set(plan(tmp_path, study).wildcards_of("resample_network"))

    assert len(jobs(permutations=30) - jobs()) == 1
    assert jobs(correction="fdr") == jobs()
    assert (len(jobs()), len(jobs(resamples_per_job=60))) == (3, 1)
    assert not jobs(equal_size=True) & jobs()


def test_failed_resamples_are_counted_and_explained(tmp_path):
    table = questionnaire(200).assign(mood1=lambda rows: (np.arange(len(rows)) == 0) * 1)
    page = page_of(tmp_path, study_of(tmp_path, table, bootstraps=100, case_drops=40))
    counts = pd.read_csv(tmp_path / "results/small/analyses/a/details/resamples.tsv", sep="\t")
    failed = counts["failed"][0]
    assert 22 < failed < 52  # the one case is absent from 37% of bootstrap samples
    assert re.search(f"{failed} of 100 bootstraps failed.*mood1.*constant", page)
    assert "They count against the CS coefficient" in page


def test_an_ising_resample_may_lack_a_rare_symptom():
    table = (questionnaire().iloc[:, :4] > 2).assign(rare=np.arange(300) < 2)
    tables = cg.network_structure(table, "ising", bootstraps=0, case_drops=20)
    assert tables["resamples"]["failed"].tolist() == [0]


@pytest.mark.parametrize(("missing", "used"), [("pairwise", 100), ("listwise", 70)])
def test_n_counts_those_whom_the_estimator_used(missing, used):
    table = questionnaire(100).iloc[:, :4].fillna(3)
    table.iloc[:30, 0] = np.nan
    tables = cg.network_structure(table, {"method": "tmfg", "missing": missing}, **NONE)
    assert tables["networks"]["individuals"].tolist() == [used]


@pytest.mark.parametrize("method", ["ebic_glasso", "tmfg"])
def test_a_rounded_mean_among_the_items_is_noted(method):
    def notes(table):
        return " ".join(cg.network_structure(table, method, **NONE)["notes"]["note"])

    items = questionnaire().drop(columns="group")
    score = items.iloc[:, :3].mean(axis="columns").round(1)
    assert "follows from" not in notes(items)
    assert "score follows from other items" in notes(items.dropna().assign(score=score))


def test_the_report_says_what_the_settings_rule_out(tmp_path):
    table = questionnaire(150).assign(group=["_a", "b", "c"] * 50)
    settings = {"permutations": 20, "case_drops": 20, "communities": {"all": ["mood1", "mood2"]}}
    study = study_of(tmp_path, table, None, ["mood1", "mood2"], groups="group", **settings)
    page = page_of(tmp_path, study)
    assert "between two groups with fewer than 60 permutations" in page
    assert "the CS coefficient is rough" in page
    assert "every bridge centrality is zero" in page
    assert "_a</text>" in (tmp_path / "results/small/analyses/a/figures/centrality.svg").read_text()


def test_estimators_with_different_n_are_not_unequal_groups(tmp_path):
    table = questionnaire(100)
    table.iloc[:50, 0] = np.nan
    study = study_of(tmp_path, table, networks=["net", "complete"], centralities="strength")
    study["networks"]["complete"] = {"method": "tmfg", "layer": "items", "missing": "listwise"}
    page = page_of(tmp_path, study)
    assert f"n = {len(table.dropna())}" in page
    assert "The groups have" not in page


def test_a_community_keeps_its_colour_in_another_estimators_panel():
    first, second = pd.Series(list("112233")), pd.Series(list("123311"))
    fills, renamed = fills_for(first, {}), named_like(second, first)
    assert renamed.tolist() == ["3", "1", "2", "2", "3", "3"]
    assert fills_for(renamed, fills)["3"] == fills["3"]


def test_an_empty_network_is_explained_and_users_text_stays_text(tmp_path):
    names = ["=a", "$x^$", "<b>", "node", "group"]
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 5)), columns=names)
    noise["g"] = ["../<i>", "007"] * 30
    page = page_of(tmp_path, study_of(tmp_path, noise, columns=names, groups="g", **FEW))
    assert "The network is empty" in page
    assert "have 0 of 10 possible edges" in page
    assert not re.search("<b>|<i>", page)
    for path in tmp_path.glob("results/small/analyses/a/matrices/*.tsv"):
        assert "\t=a" not in path.read_text()
    assert len(list(tmp_path.glob("results/small/analyses/a/matrices/*"))) == 4


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda t: t.assign(mood2=3), {}, "'mood2'.*constant.*`columns`"),
        (lambda t: t.assign(mood2=6 - t["fear1"]), {}, "'fear1' and 'mood2'.*duplicate"),
        (lambda t: t[:8], {}, "Only 8 individuals remain"),
        (lambda t: t.iloc[:, :10].corr(), {}, "correlation or covariance matrix"),
        (lambda t: t.iloc[:, :10].corr().where(np.tri(10) > 0), {}, "or covariance matrix"),
        (lambda t: t.iloc[:, :6].cov(), {"columns": None}, "correlation or covariance matrix"),
        (
            lambda t: t.assign(mood2=t["mood2"].where(t["group"] == "control", 1)),
            {"groups": "group"},
            "In the group 'patient'.*'mood2'",
        ),
        (
            lambda t: t[:12],
            {"network": {"method": "ebic_glasso", "correlation": "polychoric"}},
            "(?i)not positive definite.*spearman",
        ),
        (lambda t: t[:19], {"groups": "group"}, "The group 'patient' has 9"),
        (lambda t: t.assign(group="one"), {"groups": "group"}, "2 to 6 groups, but makes 1"),
        (lambda t: t, {"groups": "grop"}, "Did you mean 'group'"),
        (lambda t: t, {"equal_size": True}, "no `groups` to cut"),
        (lambda t: t, {"bootstraps": 5}, "at least 20"),
        (lambda t: t, {"network": {"method": "var"}}, "cannot be estimated from a table"),
    ],
)
def test_faults_name_their_remedy(tmp_path, change, settings, message):
    with pytest.raises(cg.InputError, match=message):
        run_steps(tmp_path, study_of(tmp_path, change(questionnaire(100)), **settings))


def test_tried_values_stand_side_by_side_without_any_resample(tmp_path):
    network = {"method": "ebic_glasso", "gamma": {"try": [0, 3]}}
    page = page_of(tmp_path, study_of(tmp_path, questionnaire(200), network))
    networks = pd.read_csv(tmp_path / "results/small/analyses/a/details/networks.tsv", sep="\t")
    assert networks["network"].tolist() == ["net+1", "net+2"]
    assert networks["edges"][0] > networks["edges"][1]
    assert "How far the estimators agree" in page
    assert "CS coefficient" not in page
