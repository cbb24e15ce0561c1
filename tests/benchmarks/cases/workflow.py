"""What a user waits for beside the methods: starting, scheduling, compiling and the page.

Commands are timed by the clock. Where the peer does less, it shows the least that they could take.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import chdir
from multiprocessing import Pool
from pathlib import Path
from unittest.mock import patch

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks import cohorts
from benchmarks.cases.networks_metrics import FINE, default_metrics, with_igraph
from benchmarks.frame import Case, Inputs, Peer, Timed
from benchmarks.frame.in_study import COHORTGRAPH, SNAKEMAKE, seconds_of
from cohortgraph.data.results import read_result
from cohortgraph.steps.__main__ import run
from support import plan, run_steps, save

METRICS = ["clustering", "path_length", "global_efficiency"]
NO_RESULT = "The two do different work."
STARTING = "Snakemake, and importing pandas and pydantic to check the study"
SCRATCH = tempfile.TemporaryDirectory()
STUDY = [*SNAKEMAKE, "--configfile", "study.yaml"]
BARE = [sys.executable, "-m", "snakemake", "--cores", "2", "--scheduler", "greedy"]
BARE_RULES = """
rule all:
    input: expand("done/{{job}}", job=range({jobs}))
rule job:
    output: touch("done/{{job}}")
    shell: "python -c 'import pandas'"
"""
FIRST_CALLS = {
    "graph metrics": "cg.threshold_curves(square, density=[0.2], metrics=['path_length'])",
    "the lasso": "cg.ebic_glasso(square, n=200)",
    "fusion": "cg.fuse([abs(square), square**2], neighbours=5)",
    "diffusion": "cg.diffuse(edges, np.eye(20))",
    "walks": "cg.random_walks(edges)",
}
BEFORE_THEM = """
import cohortgraph as cg, numpy as np, scipy
square = np.corrcoef(np.random.default_rng(1).normal(size=(20, 200)).cumsum(axis=0))
edges = scipy.sparse.csr_array(abs(square) * (1 - np.eye(20)))
"""


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH.name)).resolve()


def command(*words, remove=None):
    def call(folder):
        if remove:
            shutil.rmtree(folder / remove, ignore_errors=True)
        return Timed(seconds_of(words, folder))

    return call


def again(words, result):
    def call(folder):
        if not (folder / result).exists():
            seconds_of(words, folder)
        return Timed(seconds_of(words, folder))

    return call


def python(code):
    return command(sys.executable, "-c", code)


def compiling(call):
    """With an empty cache of kernels, and then with what that has left."""

    def with_cache(folder):
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "kernels")):
            return call(folder)

    def without_cache(folder):
        shutil.rmtree(folder / "kernels", ignore_errors=True)
        return with_cache(folder)

    return without_cache, Peer("the same, once compiled", with_cache), NO_RESULT


def study_of_curves(folder, individuals, nodes=200, time_points=200):
    layers = {"bold": cohorts.write_series(folder, individuals, nodes, time_points)}
    sparsify = {"method": "density", "grid": FINE.tolist()}
    curves = {"method": "graph", "network": "pearson", "sparsify": sparsify, "metrics": METRICS}
    people = cohorts.write_people(folder, individuals)
    return {
        "name": "timed",
        "cohorts": {"main": {"individuals": people, "layers": layers}},
        "networks": {"pearson": {"method": "pearson", "layer": "bold"}},
        "features": {"curves": curves},
    }


def files(individuals, nodes):
    """The kernels are compiled by a study of a few of them."""
    run_steps(few := new_folder(), study_of_curves(few, 4, nodes))
    save(folder := new_folder(), study_of_curves(folder, individuals, nodes))
    return folder


def small_jobs(jobs):
    """Each reads one short file, but for the list of individuals and the page."""
    study = study_of_curves(folder := new_folder(), jobs - 2, 5, 30)
    save(folder, study | {"features": {}, "batch_size": 1})
    (folder / "Snakefile").write_text(BARE_RULES.format(jobs=jobs))
    return folder


def all_finite(folder):
    tables = (pd.read_csv(path, sep="\t") for path in folder.glob("series/*"))
    return all(np.isfinite(table.to_numpy()).all() for table in tables)


def our_curves(folder):
    seconds = command(*STUDY, remove="results")(folder).seconds
    table = read_result(folder / "results/timed/features/main/curves.tsv")
    wide = table.pivot(index=["id", "threshold"], columns="metric", values="value")
    return Timed(seconds, wide[METRICS])


def curves_of_file(path):
    return with_igraph(default_metrics, FINE).call(np.corrcoef(np.loadtxt(path, skiprows=1).T))


def plain_curves(folder):
    start = time.perf_counter()
    with Pool(2) as pool:
        curves = np.concatenate(pool.map(curves_of_file, sorted(folder.glob("series/*"))))
    pd.DataFrame(curves).to_csv(folder / "plain.tsv", sep="\t")
    return Timed(time.perf_counter() - start, curves)


def finished_prediction(individuals, models):
    study = study_of_curves(folder := new_folder(), individuals, 20, 50)
    each = {"method": "ridge", "features": ["curves"]}
    study["models"] = {f"ridge{n}": each | {"penalty": n + 1} for n in range(models)}
    study["analyses"] = {"score": cohorts.prediction(list(study["models"]))}
    run_steps(folder, study, report=True)
    return folder, plan(folder, study).job("write_report", [])


def our_page(finished):
    folder, job = finished
    with chdir(folder):
        run(Path(job["arguments"]), list(map(Path, job["outputs"])))


def plain_page(finished):
    """The first rows of every table of the analysis, and its figures."""
    results = finished[0] / "results/timed/analyses"
    parts = [pd.read_csv(path, sep="\t").head(20).to_html() for path in results.rglob("*.tsv")]
    parts += [path.read_text("utf-8") for path in results.rglob("*.svg")]
    (finished[0] / "plain.html").write_text("".join(parts), "utf-8")


NOTHING = Inputs(new_folder, {})
JOBS = Inputs(small_jobs, {"jobs": 10}, {"jobs": 60})
FILES = Inputs(files, {"individuals": 40, "nodes": 200}, {"individuals": 200, "nodes": 200})
CASES = [
    Case(
        "importing, and a first call",
        NOTHING,
        python("import cohortgraph, numpy; cohortgraph.pearson(numpy.eye(9, 3))"),
        Peer("pandas", python("import pandas, numpy; pandas.DataFrame(numpy.eye(9, 3)).corr()")),
        NO_RESULT,
        bound_by="importing libraries",
    ),
    Case(
        "`cohortgraph init`",
        NOTHING,
        lambda _: command(*COHORTGRAPH, "init")(new_folder()),
        Peer("Python with argparse", python("import argparse, pathlib")),
        NO_RESULT,
        bound_by="importing libraries",
    ),
    *(
        Case(
            name,
            JOBS,
            command(*STUDY, *options, remove="results"),
            Peer("Snakemake, whose jobs import pandas", command(*BARE, *options, remove="done")),
            NO_RESULT,
            bound_by=STARTING,
        )
        for name, options in [("a dry run", ["--dry-run"]), ("a run of small jobs", [])]
    ),
    Case(
        "a run with nothing to do",
        JOBS,
        again(STUDY, "results/timed/report.html"),
        Peer("Snakemake", again(BARE, "done")),
        NO_RESULT,
        bound_by=STARTING,
    ),
    Case(
        "cg.check",
        FILES,
        lambda folder: not cg.check(folder / "study.yaml").problems,
        Peer("pandas, reading the files", all_finite),
        lambda ours, theirs: ours and theirs,
    ),
    Case(
        "from files to three metrics at 50 densities",
        FILES,
        our_curves,
        Peer("igraph and NumPy in two processes", plain_curves),
    ),
    Case(
        "writing the report",
        Inputs(
            finished_prediction, {"individuals": 50, "models": 1}, {"individuals": 500, "models": 6}
        ),
        our_page,
        Peer("pandas, its tables as HTML", plain_page),
        NO_RESULT,
    ),
    *(
        Case(f"compiling {name}", NOTHING, *compiling(python(BEFORE_THEM + call)), bound_by="numba")
        for name, call in FIRST_CALLS.items()
    ),
    Case(
        "the demo's first run",
        NOTHING,
        *compiling(command(*SNAKEMAKE, remove="results")),
        bound_by="numba",
    ),
]
