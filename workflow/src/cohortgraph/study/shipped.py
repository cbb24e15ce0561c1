"""What comes with the package, in a clone or an install: the workflow, recipes and the manual."""

import re
from itertools import takewhile
from pathlib import Path

from cohortgraph.errors import InputError, suggestion

_PACKAGE = Path(__file__).parents[1]
_IN_CLONE = _PACKAGE.parent.name == "src"
ROOT = _PACKAGE.parents[2] if _IN_CLONE else _PACKAGE.with_name("cohortgraph_workflow")
MANUAL, SCHEMA = ROOT / "docs", ROOT / "config" / "schema.json"
FIRST = "first"
# A line in a block of code may start with # too.
SECTION = re.compile(r"(?ms)^(#+ [^\n]*)((?:```.*?```|(?!^#+ ).)*)")


def recipes() -> dict[str, Path]:
    own = {FIRST: _PACKAGE / "study" / "first_study.yaml", "demo": ROOT / "config" / "config.yaml"}
    return own | {file.stem: file for file in sorted(ROOT.glob("config/studies/*.yaml"))}


def opening(recipe: Path) -> list[str]:
    """The lines of the comment that a recipe starts with."""
    lines = recipe.read_text(encoding="utf-8").splitlines()
    return [line[2:] for line in takewhile(lambda line: line.startswith("#"), lines)]


def first_sentence(recipe: Path) -> str:
    return re.split(r"(?<=[.?])(?<!\bal\.) ", " ".join(opening(recipe)))[0].strip()


def copy_recipe(name: str, file: Path) -> None:
    """With its manifests. The copy looks for its data in resources/ beside itself."""
    if name not in (known := recipes()):
        raise InputError(f"There is no recipe {name!r}. {suggestion(name, known)}")
    if file.exists():
        raise InputError(f"{file} exists already. Name another file: cohortgraph init other.yaml")
    text = known[name].read_text(encoding="utf-8").replace("../../resources/", "resources/")
    manifests = re.findall(r"manifest: ([\w.]+)", text)
    copies = {file.with_name(each): known[name].with_name(each).read_bytes() for each in manifests}
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists already, and is not the recipe's. Use another folder.")
    file.parent.mkdir(parents=True, exist_ok=True)
    for path, content in (copies | {file: text.encode()}).items():
        path.write_bytes(content)


def pages() -> dict[str, str]:
    """The text of each page of the manual, by a name such as `inputs` or `methods/subtypes`."""
    files = sorted(MANUAL.rglob("*.md"), key=lambda file: (file.parent, file.name))
    named = {file.relative_to(MANUAL).with_suffix("").as_posix(): file for file in files}
    named = {"study": ROOT / "config" / "README.md"} | named
    return {name: file.read_text(encoding="utf-8") for name, file in named.items()}


def look_up(word: str) -> str:
    """The page of that name; else the sections that it heads, and the rows that name it."""
    manual = pages()
    if word in manual:
        return manual[word]
    in_heading = re.compile(rf"(?i)(?<![\w.`]){re.escape(word)}\b|[.`]{re.escape(word)}`")
    in_table = re.compile(rf"(?m)^\|.*`(?:\w+: )?{re.escape(word)}`.*\n")
    found = []
    for page, text in manual.items():
        for heading, body in SECTION.findall(text):
            if not in_heading.search(heading):
                body = "".join(in_table.findall(body)) * (page in ("settings", "methods"))
            found += [f"{heading}  [{page}]\n\n{body.strip()}\n"] * bool(body)
    if not found:
        terms = [*manual, *re.findall(r"(?:`|: )(\w+)`", manual["settings"])]
        raise InputError(f"The manual has nothing on {word!r}. {suggestion(word, terms)}")
    named = re.compile(rf"\b{re.escape(word)}\b")
    more = [page for page, text in manual.items() if named.search(text)]
    unlinked = re.sub(r"\[([^]]*)\]\(#[^)]*\)", r"\1", "\n".join(found))
    return f"{unlinked}\nPages that name it: {', '.join(more)}"
