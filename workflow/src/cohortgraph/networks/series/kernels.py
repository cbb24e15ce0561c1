"""Compiled loops over pairs of time series."""

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats, Integers

ZERO_LAG = 1e-9  # in radians; less is rounding
COLLINEAR = 1e-15  # relative to the values; decimals on one line differ by this much
LANES = 64
UNREACHED = 1e300


@numba.njit(cache=True)
def count_leads(cosines: Floats, sines: Floats) -> Floats:
    """|time points at which i leads j - those at which j leads i|, from phases as nodes by time."""
    nodes, points = cosines.shape
    leads = np.zeros((nodes, nodes))
    for i in range(nodes):
        for j in range(i):
            balance = 0
            for t in range(points):
                lag = sines[i, t] * cosines[j, t] - cosines[i, t] * sines[j, t]
                balance += int(lag > ZERO_LAG) - int(lag < -ZERO_LAG)
            leads[i, j] = leads[j, i] = abs(balance)
    return leads


@numba.njit(cache=True, fastmath={"contract"})
def count_recurrences(signals: Floats, lag: int, length: int, reach: int, share: float) -> Floats:
    """How many recurrences each pair of nodes shares, from signals as nodes by time.

    It fills the lower triangle. A pattern is compared with up to `reach` others on each side,
    beyond those that it overlaps.
    """
    nodes, span = len(signals), lag * (length - 1)
    patterns = signals.shape[1] - span
    hits = np.zeros((nodes, nodes))
    distances, nearest = np.empty(2 * reach), np.empty(2 * reach, np.intp)
    members, counts = np.empty((2 * reach, nodes), np.intp), np.empty(2 * reach, np.intp)
    for now in range(patterns):
        before = max(min(now - span + 1, reach), 0)
        after = max(min(patterns - now - span, reach), 0)
        others = before + after
        kept = max(int(share * others + 0.5), 1)
        counts[:] = 0
        for node in range(nodes):
            series = signals[node]
            distances[:] = 0
            for at in range(now, now + span + 1, lag):
                _add_squares(distances[:before], series[at - span + 1 - before :], series[at])
                _add_squares(distances[before:others], series[at + span :], series[at])
            _smallest(distances[:others], nearest[:kept])
            for other in nearest[:kept]:
                members[other, counts[other]] = node
                counts[other] += 1
        for other in range(others):
            for a in range(counts[other]):
                for b in range(a + 1):
                    hits[members[other, a], members[other, b]] += 1
    return hits


@numba.njit(cache=True, fastmath={"contract"}, inline="always")
def _add_squares(totals: Floats, values: Floats, centre: float) -> None:
    for place in range(len(totals)):
        totals[place] += (values[place] - centre) ** 2


@numba.njit(cache=True, inline="always")
def _smallest(values: Floats, places: Integers) -> None:
    """Fill `places` with those of the smallest values; of equal ones, the first."""
    kept, bound = len(places), np.inf
    for place in range(len(values)):
        value = values[place]
        if value < bound:
            slot = min(place, kept - 1)
            while slot and values[places[slot - 1]] > value:
                places[slot] = places[slot - 1]
                slot -= 1
            places[slot] = place
            if place >= kept - 1:
                bound = values[places[kept - 1]]


@numba.njit(cache=True, fastmath={"contract", "nnan", "nsz"})
def warping_costs(series: Floats, first: Integers, second: Integers, shift: int) -> Floats:
    """The least sum of squared differences along a warping path, for pairs of columns.

    Pairs advance side by side, so that the innermost loop is one of whole vectors.
    """
    points, costs = len(series), np.empty(len(first))
    x, y = np.zeros((points, LANES)), np.zeros((points, LANES))
    above, row = np.empty((points + 1, LANES)), np.empty((points + 1, LANES))
    for start in range(0, len(first), LANES):
        pairs = min(LANES, len(first) - start)
        for t in range(points):
            for lane in range(pairs):
                x[t, lane] = series[t, first[start + lane]]
                y[t, lane] = series[t, second[start + lane]]
        above[:], row[:] = UNREACHED, UNREACHED
        above[0] = 0
        for s in range(points):
            low = max(s - shift, 0)
            row[low] = UNREACHED
            for t in range(low, min(s + shift + 1, points)):
                _extend(row[t + 1], row[t], above[t], above[t + 1], x[s], y[t])
            above, row = row, above
        for lane in range(pairs):
            costs[start + lane] = above[points, lane]
    return costs


@numba.njit(cache=True, fastmath={"contract", "nnan", "nsz"}, inline="always")
def _extend(cell: Floats, left: Floats, corner: Floats, up: Floats, x: Floats, y: Floats) -> None:
    for lane in range(len(cell)):
        cell[lane] = (x[lane] - y[lane]) ** 2 + min(left[lane], min(corner[lane], up[lane]))


@numba.njit(cache=True)
def link_naturally(series: Floats, links: Array, first: int) -> None:
    """Nothing sees past the highest point of a range, so link that one and split the range."""
    own = links[first:, first:]
    ranges = [(0, len(series))]
    while ranges:
        start, stop = ranges.pop()
        if stop - start < 2:
            continue
        top = start + int(np.argmax(series[start:stop]))
        for direction, room in ((-1, top - start), (1, stop - 1 - top)):
            rise, run = 0.0, 0
            for steps in range(1, room + 1):
                other = top + direction * steps
                height = series[other] - series[top]
                rounding = COLLINEAR * steps * (abs(series[other]) + abs(series[top]) + abs(rise))
                if not run or height * run - rise * steps > rounding:
                    own[top, other] = own[other, top] = 1
                    rise, run = height, steps
        ranges.append((start, top))
        ranges.append((top + 1, stop))


@numba.njit(cache=True)
def link_horizontally(series: Floats, links: Array, first: int) -> None:
    """Keep the points that can still be seen from the right on a stack."""
    own = links[first:, first:]
    stack, size = np.empty(len(series), np.intp), 0
    for now in range(len(series)):
        while size:
            earlier = stack[size - 1]
            own[earlier, now] = own[now, earlier] = 1
            size -= series[earlier] <= series[now]
            if series[earlier] >= series[now]:
                break
        stack[size] = now
        size += 1
