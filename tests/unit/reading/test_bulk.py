"""pyarrow's quick way through a regular file gives what Python's reader gives."""

import numpy as np
import pytest
from cohortgraph.data.reading import bulk
from cohortgraph.data.reading.grids import read_grid
from cohortgraph.data.reading.tables import Spelling, read_table
from cohortgraph.errors import InputError

USUAL = ["1.5", "-2", "0.25", "1e-3", "12.75"]
ODD = ["", "NA", ".", " 4", "4 ", "5.", "+3", "1,5", "x", "x9", '"7"', '"a,b"', "inf", "gone", '"']


def random_file(random):
    separator, (rows, columns) = random.choice(list(",;\t ")), random.integers(2, 5, 2)
    cells = np.where(
        random.random((rows, columns)) < 0.12,
        random.choice(ODD, (rows, columns)),
        random.choice(USUAL, (rows, columns)),
    ).tolist()
    if separator != "," and random.random() < 0.4:
        cells = [[cell.replace(".", ",") for cell in row] for row in cells]
    label, end = random.choice(["p{}", '"p{}"', "00{}"]), separator * (random.random() < 0.2)
    header = ["id"] * (random.random() < 0.8) + list("abcd"[:columns])
    table = [header, *([label.format(place), *row] for place, row in enumerate(cells))]
    return "".join(separator.join(row) + end + "\n" for row in table)


def content(read, path):
    try:
        table = read(path)
        numbers = table.matrix(table.names[1:]).tolist()
    except InputError:
        return "refused"
    return repr([table.names, np.diff(table.cells.index).tolist(), numbers])


SPELLING = Spelling(missing={"*": ["gone"]})
READERS = {
    "table": lambda path: read_table(path, None, SPELLING, labels=[]),
    "grid": lambda path: read_grid(path, SPELLING, "columns", None),
    "turned grid": lambda path: read_grid(path, SPELLING, "rows", None),
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_both_ways_agree_on_random_files(tmp_path, monkeypatch, read):
    random, path, accepted = np.random.default_rng(1), tmp_path / "file.txt", 0
    monkeypatch.setattr(bulk, "AT_ONCE", 20)
    for _ in range(100):
        path.write_text(written := random_file(random))
        quick = content(read, path)
        with monkeypatch.context() as patch:
            patch.setattr(bulk, "regular_cells", lambda *_, **__: None)
            assert quick == content(read, path), written
        accepted += quick != "refused"
    assert accepted > 30


def test_labels_keep_their_zeros_among_numbers(tmp_path):
    (path := tmp_path / "series.csv").write_text("a,run,b\n0.5,01,1\n1.5,02,2\n")
    table = read_grid(path, Spelling(labels=["Run"]), None, None)
    assert table.text("run").tolist() == ["01", "02"]
    assert table.cells["b"].dtype == float
