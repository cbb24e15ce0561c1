"""Correlations of ordered answers, each from the cases that have both: compiled loops.

Polychoric and polyserial correlations take two steps (Olsson 1979): each item's thresholds
come from all its answers, then each pair's correlation maximises that pair's likelihood.
"""

import math

import numba
import numpy as np
from scipy.special import ndtri

from cohortgraph.arrays import Array, Floats, Integers

FAR = 12.0  # stands for an infinite threshold
LARGEST = 0.9999  # the search for a correlation ends here
LEAST_CHANCE = 1e-14  # of a cell; below this it is rounding
LAST_STEP = 1e-6  # Newton's next would be about its square
MOST_STEPS = 100
NODES, WEIGHTS = np.polynomial.legendre.leggauss(5)
ROOT_HALF, ROOT_TWO_PI = math.sqrt(0.5), math.sqrt(2 * math.pi)

kernel = numba.njit(cache=True, error_model="numpy")


def coded(values: Floats) -> tuple[Array, Integers]:
    """Items by cases: each answer's place among its item's levels, from 1, or 0 if missing.

    Also gives each item's number of levels.
    """
    columns = np.ascontiguousarray(values.T)
    codes = _codes(columns, np.sort(columns, axis=1))
    return codes, codes.max(axis=1).astype(np.intp)


def pairwise_spearman(values: Floats) -> Floats:
    """The answers are ranked anew within each pair."""
    return _spearman(*coded(values))


def latent_correlations(values: Floats, ordinal: Array, pearson: Floats) -> tuple[Floats, int]:
    """Replace Pearson's correlation wherever an item is ordinal.

    Also counts the pairs of binary items whose table had an empty cell, and was adjusted.
    """
    codes, levels = coded(values[:, ordinal])
    cuts = np.full((len(codes), levels.max() + 1), FAR)
    for cut, answers, count in zip(cuts, codes, levels, strict=True):
        below = np.bincount(answers)[1:].cumsum()
        cut[0], cut[1:count] = -FAR, ndtri(below[:-1] / below[-1])
    matrix, among = pearson.copy(), np.ix_(ordinal, ordinal)
    matrix[among], adjusted = _polychoric(codes, levels, cuts, pearson[among])
    for item in np.flatnonzero(~ordinal).tolist():
        scores = (values[:, item] - np.nanmean(values[:, item])) / np.nanstd(values[:, item])
        row = _polyserial(scores, codes, cuts, pearson[item, ordinal])
        matrix[item, ordinal] = matrix[ordinal, item] = row
    return matrix, adjusted


@kernel
def _codes(columns: Floats, in_order: Floats) -> Array:
    codes, levels = np.zeros(columns.shape, np.uint32), np.empty(columns.shape[1])
    for item in range(len(columns)):
        count = 0
        for value in in_order[item]:
            if not np.isnan(value) and (count == 0 or value != levels[count - 1]):
                levels[count] = value
                count += 1
        answers, own = columns[item], codes[item]
        if count > 32:
            for case in range(len(answers)):
                if not np.isnan(answers[case]):
                    own[case] = np.searchsorted(levels[:count], answers[case]) + 1
            continue
        for level in levels[:count]:  # for few levels, much quicker than a search
            for case in range(len(answers)):
                own[case] += answers[case] >= level
    return codes


@kernel
def _spearman(codes: Array, levels: Integers) -> Floats:
    matrix = np.eye(len(codes))
    for i in range(len(codes)):
        for j in range(i):
            one, other = codes[i], codes[j]
            first, second = np.zeros(levels[i] + 1), np.zeros(levels[j] + 1)
            for case in range(len(one)):
                first[one[case]] += other[case] > 0
                second[other[case]] += one[case] > 0
            product, spread = 0.0, math.sqrt(_to_ranks(first) * _to_ranks(second))
            for case in range(len(one)):
                product += first[one[case]] * second[other[case]]
            matrix[i, j] = matrix[j, i] = min(max(product / spread, -1), 1)
    return matrix


@kernel
def _to_ranks(counts: Floats) -> float:
    """Turn the levels' counts into centred mean ranks, and give the cases' sum of squares."""
    counts[0] = squares = 0.0
    below = -counts.sum() / 2
    for level in range(1, len(counts)):
        count = counts[level]
        counts[level] = below + count / 2
        squares += count * counts[level] ** 2
        below += count
    return squares


@kernel
def _polychoric(codes: Array, levels: Integers, cuts: Floats, start: Floats) -> tuple[Floats, int]:
    matrix, adjusted = np.eye(len(codes)), 0
    for i in range(len(codes)):
        for j in range(i):
            one, other = codes[i], codes[j]
            counts = np.zeros((levels[i] + 1, levels[j] + 1))
            for case in range(len(one)):
                counts[one[case], other[case]] += 1
            table = counts[1:, 1:]
            empty = (table[0, 0] == 0) + (table[0, -1] == 0) + (table[-1, 0] == 0)
            if table.size == 4 and empty + (table[-1, -1] == 0) == 1:
                # The likelihood would rise all the way to 1 or -1, however few the cases.
                half = 0.5 if table[0, 0] * table[1, 1] == 0 else -0.5
                for a in range(2):
                    table[a, a] += half
                    table[a, 1 - a] -= half
                adjusted += 1
            rows, columns = cuts[i, : levels[i] + 1], cuts[j, : levels[j] + 1]
            matrix[i, j] = matrix[j, i] = _likeliest(table, rows, columns, start[i, j])
    return matrix, adjusted


@kernel
def _likeliest(table: Floats, rows: Floats, columns: Floats, start: float) -> float:
    """At each pair of thresholds, keep the normal distribution function and two derivatives."""
    below, density, bend = np.zeros((3, len(rows), len(columns)))
    for a in range(len(rows)):
        for b in range(len(columns)):
            below[a, b] = _normal(rows[a]) * _normal(columns[b])
    reached, r, low, high = 0.0, min(max(1.1 * start, -0.9), 0.9), -LARGEST, LARGEST
    for _ in range(MOST_STEPS):
        _integrate(below, rows, columns, math.asin(reached), math.asin(r))
        reached, rest = r, 1 - r * r
        for a in range(1, len(rows) - 1):
            for b in range(1, len(columns) - 1):
                h, k = rows[a], columns[b]
                distance = (h * h - 2 * r * h * k + k * k) / rest
                density[a, b] = math.exp(-distance / 2) / (2 * math.pi * math.sqrt(rest))
                bend[a, b] = density[a, b] * (r + h * k - r * distance) / rest
        slope = curvature = 0.0
        for a in range(len(table)):
            for b in range(table.shape[1]):
                if table[a, b]:
                    chance = _cell(below, a, b)
                    if chance < LEAST_CHANCE:  # such a cell was seen, so r is too extreme
                        slope = -r * np.inf
                        continue
                    change = _cell(density, a, b) / chance
                    slope += table[a, b] * change
                    curvature += table[a, b] * (change**2 - _cell(bend, a, b) / chance)
        r, low, high, done = _step(r, slope, curvature, low, high)
        if done:
            break
    return r


@kernel
def _cell(corners: Floats, a: int, b: int) -> float:
    return corners[a + 1, b + 1] - corners[a, b + 1] - corners[a + 1, b] + corners[a, b]


@kernel
def _integrate(below: Floats, rows: Floats, columns: Floats, angle: float, end: float) -> None:
    """Move the distribution function between two correlations, given by their arcsines.

    Its derivative is the density, which is smooth in the angle but sharpens towards 1 and -1.
    """
    while angle != end:
        reach = 0.2 * math.cos(angle)
        following = end if abs(end - angle) <= reach else angle + math.copysign(reach, end - angle)
        half = (following - angle) / 2
        for node in range(len(NODES)):
            r = math.sin(angle + half * (1 + NODES[node]))
            weight, scale = WEIGHTS[node] * half / (2 * math.pi), -0.5 / (1 - r * r)
            for a in range(1, len(rows) - 1):
                for b in range(1, len(columns) - 1):
                    h, k = rows[a], columns[b]
                    below[a, b] += weight * math.exp(scale * (h * h - 2 * r * h * k + k * k))
        angle = following


@kernel
def _polyserial(scores: Floats, codes: Array, cuts: Floats, start: Floats) -> Floats:
    """Given a score z, an answer lies below a threshold t with chance Φ((t - r z) / √(1 - r²))."""
    found = np.empty(len(codes))
    for item in range(len(codes)):
        r, low, high = min(max(1.1 * start[item], -0.9), 0.9), -LARGEST, LARGEST
        for _ in range(MOST_STEPS):
            slope = curvature = 0.0
            for case in range(len(scores)):
                z, level = scores[case], codes[item, case]
                if level and not np.isnan(z):
                    top, top_change, top_bend = _given_score(cuts[item, level], z, r)
                    floor, floor_change, floor_bend = _given_score(cuts[item, level - 1], z, r)
                    side = -1.0 if floor > 0 else 1.0  # the lower tail keeps its digits
                    chance = side * (_normal(side * top) - _normal(side * floor))
                    if chance < 1e-300:
                        slope = -r * np.inf
                        break
                    change = (top_change - floor_change) / chance
                    slope += change
                    curvature += change**2 - (top_bend - floor_bend) / chance
            r, low, high, done = _step(r, slope, curvature, low, high)
            if done:
                break
        found[item] = r
    return found


@kernel
def _given_score(cut: float, z: float, r: float) -> tuple[float, float, float]:
    """The standardised threshold, and two derivatives in r of the chance to lie below it."""
    if abs(cut) == FAR:
        return cut * np.inf, 0.0, 0.0
    rest = 1 - r * r
    root = math.sqrt(rest)
    place, speed = (cut - r * z) / root, (r * cut - z) / (rest * root)
    density = math.exp(-place * place / 2) / ROOT_TWO_PI
    return (
        place,
        density * speed,
        density * ((cut / root + 3 * r * speed) / rest - place * speed**2),
    )


@kernel
def _step(
    r: float, slope: float, curvature: float, low: float, high: float
) -> tuple[float, float, float, bool]:
    """Newton's step if it stays in the range known to hold the maximum, and else its middle."""
    low, high = (r, high) if slope > 0 else (low, r)
    step = slope / curvature
    if curvature > 0 and low <= r + step <= high:
        return r + step, low, high, abs(step) < LAST_STEP * (1 - r * r)
    return (low + high) / 2, low, high, high - low < LAST_STEP**2


@kernel
def _normal(value: float) -> float:
    return math.erfc(-value * ROOT_HALF) / 2
