"""The individuals of a cohort: one or several tables, joined by id."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import pandas as pd

from cohortgraph.data.ids import refuse_near_matches
from cohortgraph.data.reading.cells import Table
from cohortgraph.data.reading.text import canonical, is_in
from cohortgraph.errors import InputError, suggestion


@dataclass(frozen=True)
class Sheet:
    """One table of individuals, with each row's id and the reason of each row that is left out."""

    table: Table
    id_column: str
    failures: pd.Series
    why_missing: Mapping[str, str] = field(default_factory=dict)  # of the columns that say it
    lists_everyone: bool = True  # who may take part, if it has failures
    order: Sequence[str] | None = None  # of ids that are only row numbers

    @cached_property
    def row_ids(self) -> pd.Series:
        return self.table.text(self.id_column)

    @cached_property
    def exclusions(self) -> pd.Series:
        """By id, the reason of those who have no row left."""
        ids = self.row_ids.dropna()
        staying = ids[~ids.index.isin(self.failures.index)].unique()
        gone = ids[~is_in(ids, staying)].drop_duplicates()
        return self.failures.reindex(gone.index).set_axis(gone.to_numpy())

    def respelt(self, column: str) -> Self:
        table = self.table.respelt([column])
        return replace(
            self, table=table, id_column=table.names[self.table.names.index(self.id_column)]
        )

    def by_id(self, ids: pd.Index, read: Callable[[Table], pd.Series]) -> pd.Series:
        """One value an id. Repeated rows collapse where they agree."""
        stays = ~self.row_ids.index.isin(self.failures.index)
        used = is_in(self.row_ids, ids) & (stays | is_in(self.row_ids, self.exclusions.index))
        values = read(self.table.rows(used)).dropna()
        pairs = pd.DataFrame({"id": self.row_ids[values.index], "value": values}).drop_duplicates()
        repeated = pairs["id"].duplicated()
        if (conflicts := pairs["id"][repeated & ~is_in(pairs["id"], self.exclusions.index)]).size:
            rows = pairs[pairs["id"] == conflicts.iloc[0]]
            (first, second), (one, other) = rows.index[:2], rows["value"].iloc[:2]
            raise InputError(
                f"{self.table.source}: the id {conflicts.iloc[0]!r} has {values.name} {one} on "
                f"line {first} and {other} on line {second}. Keep one value an individual, "
                "by mending the file or with `where`. If that is no one's id, give the table "
                f"`missing: [{conflicts.iloc[0]}]`."
            )
        return pairs[~repeated].set_index("id")["value"].reindex(ids).rename(values.name)


@dataclass(frozen=True)
class Roster:
    sheets: Sequence[Sheet]
    ids: pd.Index  # sorted or in a sheet's `order`, so that the order of rows changes nothing
    asked: dict[str, str] = field(default_factory=dict, compare=False)  # columns, by folded name

    @classmethod
    def of(cls, sheets: Sequence[Sheet]) -> Self:
        found = [set(sheet.row_ids.dropna().unique()) for sheet in sheets]
        for sheet, ids in zip(sheets, found, strict=True):
            refuse_near_matches(found[0], ids, sheets[0].table.source, sheet.table.source)
        order = sorted(set().union(*found)) if sheets[0].order is None else sheets[0].order
        return cls(sheets, pd.Index(order, dtype="str", name="id"))

    @classmethod
    def of_frame(cls, source: str, frame: pd.DataFrame) -> Self:
        """From a table that comes from no file of the user's, with a column `id`."""
        table = Table(source, frame.astype(str).astype(object))
        return cls.of([Sheet(table, "id", pd.Series(dtype="str"))])

    def as_listed(self) -> Self:
        """For results: row numbers come as in their file."""
        if self.sheets[0].order is None:
            return self
        return replace(self, ids=self.ids[self.ids.astype(int).argsort()])

    def only(self, ids: Collection[str]) -> Self:
        return replace(self, ids=self.ids[is_in(self.ids, ids)])

    @cached_property
    def exclusions(self) -> pd.Series:
        """By id, why a table's `where` left someone out."""
        reasons = [sheet.exclusions for sheet in self.sheets]
        for sheet in self.sheets:
            if sheet.failures.size and sheet.lists_everyone:  # no row here, no pass
                absent = self.ids.difference(pd.Index(sheet.row_ids.dropna().unique()))
                reasons.append(pd.Series("has no row in a table with conditions", absent))
        every = pd.concat(reasons).astype("str")
        return every[~every.index.duplicated() & is_in(every.index, self.ids)]

    def why_missing(self, column: str) -> str:
        known = (each.why_missing[column] for each in self.sheets if column in each.why_missing)
        return next(known, f"{column} is missing")

    def has(self, column: str) -> bool:
        return bool(self._holders(column))

    def rows_without_id(self) -> list[tuple[str, int]]:
        return [
            (sheet.table.source, line)
            for sheet in self.sheets
            for line in sheet.row_ids.index[sheet.row_ids.isna()]
        ]

    def text(self, column: str) -> pd.Series:
        return self._joined(column, lambda table: table.text(column))

    def numbers(self, column: str, strict: bool = True) -> pd.Series:
        return self._joined(
            column, lambda table: table.measured(column) if strict else table.numbers(column, False)
        )

    def categories(self, column: str) -> pd.Series:
        """Labels, with one spelling for those that differ only in case or trailing zeros."""
        labels = self.text(column)
        distinct = sorted(labels.dropna().unique())
        spelling = {canonical(label): label for label in reversed(distinct)}
        return labels.map({label: spelling[canonical(label)] for label in distinct}).astype("str")

    def groups(self, column: str) -> pd.Series:
        """Categories, under the labels that their file has for them, if each has its own."""
        codes, table = self.categories(column), self._holders(column)[0].table
        declared = {name.casefold(): each for name, each in table.spelling.meanings.items()}
        labels = declared.get(column.casefold(), {})
        named = codes.map(canonical, "ignore").map({canonical(str(k)): labels[k] for k in labels})
        return named.astype("str") if named.nunique() == codes.nunique() else codes

    def typed(self, column: str) -> pd.Series:
        """Numbers if most of the column's values start like one, else categories."""
        numeric = self.text(column).dropna().str.fullmatch(r"[<>~(+\-−]?\s*[\d.,][\d.,eE+\- %)]*")
        return self.numbers(column) if numeric.mean() > 0.5 else self.categories(column)

    def _holders(self, column: str) -> list[Sheet]:
        exact = [sheet for sheet in self.sheets if column in sheet.table.names]
        respelt = (sheet.respelt(column) for sheet in self.sheets)
        return exact or [sheet for sheet in respelt if column in sheet.table.names]

    def _joined(self, column: str, read: Callable[[Table], pd.Series]) -> pd.Series:
        holders = self._holders(column)
        if not holders:
            names = [name for sheet in self.sheets for name in sheet.table.names if name]
            sources = " or ".join(sheet.table.source for sheet in self.sheets)
            hint = f"Write several as [{column}]." if ", " in column else suggestion(column, names)
            raise InputError(f"There is no column {column!r} in {sources}. {hint}")
        # Under two spellings, an outcome could pass for a covariate.
        other = self.asked.setdefault(column.casefold(), column)
        present = {name for sheet in self.sheets for name in sheet.table.names}
        if other != column and not {other, column} <= present:
            raise InputError(
                f"The study calls one column {other!r} and {column!r}. Use one spelling."
            )
        values = holders[0].by_id(self.ids, read)
        for sheet in holders[1:]:
            more = sheet.by_id(self.ids, read)
            for person in self.ids[values.notna() & more.notna() & (values != more)][:1]:
                raise InputError(
                    f"{sheet.table.source} gives {column} {more[person]} for {person!r}, and an "
                    f"earlier table {values[person]}. Mend one, or leave it out with `columns`."
                )
            values = values.fillna(more)
        return values
