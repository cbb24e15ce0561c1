"""Time a case beside its peer: processor seconds on one thread, the best of a few calls."""

import time
from functools import lru_cache

from benchmarks.frame.case import Timed
from threadpoolctl import threadpool_limits

MOST_CALLS, ENOUGH_SECONDS, LONG_SECONDS = 20, 0.1, 1.5


@lru_cache(maxsize=4)
def made(inputs, size):
    return inputs.make(**getattr(inputs, size))


def best_time(call, given, is_warm):
    """A first call may import, compile or touch new memory, so only a long, warm one counts."""
    times = []
    while len(times) < MOST_CALLS:
        start = time.process_time()
        result = call(given)
        times.append(time.process_time() - start)
        if isinstance(result, Timed):
            return result
        stands_alone = is_warm and times[0] > LONG_SECONDS
        if sum(times[not stands_alone :]) > ENOUGH_SECONDS:
            break
    return Timed(min(times), result)


def time_in_python(case, size, rows, is_warm):
    with rows.filling(case.name, size, "python") as cells, threadpool_limits(1):
        given = made(case.inputs, size)
        ours = best_time(case.ours, given, is_warm)
        cells["seconds"] = ours.seconds
        try:
            theirs = best_time(case.peer.call, case.peer.prepare(given), is_warm)
        except ModuleNotFoundError as error:
            cells["skipped"] = f"{error.name} is not installed"
            return
        cells["peer"] = theirs.seconds
        if callable(case.agree):
            verdict = case.agree(ours.result, theirs.result)
            assert verdict is None or verdict, "The results differ."
            cells["agrees"] = True
