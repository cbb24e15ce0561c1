"""Reading each format through its layer, with all checks, against a library's bare reader."""

import gzip
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.csv
from benchmarks import cohorts
from benchmarks.frame import Case, Inputs, Peer, Timed, close
from cohortgraph.study.cohorts.connectome_layer import ConnectomeLayer
from cohortgraph.study.cohorts.series_layers import TimeseriesLayer
from cohortgraph.study.cohorts.table_layer import TableLayer


class Folder:
    """It is deleted with the input."""

    def __init__(self):
        self._scratch = TemporaryDirectory()
        self.path = Path(self._scratch.name)


@dataclass
class Files:
    folder: Folder
    pattern: Path
    ids: list[str]

    @property
    def paths(self):
        return [Path(str(self.pattern).format(id=person)) for person in self.ids]


def written(name, write, frame, files=1):
    folder = Folder()
    found = Files(folder, folder.path / name, [f"sub-{number}" for number in range(files)])
    for path in found.paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path == found.paths[0]:
            write(path, frame)
        else:
            path.hardlink_to(found.paths[0])
    return found


def quickest(*readers):
    """Which is quickest depends on the shape of the file."""

    def call(files):
        rounds = []
        for read in readers:
            start = time.process_time()
            result = [read(path) for path in files.paths][-1]
            rounds.append(Timed(time.process_time() - start, result))
        return min(rounds, key=lambda each: each.seconds)

    return call


def with_pandas(path, **options):
    return pd.read_table(path, **options).to_numpy()


def with_pyarrow(path, labelled=False, skip=0):
    options = pyarrow.csv.ReadOptions(use_threads=False, block_size=2**24, skip_rows=skip)
    table = pyarrow.csv.read_csv(path, options, pyarrow.csv.ParseOptions(delimiter="\t"))
    return np.column_stack(table.columns[labelled:])


def with_numpy(path):
    return np.loadtxt(path, skiprows=1)


def as_tsv(path, frame, **options):
    frame.to_csv(path, sep="\t", **{"index": False, "float_format": "%.6f", **options})


def series(name, write, files, time_points, nodes):
    frame = pd.DataFrame(cohorts.series(nodes, time_points)).add_prefix("r")
    return written(name, write, frame, files)


def series_case(title, name, write, peer, bound_by="", sizes=None, **settings):
    def ours(files):
        path = files.folder.path if "bids" in settings else files.pattern
        layer = TimeseriesLayer(kind="timeseries", path=path, **settings)
        return [frame for _, frame in layer.read(files.ids)][-1]

    small, large = sizes or ((40, 150, 90), (4, 1200, 360))
    keys = "files", "time_points", "nodes"
    inputs = Inputs(
        partial(series, name, write), *(dict(zip(keys, s, strict=True)) for s in (small, large))
    )
    return Case(f"reading {title}", inputs, ours, peer, close(1e-12), bound_by=bound_by)


def write_1d(path, frame):
    text = frame.add_prefix("#").to_csv(sep="\t", index=False, float_format="%.6f")
    path.write_bytes(gzip.compress(text.encode()))


def write_xcpd(path, frame):
    as_tsv(path, frame.assign(r3=np.nan), na_rep="n/a", float_format=None)


def write_mat(path, frame):
    from scipy.io import savemat

    savemat(path, {"ROISignals": frame.to_numpy()}, do_compression=True)


def with_scipy(path):
    from scipy.io import loadmat

    return loadmat(path)["ROISignals"]


def connectomes(files, nodes):
    labels = [f"r{node}" for node in range(nodes)]
    weights = np.corrcoef(cohorts.series(nodes, 200).T)
    frame = pd.DataFrame(weights, pd.Index(labels, name="Node"), labels)
    return written("{id}.tsv", partial(as_tsv, index=True), frame, files)


def read_connectomes(files):
    layer = ConnectomeLayer(kind="connectome", path=files.pattern)
    return [network for _, network in layer.read(files.ids)][-1].fillna(1)


def table_case(title, name, write, peer, bound_by, sizes, **settings):
    def make(individuals, variables):
        table = cohorts.measurements(individuals, variables).round(4)
        return written(name, write, table)

    def ours(files):
        return TableLayer(kind="table", path=files.pattern, **settings)._values()

    inputs = Inputs(make, *({"individuals": n, "variables": p} for n, p in sizes))
    return Case(f"reading {title}", inputs, ours, peer, close(1e-12), bound_by=bound_by)


def write_genes(path, table, above=""):
    table = table.T.rename_axis("Name")
    if above:
        table.insert(0, "Description", "na")
    with path.open("wb") as file:
        file.write(above.format(len(table), table.shape[1] - 1).encode())
        options = pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none")
        pyarrow.csv.write_csv(pyarrow.Table.from_pandas(table.reset_index()), file, options)


def readstat_case(suffix, kind, bound_by=""):
    def write(path, table):
        import pyreadstat

        getattr(pyreadstat, f"write_{kind}")(table.reset_index(), str(path))

    def read(path):
        import pyreadstat

        return getattr(pyreadstat, f"read_{kind}")(path)[0].set_index("id").to_numpy()

    peer = Peer("pyreadstat", quickest(read))
    return table_case(f".{suffix}", f"t.{suffix}", write, peer, bound_by, SURVEYS, id="id")


def write_rds(path, table):
    import rdata

    rdata.write_rds(path, table.reset_index().astype({"id": object}))


def with_rdata(path):
    import rdata

    return rdata.read_rds(path).set_index("id").to_numpy()


def unkept(case):
    """The reader of R's files remembers the last one."""
    from cohortgraph.data.formats import r_data

    read = case.ours
    case.ours = lambda files: r_data._tables.cache_clear() or read(files)
    return case


ANY = "pandas or pyarrow or NumPy, the quickest"
EITHER = "pandas or pyarrow, the quicker"
BARE = Peer(ANY, quickest(with_pandas, with_pyarrow, with_numpy))
LABELLED = partial(with_pandas, index_col=0), partial(with_pyarrow, labelled=True)
OMICS, SURVEYS = ((80, 3000), (400, 18_000)), ((300, 40), (3000, 100))
TURNED = {"individuals_in": "columns"}

CASES = [
    series_case("series", "{id}.tsv", as_tsv, BARE),
    series_case("diaries", "{id}.tsv", as_tsv, BARE, sizes=((100, 60, 8), (1000, 120, 12))),
    series_case("C-PAC's .1D.gz", "{id}.1D.gz", write_1d, BARE),
    series_case(
        "XCP-D's folders",
        "{id}/func/{id}_task-rest_atlas-A_stat-mean_timeseries.tsv",
        write_xcpd,
        Peer(EITHER, quickest(with_pandas, lambda path: with_pyarrow(path).astype(float))),
        bids={},
        centre=False,
    ),
    series_case(
        "series with a row a node",
        "{id}.txt",
        lambda path, frame: np.savetxt(path, frame.T, "%.8e"),
        Peer("NumPy", quickest(lambda path: np.loadtxt(path).T)),
        nodes_in="rows",
    ),
    series_case(".npy", "{id}.npy", np.save, Peer("NumPy", quickest(np.load)), nodes_in="columns"),
    series_case(
        ".mat",
        "{id}.mat",
        write_mat,
        Peer("SciPy", quickest(with_scipy)),
        "pymatreader, on SciPy",
        nodes_in="columns",
    ),
    Case(
        "reading connectomes",
        Inputs(connectomes, {"files": 40, "nodes": 90}, {"files": 10, "nodes": 450}),
        read_connectomes,
        Peer(EITHER, quickest(*LABELLED)),
    ),
    table_case(
        "genes by samples",
        "t.tsv",
        write_genes,
        Peer(EITHER, quickest(*(lambda path, read=read: read(path).T for read in LABELLED))),
        "",
        OMICS,
        **TURNED,
    ),
    table_case(
        "samples by genes",
        "t.tsv",
        cohorts.write_table,
        Peer(EITHER, quickest(*LABELLED)),
        "",
        OMICS,
        id="id",
    ),
    table_case(
        "GCT",
        "t.gct",
        partial(write_genes, above="#1.2\n{}\t{}\n"),
        Peer("pandas", quickest(lambda path: with_pandas(path, skiprows=2, index_col=[0, 1]).T)),
        "",
        OMICS,
        **TURNED,
    ),
    table_case(
        ".parquet",
        "t.parquet",
        lambda path, table: table.to_parquet(path),
        Peer("pandas", quickest(lambda path: pd.read_parquet(path).to_numpy())),
        "",
        ((80, 3000), (2000, 3000)),
        id="id",
    ),
    table_case(
        ".xlsx",
        "t.xlsx",
        lambda path, table: table.to_excel(path),
        Peer(
            "pandas with calamine",
            quickest(lambda path: pd.read_excel(path, index_col=0, engine="calamine").to_numpy()),
        ),
        "",
        ((300, 40), (1500, 100)),
        id="id",
    ),
    readstat_case("sav", "sav"),
    readstat_case("dta", "dta"),
    readstat_case("xpt", "xport", "pyreadstat"),
    unkept(
        table_case(
            ".rds",
            "t.rds",
            write_rds,
            Peer("rdata", quickest(with_rdata)),
            "",
            SURVEYS,
            id="id",
        )
    ),
]
