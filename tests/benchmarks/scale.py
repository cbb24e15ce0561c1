"""From files to the feature table on 2 cores: 200 nodes by 50 densities, for more and more people.

scale.py features    1,000 people beside a NumPy and igraph script, then 10,000 (3 GB of files)
scale.py ridge       ridge on all edges of 10,000 people, in two folds and on everyone
scale.py planning    the plan for 100,000 people
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the peer's two processes would fight over the cores

import sys
from functools import cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import cohorts
from benchmarks.cases import workflow
from benchmarks.frame import close
from benchmarks.frame.in_study import COHORTGRAPH, seconds_of
from cohortgraph.data.results import read_result
from support import save


@cache
def written(individuals, time_points=200):
    folder = workflow.new_folder()
    study = workflow.study_of_curves(folder, individuals, time_points=time_points)
    save(folder, study)
    return folder, study


def with_ridge(folder, study, folds):
    more = {
        "features": study["features"] | {"edges": {"method": "edges", "network": "pearson"}},
        "models": {"ridge": {"method": "ridge", "features": ["edges"]}},
        "analyses": {
            "score": cohorts.prediction(["ridge"], validation={"folds": folds, "repeats": 1})
        },
    }
    save(folder, study | more)
    return folder


def print_jobs(folder):
    jobs = read_result(folder / "results/timed/timings.tsv")
    by_rule = jobs.groupby(jobs["job"].str.split("/").str[0], sort=False)
    print(by_rule.agg({"job": "size", "seconds": "sum", "memory_mb": "max"}).round(1))


def features():
    folder = workflow.files(1000, nodes=200)
    ours, theirs = workflow.our_curves(folder), workflow.plain_curves(folder)
    close(1e-9)(ours.result, theirs.result)
    print(f"1,000 people: {ours.seconds:.1f} s, the peer {theirs.seconds:.1f} s")
    print_jobs(folder)
    folder, _ = written(10_000)
    for when in ("10,000 people", "With nothing to do"):
        print(f"{when}: {seconds_of(workflow.STUDY, folder):.1f} s")
    print_jobs(folder)


def ridge():
    folder = with_ridge(*written(10_000), folds=2)
    print(f"Ridge on all edges: {seconds_of([*COHORTGRAPH, 'run', 'study.yaml'], folder):.0f} s")
    print(read_result(folder / "results/timed/analyses/score/performance.tsv").round(3))
    print_jobs(folder)


def planning():
    """Planning does not open a file whose checksum it knows, so they can be short and alike."""
    folder, study = written(2, time_points=2)
    content = next(folder.glob("series/*")).read_bytes()
    for person in cohorts.people(100_000).index:
        (folder / f"series/{person}.tsv").write_bytes(content)
    cohorts.write_people(folder, 100_000)
    with_ridge(folder, study, folds=5)
    for when in ("First, with checksums to take", "With the checksums known"):
        print(f"{when}: {seconds_of([*workflow.STUDY, '--dry-run', '--quiet'], folder):.0f} s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["features"]:
        {"features": features, "ridge": ridge, "planning": planning}[part]()
