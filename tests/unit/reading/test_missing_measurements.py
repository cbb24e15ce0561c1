import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import open_batches, write_layer
from cohortgraph.data.files import Inventory
from cohortgraph.study.cohorts.table_layer import TableLayer

IDS = ["whole", "two", "three", "nine"]


def layer_of(folder, fill=np.nan, **settings):
    """Ten measured variables, of which each individual lacks some, and five empty ones."""
    values = pd.DataFrame(1.0, IDS, [f"g{n}" for n in range(15)])
    values.iloc[:, 10:] = np.nan
    values.iloc[0, 10:] = fill
    for row, count in enumerate([0, 2, 3, 9]):
        values.iloc[row, :count] = np.nan
    values.to_csv(folder / "genes.csv", index_label="id")
    return TableLayer(kind="table", path=folder / "genes.csv", id="id", **settings)


@pytest.mark.parametrize("batches", [[IDS], [[person] for person in IDS]])
@pytest.mark.parametrize(("settings", "kept"), [({}, 2), ({"max_missing": 1}, 4)])
def test_whoever_lacks_too_much_is_excluded_in_any_batch(tmp_path, batches, settings, kept):
    layer = layer_of(tmp_path, **settings)
    for ids in batches:
        write_layer(tmp_path / ids[0], layer.read(ids), layer.screen)
    checks = open_batches([tmp_path / ids[0] for ids in batches]).checks
    reasons = [""] * kept + ["more than 20% of the values are missing"] * (4 - kept)
    assert [checks[person]["reason"] for person in IDS] == reasons
    assert ("20%" in layer.describe()) == (kept == 2)


def test_an_individual_is_read_again_when_more_variables_count(tmp_path):
    before = layer_of(tmp_path).holdings(Inventory())["two"].fingerprint
    assert layer_of(tmp_path, fill=1).holdings(Inventory())["two"].fingerprint != before
