"""Time, peak memory and recall of each method of the links analysis, on a large simulated cohort.

python tests/benchmarks/links.py [--patients 300000] [--methods care directed ...]

Each method tunes, fits, ranks and lists the new codes of one of five folds, in its own process.
"""

import argparse
import resource
import time
from multiprocessing import get_context

from cohortgraph.analyses.links.fitting import Judge
from cohortgraph.analyses.links.questions import Records
from cohortgraph.analyses.links.tables import link_tables
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.study.links.analysis import LinkComparison

METHODS = (
    *("popularity", "ridge", "trajectory_ridge", "care", "icare", "association_rules"),
    *("factorisation", "topological", "directed", "embedding"),
)


def measure(question, name, method):
    start = time.process_time()
    parts = Judge().folds(question, [1], method.candidates("next_codes"), listed=True)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    scores = link_tables(question, [(name, parts)], [], 10, [])["performance"]
    recall = scores.query("codes == 'all' and measure == 'recall_at_10'")["estimate"].item()
    print(f"{name:<20}{seconds:7.1f} CPU s{peak:7.2f} GB   recall at 10 {recall:.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=300_000)
    parser.add_argument("--methods", nargs="+", default=METHODS)
    options = parser.parse_args()
    cohort = simulate_records(options.patients)
    analysis = LinkComparison(methods=options.methods, targets="new")
    question = analysis.asked_of(Records.of(cohort.history, cohort.later, cohort.history.ids), 1)
    for name, method in analysis.methods.items():
        job = get_context("fork").Process(target=measure, args=(question, name, method))
        job.start()
        job.join()
        assert not job.exitcode, name


if __name__ == "__main__":
    main()
