"""What has been measured, kept as it comes, so that the table can be made in parts."""

import json
import traceback
from collections import defaultdict
from contextlib import contextmanager


class Rows:
    """By a row's name and size, and then by the way that it was called."""

    def __init__(self, file):
        self.file, self._found = file, defaultdict(dict)
        for line in file.read_text().splitlines() if file.exists() else []:
            name, size, way, cells = json.loads(line)
            self._found[name, size][way] = cells

    def of(self, name, size, way):
        return self._found[name, size].get(way, {})

    def has(self, name, size, way):
        return bool(cells := self.of(name, size, way)) and "failed" not in cells

    @contextmanager
    def filling(self, name, size, way):
        """Keep the cells that were filled in, and the reason if the others could not be."""
        cells = {}
        try:
            yield cells
        except Exception as error:
            traceback.print_exc(limit=-4)
            cells["failed"] = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
        self._found[name, size][way] = cells
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self.file.open("a") as stream:
            print(json.dumps([name, size, way, cells]), file=stream)
