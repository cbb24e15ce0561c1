"""Where a table's header is, and what the programs that export tables put around it."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from statistics import mode

from cohortgraph.data.reading import text
from cohortgraph.errors import InputError, suggestion

HEADER_WITHIN = 100  # lines
GCT = re.compile(r"#1\.[23]\s*")
QUALTRICS = frozenset(
    {"StartDate", "EndDate", "Status", "IPAddress", "Progress", "Duration (in seconds)", "Finished"}
    | {"RecordedDate", "ResponseId", "ResponseID", "ResponseSet", "DistributionChannel"}
    | {"RecipientLastName", "RecipientFirstName", "RecipientEmail", "ExternalReference"}
    | {"ExternalDataReference", "LocationLatitude", "LocationLongitude", "LocationAccuracy"}
    | {"UserLanguage", "Q_RecaptchaScore"}
)
GENE_COLUMNS = frozenset({"Hugo_Symbol", "Entrez_Gene_Id", "Cytoband", "Locus ID", "Gene Symbol"})


def header_line(path: Path, lines: Sequence[str], column: str | None, separator: str | None) -> int:
    """The first line that holds `column`. Without one, the first that is no title or comment."""
    if GCT.fullmatch(lines[0]):
        return 2
    marks, rows = [], []
    for line in lines[:HEADER_WITHIN]:
        marks.append(separator or text.separator_of(line))
        closed = line + '"' * (line.count('"') % 2)  # a cell may go on in the next line
        split = text.split_rows(path, [closed], marks[-1])
        rows.append(list(map(str.strip, split[0][1])) if split else [])
        is_comment = line.startswith("#") and not holds(rows[-1][:1], column)
        if holds(rows[-1], column) and marks[-1] != " " and not is_comment:
            return len(rows) - 1
    if not column:
        return _first_full_line(lines, rows, marks)
    if mentions := [place for place, cells in enumerate(rows) if holds(cells, column)]:
        return mentions[-1]  # the earlier ones are titles or comments
    names = filter(None, rows[_first_full_line(lines, rows, marks)])
    raise InputError(
        f"{path} has no id column {column!r}. {suggestion(column, names, most=6)} "
        'If that column has no name, set `id: ""`. If the file has no header, list its columns '
        "under `names`. A layer with a column an individual needs `individuals_in: columns`."
    )


def holds(cells: Iterable[str], column: str | None) -> bool:
    return bool(column) and str(column).casefold() in map(str.casefold, cells)


def _first_full_line(lines: Sequence[str], rows: list[list[str]], marks: list[str]) -> int:
    filled = [place for place, cells in enumerate(rows) if any(cells) and lines[place][0] != "#"]
    if not filled:
        return 0
    separator = mode(marks[place] for place in reversed(filled))
    filled = [
        place for place in filled if marks[place] == separator
    ]  # a title's words are no cells
    widths = {place: sum(map(bool, rows[place])) for place in filled}
    usual = sorted(widths.values())[len(widths) // 2]
    # Where R or pandas wrote row names, the header lacks a name.
    enough = (
        place
        for place, width in widths.items()
        if 2 * width > usual or (width == 1 == usual - 1 and not rows[place][0])
    )
    return next(enough, 0)


def header_rows(lines: Sequence[str], header: Sequence[str], below: Sequence[text.Row]) -> int:
    """How many rows the header takes, given the first two `below` the names."""
    if lines[0].strip() == "#1.3":  # its second line ends with the rows that describe samples
        return 1 + _gct_counts(lines)[3]
    for place, (_, cells) in enumerate(below):
        if "ImportId" in cells[0]:
            return place + 2
    # Qualtrics repeats or translates its own names in the row of questions.
    starts = [cells[0].strip() for _, cells in below[:1]]
    is_legacy = header[0] == "V1" and starts == ["ResponseID"]
    is_current = list(header[:2]) == ["StartDate", "EndDate"] and bool(QUALTRICS & {*header[2:]})
    return 2 if is_legacy or (is_current and re.fullmatch(r"\D+", "".join(starts))) else 1


def bookkeeping(lines: Sequence[str], names: Sequence[str]) -> frozenset[str]:
    """The columns that a known program adds to the data, and that hold no measurements."""
    found = GENE_COLUMNS.intersection(names)
    if lines and GCT.fullmatch(lines[0]):
        found |= {*names[: 1 + (_gct_counts(lines)[2] if "3" in lines[0] else 1)]}
    if len(QUALTRICS.intersection(names)) >= 4:
        found |= QUALTRICS.intersection(names)
    if any(line.lstrip('"').startswith("ResponseID") for line in lines[1:2]):
        numbered = takewhile(lambda name: re.fullmatch(r"V\d+", name), names)
        found |= {*numbered, *QUALTRICS.intersection(names)}
    # REDCap's id can have any name, but a form's status follows its fields.
    ends_with_form = "".join(names[-1:]).endswith("_complete")
    if ends_with_form or "record_id" in names or any(name.startswith("redcap_") for name in names):
        found |= {name for name in names if re.match(r"redcap_|.*_(complete|timestamp)$", name)}
    return frozenset(found)


def require_whole(path: Path, lines: Sequence[str], rows: int) -> None:
    if GCT.fullmatch(lines[0]) and (declared := _gct_counts(lines)[0]) != rows:
        raise InputError(
            f"{path} declares {declared} rows on line 2, but has {rows}. Copy it again or, if it "
            "was edited, correct that number."
        )


def _gct_counts(lines: Sequence[str]) -> list[int]:
    return [*map(int, re.findall(r"\d+", "".join(lines[1:2]))), 0, 0, 0, 0]
