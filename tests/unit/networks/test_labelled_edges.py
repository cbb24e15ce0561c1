"""Labels that pass from one function to the next, and into the report."""

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.features.labels import edge_labels
from cohortgraph.report.words import feature_name
from cohortgraph.study.networks.modules import ModuleNetwork
from examples import NETWORKS
from pydantic import ValidationError
from scipy.spatial.distance import squareform

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=list("dcba"))
MODULES = {"m": ["a", "b"], "n": ["c", "d"]}


def test_a_row_of_lioness_is_measured_as_its_matrix():
    row = cg.lioness(TABLE).loc[7]
    matrix = pd.DataFrame(squareform(row), TABLE.columns, TABLE.columns)
    how = {"density": [0.3, 0.5], "negative": "absolute", "weighted": True, "metrics": ["strength"]}
    for curves in (cg.threshold_curves, cg.node_curves):
        pd.testing.assert_frame_equal(curves(row, **how), curves(matrix, **how))


def test_a_misspelt_member_is_refused():
    with pytest.raises(cg.InputError, match=r"`modules` names .?B"):
        cg.merge_nodes(TABLE, MODULES | {"m": ["a", "B"]})


def test_one_row_is_merged_on_the_scale_of_the_training_table():
    with pytest.raises(cg.InputError, match="`new`"):
        cg.merge_nodes(TABLE[:1], MODULES)
    alone = cg.merge_nodes(TABLE[list("abcd")], MODULES, new=TABLE[:1])
    pd.testing.assert_frame_equal(alone, cg.merge_nodes(TABLE, MODULES)[:1])


def test_clusters_cannot_be_smoothed():
    with pytest.raises(ValidationError, match="no coordinates"):
        ModuleNetwork(method="modules", of=NETWORKS["smoothed_correlation"], clusters=3)


@pytest.mark.parametrize(("directed", "names"), [(False, ["a – b"]), (True, ["a → b", "b → a"])])
def test_the_report_shows_an_edges_direction(directed, names):
    labels = edge_labels(["a", "b"], "weight", directed).assign(features=None)
    assert [feature_name(row) for _, row in labels.iterrows()] == names


def test_a_node_that_varies_only_by_rounding_spoils_no_other_edge():
    table = TABLE.assign(a=[0.3, 0.1 + 0.2] * 15)
    found = cg.partial_correlation(table, 0)
    pd.testing.assert_frame_equal(found.iloc[:3, :3], cg.partial_correlation(table[list("dcb")], 0))
    assert found["a"][:3].isna().all()
