"""Sets of nodes, given in the study file or in a file of their own."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationInfo

from cohortgraph.data.files import no_such_file
from cohortgraph.errors import InputError
from cohortgraph.study.base import InputPath, fault


def read_if_a_path(given: Any, info: ValidationInfo) -> Any:
    """The content takes the path's place, and so enters every key and every saved model."""
    if not isinstance(given, str | Path):
        return given
    from cohortgraph.data.node_lists import read_sets

    path = TypeAdapter(InputPath).validate_python(given, context=info.context)
    if not path.is_file():
        raise fault(no_such_file(path))
    try:
        return read_sets(path)
    except InputError as error:
        raise fault(str(error)) from None
