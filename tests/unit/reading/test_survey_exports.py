"""Survey exports, and cohorts whose only file has no ids."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.files import Inventory
from cohortgraph.errors import InputError
from cohortgraph.study.study import load_study
from numpy.testing import assert_array_equal
from support import real_data, run_steps


def cohort_of(individuals, folder=None, **layer):
    layers = {"items": {"kind": "table", **layer}}
    study = {"name": "s", "cohorts": {"c": {"individuals": individuals, "layers": layers}}}
    return load_study(study, folder or "").cohorts["c"]


def items(cohort):
    ids = list(cohort.holdings("items", Inventory()))
    return pd.concat([row for _, row in cohort.layers["items"].read(ids)])


@pytest.fixture
def survey(tmp_path):
    def read(content, table=None, **layer):
        (tmp_path / "survey.csv").write_text(content)
        return cohort_of({"path": "survey.csv", **(table or {})}, tmp_path, **layer)

    return read


def test_a_study_names_its_file_once(tmp_path):
    (tmp_path / "s.csv").write_text("Wave 1, all of it\n\nq1;q2;sex\n1;2;f\n3;4;m\n1;2;f\n")
    cohort = {"individuals": "s.csv", "layers": {"items": {"kind": "table", "columns": "q*"}}}
    features = {"answers": {"method": "values", "layer": "items"}}
    result = run_steps(tmp_path, {"name": "s", "cohorts": {"c": cohort}, "features": features})
    assert result("cohorts/c/individuals.tsv")["id"].tolist() == ["1", "2", "3"]
    written = pd.read_parquet(tmp_path / "results/s/features/c/answers.parquet")
    assert written.select_dtypes("number").to_numpy().sum() == 13


def test_the_layer_takes_the_settings_of_the_table(survey):
    table = {"missing": -99, "where": {"ok": 1}, "derive": {"total": {"sum": ["q1", "q2"]}}}
    cohort = survey("q1,q2,ok\n5,1,0\n1,-99,1\n3,4,1\n", table, ignore="ok")
    assert items(cohort).fillna(0).to_dict("index") == {
        "2": {"q1": 1, "q2": 0},
        "3": {"q1": 3, "q2": 4},
    }
    assert cohort.roster().numbers("total")["3"] == 7


def test_files_are_never_joined_by_position():
    with pytest.raises(InputError, match="never joined by position"):
        cohort_of("people.csv", path="items.csv")
    with pytest.raises(InputError, match="never joined by position"):
        cohort_of([{"path": "people.csv", "id": "id"}, "more.csv"])


def test_a_first_row_of_answers_is_no_header(survey):
    with pytest.raises(InputError, match="numbers where the header should be"):
        survey("1,2,3\n4,5,1\n").roster()
    assert len(items(survey("1,2,3\n4,5,1\n", {"names": ["a", "b", "c"]}))) == 2


def test_answers_in_words(survey):
    content = "a,b\nNever,Yes\nOften ,\n"
    with pytest.raises(InputError, match=r"'Never' is not a number.*`answers`"):
        items(survey(content))
    found = items(survey(content, answers={"never": 0, "often": 2, True: 1}))
    assert_array_equal(found, [[0, 1], [2, np.nan]])


QUALTRICS = (
    "StartDate,EndDate,Progress,Finished,ResponseId,Q1,Q2\n"
    'Start Date,End Date,Progress,Finished,Response ID,"Sad,\nor down?",Tired?\n'
    + ",".join(['"{""ImportId"":""x""}"'] * 7)
    + "\n2020-01-01 10:00,2020-01-01 10:05,100,1,R_1,2,3\n"
)


@pytest.mark.parametrize("table", [{}, {"id": "ResponseId"}])
@pytest.mark.parametrize("import_ids", [True, False])
def test_qualtrics_headers_and_bookkeeping(survey, table, import_ids):
    lines = [line for line in QUALTRICS.splitlines(True) if import_ids or "ImportId" not in line]
    assert items(survey("".join(lines), table)).to_dict("records") == [{"Q1": 2, "Q2": 3}]


def test_redcap_records_span_rows(survey):
    content = (
        "record_id,redcap_event_name,age,phq1,pain___1,phq_complete\n"
        "01,enrolment,30,,,\n01,week_1,,2,1,2\n01,week_2,,3,0,2\n02,week_1,41,1,0,2\n"
    )
    with pytest.raises(InputError, match=r"lines 3 and 4.*`where`"):
        items(survey(content, {"id": "record_id"}, ignore="age"))
    cohort = survey(
        content, {"id": "record_id"}, ignore="age", where={"redcap_event_name": "week_1"}
    )
    assert items(cohort).loc["01"].to_dict() == {"pain___1": 1, "phq1": 2}
    assert cohort.roster().numbers("age").to_dict() == {"01": 30, "02": 41}


@pytest.mark.parametrize("name", ["rogers", "wenchuan", "youthdep"])
def test_real_questionnaires(name):
    path = real_data(f"mpsychor/{name}.csv")
    found = items(cohort_of(str(path), ignore=["race"] * (name == "youthdep")))
    assert_array_equal(found, pd.read_csv(path).select_dtypes("number")[found.columns])


def test_real_spss_file():
    table = {"path": str(real_data("efc_spss/EFC.sav")), "value_labels": "c161sex"}
    cohort = cohort_of(table, columns="c*cop?")
    found = items(cohort)
    assert found.shape == (908, 9)
    assert set(found.stack().dropna()) == {1, 2, 3, 4}  # 8 and 9 are declared missing
    assert set(cohort.roster().typed("c161sex").dropna()) == {"Male", "Female"}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({1: "men", 2: "women"}, ["men", "women"]),
        ({1: "men"}, ["1", "2"]),
        ({1: "adult", 2: "adult"}, ["1", "2"]),
    ],
)
def test_groups_take_their_labels_if_each_has_its_own(tmp_path, labels, expected):
    import pyreadstat

    table, path = pd.DataFrame({"sex": [1, 2, None], "q1": [1, 2, 3]}), tmp_path / "a.sav"
    pyreadstat.write_sav(table, path, variable_value_labels={"sex": labels})
    groups = cohort_of(str(path)).roster().as_listed().groups("sex")
    assert groups.dropna().tolist() == expected


def test_real_qualtrics_exports():
    path = real_data("qualtrics_legacy/qualtricsSurvey.csv")
    cohort = cohort_of(str(path), columns="*_?")
    found = items(cohort)
    assert found.shape == (276, 19)
    assert_array_equal(found, pd.read_csv(path, skiprows=[1])[found.columns])
    assert set(cohort.roster().text("condition").dropna()) == {"control", "intervention"}
    current = cohort_of(str(real_data("qualtrics_three_headers/sample.csv")), ignore="Q2*")
    assert items(current).to_dict("index") == {"1": {"Q1": 2}}


def test_the_outcome_is_no_item(tmp_path):
    answers = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 3)), columns=["a", "b", "y"])
    answers.to_csv(tmp_path / "s.csv", index=False)
    outcome = {"kind": "continuous", "column": "y"}
    study = {
        "name": "s",
        "cohorts": {"c": {"individuals": "s.csv", "layers": {"items": {"kind": "table"}}}},
        "features": {"answers": {"method": "values", "layer": "items"}},
        "models": {"m": {"method": "ridge", "features": "answers"}},
        "analyses": {"y": {"kind": "prediction", "cohort": "c", "outcome": outcome, "models": "m"}},
    }
    with pytest.raises(InputError, match="would predict itself"):
        run_steps(tmp_path, study)
