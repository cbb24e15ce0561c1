"""Fetch a public cohort's files, as listed with their checksums in a manifest."""

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from cohortgraph.data.files import checksum, replacing
from cohortgraph.data.reading.tables import Spelling, read_table
from cohortgraph.errors import InputError

CONNECTIONS = 4


def read_manifest(path: Path) -> dict[str, str]:
    """Each listed file's path, below the address and the folder alike, with its SHA-256."""
    table = read_table(path, "path", Spelling())
    names, sums = table.text("path").fillna(""), table.text("sha256").fillna("").str.lower()
    for line in names.index:
        parts = PurePosixPath(names[line]).parts
        if not parts or {"/", ".."} & set(parts) or not re.fullmatch("[0-9a-f]{64}", sums[line]):
            raise InputError(
                f"{path}, line {line}: give a path inside the download folder, "
                "and its SHA-256 as 64 hexadecimal digits."
            )
    return dict(zip(names, sums, strict=True))


def download(url: str, manifest: Mapping[str, str], folder: Path) -> None:
    """Fetch the files that are absent. A file gets its name only once its checksum is right."""
    import requests
    from requests.adapters import HTTPAdapter, Retry

    session = requests.Session()
    retries = Retry(total=3, backoff_factor=0.3, status_forcelist=[500, 502, 503, 504])
    session.mount(url, HTTPAdapter(max_retries=retries))

    def fetch(name: str) -> None:
        address = f"{url.rstrip('/')}/{quote(name)}"
        with replacing(folder / name) as part:
            try:
                with (
                    session.get(address, stream=True, timeout=60) as reply,
                    part.open("wb") as file,
                ):
                    reply.raise_for_status()
                    file.writelines(reply.iter_content(1 << 20))
            except requests.RequestException as error:
                raise InputError(
                    f"{address} could not be downloaded: {error}. Check the connection and run "
                    "again; finished files are kept."
                ) from None
            if (found := checksum(part)) != manifest[name]:
                raise InputError(
                    f"{address} has the checksum {found}, but the manifest expects "
                    f"{manifest[name]}. Run again; if it persists, the source has changed."
                )

    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        list(pool.map(fetch, [name for name in manifest if not (folder / name).exists()]))
    finally:
        pool.shutdown(cancel_futures=True)
