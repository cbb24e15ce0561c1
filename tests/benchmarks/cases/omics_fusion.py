"""Ways to fuse networks between patients, as subtypes and as features."""

import cohortgraph as cg
import numpy as np
from benchmarks import cohorts
from benchmarks.cases.omics_plain import in_snfpy
from benchmarks.frame import Case, Inputs, Peer, SharedStudy, close, correlated
from cohortgraph.analyses.subtypes.kernels import ranked_weights
from cohortgraph.models.neural.fusion import DeepFusion
from cohortgraph.networks.fusion.eigenvectors import Eigenvectors
from cohortgraph.networks.fusion.embedding import Mashup
from cohortgraph.networks.patients.similarity import ScaledEuclidean
from scipy import linalg, stats
from sklearn.cluster import KMeans, spectral_clustering
from sklearn.decomposition import PCA
from sklearn.manifold import spectral_embedding
from sklearn.metrics import adjusted_rand_score

LAYERS, GROUPS = ["expression", "methylation", "protein"], 4
RANKS = np.arange(1.0, 101)


def layers(patients):
    rng = np.random.default_rng(1)
    groups = rng.integers(GROUPS, size=patients)
    return rng.normal(size=(3, patients, 100)) + rng.normal(0, 0.6, (3, GROUPS, 100))[:, groups]


def affinities(patients):
    return [ScaledEuclidean().fit(each).among() for each in layers(patients)]


TABLES = Inputs(layers, {"patients": 200}, {"patients": 700})
AFFINITIES = Inputs(affinities, {"patients": 200}, {"patients": 700})
MANY = Inputs(affinities, {"patients": 200}, {"patients": 2000})
FEW = Inputs(affinities, {"patients": 100}, {"patients": 400})
FUSED = Inputs(lambda patients: cg.nemo(affinities(patients)), MANY.small, MANY.large)


def snfpy(networks):
    return in_snfpy("snf", networks, K=20, t=20)


def weighted_snf(tables):
    measures = (
        ScaledEuclidean(20, 0.5, True, False, ranked_weights(each, RANKS)).fit(each)
        for each in tables
    )
    return cg.fuse([each.among() for each in measures])


def snfpy_weighted(tables):
    spreads = stats.median_abs_deviation(tables, axis=1)
    weights = 0.8 * RANKS / RANKS.sum() + 0.2 * spreads / spreads.sum(axis=1, keepdims=True)
    return snfpy(
        in_snfpy("make_affinity", list(tables * np.sqrt(weights)[:, None]), normalize=False)
    )


def nearest(network, count):
    kept = network * (network >= np.partition(network, -count)[:, [-count]])
    return kept / kept.sum(axis=1, keepdims=True)


def plain_nemo(networks, count=None):
    mean = np.mean([nearest(each, count or round(len(each) / 6)) for each in networks], axis=0)
    return mean + mean.T


def first_steps(networks):
    return [nearest(each - np.diag(each.diagonal()), 20) for each in networks]


def plain_eigenvectors(fused, networks):
    vectors = spectral_embedding(fused, n_components=GROUPS - 1, random_state=0)
    return np.mean([each @ vectors for each in first_steps(networks)], axis=0)


def eigenvectors(fusion):
    settings = {"dimensions": GROUPS - 1, "fusion": fusion, "takes_missing_layers": False}
    return Eigenvectors(**settings).fit_transform


def plain_mashup(networks):
    profiles = []
    for first in first_steps(networks):
        step = (first + first.T) / (first + first.T).sum(axis=0)
        heat = linalg.solve(np.eye(len(step)) - 0.5 * step, 0.5 * first.T)
        profiles.append(np.log(heat.T + 1 / len(step)))
    return PCA(GROUPS - 1, random_state=0).fit_transform(np.hstack(profiles))


def plain_autoencoder(networks):
    """Of the same size, for as many steps."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    inputs = []
    for first in first_steps(networks):
        step = (first + first.T) / (first + first.T).sum(axis=1, keepdims=True)
        visits = first + (second := first @ step) + second @ step
        information = np.log(np.maximum(visits / visits.mean(axis=0), 1))
        inputs.append(torch.tensor(information / information.max(), dtype=torch.float32))
    size = len(inputs[0])
    into, out = ([nn.Linear(*shape) for _ in inputs] for shape in ((size, 64), (64, size)))
    middle, back = nn.Linear(3 * 64, 10), nn.Linear(10, 3 * 64)
    optimiser = torch.optim.Adam(nn.ModuleList([*into, *out, middle, back]).parameters(), 0.003)

    def encoded(parts):
        hidden = [layer(x - x.mean()).sigmoid() for layer, x in zip(into, parts, strict=True)]
        return middle(torch.hstack(hidden) - 0.5).sigmoid() - 0.5

    for _ in range(80):
        for batch in torch.randperm(size).split(64):
            clean = [each[batch] for each in inputs]
            hidden = back(encoded([(x + 0.5 * torch.randn_like(x)).clamp(0, 1) for x in clean]))
            logits = [layer(x) for layer, x in zip(out, hidden.sigmoid().chunk(3, 1), strict=True)]
            optimiser.zero_grad()
            nn.BCEWithLogitsLoss()(torch.hstack(logits), torch.hstack(clean)).backward()
            optimiser.step()
    return encoded(inputs).detach().numpy()


def kernel_of(embed):
    return lambda given: in_snfpy(
        "make_affinity", embed(given), metric="euclidean", normalize=False
    )


def same_labels(ours, theirs):
    assert adjusted_rand_score(ours, theirs) > 0.95


def same_clusters(ours, theirs):
    """Where the networks cannot be equal: snfpy follows an older rule of SNFtool."""
    same_labels(*(cg.spectral_clusters(each, GROUPS) for each in (ours, theirs)))


def same_groups(ours, theirs):
    same_labels(*(KMeans(GROUPS, n_init=5, random_state=0).fit_predict(x) for x in (ours, theirs)))


def same_geometry(ours, theirs):
    correlated(0.99)(ours @ ours.T, theirs @ theirs.T)


def fusion(folder, individuals):
    (folder / "ranks.tsv").write_text(
        "gene\trank\n" + "".join(f"g{n}\t{rank}\n" for n, rank in enumerate(RANKS))
    )
    people = cohorts.people(individuals)
    tables = {
        name: {"kind": "table"}
        | cohorts.write_table(folder / f"{name}.tsv", people[[]].assign(**columns))
        for name, table in zip(LAYERS, layers(individuals), strict=True)
        for columns in [{f"g{n}": column for n, column in enumerate(table.T)}]
    }
    return {
        "cohorts": {
            "main": {"individuals": cohorts.write_people(folder, individuals), "layers": tables}
        },
        "features": {name: {"method": "values", "layer": name} for name in LAYERS},
        "models": {"base": {"method": "naive_bayes", "features": LAYERS}},
        "analyses": {"score": cohorts.prediction(["base"], "binary")},
    }


STUDY = SharedStudy(fusion, {"individuals": 100}, {"individuals": 250})


def as_subtypes(method, **more):
    find = {"method": method, "layers": LAYERS, **more}
    analysis = {"kind": "subtypes", "cohort": "main", "find": find, "resamples": 10}
    return STUDY, {"analyses": {method: analysis}}


def as_features(method, **more):
    return STUDY, {
        "features": {method: {"method": method, "layers": LAYERS, **more}},
        "models": {method: {"method": "ridge", "features": [method]}},
        "analyses": {"score": {"models": [method]}},
    }


CASES = [
    Case(
        "subtypes.snf",
        AFFINITIES,
        cg.fuse,
        Peer("snfpy", snfpy),
        same_clusters,
        study=as_subtypes("snf"),
        covers=["cg.fuse"],
    ),
    Case(
        "subtypes.wsnf",
        TABLES,
        weighted_snf,
        Peer("snfpy", snfpy_weighted),
        same_clusters,
        study=as_subtypes("wsnf", ranking=dict.fromkeys(LAYERS, "ranks.tsv")),
    ),
    Case(
        "subtypes.nemo",
        MANY,
        cg.nemo,
        Peer("NumPy", plain_nemo),
        close(1e-12),
        study=as_subtypes("nemo"),
        covers=["cg.nemo"],
    ),
    Case(
        "subtypes.mashup",
        AFFINITIES,
        Mashup(dimensions=GROUPS - 1).fuse,
        Peer("snfpy and SciPy", kernel_of(plain_mashup)),
        correlated(0.999),
        study=as_subtypes("mashup"),
    ),
    Case(
        "subtypes.deep_fusion",
        FEW,
        DeepFusion().fuse,
        Peer("torch", kernel_of(plain_autoencoder)),
        same_clusters,
        study=as_subtypes("deep_fusion", epochs=20),
        bound_by="PyTorch",
    ),
    Case(
        "cg.spectral_clusters",
        FUSED,
        lambda fused: cg.spectral_clusters(fused, GROUPS),
        Peer(
            "scikit-learn",
            lambda fused: spectral_clustering(fused, n_clusters=GROUPS, assign_labels="discretize"),
        ),
        same_labels,
    ),
    Case(
        "features.snf",
        AFFINITIES,
        eigenvectors(cg.fuse),
        Peer("snfpy and scikit-learn", lambda given: plain_eigenvectors(snfpy(given), given)),
        same_geometry,
        study=as_features("snf"),
    ),
    Case(
        "features.nemo",
        MANY,
        eigenvectors(lambda given: cg.nemo(given, 20)),
        Peer("scikit-learn", lambda given: plain_eigenvectors(plain_nemo(given, 20), given)),
        same_geometry,
        study=as_features("nemo"),
    ),
    Case(
        "features.mashup",
        AFFINITIES,
        Mashup(dimensions=GROUPS - 1).fit_transform,
        Peer("SciPy and scikit-learn", plain_mashup),
        same_geometry,
        study=as_features("mashup"),
    ),
    Case(
        "features.deep_fusion",
        FEW,
        DeepFusion().fit_transform,
        Peer("torch", plain_autoencoder),
        same_groups,
        study=as_features("deep_fusion"),
        bound_by="PyTorch",
    ),
]
