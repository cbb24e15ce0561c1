"""Test each feature against an outcome."""

from pathlib import Path

from pydantic import BaseModel

from cohortgraph.analyses.associations import association_table
from cohortgraph.data.batches import open_batches
from cohortgraph.steps.handover import Selection, described, write_tables
from cohortgraph.study.features.methods import Features


class Stored(BaseModel):
    features: Features
    batches: list[Path]


def find_associations(
    table: Path,
    details: Path,
    *,
    cohort: str,
    selection: Selection,
    features: dict[str, Stored],
    correction: str,
) -> None:
    sample, flow = selection.select()
    values = {}
    for name, stored in features.items():
        records = open_batches(stored.batches)
        asked = ~records.labels["metric"].isin(stored.features.reported_only()).to_numpy()
        values[name] = records.labels[asked], records.matrix(sample.table.index.tolist())[:, asked]
    tables = [
        ("associations", association_table(sample, values, correction)),
        *described(sample, flow, selection.table.roster(), cohort),
    ]
    write_tables(tables, details, {"associations": table})
