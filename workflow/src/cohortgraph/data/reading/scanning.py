"""Split lines into cells and read their plain numbers, in one pass over the bytes."""

import numba
import numpy as np
from numpy import uint64

from cohortgraph.arrays import Array, Floats, Integers

MOST_PLACES = 21  # up to which `_quotient` always finds the nearest float
POWERS = np.array([float(10**places) for places in range(MOST_PLACES + 1)])
EXACT, ROOM_FOR_A_DIGIT = uint64(2**53), uint64(10**18)
TAB, SPACE, PLUS, MINUS, ZERO, LETTER_E, LOWER_CASE = *b"\t +-0e", 32


# It allocates nothing, and counting references for each cell would double its time.
@numba.njit(cache=True, error_model="numpy", _nrt=False)
def scan(
    letters: Array,
    starts: Integers,
    ends: Integers,
    separator: int,
    mark: int,
    slots: Integers,
    values: Floats,
    others: Array,
    bounds: Array,
    places: Array,
) -> int:
    """Put the number of each cell in the column of `values` that `slots` names, unless that is -1.

    Every other cell is copied to `others`, between two `bounds`, with its place among all cells.
    Returns their count, or -1 if a line has too few cells or too many.
    """
    count = used = bounds[0] = 0
    tab = TAB if separator == SPACE else separator
    for row in range(len(starts)):
        at, end = starts[row], ends[row]
        for column in range(len(slots)):
            while at < end and separator == SPACE and _is(letters, at, SPACE, TAB):
                at += 1
            first = at
            if at > end - (separator == SPACE):
                return -1
            number, stop = _number(letters, at, end, mark)
            at = stop if slots[column] >= 0 else first
            while at < end and not _is(letters, at, separator, tab):
                at += 1
            if slots[column] >= 0 and at == stop and number == number:
                values[row, uint64(slots[column])] = number
            else:
                for letter in range(first, at):
                    others[used] = letters[letter]
                    used += 1
                places[count], bounds[count + 1] = row * len(slots) + column, used
                count += 1
            at += 1
        while at <= end:
            if separator != SPACE or not _is(letters, at - 1, SPACE, TAB):
                return -1
            at += 1
    return count


@numba.njit(inline="always")
def _is(letters: Array, at: int, one: int, other: int) -> bool:
    return (letters[uint64(at)] == one) | (letters[uint64(at)] == other)


@numba.njit(inline="always")
def _number(letters: Array, at: int, end: int, mark: int) -> tuple[float, int]:
    """The number that starts here, and where it ends. NaN if there is none, or no exact one."""
    if at == end:
        return np.nan, at
    sign = 1.0 - 2 * (letters[uint64(at)] == MINUS)
    at += _is(letters, at, PLUS, MINUS)
    first, point, whole, fits = at, -1, uint64(0), True
    while at < end:
        digit = uint64(letters[uint64(at)]) - uint64(ZERO)
        if digit < uint64(10):
            fits &= bool(whole < ROOM_FOR_A_DIGIT)
            whole = whole * uint64(10) + digit
        elif letters[uint64(at)] == mark and point < 0:
            point = at
        else:
            break
        at += 1
    fits &= at - first > (point >= 0)
    places = at - point - 1 if point >= 0 else 0
    if at + 1 < end and letters[uint64(at)] | LOWER_CASE == LETTER_E:
        direction, power = 1 - 2 * (letters[at + 1] == MINUS), 0
        at = first = at + 1 + _is(letters, at + 1, PLUS, MINUS)
        while at < end and ZERO <= letters[uint64(at)] < ZERO + 10 and power < 1000:
            power, at = power * 10 + letters[uint64(at)] - ZERO, at + 1
        fits &= at > first
        places -= direction * power
    if not fits or abs(places) > MOST_PLACES or (places < 0 and whole > EXACT):
        return np.nan, at
    if places < 0:
        return sign * whole * POWERS[-places], at
    return sign * _quotient(whole, POWERS[uint64(places)]), at


@numba.njit(inline="always", error_model="numpy")
def _quotient(whole: uint64, power: float) -> float:
    """Rounded once. Digits that a float cannot hold are made up for by the exact remainder."""
    rounded = np.float64(whole)
    rough = rounded / power
    if whole <= EXACT:
        return rough
    (a, b), (c, d), product = _halves(rough), _halves(power), rough * power
    lost = a * c - product + a * d + b * c + b * d
    return rough + (rounded - product - lost + np.int64(whole - uint64(rounded))) / power


@numba.njit(inline="always")
def _halves(value: float) -> tuple[float, float]:
    """Each so short that products of two are exact."""
    scaled = value * (2**27 + 1)
    high = scaled - (scaled - value)
    return high, value - high
