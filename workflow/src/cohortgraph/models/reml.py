"""Choose a penalty by restricted maximum likelihood."""

import numpy as np
from scipy.optimize import minimize_scalar

from cohortgraph.models.solver import Problem, Solution


def reml_criterion(solution: Solution) -> float:
    """Minus twice the restricted log-likelihood, by Laplace's approximation (Wood 2011)."""
    problem, fit = solution.problem, solution.penalised_deviance
    if problem.family.quadratic:  # with the residual variance profiled out
        fit = solution.residual_freedom * np.log(max(fit, 1e-300))
    prior = problem.prior(solution.penalty)
    penalty_volume = problem.family.width * np.log(prior[problem.rank :]).sum()
    return float(fit + problem.log_determinant(solution.eta, prior) - penalty_volume)


def by_reml(problem: Problem) -> Solution:
    """The solution whose penalty maximises the restricted likelihood."""
    largest = problem.squares.max(initial=0) or 1.0
    tried: dict[float, tuple[float, Solution]] = {}

    def criterion(power: float) -> float:
        nearest = min(tried, key=lambda other: abs(other - power), default=power)
        solution = problem.solve(
            float(largest * 10**power), tried[nearest][1].theta if tried else None
        )
        tried[power] = reml_criterion(solution), solution
        return tried[power][0]

    def best() -> float:
        return min(tried, key=lambda power: tried[power][0])

    for power in np.arange(4.0, -9, -1):  # a coarse grid first, since there may be several minima
        criterion(power)
        if best() != power and largest * 10**power < problem.squares.min(initial=largest) / 10:
            break  # nothing is shrunk any more
    around = max(best() - 1, -8), min(best() + 1, 4)
    minimize_scalar(criterion, bounds=around, options={"xatol": 0.005})
    return tried[best()][1]
