"""What the cases of individual networks share: inputs, studies and a check."""

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks import cohorts
from benchmarks.frame import Case, Inputs, SharedStudy, close


def series(small, large):
    """Each size is (time points, nodes)."""
    sizes = ({"time_points": points, "nodes": nodes} for points, nodes in (small, large))
    return Inputs(cohorts.series, *sizes)


def correlations(nodes):
    matrix = np.corrcoef(cohorts.series(nodes, 300).T)
    return (matrix + matrix.T) / 2


def networks(small, large):
    return Inputs(correlations, {"nodes": small}, {"nodes": large})


def likert(individuals, items):
    """Answers from 1 to 5, in seven scales."""
    values = cohorts.series(items, individuals)
    return pd.DataFrame(np.digitize(values, [-1.5, -0.5, 0.6, 1.7]) + 1.0).add_prefix("q")


def answers(small, large):
    """Each size is (individuals, items)."""
    return Inputs(likert, *({"individuals": n, "items": items} for n, items in (small, large)))


def individual_networks(folder, individuals, nodes):
    """The layers `bold` and `tracts`."""
    bold = cohorts.write_series(folder, individuals, nodes, 200)
    (folder / "tracts").mkdir()
    for seed, person in enumerate(cohorts.people(individuals).index):
        counts = (100 * np.corrcoef(cohorts.series(nodes, 50, seed=seed).T) ** 2).round()
        np.savetxt(folder / f"tracts/{person}.txt", counts, "%d")
    layers = {
        "bold": bold,
        "tracts": {"kind": "connectome", "path": str(folder / "tracts/{id}.txt")},
    }
    people = cohorts.write_people(folder, individuals)
    return {"cohorts": {"main": {"individuals": people, "layers": layers}}}


def cohort_networks(folder, individuals, variables):
    """The layers `genes` and `items`."""
    items = likert(individuals, 14).set_index(cohorts.people(individuals).index)
    layers = {
        "genes": cohorts.write_measurements(folder, individuals, variables),
        "items": {"kind": "table", **cohorts.write_table(folder / "items.tsv", items)},
    }
    people = cohorts.write_people(folder, individuals)
    return {"cohorts": {"main": {"individuals": people, "layers": layers}}}


OF_SERIES = SharedStudy(
    individual_networks, {"individuals": 12, "nodes": 10}, {"individuals": 40, "nodes": 30}
)
OF_TABLES = SharedStudy(
    cohort_networks, {"individuals": 200, "variables": 15}, {"individuals": 800, "variables": 50}
)


def edges_of(method, layer="bold", **settings):
    """The fragment of a study that writes this network's edges."""
    network = {"method": method, "layer": layer, **settings}
    return OF_SERIES, {"features": {method: {"method": "edges", "network": network}}}


def same_edges(tolerance=1e-8):
    """Peers differ in what they put on the diagonal."""

    def agree(ours, theirs):
        edges = ~np.eye(len(ours), dtype=bool)
        close(tolerance)(np.asarray(ours)[edges], np.asarray(theirs)[edges])

    return agree


def estimator(method, inputs, peer, agree=None, *, study=None, bound_by="", **settings):
    """The case of a method whose public function has its name and its settings."""
    return Case(
        f"networks.{method}",
        inputs,
        lambda given: getattr(cg, method)(given, **settings),
        peer,
        agree or same_edges(),
        study or edges_of(method, **settings),
        [f"cg.{method}"],
        bound_by,
    )


def partial_correlations(precision):
    scale = np.diag(precision) ** -0.5
    return -precision * scale * scale[:, None]
