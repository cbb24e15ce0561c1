"""The Medical Event Data Standard, version 0.4: Parquet shards of subject_id, time and code."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api.types import union_categoricals

from cohortgraph.arrays import Floats
from cohortgraph.data.events.codes import label_of
from cohortgraph.data.events.databases import SEXES
from cohortgraph.data.events.log import EventLog, Rows
from cohortgraph.data.reading.coded import Coded
from cohortgraph.errors import InputError, listing

BIRTH, DEATH = "MEDS_BIRTH", "MEDS_DEATH"
ICD = re.compile(r"(?:DIAGNOSIS/+)?ICD/*(9|10)(?:CM)?/+([^/]+)", re.IGNORECASE)
SEX = re.compile(r"(?:gender|sex)/+(\w+)", re.IGNORECASE)
LABELS = ("boolean_value", "integer_value", "float_value", "categorical_value")


def read_meds(
    shards: Sequence[Path], metadata: Path | None, labels: Sequence[Path], patterns: Sequence[str]
) -> EventLog:
    parts = [_read(path, ["subject_id", "time", "code"]) for path in shards]
    rows, subjects = pd.factorize(pd.concat([part["subject_id"] for part in parts]))
    ids = Coded(rows, pd.Index(pd.array(pa.array(subjects).cast(pa.large_string()), "str")))
    time = np.concatenate([_days(part["time"]) for part in parts])
    codes = pd.Series(union_categoricals([part["code"] for part in parts]))
    names, parents = codes.cat.categories, _parents(metadata)

    sexes = {name: SEXES.get(found[1].lower()) for name in names if (found := SEX.fullmatch(name))}
    of_sex = codes.isin(list(sexes)).to_numpy()
    sex = codes[of_sex].astype("str").map(sexes).astype("str")
    columns = {"sex": sex.groupby(rows[of_sex]).min()}
    for column, code in ("birth", BIRTH), ("death", DEATH):
        own = names.str.startswith(code)[codes.cat.codes]
        columns[column] = pd.Series(time[own]).groupby(rows[own]).min()
    patients = pd.DataFrame(columns)
    patients.index = ids.labels[patients.index.to_numpy(int)]
    if labels:
        patients = patients.join(_first_labels(labels), how="outer")

    clinical = [name for name in names if name not in sexes and not name.startswith((BIRTH, DEATH))]
    chosen = [name for name in clinical if any(fnmatchcase(name, each) for each in patterns)]
    if not chosen:
        raise InputError(
            f"No code fits `codes: {list(patterns)}`. There are {listing(clinical, 4)}."
        )
    known = {name: _label(name, parents) for name in chosen}
    timed = np.where(np.isnan(time), -1, codes.cat.codes)  # a row with no time is no event
    events = Rows(ids, time, Coded(timed, names).relabelled(list(map(known.get, names))))
    return EventLog.of(patients, Rows(ids[:0], time[:0]), [events])


def _label(code: str, parents: dict[str, list[str]]) -> str:
    """
    >>> [_label(code, {}) for code in ("ICD10CM/I50.9", "DIAGNOSIS//ICD//9//0389", "LAB//50912")]
    ['icd10:I509', 'icd9:0389', 'meds:LAB//50912']
    """
    for name in [code, *sorted(parents.get(code, []))]:
        if (found := ICD.fullmatch(name)) and (label := label_of(f"icd{found[1]}", found[2])):
            return label
    return f"meds:{code}"


def _parents(metadata: Path | None) -> dict[str, list[str]]:
    table = _read(metadata, ["code"], ["parent_codes"]) if metadata else pd.DataFrame()
    if "parent_codes" not in table:
        return {}
    listed = table.dropna()
    return dict(zip(listed["code"], map(list, listed["parent_codes"]), strict=True))


def _first_labels(files: Sequence[Path]) -> pd.DataFrame:
    """One prediction a patient, so that nobody is on both sides of a split."""
    table = pd.concat([_read(path, ["subject_id", "prediction_time"], LABELS) for path in files])
    values = [name for name in LABELS if name in table and table[name].notna().any()][:1]
    first = table.sort_values(["prediction_time", *values]).drop_duplicates("subject_id")
    columns = {"index": _days(first["prediction_time"])}
    for name in values:
        label = first[name].astype("str" if name == "categorical_value" else float)
        columns["label"] = label.array
    return pd.DataFrame(columns, pd.Index(first["subject_id"].astype("str")))


def _days(times: pd.Series) -> Floats:
    moments = pd.to_datetime(times, utc=True, cache=False).dt.tz_localize(None)
    return ((moments - pd.Timestamp("1970-01-01")) / pd.Timedelta(1, "D")).to_numpy(float)


def _read(path: Path, columns: Sequence[str], may_lack: Sequence[str] = ()) -> pd.DataFrame:
    try:
        schema = pq.read_schema(path)
        for name in columns:
            _require_column(path, schema, name)
        read = [*columns, *(name for name in may_lack if name in schema.names)]
        table = pq.read_table(path, columns=read, partitioning=None)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read as Parquet ({error}). Export it again.") from None
    for name in set(columns) - {"time"}:
        if table[name].null_count:
            raise InputError(f"{path} has rows with no {name!r}, which MEDS forbids. Remove them.")
    frame = table.to_pandas(ignore_metadata=True)
    return frame.astype({"code": "str"}).astype({"code": "category"}) if "code" in frame else frame


def _require_column(path: Path, schema: pa.Schema, name: str) -> None:
    if name not in schema.names:
        raise InputError(f"{path} has no column {name!r}, which MEDS needs. Check `path`.")
    kind = schema.field(name).type
    is_time = pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_null(kind)
    if (name.endswith("time") and not is_time) or pa.types.is_floating(kind):
        raise InputError(
            f"{path}: the column {name!r} is of the type {kind}. MEDS has whole numbers for "
            "subjects, timestamps for times and text for codes. Export it again."
        )
