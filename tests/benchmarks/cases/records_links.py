"""Each way to rank next codes learns from four patients in five and scores the others.

Each way to rank pairs of codes scores all pairs of one comorbidity network.
"""

from dataclasses import dataclass, replace

import cohortgraph as cg
import numpy as np
from benchmarks.cases.records_graphs import (
    RANDOM,
    WALKS,
    cosines,
    simulated_cohort,
    walked_vectors,
)
from benchmarks.cases.records_neural import with_stock_layers
from benchmarks.frame import Case, Inputs, Peer, SharedStudy, close, correlated
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.models.links.lessons import Pairs, Patients
from cohortgraph.networks.records.graphs import comorbidity
from cohortgraph.study.links.methods import PENALTIES, AnyLinkMethod
from pydantic import TypeAdapter
from scipy import sparse, stats


@dataclass
class Split:
    history: Histories
    later: Histories
    new: Histories

    def anew(self):
        """Without the matrices that an earlier call has left in them."""
        return Split(*map(replace, (self.history, self.later, self.new)))

    def matrices(self):
        """The past, the codes that were new after it, and the past of those who are scored."""
        past, later, new = (each.matrix().astype(float) for each in vars(self.anew()).values())
        return past, later - later * past, new


def split(patients):
    found, trained = simulate_records(patients, seed=21), np.arange(patients) % 5 > 0
    codes = found.history.take(trained).vocabulary()
    history, later = found.history.with_codes(codes), found.later.with_codes(codes)
    return Split(history.take(trained), later.take(trained), history.take(~trained))


def next_codes(folder, patients):
    links = {"kind": "links", "cohort": "main", "layer": "codes", "folds": 2, "targets": "new"}
    base = {"base": {"method": "ridge", "penalty": 2}}
    return {"cohorts": simulated_cohort(patients), "analyses": {"next": links | {"methods": base}}}


METHODS = TypeAdapter(AnyLinkMethod)
STUDY = SharedStudy(next_codes, {"patients": 400}, {"patients": 4000})


def code_pairs(folder, patients):
    study = next_codes(folder, patients)
    study["analyses"]["next"]["question"] = "pairs"
    del study["analyses"]["next"]["targets"]
    return study


PAIR_STUDY = SharedStudy(code_pairs, {"patients": 1000}, {"patients": 4000})


def scores(settings, given):
    ((_, learner),) = METHODS.validate_python(settings).candidates("next_codes")
    given = given.anew()
    return learner(Patients(given.history, given.later))(given.new)


def unit(rows):
    from sklearn.preprocessing import normalize

    return normalize(rows)


def regressed(x, y, new, penalty=30):
    from sklearn.linear_model import Ridge

    x, new = (each.toarray() if sparse.issparse(each) else each for each in (x, new))
    return Ridge(penalty).fit(x, y.toarray()).predict(new)


def popularity(given):
    past, targets, new = given.matrices()
    return np.tile(targets.sum(axis=0) / (past.shape[0] - past.sum(axis=0)), (new.shape[0], 1))


def on_counts(given):
    x, new = (unit(each.matrix(counts=True).astype(float)) for each in (given.history, given.new))
    return regressed(x, given.matrices()[1], new)


def rarity_weighted(past, new):
    rarity = np.log(past.shape[0] / past.sum(axis=0))
    return unit((past * rarity).tocsr()), unit((new * rarity).tocsr())


def raised(rates, similarities, votes):
    totals = np.maximum(similarities.sum(axis=1), 1e-300)[:, None]
    return rates + (1 - rates) * (similarities @ votes).toarray() / totals


def care(given):
    past, targets, new = given.matrices()
    voters, askers = rarity_weighted(past, new)
    return raised(targets.mean(axis=0), (askers @ voters.T) * (new @ past.T >= 2), targets)


def icare(given):
    past, targets, new = given.matrices()
    (voters, askers), rates, count = rarity_weighted(past, new), targets.mean(axis=0), past.shape[0]
    best, carriers, asking = np.tile(rates, (new.shape[0], 1)), past.T.tocsr(), new.T.tocsr()
    for code in range(past.shape[1]):
        group, rows = carriers[[code]].indices, asking[[code]].indices
        own, size = targets[group].mean(axis=0), len(group)
        pooled = (own * size + rates * count) / (size + count)
        spread = np.sqrt(pooled * (1 - pooled) * (1 / size + 1 / count))
        speaks = (abs(own - rates) > stats.norm.isf(0.025) * spread) & (own > 0)
        found = raised(own, askers[rows] @ voters[group].T, targets[group])
        best[rows] = np.maximum(best[rows], found * speaks)
    return best


def rules(given):
    from sklearn.preprocessing import PolynomialFeatures

    past, targets, new = given.matrices()
    pairs = PolynomialFeatures(interaction_only=True, include_bias=False).fit(past)
    met, meets = sparse.csr_array(pairs.transform(past)), sparse.csc_array(pairs.transform(new))
    counts = (met.T @ targets).tocsr()
    confidence = (counts * (counts >= 5) / np.maximum(met.sum(axis=0), 1)[:, None]).tocsr()
    best = np.tile(targets.mean(axis=0), (new.shape[0], 1))
    patients, premises = meets.nonzero()
    applied = confidence[premises].tocoo()
    np.maximum.at(best, (patients[applied.row], applied.col), applied.data)
    return best


def factorised(given):
    from sklearn.decomposition import PCA

    past, targets, new = given.matrices()
    fitted = PCA(8, svd_solver="arpack").fit(sparse.hstack([past, targets], format="csr"))
    before, after = np.split(fitted.components_.T * np.sqrt(fitted.explained_variance_), 2)
    usual, rates = np.split(fitted.mean_, 2)
    weights = before @ np.linalg.solve(before.T @ before + 0.1 * np.eye(8), after.T)
    return new @ weights + rates - usual @ weights


def adamic_adar(given):
    import igraph

    past, targets, new = given.matrices()
    together = ((ever := past + targets).T @ ever).toarray()
    chance = np.outer(together.diagonal(), together.diagonal())
    edges = np.argwhere(np.triu((together >= 5) & (together * ever.shape[0] > chance), 1))
    found = np.array(igraph.Graph(len(together), edges).similarity_inverse_log_weighted())
    return new @ (found - np.diag(found.diagonal()))


def directed(given):
    import pandas as pd

    past, targets, new = given.matrices()
    later, history = given.later, given.history
    parts = [
        pd.DataFrame({"id": each.patient, "code": each.code, "visit": each.visit + after})
        for each, after in ((history, 0), (later, 100))
    ]
    onsets = pd.concat(parts).groupby(["id", "code"], as_index=False).min()
    pairs = onsets.merge(onsets, on="id")
    pairs = pairs[pairs["visit_x"] < pairs["visit_y"]]
    size = past.shape[1]
    counts = np.bincount(pairs["code_x"] * size + pairs["code_y"], minlength=size**2)
    return new @ (counts.reshape(size, size) / (past + targets).sum(axis=0)[:, None])


def embedded(given):
    past, targets, new = given.matrices()
    vectors = walked_vectors(cosines(past + targets))
    vectors = unit(vectors - vectors.mean(axis=0))
    return regressed(unit(past @ vectors), targets, unit(new @ vectors))


def case(method, peer, agree, sizes=(2000, 20_000), **settings):
    settings = {"method": method, **settings}
    return Case(
        f"links.{method}",
        Inputs(split, *({"patients": size} for size in sizes)),
        lambda given: scores(settings, given),
        peer,
        agree,
        (STUDY, {"analyses": {"next": {"methods": {method: settings}}}}),
    )


def comorbid(patients):
    return comorbidity(simulate_records(patients, seed=21).history, "relative_risk", 3)


def pairs_regressed(graph, penalty=30):
    """In closed form: each code's edges on those of the others."""
    edges = (graph.adjacency.toarray() > 0).astype(float)
    centred = edges - edges.mean(axis=0)
    inverse = np.linalg.inv(centred.T @ centred + penalty * np.eye(len(edges)))
    return edges - centred @ inverse / inverse.diagonal()


def pairs_factorised(graph):
    from scipy.sparse.linalg import eigsh

    values, vectors = eigsh(graph.adjacency.sign(), 8, which="LA")
    return vectors * values @ vectors.T


def pairs_with_igraph(graph):
    import igraph

    edges = graph.edges[["source", "target"]].to_numpy()
    return np.array(igraph.Graph(len(graph.nodes), edges).similarity_inverse_log_weighted())


def pair_case(method, peer, **settings):
    settings = {"method": method, **settings}

    def ours(graph):
        ((_, learner),) = METHODS.validate_python(settings).candidates("pairs")
        return learner(Pairs(replace(graph), np.zeros((0, 2), int)))

    def agree(own, other):
        apart = ~np.eye(len(own), dtype=bool)
        close(1e-7)(own[apart], other[apart])

    peer = replace(peer, call=lambda graph, call=peer.call: call(replace(graph)))
    fragment = {"analyses": {"next": {"methods": {method: settings}}}}
    inputs = Inputs(comorbid, {"patients": 2000}, {"patients": 50_000})
    return Case(f"links.{method} of pairs", inputs, ours, peer, agree, (PAIR_STUDY, fragment))


def frames(patients):
    found = simulate_records(patients, seed=21)
    return found.history.frame(), found.later.frame()


def compared(given):
    found = cg.predict_links(*given, "popularity", targets="new").performance
    chosen = "method == 'baseline_ridge' and codes == 'all' and measure == 'recall_at_10'"
    return found.query(chosen)["estimate"].item()


def cross_validated(given):
    from sklearn.linear_model import RidgeCV
    from sklearn.model_selection import cross_val_predict

    shape = tuple(len(given[0][key].cat.categories) for key in ("id", "code"))
    past, later = np.zeros((2, *shape))
    for matrix, frame in zip((past, later), given, strict=True):
        matrix[frame["id"].cat.codes, frame["code"].cat.codes] = 1
    targets = later * (1 - past)
    found = cross_val_predict(RidgeCV(PENALTIES), past, targets, cv=5)
    top = np.argpartition(np.where(past, np.inf, -found), 10)[:, :10]
    hits, sought = np.take_along_axis(targets, top, 1).sum(axis=1), targets.sum(axis=1)
    return np.mean(hits[sought > 0] / sought[sought > 0])


NEURAL = {"epochs": 10, "dropout": 0}
CASES = [
    case("popularity", Peer("SciPy", popularity), correlated(0.999)),
    case(
        "ridge",
        Peer("scikit-learn", lambda given: regressed(*given.matrices())),
        close(),
        penalty=30,
    ),
    case(
        "trajectory_ridge",
        Peer("scikit-learn", on_counts),
        close(),
        penalty=30,
        earlier=0,
        ancestors=0,
    ),
    case("care", Peer("SciPy", care), close(), (2000, 10_000), votes="later", shared=2),
    case("icare", Peer("SciPy", icare), close(), (2000, 10_000), votes="later"),
    case("association_rules", Peer("SciPy", rules), close(), min_count=5, length=2),
    case("factorisation", Peer("scikit-learn", factorised), close(1e-3), factors=8, noise=0.1),
    case("topological", Peer("igraph", adamic_adar), close(), score="adamic_adar"),
    case("directed", Peer("pandas, a self-join", directed), close(), shrinkage=0),
    case(
        "embedding",
        Peer("fastnode2vec and scikit-learn", embedded),
        RANDOM,
        penalty=30,
        **WALKS,
    ),
    case(
        "neural",
        with_stock_layers(lambda given: scores({"method": "neural", **NEURAL}, given)),
        correlated(0.99),
        (2000, 10_000),
        **NEURAL,
    ),
    pair_case("ridge", Peer("NumPy", pairs_regressed), penalty=30),
    pair_case("factorisation", Peer("SciPy", pairs_factorised), factors=8),
    pair_case("topological", Peer("igraph", pairs_with_igraph), score="adamic_adar"),
    Case(
        "cg.predict_links",
        Inputs(frames, {"patients": 1000}, {"patients": 5000}),
        compared,
        Peer("scikit-learn's RidgeCV, without intervals", cross_validated),
        close(0.02),
    ),
]
