"""Where a cohort comes from: the user's files, a download, a simulation or a library."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, model_validator

from cohortgraph.data.files import Holding, Inventory
from cohortgraph.errors import about
from cohortgraph.study.base import InputPath, Name, Settings, Several, fault, shorthand
from cohortgraph.study.cohorts.built_in import (
    BundledCohort,
    SimulatedAnswers,
    SimulatedCohort,
    SimulatedLayers,
    SimulatedPatients,
    SimulatedTumours,
    WithoutFiles,
)
from cohortgraph.study.cohorts.layers import FileLayer
from cohortgraph.study.cohorts.table_layer import TableLayer
from cohortgraph.study.cohorts.tables import IndividualsTable
from cohortgraph.study.events.base import event_layers, require_one_index
from cohortgraph.study.events.layers import EventTable

if TYPE_CHECKING:
    from cohortgraph.data.roster import Roster


class Download(Settings):
    """Files to fetch before the cohort is read. Nothing is sent but their addresses."""

    url: str = Field(pattern="^https?://", description="The address that the paths lie below.")
    manifest: InputPath = Field(description="A table with the columns `path` and `sha256`.")
    folder: InputPath = Field(description="Where the files are put, under the same paths.")


def _table(given: Any) -> Any:
    given = {"path": given} if isinstance(given, str | Path) else given
    is_bids = isinstance(given, dict) and Path(str(given.get("path"))).name == "participants.tsv"
    return {"id": "participant_id", **given} if is_bids else given


def _within(table: dict[str, Any], layer: Any) -> Any:
    """A layer's settings, completed from those of the first table of individuals."""
    if not isinstance(layer, dict):
        return layer
    if layer.get("kind") == "events":
        is_table = layer.get("format") in ("long", "wide")
        return {"id": table.get("id"), **layer} if is_table else layer
    if "path" in layer:
        in_rows = layer.get("kind") == "table" and layer.get("individuals_in") != "columns"
        return {"id": table.get("id"), **layer} if in_rows else layer
    shared = {key: value for key, value in table.items() if key not in ("columns", "ignore")}
    merged = shared | layer
    for key in shared.keys() & layer.keys():
        if isinstance(shared[key], dict) and isinstance(layer[key], dict):
            merged[key] = shared[key] | layer[key]
    if isinstance(derived := shared.get("derive"), dict) and "columns" not in layer:
        ignored = layer.get("ignore", [])  # a total is not one of its own items
        ignored = ignored if isinstance(ignored, list) else [ignored]
        merged["ignore"] = [*ignored, *(name for name in derived if name not in ignored)]
    return merged


class FileCohort(Settings):
    """A cohort that is read from files."""

    individuals: Several[Annotated[IndividualsTable, shorthand(_table)]] = Field(
        [],
        description="A table of individuals or just its path; or several, which are joined by id. "
        "A cohort with a layer of events can do without.",
    )
    layers: dict[Name, FileLayer] = Field({}, description="Their data, by the name of the layer.")
    download: Download | None = Field(None, description="Fetch the files first.")

    @model_validator(mode="before")
    @classmethod
    def _complete_layers(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("layers"), dict):
            return given
        tables = given.get("individuals")
        first = _table(tables[0] if isinstance(tables, list) and tables else tables)
        if not isinstance(first, dict):
            return given
        layers = {name: _within(first, layer) for name, layer in given["layers"].items()}
        return given | {"layers": layers}

    @model_validator(mode="after")
    def _joins_by_id(self) -> Self:
        lacking = "Name the column of ids under `id`"
        if not self.individuals:
            if not event_layers(self.layers):
                raise fault("The setting 'individuals' is needed here. Add it.", "individuals")
            for name, layer in self.layers.items():
                is_joined = (
                    len(self.layers) > 1 and getattr(layer, "individuals_in", "") != "columns"
                )
                if is_joined and isinstance(layer, TableLayer | EventTable) and layer.id is None:
                    raise fault(f"{lacking}: files are never joined by position.", "layers", name)
            return self
        first = self.individuals[0]
        for place, table in enumerate(self.individuals):
            if table.id is None and len(self.individuals) > 1:
                raise fault(
                    f"{lacking}: tables are never joined by position.", "individuals", place
                )
        rows = {"path", "id", "names", "sheet", "object", "skip", "header_rows"}
        for name, layer in self.layers.items():
            in_rows = isinstance(layer, TableLayer) and layer.individuals_in == "rows"
            own = layer.model_dump(include=rows)
            same = in_rows and own == first.model_dump(include=rows)
            if not same and (first.id is None or (in_rows and own["id"] is None)):
                raise fault(
                    f"{lacking}, in the table of individuals and the layer {name!r}: files are "
                    "never joined by position. A layer without a `path` needs no id.",
                    *(["individuals"] if first.id is None else ["layers", name]),
                )
        return self

    @property
    def tables(self) -> list[Path]:
        """All files that the table of individuals comes from."""
        records = [path for layer in event_layers(self.layers).values() for path in layer.sources]
        return [*(table.path for table in self.individuals), *records]

    def shares_rows_with(self, layer: str) -> bool:
        """Whether the layer's variables are columns of a table of individuals."""
        found = self.layers[layer]
        rows = {"path", "sheet", "object", "where"}
        return found.kind == "table" and any(
            table.model_dump(include=rows) == found.model_dump(include=rows)
            for table in self.individuals
        )

    def identity(self) -> list[Any]:
        records = [layer.identity() for layer in event_layers(self.layers).values()]
        return [*(table.identity() for table in self.individuals), *records]

    def holdings(self, layer: str, inventory: Inventory) -> dict[str, Holding]:
        return self.layers[layer].holdings(inventory)

    def roster(self) -> Roster:
        """Records add their columns to the tables, or stand in for them if there is none."""
        from cohortgraph.data.ids import require_joinable
        from cohortgraph.data.roster import Roster

        sheets = [table.read() for table in self.individuals]
        records = event_layers(self.layers)
        listed = Roster.of(sheets).ids if sheets and records else None
        is_defined = bool(sheets) or any(layer.sets_the_index for layer in records.values())
        for name, layer in records.items():
            with about(f"The layer {name!r}"):
                cut = layer.cut()
                if listed is not None:
                    require_joinable(set(listed), set(cut.columns["id"]))
            if is_defined and not layer.sets_the_index:
                cut = cut.without_unseen()
            sheets += cut.sheets(f"the layer {name!r}", listed)
        require_one_index(records)
        return Roster.of(sheets)

    def truth(self) -> str:
        return ""


def _source(given: Any) -> str:
    """A cohort without files is known by its one setting."""
    keys = given if isinstance(given, dict) else getattr(type(given), "model_fields", ())
    known = (key for kind in WithoutFiles.__subclasses__() for key in kind.model_fields)
    return next((f"by {key}" for key in known if key in keys), "by files")


Cohort = Annotated[
    Annotated[FileCohort, Tag("by files")]
    | Annotated[SimulatedCohort, Tag("by simulate")]
    | Annotated[SimulatedTumours, Tag("by simulate_tumours")]
    | Annotated[SimulatedAnswers, Tag("by simulate_answers")]
    | Annotated[SimulatedLayers, Tag("by simulate_layers")]
    | Annotated[SimulatedPatients, Tag("by simulate_records")]
    | Annotated[BundledCohort, Tag("by bundled")],
    Discriminator(_source),
]
