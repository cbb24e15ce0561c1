"""What the readers inferred, in a few lines for however many files."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import QueueHandler
from pathlib import Path
from queue import SimpleQueue

from cohortgraph.data.reading.spelling import log

_TABLE = re.compile(r"(?P<file>.*): \d+ rows, (?P<layout>\d+ columns;.*)")
MOST_ALIKE = 3  # files that are each named


@contextmanager
def noted_reading(folder: Path) -> Iterator[list[str]]:
    """The list is filled when the block ends. Its paths start from `folder`."""
    lines, records, level = list[str](), SimpleQueue[logging.LogRecord](), log.level
    log.addHandler(handler := QueueHandler(records))
    log.setLevel(logging.INFO)
    try:
        yield lines
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
    notes = [records.get().getMessage() for _ in range(records.qsize())]
    lines += _in_short([note.removeprefix(f"{folder}{os.sep}") for note in notes])


def _in_short(notes: list[str]) -> Iterator[str]:
    """A file that is read unlike its neighbours keeps a line of its own."""
    alike: dict[str, dict[str, str]] = {}
    layouts: dict[str, str] = {}
    for note in notes:
        file, layout = found.groups() if (found := _TABLE.fullmatch(note)) else (note, note)
        # A later note on the same table counts only the columns that a layer took.
        whole = layouts.setdefault(file + layout.partition(";")[2], layout)
        alike.setdefault(whole, {}).setdefault(file, note)
    for files in alike.values():
        if len(files) > MOST_ALIKE:
            yield f"{files[min(files)]} (and {len(files) - 1:,} more files alike)"
        else:
            yield from files.values()
