# Load the study, plan its jobs, and say how a rule calls the package.

import atexit
import gc
import os
import re
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
sys.path.insert(0, str(ROOT / "workflow" / "src"))  # in a clone, its own copy of the package
gc.set_threshold(100_000)  # importing and planning make many objects and little garbage
atexit.register(gc.freeze)  # which spares Python its last collection

from snakemake.utils import update_config

from cohortgraph.errors import in_plain_words
from cohortgraph.study.run.jobs import PACKAGE, Plan
from cohortgraph.study.run.progress import Progress
from cohortgraph.study.run.resources import Demands
from cohortgraph.study.study_file import read_study_file
from cohortgraph.study.run.upkeep import Run
from cohortgraph.study.run.workers import Workers

# As a module, the workflow may have a prefix, which Snakemake adds to every path in a rule.
IS_MAIN = workflow.modifier.is_main_snakefile()
PREFIX = workflow.modifier.path_modifier.replace_prefix("_")[:-1]


@contextmanager
def starting():
    try:
        yield
    except Exception as error:
        if not (cause := in_plain_words(error)):
            raise
        print(f"The study cannot start.\n{cause}", file=sys.stderr)
        sys.exit(1)


def load_plan():
    """Only the main process plans. A cluster job reads what it saved."""
    given = str(config.get("study_file", ""))
    given = unquote(given.removeprefix("file://")) if given.startswith("file://") else given
    named = [given] if given else [*workflow.configfiles] * IS_MAIN
    demo = [ROOT / "config" / "config.yaml"] * (IS_MAIN and "cohorts" not in config)
    files, settings = [Path(file).absolute() for file in named or demo], {}
    # Snakemake has read the files too, but it takes NO for false and 010 for 8.
    changes = workflow.config_settings.config if IS_MAIN else config
    for part in (*map(read_study_file, files), changes):
        update_config(settings, part)
    settings.pop("study_file", None)
    if not workflow.is_main_process:
        return Plan.load(f"{PREFIX}results/{settings['name']}")
    from cohortgraph.study.run.plan import plan_study

    plan = plan_study(settings, files[0] if files else None, PREFIX)
    if not IS_MAIN:  # a module's onstart runs only if the importing workflow calls it
        plan.save()
    return plan


with starting():
    PLAN = load_plan()
RUN, DEMANDS = Run(PLAN), Demands(PLAN)
RESULTS, WORK = (path.removeprefix(PREFIX) for path in (PLAN.results, PLAN.work))
JOBS = {job["arguments"]: job for job in PLAN.jobs.values()}
LOGS = f"{RESULTS}/logs"
ENVIRONMENT = str(ROOT / "envs" / "cohortgraph.yaml")
SCRIPT = ROOT / "workflow" / "scripts" / "step.py"

os.environ.update(
    COHORTGRAPH_SOURCE=str(PACKAGE.parent),
    COHORTGRAPH_STEP=str(SCRIPT),
    COHORTGRAPH_WORKERS="",
    PATH=os.pathsep.join([os.path.dirname(sys.executable), os.getenv("PATH", "")]),
)

# Snakemake limits the threads of BLAS, but not numba's.
STEP = (
    'NUMBA_NUM_THREADS={threads} python -P "$COHORTGRAPH_STEP" '
    "{input.arguments:q} {log:q} {output:q}"
)


def say(text):
    logger.info(text, extra={"for_user": True})


def start_workers():
    """Only where jobs would run on this machine, and with these libraries."""
    if workflow.local_exec and not workflow.deployment_settings.deployment_method:
        with suppress(OSError):  # such as a temporary folder whose path is too long for a socket
            os.environ.update(COHORTGRAPH_WORKERS=Workers(SCRIPT).address)


def planned(rule):
    def inputs(wildcards):
        job = PLAN.job(rule, wildcards)
        results = [path.removeprefix(PREFIX) for path in job["inputs"]]
        return {"arguments": job["arguments"].removeprefix(PREFIX), "results": results}

    return inputs


def threads_for(wildcards, input):
    return DEMANDS.threads(JOBS[input.arguments])


def memory_for(wildcards, input, attempt):
    return DEMANDS.memory_mb(JOBS[input.arguments], attempt)


def minutes_for(wildcards, input, attempt):
    return DEMANDS.minutes(JOBS[input.arguments], attempt)


def names_for(rule):
    """A pattern for the analyses of one rule, since every kind writes the same folders."""
    return "|".join(map(re.escape, PLAN.wildcards_of(rule))) or "(?!)"


wildcard_constraints:
    key="[0-9a-f]{16}",
    cohort="[^/]+",
    features="[^/]+",
    layer="[^/]+",
    analysis="[^/]+",


onstart:
    with starting():
        RUN.start()
    start_workers()
    Progress(PLAN).show(say)


onsuccess:
    RUN.finish()
    say(RUN.conclusion())


onerror:
    # Snakemake still has lines of its own to print; the cause should come after them.
    atexit.register(print, "\nThe study stopped.", *RUN.causes(), sep="\n", file=sys.stderr)
