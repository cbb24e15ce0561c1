"""Rankings of genes, each with its shuffles, beside the same score and p-values in SciPy.

Ours also finds false discovery rates, modules and their layouts.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks import cohorts
from benchmarks.cases import omics_plain as plain
from benchmarks.frame import Case, Inputs, Peer, SharedStudy, correlated
from cohortgraph.validation.splits import k_fold
from scipy import optimize, sparse, special, stats
from scipy.sparse.linalg import expm_multiply
from sklearn.linear_model import LassoLarsCV, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

FOLDS, DIMENSIONS = 5, 50


class Genes:
    """Evidence that the first 30 genes matter. Further networks are files, as the methods need."""

    def __init__(self, genes, individuals=60, folder=None):
        rng, self.names = np.random.default_rng(0), plain.gene_names(genes)
        self.scratch = TemporaryDirectory()
        self.folder, self.known = folder or Path(self.scratch.name), np.arange(genes) < 30
        shape, planted = (genes, individuals), self.known[:, None]
        modules = rng.normal(size=(genes // 15 + 1, individuals))[np.arange(genes) // 15]
        tables = {name: rng.random(shape) < 0.03 + 0.2 * planted for name in ("mutated", "changed")}
        tables |= {name: rng.normal(size=shape) + modules for name in ("rna", "methylation")}
        tables |= {"copies": tables["rna"] + rng.normal(size=shape)}
        ids = cohorts.people(individuals).index
        self.tables = {k: pd.DataFrame(1.0 * v, self.names, ids) for k, v in tables.items()}
        self.evidence = self.tables | {
            name: pd.Series(1.0, self.names[first : first + 10])
            for name, first in (("sources", 0), ("targets", 10))
        }
        self.edges, self.diseases = plain.random_edges(genes), "d" + plain.gene_names(genes // 10)
        links = {"source": self.names[::5], "target": self.diseases.repeat(2)}
        files = {
            "main": self.edges,
            "other": plain.random_edges(genes, 1),
            "diseases": "d" + plain.random_edges(genes // 10),
            "links": pd.DataFrame(links),
        }
        for name, edges in files.items():
            edges.to_csv(self.folder / f"{name}.csv", index=False)

    def file(self, name):
        return {"method": "file", "path": str(self.folder / f"{name}.csv")}

    def network(self, name):
        nodes = self.diseases if name == "diseases" else self.names
        edges = self.edges if name == "main" else pd.read_csv(self.file(name)["path"])
        return plain.adjacency(edges, nodes)

    def values(self, name):
        return self.evidence[name].reindex(self.names, fill_value=0).to_numpy()

    def frequency(self, name):
        return self.values(name).mean(axis=1)


def shuffles(network, count):
    """Genes by shuffles within runs of 20 by degree. The first leaves all in place."""
    runs = np.argsort(network.sum(axis=0)).reshape(-1, 20)
    orders = np.tile(np.arange(runs.size)[:, None], count + 1)
    orders[runs, 1:] = np.random.default_rng(0).permuted(orders[runs, 1:], axis=1)
    return orders


def tested(draws):
    """The observed scores of genes by shuffles, once their p-values are found."""
    stats.false_discovery_control((draws >= draws[:, :1]).mean(axis=1))
    return draws[:, 0]


def each_shuffle(network, count, score):
    return tested(np.column_stack([score(order) for order in shuffles(network, count).T]))


def our_folds(genes, strata=None):
    """Genes by folds, true where one is held out."""
    splits = k_fold(genes, strata, None, FOLDS, 1, seed=1)
    return np.transpose([np.isin(np.arange(genes), split.test) for split in splits])


def held_out(given, network, count, score):
    hidden = our_folds(len(given.known), given.known)

    def scores(order):
        return sum(score(given.known[order] & ~fold) * fold for fold in hidden[order].T)

    return each_shuffle(network, count, scores)


def dmfind(given, count):
    network = given.network("main")
    seeds = given.frequency("mutated")[shuffles(network, count)]
    return tested(plain.walk(plain.symmetric(network), seeds) / (seeds + 1))


def mnd(given, count):
    network, own, near = given.network("main"), 0, 0
    orders, lists = shuffles(network, count), np.split(network.indices, network.indptr[1:-1])
    for name in ("mutated", "changed"):
        heat = plain.walk(plain.symmetric(network), given.frequency(name)[orders])
        heat /= heat.max(axis=0)
        own += heat
        near += np.array([np.sort(heat[each], axis=0)[-3:].mean(axis=0) for each in lists])
    return tested(own * near)


def netics(given, count):
    network = given.network("main")
    step, aberrant, changed = plain.by_column(network), *map(given.values, ("mutated", "targets"))

    def score(order):
        heat = plain.walk(step, np.c_[changed, aberrant][order], 0.4)
        return stats.rankdata(heat[:, 1:] * heat[:, :1], axis=0).mean(axis=1)

    return each_shuffle(network, count, score)


def tiedie(given, count):
    network = given.network("main")
    seeds = np.c_[given.values("targets"), given.values("sources")[shuffles(network, count)]]
    heat = expm_multiply(0.1 * (network - sparse.diags_array(network.sum(axis=0))), seeds)
    return tested(np.minimum(heat[:, 1:], heat[:, :1]))


def ruffalo(given, count):
    network, calls = given.network("main"), [given.values(name) for name in ("mutated", "changed")]
    heats = [plain.walk(plain.symmetric(network), each) for each in calls]
    joined = [*calls, *heats, np.minimum(*heats), np.maximum(*heats), np.multiply(*heats)]
    X = scale(np.transpose([x.mean(axis=1) for x in joined] + [x.var(axis=1) for x in heats]))
    model = LogisticRegression(solver="newton-cholesky")
    return held_out(given, network, count, lambda y: model.fit(X, y).predict_proba(X)[:, 1])


def shi(given, count):
    network, calls = given.network("main"), [given.values(name) for name in ("mutated", "changed")]
    k = np.arange(1, calls[0].shape[1] + 1)

    def score(order):
        mutated, outlying = (each[order] for each in calls)
        sent = mutated * mutated.mean(axis=1, keepdims=True) / np.maximum(network @ outlying, 1)
        back = network @ (network @ sent * outlying / np.maximum(network @ mutated, 1)) * mutated
        ranks = np.where(back > 0, stats.rankdata(-back, axis=0) / back.any(axis=1).sum(), 1)
        return -np.log10(special.betainc(k, k[::-1], np.sort(ranks)).min(axis=1))

    return each_shuffle(network, count, score)


def epu(given, count):
    network = given.network("main")
    X, step = scale(np.c_[*map(given.frequency, ("mutated", "changed"))]), plain.symmetric(network)
    near = kneighbors_graph(X, 25)

    def vote(known):
        distance = np.linalg.norm(X - X[known].mean(axis=0), axis=1)
        far = ~known & (distance > distance[~known].mean())
        heat = plain.walk(step, prior := known - far * known.sum() / far.sum())
        y, weight = known | (heat > 0) & ~far, np.abs(np.where(known | far, prior, heat))
        weight *= len(y) / 2 / np.bincount(y, weight)[1 * y]
        votes = np.c_[
            near @ (weight * (2 * y - 1)) / (near @ weight),
            2 * GaussianNB(var_smoothing=1e-3).fit(X, y, weight).predict_proba(X)[:, 1] - 1,
            np.tanh(LinearSVC(dual=False).fit(X, y, weight).decision_function(X)),
        ]
        return votes @ optimize.nnls(votes * weight[:, None] ** 0.5, (2 * y - 1) * weight**0.5)[0]

    return held_out(given, network, count, vote)


def coexpression(values):
    sizes = np.triu(np.abs(np.corrcoef(values)), 1)
    least = np.partition(sizes, -5 * len(sizes), axis=None)[-5 * len(sizes)]
    half = sparse.csr_array(sizes * (sizes >= least))
    return half + half.T


def grow_modules(networks, scores):
    """From each of the top tenth of the genes, while the members' mean entropy falls."""
    weights = np.array([each.toarray() for each in networks])
    strengths = np.maximum(weights.sum(axis=2), 1e-300)

    def entropy(inside, genes):
        share = (inside / strengths[:, genes]).clip(0, 1)
        bits = (special.entr(share) + special.entr(1 - share)) / np.log(2)
        return np.where(share >= 0.5, bits, 2 - bits)

    for seed in np.argsort(-scores)[: len(scores) // 10]:
        members = [seed, *np.argsort(-weights[:, seed].sum(axis=0))[:2]]
        while len(members) < 200:
            inside = weights[:, members].sum(axis=1)
            new = np.setdiff1d(np.flatnonzero(inside.any(axis=0)), members)
            after = inside[:, members, None] + weights[:, members][:, :, new]
            costs = entropy(after, np.c_[members]).sum(axis=1) + entropy(inside[:, new], new)
            gains = entropy(inside[:, members], members).mean(axis=1)[:, None]
            gains = gains - costs / (len(members) + 1)
            if not len(new) or gains[:, (best := gains.sum(axis=0).argmax())].min() <= 0.001:
                break
            members.append(new[best])
    return scores


def m_module(given, count):
    network = coexpression(given.values("rna"))
    network += sparse.diags_array(1.0 * (network.sum(axis=0) == 0))
    heat = plain.walk(plain.symmetric(network), given.frequency("mutated"))
    return grow_modules([network], stats.rankdata(heat))


def emdn(given, count):
    networks, scores = [], 0
    for layer, name in (("rna", "mutated"), ("methylation", "changed")):
        pairs, share = coexpression(given.values(layer)).tocoo(), given.frequency(name)
        pairs.data = np.sqrt((share[pairs.row] + share[pairs.col]) / 2 / share.max())
        networks.append(pairs.tocsr())
        heat, step = np.ones(len(share)), plain.symmetric(networks[-1])
        for _ in range(10):
            heat = step @ heat
        scores += stats.zscore(heat).clip(-2, 2)
    return grow_modules(networks, scores)


def regnet(given, count):
    """The share of each gene that a cross-validated lasso explains, with no test of its terms."""
    X, copies, explained = scale(given.values("rna").T), scale(given.values("copies").T), []
    splits = [(each.train, each.test) for each in k_fold(len(X), None, None, 3, 1, seed=1)]
    for gene, y in enumerate(X.T.copy()):
        X[:, gene] = copies[:, gene]
        fitted = LassoLarsCV(max_iter=20, cv=splits).fit(X, y).predict(X)
        explained.append(np.corrcoef(y, fitted)[0, 1] ** 2 if np.ptp(fitted) else 0)
        X[:, gene] = y
    return explained


def genemania(given, count):
    networks = [given.network("main"), given.network("other")]
    return held_out(given, networks[0], count, plain.genemania(networks))


def ridge(X):
    return X @ np.linalg.inv(X.T @ X + 0.1 * np.median((X**2).sum(axis=0)) * np.eye(X.shape[1]))


def mashup(given, count):
    X = plain.mashup([network := given.network("main")], DIMENSIONS)
    fit = ridge(X)
    return held_out(given, network, count, lambda known: X @ (known @ fit))


def genetic_interactions(given, count):
    X, pairs = plain.mashup([network := given.network("main")], DIMENSIONS), given.network("other")
    fits = [(hidden, ridge(X * ~hidden)) for hidden in our_folds(len(X)).T[..., None]]

    def score(order):
        moved = pairs[order][:, order]
        scores = sum(h * (X @ (f.T @ (moved @ (f @ X[:5].T)))) for h, f in fits)
        np.fill_diagonal(scores, scores.min())
        return scores.max(axis=1)

    return each_shuffle(network, count, score)


def multiplex(given, count):
    layers = [given.network("main"), given.network("other")]
    seeds = np.tile(given.frequency("mutated")[shuffles(layers[0], count)], (2, 1))
    heat = plain.walk(plain.by_column(plain.multiplex(layers)), seeds, 0.7)
    return tested(np.sqrt(np.multiply(*np.split(heat, 2))))


def heterogeneous(given, count):
    network, diseases = given.network("main"), given.network("diseases")
    ends = pd.read_csv(given.file("links")["path"])
    places = given.names.get_indexer(ends["source"]), given.diseases.get_indexer(ends["target"])
    links = sparse.csr_array((np.ones(len(ends)), places), (len(given.names), len(given.diseases)))
    seeds = given.frequency("mutated")[shuffles(network, count)]
    seeds = np.vstack([seeds, np.zeros((len(given.diseases), count + 1))])
    return tested(plain.walk(plain.heterogeneous(network, diseases, links), seeds, 0.7))[
        : len(given.names)
    ]


def ranking(folder, genes, individuals):
    given = Genes(genes, individuals, folder)
    layers = {
        name: {"kind": "table", **cohorts.write_table(folder / f"{name}.tsv", table.T)}
        for name, table in given.tables.items()
    }
    evidence = {name: {"layer": name} for name in layers}
    evidence |= {
        name: {"genes": list(given.evidence[name].index)} for name in ("sources", "targets")
    }
    base = {"method": "multiplex", "seeds": "sources", "networks": "other", "permutations": 0}
    analysis = {"kind": "ranking", "cohort": "main", "interactome": "main", "evidence": evidence}
    return {
        "cohorts": {
            "main": {"individuals": cohorts.write_people(folder, individuals), "layers": layers}
        },
        "networks": {name: given.file(name) for name in FILES},
        "analyses": {
            "genes": analysis | {"known": list(given.names[:30]), "methods": {"base": base}}
        },
    }


FILES = ("main", "other", "diseases", "links")
STUDY = SharedStudy(ranking, {"genes": 400, "individuals": 40}, {"genes": 1000, "individuals": 60})
GENOME = Inputs(Genes, {"genes": 1000}, {"genes": 8000})
DENSE = Inputs(Genes, {"genes": 600}, {"genes": 3200})
FEW = Inputs(Genes, {"genes": 100}, {"genes": 300})


def case(peer, inputs, count, reads, alike=0.999, column="score", bound_by="", **settings):
    """`reads` are the settings that name evidence, and `count` is the number of shuffles."""
    method, settings = peer.__name__, settings | reads | {"permutations": count}
    used = {name for names in reads.values() for name in np.atleast_1d(names)}

    def ours(given):
        evidence = {name: given.evidence[name] for name in used}
        own = {k: given.file(v) if v in FILES else v for k, v in settings.items()}
        found = cg.rank_genes(given.edges, evidence, method, known=given.names[:30], **own)
        return found.genes[column][given.names]

    fragment = {"analyses": {"genes": {"methods": {method: {"method": method, **settings}}}}}
    return Case(
        f"ranking.{method}",
        inputs,
        ours,
        Peer(
            "scikit-learn" if peer in (ruffalo, epu, regnet) else "SciPy", lambda x: peer(x, count)
        ),
        correlated(alike),
        (STUDY, fragment),
        ["cg.rank_genes"],
        bound_by,
    )


BOTH = ["mutated", "changed"]
PAIRED = {"mutations": "mutated", "changes": "changed"}
RANDOMISED = 0.9  # as our embedding is above 3,000 genes; below, the scores are the same
CASES = [
    case(dmfind, GENOME, 199, {"scores": "mutated"}, column="smoothing_index"),
    case(mnd, GENOME, 199, {"scores": BOTH}, column="mnd"),
    case(netics, GENOME, 9, {"aberrations": "mutated", "changes": "targets"}),
    case(tiedie, GENOME, 199, {"sources": "sources", "targets": "targets"}),
    case(ruffalo, GENOME, 19, PAIRED, bound_by="scikit-learn"),
    case(shi, GENOME, 19, PAIRED, 0.99),
    case(epu, GENOME, 9, {"features": BOTH}, bound_by="scikit-learn"),
    case(m_module, DENSE, 0, {"expression": "rna", "prior": "mutated"}, 0.99),
    case(emdn, DENSE, 0, {"layers": ["rna", "methylation"], "significance": BOTH}, 0.99),
    case(
        regnet,
        FEW,
        0,
        {"expression": "rna", "copy_number": "copies", "targets": "targets"},
        0.9,  # we try a grid of penalties, and the peer every knot of the path
        "explained",
        folds=3,
        fdr=1,  # our covariance test is made, but keeps every term, as the peer does
    ),
    case(genemania, GENOME, 9, {}, networks="other"),
    case(mashup, DENSE, 199, {}, RANDOMISED, dimensions=DIMENSIONS),
    case(
        genetic_interactions,
        DENSE,
        19,
        {},
        RANDOMISED,
        dimensions=DIMENSIONS,
        pairs="other",
        partners_of=list(plain.gene_names(5)),
    ),
    case(multiplex, GENOME, 199, {"seeds": "mutated"}, networks="other"),
    case(heterogeneous, GENOME, 199, {"seeds": "mutated"}, second="diseases", links="links"),
]
