"""Run a planned job, given as ARGUMENTS LOG OUTPUT..., or else those that come as input."""

import gc
import importlib
import json
import logging
import shutil
import socket
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path

from pydantic import validate_call

from cohortgraph.data.files import write_whole
from cohortgraph.data.own_code import has_run_own_code
from cohortgraph.data.timing import peak_memory_mb, timed
from cohortgraph.errors import InputError, in_plain_words
from cohortgraph.study.run.jobs import receipt_of, timing_of
from cohortgraph.study.run.once import sharing
from cohortgraph.study.run.resources import START_MB


def run(job: Path, outputs: list[Path]) -> None:
    """Call the job's step with scratch paths, which get their real names once all are whole."""
    arguments = json.loads(job.read_text(encoding="utf-8"))
    module, name = arguments.pop("step").split(".")
    arguments.pop("due", None)
    (scratches := job.parents[1] / "scratch").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratches) as scratch:
        drafts = [Path(scratch, f"{place}{path.suffix}") for place, path in enumerate(outputs)]
        with timed(timing_of(job)), sharing(job.parents[1]):
            step = getattr(importlib.import_module(f"cohortgraph.steps.{module}"), name)
            _with_checked_arguments(step)(*drafts, **arguments)
        if not job.exists():
            raise InputError("A later run has changed the study, so this result was not kept.")
        if receipt := receipt_of(job, outputs):
            receipt.unlink(missing_ok=True)
        for draft, path in zip(drafts, outputs, strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                shutil.rmtree(path)
            draft.replace(path)
        if receipt:
            write_whole(receipt, job.stem)


@cache
def _with_checked_arguments(step: Callable[..., None]) -> Callable[..., None]:
    return validate_call(step)


def run_logged(job: Path, log: Path, *outputs: Path) -> int:
    """Returns an exit status. The cause of a failure goes into a file beside the log."""
    try:
        with log.open("w", encoding="utf-8") as stream:
            logging.basicConfig(stream=stream, format="%(message)s", force=True)
            logging.getLogger("cohortgraph").setLevel(logging.INFO)
            with redirect_stdout(stream), redirect_stderr(stream), warnings.catch_warnings():
                run(job, list(outputs))
    except Exception as error:
        unexpected = f"{type(error).__name__}: {error} (the whole trace is in {log})"
        with suppress(OSError):  # on a full disk, the workflow finds the cause by itself
            log.with_suffix(".cause").write_text(in_plain_words(error) or unexpected, "utf-8")
            with log.open("a", encoding="utf-8") as stream:
                traceback.print_exc(file=stream)
        return 1
    return 0


def work(connection: socket.socket) -> None:
    """As one of `study.run.workers`. It stops after whatever could bear on the next job."""
    with suppress(ConnectionError, KeyboardInterrupt):
        for line in connection.makefile():
            status = run_logged(*map(Path, json.loads(line)))
            goes_on = not (status or has_run_own_code() or peak_memory_mb() > START_MB)
            connection.sendall(f"{json.dumps([status, goes_on])}\n".encode())
            gc.collect()
            gc.freeze()  # what is left are libraries, which need not be searched again


def main() -> int:
    if sys.argv[1:]:
        return run_logged(*map(Path, sys.argv[1:]))
    work(socket.socket(fileno=sys.stdin.fileno()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
