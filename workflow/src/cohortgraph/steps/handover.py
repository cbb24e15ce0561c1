"""What the jobs of an analysis pass to each other."""

import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from cohortgraph.analyses import description
from cohortgraph.analyses.flow import Flow
from cohortgraph.analyses.sample import Sample
from cohortgraph.data.batches import Records, nodes_of, open_batches
from cohortgraph.data.reading.spelling import as_expected
from cohortgraph.data.results import write_table
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError
from cohortgraph.steps.cohorts import Batches, PlannedTable, layer_checks
from cohortgraph.study.cohorts.cohort import FileCohort
from cohortgraph.study.prediction.questions import QuestionSettings

Tables = Iterable[tuple[str, pd.DataFrame]]  # parts of tables, each with its table's name


def keep(path: Path, value: object) -> None:
    """Hand a value to a later job. Only the same code reads it, since keys cover the code."""
    path.write_bytes(pickle.dumps(value))


def kept(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


class Data(BaseModel):
    """Where earlier jobs left a cohort's layers and stored features."""

    layers: Batches
    stored: Batches

    def opened(self) -> tuple[dict[str, Records], dict[str, Records]]:
        layers, stored = (
            {name: open_batches(folders) for name, folders in batches.items()}
            for batches in (self.layers, self.stored)
        )
        return layers, stored


class Selection(BaseModel):
    """All that it takes to select an analysis's sample from one cohort."""

    table: PlannedTable
    question: QuestionSettings
    layers: Batches

    def select(self) -> tuple[Sample, Flow]:
        self._refuse_outcome_among_variables()
        return self.question.build().select(self.table.roster(), layer_checks(self.layers))

    def _refuse_outcome_among_variables(self) -> None:
        """A layer that is cut from the table of individuals may have taken the outcome along."""
        cohort, columns = self.table.cohort, set(self.question.outcome.columns)
        for name, batches in self.layers.items():
            if isinstance(cohort, FileCohort) and cohort.shares_rows_with(name):
                for column in sorted(
                    columns.intersection(
                        as_expected(nodes_of(open_batches(batches).labels), columns)
                    )
                ):
                    raise InputError(
                        f"The outcome {column!r} is also a variable of the layer {name!r}, and so "
                        "would predict itself. List it under the layer's `ignore`."
                    )


def described(sample: Sample, flow: Flow, roster: Roster, cohort: str) -> Tables:
    known = description.known_columns(sample, roster)
    yield "notes", pd.DataFrame({"note": description.covariate_notes(sample, cohort)})
    yield "sample", labelled(flow.listed(), cohort=cohort)
    yield (
        "characteristics",
        labelled(description.characteristics(roster, flow, known), cohort=cohort),
    )


def labelled(table: pd.DataFrame, **labels: Any) -> pd.DataFrame:
    """With some more columns in front."""
    table = table.assign(**labels)
    return table[[*labels, *table.columns.drop(list(labels))]]


def write_tables(tables: Tables, details: Path, main: dict[str, Path]) -> None:
    """Join the parts of each table. Those that are not among the `main` ones are details."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for name, table in tables:
        parts.setdefault(name, []).append(table)
    details.mkdir()
    for name, frames in parts.items():
        write_table(main.get(name, details / f"{name}.tsv"), pd.concat(frames))
