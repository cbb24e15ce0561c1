"""Networks between patients, and netDx on them."""

from tempfile import NamedTemporaryFile

import numpy as np
import pandas as pd
from benchmarks import cohorts
from benchmarks.cases import omics_plain as plain
from benchmarks.frame import Case, Inputs, Peer, SharedStudy, close, correlated
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.similarity_matrix import similarity_matrix
from cohortgraph.models.families import Binomial
from cohortgraph.models.task import Task
from cohortgraph.networks.patients import similarity
from cohortgraph.study.models.netdx import NetDxModel
from scipy import linalg, sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import scale

NEIGHBOURS, CATEGORICAL = 25, 10


def values(patients, variables):
    return cohorts.measurements(patients, variables).to_numpy(copy=True)


def mixed(patients, variables):
    table = values(patients, variables)
    table[:, :CATEGORICAL] = table[:, :CATEGORICAL].round()
    return table


def mutations(patients, genes):
    return 1.0 * (np.random.default_rng(0).random((patients, genes)) < 40 / genes)


def given(patients):
    return cohorts.measurements(patients, 50).T.corr()


VALUES = Inputs(values, {"patients": 300, "variables": 500}, {"patients": 2000, "variables": 1000})
MIXED = Inputs(mixed, {"patients": 300, "variables": 30}, {"patients": 3000, "variables": 50})
MUTATIONS = Inputs(mutations, {"patients": 300, "genes": 2000}, {"patients": 3000, "genes": 8000})
GIVEN = Inputs(given, {"patients": 300}, {"patients": 2000})


def snfpy_affinity(table):
    return plain.in_snfpy("make_affinity", table, metric="euclidean", K=20, mu=0.5)


def plain_gower(table, categorical=0):
    numbers = table[:, categorical:]
    sums = pdist(numbers / np.ptp(numbers, axis=0), "cityblock")
    sums += categorical and categorical * pdist(table[:, :categorical], "hamming")
    return 1 - squareform(sums) / table.shape[1]


def plain_jaccard(table):
    mutated = sparse.csr_array(table)
    both = (mutated @ mutated.T).toarray()
    return both / (both.diagonal() + both.diagonal()[:, None] - both)


def plain_given(table):
    square = table[table.index].to_numpy(copy=True)
    assert np.allclose(square, square.T, atol=1e-4)
    square = np.fmax(square, square.T)
    np.fill_diagonal(square, np.inf)
    return square


def pathways(patients, networks):
    """Overlapping sets of 20 genes, and a fifth of the patients to predict."""
    table, rng = cohorts.measurements(patients, 4 * networks), np.random.default_rng(0)
    sets = [rng.choice(table.shape[1], 20, replace=False) for _ in range(networks)]
    y = cohorts.people(patients)["trait"].to_numpy() > 0.4
    return table, sets, y, np.arange(patients) % 5 > 0


PATHWAYS = Inputs(pathways, {"patients": 100, "networks": 200}, {"patients": 300, "networks": 300})


def gmt(sets):
    lines = ([f"set {n:04}", "", *(f"g{gene}" for gene in own)] for n, own in enumerate(sets))
    return "\n".join(map("\t".join, lines))


def netdx(inputs):
    table, sets, y, train = inputs
    rows = dict(zip(table.index, table.to_numpy()[:, None], strict=True))
    X = Individuals(table[[]], {"genes": Records(pd.DataFrame({"node": list(table)}), rows)})
    with NamedTemporaryFile("w", suffix=".gmt") as file:
        print(gmt(sets), file=file, flush=True)
        network = {"method": "patient_pearson", "layer": "genes", "pathways": file.name}
        settings = NetDxModel(method="netdx", networks=[network], neighbours=NEIGHBOURS)
        return settings.build(Task(Binomial)).fit(X[train], y[train]).predict(X[~train])


def plain_netdx(inputs):
    """The same steps on dense arrays: five inner folds to calibrate, and the fit itself."""
    table, sets, y, train = inputs
    alike = np.array([np.corrcoef(table.to_numpy()[:, own]) for own in sets]).clip(0)
    alike *= 1 - np.eye(len(y))

    def last(block):
        return np.partition(block, -NEIGHBOURS)[..., -NEIGHBOURS]

    def raw_scores(old, new):
        among, to = alike[:, old][:, :, old], alike[:, new][:, :, old]
        least, (first, second) = last(among), np.triu_indices(len(old), 1)
        among *= (among >= least[:, None]) | (among >= least[..., None])
        to *= (to >= least[:, None]) | (to >= last(to)[..., None])
        degrees = among.sum(axis=2)
        among /= np.sqrt(degrees[:, None] * degrees[..., None])
        to /= np.sqrt(to.sum(axis=2, keepdims=True) * (degrees[:, None] + to))
        pairs, scores = np.ascontiguousarray(among[:, first, second].T), []
        for inside in (~y[old], y[old]):
            queries = (inside & (np.cumsum(inside) % 10 != part) for part in range(10))
            points = sum(plain.network_weights(pairs, first, second, q) > 0 for q in queries)
            kept = points >= min(9, points.max())
            weights = plain.network_weights(pairs[:, kept], first, second, inside)
            joined, links = (np.tensordot(weights, each[kept], 1) for each in (among, to))
            spread = linalg.solve(np.diag(1 + joined.sum(axis=0)) - joined, inside - inside.mean())
            scores.append(links @ spread / (1 + links.sum(axis=1)))
        return (scores[1] - scores[0])[:, None]

    known, held_out = np.flatnonzero(train), np.empty((train.sum(), 1))
    for old, new in StratifiedKFold(5).split(known, y[known]):
        held_out[new] = raw_scores(known[old], known[new])
    calibration = LogisticRegression(C=np.inf).fit(held_out, y[known])
    return calibration.predict_proba(raw_scores(known, np.flatnonzero(~train)))[:, 1]


def patients(folder, individuals, genes):
    _, sets, _, _ = pathways(individuals, genes // 4)
    (folder / "sets.gmt").write_text(gmt(sets))
    calls = 1 * (cohorts.measurements(individuals, genes, seed=1) > 2)
    layers = {
        "genes": cohorts.write_measurements(folder, individuals, genes),
        "calls": {"kind": "table", **cohorts.write_table(folder / "calls.tsv", calls)},
        "alike": {
            "kind": "similarity",
            **cohorts.write_table(folder / "a.tsv", given(individuals)),
        },
    }
    by_set = {"method": "patient_pearson", "layer": "genes", "pathways": str(folder / "sets.gmt")}
    return {
        "cohorts": {
            "main": {"individuals": cohorts.write_people(folder, individuals), "layers": layers}
        },
        "networks": {"pathways": by_set},
        "features": {name: {"method": "values", "layer": name} for name in ("genes", "calls")},
        "models": {"base": {"method": "naive_bayes", "features": ["genes", "calls"]}},
        "analyses": {"score": cohorts.prediction(["base"], "binary")},
    }


STUDY = SharedStudy(patients, {"individuals": 90, "genes": 200}, {"individuals": 200, "genes": 500})


def in_netdx(name, apart=False, **network):
    """One that reads further data, and so has another sample, gets an analysis `apart`."""
    own = {"networks": {name: {"method": name, **network}}} if network else {}
    model = {f"netdx_{name}": {"method": "netdx", "networks": [name]}}
    analyses = (
        {name: cohorts.prediction(list(model), "binary")}
        if apart
        else {"score": {"models": list(model)}}
    )
    return STUDY, own | {"models": model, "analyses": analyses}


def among(measure):
    return lambda table: measure.fit(table).among()


CASES = [
    Case(
        "networks.scaled_euclidean",
        VALUES,
        among(similarity.ScaledEuclidean()),
        Peer("snfpy", snfpy_affinity),
        study=in_netdx("scaled_euclidean", layer="genes"),
    ),
    Case(
        "networks.patient_pearson",
        VALUES,
        among(similarity.Pearson()),
        Peer("NumPy", np.corrcoef),
        study=in_netdx("patient_pearson", layer="genes"),
        bound_by="BLAS",
    ),
    Case(
        "networks.svd_cosine",
        VALUES,
        among(similarity.SvdCosine(7)),
        Peer("scikit-learn", lambda x: cosine_similarity(PCA(7).fit_transform(scale(x)))),
        close(1e-5),
        study=in_netdx("svd_cosine", layer="genes"),
    ),
    Case(
        "networks.normalised_difference",
        MIXED,
        among(similarity.Gower()),
        Peer("SciPy", plain_gower),
        study=in_netdx("normalised_difference", layer="genes"),
    ),
    Case(
        "networks.mixed_variables",
        MIXED,
        lambda x: similarity.Gower(np.arange(x.shape[1]) < CATEGORICAL).fit(x).among(),
        Peer("SciPy", lambda table: plain_gower(table, CATEGORICAL)),
        study=in_netdx("mixed_variables", apart=True, columns=["age", "sex", "site"]),
    ),
    Case(
        "networks.shared_mutations",
        MUTATIONS,
        among(similarity.SharedMutations()),
        Peer("SciPy sparse product", plain_jaccard),
        study=in_netdx("shared_mutations", layer="calls"),
    ),
    Case(
        "networks.given_similarity",
        GIVEN,
        lambda table: similarity_matrix(table, "the matrix"),
        Peer("NumPy", plain_given),
        study=in_netdx("given_similarity", apart=True, layer="alike"),
        covers=["features.similarities"],
    ),
    Case(
        "models.netdx",
        PATHWAYS,
        netdx,
        Peer("NumPy, dense", plain_netdx),
        correlated(0.95),  # the folds and the queries are drawn otherwise
        study=in_netdx("pathways"),
    ),
]
