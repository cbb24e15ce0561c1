"""The jobs that read a cohort and measure its individuals."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cohortgraph.analyses.flow import Checks
from cohortgraph.data.download import read_manifest
from cohortgraph.data.files import Inventory, digest
from cohortgraph.data.ids import require_joinable
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError
from cohortgraph.study.cohorts.cohort import Download
from cohortgraph.study.cohorts.tables import TableFile
from cohortgraph.study.events.base import Events, event_layers
from cohortgraph.study.faults import Faults, at
from cohortgraph.study.features.graph import GraphFeatures
from cohortgraph.study.features.methods import Features
from cohortgraph.study.run.jobs import Plan, batches
from cohortgraph.study.study import Study


class CohortPlan:
    """What has a fault stands as unknown, so that the rest of the study can still be checked."""

    def __init__(
        self, study: Study, name: str, plan: Plan, inventory: Inventory, faults: Faults
    ) -> None:
        self.study, self.name, self.plan, self.inventory = study, name, plan, inventory
        self.cohort = cohort = study.cohorts[name]
        self.downloads: list[str] = []
        self.source: dict[str, Any] = {}
        self.identity: list[Any] = []
        self.roster: Roster | None = None
        with faults.at("cohorts", name, "download"):
            self.downloads = [self._download(cohort.download)] if cohort.download else []
        self._records, parsed = event_layers(cohort.layers), {}
        for layer, records in self._records.items():
            with faults.at("cohorts", name, "layers", layer):
                parsed[layer] = records.keep(inventory)
        if len(parsed) == len(self._records):
            with faults.at("cohorts", name, "individuals"):
                self._read_table({layer: str(path) for layer, path in parsed.items() if path})
        everyone: list[str] = self.roster.ids.tolist() if self.roster else []
        self.with_data = dict.fromkeys(cohort.layers, everyone)
        self._in_one_batch: dict[str, list[str]] = {}
        self.never_made = f"{plan.work}/unknown"
        self.layers = {layer: [self.never_made] for layer in cohort.layers}
        for layer in cohort.layers:
            with faults.at("cohorts", name, "layers", layer), plan.about(name, layer):
                self.layers[layer] = self._read_layer(layer)
        self.downloads += [self.never_made] * (not self.source)  # all that reads the table waits
        self._measured: dict[str, list[str]] = {}

    def _read_table(self, parsed: dict[str, str]) -> None:
        cohort, checksums = self.cohort, self.inventory.checksums(self.cohort.tables)
        # A table that is still to be downloaded is checked by the first job that reads it.
        if all(path.exists() for path in cohort.tables):
            self.roster = cohort.roster()
        self.source = {"cohort": cohort.plain(), "checksums": checksums, "parsed": parsed}
        self.identity = [cohort.identity(), list(checksums.values())]

    def has_planned(self, layer: str) -> bool:
        return self.never_made not in self.layers[layer]

    def unread_checks(self, layers: Iterable[str]) -> dict[str, Checks]:
        """Until a layer is read, whoever has data in it counts as usable."""
        return {name: {each: {"reason": ""} for each in self.with_data[name]} for name in layers}

    def require_kind(self, layer: str, kind: str, remedy: str = "Name another layer.") -> None:
        if (found := self.cohort.layers[layer].holds) != kind:
            text = f"It needs a layer of the kind {kind}, but {layer!r} is a {found}. {remedy}"
            raise InputError(text)

    def add_selection(self, step: str, arguments: dict[str, Any], content: Any) -> str:
        """Plan a job that reads the table of individuals, and depends on this `content` of it."""
        inputs = [*self.downloads, *self.plan.results_in(arguments)]
        identity = [arguments, self.known_or(content)]
        return self.plan.add(step, arguments | {"table": self.source}, identity, inputs)

    def known_or(self, content: Any) -> Any:
        """The identity of something read from the table: just that, unless it is downloaded."""
        return self.identity if self.downloads else content

    def publish(self) -> None:
        self._screen()
        for layer in filter(self.has_planned, self._records):
            outputs = [f"cohorts/{self.name}/codes/{layer}.tsv"]
            arguments, identity = self._of_records(layer)
            step, wildcards = "events.list_codes", [self.name, layer]
            self.plan.publish(step, arguments, identity, self.downloads, wildcards, outputs)
        for name, features in self.study.features.items():
            if not self.layers.keys() >= set(features.layers_read):
                continue
            if not features.fitted or features in self.study.write_fitted:
                label = f"{name}.descriptive" if features.fitted else name
                self._gather(label, features, self.measured(features))

    def measured(self, features: Features) -> list[str]:
        """A feature set's batches. One that is fitted has one, of everyone, for description."""
        with self.plan.about(self.name, features.name or features.method):
            if features.fitted:
                return [self._described(features)]
            if features.key not in self._measured:
                self._measured[features.key] = self._measure(features)
        return self._measured[features.key]

    def later(self, layer: str) -> str:
        """The events after the index. Only an analysis may ask for them, as its targets."""
        return self._cut_off("events.read_later", layer)

    def patients_by_codes(self, layer: str) -> int:
        """The cells of a table of its code indicators, if the records have been read."""
        records = self._records.get(layer) if self.roster else None
        return len(self.with_data[layer]) * len(records.cut().history.codes) if records else 0

    def fingerprints(self, layer: str) -> dict[str, str]:
        """Of those in the cohort who have data in the layer."""
        held = self.cohort.holdings(layer, self.inventory)
        ids = self.roster.ids.difference(self.roster.exclusions.index) if self.roster else held
        return {person: held[person].fingerprint for person in ids if person in held}

    def content_of(self, columns: list[str]) -> Any:
        """Check some columns of the table, and return their identity."""
        if not columns or not self.roster:
            return columns and self.identity
        roster = self.roster.only(self.roster.ids.difference(self.roster.exclusions.index))
        return self.known_or(digest([roster.text(column).to_csv() for column in columns]))

    def _measure(self, features: Features) -> list[str]:
        settings = features.plain()
        return [
            self.plan.add(
                "features.measure_batch",
                {"features": settings, "layers": {features.layer_name: [batch]}},
                [settings, Path(batch).name],
                [batch],
            )
            for batch in self.layers[features.layer_name]
        ]

    def _described(self, features: Features) -> str:
        layers = {name: self.layers[name] for name in features.layers_read}
        columns = [*features.columns, *features.training_columns]
        with at("features", features.name):
            content = self.content_of(columns)
        arguments = {"features": features.plain(), "layers": layers}
        return self.plan.add(
            "features.describe_features",
            {"table": self.source if columns else None, **arguments},
            [arguments, content],
            [*self.downloads, *self.plan.results_in(layers)],
        )

    def _download(self, download: Download) -> str:
        self.inventory.checksum(download.manifest)
        files = {
            download.folder / name: sha for name, sha in read_manifest(download.manifest).items()
        }
        self.inventory.promised |= files
        for path in filter(Path.exists, files):
            if self.inventory.on_disk(path) != files[path]:
                raise InputError(f"{path} differs from the manifest. Delete it to fetch it again.")
        identity = [str(download.folder), list(files.values())]
        done = self.plan.add("cohorts.download_cohort", {"source": download.plain()}, identity)
        if not all(map(Path.exists, files)):
            Path(done).unlink(missing_ok=True)
        return done

    def _read_layer(self, name: str) -> list[str]:
        layer = self.cohort.layers[name]
        if isinstance(layer, Events):
            self._in_one_batch[name] = [self._cut_off("events.read_history", name)]
            self.with_data[name] = layer.cut().history.ids.tolist() if self.roster else []
            return self._in_one_batch[name]
        whole = []
        if isinstance(layer, TableFile) and layer.path in self.inventory.promised:
            whole = self._in_one_batch[name] = [self._read_whole(layer)]
            if not all(map(Path.exists, layer.sources)):
                return whole
        held = self.cohort.holdings(name, self.inventory)
        ids = sorted(held)
        if self.roster:
            known = set(self.roster.ids)
            require_joinable(known, set(held))
            if not self.downloads:
                ids = sorted(known.difference(self.roster.exclusions.index) & held.keys())
        if not ids:
            raise InputError("`where` leaves nobody who has data in this layer. Loosen it.")
        self.with_data[name], settings = sorted(held), layer.identity()
        most = self.study.batch_size or (4096 if layer.holds == "table" else 256)
        return whole or [
            self.plan.add(
                "cohorts.read_layer",
                {
                    "layer": layer.plain(),
                    "ids": batch,
                    "parsed": str(parsed) if (parsed := held[batch[0]].parsed) else None,
                    "checksums": self.inventory.checksums(
                        path for i in batch for path in held[i].files
                    ),
                    "table": self.source if self.downloads else None,
                },
                [settings, [(i, held[i].fingerprint) for i in batch], self.known_or(None)],
                self.downloads,
            )
            for batch in batches(ids, most)
        ]

    def _cut_off(self, step: str, layer: str) -> str:
        if not self.source:
            return self.never_made
        arguments, identity = self._of_records(layer)
        return self.plan.add(step, arguments, identity, self.downloads)

    def _of_records(self, layer: str) -> tuple[dict[str, Any], Any]:
        """A job's arguments, and its identity: the records, and whom the tables leave in."""
        records, roster = self._records[layer], self.roster
        kept = roster and digest(roster.ids.difference(roster.exclusions.index).tolist())
        checksums = list(self.inventory.checksums(records.sources).values())
        identity = [records.identity(), checksums, self.known_or(kept)]
        return {"table": self.source, "layer": layer}, identity

    def _read_whole(self, layer: TableFile) -> str:
        """The ids in a table that is downloaded are unknown when the first run is planned."""
        settings, checksums = layer.plain(), self.inventory.checksums(layer.sources)
        arguments = {"layer": settings, "ids": None, "checksums": checksums, "table": self.source}
        identity = [settings, list(layer.derive), checksums, self.identity]
        return self.plan.add("cohorts.read_layer", arguments, identity, self.downloads)

    def _screen(self) -> None:
        listed = self.roster and [
            self.roster.ids.tolist(),
            self.roster.exclusions.to_dict(),
            self.roster.rows_without_id(),
        ]
        arguments = {
            "layers": self.layers,
            "with_data": self.with_data | dict.fromkeys(self._in_one_batch),
        }
        self.plan.publish(
            "cohorts.screen_cohort",
            {"table": self.source, **arguments},
            [arguments, self.known_or(listed)],
            [*self.downloads, *(batch for layer in self.layers.values() for batch in layer)],
            [self.name],
            [
                f"cohorts/{self.name}/{table}.tsv"
                for table in ("individuals", "layers", "unmatched")
            ],
        )

    def _gather(self, name: str, features: Features, measured: list[str]) -> None:
        def gather(step: str, files: list[str], **options: Any) -> None:
            arguments = {"batches": measured, **options}
            outputs = [f"features/{self.name}/{file}" for file in files]
            self.plan.publish(step, arguments, arguments, measured, [self.name, name], outputs)

        if not isinstance(features, GraphFeatures):
            gather("features.gather_edges", [f"{name}.parquet"])
            return
        tables = [f"{name}.tsv", f"summaries/{name}.tsv"]
        gather("features.gather_curves", tables, metrics=features.written_metrics())
        if features.has_local_values:
            gather("features.gather_edges", [f"{name}.parquet"], curves=True)
