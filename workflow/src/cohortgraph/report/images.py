"""Put a figure's SVG into the page: each panel apart, so that they wrap on a small screen."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, tostring

from markupsafe import Markup

from cohortgraph.data.results import read_result
from cohortgraph.report.blocks import Image

PANEL = "panel_"  # starts a panel's id, which goes on with its left, top, width and height
DECIMALS = re.compile(r"(\.\d)\d+")


def images(folder: Path) -> Iterator[Image]:
    """The figures in a folder, in the order of its captions."""
    captions = read_result(folder / "captions.tsv")
    for figure, caption in zip(captions["figure"], captions["caption"], strict=True):
        yield image((folder / f"{figure}.svg").read_bytes(), caption)


def image(svg: bytes, caption: str) -> Image:
    root, styles = fromstring(svg), dict[str, str]()
    _shrink(root, f"{zlib.crc32(svg):x}", styles)
    parts = [Element("svg", {"class": "shared"})]
    parts[0].extend([Element("style"), *root.findall("defs/clipPath")])
    parts[0][0].text = "".join(f".{name}{{{style}}}" for name, style in styles.items())
    for panel in root.iterfind("g[@id]"):
        box = panel.attrib.pop("id").split("_")[1:]
        parts.append(Element("svg", viewBox=" ".join(box), style=f"--width:{box[2]}"))
        parts[-1].extend(panel)
    return Image(Markup("".join(tostring(part, "unicode") for part in parts)), caption)


def _shrink(element: Element, figure: str, styles: dict[str, str]) -> None:
    """Drop what a browser does not need. Styles become classes, and ids the figure's own."""
    children: list[Element] = []
    for child in element:
        _shrink(child, figure, styles)
        is_bare = child.tag == "g" and not child.attrib
        children += child if is_bare else [child]
    element[:], element.tag, element.tail = children, element.tag.partition("}")[2], None
    if element.tag != "text":
        element.text = None
    given = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    if element.tag == "g" and not given.get("id", PANEL).startswith(PANEL):
        del given["id"]
    if given.get("transform", "").startswith("rotate(-0 "):
        del given["transform"]
    if style := re.sub(r"font-family: [^;]*;?|(?<=[:;]) ", "", given.pop("style", "")):
        given["class"] = f"s{zlib.crc32(style.encode()):x}"
        styles[given["class"]] = style
    for name in given.keys() & {"x", "y", "d"}:
        given[name] = re.sub(r"\s*([A-Za-z])\s*", r"\1", DECIMALS.sub(r"\1", given[name]))
    for name in given.keys() & {"id", "href", "clip-path"}:
        given[name] = re.sub(r"^(#|url\(#|)[mp]\w{5}(\w{5}\)?)$", rf"\1f{figure}\2", given[name])
    element.attrib = given
