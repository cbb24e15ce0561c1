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
SURPLUS = re.compile(r"(?<=\.\d)\d+|(?<=[A-Z]) | \n")  # in coordinates: further decimals, and space
FONT = re.compile(r"font-family: [^;]*;?|(?<=[:;]) ")  # the page sets it; and space
CONTROLS = bytes(range(32)).translate(None, b"\t\n\r")  # which a label may hold, and XML may not
OWN_ID = re.compile(r"^(#|url\(#|)[mp][0-9a-f]{5}([0-9a-f]{5}\)?)$")  # of a marker or a clip


def images(folder: Path) -> Iterator[Image]:
    """The figures in a folder, in the order of its captions."""
    captions = read_result(folder / "captions.tsv")
    for figure, caption in zip(captions["figure"], captions["caption"], strict=True):
        yield image((folder / f"{figure}.svg").read_bytes(), caption)


def image(svg: bytes, caption: str) -> Image:
    root, styles = fromstring(svg.translate(None, CONTROLS)), dict[str, str]()
    _shrink(root, f"{zlib.crc32(svg):x}", styles)
    parts = [Element("svg", {"class": "shared"})]
    parts[0].extend([Element("style"), *root.findall("defs/clipPath")])
    parts[0][0].text = "".join(
        f".{name}{{{FONT.sub('', style)}}}" for name, style in styles.items()
    )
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
        children += child if child.tag == "g" and not child.attrib else [child]
    element[:], element.tag, element.tail = children, element.tag.partition("}")[2], None
    element.text = element.text if element.tag == "text" else None
    given, element.attrib = element.attrib, {}
    for name, value in given.items():
        if name in ("x", "y", "d"):
            element.set(name, SURPLUS.sub("", value))
        elif name == "style":
            element.set("class", _class(value, styles))
        elif name == "id" and element.tag == "g" and not value.startswith(PANEL):
            continue
        elif not value.startswith("rotate(-0 "):
            element.set(name.rpartition("}")[2], OWN_ID.sub(rf"\1f{figure}\2", value))


def _class(style: str, styles: dict[str, str]) -> str:
    """Named by its content, since the classes of all figures meet in the page."""
    styles[name := f"s{zlib.crc32(style.encode()):x}"] = style
    return name
