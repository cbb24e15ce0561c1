"""Compiled coordinate descent for the graphical lasso, and for graphical VAR, which calls it."""

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats, Integers

MOST_SWEEPS = 1000
MOST_ALTERNATIONS = 1000
ROUNDING = 1e-12
NO_VARIANCE = 1e-8  # of a standardised variable that the others predict exactly
TOLERANCE = 1e-6
TIE = 1e-5  # in the EBIC

kernel = numba.njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")


@kernel
def descend(
    sample: Floats,
    penalties: Floats,
    ridge: float,
    covariance: Floats,
    precision: Floats,
    tolerance: float,
) -> bool:
    """Turn `covariance` and `precision` from any earlier solution into this one, in place.

    One lasso regression a column (Friedman et al. 2008). False if it does not converge.
    """
    nodes = len(sample)
    _make_feasible(sample, penalties, covariance)
    slopes, fitted = np.empty((nodes, nodes)), np.empty(nodes)
    for j in range(nodes):
        for i in range(nodes):
            slopes[j, i] = 0 if i == j else -precision[j, i] / precision[j, j]
    active = np.empty(nodes, np.uintp)
    change = 1e-2
    for _ in range(MOST_SWEEPS):
        # The sweeps can cycle if the regressions are no more exact than they are.
        inner, change = min(change, 1e-2) / 10, 0.0
        for j in range(nodes):
            own, on_squares = slopes[j], ridge * precision[j, j]
            _regress(covariance, sample[j], penalties[j], on_squares, j, own, fitted, active, inner)
            unexplained = fitted[j] = sample[j, j]
            for i in range(nodes):
                unexplained -= fitted[i] * own[i]
            for i in range(nodes):
                change = max(change, abs(fitted[i] - covariance[j, i]))
                covariance[j, i] = covariance[i, j] = fitted[i]
            if not unexplained > NO_VARIANCE * sample[j, j]:
                return False
            precision[j, j] = 1 / unexplained
        if change < tolerance and inner < tolerance:
            _fill_precision(slopes, precision)
            return True
        change = max(change, tolerance)
    return False


@kernel
def _make_feasible(sample: Floats, penalties: Floats, covariance: Floats) -> None:
    """Move towards the sample until within the penalties of it, which keeps it definite."""
    nodes, share = len(sample), 1.0
    scale = np.empty(nodes)
    for i in range(nodes):
        scale[i] = np.sqrt(sample[i, i] / covariance[i, i])
    for i in range(nodes):
        for j in range(nodes):
            covariance[i, j] = covariance[i, j] * (scale[i] * scale[j]) - sample[i, j]
            if i != j and share * abs(covariance[i, j]) > penalties[i, j]:
                share = penalties[i, j] / abs(covariance[i, j])
    for i in range(nodes):
        for j in range(nodes):
            covariance[i, j] = sample[i, j] + share * covariance[i, j]


@kernel
def _regress(
    gram: Floats,
    target: Floats,
    penalties: Floats,
    ridge: float,
    own: int,
    slopes: Floats,
    fitted: Floats,
    active: Array,
    tolerance: float,
) -> None:
    """A lasso on all nodes but `own`. Between passes over all, it iterates on the active ones."""
    nodes, count = len(gram), 0
    for k in range(nodes):
        fitted[k] = 0
    for i in range(nodes):
        active[count] = i
        count += (slopes[i] != 0) & (i != own)
    for i in active[:count]:
        slope = slopes[i]
        for k in range(nodes):
            fitted[k] += slope * gram[i, k]
    for attempt in range(MOST_SWEEPS):
        count = entering = 0
        for i in range(nodes):
            enters = (slopes[i] == 0) & (abs(target[i] - fitted[i]) > penalties[i] + ROUNDING)
            active[count] = i
            count += (enters | (slopes[i] != 0)) & (i != own)
            entering += enters & (i != own)
        if not count or (attempt and not entering):
            return
        for _ in range(MOST_SWEEPS):
            change = 0.0
            for a in range(count):
                i = active[a]
                curvature = gram[i, i]
                pull = target[i] + curvature * slopes[i] - fitted[i]
                new = _soft(pull, penalties[i]) * (1 / (curvature + ridge))
                step = new - slopes[i]
                if step != 0:
                    slopes[i], change = new, max(change, abs(step))
                    for k in range(nodes):
                        fitted[k] += step * gram[i, k]
            if change < tolerance:
                break
            if not change < 1 / ROUNDING:
                fitted[:] = np.nan
                return


@kernel
def _soft(value: float, penalty: float) -> float:
    return value - np.copysign(penalty, value) if abs(value) > penalty + ROUNDING else 0.0


@kernel
def _fill_precision(slopes: Floats, precision: Floats) -> None:
    for j in range(len(slopes)):
        for i in range(j):
            one, other = slopes[j, i] * precision[j, j], slopes[i, j] * precision[i, i]
            precision[i, j] = precision[j, i] = -(one + other) / 2 if one * other != 0 else 0.0


@kernel
def search_path(
    sample: Floats, path: Floats, lasso_share: float, cut: float, cases: float, edge_cost: float
) -> tuple[int, float, Floats]:
    """Solve each of the falling penalties, and set the entries below `cut` to zero.

    Gives the place of the least EBIC, or -1 if a fit does not converge, its value and precision.
    """
    nodes = len(sample)
    covariance, precision, best = np.eye(nodes), np.eye(nodes), (0, np.inf, sample)
    for place, penalty in enumerate(path):
        lasso = penalty * lasso_share
        penalties = np.full((nodes, nodes), lasso)
        if not descend(sample, penalties, penalty - lasso, covariance, precision, TOLERANCE):
            return -1, np.inf, sample
        kept, edges, trace = np.empty((nodes, nodes)), 0, 0.0
        for i in range(nodes):
            for j in range(nodes):
                kept[i, j] = precision[i, j] if i == j or abs(precision[i, j]) >= cut else 0.0
                edges += (i < j) & (kept[i, j] != 0)
                trace += kept[i, j] * sample[i, j]
        ebic = cases * (trace - _log_determinant(kept)) + edge_cost * edges
        if ebic <= best[1]:
            best = place, ebic, kept
    return best


@kernel
def regress_each(
    hessians: Floats,
    nodes: Integers,
    pulls: Floats,
    penalties: Floats,
    slopes: Floats,
    tolerance: float,
) -> Floats:
    """One Newton step for each node's lasso, in place. The last slope is a free intercept."""
    size = slopes.shape[1]
    fitted, on_each, steps = np.empty(size), np.zeros(size), np.zeros(len(nodes))
    active = np.empty(size, np.uintp)
    for row, node in enumerate(nodes):
        gram, own, start = hessians[node], slopes[row], slopes[row].copy()
        on_each[:-1] = penalties[row]
        target = pulls[row] + gram @ own
        _regress(gram, target, on_each, 0.0, node, own, fitted, active, tolerance / 10)
        for i in range(size):
            steps[row] = max(steps[row], abs(own[i] - start[i]))
    return steps


@kernel
def search_var(
    xx: Floats,
    xy: Floats,
    yy: Floats,
    temporal: Floats,
    contemporaneous: Floats,
    pairs: int,
    edge_cost: float,
    floor: float,
) -> tuple[Floats, Floats, Floats, bool]:
    """The graphical VAR of least EBIC on a grid of falling penalties.

    Takes the covariances of the earlier (x) and later (y) values. Gives the slopes (a row a
    source), the precision, [temporal penalty, contemporaneous penalty, EBIC], and whether that
    fit converged. No model's deviance is below `floor`, so the search turns back where the
    edges alone cost too much.
    """
    nodes = len(xx)
    best = (np.zeros((nodes, nodes)), np.eye(nodes), np.full(3, np.inf), False)
    for on_slopes in temporal:
        for place, on_precision in enumerate(contemporaneous):
            slopes, precision, residual, defined, converged = _fit_var(
                xx, xy, yy, on_slopes, on_precision
            )
            if not defined:
                break
            edges = _nonzero(slopes) + (_nonzero(precision) - nodes) // 2
            least = best[2][2]
            if floor + edge_cost * edges > least:
                if place == 0:
                    return best
                break
            ebic = edge_cost * edges + pairs * (nodes + _log_determinant(residual))
            if ebic < least:  # so far a lower bound: the refit keeps the precision's zeros
                ebic = edge_cost * edges + pairs * (nodes + _refitted(residual, precision))
            if ebic < least - TIE or np.isinf(best[2][0]):
                best = (slopes, precision, np.array([on_slopes, on_precision, ebic]), converged)
    return best


@kernel
def _fit_var(
    xx: Floats, xy: Floats, yy: Floats, on_slopes: float, on_precision: float
) -> tuple[Floats, Floats, Floats, bool, bool]:
    """Alternate from zero slopes (Rothman et al. 2010): a warm start may find another optimum."""
    nodes = len(xx)
    slopes, left, residual = np.zeros((nodes, nodes)), xy.copy(), yy.copy()
    covariance, precision = np.eye(nodes), np.eye(nodes)
    penalties, change = np.full((nodes, nodes), on_precision), 1e-2
    for _ in range(MOST_ALTERNATIONS):
        inner = max(min(change, 1e-2) / 10, TOLERANCE)
        exact_fit = False
        for i in range(nodes):
            exact_fit |= residual[i, i] < NO_VARIANCE
        if exact_fit or not descend(residual, penalties, 0.0, covariance, precision, inner):
            return slopes, precision, residual, False, False
        change = _update_slopes(xx, precision, on_slopes, slopes, left, inner)
        residual = yy.copy()
        for source in range(nodes):
            for i in range(nodes):
                slope = slopes[source, i]
                if slope != 0:
                    for j in range(nodes):
                        part = slope * (xy[source, j] + left[source, j]) / 2
                        residual[i, j] -= part
                        residual[j, i] -= part
        if change < TOLERANCE and inner == TOLERANCE:
            return slopes, precision, residual, True, True
    return slopes, precision, residual, True, False


@kernel
def _update_slopes(
    xx: Floats, precision: Floats, penalty: float, slopes: Floats, left: Floats, tolerance: float
) -> float:
    """The lasso given the precision, keeping `left` = xy - xx slopes. Gives the first change."""
    nodes, first = len(xx), 0.0
    for sweep in range(MOST_SWEEPS):
        change = 0.0
        for source in range(nodes):
            for target in range(nodes):
                curvature = xx[source, source] * precision[target, target]
                pull = curvature * slopes[source, target]
                for k in range(nodes):
                    pull += left[source, k] * precision[target, k]
                new = _soft(pull, penalty) / curvature
                step = new - slopes[source, target]
                if step != 0:
                    slopes[source, target], change = new, max(change, abs(step))
                    for k in range(nodes):
                        left[k, target] -= step * xx[source, k]
        if sweep == 0:
            first = change
        if change < tolerance:
            break
    return first


@kernel
def _refitted(sample: Floats, precision: Floats) -> float:
    """The log determinant of the likeliest covariance with these zeros; infinite if none is."""
    covariance, penalties = np.eye(len(sample)), precision.copy()
    for cell in range(precision.size):
        penalties.flat[cell] = np.inf if precision.flat[cell] == 0 else 0.0
    if descend(sample, penalties, 0.0, covariance, precision.copy(), TOLERANCE):
        return _log_determinant(covariance)
    return np.inf


@kernel
def _nonzero(matrix: Floats) -> int:
    """Loops compile in a fraction of the time that NumPy's functions take."""
    count = 0
    for value in matrix.flat:
        count += value != 0
    return count


@kernel
def _log_determinant(matrix: Floats) -> float:
    """By Cholesky's factor; minus infinity unless it is definite. LAPACK's is slow to compile."""
    factor, total = np.empty(matrix.shape), 0.0
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if i == j and not rest > 0:
                return -np.inf
            factor[i, j] = 1 / np.sqrt(rest) if i == j else rest * factor[j, j]
        total -= 2 * np.log(factor[i, i])
    return total
