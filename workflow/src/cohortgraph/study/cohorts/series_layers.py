"""Layers of repeated measurements."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from pydantic import Field, PositiveFloat, model_validator

from cohortgraph.data.files import Holding, Inventory, digest, filled_in, placeholders
from cohortgraph.data.series import bids
from cohortgraph.study.base import Several, Text, fault
from cohortgraph.study.cohorts.cleaning import Censor, Confounds
from cohortgraph.study.cohorts.files_or_table import FilesOrTable
from cohortgraph.study.cohorts.series_rules import SeriesRules
from cohortgraph.study.cohorts.tables import Repeated

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.data.reading.tables import Table
    from cohortgraph.data.series.timeline import Layout, Run


class RunFiles(NamedTuple):
    series: Path
    beside: list[Path | None]
    outliers: Path | None

    @property
    def paths(self) -> list[Path]:
        return list(filter(None, [self.series, *self.beside, self.outliers]))


TRANSFORMS = {
    None: "",
    "log1p": "Values were replaced by log(1 + value). ",
    "rank": "Each node's values were replaced by their rank within the run. ",
    "binary": "Values other than zero were replaced by one. ",
}


class TimeseriesLayer(SeriesRules, FilesOrTable):
    """Repeated measurements: files with `{id}` in the path, and with `{session}` or `{run}` if an
    individual has several; or one long table."""

    kind: Literal["timeseries"]
    nodes_in: Literal["columns", "rows"] | None = Field(
        None, description="Where the nodes are. Needed for files with no labels, or a row a node."
    )
    session: Text | None = Field(None, description="A column of visits or periods; each is a run.")
    run: Text | None = Field(None, description="A column of runs or trials, within any `session`.")
    day: Text | None = Field(None, description="A column of days. Each night is a gap.")
    time: Text | None = Field(
        None, description="A column that orders the time points: numbers, dates or times of day."
    )
    date_format: Text | None = Field(
        None, description="How dates are written, if not year first, as in '%d/%m/%Y %H:%M'."
    )
    max_step: PositiveFloat | None = Field(
        None,
        description="A longer step in `time` is a gap; dates count in hours. By default 1.5 times "
        "the individual's usual step.",
    )
    variable: Text | None = Field(
        None, description="With a row a measurement: the column that names the node."
    )
    value: Text | None = Field(None, description="With `variable`: the column of measurements.")
    repeated: Repeated = "refuse"
    censor: Several[Censor] = Field([], description="One or more rules for time points to drop.")
    outliers: Literal["censor", "ignore"] = Field(
        "censor",
        description="Whether the volumes in XCP-D's `_outliers.tsv` beside a series are gaps.",
    )
    transform: Literal["log1p", "rank", "binary"] | None = Field(
        None, description="Of each node in each run, after censoring. Ranks run up to 1."
    )
    confounds: Confounds | None = Field(None, description="What is then regressed out.")
    centre: bool = Field(
        True, description="In a layer with runs: whether each node's mean in each is subtracted."
    )

    @model_validator(mode="after")
    def _has_one_layout(self) -> Self:
        if (self.variable or self.value) and not (self.variable and self.value and self.time):
            raise fault("A table with a row a measurement needs `time`, `variable` and `value`.")
        for setting in ("day", "max_step", "date_format"):
            if getattr(self, setting) and not self.time:
                raise fault(
                    "This needs `time`, the column with each prompt's number or time. With one "
                    "entry a day, name the days under `time`.",
                    setting,
                )
        named = [self.id, self.session, self.run, self.time, self.variable, self.value]
        for column in filter(None, named):
            if named.count(column) > 1:
                raise fault(f"The column {column!r} is named for two purposes. Remove one.")
        if self.id and placeholders(self.path):
            raise fault("In one long table, name the column under `run` or `session`.", "path")
        for path in filter(None, self._beside()):
            if self.id or placeholders(path) != placeholders(self.path):
                raise fault(
                    f"{path.name} must have the same placeholders as the series' `path`. One long "
                    "table holds its confounds and flags itself, and takes no `path` for them."
                )
        return self

    @property
    def centres(self) -> bool:
        in_files = self.bids is not None or placeholders(self.path) - {"id"}
        return self.centre and bool(self.session or self.run or in_files)

    def identity(self) -> list[Any]:
        paths = {"path": True, "confounds": {"path"}, "censor": {"__all__": {"path"}}}
        settings = self.model_dump(mode="json", exclude=paths)  # type: ignore[arg-type]
        return [settings, list(self.derive), self.centres, list(map(bool, self._beside()))]

    def preparation(self) -> dict[str, Any]:
        return {
            "transform": self.transform,
            "confounds": self.confounds.preparation() if self.confounds else [],
            "censor": sorted((rule.preparation() for rule in self.censor), key=digest),
            "centre": self.centres,
            "max_step": self.max_step,
        }

    def describe(self) -> str:
        sentences = [rule.describe() for rule in self.censor]
        if self.outliers == "censor" and (self.bids is not None or "_timeseries" in self.path.name):
            sentences.append("Any volumes that XCP-D had flagged as outliers were censored. ")
        sentences.append(TRANSFORMS[self.transform])
        sentences += [self.confounds.describe()] if self.confounds else []
        sentences += ["Each run was centred, and the runs were joined with gaps. "] * self.centres
        if self.time:
            longest = f"{self.max_step:g}" if self.max_step else "1.5 times the usual one"
            steps = "Nights and steps" if self.day else "Steps"
            sentences.append(f"{steps} in {self.time} longer than {longest} counted as gaps. ")
        return "".join(sentences) + super().describe()

    def holdings(self, inventory: Inventory) -> dict[str, Holding]:
        if self.id:
            inventory.checksum(self.path)
            tables, places, nodes = self._long_table(check=True)
            return {
                person: Holding(
                    digest(
                        nodes,
                        table.fingerprint(),
                        None if self.time else places[table.cells.index].tolist(),
                    ),
                    self.path,
                )
                for person, table in tables.items()
            }
        held = {}
        for person, matches in self.matches(inventory).items():
            files = [path for run in self._run_files(matches, inventory) for path in run.paths]
            # A file that is absent matters only if this individual is used.
            sums = [inventory.has(path) and inventory.checksum(path) for path in files]
            held[person] = Holding(digest(sums), files[0], tuple(files[1:]))
        return held

    def files(self, ids: Sequence[str]) -> set[Path]:
        """What reading these individuals opens."""
        if self.id:
            return {self.path}
        return {path for runs in self._files_of(ids) for run in runs for path in run.paths}

    def read(self, ids: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
        from cohortgraph.data.series.cleaning import Cleaning

        rules = tuple(rule.build() for rule in self.censor)
        cleaning = Cleaning(rules, self.transform, bool(self.confounds), self.centres)
        for person, runs, nodes in (self._from_table if self.id else self._from_files)(ids):
            series = cleaning.series(runs)
            yield person, series.reindex(columns=nodes) if nodes else series

    def _beside(self) -> list[Path | None]:
        """The file of each rule and then of the confounds; None for the series' own table."""
        shared = [self.confounds.path] if self.confounds else []
        return [rule.path or next(iter(shared), None) for rule in self.censor] + shared

    def _run_files(self, matches: Sequence[dict[str, str]], inventory: Inventory) -> list[RunFiles]:
        from cohortgraph.data.batches import node_order

        runs: dict[str, RunFiles] = {}
        for match in matches:
            series = self.file_of(match)
            beside = [
                path
                and (
                    filled_in(path, **match)
                    if self.bids is None
                    else bids.confounds_of(series, self.path, path)
                )
                for path in self._beside()
            ]
            flags = bids.outliers_of(series) if self.outliers == "censor" else None
            flags = flags if flags and flags not in beside and inventory.has(flags) else None
            runs[f"{match.get('session')}/{match.get('run')}"] = RunFiles(series, beside, flags)
        return [runs[run] for run in node_order(runs)]

    def _files_of(self, ids: Sequence[str]) -> list[list[RunFiles]]:
        return [self._run_files(matches, Inventory()) for matches in self.matches_of(ids)]

    def _from_files(self, ids: Sequence[str]) -> Iterator[tuple[str, list[Run], list[str]]]:
        from cohortgraph.data.series.cleaning import apart_from_outliers, read_beside
        from cohortgraph.data.series.reader import read_series_file
        from cohortgraph.data.series.timeline import arrange, places_in_file

        layout, sources = self._layout(), (each.sources for each in self.derive.values())
        labels = [*layout.runs, *filter(None, [self.variable]), *self.where, *chain(*sources)]
        spelling = replace(self.spelling(), labels=labels)
        named = [*layout.columns, *(self.columns or [])]
        for person, files in zip(ids, self._files_of(ids), strict=True):
            runs = []
            for path, others, flags in files:
                table = read_series_file(path, spelling, self.nodes_in, self.header, named)
                places = places_in_file(table.cells.index)
                read = {each: read_beside(each, table, places) for each in set(others) if each}
                beside = [read[each] if each else None for each in others]
                censored = 0
                if flags:
                    table, places, censored = apart_from_outliers(flags, table, places)
                table, frames = self._split(self._kept(table), beside, places.index)
                first, *more = arrange(table, layout, places, frames)
                runs += [replace(first, censored=censored), *more]
            yield person, runs, []

    def _from_table(self, ids: Sequence[str]) -> Iterator[tuple[str, list[Run], list[str]]]:
        from cohortgraph.data.series.timeline import arrange

        tables, places, nodes = self._long_table()
        for person in ids:
            table = replace(tables[person], source=f"{self.path} (id {person!r})")
            table, frames = self._split(table, [None] * len(self._beside()), table.cells.index)
            yield person, arrange(table, self._layout(), places, frames), nodes

    def _long_table(self, check: bool = False) -> tuple[dict[str, Table], pd.Series, list[str]]:
        """Each individual's rows; by line, the place among them; and the nodes of `variable`."""
        from cohortgraph.data.reading.keyed import node_labels

        whole = self.table()
        table, ids = self._kept(whole), whole.text(str(self.id))
        nodes = node_labels(table, self.variable) if self.variable else []
        if check:  # one individual's ratings are too few to tell a code such as 99 by
            when = {self.id, "", *self._layout().columns} - {self.value}
            table.refuse_codes([self.value] if self.value else sorted(set(table.names) - when))
        return table.split_by(str(self.id)), ids.groupby(ids).cumcount(), nodes

    def named_columns(self) -> list[str]:
        return [*super().named_columns(), *self._layout().columns]

    def _layout(self) -> Layout:
        from cohortgraph.data.series.timeline import Layout

        same = {"day", "time", "variable", "value", "date_format", "max_step", "repeated"}
        runs = list(filter(None, [self.session, self.run]))
        return Layout(runs, nodes_chosen=bool(self.columns), **{n: getattr(self, n) for n in same})

    def _readers(self) -> list[Censor | Confounds]:
        return [*self.censor, *filter(None, [self.confounds])]

    def _kept(self, table: Table) -> Table:
        """After `derive`, `where` and `columns`, with the columns that are no nodes."""
        table = self.with_derived(table)
        always = [*filter(None, [self.id]), *self._layout().columns]
        for reader, path in zip(self._readers(), self._beside(), strict=True):
            always += [] if path else reader.names_in(table)
        table, failed = self.narrowed(table, always, must_occur=bool(self.id))
        table.require(always)
        return table.without(failed.index)

    def _split(
        self, table: Table, beside: Sequence[Table | None], lines: pd.Index
    ) -> tuple[Table, list[pd.DataFrame]]:
        """The series' table without confounds and flags, and those by the series' `lines`."""
        import pandas as pd

        frames, own = [], set()
        for reader, other in zip(self._readers(), beside, strict=True):
            names = reader.names_in(other or table)
            index = lines if other else table.cells.index
            frames.append(pd.DataFrame((other or table).matrix(names), index, names))
            own |= set() if other else set(names) - set(self._layout().columns)
        return table.but(sorted(own)) if own else table, frames
