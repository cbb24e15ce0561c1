"""What layers share that have a file for each individual, or one long table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from cohortgraph.data.files import Inventory, filled_in, placeholders
from cohortgraph.data.series import bids
from cohortgraph.errors import InputError
from cohortgraph.study.base import Text, fault
from cohortgraph.study.cohorts.tables import Ids, TableFile


class FilesOrTable(TableFile):
    """A file an individual, or one long table."""

    kind: Literal["timeseries", "connectome"]
    header: bool | None = Field(
        None, description="Whether a first row of whole numbers holds the node labels."
    )

    bids: dict[Text, Text | None] | None = Field(
        None,
        description="Take `path` as a folder of BIDS derivatives, and from it the files with these "
        "entities, as in {task: rest, atlas: Gordon}. {} will do if there is no choice.",
    )

    @model_validator(mode="after")
    def _finds_individuals(self) -> Self:
        if ("{id}" in str(self.path)) + bool(self.id) + (self.bids is not None) != 1:
            raise fault(
                "Put {id} in the path for a file an individual, or name the `id` column of one "
                "long table, but not both. For a BIDS or XCP-D folder, set `bids: {}` instead.",
                "path",
            )
        return self

    def matches(self, inventory: Inventory) -> dict[str, list[dict[str, str]]]:
        """By mapped id, what stands for the placeholders in each of the individual's files."""
        by_id = defaultdict(list)
        found = (
            inventory.matches(self.path)
            if self.bids is None
            else bids.matches(self.path, self.kind, self.bids)
        )
        mapped = self.ids.build().of((match["id"] for match in found), self.path)
        for match in found:
            if match["id"] in mapped:
                by_id[mapped[match["id"]]].append(match)
        return dict(by_id)

    def file_of(self, match: dict[str, str]) -> Path:
        return filled_in(self.path, **match) if self.bids is None else Path(match["file"])

    def matches_of(self, ids: Sequence[str]) -> list[list[dict[str, str]]]:
        if placeholders(self.path) == {"id"} and self.ids == Ids():
            return [[{"id": person}] for person in ids]
        found = self.matches(Inventory())
        for person in set(ids) - found.keys():
            raise InputError(f"No file of {person!r} fits {self.path}. Run the study again.")
        return [found[person] for person in ids]
