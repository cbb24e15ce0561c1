"""Jobs that are handed to workers, by the command that the rules use."""

import os
import subprocess
import sys
import time
from contextlib import chdir
from signal import SIG_DFL, SIGINT, SIGKILL, signal

import psutil
import pytest
from cohortgraph.study.run.jobs import PACKAGE
from cohortgraph.study.run.workers import Workers
from support import ROOT, plan

SCRIPT = ROOT / "workflow/scripts/step.py"
WAITS = """
import os, pathlib, time
def estimate(series):
    pathlib.Path("pid.new").write_text(str(os.getpid()))
    os.rename("pid.new", "pid")
    while os.path.exists("wait"):
        time.sleep(0.01)
    return series.T @ series
"""


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setattr("cohortgraph.study.run.workers.MOST_IDLE_SECONDS", 600)
    yield (started := Workers(SCRIPT))
    started.end()


@pytest.fixture
def start(tmp_path, study, workers):
    """Starts the one job of a rule."""
    (tmp_path / "mine.py").write_text(WAITS)
    del study["models"], study["analyses"], study["cohorts"]["main"]["layers"]["genes"]
    study["networks"] = {"mine": {"method": "own", "layer": "signal", "code": "mine.py:estimate"}}
    study["features"] = {"edges": {"method": "edges", "network": "mine"}}
    jobs = {name.partition("/")[0]: job for name, job in plan(tmp_path, study).jobs.items()}
    variables = {"COHORTGRAPH_SOURCE": str(PACKAGE.parent), "COHORTGRAPH_WORKERS": workers.address}

    def command(rule, threads=1):
        words = [sys.executable, SCRIPT, jobs[rule]["arguments"], "log", *jobs[rule]["outputs"]]
        environment = os.environ | variables | {"NUMBA_NUM_THREADS": str(threads)}
        return subprocess.Popen(
            words,
            cwd=tmp_path,
            env=environment,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal(SIGINT, SIG_DFL),  # a run in the background ignores it
        )

    with chdir(tmp_path):
        yield command


def test_a_worker_goes_on_until_it_has_run_a_users_code(start, workers):
    assert start("read_layer", threads=2).wait() == 0
    assert not workers.idle
    assert start("read_layer").wait() == 0
    (first,) = workers.idle
    assert start("screen_cohort").wait() == 0
    assert workers.idle == [first]
    assert start("measure_batch").wait() == 0
    assert (workers.idle, first.process.poll()) == ([], 0)


def test_an_idle_worker_ends(start, workers, monkeypatch):
    assert start("read_layer").wait() == 0
    (worker,) = workers.idle
    monkeypatch.setattr("cohortgraph.study.run.workers.MOST_IDLE_SECONDS", 0)
    assert worker.process.wait(60) == 0


@pytest.mark.parametrize("killed", ["the command", "the worker", "by Ctrl-C"])
def test_neither_a_command_nor_its_worker_outlives_the_other(tmp_path, start, killed):
    assert start("read_layer").wait() == 0
    (tmp_path / "wait").touch()
    command = start("measure_batch")
    while not (tmp_path / "pid").exists():
        assert command.poll() is None
        time.sleep(0.01)
    worker = psutil.Process(int((tmp_path / "pid").read_text()))
    is_asked = killed == "by Ctrl-C"
    (worker if killed == "the worker" else command).send_signal(SIGINT if is_asked else SIGKILL)
    assert command.wait(60) != 0
    assert command.stderr.read() == b"The job was killed by signal 9.\n" * (killed == "the worker")
    causes = [path.read_text() for path in tmp_path.glob("*.cause")]
    assert ["interrupted" in cause for cause in causes] == [True] * is_asked
    worker.wait(60)
