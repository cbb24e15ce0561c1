"""The bytes of a file that may be compressed, within the limit on their size."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cohortgraph.errors import InputError, listing
from cohortgraph.limits import require_unpackable

CHUNK = 2**24  # bytes
SUFFIXES = (".gz", ".bz2", ".xz", ".zip")


def _only_member(file: io.BytesIO) -> Any:
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not name.endswith("/") and "/._" not in name]
    if len(names) != 1:
        raise OSError(f"it holds {len(names)} files ({listing(names, 3)}) where one is needed")
    return archive.open(names[0])


_OPENERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


def read_bytes(path: Path) -> bytes:
    """R does not name the compression in the suffix, and browsers unpack without renaming."""
    try:
        require_unpackable(path.stat().st_size, path)
        content = path.read_bytes()
        openers = [opener for start, opener in _OPENERS.items() if content.startswith(start)]
        openers += [_only_member] * (path.suffix.lower() == ".zip")
        if not openers:
            return content
        with openers[0](io.BytesIO(content)) as stream:
            unpacked = io.BytesIO()
            while unpacked.write(stream.read(CHUNK)):
                require_unpackable(unpacked.tell(), path)
            return unpacked.getvalue()
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read: {error}. Copy or export it again.") from None


def require_small_archive(content: bytes, path: Path) -> None:
    """Check the size that a ZIP archive, such as a workbook, declares."""
    if content.startswith(b"PK"):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        require_unpackable(sum(member.file_size for member in members), path)
