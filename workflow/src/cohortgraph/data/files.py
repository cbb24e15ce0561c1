"""Find a study's input files and tell their contents apart."""

import glob
import hashlib
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cohortgraph.errors import InputError, suggestion

PLACEHOLDER = re.compile(r"\{(id|session|run)\}")


def digest(*parts: object) -> str:
    """A short name for JSON-like values, equal exactly when they are."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write to, which then replaces `path` in one step: no reader meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        yield Path(folder, "new")
        Path(folder, "new").replace(path)


def write_whole(path: Path, content: str) -> None:
    with replacing(path) as new:
        new.write_text(content, encoding="utf-8")


def no_such_file(path: Path) -> str:
    """Say that a file is absent, and what is nearest at the step where its path goes wrong."""
    if path.is_dir():
        return f"{path} is a folder. Name a file, with {{id}} where an individual's id stands."
    absent = next(part for part in [path, *path.parents] if part.parent.is_dir())
    hint = suggestion(absent.name, sorted(entry.name for entry in absent.parent.iterdir())[:2000])
    return f"There is no {absent.name!r} in {absent.parent}. {hint}"


def filled_in(pattern: Path, **values: str) -> Path:
    return Path(PLACEHOLDER.sub(lambda found: values[found[1]], str(pattern)))


def placeholders(pattern: Path) -> set[str]:
    return set(PLACEHOLDER.findall(str(pattern)))


def fitting(pattern: Path, paths: Iterable[Path]) -> list[dict[str, str]]:
    """For each path that fits a pattern, what stands for its placeholders.

    An id takes as much as it can, since ids often hold the mark that comes before a run.
    """
    parts, expression = PLACEHOLDER.split(str(pattern)), ""
    for place, part in enumerate(parts):
        if place % 2 == 0:
            expression += re.escape(part)
        else:
            expression += f"(?P={part})" if part in parts[1:place:2] else rf"(?P<{part}>[^/\\]+)"
    matches = (re.fullmatch(expression, str(path)) for path in sorted(paths))
    return [match.groupdict() for match in matches if match]


class Holding(NamedTuple):
    """One individual's data in a layer."""

    fingerprint: str
    path: Path | None
    others: tuple[Path, ...] = ()  # further runs, confounds and flags
    parsed: Path | None = None  # where the plan has kept the whole table

    @property
    def files(self) -> list[Path]:
        return [self.path, *self.others] if self.path else []


class Inventory:
    """Checksums of input files: of those on disk, and of those that a download will bring."""

    def __init__(self, cache: Path | None = None) -> None:
        self._cache = cache
        self._known = json.loads(cache.read_text()) if cache and cache.exists() else {}
        self.promised: dict[Path, str] = {}
        self.used: dict[Path, str] = {}
        self._parsed: set[Path] = set()

    def checksum(self, path: Path) -> str:
        if path not in self.used:
            self.used[path] = self.promised.get(path) or self.on_disk(path)
        return self.used[path]

    def checksums(self, paths: Iterable[Path]) -> dict[str, str]:
        return {str(path): self.checksum(path) for path in paths}

    def on_disk(self, path: Path) -> str:
        if not path.is_file():
            raise InputError(no_such_file(path))
        status = path.stat()
        # The change time catches a replacement that kept its old modification time.
        state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        if self._known.get(str(path), [])[:3] != state:
            self._known[str(path)] = [*state, checksum(path)]
        return str(self._known[str(path)][3])

    def has(self, path: Path) -> bool:
        return path in self.promised or path.is_file()

    def matches(self, pattern: Path) -> list[dict[str, str]]:
        """For each file that fits a pattern, what stands for its placeholders."""
        wildcard = "*".join(map(glob.escape, PLACEHOLDER.split(str(pattern))[::2]))
        found = fitting(pattern, self.promised) or fitting(pattern, map(Path, glob.glob(wildcard)))
        if not found:
            raise InputError(f"No file fits {pattern}. {no_such_file(pattern)}")
        return found

    def parsed(self, *identity: object) -> Path | None:
        """Where to keep a table once it is parsed. `identity` is all that decides its content."""
        if not self._cache:
            return None
        self._parsed.add(path := self._cache.with_name(f"{digest(*identity)}.parsed"))
        return path

    def save(self) -> None:
        if self._cache:
            used = {path: state for path, state in self._known.items() if Path(path) in self.used}
            write_whole(self._cache, json.dumps(used))
            for path in set(self._cache.parent.glob("*.parsed")) - self._parsed:
                path.unlink(missing_ok=True)


def require_unchanged(checksums: Mapping[str, str]) -> None:
    """Results are filed under their inputs' checksums, so an edit in mid-run must stop it."""
    for path, expected in checksums.items():
        if checksum(Path(path)) != expected:
            raise InputError(f"{path} changed after the run started. Run the study again.")
