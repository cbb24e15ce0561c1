"""Time cases through a study file and the command line, all that share a study in one run."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import reduce
from pathlib import Path

import cohortgraph
from cohortgraph.data.timing import Timing
from cohortgraph.study.run.jobs import timing_of
from cohortgraph.study.run.plan import plan_study
from support import ROOT, save

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "2"]
COHORTGRAPH = [sys.executable, "-m", "cohortgraph.cli"]
RUNS = {
    "study": [*SNAKEMAKE, "--keep-going", "--configfile", "study.yaml"],
    "run": [*COHORTGRAPH, "run", "study.yaml", "--cores", "2", "--keep-going"],
}


def seconds_of(command, folder):
    """By the clock, as the user waits."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-300:]
    return time.perf_counter() - start


def merged(study, fragment):
    """Mappings are merged, and lists joined."""
    if isinstance(study, dict) and isinstance(fragment, dict):
        return study | {key: merged(study.get(key), value) for key, value in fragment.items()}
    if isinstance(study, list) and isinstance(fragment, list):
        return study + [each for each in fragment if each not in study]
    return fragment


def row_of(shared):
    return f"study of {shared.make.__name__.replace('_', ' ')}"


def time_study(shared, cases, size, ways, rows):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        base = {"name": "timed"} | shared.make(folder, **getattr(shared, size))
        common, added = _plan(folder, base), {}
        for case in cases:
            with rows.filling(case.name, size, "plan"):
                alone = _plan(folder, merged(base, case.study[1]))
                added[case.name] = alone.jobs.keys() - common.jobs.keys()
        sound = [case for case in cases if case.name in added]
        study = reduce(merged, [case.study[1] for case in sound], base)
        plan = _plan(folder, study)
        for way in filter(RUNS.__contains__, ways):
            with rows.filling(row_of(shared), size, way) as cells:
                cells["seconds"] = _run_compiled(RUNS[way], folder)
            for case in sound:
                with rows.filling(case.name, size, way) as cells:
                    cells["seconds"] = _seconds_of_jobs(folder, plan, added[case.name])
        if "run" in ways:
            with rows.filling(row_of(shared), size, "check") as cells:
                cells["seconds"] = seconds_of([*COHORTGRAPH, "check", "study.yaml"], folder)
            for case in sound:
                _time_scoring(case, size, folder, next(iter(study["cohorts"]), ""), rows)


def _plan(folder, study):
    """Apart from the timed run, which should find nothing prepared."""
    (folder / "planning").mkdir(exist_ok=True)
    with chdir(folder / "planning"):
        return plan_study(study, save(folder, study))


def _run_compiled(command, folder):
    """From no results. Compiling has rows of its own, so a run that compiled is repeated."""
    for _ in range(2):
        for left in ("results", ".snakemake"):
            shutil.rmtree(folder / left, ignore_errors=True)
        start, seconds = time.time(), seconds_of(command, folder)
        kernels = Path(cohortgraph.__file__).parent.rglob("*.nbi")
        if not any(path.stat().st_mtime > start for path in kernels):
            break
    return seconds


def _seconds_of_jobs(folder, plan, names):
    assert names, "Its fragment adds no job to the shared study."
    timings = {
        name: Timing.read(folder / timing_of(Path(plan.jobs[name]["arguments"]))) for name in names
    }
    unfinished = [name for name, timing in timings.items() if not (timing and timing.share == 1)]
    causes = [path for name in unfinished for path in folder.glob(f"results/*/logs/{name}.cause")]
    assert not unfinished, [path.read_text() for path in causes] or f"{unfinished} did not run."
    return sum(timing.seconds for timing in timings.values())


def _time_scoring(case, size, folder, cohort, rows):
    """With the last model that the case's fragment puts into an analysis, if it was saved."""
    saved = [
        folder / f"results/timed/analyses/{name}/models/{model}"
        for name, analysis in case.study[1].get("analyses", {}).items()
        for model in analysis.get("models", [])
    ]
    if saved and saved[-1].exists():
        with rows.filling(case.name, size, "predict") as cells:
            options = ["--cohort", cohort, "--output", "scores.tsv"]
            options += [word for path in folder.glob("*.py") for word in ("--code", path)]
            command = [*COHORTGRAPH, "predict", saved[-1], "study.yaml", *options]
            cells["seconds"] = seconds_of(command, folder)
