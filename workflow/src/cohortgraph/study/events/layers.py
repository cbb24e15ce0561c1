"""Layers of coded events from files: plain tables, and the databases with a known schema."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.data.events.folders import SCHEMAS, find_shards, find_tables
from cohortgraph.errors import InputError
from cohortgraph.study.base import InputPath, Several, Text, fault
from cohortgraph.study.cohorts.tables import Format, IndividualsTable, TableFile
from cohortgraph.study.events.base import Events
from cohortgraph.study.events.window import Windowed, is_number

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.data.events.cut import Cut
    from cohortgraph.data.events.log import EventLog
    from cohortgraph.data.reading.spelling import Spelling

DAYS_IN = {"minutes": 1 / 1440, "hours": 1 / 24, "days": 1, "weeks": 7, "years": 365.25}
AtIndex = Annotated[
    Several[Text],
    Field(description="Columns of the index visit's row that join the table of individuals."),
]


class Dates(IndividualsTable):
    """A table with a row a patient, and dates on the same clock as the events."""

    id: Text = Field(description="The column of ids.")
    index: Text | None = Field(None, description="The column of each patient's own index date.")
    birth: Text | None = Field(None, description="That of births, for the age at the index.")
    death: Text | None = Field(None, description="That of deaths.")
    end: Text | None = Field(None, description="That of the end of follow-up or enrolment.")
    date_format: Text | None = Field(None, description="As in '%d/%m/%Y', unless it is ISO.")

    def of(self, log: EventLog) -> pd.DataFrame:
        import pandas as pd

        from cohortgraph.data.events.log import DATES, days, has_own_clock
        from cohortgraph.data.ids import require_joinable

        sheet, patients = self.read(), log.patients.index
        require_joinable(set(sheet.row_ids.dropna().unique()), set(patients))

        def dates(column: str) -> pd.Series:
            if sheet.table.text(column).count():
                _require_same_clock(log, not has_own_clock(sheet.table, column), repr(column))
            return sheet.by_id(
                patients.difference(sheet.exclusions.index),
                lambda rows: pd.Series(
                    days(rows, column, self.date_format), rows.cells.index, name=column
                ),
            )

        return pd.DataFrame({name: dates(c) for name in DATES if (c := getattr(self, name))})


def _require_same_clock(log: EventLog, is_date: bool, what: str) -> None:
    if is_date != log.on_calendar:
        kinds = ("numbers", "dates")
        raise InputError(
            f"The times of the events are {kinds[log.on_calendar]}, but those of {what} are "
            f"{kinds[is_date]}. Write both as dates, or both as days from one origin."
        )


class EventFiles(Events, Windowed):
    kind: Literal["events"]
    path: InputPath
    dates: Dates | None = Field(None, description="Each patient's own dates, from another table.")

    @model_validator(mode="after")
    def _has_one_index(self) -> Self:
        if self.index and self.lists_index:
            raise fault(
                "A file lists each patient's index already. Remove one of the two.", "index"
            )
        return self

    @property
    def lists_index(self) -> bool:
        return bool(self.dates and self.dates.index)

    @property
    def sets_the_index(self) -> bool:
        return bool(self.outcomes) or self.lists_index

    @property
    def sources(self) -> list[Path]:
        return [*self._files(), *([self.dates.path] if self.dates else [])]

    def identity(self) -> list[Any]:
        own = self.model_dump(mode="json", exclude={"path", "dates", "labels"})
        return [own, self.lists_index, self.dates and self.dates.identity()]

    def preparation(self) -> dict[str, Any]:
        return {"roll_up": self.roll_up, "look_back": self.look_back and self.look_back.describe()}

    def describe(self) -> str:
        return f"{self._source_in_words()} {self.window_in_words()}"

    def _read_and_cut(self) -> Cut:
        log = self._log()
        if log.events.empty:
            raise InputError(f"{self.path} holds no code. Check the file and the layer's settings.")
        if self.index and self.index.date:
            _require_same_clock(log, not is_number(self.index.date), "the index")
        log = log.with_dates(self.dates.of(log)) if self.dates else log
        return self.window().cut(log)

    def _files(self) -> list[Path]:
        raise NotImplementedError

    def _log(self) -> EventLog:
        raise NotImplementedError

    def _source_in_words(self) -> str:
        raise NotImplementedError


class EventTable(EventFiles, TableFile):
    """Coded events in one table: `long`, with a row a code, or `wide`, with a row a stay or claim
    and its codes side by side."""

    path: InputPath = Field(description="The file, relative to the study file.")
    format: Literal["long", "wide"] = Field(description="The layout.")  # type: ignore[assignment]
    file_format: Format | None = Field(None, description="The file's, if its suffix misleads.")
    id: Text | None = Field(
        None, description="The column of patients' ids. Without it, each row is a patient."
    )
    codes: Several[Text] | dict[Text, Several[Text]] = Field(
        ["code"],
        min_length=1,
        description="The columns of codes, as names or patterns; or a list for each system.",
    )
    system: Text = Field(
        "icd",
        description="The coding system: icd9, icd10, icd (either, told apart by the code), or any "
        "other name, whose codes are taken as they are.",
    )
    system_column: Text | None = Field(None, description="A column that names each row's system.")
    time: Text | None = Field(
        None, description="The column of dates on which the codes became known, as at discharge."
    )
    visit: Text | None = Field(
        None, description="The column of visits. Without `time`, numbers that give their order."
    )
    date_format: Text | None = Field(None, description="As in '%d/%m/%Y', unless it is ISO.")
    time_unit: Literal["minutes", "hours", "days", "weeks", "years"] = Field(
        "days", description="If the times are numbers."
    )
    dots: bool = Field(
        False, description="ICD-9 codes have dots, even if none is seen, so that 38 means 038."
    )
    malformed: Literal["refuse", "keep"] = Field(
        "refuse", description="What becomes of values that cannot be codes of their ICD revision."
    )
    at_index: AtIndex = []

    @model_validator(mode="after")
    def _can_be_placed(self) -> Self:
        if not self.time and (self.counts_days or self.dates):
            raise fault("Days and dates need the column of dates. Name it under `time`.")
        if self.id is None and (self.format == "long" or self.time or self.visit):
            raise fault("Name the column of the patients' ids under `id`.")
        if self.time_unit != "days" and (self.dates or (self.index and self.index.date)):
            raise fault("`dates` and an index date need times in days or as dates.", "time_unit")
        if self.columns:
            raise fault("Name the columns under `codes` and `at_index`.", "columns")
        return self

    @property
    def by_system(self) -> dict[str, list[str]]:
        return self.codes if isinstance(self.codes, dict) else {self.system: self.codes}

    def identity(self) -> list[Any]:
        return [*super().identity(), list(self.derive)]

    def spelling(self) -> Spelling:
        return replace(super().spelling(), format=self.file_format)

    def named_columns(self) -> list[str]:
        own = [self.time, self.visit, self.system_column, *self.at_index]
        codes = [name for names in self.by_system.values() for name in names]
        named = [name for name in [*own, *codes] if name and name not in self.derive]
        return [*super().named_columns(), *named]

    def _files(self) -> list[Path]:
        return [self.path]

    def _log(self) -> EventLog:
        from cohortgraph.data.events.codes import Coding
        from cohortgraph.data.events.plain import Layout, read_plain

        table, failed = self.refine(self.table(), [])
        codings = {
            column: Coding(system, self.system_column, self.dots, self.malformed == "keep")
            for system, names in self.by_system.items()
            for column in table.fitting(names)
        }
        unit = DAYS_IN[self.time_unit]
        layout = Layout(
            self.id_column, codings, self.time, self.visit, self.date_format, unit, self.at_index
        )
        return read_plain(table.without(failed.index), layout)

    def _source_in_words(self) -> str:
        order = "" if self.time or not self.visit else f", with visits in the order of {self.visit}"
        return f"Coded events were read from a {self.format} table{order}."


class EventDatabase(EventFiles):
    """The tables of MIMIC-III, MIMIC-IV, eICU or the OMOP common data model, as distributed."""

    format: Literal["mimic3", "mimic4", "eicu", "omop"] = Field(description="Which one.")
    path: InputPath = Field(description="The folder of the tables.")
    include: Several[Literal["procedures", "drugs"]] = Field(
        [], description="Codes to read beside the diagnoses, for MIMIC and OMOP."
    )
    system: Text | None = Field(
        None,
        description="For OMOP: read the conditions' source values as codes of this system, such "
        "as icd (either revision), in place of the concept ids.",
    )
    at_index: AtIndex = []

    @model_validator(mode="after")
    def _fits_the_format(self) -> Self:
        if self.include and not SCHEMAS[self.format].further:
            raise fault(f"Only diagnoses are read from {self.format}. Remove it.", "include")
        if self.system and self.format != "omop":
            raise fault(f"{self.format} says itself what its codes are. Remove it.", "system")
        return self

    def preparation(self) -> dict[str, Any]:
        return super().preparation() | ({"include": sorted(self.include)} if self.include else {})

    def _files(self) -> list[Path]:
        return list(self._tables().values())

    def _tables(self) -> dict[str, Path]:
        return find_tables(self.path, SCHEMAS[self.format], self.include)

    def _log(self) -> EventLog:
        from cohortgraph.data.events.databases import READERS, Database

        return READERS[self.format](Database(self._tables(), self.at_index, self.system))

    def _source_in_words(self) -> str:
        billed = "and counted from the discharge of their stay."
        return {
            "mimic3": f"Codes were read from MIMIC-III, {billed}",
            "mimic4": f"Codes were read from MIMIC-IV, {billed}",
            "eicu": "Diagnoses were read from eICU, for one hospital stay of each patient, and "
            "timed from its first admission to a unit.",
            "omop": "Codes were read from OMOP tables, and counted from the end of their visit.",
        }[self.format]


class MedsEvents(EventFiles):
    """A data set in the Medical Event Data Standard."""

    format: Literal["meds"] = Field(description="The format.")
    path: InputPath = Field(description="The folder that holds data/ and metadata/.")
    codes: Several[Text] = Field(
        ["*"], min_length=1, description="Patterns of the codes to read, such as 'DIAGNOSIS*'."
    )
    labels: InputPath | None = Field(
        None,
        description="A file or folder of MEDS labels. Each subject's first prediction time is the "
        "index, and its value becomes the column `label`.",
    )

    @property
    def lists_index(self) -> bool:
        return bool(self.labels) or super().lists_index

    def _parts(self) -> tuple[list[Path], Path | None, list[Path]]:
        metadata = self.path / "metadata" / "codes.parquet"
        labels = find_shards(self.labels) if self.labels else []
        return find_shards(self.path / "data"), metadata if metadata.exists() else None, labels

    def _files(self) -> list[Path]:
        shards, metadata, labels = self._parts()
        return [*shards, *filter(None, [metadata]), *labels]

    def _log(self) -> EventLog:
        from cohortgraph.data.events.meds import read_meds

        return read_meds(*self._parts(), self.codes)

    def _source_in_words(self) -> str:
        return "Coded events were read from a data set in the Medical Event Data Standard."


EventLayer = Annotated[EventTable | EventDatabase | MedsEvents, Field(discriminator="format")]
