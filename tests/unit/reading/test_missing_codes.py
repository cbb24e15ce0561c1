"""A code for a missing value that nobody declared does not pass as a measurement."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.files import Inventory
from cohortgraph.data.reading.suspects import refuse_likely_codes
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError
from cohortgraph.study.cohorts.series_layers import TimeseriesLayer
from cohortgraph.study.cohorts.table_layer import TableLayer
from cohortgraph.study.cohorts.tables import IndividualsTable
from support import real_data

RATINGS = [1, 2, 3, 4, 5] * 3
AGES = list(range(18, 90, 5))
RANDOM = np.random.default_rng(1)


def check(*columns):
    values = np.array(columns, float).T
    refuse_likely_codes("x", values, list(map(str, range(len(columns)))))


@pytest.mark.parametrize(
    "column",
    [
        *([*RATINGS, code] for code in (-9, -8, -1, 9)),
        *([*AGES, code] for code in (999, -99, -1)),
        [*RATINGS, 98, 99],
        [-9999],
        [0, 1, 2, 3] * 3 + [-1],
        [*range(1, 8)] * 5 + [9],
    ],
)
def test_likely_codes(column):
    with pytest.raises(InputError, match="looks like a code"):
        check(column)


def test_real_values_pass():
    check([*AGES, 99])
    check([*range(-12, 12)])
    check([0, 2, 9])
    check([-1, 0, 1, 2] * 5)  # copy numbers
    check([-1, 0, 1, 2, 3, 3, 3] * 2, [*range(-3, 4)] * 2)
    check(np.log2(np.arange(20) + 0.5))
    check([*RATINGS * 3, 6, 6, 7, 9])  # a count that thins out
    check([*range(1, 8)] * 5 + [9], [*range(1, 10)] * 4)
    check([*RANDOM.normal(size=20), 9])
    counts = RANDOM.negative_binomial(
        0.3, 0.3 / (0.3 + RANDOM.lognormal(2, 2, (3000, 1))), (3000, 40)
    )
    assert (counts == 99).any()
    check(*counts)


def frame(code):
    return pd.DataFrame({"id": range(16), "q": [*RATINGS, code], "r": [*RATINGS[::-1], 2]})


READERS = {
    "column": lambda **settings: Roster.of([IndividualsTable(**settings).read()]).typed("q"),
    "sum": lambda **settings: IndividualsTable(
        derive={"s": {"sum": ["q", "r"]}}, **settings
    ).read(),
    "where": lambda **settings: IndividualsTable(where={"q": {"min": 1}}, **settings).read(),
    "table": lambda **settings: TableLayer(kind="table", **settings).holdings(Inventory()),
    "diary": lambda **settings: TimeseriesLayer(kind="timeseries", **settings).holdings(
        Inventory()
    ),
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_either_setting_settles_it(tmp_path, read):
    frame(99).to_csv(path := tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=r"'q' holds 99.*from 1 to 5.*`missing: \[99\]`"):
        read(path=path, id="id")
    read(path=path, id="id", missing=99)
    read(path=path, id="id", not_missing=99)


def test_a_series_file(tmp_path):
    frame(-999)[["q", "r"]].to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match="'q' holds -999"):
        list(TimeseriesLayer(kind="timeseries", path=tmp_path / "{id}.csv").read(["a"]))


def test_a_real_questionnaire():
    def held(name, **settings):
        path = real_data(f"mpsychor/{name}.csv")
        found = TableLayer(kind="table", path=path, **settings).holdings(Inventory())
        return {person: holding.fingerprint for person, holding in found.items()}

    with pytest.raises(InputError, match="holds -99"):
        held("wenchuan_semicolon_minus99")
    assert held("wenchuan_semicolon_minus99", missing=-99) == held("wenchuan")
