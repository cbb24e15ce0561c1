"""The same values in every format give the same result."""

import bz2
import gzip
import zipfile
from datetime import date
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import scipy.io
from cohortgraph import limits
from cohortgraph.data.reading.grids import read_grid
from cohortgraph.data.reading.tables import Spelling, read_table
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError
from cohortgraph.study.cohorts.connectome_layer import ConnectomeLayer
from cohortgraph.study.cohorts.series_layers import TimeseriesLayer
from cohortgraph.study.cohorts.tables import IndividualsTable
from numpy.testing import assert_array_equal

PEOPLE = pd.DataFrame(
    {
        "id": ["007", "7", "x"],
        "age": [34.5, 41, np.nan],
        "site": ['Zürich "Nord"', "None", "Oslo"],
        "number": [12345678901, 2, 3],
    }
)
SERIES = np.array([[0.5, -1.5, 3], [2, np.nan, 1.25], [1, 4, 2], [0.1, 0.2, 0.3]])
WEIGHTS = np.array([[0, 0.7, 0.3], [0.7, 0, -0.1], [0.3, -0.1, 0]])
NODES = ["a", "b", "c"]


def readstat(writer):
    def write(path, frame):
        getattr(pyreadstat, writer)(frame, str(path))

    return write


def write_r(path, frame):
    import rdata

    rdata.write_rds(path, frame.astype({"id": object, "site": object, "number": float}))


def write_workbook(path, frame):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"variable": ["age"], "unit": ["years"]}).to_excel(book, sheet_name="Codes")
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "Baseline"


def write_old_workbook(path, frame):
    import xlwt

    sheet = (book := xlwt.Workbook()).add_sheet("Data")
    for (row, column), value in np.ndenumerate(np.vstack([frame.columns, frame])):
        sheet.write(row + 2, column + 1, None if pd.isna(value) else value)
    book.save(path)


def write_mat73(path, **arrays):
    """MATLAB's HDF5 form stores columns first."""
    import h5py

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            stored = file.create_dataset(name, data=array.T, compression="gzip")
            stored.attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


TABLES = {
    "xlsx": write_workbook,
    "xls": write_old_workbook,
    "ods": lambda path, frame: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "parquet": lambda path, frame: frame.set_index("id").to_parquet(path),
    "sav": readstat("write_sav"),
    "dta": readstat("write_dta"),
    "xpt": readstat("write_xport"),
    "rds": write_r,
    **dict.fromkeys(
        ["csv.gz", "csv.bz2", "csv.xz", "csv.zip"], lambda path, frame: frame.to_csv(path)
    ),
}


def roster(path, **settings):
    return Roster.of([IndividualsTable(path=path, **{"id": "id", **settings}).read()])


def series(path, **settings):
    pattern = path.with_name(path.name.replace("p", "{id}", 1))
    return dict(TimeseriesLayer(kind="timeseries", path=pattern, **settings).read(["p"]))["p"]


def connectome(path, **settings):
    pattern = path.with_name(path.name.replace("p", "{id}", 1))
    found = dict(ConnectomeLayer(kind="connectome", path=pattern, **settings).read(["p"]))["p"]
    return found.mask(np.eye(len(found), dtype=bool), 0)


@pytest.mark.parametrize("suffix", TABLES)
def test_tables(tmp_path, suffix):
    TABLES[suffix](path := tmp_path / f"people.{suffix}", PEOPLE)
    people = roster(path)
    assert people.ids.tolist() == PEOPLE["id"].tolist()
    assert_array_equal(people.typed("age"), PEOPLE["age"])
    assert people.typed("site").tolist() == PEOPLE["site"].tolist()
    assert roster(path, id="number").ids.tolist() == ["12345678901", "2", "3"]
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(InputError, match="cannot be read"):
        roster(path)


def test_workbooks_name_their_sheet_and_row(tmp_path):
    write_workbook(path := tmp_path / "people.xlsx", PEOPLE.assign(seen=date(2020, 3, 1)))
    assert roster(path).text("seen")["x"] == "2020-03-01"
    with pytest.raises(InputError, match="line 4, column 'site'"):
        roster(path).numbers("site")
    with pytest.raises(InputError, match=r"'Codes', 'Data'.*`sheet`"):
        roster(path, id=None)
    assert roster(path, id=None, sheet="Data").text("id")["2"] == "7"
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        roster(path, sheet="data")


def test_format_overrides_a_suffix(tmp_path):
    PEOPLE.to_csv(path := tmp_path / "people.xls", sep="\t")
    with pytest.raises(InputError, match="`format: text`"):
        roster(path)
    assert len(roster(path, format="text").ids) == 3


def test_what_was_inferred_is_logged(tmp_path, caplog):
    (path := tmp_path / "people.csv").write_text("Title\nid;age\na;1,5\n")
    with caplog.at_level("INFO", "cohortgraph"):
        roster(path)
    assert "separator: ';', decimal: ',', skip: 1, header_rows: 1" in caplog.text


MATRICES = {
    "npy": np.save,
    "npz": lambda path, array: np.savez_compressed(path, values=array, times=np.arange(4)),
    "mat": lambda path, array: scipy.io.savemat(path, {"ROISignals": array, "TR": 2}),
    "struct.mat": lambda path, array: scipy.io.savemat(
        path, {"a": {"b": array}}, do_compression=True
    ),
    "v73.mat": lambda path, array: write_mat73(path, ROISignals=array),
    "xlsx": lambda path, array: pd.DataFrame(array).to_excel(path, header=False, index=False),
    "txt": lambda path, array: np.savetxt(path, array, "%16.8e", "\t", "\t\n"),  # DPABI, GRETNA
}


@pytest.mark.parametrize("suffix", MATRICES)
def test_matrices_without_labels(tmp_path, suffix):
    write, path = MATRICES[suffix], tmp_path / f"p.{suffix}"
    write(path, SERIES)
    with pytest.raises(InputError, match="nodes_in"):
        series(path)
    assert_array_equal(series(path, nodes_in="columns"), SERIES)
    write(path, SERIES.T)
    found = series(path, nodes_in="rows", names=NODES)
    assert found.columns.tolist() == NODES
    assert_array_equal(found, SERIES)
    with pytest.raises(InputError, match=r"3 (cells|columns)"):
        series(path, nodes_in="rows", names=NODES[:2])
    write(path, WEIGHTS + np.diag([np.inf] * 3))
    assert_array_equal(connectome(path), WEIGHTS)


@pytest.mark.parametrize("write", ["to_parquet", "to_excel"])
def test_matrices_with_labels(tmp_path, write):
    path = tmp_path / ("p.xlsx" if write == "to_excel" else "p.parquet")
    getattr(frame := pd.DataFrame(SERIES, columns=NODES), write)(path)
    assert_array_equal(series(path)[NODES], SERIES)
    getattr(frame.T.add_prefix("t"), write)(path)
    assert_array_equal(series(path, nodes_in="rows")[NODES], SERIES)
    getattr(pd.DataFrame(WEIGHTS, NODES, NODES).iloc[::-1], write)(path)
    assert_array_equal(connectome(path).loc[NODES, NODES], WEIGHTS)


def test_an_r_matrix_has_its_names():
    import rdata

    named = rdata.TESTDATA_PATH / "generated/test_full_named_matrix__xdr__version_2.rda"
    table = read_table(named, "", Spelling())
    assert table.text("").tolist() == ["dim0_0", "dim0_1"]
    assert table.numbers("dim1_2").tolist() == [3, 6]


def test_r_tables_inside_lists_and_bioconductor_objects():
    from cohortgraph.data.reading.tables import Spelling, read_table

    path = Path(__file__).parents[2] / "reference/containers.rda"
    for name in ("nested.layers.rna", "nested.unnamed.2", "eset.exprs"):
        table = read_table(path, "", Spelling(object=name))
        assert table.text("").tolist() == ["g1", "g2"]
        assert table.numbers("p3").tolist() == [5, 6]
    assert read_table(path, "", Spelling(object="eset.phenoData")).numbers("age").sum() == 150
    with pytest.raises(InputError, match=r"holds 'nested\.layers\.rna', .* under `object`"):
        read_table(path, "", Spelling())


def test_no_r_table_hides_or_spoils_another():
    path = Path(__file__).parents[2] / "reference/workspace.rda"
    for number, name in enumerate(["partly.1", "partly.2", "twice.visit", "twice.visit (2)"], 1):
        assert read_table(path, "id", Spelling(object=name)).numbers("x").tolist() == [number]
    with pytest.raises(InputError, match=r"repeated cannot be read .* the same name"):
        read_table(path, "id", Spelling(object="repeated"))


def test_names_from_a_file(tmp_path):
    np.save(path := tmp_path / "p.npy", SERIES)
    (tmp_path / "atlas.tsv").write_text("index\tlabel\n1\ta\n2\tb\n3\tc\n")
    (tmp_path / "atlas.txt").write_text("a\nb\nc\n")
    for source in [{"path": "atlas.tsv", "column": "label"}, {"path": "atlas.txt"}]:
        source["path"] = tmp_path / source["path"]
        assert series(path, names=source).columns.tolist() == NODES


def cells(*entries):
    array = np.empty((1, len(entries)), object)
    for place, entry in enumerate(entries):
        array[0, place] = entry
    return array


def test_conn(tmp_path):
    names = cells("Grey Matter", "noise", "a", "b", "c", "Effect of rest")
    data = cells(SERIES[:, :1], SERIES, *SERIES.T[:, :, None], np.ones((4, 1)))
    scipy.io.savemat(path := tmp_path / "p.mat", {"data": data, "names": names})
    assert series(path).equals(pd.DataFrame(SERIES, columns=pd.Index(NODES, object)))
    fisher = np.column_stack([np.ones(3), WEIGHTS + np.diag([np.nan] * 3)])
    saved = {"Z": fisher, "names": cells(*NODES), "names2": cells("Grey", *NODES), "SE": fisher}
    scipy.io.savemat(path, saved)
    assert_array_equal(connectome(path).loc[NODES, NODES], WEIGHTS)


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("command", ["tck2connectome a.tck b.mif p (version=3.0.4)", "a,b c,d"])
def test_mrtrix(tmp_path, separator, command):
    """Its comment is no header, even with as many words as there are nodes."""
    triangle = "0,7,3\n0,5,1\n0,0,0\n".replace(",", separator)
    (path := tmp_path / "p.txt").write_text(f"# command_history: {command}\n{triangle}")
    assert connectome(path).columns.tolist() == ["1", "2", "3"]
    assert_array_equal(connectome(path), [[0, 7, 3], [7, 0, 1], [3, 1, 0]])


@pytest.mark.parametrize(
    "name", ["matrix_4.2c_SOL2", "matrix_6.5.1_GLNX86", "matrix_7.4_GLNX86", "sparse_7.4_GLNX86"]
)
def test_files_that_matlab_saved(name):
    """They come with SciPy."""
    path = Path(scipy.io.__file__).parent / f"matlab/tests/data/test{name}.mat"
    table = read_grid(path, Spelling(), "columns", None)
    assert table.matrix(table.names).tolist() == [[1, 2, 3, 4, 5], [2, 0, 0, 0, 0], [3, 0, 0, 0, 0]]


def test_confounds_that_fmriprep_wrote():
    """They come with nilearn."""
    folder = Path(find_spec("nilearn").origin).parent / "interfaces/fmriprep/data"
    for name in ("test_desc-confounds_regressors", "test-v21_desc-confounds_timeseries"):
        table = read_grid(path := folder / f"{name}.tsv", Spelling(), "columns", False)
        expected = pd.read_table(path)
        np.testing.assert_allclose(table.matrix(expected.columns.tolist()), expected, 1e-12)


def test_redcap_is_known_by_its_last_column(tmp_path):
    (path := tmp_path / "export.csv").write_text("study_id,q1,mood_complete\na,3,2\n")
    assert read_table(path, "study_id", Spelling()).bookkeeping == {"mood_complete"}


def test_arrays_that_are_no_single_matrix(tmp_path):
    np.save(path := tmp_path / "p.npy", cells(SERIES, SERIES[:2]))
    with pytest.raises(InputError, match="one array of numbers for each individual"):
        series(path)
    np.save(path, np.ones((2, 3, 3)))
    with pytest.raises(InputError, match="2 by 3 by 3"):
        series(path)
    scipy.io.savemat(path := tmp_path / "p.mat", {"r": WEIGHTS, "z": 2 * WEIGHTS})
    with pytest.raises(InputError, match="`object`"):
        connectome(path)
    assert_array_equal(connectome(path, object="z"), 2 * WEIGHTS)


def write_zip(path, array):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner", array.tobytes())


PACKED = {
    "csv.gz": lambda path, array: path.write_bytes(gzip.compress(array.tobytes())),
    "rda": lambda path, array: path.write_bytes(bz2.compress(array.tobytes())),
    "csv.zip": write_zip,
    "xlsx": write_zip,
    "parquet": lambda path, array: pd.DataFrame(array).to_parquet(path),
    "zsav": lambda path, array: pyreadstat.write_sav(
        pd.DataFrame(array).add_prefix("v"), str(path), compress=True
    ),
    **{suffix: MATRICES[suffix] for suffix in ["npz", "struct.mat", "v73.mat"]},
}


@pytest.mark.parametrize("suffix", PACKED)
def test_the_limit_on_unpacked_size(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(limits, "MAX_UNPACKED", 100_000)
    PACKED[suffix](path := tmp_path / f"p.{suffix}", np.zeros((20_000, 2)))
    assert path.stat().st_size < limits.MAX_UNPACKED
    with pytest.raises(InputError, match="when unpacked"):
        roster(path)
