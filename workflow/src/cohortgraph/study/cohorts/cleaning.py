"""The confounds and the censoring of a time series layer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.errors import InputError
from cohortgraph.study.base import InputPath, Settings, Several, Text, fault, in_words

if TYPE_CHECKING:
    from cohortgraph.data.reading.tables import Table
    from cohortgraph.data.series.cleaning import Rule


class Confounds(Settings):
    """Signals that are regressed out of every node, in each run."""

    path: InputPath | None = Field(
        None,
        description="A file beside each series, with the same placeholders. Without it, the "
        "columns are in the series' own table.",
    )
    columns: Several[Text] = Field(
        min_length=1, description="Their names, or patterns such as 'cosine*'."
    )

    def names_in(self, table: Table) -> list[str]:
        return table.fitting(self.columns)

    def preparation(self) -> list[str]:
        return sorted(self.columns)

    def describe(self) -> str:
        return f"In each run, {in_words(self.columns)} were regressed out by least squares. "


class Censor(Settings):
    """Time points that become gaps: flagged ones, or those above a limit."""

    path: InputPath | None = Field(
        None,
        description="A file beside each series. By default the one of `confounds`, or else the "
        "series' own table.",
    )
    columns: Several[Text] = Field(
        [],
        description="Names or patterns; one column is enough to censor a time point. Not needed "
        "for a file of flags with a `path` of its own.",
    )
    above: float | None = Field(None, description="Censor where a value is above this limit.")
    flag: Literal[0, 1] = Field(1, description="Without `above`: the value that censors.")
    before: int = Field(0, ge=0, description="Also censor so many time points before each.")
    after: int = Field(0, ge=0, description="Also censor so many time points after each.")

    @model_validator(mode="after")
    def _says_what_to_read(self) -> Self:
        if not (self.columns or (self.path and self.above is None)):
            raise fault(
                "Name the `columns`, as in {columns: framewise_displacement, above: 0.5}, or give "
                "the `path` of a file of flags."
            )
        if self.above is not None and not self.flag:
            raise fault("Give either a limit under `above` or a `flag`.", "flag")
        return self

    def names_in(self, table: Table) -> list[str]:
        """fMRIPrep writes a column for each outlier, and so none for someone who kept still."""
        if not self.columns and len(table.names) > 1:
            raise InputError(f"{table.source} has several columns. Name the flags under `columns`.")
        return table.fitting(self.columns or ["*"], may_lack=True)

    def preparation(self) -> dict[str, Any]:
        return {"columns": sorted(self.columns)} | self.model_dump(
            include={"above", "before", "after"}
        )

    def build(self) -> Rule:
        from cohortgraph.data.series.cleaning import Rule

        return Rule(self.above, self.flag, self.before, self.after)

    def describe(self) -> str:
        columns = " or ".join(self.columns)
        which = f"that were flagged{f' in {columns}' * bool(columns)}"
        if self.above is not None:
            which = f"with {columns} above {self.above:g}"
        margin = f", with {self.before} before and {self.after} after each"
        return f"Time points {which} were censored{margin * bool(self.before or self.after)}. "
