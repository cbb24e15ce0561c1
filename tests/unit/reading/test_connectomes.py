"""Ready-made networks, from their files to a model."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import open_batches, write_layer
from cohortgraph.data.files import Inventory
from cohortgraph.errors import InputError
from cohortgraph.study.cohorts.connectome_layer import ConnectomeLayer
from numpy.testing import assert_allclose, assert_array_equal
from support import plan, run_steps, small_study, write_cohort

WEIGHTS = np.array([[0, 7, 3, 0], [7, 0, 1, 0], [3, 1, 0, 20], [0, 0, 20, 0]], float)
LABELS = ["r1", "r2", "r9", "r10"]
FRAME = pd.DataFrame(WEIGHTS, LABELS, LABELS)
MIXED = FRAME.iloc[[2, 0, 3, 1], [2, 0, 3, 1]]
BARE = {"header": False, "index": False}
TABLE = {"id": "id", "source": "from", "target": "to", "weight": "n"}
EDGES = "id,from,to,n\na,r2,r1,7\na,r1,r9,3\na,r9,r1,3\na,r2,r9,1\nb,r1,r2,5\na,r9,r10,20\n"


@pytest.fixture
def stored(tmp_path):
    def read(content, **settings):
        (tmp_path / "a.txt").write_text(content)
        path = tmp_path / ("a.txt" if "id" in settings else "{id}.txt")
        layer = ConnectomeLayer(kind="connectome", path=path, **settings)
        folder = tmp_path / f"batch{len(list(tmp_path.iterdir()))}"
        write_layer(folder, layer.read(sorted(layer.holdings(Inventory()))), layer.screen)
        return open_batches([folder])

    return read


def bare(weights, **options):
    return pd.DataFrame(weights).to_csv(**BARE, **options)


LAYOUTS = {
    "labels last": (MIXED.assign(node=MIXED.index.str.upper()).to_csv(index=False), {}),
    "remarks": (MIXED.assign(note="seen").to_csv(), {"ignore": "note"}),
    "bare": (bare(WEIGHTS, sep="\t"), {}),
    "MRtrix": (
        "# command_history: tck2connectome tracks.tck nodes.mif out.txt\n"
        + bare(np.triu(WEIGHTS + 5 * np.eye(4)), sep=" ", float_format="%d"),
        {},
    ),
    "lower triangle": (bare(np.where(np.tri(4), WEIGHTS, np.nan), na_rep="NaN"), {}),
    "infinite diagonal": (bare(np.where(np.eye(4), np.inf, WEIGHTS)), {}),
    "labelled": (MIXED.to_csv(), {}),
    "labelled triangle": ((MIXED * np.tri(4).T).to_csv(), {}),
    "XCP-D": (MIXED.to_csv(sep="\t", index_label="Node"), {}),
    "R": (MIXED.to_csv(sep=" ", index_label=False), {}),
    "rows in another order": (MIXED.iloc[::-1].to_csv(), {}),
    "header only": (MIXED.to_csv(index=False), {}),
    "row labels only": (MIXED.to_csv(header=False), {}),
    "row numbers": (MIXED.reset_index(drop=True).to_csv(), {}),
    "numbered": (pd.DataFrame(WEIGHTS).to_csv(), {"header": True}),
    "names": (bare(MIXED), {"names": MIXED.columns.tolist()}),
    "unassigned": (bare(np.pad(WEIGHTS, (1, 0), constant_values=9)), {"ignore": 1}),
    "averaged": (bare(WEIGHTS * (0.5 + np.tri(4))), {"average_directions": True}),
    "edge table": (EDGES, TABLE),
    "chosen nodes": (EDGES + "a,r1,other,4\n", {**TABLE, "nodes": LABELS}),
}


@pytest.mark.parametrize(("content", "settings"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout_changes_nothing(stored, content, settings):
    assert_array_equal(stored(content, **settings).arrays["a"], WEIGHTS)


def test_directed_edges_lead_from_row_to_column(stored):
    expected = np.triu(WEIGHTS)
    expected[:2, :2], expected[2, 0] = [[0, 0], [7, 0]], 3
    assert_array_equal(stored(EDGES, **TABLE, directed=True).arrays["a"], expected)
    shuffled = pd.DataFrame(expected, LABELS, LABELS).iloc[[3, 1, 0, 2], [1, 2, 3, 0]]
    assert_array_equal(stored(shuffled.to_csv(), directed=True).arrays["a"], expected)


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ("log1p", np.log([8, 4, 1, 2, 1, 21])),
        ("rank", [0.75, 0.5, 0, 0.25, 0, 1]),
        ("binary", [1, 1, 0, 1, 0, 1]),
    ],
)
def test_transforms_keep_zeros(stored, transform, expected):
    found = stored(MIXED.to_csv(), transform=transform).arrays["a"]
    assert_allclose(found[np.triu_indices(4, 1)], expected)
    assert_array_equal(found, found.T)


@pytest.mark.parametrize("filling", [0, np.nan])
def test_an_empty_node_has_missing_edges(stored, filling):
    content = bare(np.pad(WEIGHTS, (0, 1), constant_values=filling), na_rep="n/a")
    layer = stored(content)
    assert layer.checks["a"] == {"reason": "", "missing_values": 0, "empty_nodes": "5"}
    assert np.isnan([layer.arrays["a"][4, :4], layer.arrays["a"][:4, 4]]).all()
    assert "more than 10%" in stored(content, max_empty_nodes=0.1).checks["a"]["reason"]
    isolated = stored(content, zero_nodes="isolated").arrays["a"]
    assert_array_equal(isolated[4, :4], [filling] * 4)


def test_a_network_without_edges_is_excluded(stored):
    assert stored(bare(np.eye(4)), zero_nodes="isolated").checks["a"]["reason"] == "no edges"


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (",17,4,9\n17,0,1,2\n4,1,0,3\n9,2,3,0\n", {}, "whole numbers 17, 4, 9"),
        (bare(WEIGHTS[:3]), {}, "3 rows and 4 columns"),
        (bare(WEIGHTS + np.tri(4)), {}, "not symmetric: from '1' to '2'"),
        (FRAME.rename(index={"r1": "x"}).to_csv(), {}, "different labels"),
        (bare(-WEIGHTS), {"transform": "log1p"}, "log1p is for counts"),
        (EDGES + "a,r1,r2,8\n", TABLE, "not symmetric"),
        (EDGES + "a,r2,r1,8\n", TABLE, "lines 2 and 8"),
        (EDGES, {**TABLE, "weight": None}, "holds the `weight`"),
        (EDGES, {**TABLE, "nodes": ["R_1", "R_2"]}, "lacks most"),
    ],
)
def test_doubtful_connectomes_are_refused(stored, content, settings, message):
    with pytest.raises(InputError, match=message):
        stored(content, **settings)


@pytest.mark.parametrize("directed", [False, True])
def test_a_study_predicts_from_counts(tmp_path, directed):
    cohort = write_cohort(tmp_path)
    random = np.random.default_rng(1)
    for person, trait in pd.read_csv(tmp_path / "people.csv")[["id", "trait"]].to_numpy():
        counts = random.poisson(50 * np.exp(0.4 * trait * (np.arange(8) < 4)), (8, 8))
        (tmp_path / f"{person}.csv").write_text(bare(counts if directed else np.triu(counts)))
    layer = {"kind": "connectome", "path": "{id}.csv", "header": False, "directed": directed}
    cohort["layers"] = {"tracts": layer}
    study = small_study(cohort)
    study["networks"] = {"pearson": {"method": "given", "layer": "tracts"}}
    if directed:
        study["features"] = {"curves": {"method": "edges", "network": "pearson"}}
        study["models"]["average"]["method"] = "ridge"
        with pytest.raises(InputError, match="is a directed connectome"):
            plan(tmp_path, study)
        study["networks"]["pearson"]["edges"] = "directed"
    performance = run_steps(tmp_path, study)("analyses/severity/performance.tsv")
    r2 = performance[performance["measure"] == "r2"].set_index("model")["estimate"]
    assert r2["baseline_ridge"] > r2["baseline_covariates"] + 0.2
