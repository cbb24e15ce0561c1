"""A time series layer of one variable."""

from functools import partial

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.study.networks.estimators import Estimated
from cohortgraph.study.study import load_study
from examples import FROM_SERIES, graph
from pydantic import TypeAdapter
from support import run_steps, small_study, write_cohort

ONE_SERIES = {"visibility_graph", "segment_warping"}


def test_a_visibility_graph_is_validated_against_the_baseline_and_saved(tmp_path):
    study = small_study(write_cohort(tmp_path, 30, nodes=4))
    study["cohorts"]["main"]["layers"]["signal"]["columns"] = ["r2"]
    study["networks"] = {"visible": {"method": "visibility_graph", "layer": "signal"}}
    study["features"] = {"curves": graph("visible", "none")}
    table = run_steps(tmp_path, study, report=True)("analyses/severity/predictions.tsv")
    predicted = table.pivot(index="id", columns="model", values="predicted")
    assert np.isfinite(predicted).all(axis=None)
    assert not predicted["baseline_ridge"].equals(predicted["baseline_covariates"])
    model = tmp_path / "results/small/analyses/severity/models/average"
    assert len(cg.predict(model, tmp_path / "study.yaml").table) == 30


def test_the_baseline_is_pearson_edges_or_three_summaries_that_span_no_gap(tmp_path):
    study = small_study(write_cohort(tmp_path, 8, nodes=4))
    study["features"]["edges"] = {"method": "edges", "network": "pearson"}
    loaded = load_study(study, tmp_path)
    baseline = loaded.cohorts["main"].layers["signal"].baseline_features("signal")
    assert baseline.key == loaded.features["edges"].key
    layer = Records(pd.DataFrame({"node": ["x"]}), {"a": np.c_[[1, 2, np.nan, 4, 5]]})
    (row,) = baseline.source().rows(Individuals.of_layer("signal", layer))
    assert row == pytest.approx([3, (10 / 3) ** 0.5, 2 / 2.5])
    assert len(baseline.source().labels(["x"])) == 3


@pytest.mark.parametrize("name", sorted(FROM_SERIES.keys() - ONE_SERIES))
def test_pairwise_estimators_refuse_it(name):
    series = pd.DataFrame({"r1": np.random.default_rng(0).normal(size=300)})
    options = FROM_SERIES[name] | ({"network": "contemporaneous"} if name == "var" else {})
    if name.startswith("group"):
        estimate, series = partial(getattr(cg, name), **options), [series]
    else:
        settings = {"method": name, "layer": "signal", **options}
        estimate = TypeAdapter(Estimated).validate_python(settings).estimator()
    with pytest.raises(cg.InputError, match="needs at least 2"):
        estimate(series)
