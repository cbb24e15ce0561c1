"""A table as its file holds it: text cells that become labels or numbers on request."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import translate
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.ids import IdMapping
from cohortgraph.data.reading import text
from cohortgraph.data.reading.coded import Coded
from cohortgraph.data.reading.spelling import Spelling, as_expected
from cohortgraph.data.reading.suspects import refuse_likely_codes
from cohortgraph.errors import InputError, suggestion


@dataclass(frozen=True)
class Table:
    source: str  # names the table in messages
    cells: pd.DataFrame  # raw text, or numbers that are already read; indexed by line number
    spelling: Spelling = field(default_factory=Spelling)
    derived: frozenset[str] = frozenset()
    bookkeeping: frozenset[str] = frozenset()  # no variables, unless the study lists them

    @property
    def names(self) -> list[str]:
        return self.cells.columns.tolist()

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self.names)

    @cached_property
    def _coded(self) -> dict[str, Coded]:
        return {}

    def in_words(self) -> str:
        rows, columns = self.cells.shape
        return f"{self.source}: {rows} rows, {columns} columns; {self.spelling.in_words()}"

    def require(self, columns: Sequence[str]) -> None:
        counts = self._counts if len(columns) else Counter()
        for column in columns:
            if column not in counts:
                raise InputError(
                    f"{self.source} has no column {column!r}. {suggestion(column, counts)}"
                )
            if counts[column] > 1:
                raise InputError(
                    f"{self.source} has {counts[column]} columns named {column!r}. Rename one."
                )

    def respelt(self, expected: Sequence[str]) -> Self:
        """With the study's names for columns that the file writes in another case."""
        if not expected or (names := as_expected(self.names, expected)) == self.names:
            return self
        missing = dict(
            zip(
                as_expected(list(self.spelling.missing), expected),
                self.spelling.missing.values(),
                strict=True,
            )
        )
        cells = self.cells.set_axis(pd.Index(names, object), axis="columns")
        return replace(self, cells=cells, spelling=replace(self.spelling, missing=missing))

    def fitting(self, patterns: Sequence[str], may_lack: bool = False) -> list[str]:
        """The columns that fit some names or patterns. `may_lack`: one with a * may fit none."""
        names: list[str] = []
        for pattern in patterns:
            if pattern in self.cells:
                names.append(pattern)
                continue
            fits = list(filter(re.compile(translate(pattern)).match, self.names))
            if not fits and not (may_lack and "*" in pattern):
                self.require([pattern])
            names += filter(None, fits)
        return list(dict.fromkeys(names))

    def fingerprint(self) -> list[str]:
        """Tells contents apart, wherever in the file the rows are."""
        rows = pd.util.hash_pandas_object(self.cells, index=False).to_numpy()
        return [*self.names, hashlib.sha256(rows.tobytes()).hexdigest()]

    def by_content(self, column: str) -> pd.Series:
        """One column, in an order that only the others' values decide, however they are written.

        It follows a hash, since ties that are broken by position must not favour an outcome.
        """
        skipped = {column, "", *self.bookkeeping}
        names = [name for name, count in self._counts.items() if count == 1 and name not in skipped]
        if not names:
            return self.text(column)
        numbers = self.matrix(names := sorted(names, key=str.casefold), strict=False)
        keys = pd.DataFrame(np.nan_to_num(numbers, nan=np.inf))
        for place in np.flatnonzero(np.isnan(numbers).all(axis=0)):
            keys[place] = self.text(names[place]).map(text.canonical, "ignore").array
        hashes = pd.util.hash_pandas_object(keys, index=False).to_numpy()
        return self.text(column).iloc[np.argsort(hashes, kind="stable")]

    def rows(self, keep: pd.Series | Array) -> Self:
        return replace(self, cells=self.cells[keep])

    def without(self, lines: pd.Index) -> Self:
        return replace(self, cells=self.cells.drop(lines)) if len(lines) else self

    def blank(self, lines: pd.Index) -> Self:
        cells = self.cells.copy()
        cells.loc[lines] = np.nan
        return replace(self, cells=cells)

    def split_by(self, column: str) -> dict[str, Self]:
        """A table of the other columns for each value of this one."""
        groups = self.cells.drop(columns=[column, ""], errors="ignore").groupby(self.text(column))
        return {str(value): replace(self, cells=cells) for value, cells in groups}

    def only(self, columns: Sequence[str]) -> Self:
        self.require(columns)
        return replace(self, cells=self.cells[list(dict.fromkeys(columns))])

    def but(self, columns: Sequence[str]) -> Self:
        self.require([column for column in columns if column not in self.names])
        return replace(self, cells=self.cells.drop(columns=list(columns)))

    def with_column(self, name: str, values: pd.Series) -> Self:
        cells = self.cells.copy(deep=False)
        cells[name] = values.astype("str").astype(object)
        return replace(self, cells=cells, derived=self.derived | {name})

    def with_ids(self, column: str, mapping: IdMapping) -> Self:
        """With the ids respelt, and without the rows of those that the mapping leaves out."""
        if mapping == IdMapping():
            return self
        ids = self.text(column)
        new = ids.map(mapping.of(ids.dropna().unique(), self.source))
        return self.with_column(column, new).rows(new.notna() | ids.isna())

    def text(self, column: str) -> pd.Series:
        """A column's labels, by line number. Missing values are NaN."""
        self.require([column])
        return pd.Series(self._tidy(self.cells[column], column), self.cells.index, name=column)

    def coded(self, column: str) -> Coded:
        """Its `text`, with the labels in the order in which they first occur."""
        if column not in self._coded:
            self.require([column])
            raw = Coded(*pd.factorize(self.cells[column]))
            tidy = pd.Index(self._tidy(raw.labels, column))
            is_tidy = tidy.dtype == raw.labels.dtype and tidy.equals(raw.labels)
            self._coded[column] = raw if is_tidy else raw.relabelled(tidy)
        return self._coded[column]

    def _tidy(self, cells: pd.Series | pd.Index, column: str) -> Any:
        labels, codes = pd.array(text.tidy_cells(cells), dtype="str"), self._missing_codes(column)
        if codes:
            labels[text.is_among(pd.Series(labels), codes).to_numpy()] = np.nan
        return labels

    def numbers(self, column: str, strict: bool = True) -> pd.Series:
        """A column's numbers, by line number. Other text is an error, or NaN if not `strict`."""
        return pd.Series(self.matrix([column], strict)[:, 0], self.cells.index, name=column)

    def measured(self, column: str) -> pd.Series:
        """A column's numbers, among which none may look like an undeclared missing code."""
        self.refuse_codes([column])
        return self.numbers(column)

    def refuse_codes(self, columns: Sequence[str]) -> None:
        values = self.matrix(columns, strict=False)
        refuse_likely_codes(self.source, values, columns, self.spelling.not_missing)

    def matrix(self, columns: Sequence[str], strict: bool = True) -> Floats:
        """Several columns as numbers, rows by columns."""
        self.require(columns)
        chosen = self.cells if columns == self.names else self.cells[list(columns)]
        raw, derived = chosen.to_numpy(), self.derived.intersection(columns)
        if 0 < len(derived) < len(columns) or (raw.dtype == object and chosen.dtypes.nunique() > 1):
            return np.hstack([self.matrix([column], strict) for column in columns])
        if raw.dtype.kind in "fi":
            unread = np.isinf(raw)
            values = raw.astype(float, copy=bool(self.spelling.missing) or unread.any())
            if not strict and unread.any():
                values[unread] = np.nan
        else:
            cells = text.tidy_cells(raw)
            mark = self.spelling.decimal or text.decimal_mark(cells, self.spelling.separator or "")
            mark = (text.decimal_mark(cells, "") or mark) if derived else mark  # ours have points
            values = text.to_numbers(cells, mark).reshape(raw.shape)
            unread = np.isnan(values) & np.array(cells.is_valid()).reshape(raw.shape)
            if self.spelling.answers:
                answers = {
                    text.canonical(word): code for word, code in self.spelling.answers.items()
                }
                words = pd.Series(raw[unread], dtype="str")
                codes = {word: answers.get(text.canonical(word)) for word in words.unique()}
                values[unread] = words.map(codes).astype(float)
                unread &= np.isnan(values)
        for place, column in enumerate(columns if self.spelling.missing else []):
            if marks := self._missing_codes(column):
                numeric = [float(code) for code in marks if re.match(text.NUMBER, code)]
                values[np.isin(values[:, place], numeric), place] = np.nan
                if unread[:, place].any():
                    unread[:, place] &= self.text(column).notna().to_numpy()
        if strict and unread.any():
            row, place = np.argwhere(unread)[0]
            raise self._not_a_number(self.cells.index[row], columns[place], str(raw[row, place]))
        return values

    def moments(self, column: str, date_format: str | None = None, unit: str = "h") -> pd.Series:
        """A column of numbers, or of dates or times of day, counted in hours or another `unit`."""
        self.require([column])
        if self.cells[column].dtype.kind == "f":
            return self.numbers(column)
        labels = self.text(column)
        if not labels.str.contains(r"\d[-/:]\d|\d\.\d+\.|[a-zA-Z]{3}").any():
            return self.numbers(column)
        if labels.dropna().str.fullmatch(r"\d\d?:\d\d(:\d\d(\.\d+)?)?").all():
            labels, date_format = "1970-01-01 " + labels, None
        dates = pd.to_datetime(labels, format=date_format or "ISO8601", utc=True, errors="coerce")
        for line, label in labels[dates.isna()].dropna().items():
            raise InputError(
                f"{self.source}, line {line}, column {column!r}: {label!r} is no number, nor a "
                f"date like {date_format or '2020-03-16 12:00'}. Correct it, or set `date_format`, "
                "as in '%d/%m/%Y %H:%M'."
            )
        return (dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(1, unit)

    def _missing_codes(self, column: str) -> list[str]:
        return [*self.spelling.missing.get("*", ()), *self.spelling.missing.get(column, ())]

    def _not_a_number(self, line: int, column: str, cell: str) -> InputError:
        place = f"{self.source}, line {line}, column {column!r}"
        if re.fullmatch(r"[+-]?\d[\d.,]*", cell.strip()):
            return InputError(
                f"{place}: it is unclear which mark is the decimal one in {cell!r}. Write the "
                "numbers in one style, without thousands separators, and set `decimal`."
            )
        return InputError(
            f"{place}: {cell!r} is not a number. Correct it, or list it under `missing` if it "
            "marks a missing value. Answers in words get their numbers under `answers`, and a "
            "column that is not data goes under `ignore`."
        )
