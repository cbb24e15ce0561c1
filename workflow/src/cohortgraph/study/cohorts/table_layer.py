"""A layer with one measurement of each variable for each individual."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from cohortgraph.data.files import Holding, Inventory, require_unchanged
from cohortgraph.study.base import Settings, Text
from cohortgraph.study.cohorts.tables import Repeated, TableFile
from cohortgraph.study.features.from_layers import ValueFeatures
from cohortgraph.study.features.methods import Features
from cohortgraph.study.run.jobs import code_digest

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.data.batches import Screened

TRANSFORMS = {
    None: "",
    "log1p": " Values were replaced by log(1 + value).",
    "rank": " Values were replaced by their rank within the individual.",
    "binary": " Values other than zero were replaced by one.",
}


class Measurements(Settings):
    @property
    def most_missing(self) -> float:
        return 1

    @property
    def holds(self) -> str:
        return "table"

    def read(self, ids: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
        from cohortgraph.data.measurements import each_individual

        return each_individual(self._values(), ids)

    def screen(self, values: pd.DataFrame) -> Screened:
        from cohortgraph.data.measurements import screen_measurements

        return screen_measurements(values, self.most_missing)

    def baseline_features(self, name: str) -> Features:
        return ValueFeatures(method="values", layer=name)

    def _values(self) -> pd.DataFrame:
        raise NotImplementedError


class ParsedOnce(Measurements, TableFile):
    """A layer whose file is parsed by the plan, which keeps the values for every batch."""

    def holdings(self, inventory: Inventory) -> dict[str, Holding]:
        from cohortgraph.data.measurements import fingerprints
        from cohortgraph.data.reading.parsed import keep, kept

        checksums = inventory.checksums(self.sources)
        parsed = inventory.parsed(self.identity(), *checksums.values(), code_digest(("report",)))
        if parsed and parsed.exists():
            values = kept(parsed)
        else:
            values = self._values()
            if parsed:
                require_unchanged(checksums)
                keep(parsed, values)
        return {
            person: Holding(fingerprint, self.path, tuple(self.sources[1:]), parsed)
            for person, fingerprint in fingerprints(values).items()
        }


class TableLayer(ParsedOnce):
    """One row or column of numbers an individual, such as gene expression or test scores.
    Without a `path`, they are columns of the table of individuals."""

    kind: Literal["table"]
    id: Text | None = Field(
        None,
        description="The column of ids, by default that of the table of individuals. With "
        "individuals in columns: the column of the variables' names, by default the first.",
    )
    individuals_in: Literal["rows", "columns"] = Field("rows", description="The table's layout.")
    transform: Literal["log1p", "rank", "binary"] | None = Field(
        None, description="Applied to each individual alone. Ranks are scaled to run up to 1."
    )
    repeated: Repeated = "refuse"
    date_labels: Literal["refuse", "drop", "keep"] = Field(
        "refuse", description="What becomes of gene symbols that turned into dates, like 2-Sep."
    )
    max_missing: float = Field(
        0.2,
        ge=0,
        le=1,
        description="Exclude whoever lacks a larger share of the variables. Those that are "
        "missing for everyone in the table do not count.",
    )

    @property
    def most_missing(self) -> float:
        return self.max_missing

    def preparation(self) -> dict[str, Any]:
        return {"transform": self.transform}

    def describe(self) -> str:
        who = (
            f"who lacked more than {100 * self.max_missing:g}% of the measured variables"
            if self.max_missing < 1
            else "with no value at all"
        )
        return f"Individuals {who} were excluded.{TRANSFORMS[self.transform]}"

    def _values(self) -> pd.DataFrame:
        from cohortgraph.data.measurements import Reading, label_column, measurements
        from cohortgraph.data.reading.tables import read_table

        turned = self.individuals_in == "columns"
        labels = None if self.derive else list(self.where)
        table = (
            read_table(self.path, self.id, self.spelling(), labels)
            if turned
            else self.table(labels)
        )
        label = label_column(table) if turned and self.id is None else self.id_column
        table, failed = self.refine(table, [label])
        if not self.columns:
            table = table.but(sorted(table.bookkeeping.intersection(table.names) - {label}))
        how = Reading(
            label, turned, self.ids.build(), self.transform, self.repeated, self.date_labels
        )
        return measurements(table.without(failed.index), how)


class BuiltInTable(Measurements):
    """Simulated or bundled, so that its settings alone decide its values."""

    def identity(self) -> list[Any]:
        return [self.plain()]

    def preparation(self) -> dict[str, Any]:
        return {"transform": None}


class Gse7390Layer(BuiltInTable):
    kind: Literal["gse7390"] = "gse7390"

    def describe(self) -> str:
        return (
            "The expression of 76 probe sets in 198 patients with node-negative breast cancer "
            "(GSE7390) [@desmedt2007], as distributed with scikit-survival."
        )

    def _values(self) -> pd.DataFrame:
        from cohortgraph.data.gse7390 import expression

        return expression()
