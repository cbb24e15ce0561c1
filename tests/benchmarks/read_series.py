"""Reading series files and a table of genes through their layers, against pandas.read_csv."""

import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from cohortgraph.data.files import Inventory
from cohortgraph.study.cohorts.series_layers import TimeseriesLayer
from cohortgraph.study.cohorts.table_layer import TableLayer

FILES = int(sys.argv[1]) if sys.argv[1:] else 1000
CASES = [  # files, time points, nodes, separator, number format, empty nodes
    (FILES // 10, 200, 111, "\t", "%.6f", 0),
    (FILES, 200, 111, "\t", "%.6f", 0),
    (FILES // 10, 2000, 111, "\t", "%.6f", 0),
    (FILES, 200, 111, "\t", "%.6f", 3),
    (FILES, 200, 111, ";", "%.6f", 0),  # with decimal commas
    (FILES, 200, 111, " ", "%.8e", 0),
    (FILES, 100, 10, ",", "%.3f", 0),
    (FILES // 50, 1200, 400, "\t", "%.17g", 3),
]


def seconds(*contenders, rounds=2):
    """The least CPU time of each, over alternating runs."""
    times = np.empty((rounds, len(contenders)))
    for place in np.ndindex(times.shape):
        start = time.process_time()
        contenders[place[1]]()
        times[place] = time.process_time() - start
    return times.min(axis=0)


def through_layer(layer, ids):
    return sum(np.nansum(series.to_numpy()[-1]) for _, series in layer.read(ids))


def through_pandas(paths, **spelling):
    return sum(np.nansum(pd.read_csv(path, **spelling).to_numpy()[-1]) for path in paths)


def series_files(folder, count, time_points, nodes, separator, style, empty):
    values = np.random.default_rng(1).normal(size=(time_points, nodes))
    values[:, :empty] = np.nan
    spelling = {"sep": separator, "decimal": "," if separator == ";" else "."}
    ids = list(map(str, range(count)))
    paths = [Path(folder, f"{person}.txt") for person in ids]
    series = pd.DataFrame(values).add_prefix("r")
    series.to_csv(paths[0], **spelling, index=False, float_format=style, na_rep="n/a")
    for path in paths[1:]:
        shutil.copy(paths[0], path)
    layer = TimeseriesLayer(kind="timeseries", path=Path(folder, "{id}.txt"))
    assert np.isclose(through_layer(layer, ids[:1]), through_pandas(paths[:1], **spelling))
    ours, theirs = seconds(
        partial(through_layer, layer, ids), partial(through_pandas, paths, **spelling)
    )
    print(
        f"{count} files of {time_points} by {nodes}, {separator!r}, {style}, {empty} empty: "
        f"{ours:.2f} s, {ours / theirs:.2f} times pandas"
    )


def gene_table(folder, genes, samples):
    values = np.random.default_rng(1).lognormal(size=(samples, genes)).round(4)
    columns = {f"s{place}": row for place, row in enumerate(values)}
    table = pa.table({"gene": [f"g{place}" for place in range(genes)], **columns})
    pyarrow.csv.write_csv(table, path := Path(folder, "genes.csv"))
    layer = TableLayer(kind="table", path=path, individuals_in="columns")
    ours, theirs = seconds(lambda: layer.read([]), lambda: pd.read_csv(path, index_col=0))
    layer.holdings(inventory := Inventory(Path(folder, "checksums.json")))
    (again,) = seconds(lambda: layer.holdings(inventory))
    assert (next(layer.read(["s1"]))[1].to_numpy() == values[1]).all()
    print(
        f"{genes} genes by {samples} samples: {ours:.2f} s, {ours / theirs:.2f} times pandas; "
        f"{again:.2f} s in a later plan"
    )


for run in [
    *(lambda folder, case=case: series_files(folder, *case) for case in CASES),
    partial(gene_table, genes=20_000, samples=FILES // 10),
    partial(gene_table, genes=20_000, samples=FILES),
]:
    with tempfile.TemporaryDirectory() as scratch:
        run(scratch)
