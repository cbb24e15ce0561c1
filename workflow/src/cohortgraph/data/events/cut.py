"""Records once they are cut at the index: what features see, and apart from it all the rest."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from cohortgraph.data.events.histories import Histories
from cohortgraph.data.files import replacing
from cohortgraph.data.reading.cells import Table
from cohortgraph.data.reading.spelling import Spelling
from cohortgraph.data.reading.suspects import CODES
from cohortgraph.data.reading.text import is_in
from cohortgraph.data.roster import Sheet

NO_INDEX, NO_VISIT = "has no index visit or date", "has no visit by the index"


@dataclass(frozen=True, eq=False)
class Cut:
    history: Histories  # of all who are not excluded
    later: Histories  # within the horizon, of those who have any such event
    columns: pd.DataFrame  # a row a patient: id, covariates at the index, outcomes
    codes: pd.DataFrame  # as they were read and rolled up
    exclusions: pd.Series = field(default_factory=lambda: pd.Series(dtype="str"))  # by id
    why_missing: Mapping[str, str] = field(default_factory=dict)  # by column
    at_index: Table | None = None  # rows of the index visits, with the ids in the column ""
    index: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))  # by id
    clock: tuple[bool, bool] = (True, True)  # of the index: whether in days, and on the calendar

    def cut_later_than(self, other: "Cut") -> int:
        """How many patients have a later index here, if the two can be compared."""
        own, theirs = self.index.align(other.index, join="inner")
        return int((own > theirs).sum()) if self.clock == other.clock else 0

    def without_unseen(self) -> "Cut":
        """As if those whose records start after the index had none, since that is all that was
        known then. Excluding them from a wider cohort would select it by its future."""
        unseen = self.exclusions.index[self.exclusions.isin([NO_INDEX, NO_VISIT])]
        rows = self.at_index and self.at_index.rows(~is_in(self.at_index.text(""), unseen))
        columns = self.columns[~is_in(self.columns["id"], unseen)]
        return replace(self, columns=columns, at_index=rows)

    def sheets(self, source: str, among: pd.Index | None = None) -> list[Sheet]:
        """Its part of the table of individuals. A column of the file replaces a computed one."""
        given = self.at_index.names if self.at_index else []
        cells = self.columns.drop(columns=[name for name in given if name != "id"], errors="ignore")
        cells = cells if among is None else cells[is_in(cells["id"], among)]
        reasons = self.exclusions.reindex(cells["id"]).set_axis(cells.index).dropna()
        computed = Table(source, cells, Spelling(not_missing=list(CODES)))
        sheets = [Sheet(computed, "id", reasons, self.why_missing, lists_everyone=False)]
        if rows := self.at_index:
            rows = rows if among is None else rows.rows(is_in(rows.text(""), among))
            sheets.append(Sheet(rows, "", reasons[:0]))
        return sheets

    def keep(self, path: Path) -> None:
        """Only the same code reads it again, since the file's name covers the code."""
        with replacing(path) as new, new.open("wb") as file:
            pickle.dump(self, file, pickle.HIGHEST_PROTOCOL)

    @staticmethod
    def kept(path: Path) -> "Cut":
        with path.open("rb") as file:
            return pickle.load(file)
