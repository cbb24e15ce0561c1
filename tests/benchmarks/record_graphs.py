"""Time and peak memory of the graphs and features of a large simulated cohort.

python tests/benchmarks/record_graphs.py [--patients 1000000]
"""

import argparse
import resource
import time
from functools import partial

import cohortgraph as cg
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.networks.records.temporal import temporal_graphs


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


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
    measure_cohort(parser.parse_args().patients)
