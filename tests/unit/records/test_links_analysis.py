"""The links analysis: what it holds out, what it finds, and what it refuses."""

from dataclasses import replace
from types import SimpleNamespace

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.links import tables, trials
from cohortgraph.analyses.links.questions import Records
from cohortgraph.data.simulated.records import CODES, simulate_records
from cohortgraph.models.links.lessons import indicators
from cohortgraph.models.links.on_graphs import pair_embedded
from cohortgraph.networks.records.graphs import RecordGraph
from cohortgraph.study.links.analysis import LinkQuestion
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from support import plan, run_steps, save

COHORT = simulate_records(1200)
HISTORY, LATER = (
    each.frame().astype({"id": "str", "code": "str"}) for each in (COHORT.history, COHORT.later)
)
RECORDS = Records.of(COHORT.history, COHORT.later, COHORT.history.ids)
QUICK = {"folds": 2, "targets": "new", "min_patients": 10}
EMBEDDING = {"method": "embedding", "walks": 10, "dimensions": 32}
METHODS = {
    "care": {"method": "care", "votes": "later"},
    "icare": {"method": "icare", "votes": "record"},
    "rules": {"method": "association_rules", "min_count": [2, 3]},
    "factors": {"method": "factorisation", "factors": 32},
    "topological": {"method": "topological", "graph": {"method": "comorbidity", "min_count": 4}},
    "directed": "directed",
    "embedding": EMBEDDING,
    "trajectories": "trajectory_ridge",
}


def main(table, measure="recall_at_10"):
    return table[(table["measure"] == measure) & (table["codes"] == "all")].set_index("method")


def test_every_method_finds_the_planted_signal_and_none_finds_shuffled_ones():
    def gains(later):
        found = cg.predict_links(HISTORY, later, METHODS, listed="directed", **QUICK).comparisons
        return main(found, "recall_at_50").query("baseline == 'baseline_popularity'")

    assert gains(LATER)["difference"].min() > 0
    ids = COHORT.history.ids
    swapped = pd.Series(np.random.default_rng(0).permutation(ids), ids)
    assert "better" not in set(gains(LATER.assign(id=LATER["id"].map(swapped)))["verdict"])


def test_no_patients_own_future_reaches_their_list():
    def lists(later):
        top = cg.predict_links(HISTORY, later, ["trajectory_ridge", "directed"], **QUICK).top_codes
        return top.set_index("id")[["code", "score"]]

    some = COHORT.history.ids[RECORDS.splits(np.arange(1200), 2, 1, 1)[0].test]
    changed = LATER.assign(code=LATER["code"].mask(LATER["id"].isin(some), "sim:A1.01"))
    before, after = lists(LATER), lists(changed)
    assert_frame_equal(before.loc[some], after.loc[some])
    assert not before.drop(some).equals(after.drop(some))


def test_neither_order_nor_batches_matter(monkeypatch):
    methods = {name: METHODS[name] for name in ("care", "icare", "rules", "embedding")}
    history, later = (each[each["id"] < "p0000300"] for each in (HISTORY, LATER))
    settings = QUICK | {"min_patients": 5}
    first = cg.predict_links(history, later, methods, **settings)
    monkeypatch.setattr(trials, "CELLS_AT_ONCE", 5000)
    second = cg.predict_links(history[::-1], later[::-1], methods, **settings)
    for one, other in zip(first[:3], second[:3], strict=True):
        assert_frame_equal(one, other)


def test_the_tables_agree_with_the_lists():
    later = LATER[LATER["id"] > "p0000100"]
    found = cg.predict_links(HISTORY, later, "trajectory_ridge", folds=2, min_patients=10)
    links = later.merge(HISTORY[["id", "code"]].drop_duplicates(), "left", indicator=True)
    top = found.top_codes.merge(HISTORY[["id", "code"]].drop_duplicates(), "left", indicator=True)
    assert ((top["_merge"] == "both") == (top["target"] == "repeated")).all()
    assert (top["observed"].isna() == (top["id"] <= "p0000100")).all()
    assert top.query("target == 'new'").groupby("id").size().tolist() == [10] * 1200
    sizes = found.details["targets"].set_index(["target", "codes"])
    for target, merged in {"new": "left_only", "repeated": "both"}.items():
        sought = links[links["_merge"] == merged].groupby("id").size()
        hits = top.query(f"target == '{target}' and observed == 'true'").groupby("id").size()
        recall = main(found.performance.query(f"target == '{target}'"))["estimate"].iloc[0]
        # Codes that never return tie at zero, and a list cannot share a tie out.
        assert_allclose(recall, (hits / sought).fillna(0).mean(), 1e-9 + (merged == "both") / 100)
        counts = sizes["links"][target]
        assert counts["all"] == sought.sum() == counts.drop("all").sum()
    assert sizes["unranked"]["new", "all"] == sizes["unranked"]["new", "rare"] > 0


def test_groups_stay_together_in_outer_and_inner_splits():
    groups = np.arange(1200) % 12
    question = LinkQuestion().asked_of(replace(RECORDS, groups=groups), 1)
    _, trial = next(question.trials(1))
    inner, own = trial.inner(), groups[trial.train]
    assert not {*own} & {*groups[trial.test]}
    assert not {*own[inner.train]} & {*own[inner.test]}


@pytest.mark.parametrize("count", [400, 30_000])
def test_intervals_have_the_width_of_the_standard_error(count):
    values = np.random.default_rng(1).random(count)
    bootstrap = tables.Bootstrap(SimpleNamespace(seed=1, units=np.arange(count)))
    found = bootstrap.means(np.arange(count), {"a": values, "b": values - 0.01})
    mean, lower, upper = found["a"].interval().values()
    assert_allclose(mean, values.mean())
    assert_allclose(upper - lower, 1.1 * 3.92 * values.std() / count**0.5, rtol=0.08)
    assert_allclose(list((found["a"] - found["b"]).interval().values()), 0.01)


def test_held_out_pairs_leave_every_graph_in_both_directions():
    outer = next(LinkQuestion(question="pairs").asked_of(RECORDS, 1).trials(2))[1]
    for trial in (outer, outer.inner()):
        assert len(trial.sought) > 20
        for ends in (trial.sought.T, trial.sought.T[::-1], outer.sought.T):
            assert not trial.lesson.edges[*ends].any()
    walked, codes = [], outer.lesson.graph.nodes

    def telling(nobody):
        assert not indicators(nobody).nnz
        edges = pd.DataFrame(outer.sought, columns=["target", "source"])
        return RecordGraph.of(codes, edges.assign(weight=1.0))

    def embedder(graph):
        walked.append(graph)
        return np.ones((len(codes), 2))

    pair_embedded(outer.lesson, embedder, [None, telling], 1)
    assert len(walked[0].edges) == len(outer.lesson.graph.edges)


def pair_areas(methods, blocks):
    """Each patient has four codes from one block, and all codes are equally common."""
    who = np.arange(1600) // 4
    codes = np.random.default_rng(1).integers(200 // blocks, size=1600) * blocks + who % blocks
    events = pd.DataFrame({"id": who, "visit": 1, "code": codes})
    settings = {"question": "pairs", "folds": 2, "graph": {"method": "comorbidity"}}
    found = cg.predict_links(events, None, methods, **settings)
    assert set(found.top_codes) >= {"code", "partner"}
    return main(found.performance, "auc")["estimate"]


def test_pairs_are_found_in_blocks_but_not_in_the_triangles_of_single_patients():
    methods = {"embedding": EMBEDDING, "topological": "topological", "factors": "factorisation"}
    areas = pair_areas(methods, 10)
    assert areas.drop("baseline_popularity").min() > 0.65 > 0.55 > areas["baseline_popularity"]
    assert_allclose(pair_areas("topological", 1), 0.5, atol=0.03)


def test_the_neural_encoder_answers_both_questions():
    pytest.importorskip("torch_geometric")
    methods = {"sage": {"method": "neural", "epochs": 40}}
    found = cg.predict_links(HISTORY, LATER, methods, listed="baseline_ridge", **QUICK)
    assert main(found.comparisons)["difference"]["sage"].iloc[0] > 0
    assert pair_areas(methods, 10)["sage"] > 0.75


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"later": None}, "Only 0 patients have a code after their index"),
        ({"later": HISTORY}, "do not all follow their history"),
        ({"later": LATER.assign(id="x")}, "'x' have no `history`"),
        ({"later": LATER.drop(columns="time")}, "in both frames"),
        ({"history": HISTORY.drop(columns="code")}, "with the columns id, code"),
        ({"history": HISTORY.assign(time="2020")}, "must hold numbers"),
        ({"history": HISTORY.assign(code=None)}, "is empty in row"),
        ({"groups": pd.Series("a", COHORT.history.ids)}, "1 groups cannot fill 5 folds"),
        ({"groups": pd.Series({"p": 1})}, "one value for each patient"),
        ({"min_patients": 5000}, "Fewer than two codes"),
        ({"min_patients": 5000, "question": "pairs", "methods": "ridge"}, "fewer than 20 pairs"),
        ({"methods": "cares"}, "care"),
        ({"methods": "care", "question": "pairs"}, "cannot score pairs"),
        ({"methods": {"baseline_ridge": "ridge"}}, "Rename yours"),
        ({"listed": "care"}, "There is no 'care'"),
        (
            {"methods": {"e": EMBEDDING | {"graph": "patient_code"}}, "question": "pairs"},
            "would give the held-out pairs away",
        ),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(cg.InputError, match=message):
        cg.predict_links(**{"history": HISTORY, "later": LATER} | changes)


def study(cohort=None, **settings):
    links = {"kind": "links", "cohort": "main", "layer": "codes", "methods": "directed", "folds": 2}
    return {
        "name": "links",
        "cohorts": {"main": cohort or {"simulate_records": {"individuals": 1200}}},
        "analyses": {"next": links | settings},
    }


def test_a_study_gives_what_the_function_gives_and_a_page_without_ids(tmp_path):
    settings = study(min_patients=10) | {"folds_per_job": 2}
    symptoms = pd.DataFrame({"source": CODES, "target": CODES.str[4:6]})
    symptoms.to_csv(tmp_path / "symptoms.tsv", sep="\t", index=False)
    settings["networks"] = {"symptoms": {"method": "file", "path": "symptoms.tsv"}}
    known = {"method": "knowledge", "network": "symptoms"}
    walks = EMBEDDING | {"graph": known, "metapath": ["code", "concept", "code"]}
    pairs = {"question": "pairs", "methods": {"walks": walks}, "where": {"age": {"min": 40}}}
    pairs["groups"] = "age"
    settings["analyses"]["pairs"] = settings["analyses"]["next"] | pairs
    result = run_steps(tmp_path, settings, report=True)
    expected = cg.predict_links(HISTORY, LATER, "directed", folds=2, min_patients=10)
    assert_frame_equal(result("analyses/next/comparisons.tsv"), expected.comparisons)
    assert result("analyses/next/top_codes.tsv")["code"].equals(expected.top_codes["code"])
    page = (tmp_path / "results/links/report.html").read_text("utf-8")
    assert "at finding new codes" in page
    assert "at finding held-out pairs" in page
    assert "holds most candidates" not in page
    assert "p0000" not in page
    assert "[@" not in page
    counts = cg.check(save(tmp_path, settings)).counts
    assert f"Analysis pairs: {(COHORT.table['age'] >= 40).sum():,} of 1,200" in counts[-1]


def test_the_page_says_when_the_list_holds_most_candidates(tmp_path):
    settings = study({"simulate_records": {"individuals": 60}}, top=500)
    run_steps(tmp_path, settings, report=True)
    assert "holds most candidates" in (tmp_path / "results/links/report.html").read_text("utf-8")


def test_it_needs_events(tmp_path):
    with pytest.raises(cg.InputError, match="needs a layer of the kind events"):
        plan(tmp_path, study({"simulate_answers": {}}, layer="answers"))
