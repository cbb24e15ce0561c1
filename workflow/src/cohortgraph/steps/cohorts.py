"""Fetch, read and screen a cohort."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import pandas as pd
from pydantic import BaseModel

from cohortgraph.analyses.flow import Checks, cohort_flow
from cohortgraph.data.batches import open_batches, write_layer
from cohortgraph.data.diagnosis import faults_in_batch
from cohortgraph.data.download import download, read_manifest
from cohortgraph.data.files import Inventory, require_unchanged
from cohortgraph.data.ids import require_joinable
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.measurements import each_individual
from cohortgraph.data.reading.parsed import kept
from cohortgraph.data.results import write_table
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError, about
from cohortgraph.study.cohorts.cohort import Cohort, Download
from cohortgraph.study.cohorts.layers import FromFiles, Layer
from cohortgraph.study.cohorts.series_layers import TimeseriesLayer
from cohortgraph.study.events.base import event_layers

if TYPE_CHECKING:
    from cohortgraph.data.events.cut import Cut

Batches = dict[str, list[Path]]  # by layer, or by the key of a feature set


class PlannedTable(BaseModel):
    """A cohort's table of individuals, as it was when the run was planned."""

    cohort: Cohort
    checksums: dict[str, str]
    parsed: dict[str, Path] = {}  # where the plan has kept each layer of events

    def model_post_init(self, context: object) -> None:
        for name, path in self.parsed.items():
            event_layers(self.cohort.layers)[name].kept_at(path)

    def records(self, layer: str) -> "Cut":
        cut = event_layers(self.cohort.layers)[layer].cut()
        require_unchanged(self.checksums)
        return cut

    def roster(self) -> Roster:
        roster = self.cohort.roster()
        require_unchanged(self.checksums)
        return roster

    def with_columns(self, X: Individuals, columns: list[str]) -> Individuals:
        roster = self.roster().only(X.ids)
        return replace(X, table=X.table.assign(**{name: roster.typed(name) for name in columns}))


def layer_checks(layers: Batches) -> dict[str, Checks]:
    return {name: open_batches(folders).checks for name, folders in layers.items()}


def reader_of(
    layer: Layer, parsed: Path | None
) -> Callable[[Sequence[str]], Iterator[tuple[str, pd.DataFrame]]]:
    """From the copy that was kept of a table, if there is one."""
    return partial(each_individual, kept(parsed)) if parsed and parsed.exists() else layer.read


def download_cohort(done: Path, *, source: Download) -> None:
    download(source.url, read_manifest(source.manifest), source.folder)
    done.touch()


def read_layer(
    batch: Path,
    *,
    layer: Layer,
    ids: list[str] | None,
    checksums: dict[str, str],
    table: PlannedTable | None,
    parsed: Path | None = None,
) -> None:
    read = reader_of(layer, parsed)
    if table:  # it was downloaded after the batches were formed
        roster = table.roster()
        if ids is None:
            ids = list(cast(FromFiles, layer).holdings(Inventory()))
            with about(f"The layer from {next(iter(checksums))}"):
                require_joinable(set(roster.ids), set(ids))
        ids = roster.only(ids).ids.difference(roster.exclusions.index).tolist()
    assert ids is not None
    try:
        write_layer(batch, read(ids), layer.screen)
    except InputError as error:
        raise InputError("\n".join(faults_in_batch(read, ids)) or error) from None
    require_unchanged(checksums)
    if isinstance(layer, TimeseriesLayer):
        for path in sorted(layer.files(ids) - set(map(Path, checksums))):
            raise InputError(
                f"{path} was not there when the run was planned. Run the study again; if the "
                "cohort is downloaded, add the file to the manifest or remove it."
            )


def screen_cohort(
    individuals: Path,
    by_layer: Path,
    unmatched: Path,
    *,
    table: PlannedTable,
    layers: Batches,
    with_data: dict[str, list[str] | None],
) -> None:
    roster, checks = table.roster(), layer_checks(layers)
    for name, found in checks.items():
        if all(reasons := [facts["reason"] for _, facts in found.items()]):
            example = f", for example because of {reasons[0]}" if reasons else ""
            raise InputError(
                f"Nobody in the layer {name!r} can be used{example}. Check the files, `nodes_in` "
                "and `where`, or set `max_empty_nodes`, `min_time_points` or `max_missing`."
            )
    write_table(individuals, cohort_flow(roster, checks).listed())
    rows = [
        {"id": person, "layer": name, **facts}
        for name, found in checks.items()
        for person, facts in sorted(found.items())
    ]
    facts = pd.DataFrame(rows or {"id": [], "layer": [], "reason": []})
    write_table(by_layer, facts)
    strays: list[dict[str, object]] = [
        {"reason": "rows with no id", "source": Path(source).name, "line": line}
        for source, line in roster.rows_without_id()
    ]
    strays += [
        {"reason": "ids that are not in the table of individuals", "source": name, "id": person}
        for name, ids in with_data.items()
        for person in _ids_in(table.cohort, name, ids).difference(roster.ids)
    ]
    write_table(unmatched, pd.DataFrame(strays, columns=["reason", "source", "line", "id"]))


def _ids_in(cohort: Cohort, layer: str, planned: list[str] | None) -> pd.Index:
    if records := event_layers(cohort.layers).get(layer):
        return pd.Index(records.cut().columns["id"])
    return pd.Index(planned or list(cohort.holdings(layer, Inventory())))
