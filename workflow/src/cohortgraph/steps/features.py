"""Measure batches of individuals, and gather them into feature tables."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cohortgraph.data.batches import Records, Screened, open_batches, write_batch
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.results import write_table
from cohortgraph.data.timing import counted
from cohortgraph.features.summary import curve_summary
from cohortgraph.steps.cohorts import Batches, PlannedTable
from cohortgraph.study.features.methods import Features

VALUES_AT_ONCE = 1 << 20


def measure_features(
    measured: Path, *, features: Features, layers: Batches, table: PlannedTable | None = None
) -> None:
    opened = {name: open_batches(batches) for name, batches in layers.items()}
    ids = sorted({person for layer in opened.values() for person in layer.arrays})
    everyone = Individuals(pd.DataFrame(index=ids), opened)
    if table:
        everyone = table.with_columns(everyone, [*features.columns, *features.training_columns])
    source = features.source()
    source.learn(everyone)
    rows = zip(
        counted(everyone.ids), map(Screened, source.rows(everyone, trained=True)), strict=True
    )
    write_batch(measured, source.labels(everyone.variables(features.layer_name)), rows)


# A batch of a feature set that learns nothing; or a whole cohort, for one that is fitted.
measure_batch = describe_features = measure_features


def gather_curves(table: Path, summary: Path, *, batches: list[Path], metrics: list[str]) -> None:
    features = open_batches(batches)
    written = features.labels["node"].isna() & features.labels["metric"].isin(metrics)
    write_table(table, _long_parts(features, features.labels.loc[written, ["metric", "threshold"]]))
    write_table(summary, curve_summary(features, list(features.arrays)))


def gather_edges(table: Path, *, batches: list[Path], curves: bool = False) -> None:
    """Values that belong to an edge or a node. Of `curves`, those of nodes and modules."""
    features = open_batches(batches)
    labels = features.labels[["metric", "node", "threshold" if curves else "other"]]
    labels = labels[labels["node"].notna()] if curves else labels
    names, text = ["id", *labels], pa.dictionary(pa.int32(), pa.string())
    types = {name: pa.float64() if name == "threshold" else text for name in names}
    schema = pa.schema({**types, "value": pa.float64()})
    # With no Arrow schema stored, R and pandas read the labels as plain text.
    with pq.ParquetWriter(table, schema, use_dictionary=names, store_schema=False) as file:
        for part in _long_parts(features, labels):
            file.write_table(pa.Table.from_pandas(part, schema, preserve_index=False))


def _long_parts(features: Records, labels: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A row a value of those in `labels`, ordered by id however the batches were formed."""
    ids, width = list(features.arrays), len(labels)
    chosen = features.labels.index.get_indexer(labels.index)
    labels = labels.astype(dict.fromkeys(labels.select_dtypes(exclude="number"), "category"))
    at_once = VALUES_AT_ONCE // len(features.labels) + 1
    for start in range(0, len(ids), at_once):
        some = ids[start : start + at_once]
        part = labels.take(np.tile(np.arange(width), len(some))).reset_index(drop=True)
        part.insert(0, "id", pd.Categorical(some).repeat(width))
        yield part.assign(value=features.matrix(some)[:, chosen].ravel())
