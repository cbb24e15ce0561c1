"""Files that belong to no cohort. Their checksums are settings, and so enter every key."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from cohortgraph.data.files import Inventory, checksum, no_such_file, require_unchanged
from cohortgraph.errors import InputError
from cohortgraph.study.base import InputPath, Settings, Several, Text, fault, settings_in
from cohortgraph.study.cohorts.tables import Where, build_conditions

if TYPE_CHECKING:
    from cohortgraph.data.reading.tables import Spelling, Table


class PinnedFile(Settings):
    path: InputPath = Field(description="The file, relative to the study file. May be gzipped.")
    sha256: str = Field(
        "",
        validate_default=True,
        description="The file's checksum. It is filled in if left out, and enforced if given.",
    )

    @field_validator("sha256")
    @classmethod
    def _of_the_content(cls, given: str, info: ValidationInfo) -> str:
        """With it given, a saved model can be rebuilt without the file."""
        path: Path | None = info.data.get("path")
        if given or path is None:
            return given
        if not path.is_file():
            raise fault(no_such_file(path))
        return checksum(path)

    def require_unchanged(self) -> None:
        require_unchanged({str(self.path): self.sha256})


class CheckedFile(PinnedFile):
    names: Several[Text] | None = Field(
        None, min_length=1, description="The column names of a file that has no header."
    )
    where: Where = Field({}, description="Keep the rows that meet a condition on each column.")
    missing: Several[Text] = Field([], description="Further codes for a missing value.")
    separator: str | None = Field(
        None, min_length=1, max_length=1, description="What separates the cells, if it is misread."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, for numbers such as 1,234 that leave it open."
    )
    sheet: Text | None = Field(None, description="The sheet of a workbook that has several.")
    object: Text | None = Field(
        None, description="The table or matrix in an R, MATLAB or .npz file that has several."
    )
    skip: int | None = Field(
        None, ge=0, description="The number of lines above the header, if it is misjudged."
    )

    def spelling(self, named: Iterable[str | None]) -> Spelling:
        """`named` are the columns that its other settings name."""
        from cohortgraph.data.reading.tables import Spelling

        return Spelling(
            **self.model_dump(include={"names", "separator", "decimal", "sheet", "object", "skip"}),
            missing={"*": self.missing} if self.missing else {},
            expected=[*self.where, *filter(None, named)],
        )

    def rows(self, column: str | None, *others: str | None) -> Table:
        """Those that `where` keeps. The header is the line with `column`, if one is named."""
        from cohortgraph.data.node_lists import read_rows

        table = read_rows(self.path, column, self.spelling(others), build_conditions(self.where))
        self.require_unchanged()
        return table

    def source_in_words(self) -> str:
        return self.path.name + f", selected by {', '.join(self.where)}" * bool(self.where)


def path_alone(given: Any) -> Any:
    return {"path": given} if isinstance(given, str | Path) else given


def inventory_files(settings: Any, inventory: Inventory) -> None:
    """Record every such file within some settings, and hold it to its checksum."""
    for file in settings_in(settings, PinnedFile):
        if (found := inventory.checksum(file.path)) != file.sha256:
            raise InputError(
                f"{file.path} has the checksum {found}. Mend `sha256`, or leave it out."
            )
