"""The estimators of questionnaires, and the `structure` analysis."""

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks.cases.networks_inputs import (
    OF_TABLES,
    answers,
    edges_of,
    estimator,
    networks,
    partial_correlations,
    same_edges,
)
from benchmarks.frame import Case, Peer, close, in_r

ITEMS = answers((500, 20), (2000, 80))
LASSO = "lasso <- function(x, by = cor) EBICglasso(by(x), nrow(x), verbose = FALSE)"
# bootnet, IsingFit and NetworkComparisonTest did not install. These are the calls that they make.
ISING = """{
  slopes <- sapply(seq_len(ncol(x)), function(i) {
    fit <- glmnet(x[, -i], x[, i], family = "binomial")
    ebic <- deviance(fit) + fit$df * (log(nrow(x)) + 0.5 * log(ncol(x) - 1))
    append(fit$beta[, which.min(ebic)], 0, i - 1)
  })
  (slopes + t(slopes)) / 2 * (slopes * t(slopes) != 0)
}"""
BOOTSTRAPS = """{
  for (draw in seq_len(draws)) centrality(lasso(x[sample(nrow(x), replace = TRUE), ], by))
  lasso(x, by)
}"""
COMPARISON = """{
  differ <- function(x) {
    one <- lasso(x[c(TRUE, FALSE), ]); other <- lasso(x[c(FALSE, TRUE), ])
    c(max(abs(one - other)), abs(sum(abs(one)) - sum(abs(other))) / 2)
  }
  for (draw in 1:50) differ(x[sample(nrow(x)), ])
  differ(x)
}"""


def elastic_net(table):
    """ADMM along the same path, each fit from the last."""
    matrix, rows, items = np.corrcoef(table.T), *table.shape
    edges = 1 - np.eye(items)
    sparse, dual, best = np.eye(items), np.zeros((items, items)), (np.inf,)
    for penalty in np.abs(matrix * edges).max() * np.geomspace(1, 0.01, 100):
        change = 1
        while change > 1e-5:
            values, axes = np.linalg.eigh(sparse - dual - matrix)
            pull = axes * ((values + np.sqrt(values**2 + 4)) / 2) @ axes.T + dual
            shrunk = (pull - pull.clip(-penalty * edges, penalty * edges)) / (1 + penalty * edges)
            change = max(np.abs(shrunk - sparse).max(), np.abs(pull - shrunk - dual).max())
            sparse, dual = shrunk, pull - shrunk
        cost = np.count_nonzero(sparse * edges) / 2 * (np.log(rows) + 2 * np.log(items))
        ebic = rows * (np.vdot(matrix, sparse) - np.linalg.slogdet(sparse)[1]) + cost
        best = min(best, (ebic, -penalty, sparse))
    return partial_correlations(best[2])


def lasso(table, **settings):
    return cg.ebic_glasso(*cg.correlations(table), **settings)


def bootstraps(name, inputs, draws, correlation, in_qgraph, study=None, covers=()):
    network = {"method": "ebic_glasso", "correlation": correlation}

    def ours(table):
        edges = cg.network_structure(table, network, bootstraps=draws, case_drops=0)["edges"]
        return edges["weight"]

    def theirs(table):
        setup, keep = f"{LASSO}; by <- {in_qgraph}", "result[lower.tri(result)]"
        return in_r("qgraph", BOOTSTRAPS, setup, keep, x=table, draws=draws)

    return Case(name, inputs, ours, Peer("R qgraph", theirs), close(1e-3), study, covers)


def comparison(table):
    groups, how = (
        np.arange(len(table)) % 2,
        {"bootstraps": 0, "case_drops": 0, "centralities": "strength"},
    )
    tables = cg.network_structure(table, groups=groups, permutations=50, **how)
    return tables["comparisons"]["difference"][:2]


def structure(name, network, **settings):
    counts = {"bootstraps": 100, "case_drops": 100, "permutations": 100}
    analysis = {"kind": "structure", "cohort": "main", "networks": [name], **counts, **settings}
    return OF_TABLES, {
        "networks": {name: {"layer": "items", **network}},
        "analyses": {name: analysis},
    }


def centrality(weights):
    """The bridge measures are plain NumPy on igraph's communities and distances."""
    import igraph

    weights = weights - np.diag(np.diag(weights))
    graph = igraph.Graph.Weighted_Adjacency(np.abs(weights), "upper")
    lengths = (1 / np.array(graph.es["weight"])).tolist()
    community = np.array(graph.community_multilevel("weight").membership)
    positive = igraph.Graph.Weighted_Adjacency(weights.clip(0), "upper")
    distances = np.array(positive.distances(weights=(1 / np.array(positive.es["weight"])).tolist()))
    across = community[:, None] != community
    columns = {
        "strength": np.abs(weights).sum(axis=1),
        "expected_influence": weights.sum(axis=1),
        "closeness": graph.closeness(weights=lengths, normalized=False),
        "betweenness": graph.betweenness(weights=lengths),
        "community": community,
        "bridge_strength": np.abs(weights * across).sum(axis=1),
        "bridge_expected_influence": (weights * across).sum(axis=1),
        "two_step_bridge_influence": ((weights + weights @ weights) * across).sum(axis=1),
        "bridge_closeness": across.sum(axis=1) / (distances * across).sum(axis=1),
        "bridge_betweenness": [
            np.count_nonzero(across & (row + row[:, None] <= distances * (1 + 1e-11))) / 2
            for row in distances
        ]
        - across.sum(axis=1),
    }
    return pd.DataFrame(columns)


CASES = [
    Case(
        "networks.polychoric",
        answers((500, 12), (2000, 30)),
        cg.polychoric,
        Peer("R qgraph", lambda table: in_r("qgraph", "cor_auto(x, verbose = FALSE)", x=table)),
        same_edges(1e-5),
        structure("polychoric", {"method": "polychoric"}),
        ["cg.polychoric"],
    ),
    Case(
        "cg.correlations",
        ITEMS,
        lambda table: cg.correlations(table.mask(np.eye(*table.shape, dtype=bool)))[0],
        Peer("pandas", lambda table: table.mask(np.eye(*table.shape, dtype=bool)).corr()),
    ),
    Case(
        "networks.ebic_glasso",
        ITEMS,
        lasso,
        Peer("R qgraph", lambda table: in_r("qgraph", "lasso(x)", LASSO, x=table)),
        same_edges(1e-3),
        edges_of("ebic_glasso", allow_empty=True),
        ["cg.ebic_glasso"],
    ),
    Case(
        "networks.graphical_elastic_net",
        ITEMS,
        lambda table: lasso(table, lasso_share=0.5),
        Peer("NumPy", elastic_net),
        same_edges(1e-3),
        edges_of("graphical_elastic_net", allow_empty=True),
    ),
    estimator(
        "ising",
        answers((500, 12), (2000, 40)),
        Peer("R glmnet", lambda table: in_r("glmnet", ISING, x=table >= table.median())),
        same_edges(2e-3),
        study=edges_of("ising", split="median", allow_empty=True),
        split="median",
    ),
    bootstraps(
        "structure: 100 bootstraps",
        answers((500, 14), (2000, 28)),
        100,
        "pearson",
        "cor",
        structure("lasso", {"method": "ebic_glasso"}),
        ["cg.network_structure"],
    ),
    bootstraps(
        "structure: 20 polychoric bootstraps",
        answers((500, 10), (2000, 21)),
        20,
        "polychoric",
        "function(x) cor_auto(x, verbose = FALSE)",
    ),
    Case(
        "structure: 50 permutations of groups",
        answers((1000, 14), (3000, 28)),
        comparison,
        Peer("R qgraph", lambda table: in_r("qgraph", COMPARISON, LASSO, x=table)),
        close(1e-3),
        structure("compared", {"method": "ebic_glasso"}, groups="sex"),
    ),
    Case(
        "cg.centrality",
        networks(25, 200),
        cg.centrality,
        Peer("igraph", centrality),
        lambda ours, theirs: close()(ours[theirs.columns[:4]], theirs.iloc[:, :4]),
    ),
]
