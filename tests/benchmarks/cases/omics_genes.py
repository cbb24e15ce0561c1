"""Subtypes and models that diffuse each patient's genes."""

from itertools import product

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks.cases import omics_plain as plain
from benchmarks.frame import Case, Inputs, Peer, SharedStudy, close
from cohortgraph.analyses.subtypes.genes import nbs, srf
from cohortgraph.analyses.subtypes.genes.smooth_factors import FLOOR, smooth_factors
from cohortgraph.data.genes.interactome import Interactome
from cohortgraph.features.labels import feature_labels
from cohortgraph.models.design import Design
from cohortgraph.models.families import Binomial
from cohortgraph.models.genes.smoothed_t import SmoothedT
from cohortgraph.models.genes.supervised_walk import WalkProblem
from scipy import optimize, stats

SUBTYPES, ROUNDS, STEPS, SHUFFLES = 3, 50, 10, 1000


def tumours(genes, patients):
    """A network, mutations as genes by patients, and subtypes that ten genes each drive."""
    rng, subtypes = np.random.default_rng(0), np.arange(patients) % SUBTYPES
    driven = np.arange(genes)[:, None] // 10 == subtypes
    calls = rng.random((genes, patients)) < 20 / genes + 0.4 * driven
    return plain.random_network(genes), 1.0 * calls, subtypes


TUMOURS = Inputs(tumours, {"genes": 1000, "patients": 90}, {"genes": 6000, "patients": 300})
FEW_GENES = Inputs(tumours, {"genes": 200, "patients": 90}, {"genes": 800, "patients": 300})


def start_of(calls):
    rng = np.random.default_rng(0)
    return rng.random((len(calls), SUBTYPES)), rng.random((SUBTYPES, calls.shape[1]))


def stratify(given):
    network, calls, _ = given
    heat = cg.diffuse(network, calls).T
    values = nbs.with_quantiles(heat, nbs.mean_quantiles(heat)).T
    return smooth_factors(values, network, start_of(calls), 200, ROUNDS)[1]


def plain_stratify(given, tolerance=1e-6):
    """pyNBS's steps, with sparse graphs and small normal equations where it has dense ones."""
    network, calls, _ = given
    heat = plain.walk(plain.by_column(network), calls, tolerance=tolerance)
    degrees = network.sum(axis=0)[:, None]
    values = np.sort(heat, axis=0).mean(axis=1)[stats.rankdata(heat, axis=0).astype(int) - 1]
    factors, loadings = start_of(calls)
    for _ in range(ROUNDS):
        up = values @ loadings.T + 200 * (network @ factors) + FLOOR
        down = factors @ (loadings @ loadings.T) + 200 * degrees * factors + FLOOR
        factors = np.maximum(factors * up / down, FLOOR)
        factors /= factors.sum(axis=0)
        basis, small = np.linalg.qr(factors)
        loadings = np.maximum([optimize.nnls(small, y)[0] for y in values.T @ basis], FLOOR).T
    return loadings


def ranked(genes, patients):
    network, calls, subtypes = tumours(genes, patients)
    gains = stats.rankdata(cg.diffuse(network, calls), axis=0) - 0.86 * genes
    return gains, calls, 2, subtypes[:, None] == np.arange(SUBTYPES)


def plain_factors(given):
    gains, carriers, fewest, patients = given
    sets = np.array(sorted(product([False, True], repeat=SUBTYPES), key=sum))[:, ::-1]
    while True:
        barred = (carriers @ patients < fewest) @ sets.T
        features = sets[np.where(barred, -np.inf, gains @ (patients @ sets.T)).argmax(axis=1)]
        before, patients = patients, sets[(gains.T @ (features @ sets.T)).argmax(axis=1)]
        if (before == patients).all():
            return patients


def arcs(genes, patients):
    network, calls, subtypes = tumours(genes, patients)
    sources, targets = network.nonzero()
    features = np.c_[np.random.default_rng(0).random((len(sources), 19)), np.ones(len(sources))]
    seeds, members = (calls / calls.sum(axis=0)).T, np.eye(SUBTYPES)[subtypes]
    return WalkProblem(sources, targets, features, seeds, members, 0.3, 2e-3)


def with_autograd(problem):
    import torch

    sources, targets, features, seeds, members = (
        torch.tensor(getattr(problem, name))
        for name in ("sources", "targets", "features", "seeds", "members")
    )
    weights, eye = torch.zeros(20, dtype=float, requires_grad=True), torch.eye(seeds.shape[1])
    optimiser, sizes = torch.optim.Adam([weights], 0.1), members.sum(0)
    for _ in range(STEPS):
        walk = (0 * eye.double()).index_put((sources, targets), (features @ weights).sigmoid())
        system = eye - 0.7 * walk / walk.sum(1, keepdim=True)
        profiles = torch.linalg.solve(system, 0.3 * seeds, left=False)
        squares = torch.cdist(profiles, (members / sizes).T @ profiles) ** 2
        own = (squares * members * (sizes / (sizes - 1)) ** 2).sum(1)
        margins = own - (squares + 1e9 * members).min(1).values
        optimiser.zero_grad()
        ((margins / problem.softness).sigmoid().sum() + 0.1 * weights[:-1].abs().sum()).backward()
        optimiser.step()
    return weights.detach()


def expressed(genes, patients):
    network, calls, subtypes = tumours(genes, patients)
    values = np.random.default_rng(0).normal(size=calls.shape) + 3 * calls
    return network, values.T, subtypes == 0, Interactome.of(plain.random_edges(genes))


def smoothed_t(given):
    _, values, y, network = given
    labels = feature_labels(metric="value", node=network.genes)
    design = Design(values, lambda: labels, np.empty((len(y), 0)), [], pd.DataFrame())
    selection = SmoothedT(lambda: network, 0.1, 0, 2, [0.15], SHUFFLES, 0.05, 0)
    selection.value_ = 0.15
    return selection.pick(design, Binomial(1.0 * y[:, None]))


def plain_smoothed_t(given):
    network, values, y, _ = given
    shuffled = np.random.default_rng(0).permuted(np.tile(y, (SHUFFLES, 1)), axis=1)
    r = stats.zscore(values).T @ stats.zscore(np.c_[y, shuffled.T] * 1.0) / len(y)
    step = plain.symmetric(network)
    scores = step @ (step @ (np.abs(r) * np.sqrt((len(y) - 2) / (1 - r**2))))
    top = np.argsort(-scores[:, 0])[: round(0.15 * len(scores))]
    passed = stats.false_discovery_control((scores[top] >= scores[top, :1]).mean(axis=1)) < 0.05
    return top[passed] if passed.any() else top[:10]


def mostly_the_same(ours, theirs):
    assert len({*ours} & {*theirs}) >= 0.7 * min(len(ours), len(theirs))  # other shuffles


def on_interactome(folder, individuals, genes):
    outcome = {"kind": "categorical", "column": "subtype"}
    validation = {"folds": 3, "repeats": 1, "inner_folds": 3}
    analysis = {"kind": "prediction", "cohort": "main", "outcome": outcome, "models": ["base"]}
    return {
        "cohorts": {"main": {"simulate_tumours": {"individuals": individuals, "genes": genes}}},
        "networks": {"links": {"method": "simulated", "genes": genes}},
        "features": {
            name: {"method": "values", "layer": name} for name in ("mutations", "expression")
        },
        "models": {"base": {"method": "naive_bayes", "features": ["mutations", "expression"]}},
        "analyses": {"score": analysis | {"validation": validation}},
    }


STUDY = SharedStudy(
    on_interactome, {"individuals": 60, "genes": 150}, {"individuals": 120, "genes": 400}
)


def in_model(name, model, **more):
    return STUDY, {"models": {name: model}, "analyses": {"score": {"models": [name]}}, **more}


def as_subtypes(method, layer, **more):
    find = {"method": method, "layer": layer, "interactome": "links", **more}
    analysis = {"kind": "subtypes", "cohort": "main", "find": find, "number": 3, "resamples": 10}
    return STUDY, {"analyses": {method: analysis}}


def marked(given):
    network, values, subtypes, _ = given
    z = (values - np.median(values, axis=0)) / stats.median_abs_deviation(values, scale="normal")
    return network, 1.0 * (z.T > 1.645), subtypes


EXPRESSED = Inputs(expressed, TUMOURS.small, TUMOURS.large)
CASES = [
    Case(
        "subtypes.nbs",
        TUMOURS,
        stratify,
        Peer("SciPy, sparse", plain_stratify),
        close(1e-3),
        study=as_subtypes("nbs", "mutations"),
    ),
    Case(
        "subtypes.netbag",
        Inputs(lambda **counts: marked(expressed(**counts)), TUMOURS.small, TUMOURS.large),
        stratify,
        # At 1e-6 the walk's error reorders genes, and the quantiles with them. Ours takes 1e-10.
        Peer("SciPy, sparse", lambda given: plain_stratify(given, 1e-10)),
        close(1e-3),
        study=as_subtypes("netbag", "expression"),
    ),
    Case(
        "subtypes.srf",
        Inputs(ranked, TUMOURS.small, TUMOURS.large),
        lambda given: srf.ranked_factors(*given)[1],
        Peer("NumPy", plain_factors),
        study=as_subtypes("srf", "mutations", expression="expression"),
    ),
    Case(
        "models.nbs2",
        Inputs(arcs, FEW_GENES.small, FEW_GENES.large),
        lambda problem: problem.solve(0.1, 0.1, STEPS),
        Peer("torch autograd", with_autograd),
        close(1e-4),
        study=in_model(
            "nbs2", {"method": "nbs2", "layer": "mutations", "interactome": "links", "rounds": 20}
        ),
    ),
    Case(
        "models.stsvm",
        EXPRESSED,
        smoothed_t,
        Peer("SciPy, sparse", plain_smoothed_t),
        mostly_the_same,
        study=in_model(
            "stsvm", {"method": "stsvm", "features": ["expression"], "interactome": "links"}
        ),
    ),
]
