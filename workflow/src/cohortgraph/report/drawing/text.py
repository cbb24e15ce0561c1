"""The figures' fonts, and text cut to the room that it has."""

import re
import tempfile
import textwrap
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.font_manager import (
    FontEntry,
    FontProperties,
    findfont,
    findSystemFonts,
    fontManager,
    get_font,
    ttfFontProperty,
)
from matplotlib.textpath import text_to_path

SIZE, SMALL = 8, 7  # points; nothing is smaller, since a phone shows a point as 1.4 pixels
LINE = 1.25  # the height of a line, in font sizes
PLAIN = "DejaVu Sans plain"
PLAIN_LETTERS = (*range(0x20, 0x300), *range(0x370, 0x500), *range(0x2010, 0x2270))
# The files of fonts with Chinese, Japanese and Korean, as Linux, macOS and Windows have them.
FALLBACKS = re.compile(
    "NotoSansCJK\\w*-(Regular|VF)|wqy-|DroidSansFallback|Arial Unicode|(msyh|msgothic|malgun)$"
)


@cache
def families() -> list[str]:
    """A letter comes from the first of these that has it."""
    plain = Path(matplotlib.get_cachedir(), "cohortgraph-plain-1.ttf")
    if not plain.exists():
        _write_plain_font(plain)
    # matplotlib's own list would miss a font that was installed since it first ran.
    found = sorted(path for path in findSystemFonts() if FALLBACKS.match(Path(path).stem))
    fallbacks = [ttfFontProperty(get_font(path)) for path in found]
    fontManager.ttflist += [FontEntry(fname=str(plain), name=PLAIN, size="scalable"), *fallbacks]
    return [PLAIN, "sans-serif", *dict.fromkeys(font.name for font in fallbacks)]


def _write_plain_font(path: Path) -> None:
    """Each PDF parses its font anew, which for all of DejaVu Sans takes longer than drawing."""
    from fontTools import subset

    options = subset.Options(hinting=False, notdef_outline=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=PLAIN_LETTERS)
    with (
        subset.load_font(findfont("DejaVu Sans"), options) as font,
        tempfile.TemporaryDirectory(dir=path.parent) as folder,
    ):
        subsetter.subset(font)
        font.save(Path(folder, "new"))
        Path(folder, "new").replace(path)


@cache
def _letter_width(letter: str) -> float:
    font = FontProperties(family=families(), size=100)
    one, two = (
        text_to_path.get_text_width_height_descent(f"|{letter * n}|", font, False)[0]
        for n in (0, 1)
    )
    return (two - one) / 100


def width(text: str, size: float = SIZE) -> float:
    """Of its longest line, in points."""
    return size * max(sum(map(_letter_width, line)) for line in text.split("\n"))


def height(text: str, size: float = SIZE) -> float:
    return size * LINE * (text.count("\n") + 1) * bool(text)


def shortened(text: str, room: float, size: float = SIZE) -> str:
    """One line. Long labels often share their start, so the middle is what goes."""
    short = text = " ".join(text.split())
    kept = min(len(text), int(4 * room / size))
    while width(short, size) > room and (kept := kept - 1) > 0:
        short = f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"
    return short


def wrapped(text: str, room: float, size: float = SIZE) -> str:
    """At most two lines."""
    if width(text, size) <= room:
        return text
    first = textwrap.wrap(text, max(1, int(0.95 * len(text) * room / width(text, size))))[0]
    return "\n".join(shortened(line, room, size) for line in (first, text[len(first) :]))
