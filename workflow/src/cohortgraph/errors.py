"""The one error that users are meant to see, and help in wording it."""

import difflib
import errno
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

DISK_FULL = "The disk is full. Make room and run the study again; finished work is kept."


class InputError(ValueError):
    """A fault in the study or its files. The message says where, what, and how to mend it."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise InputError(otherwise)


def require_choice(argument: str, found: object, choices: Collection[object]) -> None:
    if found not in choices:
        raise InputError(f"`{argument}` is {found!r}. {suggestion(found, choices)}")


def in_plain_words(error: BaseException) -> str | None:
    """What to tell the user, unless the error is a fault of the program."""
    if isinstance(error, MemoryError):
        return (
            f"The memory ran out. {error} Use fewer `--cores`, variables or thresholds, or a "
            "smaller `batch_size`."
        )
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else str(error)
    return str(error) if isinstance(error, InputError) else None


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Put the subject before the message of any bad input met inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None


def number_of(count: int, noun: str) -> str:
    """
    >>> number_of(1, "job"), number_of(1200, "job")
    ('1 job', '1,200 jobs')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items.

    >>> listing("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    every = list(items)
    rest = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(repr(str(item)) for item in every[:most]) + rest


def nearest(found: object, choices: Iterable[object]) -> str | None:
    """The choice that `found` is probably a slip for, if there is one."""
    folded = {str(choice).casefold(): str(choice) for choice in choices}
    near = difflib.get_close_matches(str(found).casefold(), folded, n=1)
    return folded[near[0]] if near else None


def suggestion(found: object, choices: Iterable[object], most: int = 16) -> str:
    """Name the valid choice nearest to `found`, or the choices if none is near.

    >>> suggestion("Rigde", ["linear", "ridge"])
    "Did you mean 'ridge'?"
    """
    folded = {str(choice).casefold(): str(choice) for choice in choices}
    if not folded:
        return "There is none to choose from."
    if near := nearest(found, folded.values()):
        return f"Did you mean {near!r}?"
    by_nearness = difflib.get_close_matches(str(found).casefold(), folded, len(folded), cutoff=0)
    shown = by_nearness if len(folded) > most else sorted(folded)
    return f"Choose from {listing((folded[name] for name in shown), most)}."
