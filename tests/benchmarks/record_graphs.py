"""Walks against the node2vec package, and the graphs and features of a large simulated cohort.

python tests/benchmarks/record_graphs.py [--patients 1000000] [--only walks|cohort]

node2vec asks for an old NumPy, and works without it: uv pip install --no-deps node2vec tqdm
"""

import argparse
import resource
import time
from functools import partial

import cohortgraph as cg
import networkx as nx
import numpy as np
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.networks.records.temporal import temporal_graphs

WALKS, LENGTH, P, Q = 10, 40, 1, 0.5


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def returns(walks):
    """The share of steps that go straight back, which depends on p, q and the weights."""
    return np.mean(walks[:, 2:] == walks[:, :-2])


def compare_walks():
    from node2vec import Node2Vec

    history = simulate_records(2000).history
    history = history.with_codes(history.vocabulary())
    graphs = {
        "Patients and codes": cg.record_graph(history, "patient_code").adjacency,
        "Comorbidity, weighted": cg.record_graph(history, "comorbidity").adjacency,
        "Regular, no hub": nx.to_scipy_sparse_array(nx.random_regular_graph(10, 5000, seed=1)),
    }
    cg.random_walks(np.ones((2, 2)))
    print("| Graph | Nodes | Edges | Ours, CPU s | node2vec | Ratio | Walking alone | Steps back |")
    for name, adjacency in graphs.items():
        graph = nx.from_scipy_sparse_array(adjacency)
        ours, walks = timed(partial(cg.random_walks, adjacency, WALKS, LENGTH, P, Q))
        peer, theirs = timed(partial(Node2Vec, graph, 1, LENGTH, WALKS, P, Q, quiet=True, seed=1))
        walking, _ = timed(theirs._generate_walks)
        back = returns(walks), returns(np.array(theirs.walks, int))
        assert abs(back[0] - back[1]) < 0.003
        print(
            f"| {name} | {len(graph):,} | {graph.size():,} | {ours:.3f} | {peer:.1f} | "
            f"{peer / ours:.0f} | {walking / ours:.0f} | {back[0]:.3f} and {back[1]:.3f} |"
        )


def measure_cohort(patients):
    """All in one process, and every result is kept, so the last peak covers them together."""
    records = simulate_records(patients)
    history, outcome = records.history, records.table["disease"]
    features = partial(cg.record_features, history)
    nearest = {"metrics": ["clustering", "betweenness"], "max_patients": 10_000}
    stages = {
        **{
            f"Graph `{name}`": lambda name=name: cg.record_graph(history, name).adjacency
            for name in ("patient_code", "comorbidity", "progression", "ontology")
        },
        "Temporal graphs": partial(temporal_graphs, history),
        **{
            f"`{name}`": partial(features, name)
            for name in ("code_centralities", "patient_centralities", "temporal_phenotypes")
        },
        "`patient_centralities` among the nearest": partial(
            features, "patient_centralities", **nearest
        ),
        "`node2vec`": partial(features, "node2vec"),
        "`match_scores`": partial(features, "match_scores", outcome=outcome),
    }
    print(f"\n| {patients:,} patients, {len(history.code):,} events | CPU s | Peak so far, GB |")
    kept = []
    for name, work in stages.items():
        seconds, result = timed(work)
        kept.append(result)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        print(f"| {name} | {seconds:.1f} | {peak:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--patients", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["walks", "cohort"])
    options = parser.parse_args()
    if options.only != "walks":
        measure_cohort(options.patients)
    if options.only != "cohort":
        compare_walks()
