"""The bytes of a file that may be compressed, within the limit on their size."""

import io
import zipfile
from pathlib import Path
from typing import IO

from xopen import xopen

from cohortgraph.errors import InputError, listing
from cohortgraph.limits import require_unpackable

CHUNK = 2**24  # bytes
SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")


def _only_member(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not name.endswith("/") and "/._" not in name]
    if len(names) != 1:
        raise OSError(f"it holds {len(names)} files ({listing(names, 3)}) where one is needed")
    return archive.open(names[0])


def read_bytes(path: Path) -> bytes:
    """R does not name the compression in the suffix, and browsers unpack without renaming."""
    try:
        require_unpackable(path.stat().st_size, path)
        file, unpacked = io.BytesIO(path.read_bytes()), io.BytesIO()
        is_archive = path.suffix.lower() == ".zip"
        with _only_member(file) if is_archive else xopen(file, "rb", threads=0) as stream:
            if stream is file:
                return file.getvalue()
            while unpacked.write(stream.read(CHUNK)):
                require_unpackable(unpacked.tell(), path)
        return unpacked.getvalue()
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise InputError(f"{path} cannot be read: {error}. Copy or export it again.") from None


def require_small_archive(content: bytes, path: Path) -> None:
    """Check the size that a ZIP archive, such as a workbook, declares."""
    if content.startswith(b"PK"):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        require_unpackable(sum(member.file_size for member in members), path)
