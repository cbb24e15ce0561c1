"""Networks that are learnt from a group, modules, and files of networks."""

import tempfile
from pathlib import Path

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks import cohorts
from benchmarks.cases.networks_inputs import (
    OF_SERIES,
    OF_TABLES,
    networks,
    partial_correlations,
    same_edges,
)
from benchmarks.frame import Case, Inputs, Peer, close
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.sources import Values
from scipy import optimize, stats
from scipy.spatial.distance import squareform

COEXPRESSION = {"method": "pearson", "layer": "genes"}
PENALTY = 0.1


def tables(small, large, make=cohorts.measurements):
    return Inputs(make, *({"individuals": n, "variables": p} for n, p in (small, large)))


def group(individuals, variables):
    return [cohorts.series(variables, 200, seed=seed) for seed in range(individuals)]


def edges(table):
    return squareform(np.corrcoef(table, rowvar=False), checks=False)


def lioness(table):
    """As netZooPy and lionessR do: the whole network again without each individual."""
    values, count = table.to_numpy(), len(table)
    whole = count * edges(values)
    rows = np.empty((count, len(whole)))
    for person, row in enumerate(rows):
        np.multiply(edges(np.delete(values, person, axis=0)), 1 - count, out=row)
        row += whole
    return rows


def perturbation(table):
    reference, others = table.to_numpy()[::2], table.to_numpy()[1::2]
    whole = edges(reference)
    return np.array([edges(np.vstack([reference, person])) - whole for person in others])


def with_covariates(individuals, variables):
    table = cohorts.measurements(individuals, variables)
    return table, cohorts.people(individuals)[["trait", "age"]]


def conditional(given):
    """L-BFGS-B on the same loss with its gradient, each weight split by its sign."""
    values, design = (stats.zscore(each.to_numpy()) for each in given)
    design, (rows, nodes) = np.c_[np.ones(len(values)), design], values.shape
    upper, terms = np.triu_indices(nodes, 1), design.shape[1]
    count = terms * len(upper[0])
    products = (design[:, :, None] * values[:, None]).reshape(rows, -1)

    def parts(x):
        plus, minus, means, precisions = np.split(x, [count, 2 * count, -nodes])
        return (plus - minus).reshape(terms, -1), means.reshape(terms, nodes), precisions

    def loss(x):
        weights, means, precisions = parts(x)
        fitted = (
            design @ means + products @ np.vstack(list(map(squareform, weights)))
        ) / precisions
        left = values - fitted
        pull = -(products.T @ left).reshape(terms, nodes, nodes) / rows
        pull = (pull + pull.transpose(0, 2, 1))[:, *upper].ravel()
        on_precisions = ((values**2 - fitted**2).mean(axis=0) - 1 / precisions) / 2
        slopes = [PENALTY + pull, PENALTY - pull, -(design.T @ left).ravel() / rows, on_precisions]
        fit = (precisions * (left**2).mean(axis=0) - np.log(precisions)).sum() / 2
        return fit + PENALTY * x[: 2 * count].sum(), np.concatenate(slopes)

    lowest = np.repeat([0, -np.inf, 0.01], [2 * count, terms * nodes, nodes])
    found = optimize.minimize(loss, 1.0 * (lowest > 0), jac=True, bounds=optimize.Bounds(lowest))
    weights, _, precisions = parts(found.x)
    return design @ weights / np.sqrt(precisions[upper[0]] * precisions[upper[1]])


def agglomerated(table):
    from sklearn.cluster import FeatureAgglomeration

    return FeatureAgglomeration(7).fit_transform(stats.zscore(table.to_numpy()))


def same_columns(ours, theirs):
    """In any order."""
    close()(*(each[:, each[0].argsort()] for each in (np.asarray(ours), theirs)))


def tangent(series):
    """pyRiemann's is faster than nilearn's."""
    from pyriemann.tangentspace import TangentSpace
    from sklearn.covariance import ledoit_wolf

    shrunk = np.array([ledoit_wolf(stats.zscore(each))[0] for each in series])
    rows, columns = np.triu_indices(shrunk.shape[1])
    return TangentSpace().fit_transform(shrunk)[:, rows != columns] / np.sqrt(2)


def group_lasso(series):
    from nilearn.connectome import group_sparse_covariance

    penalty = PENALTY / np.sqrt(len(series))
    precisions = group_sparse_covariance(list(map(stats.zscore, series)), penalty)[1]
    return partial_correlations(precisions[..., 0])


def written(write):
    def call(weights):
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, "network.graphml"), weights - np.diag(np.diag(weights)))
            return Path(folder, "network.graphml").read_text()

    return call


def with_igraph(path, weights):
    import igraph

    igraph.Graph.Weighted_Adjacency(weights, "upper").write_graphml(str(path))


def as_tables(path, weights):
    source, target = np.triu_indices(len(weights), 1)
    links = pd.DataFrame({"source": source, "target": target, "weight": weights[source, target]})
    cg.write_network(path.with_suffix(""), pd.DataFrame(index=range(len(weights))), links)


def with_ndex(path, weights):
    """Both formats, as ours writes."""
    import networkx as nx
    from ndex2.cx2 import NetworkXToCX2NetworkFactory

    graph = nx.from_numpy_array(weights)
    NetworkXToCX2NetworkFactory().get_cx2network(graph).write_as_raw_cx2(path.with_suffix(".cx2"))
    nx.write_graphml(graph, path)


def same_graph(ours, theirs):
    import networkx as nx

    close()(*(nx.to_numpy_array(nx.parse_graphml(each)) for each in (ours, theirs)))


def as_layer(individuals, variables):
    table = cohorts.measurements(individuals, variables)
    rows = {
        person: row[None] for person, row in zip(table.index, table.to_numpy().copy(), strict=True)
    }
    return table, Individuals.of_layer(
        "genes", Records(pd.DataFrame({"node": table.columns}), rows)
    )[::2]


def fitted(study, name, features):
    return study, {"features": {name: features}, "write_fitted": [name]}


def fitted_edges(method, study=OF_TABLES, **settings):
    return fitted(study, method, {"method": "edges", "network": {"method": method, **settings}})


TABLES = tables((100, 100), (200, 600))
CASES = [
    Case(
        "features.values",
        tables((200, 100), (2000, 5000), as_layer),
        lambda given: Values("genes").matrix(given[1]),
        Peer("pandas", lambda given: given[0].loc[given[1].table.index].to_numpy()),
        study=(OF_TABLES, {"features": {"values": {"method": "values", "layer": "genes"}}}),
    ),
    Case(
        "networks.lioness",
        TABLES,
        cg.lioness,
        Peer("NumPy", lioness),
        study=fitted_edges("lioness", of=COEXPRESSION),
        covers=["cg.lioness"],
    ),
    Case(
        "networks.perturbation",
        TABLES,
        lambda table: cg.perturbation(table[1::2], table[::2]),
        Peer("NumPy", perturbation),
        study=fitted_edges("perturbation", of=COEXPRESSION, reference={"diagnosis": "control"}),
        covers=["cg.perturbation"],
    ),
    Case(
        "networks.conditional",
        tables((300, 15), (1000, 60), with_covariates),
        lambda given: cg.conditional_networks(*given, penalty=PENALTY),
        Peer("SciPy, at a fixed penalty", conditional),
        close(2e-3),
        fitted_edges("conditional", layer="genes", covariates=["age", "sex"]),
        ["cg.conditional_networks"],
    ),
    Case(
        "networks.modules",
        tables((100, 200), (400, 3000)),
        lambda table: cg.merge_nodes(table, cg.cluster_nodes(table, 7)),
        Peer("scikit-learn", agglomerated),
        same_columns,
        fitted_edges("modules", of={"method": "lioness", "of": COEXPRESSION}, clusters=5),
        ["cg.cluster_nodes", "cg.merge_nodes"],
    ),
    Case(
        "features.tangent",
        tables((20, 40), (60, 110), group),
        cg.tangent,
        Peer("pyriemann", tangent),
        close(3e-3),
        fitted(OF_SERIES, "tangent", {"method": "tangent", "layer": "bold"}),
        ["cg.tangent"],
    ),
    Case(
        "networks.group_graphical_lasso",
        tables((10, 20), (20, 50), group),
        lambda series: cg.group_graphical_lasso(series, PENALTY)[0],
        Peer("nilearn", group_lasso),
        same_edges(3e-3),
        fitted_edges("group_graphical_lasso", OF_SERIES, layer="bold"),
        ["cg.group_graphical_lasso"],
    ),
    Case(
        "cg.write_graphml",
        networks(50, 200),
        written(cg.write_graphml),
        Peer("igraph", written(with_igraph)),
        same_graph,
        bound_by="NetworkX, which writes the XML",
    ),
    Case(
        "cg.write_network",
        networks(50, 200),
        written(as_tables),
        Peer("ndex2, with NetworkX", written(with_ndex)),
        same_graph,
        bound_by="NetworkX, which writes the XML",
    ),
]
