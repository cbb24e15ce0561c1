"""Costly reading that the plan and several jobs need: the first does it for the whole run."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from cohortgraph.data.files import digest
from cohortgraph.study.run.jobs import code_digest

T = TypeVar("T")
_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


@contextmanager
def sharing(work: Path) -> Iterator[None]:
    """Inside, `once` keeps its results among a study's work, until a run has finished."""
    token = _folder.set(work / "once")
    try:
        yield
    finally:
        _folder.reset(token)


def once(identity: object, make: Callable[[], T]) -> T:
    """`identity` is all that the result depends on, beside the code."""
    if (folder := _folder.get()) is None:
        return make()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / digest(identity, code_digest(("report",)))
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            draft = path.with_suffix(".new")
            draft.write_bytes(pickle.dumps(make()))
            draft.replace(path)
    return pickle.loads(path.read_bytes())
