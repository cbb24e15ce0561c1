"""MIMIC-III, MIMIC-IV, eICU and the OMOP common data model, as they are distributed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.events.codes import SHORT, Coding, label_of
from cohortgraph.data.events.log import YEAR, EventLog, Rows, dates, of_visit
from cohortgraph.data.formats import load
from cohortgraph.data.reading.cells import Table
from cohortgraph.data.reading.coded import Coded
from cohortgraph.data.reading.tables import Spelling, read_table
from cohortgraph.errors import InputError

OLDEST = 90  # stands for the ages above 89, which these databases hide
MINUTES = 24 * 60
SEXES = {"f": "female", "m": "male", "8532": "female", "8507": "male"}
SEXES |= {sex: sex for sex in SEXES.values()}
OMOP_EVENTS = {  # the prefix of a table's columns, and its date
    "condition_occurrence": ("condition", "condition_start_date"),
    "procedure_occurrence": ("procedure", "procedure_date"),
    "drug_exposure": ("drug", "drug_exposure_start_date"),
}


@dataclass(frozen=True)
class Database:
    files: Mapping[str, Path]
    at_index: Sequence[str] = ()
    system: str | None = None  # of OMOP's source values, if they are to be read

    def table(self, name: str, *columns: str, may_lack: Sequence[str] = ()) -> Table:
        """These columns, in whatever case the file writes them."""
        table = read_table(self.files[name], columns[0], Spelling(expected=[*columns, *may_lack]))
        table = table.only([*columns, *(each for each in may_lack if each in table.names)])
        for key in filter(lambda column: column.endswith("id"), columns):
            table = _with_whole_numbers(table, key)
        return table

    def has_rows(self, name: str) -> bool:
        """Exports of OMOP hold a file with only a header for each table that is not used."""
        if name not in self.files or self.files[name].stat().st_size > 10_000:
            return name in self.files
        content = load(self.files[name], Spelling())[0]
        return not content.empty if isinstance(content, pd.DataFrame) else len(content.filled()) > 1

    def more(self, visits: Table) -> Table | None:
        return visits.only(self.at_index) if self.at_index else None


def _with_whole_numbers(table: Table, column: str) -> Table:
    """A column of ids with gaps often comes back from a program as 123.0, or rounded."""
    if table.coded(column).labels.str.isdecimal().all():
        return table
    keys = table.text(column)
    for line, key in keys[keys.str.contains("e+", case=False, regex=False)].items():
        raise InputError(
            f"{table.source}, line {line}, column {column!r}: the id {key} has been rounded, so "
            "different ids may have merged. Export the ids as whole numbers or as text."
        )
    return table.with_column(column, keys.str.removesuffix(".0"))


def read_mimic3(database: Database) -> EventLog:
    people = database.table("patients", "subject_id", "gender", "dob", "dod")
    log = _read_mimic(database, people, dates(people, "dob"), "icd9_code", None)
    first = log.visits.groupby("patient")["time"].min().reindex(range(len(log.patients))).array
    birth = log.patients["birth"]  # that of the oldest is moved back by three centuries
    shifted = first - birth > 200 * YEAR
    return log.with_dates(birth.mask(shifted, first - OLDEST * YEAR).to_frame())


def read_mimic4(database: Database) -> EventLog:
    people = database.table("patients", "subject_id", "gender", "anchor_age", "anchor_year", "dod")
    birth = (people.numbers("anchor_year") - 1970 - people.numbers("anchor_age")) * YEAR
    return _read_mimic(database, people, birth.to_numpy(), "icd_code", "icd_version")


def _read_mimic(
    database: Database, people: Table, birth: Floats, code: str, version: str | None
) -> EventLog:
    """Codes are assigned for billing, so they count from discharge."""
    columns = "subject_id", "hadm_id", "dischtime", *database.at_index
    stays = database.table("admissions", *columns, may_lack=["deathtime"])
    discharge, events = dates(stays, "dischtime"), []
    for name in sorted(database.files.keys() - {"patients", "admissions"}):
        own = ["drug"] if name == "prescriptions" else [code, *filter(None, [version])]
        table = database.table(name, "subject_id", "hadm_id", *own)
        time = of_visit(table.coded("hadm_id"), stays.coded("hadm_id"), discharge)
        events.append(Rows(table.coded("subject_id"), time, MIMIC_CODES[name](table, *own)))
    patients = _patients(people, "subject_id", "gender", birth=birth, death=dates(people, "dod"))
    if "deathtime" in stays.names:  # the stay's codes came too late, whatever the clock says
        fatal = pd.Series(np.where(stays.text("deathtime").notna(), discharge, np.nan))
        ended = fatal.groupby(stays.text("subject_id").array).min().reindex(patients.index)
        patients["death"] = np.fmin(patients["death"], ended)
    visits = Rows(stays.coded("subject_id"), discharge)
    return EventLog.of(patients, visits, events, database.more(stays))


def _procedures(table: Table, code: str, version: str | None = None) -> Coded:
    systems = "icd" + (table.text(version).str.removesuffix(".0") if version else "9") + "proc"
    named = table.with_column("system", pd.Series(systems, table.cells.index))
    return Coding(system_column="system").labels(named, code)


def _drugs(table: Table, column: str) -> Coded:
    names = table.coded(column)
    return names.relabelled("drug:" + names.labels.str.lower())


def _prefixed(prefix: str, codes: Coded) -> Coded:
    return Coded(codes.rows, prefix + codes.labels)


MIMIC_CODES: dict[str, Callable[..., Coded]] = {
    "diagnoses_icd": lambda table, code, version=None: Coding("icd9", version).labels(table, code),
    "procedures_icd": _procedures,
    "prescriptions": _drugs,
}


def read_eicu(database: Database) -> EventLog:
    """Hospital stays have no dates, so one a patient is read, from its first unit admission."""
    unit, stay, offset = "patientunitstayid", "patienthealthsystemstayid", "hospitaladmitoffset"
    ending = "hospitaldischargeoffset", "hospitaldischargestatus", "hospitaldischargeyear"
    columns = unit, stay, offset, "uniquepid", "gender", "age", *ending, *database.at_index
    units = database.table("patient", *columns)
    age = units.numbers("age", strict=False).mask(units.text("age") == "> 89", OLDEST)
    order = {"id": units.text("uniquepid"), "year": units.numbers(ending[2]), "age": age}
    order |= {"stay": units.numbers(stay), "start": -units.numbers(offset) / MINUTES}
    rows = pd.DataFrame(order | {"unit": units.text(unit)}).sort_values([*order, "unit"])
    rows = rows[rows["stay"] == rows.groupby("id")["stay"].transform("first")]
    rows["start"] -= rows.groupby("id")["start"].transform("min")
    first = rows.index[~rows["id"].duplicated()]
    admitted = units.rows(units.cells.index.isin(first))
    end = admitted.numbers(ending[0]) / MINUTES
    known = {"birth": -age[end.index] * YEAR, "end": end}
    known["death"] = end.where(admitted.text(ending[1]) == "Expired")
    patients = _patients(admitted, "uniquepid", "gender", **known)

    notes = database.table("diagnosis", unit, "diagnosisoffset", "diagnosisstring", "icd9code")
    kept = pd.Index(rows["unit"])
    of_unit = Coded(notes.coded(unit).places_in(kept), kept)
    entered = notes.numbers("diagnosisoffset").to_numpy() / MINUTES
    time = (of_unit.spread(rows["start"]) + entered).clip(min=0)
    ids, written = of_unit.relabelled(rows["id"]), notes.coded("icd9code")
    cells = [cell.split(",") for cell in written.labels]
    listed = [
        written.relabelled([None if code is None else _eicu_label(code.strip()) for code in nth])
        for nth in zip_longest(*cells)
    ]
    uncoded = written.rows < 0
    described = _prefixed("eicu:", notes.rows(uncoded).coded("diagnosisstring"))
    events = [Rows(ids[uncoded], time[uncoded], described), *(Rows(ids, time, c) for c in listed)]
    visits = Rows(admitted.coded("uniquepid"), np.zeros(len(first)))
    return EventLog.of(patients, visits, events, database.more(admitted))


def _eicu_label(code: str) -> str:
    if SHORT.fullmatch(code):  # diagnoses keep their zeros here, so 31.1 is a procedure
        return f"icd9proc:{code.replace('.', '')}"
    return label_of("icd", code) or f"other:{code}"


def read_omop(database: Database) -> EventLog:
    """An event of a visit counts from the visit's end, since billing codes are backdated."""
    born = "year_of_birth", "month_of_birth", "day_of_birth"
    people = database.table("person", "person_id", "gender_concept_id", born[0], may_lack=born[1:])
    birth = (people.numbers(born[0]) - 1970) * YEAR
    for column, unknown, length in (born[1], 7, YEAR / 12), (born[2], 1, 1):
        given = people.numbers(column).fillna(unknown) if column in people.names else unknown
        birth += (given - 1) * length
    patients = _patients(people, "person_id", "gender_concept_id", birth=birth)
    for column, name, date in (
        ("death", "death", "death_date"),
        ("end", "observation_period", "observation_period_end_date"),
    ):
        if database.has_rows(name):
            table = database.table(name, "person_id", date)
            ids = people.coded("person_id")
            patients[column] = of_visit(ids, table.coded("person_id"), dates(table, date))

    key, keys, more = "visit_occurrence_id", Coded.of([]), None
    visits = Rows(keys, np.empty(0))
    if database.at_index or database.has_rows("visit_occurrence"):
        columns = "person_id", key, "visit_start_date", "visit_end_date", *database.at_index
        table = database.table("visit_occurrence", *columns)
        ended = np.fmax(dates(table, "visit_start_date"), dates(table, "visit_end_date"))
        keys, visits = table.coded(key), Rows(table.coded("person_id"), ended)
        more = database.more(table)
    events = []
    for name in filter(database.files.__contains__, OMOP_EVENTS):
        prefix, date = OMOP_EVENTS[name]
        concept, source = f"{prefix}_concept_id", f"{prefix}_source_value"
        table = database.table(name, "person_id", date, concept, source, key)
        time = np.fmax(dates(table, date), of_visit(table.coded(key), keys, visits.time))
        events.append(Rows(table.coded("person_id"), time, _omop_labels(table, prefix, database)))
    return EventLog.of(patients, visits, events, more)


def _omop_labels(table: Table, prefix: str, database: Database) -> Coded:
    ids, source = table.coded(f"{prefix}_concept_id"), f"{prefix}_source_value"
    concepts = ids.relabelled(("omop:" + ids.labels).where(ids.labels != "0"))
    labels = concepts.otherwise(lambda rows: _prefixed("other:", table.rows(rows).coded(source)))
    if database.system and prefix == "condition":
        return Coding(database.system).labels(table, source).otherwise(labels.__getitem__)
    return labels


def _patients(table: Table, id_column: str, sex: str, **known: Floats | pd.Series) -> pd.DataFrame:
    columns = {name: np.asarray(values, float) for name, values in known.items()}
    written = table.coded(sex)
    sexes = pd.array(list(map(SEXES.get, written.labels.str.lower())), "str")
    sexes = sexes.take(written.rows, allow_fill=True)
    return pd.DataFrame(columns | {"sex": sexes}, pd.Index(table.text(id_column)))


READERS = {"mimic3": read_mimic3, "mimic4": read_mimic4, "eicu": read_eicu, "omop": read_omop}
