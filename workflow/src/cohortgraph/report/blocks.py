"""The pieces that a page is made of."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

MOST_ROWS = 60
PHONE, PAGE = 44, 108  # the letters that fit across a table
INTERVAL = re.compile(r"([−+\d][\d,.%]*) (\([^()]{1,40}\))")


class Cell(NamedTuple):
    words: str
    detail: str = ""  # in small print
    verdict: str = ""  # `better` and `worse` stand out

    @classmethod
    def of(cls, cell: "str | Cell") -> "Cell":
        """Brackets after a number become its detail, so that a line breaks before them."""
        if isinstance(cell, Cell):
            return cell
        return cls(*found.groups()) if (found := INTERVAL.fullmatch(cell)) else cls(cell)

    @property
    def letters(self) -> int:
        """Of its longest part that should stay on one line."""
        return min(max(map(len, [*self.words.split(), self.detail])), 30)


Row = Sequence[str | Cell]


class Part(NamedTuple):
    header: list[Cell]
    rows: list[list[Cell]]
    is_wide: bool  # on a phone, each row becomes a small list


@dataclass(frozen=True)
class Table:
    """A table with no rows is not shown."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    folded: bool = False  # shown on a click
    source: str = ""  # the file that has every row
    total: int = 0  # how many rows that file has, if more than are given

    @property
    def footnote(self) -> str:
        shown, total = min(len(self.rows), MOST_ROWS), max(len(self.rows), self.total)
        where = f"; `{self.source}` has them all" * bool(self.source)
        return self.note + f" These are the first {shown} of {total:,} rows{where}." * (
            shown < total
        )

    def parts(self) -> list[Part]:
        """Columns that do not fit the page go on below, beside the first again."""
        cells = [list(map(Cell.of, row)) for row in [self.header, *self.rows[:MOST_ROWS]]]
        widths = [2 + max(cell.letters for cell in column) for column in zip(*cells, strict=True)]
        runs = [[0]]
        for column in range(1, len(widths)):
            if sum(widths[each] for each in [*runs[-1], column]) > PAGE:
                runs.append([0])
            runs[-1].append(column)
        parts = []
        for run in runs:
            header, *rows = ([row[column] for column in run] for row in cells)
            parts.append(Part(header, rows, sum(widths[column] for column in run) > PHONE))
        return parts


@dataclass(frozen=True)
class Image:
    panels: Markup
    caption: str


@dataclass(frozen=True)
class Finding:
    """An answer. The first screen has its `question`, `headline` and `gist`, the main figures."""

    question: str
    headline: str
    explanation: str
    table: Table | None = None
    gist: str = ""


@dataclass(frozen=True)
class Section:
    """What is said of an analysis or a cohort. The page shows these parts in this order."""

    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    images: list[Image] = field(default_factory=list)
    tables: Sequence[Table] = ()


def prose(text: str) -> Markup:
    """Escape text, and show what stands between backticks as code.

    >>> print(prose("Raise `a<b`."))
    Raise <code>a&lt;b</code>.
    """
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def joined(sentences: Iterable[str]) -> str:
    return " ".join(filter(None, sentences))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = prose
    return environment


def render(template: str, **content: Any) -> str:
    return _templates().get_template(template).render(content)
