"""A function in a Python file of the user's. Checking these settings never runs it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, JsonValue

from cohortgraph.data.files import checksum
from cohortgraph.data.own_code import OwnFunction
from cohortgraph.errors import InputError
from cohortgraph.study.base import settings_in, shorthand
from cohortgraph.study.files import PinnedFile


class OwnCode(PinnedFile):
    """Short form: `my_methods.py:name`. Editing the file reruns whatever uses it."""

    function: str = Field(description="The name of a function or class in the file.")
    options: dict[str, JsonValue] = Field({}, description="Keyword arguments to call it with.")

    _stand_in: Path | None = None

    def build(self) -> OwnFunction:
        return OwnFunction(self._stand_in or self.path, self.sha256, self.function, self.options)

    def in_words(self) -> str:
        options = ", ".join(f"{name} = {value}" for name, value in self.options.items())
        return f"the authors' own {self.function}{f' ({options})' * bool(options)}"


def _path_and_function(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    path, colon, function = given.rpartition(":")
    return {"path": path, "function": function.strip()} if colon else {"path": given}


Code = Annotated[OwnCode, shorthand(_path_and_function)]


def supply_code(saved: Any, files: Sequence[Path]) -> None:
    """A saved model only names its code. What runs is a file that the user names again."""
    given = {checksum(file): file for file in files}
    for code in settings_in(saved, OwnCode):
        if code.sha256 not in given:
            raise InputError(
                f"The model uses {code.function} from {code.path.name}, as that file was in "
                f"training (SHA-256 {code.sha256[:12]}…). If you trust it, name it with --code."
                + " The files that you named have other contents."
                * bool(files)
            )
        code._stand_in = given[code.sha256]
