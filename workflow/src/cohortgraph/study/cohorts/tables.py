"""The settings that every table takes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo

from cohortgraph.errors import InputError
from cohortgraph.study.base import InputPath, Settings, Several, Text, fault, shorthand
from cohortgraph.study.cohorts.derivation import Derivation

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.data import conditions
    from cohortgraph.data.ids import IdMapping
    from cohortgraph.data.reading.tables import Spelling, Table
    from cohortgraph.data.roster import Sheet


class Condition(Settings):
    """What one column must hold. A bare value or list is short for `values`."""

    values: Several[Text] | None = Field(None, description="Keep these values.")
    other_than: Several[Text] | None = Field(None, description="Keep all values but these.")
    min: float | None = Field(None, description="The lowest value kept.")
    max: float | None = Field(None, description="The highest value kept.")


def _condition(given: Any) -> Any:
    return given if isinstance(given, dict | Condition) else {"values": given}


Where = dict[Text, Annotated[Condition, shorthand(_condition)]]


def build_conditions(where: Where) -> dict[str, conditions.Condition]:
    from cohortgraph.data import conditions

    return {column: conditions.Condition(**dict(where[column])) for column in sorted(where)}


Repeated = Annotated[
    Literal["refuse", "first", "mean"],
    Field(description="What becomes of rows that stand for the same measurement and disagree."),
]


def _by_column(given: Any) -> Any:
    return given if isinstance(given, dict) else {"*": given}


class Ids(Settings):
    """How a file's ids become those of the other files. The steps apply in this order."""

    only: Text | None = Field(
        None, description="Keep the ids that fit this pattern, such as 'TCGA-*-*-01*'."
    )
    remove_prefix: Text = Field("", description="Taken off where it is there, such as sub- or X.")
    parts: int | None = Field(
        None, ge=1, description="Keep so many parts between -, _, . or spaces: 3 for TCGA."
    )
    replace: dict[Text, Text] = Field({}, description="Old and new text, as in {'.': '-'}.")
    digits: int | None = Field(
        None,
        ge=1,
        le=100,
        description="Pad the last number with zeros to this width; 1 drops its zeros.",
    )
    case: Literal["upper", "lower"] | None = Field(None, description="The case of letters.")
    add_prefix: Text = Field("", description="Put in front where it is not there.")
    several: Literal["refuse", "first"] = Field(
        "refuse", description="If several ids become one: `first` takes the first by alphabet."
    )

    def build(self) -> IdMapping:
        from cohortgraph.data.ids import IdMapping

        return IdMapping(**dict(self))


class NamesFile(Settings):
    path: InputPath
    column: Text | None = None


def _listed(given: Any, info: ValidationInfo) -> Any:
    """Read the names now, so that a job's key holds them and not a path."""
    if not isinstance(given, dict):
        return given
    from cohortgraph.data.node_lists import read_labels

    source = NamesFile.model_validate(given, context=info.context)
    try:
        return read_labels(source.path, source.column)
    except InputError as error:
        raise fault(str(error)) from None


Format = Literal["text", "excel", "parquet", "spss", "stata", "sas", "r", "numpy", "matlab"]


class TableFile(Settings):
    path: InputPath = Field(description="The file, relative to the study file.")
    id: Text | None = Field(None, description="The column that holds the individuals' ids.")
    ids: Ids = Field(default_factory=Ids, description="Respell the ids to match the other files'.")
    columns: Several[Text] | None = Field(
        None,
        min_length=1,
        description="Keep only these columns, after `derive` and `where`: names or patterns.",
    )
    ignore: Several[Text] = Field([], description="Columns to leave out: names or patterns.")
    names: Annotated[Several[Text] | None, BeforeValidator(_listed, json_schema_input_type=Any)] = (
        Field(
            None,
            min_length=1,
            description="The column names of a file that has no header; or the "
            "`path` and `column` of a file that lists them.",
        )
    )
    missing: Annotated[dict[Text, Several[Text]], shorthand(_by_column)] = Field(
        {},
        description="Codes for a missing value, beside blank, NA, n/a, NaN, NULL and a dot: "
        "a list, or a list for each column.",
    )
    not_missing: Several[float] = Field(
        [], description="Real values that would be taken for an undeclared code, such as 99."
    )
    answers: dict[Text, float] = Field(
        {}, description="The number for each answer in words, as in {never: 0, often: 2}."
    )
    value_labels: Several[Text] = Field(
        [], description="Columns of an SPSS or Stata file to read as labels, not as codes."
    )
    where: Where = Field({}, description="Keep the rows that meet a condition on each column.")
    derive: dict[Text, Derivation] = Field({}, description="New columns, made in this order.")
    separator: str | None = Field(
        None, min_length=1, max_length=1, description="What separates the cells, if it is misread."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, for numbers such as 1,234 that leave it open."
    )
    format: Format | None = Field(None, description="The file's format, if its suffix misleads.")
    sheet: Text | None = Field(None, description="The sheet of a workbook that has several.")
    object: Text | None = Field(
        None, description="The table or matrix in an R, MATLAB or .npz file that has several."
    )
    skip: int | None = Field(
        None, ge=0, description="The number of lines above the header, if it is misjudged."
    )
    header_rows: int | None = Field(
        None, ge=1, description="The rows that the header takes. The first holds the names."
    )

    @property
    def sources(self) -> list[Path]:
        """The files that it reads, if `path` is a single one."""
        return [self.path]

    def identity(self) -> list[Any]:
        """What decides the content, so that a file may move without anything being redone."""
        return [self.model_dump(mode="json", exclude={"path"}), list(self.derive)]

    def spelling(self) -> Spelling:
        from cohortgraph.data.reading.tables import Spelling

        same = {each.name for each in fields(Spelling)}
        return Spelling(**self.model_dump(include=same), expected=self.named_columns())

    def named_columns(self) -> list[str]:
        sources = [name for derivation in self.derive.values() for name in derivation.sources]
        named = [*(self.columns or []), *self.ignore, *self.where, *sources]
        return [name for name in named if name not in self.derive]

    @property
    def id_column(self) -> str:
        from cohortgraph.data.reading.tables import ROW

        return ROW if self.id is None else self.id

    def table(self, labels: Collection[str] | None = None) -> Table:
        """The whole file, with its ids mapped. Without an `id`, its rows are numbered from 1."""
        import pandas as pd

        from cohortgraph.data.reading.tables import read_table
        from cohortgraph.data.reading.text import numbered

        table = read_table(self.path, self.id, self.spelling(), labels)
        if self.id is None:
            rows = pd.Series(numbered(len(table.cells)), table.cells.index)
            return table.with_column(self.id_column, rows)
        return table.with_ids(self.id, self.ids.build())

    def refine(self, table: Table, always: Sequence[str]) -> tuple[Table, pd.Series]:
        """The table after `derive` and `columns`, and the reason of each row that fails `where`."""
        return self.narrowed(self.with_derived(table), always)

    def with_derived(self, table: Table) -> Table:
        for name, derivation in self.derive.items():
            table = table.with_column(name, derivation.apply(table))
        return table

    def narrowed(
        self, table: Table, always: Sequence[str], must_occur: bool = True
    ) -> tuple[Table, pd.Series]:
        from cohortgraph.data.conditions import failures

        failed = failures(table, build_conditions(self.where), must_occur)
        for column, condition in self.where.items():
            if must_occur and (condition.min is None) != (condition.max is None):
                table.without(failed.index).measured(column)  # -999 is below any `max`
        chosen = table.fitting(self.columns or [])
        ignored = set(table.fitting(self.ignore))
        table = table.but(sorted(ignored)) if ignored else table
        chosen = [column for column in chosen if column not in ignored]
        return table.only([*always, *chosen]) if self.columns else table, failed


class IndividualsTable(TableFile):
    """A table with a row an individual. Repeated rows collapse where they agree."""

    id: Text | None = Field(
        None, description="The column of ids. If no other file is joined, rows can do without."
    )

    def read(self) -> Sheet:
        from cohortgraph.data.roster import Sheet

        whole = self.table()
        order = whole.by_content(self.id_column).tolist() if self.id is None else None
        table, failed = self.refine(whole, [self.id_column])
        return Sheet(table, self.id_column, failed, order=order)
