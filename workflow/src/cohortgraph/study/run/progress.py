"""Say now and then how far a run is, and how long it will still take."""

import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from cohortgraph.data.timing import Timing
from cohortgraph.errors import number_of
from cohortgraph.study.run.jobs import Plan, is_stale, timing_of

SECONDS_BETWEEN_LINES = 10


class Progress:
    def __init__(self, plan: Plan) -> None:
        self.started = time.time()
        self._notes = {
            name: timing_of(Path(job["arguments"]))
            for name, job in plan.jobs.items()
            if is_stale(job) or not Path(job["outputs"][0]).exists()
        }
        self._timings: dict[str, Timing | None] = dict.fromkeys(self._notes)

    def show(self, say: Callable[[str], object]) -> None:
        """In the background, for as long as the process lives."""

        def keep_saying() -> None:
            while True:
                time.sleep(max(SECONDS_BETWEEN_LINES, (time.time() - self.started) / 30))
                say(self.line())

        say(f"Running {number_of(len(self._notes), 'job')}.")
        threading.Thread(target=keep_saying, daemon=True).start()

    def line(self) -> str:
        for name, known in self._timings.items():
            if not (known and known.share == 1):
                found = Timing.read(self._notes[name])
                self._timings[name] = found if found and found.started >= self.started else None
        return progress_line(self._timings, time.time() - self.started)


def progress_line(timings: Mapping[str, Timing | None], elapsed: float) -> str:
    """A job is expected to take as long as others of its rule, at the pace of the run so far."""
    by_rule, left, unknown = defaultdict(list), 0.0, 0
    for name, timing in timings.items():
        by_rule[name.partition("/")[0]].append(timing)
    for jobs in by_rule.values():
        totals = [job.seconds / job.share for job in jobs if job and job.share]
        left += sum(job.seconds / job.share - job.seconds for job in jobs if job and job.share)
        waiting = len(jobs) - len(totals)
        left += waiting * statistics.fmean(totals or [0])
        unknown += waiting * (not totals)
    worked = sum(timing.seconds for timing in timings.values() if timing)
    done = sum(timing.share == 1 for timing in timings.values() if timing)
    line = f"Progress: {done:,} of {len(timings):,} jobs after {in_time_words(elapsed)}"
    if not (left and worked):
        return f"{line}."
    untimed = f", and then {unknown:,} of a kind not yet timed" * bool(unknown)
    return f"{line}; about {in_time_words(left * elapsed / worked)} left{untimed}."


def in_time_words(seconds: float) -> str:
    """
    >>> [in_time_words(seconds) for seconds in (0.42, 42, 420, 42_000)]
    ['0.4 s', '42 s', '7 min', '11.7 h']
    """
    if seconds < 120:
        return f"{seconds:.{int(seconds < 10)}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
