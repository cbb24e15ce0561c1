"""The lines of a text, with no Python string for one until it is asked for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cohortgraph.arrays import Array, Integers

AT_ONCE = 2**19  # bytes, so that the work stays in the processor's cache
PEEKED = 3  # letters of a line, after which few can still be blank


@dataclass(frozen=True, eq=False)
class Lines(Sequence[str]):
    """
    >>> list(Lines.of(b"a,b\\n1,2\\n")[1:])
    ['1,2', '']
    """

    letters: Array  # the bytes of the whole text, in UTF-8
    starts: Integers
    ends: Integers
    numbers: Integers  # in the file, from 1

    @classmethod
    def of(cls, text: bytes) -> Self:
        letters = np.frombuffer(text, np.uint8)
        breaks = [
            (letters[start : start + AT_ONCE] == ord("\n")).nonzero()[0] + start
            for start in range(0, len(letters), AT_ONCE)
        ]
        edges = np.concatenate([[-1], *breaks, [len(letters)]])
        return cls(letters, edges[:-1] + 1, edges[1:], np.arange(1, len(edges)))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, place: Any) -> Any:
        """One line, or those of a slice or a mask."""
        if isinstance(place, int):
            return str(self.letters[self.starts[place] : self.ends[place]].data, "utf-8")
        return Lines(self.letters, self.starts[place], self.ends[place], self.numbers[place])

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def filled(self, blank: str = "", repeats: Iterable[str] = ()) -> Self:
        """Those that are no `repeats`, nor only `blank` characters."""
        sizes, repeats = self.ends - self.starts, set(repeats)
        kept = sizes > 0
        if blank or repeats:
            is_blank, alike = np.zeros(256, bool), np.zeros(len(self), bool)
            is_blank[list(blank.encode())] = True
            first = self.letters.take(self.starts, mode="clip")
            for line in filter(None, map(str.encode, repeats)):
                alike |= (sizes == len(line)) & (first == line[0])
            suspects = np.flatnonzero(is_blank[first])
            for offset in range(1, PEEKED):
                letter = self.letters.take(self.starts[suspects] + offset, mode="clip")
                suspects = suspects[is_blank[letter] | (sizes[suspects] <= offset)]
            for place in [*suspects.tolist(), *np.flatnonzero(alike).tolist()]:
                kept[place] = bool(self[place].lstrip(blank)) and self[place] not in repeats
        return self[: len(self) - (not kept[-1])] if kept[:-1].all() else self[kept]

    def without_last(self, letter: str) -> Self | None:
        """Each line without this letter at its end, if each has it."""
        if (self.letters[self.ends - 1] != ord(letter)).any():
            return None
        return type(self)(self.letters, self.starts, self.ends - 1, self.numbers)

    def joined(self) -> Array:
        """Their bytes, with a line break between them."""
        breaks = np.flatnonzero(self.starts[1:] != self.ends[:-1] + 1)
        starts, ends = self.starts[np.append(0, breaks + 1)], self.ends[np.append(breaks, -1)]
        runs = [self.letters[start:end].data for start, end in zip(starts, ends, strict=True)]
        return np.frombuffer(b"\n".join(runs) if len(breaks) else runs[0], np.uint8)
