"""The knots of a lasso path, by least angle regression (Efron et al. 2004).

The covariance test needs the exact knots, which the models' coordinate descent does not find.
scikit-learn's `lars_path` does, but RegNet asks for a path for each gene in each fold.
"""

from typing import NamedTuple

import numba
import numpy as np

from cohortgraph.arrays import Floats, Integers


class LassoPath(NamedTuple):
    penalties: Floats  # at the knots, falling
    entered: Integers  # at each knot but the last; -1 where a predictor left instead
    slopes: Floats  # knots by those entries

    def at(self, penalties: Floats) -> Floats:
        """Penalties by entries. Beyond its last knot the path stands still."""
        place = np.interp(-penalties, -self.penalties, np.arange(len(self.penalties)))
        low, share = place.astype(int), place[:, None] % 1
        return (1 - share) * self.slopes[low] + share * self.slopes[np.ceil(place).astype(int)]

    def drops_in_covariance(self, xy: Floats) -> Floats:
        """Lockhart's statistics times the variance of the noise, given X'y of the entries."""
        gains, lengths = np.diff(self.slopes @ xy), -np.diff(self.penalties)
        rates = gains / np.maximum(lengths, 1e-300)
        return np.maximum(gains - np.r_[0, rates[:-1]] * lengths, 0)


def lasso_path(gram: Floats, xy: Floats, most: int) -> LassoPath:
    """Up to `most` steps of minimising |y - Xb|² / 2 + penalty |b|, given X'X and X'y."""
    penalties, entered, slopes = np.zeros(most + 1), np.full(most, -1), np.zeros((most + 1, most))
    steps = _follow(gram, xy.copy(), penalties, entered, slopes)
    return LassoPath(penalties[: steps + 1], entered[:steps], slopes[: steps + 1, :steps])


@numba.njit(cache=True, error_model="numpy")
def _follow(
    gram: Floats, left: Floats, penalties: Floats, entered: Integers, slopes: Floats
) -> int:
    entering, is_active = int(np.abs(left).argmax()), np.zeros(len(left), np.bool_)
    penalties[0], active = abs(left[entering]), np.zeros(len(entered), np.bool_)
    for step in range(len(entered)):
        penalty = penalties[step]
        if penalty < 1e-9:
            return step
        if entering >= 0:
            entered[step], active[step], is_active[entering] = entering, True, True
        places = np.flatnonzero(active)
        among, signs = np.empty((len(places), len(places))), np.empty(len(places))
        for row, one in enumerate(places):
            signs[row] = np.sign(left[entered[one]])
            for column, other in enumerate(places):
                among[row, column] = gram[entered[one], entered[other]] + 1e-13 * (row == column)
        direction, fall = np.linalg.solve(among, signs), np.zeros(len(left))
        for row, one in enumerate(places):
            own, rate = gram[entered[one]], direction[row]
            for each in range(len(left)):
                fall[each] += own[each] * rate
        length, entering, leaving = penalty, -1, -1
        for each in range(len(left)):
            for sign in (-1, 1):
                gap, closing = penalty - sign * left[each], 1 - sign * fall[each]
                if gap < length * closing and closing > 1e-9 and not is_active[each]:
                    length, entering = max(gap / closing, 0), each
        for row, one in enumerate(places):
            to_zero = -slopes[step, one] / direction[row]
            if 0 < to_zero < length:
                length, entering, leaving = to_zero, -1, int(one)
        for row, one in enumerate(places):
            slopes[step + 1, one] = (slopes[step, one] + length * direction[row]) * (one != leaving)
        if leaving >= 0:
            active[leaving] = is_active[entered[leaving]] = False
        for each in range(len(left)):
            left[each] -= length * fall[each]
        penalties[step + 1] = penalty - length
    return len(entered)
