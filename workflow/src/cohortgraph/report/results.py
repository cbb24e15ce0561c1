"""An analysis's result tables, read as the report needs them."""

from copy import copy
from pathlib import Path

import pandas as pd

from cohortgraph.data.results import read_result


class AnalysisResults:
    """Of the cohort that the analysis is about, or of one of its `external` cohorts."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.is_external, self.development = folder, False, self
        self._read: dict[tuple[str, str | None], pd.DataFrame] = {}  # by name and cohort
        self.cohorts = self._whole("sample").get("cohort", pd.Series()).unique().tolist()
        self.cohort = next(iter(self.cohorts), "")

    def __getitem__(self, name: str) -> pd.DataFrame:
        """A table by its name; empty if the analysis has none."""
        if (name, self.cohort) not in self._read:
            table = self._whole(name)
            is_mixed = len(self.cohorts) > 1 and "cohort" in table
            self._read[name, self.cohort] = (
                table[table["cohort"] == self.cohort] if is_mixed else table
            )
        return self._read[name, self.cohort]

    def _whole(self, name: str) -> pd.DataFrame:
        if (name, None) not in self._read:
            paths = [self.folder / f"{name}.tsv", self.folder / "details" / f"{name}.tsv"]
            found = [path for path in paths if path.exists()]
            self._read[name, None] = read_result(found[0]) if found else pd.DataFrame()
        return self._read[name, None]

    def external(self) -> list["AnalysisResults"]:
        others = [copy(self) for _ in self.cohorts[1:]]  # they share what has been read
        for other, cohort in zip(others, self.cohorts[1:], strict=True):
            other.cohort, other.is_external = cohort, True
        return others

    def grouped(self, name: str, column: str) -> dict[str, pd.DataFrame]:
        table = self[name]
        return dict(list(table.groupby(column, sort=False))) if len(table) else {}

    def by_model(self, name: str) -> dict[str, pd.DataFrame]:
        """Identical chains are shown once, under the first of their names."""
        tables, same = self.grouped(name, "model"), self["models"].drop_duplicates("same_as")
        return {model: tables[model] for model in same["model"] if model in tables}

    @property
    def size(self) -> int:
        return int((self["sample"]["status"] == "included").sum())

    @property
    def facts(self) -> pd.Series:
        return self["outcome"].iloc[0]

    @property
    def measure(self) -> str:
        """The measure by which models are judged."""
        return str(self["performance"]["measure"].iloc[0])

    @property
    def scores(self) -> pd.DataFrame:
        """That measure, by model."""
        table = self["performance"]
        return table[table["measure"] == self.measure].set_index("model")

    @property
    def baselines(self) -> tuple[str, ...]:
        """The plainer comes first."""
        return tuple(self["comparisons"]["baseline"].unique())

    @property
    def twins(self) -> dict[str, str]:
        """Models that are the same chain as a later one."""
        pairs = zip(self["models"]["model"], self["models"]["same_as"], strict=True)
        return {model: other for model, other in pairs if model != other}
