"""The simulation of recovery."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph import InputError
from cohortgraph.analyses.structure.recovery import TRUTHS, RecoveryScenario
from cohortgraph.analyses.structure.tables import likeness
from support import plan, run_steps


def study_of(**settings):
    analysis = {"kind": "simulation", "question": "recovery", **settings}
    return {"name": "small", "analyses": {"a": analysis}}


@pytest.mark.parametrize(
    ("truth", "edges"), [("sparse", 12), ("triangulated", 30), ("dense", 33), ("one_factor", 66)]
)
def test_truths_are_models_with_their_edges(truth, edges):
    for seed in range(5):
        precision = TRUTHS[truth](12, np.random.default_rng(seed))
        assert np.linalg.eigvalsh(precision)[0] > 0
        assert np.count_nonzero(np.triu(precision, 1)) == edges


def test_likeness_by_hand():
    one, other = np.array([0.5, 0.2, 0, 0]), np.array([0.4, 0, 0.1, 0])
    expected = {"shared_edges": 1, "overlap": 1 / 3}
    expected["weight_correlation"] = np.corrcoef(one, other)[0, 1]
    assert likeness(one, other) == pytest.approx(expected)


def test_a_scenario_does_not_depend_on_the_others():
    alone, among = (
        RecoveryScenario(truths, 8, 100, 0.5, 4, 1).replicate(3)[0].query("truth == 'dense'")
        for truths in (["dense"], ["sparse", "dense"])
    )
    pd.testing.assert_frame_equal(alone, among.reset_index(drop=True))


def test_large_samples_show_what_theory_says(tmp_path):
    study = study_of(truths=["sparse", "one_factor"], nodes=[10], sizes=[5000], replicates=3)
    result = run_steps(tmp_path, study, report=True)
    means = result("analyses/a/simulation.tsv").set_index(["truth", "estimator", "score"])["mean"]
    assert means["sparse", "ebic_glasso", "sensitivity"] == 1
    assert means["sparse", "ebic_glasso", "weight_correlation"] > 0.99
    assert (
        means["sparse", "tmfg", "specificity"] <= 21 / 35 + 1e-9
    )  # 24 edges, of which 10 are true
    assert means["one_factor", "logo", "sensitivity"] == pytest.approx(24 / 45)
    assert means["one_factor", "ebic_glasso", "sensitivity"] > 0.95
    alike = result("analyses/a/details/likeness.tsv").query("truth != against")
    ratios = alike.query("score == 'edge_ratio'").set_index("estimator")["mean"]
    assert ratios["truth"] == pytest.approx(10 / 45)
    assert ratios["ebic_glasso"] < 0.6 < ratios["tmfg"] == 1
    assert "came closest" in (tmp_path / "results/small/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"nodes": [60], "sizes": [50]}, "singular"),
        ({"question": "recover"}, "Did you mean 'recovery'"),
        ({"question": "thresholds", "truths": ["dense"]}, "no setting 'truths'"),
    ],
)
def test_faults(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        plan(tmp_path, study_of(**settings))
