"""Each format of health records, and the codes in them."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from cohortgraph.data.events.codes import label_of
from cohortgraph.data.events.groups import rolled_up
from cohortgraph.data.events.ontology import ancestors, describe, full_codes, ontology
from cohortgraph.errors import InputError
from health_records import HEART_FAILURE, by_patient, cohort_of, cut_of, long_layer
from support import real_data

LAST = {"index": {"visit": -1}}


def codes_in(folder, *codes, **more):
    rows = "".join(f"a,{day},{code}\n" for day, code in enumerate(codes))
    history = cut_of(long_layer(folder, f"id,date,code\n{rows}", **LAST, **more)).history
    return [code for _, code in by_patient(history)["a"]]


def test_codes_are_text(tmp_path):
    assert codes_in(tmp_path, "01882", "1882") == ["icd9:01882", "icd9:1882"]
    assert codes_in(tmp_path, "38", "38.9", "389", "250.80", "250.8") == [
        *("icd9:038", "icd9:0389", "icd9:389", "icd9:25080", "icd9:2508")
    ]
    assert codes_in(tmp_path, "38", "389", dots=True) == ["icd9:038", "icd9:389"]


@pytest.mark.parametrize("codes", [("42", "4019"), ("4119", "4185", "845", "4111", "7054", "5410")])
def test_codes_that_lost_their_zeros_are_refused(tmp_path, codes):
    with pytest.raises(InputError, match="lost their leading zeros"):
        codes_in(tmp_path, *codes)


def test_a_code_keeps_its_system(tmp_path):
    rows = "id,date,code,version\na,1,V49,9\na,1,V49,ICD-10-CM\na,1,V49,local\n"
    cut = cut_of(long_layer(tmp_path, rows, system_column="version"))
    assert cut.history.codes.tolist() == ["icd10:V49", "icd9:V49", "local:V49"]
    either = {"E87.0": "icd10", "E870": "icd10", "E8700": "icd9", "V4581": "icd9", "V49": "icd"}
    assert {code: label_of("icd", code).partition(":")[0] for code in either} == either


def test_unknown_codes_are_kept_and_counted(tmp_path):
    rows = "id,date,code\na,1,H4011X0\na,1,I50.9\na,2,I50.9\na,1,250\na,1,U99.9\na,1,??\n"
    with pytest.raises(InputError, match=r"line 7, column 'code': '\?\?' is no ICD-9 or ICD-10"):
        cut_of(long_layer(tmp_path, rows))
    table = cut_of(long_layer(tmp_path, rows, roll_up="ccs", malformed="keep")).codes
    assert table.set_index("code")[["counted_as", "mapped", "events"]].T.to_dict("list") == {
        "icd10:H4011X0": ["ccs:88", True, 1],  # glaucoma, by a code that has been retired
        "icd10:I509": ["ccs:108", True, 2],
        "icd10:U999": ["icd10:U99", False, 1],
        "icd9:250": ["icd9:250", False, 1],  # with or without complications
        "other:??": ["other:??", False, 1],
    }


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("category", ["icd9:E849", "icd9:428", "icd10:I50"]),
        ("chapter", ["icd9:E000-E999", "icd9:390-459", "icd10:I00-I99"]),
        ("ccs", ["ccs:2621", "ccs:108", "ccs:108"]),
    ],
)
def test_roll_ups(level, expected):
    codes = pd.Index(["icd9:E8490", "icd9:42822", "icd10:I5022"])
    assert rolled_up(codes, level)["counted_as"].tolist() == expected
    assert rolled_up(codes[1:], "ccsr")["counted_as"].tolist() == ["ccsr:CIR019"] * 2


@pytest.mark.parametrize(("system", "chapters"), [("icd9", 19), ("icd10", 22)])
def test_every_category_reaches_a_chapter(system, chapters):
    codes = sorted({f"{system}:{code[:4]}" for code in full_codes(system).index})
    tops = {ancestors(code)[-1] for code in codes}
    assert len(tops) == chapters
    assert all(map(describe, tops))


def test_the_ontology_of_some_codes():
    assert ancestors("icd10:J449") == ("icd10:J44", "icd10:J40-J4A", "icd10:J00-J99")
    found = ontology(["icd9:4280", "icd9:428", "omop:1"])
    assert found.nodes == ["icd9:4280", "icd9:428", "omop:1", "icd9:390-459"]
    assert found.parent.tolist() == [1, 3, -1, -1]
    assert found.lineage.toarray().tolist() == [[1, 1, 0, 1], [0, 1, 0, 1], [0, 0, 1, 0]]


def test_wide_claims_with_compact_dates_and_covariates_of_the_index(tmp_path):
    rows = "ID,THRU,DX1,DX2,PR1,age\nb,20090301,4019,,3893,71\nb,20080101,0389,5849,,70\n"
    codes = {"icd9": "DX*", "icd9proc": "PR1"}
    layer = long_layer(tmp_path, rows, codes=codes, at_index="age", index={"date": "2008-06-01"})
    cohort = cohort_of({"layers": {"codes": layer | {"format": "wide", "time": "THRU"}}})
    cut = cohort.layers["codes"].cut()
    assert by_patient(cut.history) == {"b": [(-152, "icd9:0389"), (-152, "icd9:5849")]}
    assert by_patient(cut.later) == {"b": [(273, "icd9:4019"), (273, "icd9proc:3893")]}
    assert cohort.roster().numbers("age").tolist() == [70]


def test_a_code_without_a_time_is_never_taken_for_history(tmp_path):
    rows = "id,date,code\na,1,4019\na,,4280\n"
    with pytest.raises(InputError, match="line 3: 'date' is missing"):
        cut_of(long_layer(tmp_path, rows))
    assert len(cut_of(long_layer(tmp_path, rows, where={"date": {}})).history.code) == 1
    with pytest.raises(InputError, match="has a column 'date', but the layer has no `time`"):
        cut_of(long_layer(tmp_path, rows, time=None))


def test_dates_and_numbers_are_not_compared(tmp_path):
    layer = long_layer(tmp_path, "id,date,code\na,1,4019\na,900,4280\n")
    with pytest.raises(InputError, match="are numbers, but those of the index are dates"):
        cut_of(layer | {"index": {"date": "2012-01-01"}})
    (tmp_path / "dates.csv").write_text("id,start\na,2012-01-01\n")
    with pytest.raises(InputError, match="those of 'start' are dates"):
        cut_of(layer | {"dates": {"path": tmp_path / "dates.csv", "id": "id", "index": "start"}})


def write(folder, **tables):
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text.replace(" ", "\n") + "\n")


def test_mimic_codes_count_from_discharge_and_not_for_those_who_died_by_it(tmp_path):
    write(
        tmp_path,
        PATIENTS="SUBJECT_ID,GENDER,DOB,DOD 1,F,1800-01-01, 2,M,2050-01-01,2100-01-06",
        ADMISSIONS="SUBJECT_ID,HADM_ID,ADMITTIME,DISCHTIME,DEATHTIME 1,7,2100-01-01,2100-01-05, "
        "1,8,2100-01-09,2100-01-15, 2,9,2100-01-01,2100-01-05,2100-01-05",
        DIAGNOSES_ICD="SUBJECT_ID,HADM_ID,ICD9_CODE 1.0,7.0,0389 1,8,4280 1,99,5849 2,9,4275",
        PROCEDURES_ICD="SUBJECT_ID,HADM_ID,ICD9_CODE 1,7,0389",
        PRESCRIPTIONS="SUBJECT_ID,HADM_ID,DRUG 1,7,Heparin",
    )
    more = {"index": {"date": "2100-01-10"}, "include": ["procedures", "drugs"]}
    cut = cut_of({"format": "mimic3", "path": tmp_path, **more})
    assert by_patient(cut.history) == {
        "1": [(-5, "drug:heparin"), (-5, "icd9:0389"), (-5, "icd9proc:0389")]
    }
    assert cut.codes.set_index("code")["without_time"]["icd9:5849"] == 1
    assert cut.columns["age"][0] == pytest.approx(90, abs=0.02)
    first = cut_of({"format": "mimic3", "path": tmp_path})
    assert first.exclusions.to_dict() == {"2": "had died by the index"}
    write(tmp_path, PATIENTS="SUBJECT_ID,GENDER,DOB,DOD 1,F,36526,")
    with pytest.raises(InputError, match="'dob': found numbers"):
        cut_of({"format": "mimic3", "path": tmp_path})
    write(tmp_path, PATIENTS="SUBJECT_ID,GENDER,DOB,DOD 4.66834E+18,F,2050-01-01,")
    with pytest.raises(InputError, match="has been rounded"):
        cut_of({"format": "mimic3", "path": tmp_path})
    with pytest.raises(InputError, match="no table 'person'"):
        cut_of({"format": "omop", "path": tmp_path})


def test_omop_keeps_long_ids_apart_and_does_not_backdate(tmp_path):
    one, other = "4668337230155062633", "4668337230155062634"
    write(
        tmp_path,
        person=f"person_id,gender_concept_id,year_of_birth {one},8532,1950 {other},8507,1960",
        visit_occurrence="visit_occurrence_id,person_id,visit_start_date,visit_end_date "
        f"1,{one},2010-01-01,2010-01-09",
        condition_occurrence="person_id,condition_concept_id,condition_start_date,"
        f"visit_occurrence_id,condition_source_value {one},0,2009-01-01,,x "
        f"{one},316139,2010-01-01,1,4280 {other},316139,2010-01-01,,4280",
        drug_exposure="person_id,drug_concept_id,drug_exposure_start_date,visit_occurrence_id,"
        f"drug_source_value {other},956874,2010-01-02,,",
        death="person_id,death_date",
    )
    more = {"index": {"date": "2010-01-05"}, "include": "drugs"}
    assert by_patient(cut_of({"format": "omop", "path": tmp_path, **more}).history) == {
        one: [(-369, "other:x")],
        other: [(-4, "omop:316139"), (-3, "omop:956874")],
    }


def write_meds(path, **columns):
    """With the types of the MEDS schema, version 0.4."""
    types = {"subject_id": pa.int64(), "code": pa.string(), "boolean_value": pa.bool_()}
    types["parent_codes"] = pa.list_(pa.string())
    arrays = {
        name: pa.array(values, types[name])
        if name in types
        else pa.array(values, pa.string()).cast(pa.timestamp("us"))
        for name, values in columns.items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(arrays), path)


def test_meds(tmp_path):
    big = 2**62 + 1
    write_meds(
        tmp_path / "data/train/0.parquet",
        subject_id=[big] * 6,
        time=[None, None, "1950-01-01", "2010-01-01", "2010-01-01", "2010-03-02"],
        code=["GENDER//F", "EYES", "MEDS_BIRTH", "LAB//7", "local", "ICD10CM/I50.9"],
    )
    write_meds(
        tmp_path / "data/held_out/0.parquet",
        subject_id=[2, 2],
        time=["2010-01-01", "2010-01-20"],
        code=["DIAGNOSIS//ICD//9//0389", "MEDS_DEATH"],
    )
    parents = {"code": ["local", "LAB//7"], "parent_codes": [["ICD9CM/401.9"], None]}
    write_meds(tmp_path / "metadata/codes.parquet", **parents)
    layer = {"format": "meds", "path": tmp_path}
    cut = cut_of(layer | {"outcomes": HEART_FAILURE, "horizon": {"days": 60}})
    assert by_patient(cut.history) == {
        "2": [(0, "icd9:0389")],
        str(big): [(0, "icd9:4019"), (0, "meds:LAB//7")],
    }
    assert cut.columns.iloc[1][["sex", "age", "failure"]].tolist() == ["female", 60, 1]
    assert cut.columns["failure"][0] == 0  # followed until death
    write_meds(
        tmp_path / "labels/0.parquet",
        subject_id=[big, big],
        prediction_time=["2011-01-01", "2010-01-11"],
        boolean_value=[False, True],
    )
    cut = cut_of(layer | {"labels": tmp_path / "labels", "codes": "LAB*"})
    assert by_patient(cut.history) == {str(big): [(-10, "meds:LAB//7")]}
    assert cut.columns["label"][1] == 1
    pq.write_table(pa.table({"patient_id": [1]}), tmp_path / "data/train/0.parquet")
    with pytest.raises(InputError, match="no column 'subject_id'"):
        cut_of(layer)


NHDS = {"codes": ["dx1", "dx2", "dx3corr"], "system": "icd9"}


@pytest.mark.parametrize(
    ("path", "layer", "patients", "events"),
    [
        ("mimic3_demo", {"format": "mimic3"}, 100, 1761),
        ("mimic4_demo", {"format": "mimic4"}, 100, 4506),
        ("mimic4_demo_omop_excerpt", {"format": "omop", "system": "icd"}, 12, 105),
        ("synthea27nj_omop", {"format": "omop"}, 28, 470),
        ("nhds2010/nhds2010.csv.gz", {"format": "wide", **NHDS}, 2210, 6095),
    ],
)
def test_the_samples_are_read_whole(path, layer, patients, events):
    cut = cut_of({"path": real_data(path), **layer})
    assert (len(cut.columns), cut.codes["events"].sum()) == (patients, events)


def test_the_damaged_column_of_the_discharge_survey_is_refused():
    with pytest.raises(InputError, match="column 'dx3': '-2506'"):
        cut_of({"format": "wide", "path": real_data("nhds2010/nhds2010.csv.gz"), "codes": "dx*"})


def test_mimic4_against_a_join_of_its_tables():
    folder = real_data("mimic4_demo")
    people, stays, codes = (
        pd.read_csv(folder / f"hosp/{name}.csv.gz", dtype=str)
        for name in ("patients", "admissions", "diagnoses_icd")
    )
    first = stays.sort_values("dischtime").drop_duplicates("subject_id").merge(people)
    first = first[~(first["dod"] <= first["dischtime"])].set_index("subject_id").sort_index()
    codes = codes[codes["hadm_id"].isin(first["hadm_id"])]
    labels = "icd" + codes["icd_version"] + ":" + codes["icd_code"].str.strip()
    cut = cut_of({"format": "mimic4", "path": folder})
    found = cut.history.frame()
    assert set(zip(found["id"], found["code"], strict=True)) == set(
        zip(codes["subject_id"], labels, strict=True)
    )
    years = first["dischtime"].str[:4].astype(int) - first["anchor_year"].astype(int)
    beyond = (
        cut.columns.set_index("id")["age"][first.index] - first["anchor_age"].astype(int) - years
    )
    assert beyond.between(-0.02, 1.02).all()


def test_eicu_sees_only_the_first_day():
    folder = real_data("eicu_demo")
    cut = cut_of({"format": "eicu", "path": folder, "index": {"days": 1}})
    assert (len(cut.columns), cut.columns["age"].max()) == (1841, 90)
    units = pd.read_csv(folder / "patient.csv.gz").drop_duplicates("uniquepid", keep=False)
    units = units[units["hospitaldischargeoffset"] > 1440]
    notes = pd.read_csv(folder / "diagnosis.csv.gz").query("diagnosisoffset <= 1440").merge(units)
    found = cut.history.select(units["uniquepid"]).frame()
    written = notes["icd9code"].str.replace(".", "").str.split(", ")
    written = written.fillna(notes["diagnosisstring"]).explode()
    expected = set(zip(notes["uniquepid"][written.index], written, strict=True))
    codes = found["code"].astype(str).str.partition(":")[2]
    assert set(zip(found["id"], codes, strict=True)) == expected
