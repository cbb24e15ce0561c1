"""The quick way through a regular file gives what Python's reader gives."""

import numpy as np
import pytest
from cohortgraph.data.reading import bulk
from cohortgraph.data.reading.grids import read_grid
from cohortgraph.data.reading.tables import Spelling, read_table
from cohortgraph.errors import InputError

USUAL = ["1.5", "-2", "0.25", "1e-3", "12.75"]
ODD = ["", "NA", ".", " 4", "4 ", "5.", "+3", "1,5", "x", "x9", '"7"', '"a,b"', "inf", "gone", '"']
ODD += ["1e", "1e+", "-", "1.2.3", "e5", "1E2", "-.5", "1 2", "1e400", "é"]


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
    gap = separator * 2 if separator == " " and random.random() < 0.5 else separator
    lines = [gap.join(row) + end for row in table]
    if random.random() < 0.3:
        lines.insert(random.integers(2, len(lines) + 1), random.choice(["", lines[0]]))
    return random.choice(["\n", "\r\n"]).join(lines) + "\n" * random.integers(2)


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
    monkeypatch.setattr(bulk, "FEWEST_BYTES", 1)
    for _ in range(120):
        path.write_text(written := random_file(random), "utf-8")
        quick = content(read, path)
        with monkeypatch.context() as patch:
            patch.setattr(bulk, "regular_cells", lambda *_, **__: None)
            assert quick == content(read, path), written
        accepted += quick != "refused"
    assert accepted > 30


@pytest.mark.parametrize("style", ["%r", "%.18e", "%.6f", "%.15g", "%.25f"])
def test_each_number_is_the_nearest_float(tmp_path, style):
    random = np.random.default_rng(2)
    values = random.normal(size=20_000) * 10.0 ** random.integers(-9, 24, 20_000)
    ties = [f"{2**52 + n}.5" for n in range(10)] + [str(2**53 + n) for n in range(10)]
    cells = [*(style % value for value in values.tolist()), *ties]
    (path := tmp_path / "numbers.csv").write_text("a,b\n" + "".join(f"{c},1\n" for c in cells))
    found = read_grid(path, Spelling(), None, None).cells["a"]
    assert found.tolist() == list(map(float, cells))


def test_a_decimal_comma_never_joins_two_cells(tmp_path):
    (path := tmp_path / "series.csv").write_text("a,b\nNA,2\n1,5,2\n")
    with pytest.raises(InputError, match="line 3: found 3 cells"):
        read_grid(path, Spelling(decimal=",", separator=","), None, None)


def test_labels_keep_their_zeros_among_numbers(tmp_path):
    (path := tmp_path / "series.csv").write_text("a,run,b\n0.5,01,1\n1.5,02,2\n")
    table = read_grid(path, Spelling(labels=["Run"]), None, None)
    assert table.text("run").tolist() == ["01", "02"]
    assert table.cells["b"].dtype == float
