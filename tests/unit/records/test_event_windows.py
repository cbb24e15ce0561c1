"""The cohort that is cut from health records: index, look-back, horizon and outcomes."""

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import Records, open_batches
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.errors import InputError
from cohortgraph.study.run.resources import START_MB, Demands
from health_records import HEART_FAILURE, by_patient, cohort_of, cut_of, long_layer
from support import plan, results_in, run_steps, save

RECORDS = """id,date,code
a,2010-01-01,401.9
a,2012-01-01,250.00
a,2012-06-01,428.0
a,2014-01-01,401.9
b,2011-12-01,I10
b,2012-01-01,E11.9
b,2013-06-01,I50.9
c,2009-01-01,428.22
c,2012-01-01,401.9
c,2015-01-01,401.9
d,2011-06-01,038.9
d,2012-02-01,I50.1
e,2013-01-01,401.9
"""
YEAR = {"index": {"date": "2012-01-01"}, "horizon": {"days": 365}, "outcomes": HEART_FAILURE}


def outcomes(cut, column="failure"):
    return cut.columns.set_index("id")[column].drop(cut.exclusions.index).fillna(-1).to_dict()


def test_a_worked_case(tmp_path):
    cut = cut_of(long_layer(tmp_path, RECORDS, **YEAR, look_back={"days": 365}))
    assert by_patient(cut.history) == {
        "a": [(0, "icd9:25000")],
        "b": [(-31, "icd10:I10"), (0, "icd10:E119")],
        "d": [(-214, "icd9:0389")],
    }
    assert by_patient(cut.later) == {"a": [(152, "icd9:4280")], "d": [(31, "icd10:I501")]}
    assert cut.exclusions.to_dict() == {
        "c": "had failure by the index",  # although before the look-back
        "e": "has no visit by the index",
    }
    assert outcomes(cut, "failure_days") == {"a": 152, "b": 365, "d": 31}
    assert outcomes(cut, "failure_event") == {"a": 1, "b": 0, "d": 1}
    assert outcomes(cut, "visits") == {"a": 1, "b": 2, "d": 1}


@pytest.mark.parametrize(("follow_up", "of_d"), [("whole", -1), ("any", 1), ("none", 1)])
def test_a_case_needs_the_same_follow_up_as_anyone(tmp_path, follow_up, of_d):
    cut = cut_of(long_layer(tmp_path, RECORDS, **YEAR, follow_up=follow_up))
    assert outcomes(cut) == {"a": 1, "b": 0, "d": of_d}


def test_spans_in_visits(tmp_path):
    window = {"index": {"visit": -2}, "look_back": {"visits": 2}, "horizon": {"visits": 1}}
    cut = cut_of(long_layer(tmp_path, RECORDS, **window, roll_up="category"))
    assert by_patient(cut.history)["a"] == [(-152, "icd9:250"), (0, "icd9:428")]
    assert by_patient(cut.later)["a"] == [(579, "icd9:401")]
    assert cut.exclusions.to_dict() == {"e": "has no index visit or date"}


def test_an_index_at_a_first_diagnosis(tmp_path):
    index = {"codes": {"icd9": ["249-250"], "icd10": ["E10-E14"]}}
    cut = cut_of(long_layer(tmp_path, RECORDS, index=index, outcomes={"x": {"ccs": [108]}}))
    assert outcomes(cut, "x_days") == {"a": 152, "b": 517}


def test_own_dates_give_the_index_the_age_and_the_follow_up(tmp_path):
    (tmp_path / "dates.csv").write_text(
        "id,start,born,died,left\n"
        "a,01/01/2012,01/01/1952,,01/03/2012\n"
        "b,01/01/2012,01/07/1941,,01/01/2020\n"
        "d,01/07/2011,01/01/1950,01/02/2012,01/02/2012\n"
        "e,01/01/2013,01/01/1950,01/01/2013,\n"
    )
    names = {"index": "start", "birth": "born", "death": "died", "end": "left"}
    dates = {"path": tmp_path / "dates.csv", "id": "id", "date_format": "%d/%m/%Y", **names}
    cut = cut_of(long_layer(tmp_path, RECORDS, **YEAR | {"index": None}, dates=dates))
    assert outcomes(cut, "age") == {"a": 60, "b": 70.5, "d": 61.49}
    assert outcomes(cut) == {"a": -1, "b": 0, "d": 1}
    assert outcomes(cut, "failure_days") == {"a": 60, "b": 365, "d": 215}
    assert outcomes(cut, "failure_event") == {"a": 0, "b": 0, "d": 1}
    assert cut.exclusions["e"] == "had died by the index"


@pytest.mark.parametrize(("left", "expected"), [("2012-03-01", -1), ("2012-09-01", 0), ("", 0)])
def test_a_death_completes_follow_up_only_for_those_who_had_not_left(tmp_path, left, expected):
    (tmp_path / "dates.csv").write_text(f"id,died,left\na,2012-09-01,{left}\n")
    dates = {"path": tmp_path / "dates.csv", "id": "id", "death": "died", "end": "left"}
    rows = "id,date,code\na,2011-01-01,401.9\n"
    assert outcomes(cut_of(long_layer(tmp_path, rows, **YEAR, dates=dates))) == {"a": expected}


def test_an_index_from_the_end_takes_no_outcome(tmp_path):
    layer = long_layer(tmp_path, RECORDS, index={"visit": -2})
    assert "hindsight" in cohort_of({"layers": {"codes": layer}}).layers["codes"].describe()
    with pytest.raises(InputError, match="give the outcome away"):
        cut_of(layer | {"outcomes": HEART_FAILURE})


def test_no_other_layer_may_reach_past_the_index_of_the_outcome(tmp_path):
    (tmp_path / "drugs").mkdir()
    rows = "id,date,code\na,2012-06-02,furosemide\nb,2011-12-01,metformin\n"
    drugs = long_layer(tmp_path / "drugs", rows, system="drug")
    layers = {"codes": long_layer(tmp_path, RECORDS, **YEAR), "drugs": drugs}
    with pytest.raises(InputError, match="For 1 patients, the layer 'drugs' has a later index"):
        cohort_of({"layers": layers}).roster()
    drugs["index"] = YEAR["index"]
    # The drug that a gets later must not cost them their place, which d keeps with no drug.
    assert sorted(cohort_of({"layers": layers}).roster().exclusions.index) == ["c", "e"]


def test_a_stay_that_spans_the_index_is_not_yet_known(tmp_path):
    rows = "id,stay,date,code\na,1,2011-01-01,4019\na,2,2011-12-30,410\na,2,2012-01-03,5849\n"
    cut = cut_of(long_layer(tmp_path, rows, visit="stay", index={"date": "2012-01-01"}))
    assert by_patient(cut.history) == {"a": [(-365, "icd9:4019")]}


@pytest.mark.parametrize(
    ("codes", "message"),
    [
        ({"icd9": [428]}, "also hold icd10 codes"),
        ({"snomed": [84114007]}, "belong to icd10 and icd9"),
        ({"icd9": [38], "icd10": []}, "leading zeros"),
        ({"icd9": ["I50"], "icd10": []}, "no icd9 code"),
    ],
)
def test_an_outcome_that_would_miss_its_cases_is_refused(tmp_path, codes, message):
    with pytest.raises(InputError, match=message):
        cut_of(long_layer(tmp_path, RECORDS, outcomes={"failure": codes}))


def random_records(seed, count=400):
    random = np.random.default_rng(seed)
    codes = random.choice(
        ["401.9", "250.00", "584.9", "I10", "428.0"], count, p=[0.24] * 4 + [0.04]
    )
    ids = [f"p{number}" for number in random.integers(60, size=count)]
    return pd.DataFrame({"id": ids, "date": random.integers(20, size=count), "code": codes})


@pytest.mark.parametrize("seed", range(3))
def test_the_cut_agrees_with_a_loop_over_patients(tmp_path, seed):
    rows = random_records(seed)
    window = {"index": {"visit": 3}, "look_back": {"days": 4}, "horizon": {"visits": 2}}
    cut = cut_of(long_layer(tmp_path, rows.to_csv(index=False), **window, outcomes=HEART_FAILURE))
    expected, histories = {}, {}
    for person, own in rows.groupby("id"):
        days, onsets = sorted(set(own["date"])), own["date"][own["code"] == "428.0"]
        if len(days) >= 3 and not (onsets <= days[2]).any():
            expected[person] = int((onsets <= days[4]).any()) if len(days) >= 5 else -1
            seen = own[own["date"].between(days[2] - 4, days[2])].drop_duplicates()
            histories[person] = sorted(seen["date"] - days[2])
    assert outcomes(cut) == expected
    assert {
        who: [day for day, _ in own] for who, own in by_patient(cut.history).items()
    } == histories


def study_on(folder, rows, **more):
    window = {"index": {"date": 0}, "outcomes": {"ill": {"sim": ["Z1.01"]}}}
    layer = long_layer(folder, rows.to_csv(index=False), system="sim", **window)
    analysis = {
        "kind": "prediction",
        "cohort": "main",
        "outcome": {"kind": "binary", "column": "ill", "positive": 1},
        "covariates": ["visits"],
        "models": ["groups"],
        "validation": {"folds": 2, "repeats": 1, "inner_folds": 2},
    }
    return {
        "name": "records",
        "cohorts": {"main": {"layers": {"codes": layer}, **more}},
        "features": {"groups": {"method": "codes", "layer": "codes", "ancestors": True}},
        "models": {"groups": {"method": "ridge", "features": ["groups"], "penalty": 300}},
        "analyses": {"ill": analysis},
    }


def simulated_rows(count=80, seed=1):
    found = simulate_records(count, seed)
    rows = pd.concat([found.history.frame(), found.later.frame()], ignore_index=True)
    rows["code"] = rows["code"].astype(str).str.removeprefix("sim:")
    return rows.rename(columns={"time": "date"}).astype({"id": str})[["id", "date", "code"]]


def stored_layer(folder):
    (stored,) = (folder / "results/records/.work/read_history").iterdir()
    return {path.name: path.read_bytes() for path in stored.iterdir()}, open_batches([stored])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    run_steps(folder, study_on(folder, simulated_rows()), report=True)
    return folder


def test_nothing_after_the_index_reaches_the_layer_or_a_prediction(original, tmp_path):
    """Every case gets a telling code half a day after the index, and all later codes change."""
    rows = simulated_rows()
    cases = rows[rows["code"] == "Z1.01"]
    rows.loc[(rows["date"] > 0) & (rows["code"] != "Z1.01"), "code"] = "Y1.01"
    run_steps(tmp_path, study_on(tmp_path, pd.concat([rows, cases.assign(date=0.5, code="X1.1")])))
    files, layer = stored_layer(tmp_path)
    assert files == stored_layer(original)[0]
    assert layer.histories.time.max() == 0
    predictions = "results/records/analyses/ill/predictions.tsv"
    assert (tmp_path / predictions).read_bytes() == (original / predictions).read_bytes()


def test_the_order_and_the_repeats_of_rows_change_nothing(original, tmp_path):
    rows = simulated_rows()
    run_steps(tmp_path, study_on(tmp_path, pd.concat([rows, rows[:50]]).sample(frac=1)))
    found, expected = (results_in(each / "results/records") for each in (tmp_path, original))
    del found["cohorts/main/codes/codes.tsv"]  # which counts rows
    assert found == {name: expected[name] for name in found}


def test_a_new_patient_is_scored_from_raw_files_and_unknown_codes_are_counted(original, tmp_path):
    model, rows = original / "results/records/analyses/ill/models/groups", simulated_rows()
    everyone = cg.predict(model, original / "study.yaml").table.set_index("id")["predicted"]
    own = rows.query("id == 'p0000001' and date <= 0")
    own = pd.concat([own, own[-1:].assign(code="H4011X0")])
    scores = cg.predict(model, save(tmp_path, study_on(tmp_path, own)), cards=tmp_path / "cards")
    assert scores.table["predicted"].item() == pytest.approx(everyone["p0000001"], abs=1e-12)
    known = set(rows.query("date <= 0").groupby("code")["id"].nunique().loc[lambda n: n > 1].index)
    counts = f"{len(set(own['code']) - known)} of the {own['code'].nunique()} codes"
    assert scores.notes["note"].str.startswith(counts).any()
    study = study_on(tmp_path, own)
    study["cohorts"]["main"]["layers"]["codes"]["look_back"] = {"days": 30}
    with pytest.raises(InputError, match="look_back: 30 days"):
        cg.predict(model, save(tmp_path, study))


def test_the_sources_are_parsed_once(tmp_path, monkeypatch):
    study = study_on(tmp_path, simulated_rows())
    plan(tmp_path, study)
    monkeypatch.delattr("cohortgraph.data.events.plain.read_plain")
    assert len(run_steps(tmp_path, study)("analyses/ill/predictions.tsv")) == 3 * 80


def test_a_job_asks_for_the_memory_that_the_records_take(tmp_path, monkeypatch):
    planned = plan(tmp_path, study_on(tmp_path, simulated_rows(2000)))
    monkeypatch.chdir(tmp_path)
    (parsed,) = tmp_path.glob("results/records/.work/*.parsed")
    asked = Demands(planned).memory_mb(planned.job("screen_cohort", ["main"]), attempt=1)
    assert asked - START_MB > 4 * parsed.stat().st_size / 1e6


def test_a_table_of_individuals_decides_who_is_in_the_cohort(tmp_path):
    (tmp_path / "people.csv").write_text("id,site\na,1\nb,2\nc,1\nz,1\n")
    people = {"path": tmp_path / "people.csv", "id": "id", "where": {"site": 1}}
    layers = {"codes": long_layer(tmp_path, RECORDS, **YEAR)}
    roster = cohort_of({"individuals": people, "layers": layers}).roster()
    assert roster.ids.tolist() == ["a", "b", "c", "z"]
    assert sorted(roster.exclusions.index) == ["b", "c"]
    assert roster.why_missing("failure") == "was not followed to the end of the horizon"


def test_the_report_gives_the_window_and_the_unmapped_share(original):
    page = (original / "results/records/report.html").read_text()
    assert "0.0% of the events" in page
    assert "up to the index, and nothing later" in page
    assert "p00000" not in page


def test_histories_are_cut_and_recoded_as_a_data_frame_is():
    rows = random_records(0).rename(columns={"date": "time"})
    ids, codes = ["p9", "nobody", "p10"], ["I10", "new", "401.9"]
    found = Histories.of(rows).select(ids).with_codes(codes)
    rows = rows[rows["id"].isin(ids) & rows["code"].isin(codes)].drop_duplicates()
    expected = pd.crosstab(rows["id"], rows["code"]).reindex(index=ids, columns=codes).fillna(0)
    assert found.matrix(counts=True).toarray().tolist() == expected.to_numpy().tolist()
    visits = found.visits()
    days = [sorted(set(rows["time"][rows["id"] == person])) for person in ids]
    assert [each.tolist() for each in np.split(visits.time, visits.starts[1:-1])] == days
    assert found.visit[found.starts[1] - 1] == len(days[0]) - 1


def test_a_cohort_without_the_layer_has_empty_histories():
    X = Individuals(pd.DataFrame(index=["a", "b"]), {"codes": Records(pd.DataFrame(), {})})
    assert X.histories("codes").with_codes(["icd9:428"]).matrix().toarray().tolist() == [[0], [0]]
