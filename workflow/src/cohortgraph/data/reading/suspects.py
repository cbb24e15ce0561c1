"""Values and labels that read well, but are probably not what they seem."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import InputError

_USUAL = (9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 7777, 8888, 9998, 9999, 99999)
_SMALL = tuple(range(-8, 0))  # codes only where nothing else in the table is negative
NEGATIVE_CODES = tuple(-code for code in _USUAL)
CODES_BEYOND_RATINGS = (*NEGATIVE_CODES, *(code for code in _USUAL if code > 100))
CODES = (*NEGATIVE_CODES, *_SMALL, *_USUAL)
FEWEST_OTHERS = 10  # values, for one to stand out from them
FEWEST_AT_THE_TOP = 5  # answers, for a scale to end there rather than thin out as counts do

_MONTH = "(?:Feb|M[aä]r|Mrz|Apr|Sep|O[ck]t|Nov|De[cz])"
DATE = re.compile(
    rf"\d\d?[-./ ] ?{_MONTH}(?:[-./ ]\d{{2,4}})?|(?-i:{_MONTH}|mar|sep)[-/ ]\d\d"
    r"|\d{4}-\d\d-\d\d(?: 00:00(?::00)?)?|\d\d?[./]\d\d?[./](?:19|20)\d\d",
    re.IGNORECASE,
)
SERIAL_DATE = re.compile(r"3[6-9]\d{3}|4\d{4}")  # days since 1900


def refuse_likely_codes(
    source: object,
    values: Floats,
    names: Sequence[str],
    real: Collection[float] = (),
    codes: Sequence[int] = CODES,
) -> None:
    """Stop at a usual code for a missing value that lies apart from the rest of its column.

    It does so if the gap is as wide as their range, if it alone is negative, or if it is a 9
    beyond the end of a rating scale.
    """
    # A code that stands apart is the lowest or the highest value of its column.
    lowest, highest = (side.reduce(values, initial=np.nan).tolist() for side in (np.fmin, np.fmax))
    usual = frozenset(codes)
    if usual.isdisjoint(lowest + highest):
        return
    columns = np.flatnonzero(np.isin([lowest, highest], codes).any(axis=0))
    least, held = np.fmin.reduce(lowest), values[:, columns]
    negatives_vary = any(((each > least) & (each < 0)).any() for each in (np.array(lowest), values))
    not_codes = [*real, *_SMALL] if negatives_vary else real
    is_code = np.isin(held, list(usual.difference(not_codes)))
    others = np.where(is_code, np.nan, held)
    low, high = np.fmin.reduce(others, initial=np.inf), np.fmax.reduce(others, initial=-np.inf)
    enough = (~np.isnan(others)).sum(axis=0) >= FEWEST_OTHERS
    are_ratings = enough & ~(others % 1 > 0).any(axis=0)
    below = is_code & (held < 0) & ((low >= 0) | (enough & (low - held >= high - low)))
    below &= (held < min(_SMALL)) | (are_ratings & (high >= 3))  # unlike copy numbers, -2 to 2
    ends_below_9 = (high < 8) & ((others == high).sum(axis=0) >= FEWEST_AT_THE_TOP)
    ends_below_9 &= ends_below_9.any() and not (values == 8).any()
    above = is_code & (held > 0) & enough & ((held - high >= high - low) | ends_below_9)
    above &= (held > min(_USUAL)) | are_ratings
    # Counts have long tails, so that now and then the largest is a code by chance.
    if above.any() and _with_lone_maximum(values).sum() > 2 * above.any(axis=0).sum():
        above[:] = False
    for row, place in np.argwhere(below | above)[:1]:
        code, rest = held[row, place], f"run from {low[place]:g} to {high[place]:g}"
        raise InputError(
            f"{source}: {names[columns[place]]!r} holds {code:g}, which looks like a code for a "
            f"missing value{f', since its other values {rest}' * bool(low[place] < np.inf)}. Set "
            f"`missing: [{code:g}]` or, if it is a real value, `not_missing: [{code:g}]`."
        )


def _with_lone_maximum(values: Floats) -> Array:
    top = np.fmax.reduce(values, initial=-np.inf)
    rest = np.where(values < top, values, np.nan)
    low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
    return (top - high >= high - low) & (high > low) & (top >= min(_USUAL))


def turned_into_dates(labels: Collection[str]) -> list[str]:
    """The few among other labels that a spreadsheet has made of symbols like SEPT2 and MARCH1."""
    numeric = [label for label in labels if label[:1].isdigit() or "-" in label[3:4]]
    dates = [label for label in numeric if DATE.fullmatch(label)]
    if all(map(SERIAL_DATE.fullmatch, numbers := list(filter(str.isdigit, numeric)))):
        dates += numbers
    return sorted(set(dates)) if 2 * len(dates) <= len(labels) else []


def refuse_dates(labels: pd.Series | pd.Index, source: object) -> None:
    if dates := turned_into_dates(labels.dropna().tolist()):
        raise InputError(
            f"{source}: {len(dates)} of the labels, such as {dates[0]!r}, look like gene symbols "
            "that a spreadsheet turned into dates. Some could stand for several genes, so they "
            "are not guessed. Restore the symbols, or set `date_labels` to drop or keep."
        )
