"""Keep a study's results folder true to the study, before and after a run."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from cohortgraph.errors import DISK_FULL, InputError
from cohortgraph.study.run.jobs import PUBLISHING_JOBS, Plan, is_stale, receipt_of, timing_of

RESULT_FOLDERS = ("cohorts", "features", "networks", "pictures", "analyses")
NO_CAUSE = (
    "No job left a message. If the lines above say that one was killed, it probably ran out of "
    "memory: use fewer `--cores`, or a smaller `batch_size` or `folds_per_job`."
)


class Run:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.results, self.work = plan, Path(plan.results), Path(plan.work)
        # Unlike Snakemake's own lock, it ends with a run that is killed.
        self.lock = FileLock(self.work / "lock", blocking=False)

    def start(self) -> None:
        """From here on, whatever stands among the results is current, even if the run fails."""
        try:
            self.lock.acquire()
        except Timeout:
            raise InputError(
                f"Another run is writing to {self.results}. Wait for it, or give this study "
                "another `name`."
            ) from None
        self.plan.save()
        jobs = self.plan.jobs.values()
        # A job that outlived its run finds its arguments gone, and so publishes nothing.
        wanted = {Path(job["arguments"]) for job in jobs}
        _remove(set(self.work.glob(f"{PUBLISHING_JOBS}/*")) - wanted)
        _remove(self._causes())
        stale = [Path(path) for job in jobs if is_stale(job) for path in job["outputs"]]
        for path in [*filter(Path.exists, stale), *self._unplanned()]:
            aside = self._outdated(path)
            _remove([aside])
            aside.parent.mkdir(parents=True, exist_ok=True)
            path.rename(aside)

    def finish(self) -> None:
        """Delete what the run has superseded: work, logs, and the old copies of its results."""
        jobs = self.plan.jobs
        current = {
            Path(path) for job in jobs.values() for path in [job["arguments"], *job["outputs"]]
        }
        receipts = {receipt_of(Path(job["arguments"]), job["outputs"]) for job in jobs.values()}
        logs = {self.results / "logs" / f"{name}.log" for name in jobs}
        timings = {timing_of(Path(job["arguments"])) for job in jobs.values()}
        _remove(set(self.work.glob("*/*")) - current - receipts - timings)
        _remove({path for path in self.results.glob("logs/**/*.log") if path.is_file()} - logs)
        _remove(self._outdated(Path(path)) for path in self.plan.published)
        for top in ("outdated", "logs"):
            for folder in sorted(self.results.glob(f"{top}/**/"), reverse=True):
                if not any(folder.iterdir()):
                    folder.rmdir()

    def conclusion(self) -> str:
        """What a run has found, unless it was asked for a part of the study only."""
        if not (report := self.results / "report.html").exists():
            return f"The results are in {self.results.absolute()}"
        findings = (self.results / "findings.txt").read_text(encoding="utf-8")
        return f"\n{findings}The report: {report.absolute()}"

    def causes(self) -> list[str]:
        """Why the run failed."""
        paths = self._causes()
        found = dict.fromkeys(filter(None, (path.read_text(encoding="utf-8") for path in paths)))
        is_full = shutil.disk_usage(self.results).free < 10**6
        return list(found) or [DISK_FULL if is_full else NO_CAUSE]

    def _causes(self) -> list[Path]:
        return sorted(filter(Path.is_file, self.results.glob("logs/**/*.cause")))

    def _outdated(self, path: Path) -> Path:
        return self.results / "outdated" / path.relative_to(self.results)

    def _unplanned(self) -> list[Path]:
        published = set(map(Path, self.plan.published))
        above = {folder for path in published for folder in path.parents}

        def within(folder: Path) -> Iterator[Path]:
            for path in set(folder.glob("*")) - published:
                yield from within(path) if path in above else [path]

        return [path for name in RESULT_FOLDERS for path in within(self.results / name)]


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
