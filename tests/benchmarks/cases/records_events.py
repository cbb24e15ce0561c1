"""Reading coded events and cutting them at each patient's first visit, against pandas."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from benchmarks.cases.records_reading import Folder
from benchmarks.frame import Case, Inputs, Peer, close
from cohortgraph.data.events.ontology import full_codes
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.study.events.layers import EventLayer
from pydantic import TypeAdapter

LAYERS = TypeAdapter(EventLayer)


def stays(patients):
    """Simulated events, with numbers for ids and real codes of ICD-9."""
    history = simulate_records(patients, seed=21).history
    real = full_codes("icd9").index[:12_000:20]
    patient = history.patient.astype(int) + 1000
    columns = {
        "id": patient,
        "stay": patient * 10 + history.visit,
        "date": pd.to_datetime(history.time.astype(int) + 18_000, unit="D").astype("M8[s]"),
        "code": real[history.code],
    }
    return pd.DataFrame(columns)


def save(folder, **tables):
    for name, columns in tables.items():
        table = pa.Table.from_pandas(pd.DataFrame(columns).drop_duplicates(), preserve_index=False)
        options = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(table, folder / f"{name}.csv", options)


def read(folder, name, text=None):
    types = pyarrow.csv.ConvertOptions(column_types={text: pa.string()} if text else {})
    alone = pyarrow.csv.ReadOptions(use_threads=False)
    return pyarrow.csv.read_csv(folder / f"{name}.csv", alone, None, types).to_pandas(
        date_as_object=False
    )


def write_long(folder, events):
    save(folder, events=events[["id", "date", "code"]])
    return {"path": folder / "events.csv", "id": "id", "time": "date", "system": "icd9"}


def read_long(folder):
    return read(folder, "events", "code")


def write_meds(folder, events):
    (folder / "data").mkdir()
    rows = {"subject_id": events["id"], "time": events["date"], "code": "ICD9CM/" + events["code"]}
    pd.DataFrame(rows).to_parquet(folder / "data/0.parquet")
    return {"path": folder}


def read_meds(folder):
    return pd.read_parquet(folder / "data/0.parquet")


def write_mimic(folder, events, born, code):
    keys = {"subject_id": events["id"], "hadm_id": events["stay"]}
    save(
        folder,
        patients={"subject_id": events["id"], "gender": "F", **born, "dod": None},
        admissions=keys | {"dischtime": events["date"]},
        diagnoses_icd=keys | {code: events["code"], "icd_version": 9},
    )
    return {"path": folder}


def read_mimic(folder, code):
    read(folder, "patients")
    codes = read(folder, "diagnoses_icd", code)[["hadm_id", code]]
    return read(folder, "admissions").merge(codes)[["subject_id", "dischtime", code]]


def write_omop(folder, events):
    keys = {"person_id": events["id"], "visit_occurrence_id": events["stay"]}
    condition = {
        "condition_start_date": events["date"],
        "condition_concept_id": pd.factorize(events["code"])[0] + 300_000,
        "condition_source_value": events["code"],
    }
    save(
        folder,
        person={"person_id": events["id"], "gender_concept_id": 8532, "year_of_birth": 1950},
        visit_occurrence=keys | dict.fromkeys(["visit_start_date", "visit_end_date"], events.date),
        condition_occurrence=keys | condition,
    )
    return {"path": folder}


def read_omop(folder):
    read(folder, "person")
    codes = read(folder, "condition_occurrence", "condition_source_value")
    joined = read(folder, "visit_occurrence").merge(codes.drop(columns="person_id"))
    return joined[["person_id", "visit_end_date", "condition_concept_id"]]


def write_eicu(folder, events):
    ids = dict.fromkeys(["patientunitstayid", "patienthealthsystemstayid", "uniquepid"], events.id)
    ending = {"hospitaldischargestatus": "Alive", "hospitaldischargeyear": 2015}
    offsets = {"hospitaladmitoffset": 0, "hospitaldischargeoffset": 9000}
    notes = {"diagnosisoffset": events["stay"] % 10 * 600, "diagnosisstring": "a|b"}
    save(
        folder,
        patient=ids | offsets | ending | {"gender": "Female", "age": 60},
        diagnosis={"patientunitstayid": events["id"], **notes, "icd9code": events["code"]},
    )
    return {"path": folder}


def read_eicu(folder):
    joined = read(folder, "patient").merge(read(folder, "diagnosis", "icd9code"))
    return joined[["uniquepid", "diagnosisoffset", "icd9code"]]


def cut_with_pandas(events):
    """What ours gives too: sorted labels, each code once a visit, numbered visits and days."""
    ids, time, codes = (events[column] for column in events)
    patient, labels = pd.factorize(ids)
    patient = pd.factorize(labels.astype("str"), sort=True)[0][patient]
    if time.dtype.kind in "iu":
        days = time / 1440
    else:
        days = (time - pd.Timestamp(0)) / pd.Timedelta(1, "D")
    coded = {"patient": patient, "day": days, "code": pd.factorize(codes, sort=True)[0]}
    events = pd.DataFrame(coded).drop_duplicates().sort_values(list(coded))
    events["visit"] = events["day"].diff().ne(0).cumsum()
    events[["visit", "day"]] -= events.groupby("patient")[["visit", "day"]].transform("first")
    history, later = events[events["visit"] == 0], events[events["visit"] > 0]
    return np.bincount(history["patient"]), later["visit"] - 1, later["day"]


def same_cut(ours, theirs):
    found = np.diff(ours.history.starts), ours.later.visit, ours.later.time
    for own, other in zip(found, theirs, strict=True):
        close(1e-6)(own, other)


def case(name, write, with_pandas):
    def make(patients):
        folder = Folder()
        return folder, {"kind": "events", "format": name, **write(folder.path, stays(patients))}

    return Case(
        f"reading events, {name}",
        Inputs(make, {"patients": 3000}, {"patients": 60_000}),
        lambda given: LAYERS.validate_python(given[1]).cut(),
        Peer(
            "pyarrow and pandas: the same cut and coded histories, unchecked",
            lambda given: cut_with_pandas(with_pandas(given[0].path)),
        ),
        same_cut,
    )


CASES = [
    case("long", write_long, read_long),
    case("meds", write_meds, read_meds),
    *(
        case(name, partial(write_mimic, born=born, code=code), partial(read_mimic, code=code))
        for name, born, code in (
            ("mimic3", {"dob": "1950-01-01"}, "icd9_code"),
            ("mimic4", {"anchor_age": 60, "anchor_year": 2010}, "icd_code"),
        )
    ),
    case("omop", write_omop, read_omop),
    case("eicu", write_eicu, read_eicu),
]
