"""Which estimators LIONESS takes, and that those treat training and new individuals alike."""

import cohortgraph as cg
import numpy as np
import pytest
from cohortgraph.study.networks.estimators import Estimated
from cohortgraph.study.networks.single_sample import Lioness, Perturbation
from examples import FROM_SERIES
from pydantic import TypeAdapter, ValidationError
from scipy import stats

SETTINGS = {
    name: TypeAdapter(Estimated).validate_python({"method": name, "layer": "genes", **more})
    for name, more in FROM_SERIES.items()
}
IGNORE_ORDER = {"smoothed_correlation", "group_graphical_lasso"}  # though they are for series


def accepted(name):
    try:
        return bool(Lioness(method="lioness", of=SETTINGS[name]))
    except ValidationError:
        return False


def people(seed):
    return np.random.default_rng(seed).multivariate_normal(np.zeros(5), 0.4 + 0.6 * np.eye(5), 100)


@pytest.mark.parametrize("name", [name for name in SETTINGS if accepted(name) and name != "ising"])
def test_training_and_new_individuals_have_edges_of_one_distribution(name):
    estimator = SETTINGS[name].estimator()
    trained = cg.lioness(people(0), estimator)
    new = cg.lioness(people(0), estimator, new=people(1))
    assert stats.ks_2samp(trained, new).statistic.mean() < 0.17  # about 0.12 by chance


def apart(estimator, training, new):
    """The mean Wasserstein distance between the two sets' edges, in standard deviations."""
    trained = cg.lioness(training, estimator)
    others = cg.lioness(training, estimator, new=new)
    pairs = zip(trained.T, others.T, strict=True)
    return np.mean([stats.wasserstein_distance(a, b) / a.std() for a, b in pairs if a.any()])


def test_training_and_new_individuals_have_ising_edges_of_one_distribution():
    # Binary answers give edges of few values, so the least shift fails the test above, even for
    # Pearson's correlation. This distance does not mind, and still tells mutual information apart.
    training, new = (np.vstack([people(seed), people(seed + 2)]) for seed in range(2))
    assert apart(cg.ising, training > 0, new > 0) < 0.25
    assert apart(lambda rows: cg.mutual_information(rows), training, new) > 0.25


def test_mutual_information_is_refused():
    assert accepted("spearman")
    assert not accepted("mutual_information")
    with pytest.raises(ValidationError, match="different scales"):
        Perturbation(method="perturbation", of=SETTINGS["mutual_information"], reference={"a": 1})
    with pytest.raises(cg.InputError, match="different scales"):
        cg.perturbation(people(0), people(1), cg.mutual_information)


@pytest.mark.parametrize(
    "name",
    [n for n, each in SETTINGS.items() if each.needs_time_order and n not in IGNORE_ORDER],
)
def test_python_refuses_what_needs_time_order(name):
    with pytest.raises(cg.InputError, match=f"`{name}` needs time order"):
        cg.lioness(people(0), SETTINGS[name].estimator())
