"""Models that earlier versions saved must open and give the scores that they gave."""

import tarfile

import cohortgraph as cg
import pandas as pd
import pytest
from cohortgraph.study.saved import FORMAT_VERSION
from numpy.testing import assert_allclose
from support import ROOT


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_kept_models_score_as_before(tmp_path, version):
    with tarfile.open(ROOT / f"tests/saved_models/format{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    expected = pd.read_csv(tmp_path / "scores.csv", index_col="model")
    assert len(expected) > 80
    for name, scores in expected.iterrows():
        found = cg.predict(tmp_path / "models" / name, tmp_path / "study.yaml").table
        assert_allclose(found.iloc[:, -1], scores, rtol=1e-5, atol=1e-7, err_msg=name)
