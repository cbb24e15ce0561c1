"""A saved model: a folder with its description, and what it has learnt."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import ValidationError

from cohortgraph.errors import InputError, about
from cohortgraph.study.base import Settings
from cohortgraph.study.models.methods import Model
from cohortgraph.study.prediction.outcomes import OutcomeSettings

if TYPE_CHECKING:
    from cohortgraph.analyses.outcomes import Outcome
    from cohortgraph.analyses.prediction.scoring import Scorer

FORMAT_VERSION = 1
T = TypeVar("T")


class Saved(Settings):
    """What every model.json holds."""

    format_version: Literal[1]
    name: str
    versions: dict[str, str]
    contains_individual_data: bool
    training_individuals: int
    levels: dict[str, list[str]]  # of the columns that hold categories; groups are not listed
    layers: dict[str, dict[str, Any]]  # each one's kind, and how it must be prepared
    needs_every_layer: bool = True

    @classmethod
    def read(cls, folder: Path, kinds: Mapping[str, type[Saved]] | None = None) -> Any:
        """As this class or, if it names its `kind`, as that one of `kinds`."""
        if not (folder / "model.json").is_file():
            raise InputError(
                f"{folder} holds no model.json. Name a model's own folder, such as "
                "results/STUDY/analyses/ANALYSIS/models/MODEL."
            )
        try:
            description = json.loads((folder / "model.json").read_bytes())
            if description["format_version"] > FORMAT_VERSION:
                raise InputError(f"{folder} was saved by a later cohortgraph. Upgrade to open it.")
            return (kinds or {}).get(description.get("kind"), cls).model_validate(description)
        except (
            json.JSONDecodeError,
            UnicodeError,
            LookupError,
            TypeError,
            ValidationError,
        ) as error:
            raise InputError(f"{folder / 'model.json'} is damaged: {error}") from None


class SavedModel(Saved):
    """Of a model that predicts an outcome."""

    shuffled_outcome: bool
    outcome: OutcomeSettings
    classes: list[str]
    horizon: float | None
    covariates: list[str]
    feature_names: list[str]
    model: Model

    @property
    def columns(self) -> list[str]:
        """What it reads of a new individual's row."""
        return list(dict.fromkeys([*self.covariates, *self.model.columns, *self.model.labels]))

    def coded_outcome(self) -> Outcome:
        outcome = self.outcome.build()
        outcome.classes, outcome.horizon = self.classes, self.horizon
        return outcome

    def scorer(self, folder: Path) -> Scorer:
        from cohortgraph.analyses.prediction.scoring import Scorer
        from cohortgraph.models.task import Task

        task = Task(self.coded_outcome().family, self.covariates, horizon=self.horizon)
        return restored(Scorer(self.model.build(task), self.model.columns), folder)


def restored(fresh: T, folder: Path) -> T:
    """With what it had learnt."""
    from cohortgraph.models.state import read_state

    with about(f"The model in {folder} cannot be opened"):
        try:
            read_state(fresh, folder)
        except (OSError, ValueError, LookupError, zipfile.BadZipFile) as error:
            raise InputError(f"{error} Copy the whole folder again.") from None
    return fresh
