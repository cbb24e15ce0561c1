"""Call a function from a user's own Python file."""

import hashlib
import re
import symtable
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from cohortgraph.errors import InputError, suggestion

PREFIX = "own_code_"  # of the modules' names


def has_run_own_code() -> bool:
    return any(name.startswith(PREFIX) for name in list(sys.modules))


@dataclass(frozen=True)
class OwnFunction:
    path: Path
    sha256: str
    name: str
    options: Mapping[str, Any]

    def __str__(self) -> str:
        return f"{self.name} in {self.path.name}"

    def __call__(self, *arguments: Any) -> Any:
        module = self.module()
        if not callable(function := getattr(module, self.name, None)):
            raise self._lacks(name for name, each in vars(module).items() if callable(each))
        with self.blamed():
            return function(*arguments, **self.options)

    def require_defined(self) -> None:
        """Without running the file."""
        try:
            source = self.path.read_bytes()
            names = symtable.symtable(source, str(self.path), "exec").get_identifiers()  # type: ignore[arg-type]
        except OSError:
            return  # whatever checks its checksum says so
        except SyntaxError as error:
            raise InputError(f"{self.path}, line {error.lineno}: {error.msg}. Mend it.") from None
        if self.name not in names and not re.search(rb"import\s+\*", source):
            raise self._lacks(names)

    def _lacks(self, names: Iterable[str]) -> InputError:
        return InputError(f"{self.path} has no {self.name!r}. {suggestion(self.name, names)}")

    def module(self) -> ModuleType:
        """Named by its content, and run from the very bytes that were checked."""
        if (name := f"{PREFIX}{self.sha256[:16]}") not in sys.modules:
            source, module = self.path.read_bytes(), ModuleType(name)
            if hashlib.sha256(source).hexdigest() != self.sha256:
                raise InputError(f"{self.path} changed after the run started. Run the study again.")
            module.__file__, sys.modules[name] = str(self.path), module
            try:
                with self.blamed():
                    exec(compile(source, self.path, "exec", dont_inherit=True), vars(module))
            except InputError:
                del sys.modules[name]
                raise
        return sys.modules[name]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report an error inside as the user's, with the line of their file."""
        try:
            yield
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {each.lineno}" for each in frames if each.filename == str(self.path)]
            where = f"{self.path}{''.join(lines[-1:])}, for {self.name}"
            raise InputError(f"{where}: {type(error).__name__}: {error}") from error
