"""The jobs of a simulation, by its question."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product

from cohortgraph.study.run.jobs import Plan, shares
from cohortgraph.study.run.plan_analysis import publish_figures, publish_summary
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.simulation.analysis import Recovery, Simulation, ThresholdStrategies
from cohortgraph.study.study import Study

RESULTS = ("simulation.tsv", "details")
REPLICATES_PER_JOB = 50


def plan_simulation(
    study: Study, name: str, analysis: Simulation, cohorts: Mapping[str, CohortPlan], plan: Plan
) -> None:
    parts = list(REPLICATES[analysis.question](analysis, study.seed, plan))
    arguments = {"question": analysis.question, "parts": parts}
    tables = publish_summary(plan, name, "simulation.summarise_simulation", arguments, RESULTS)
    publish_figures(plan, name, analysis.kind, analysis.question, tables)


def _numbers(replicates: int) -> list[list[int]]:
    return [list(share) for share in shares(replicates, REPLICATES_PER_JOB)]


def _thresholds(analysis: ThresholdStrategies, seed: int, plan: Plan) -> Iterator[str]:
    population = plan.add("simulation.draw_population", {"seed": seed}, seed)
    shared = analysis.model_dump(include={"outcome", "network_share", "folds", "repeats"})
    jobs = product(analysis.weights, analysis.sizes, _numbers(analysis.replicates))
    for weight, size, numbers in jobs:
        scenario = shared | {"weight": weight, "size": size, "seed": seed}
        arguments = {"population": population, "scenario": scenario, "numbers": numbers}
        yield plan.add("simulation.run_replicates", arguments, arguments, [population])


def _recovery(analysis: Recovery, seed: int, plan: Plan) -> Iterator[str]:
    shared = analysis.model_dump(include={"truths", "gamma", "levels"})
    jobs = product(analysis.nodes, analysis.sizes, _numbers(analysis.replicates))
    for nodes, size, numbers in jobs:
        scenario = shared | {"nodes": nodes, "size": size, "seed": seed}
        arguments = {"scenario": scenario, "numbers": numbers}
        yield plan.add("simulation.recover_networks", arguments, arguments)


REPLICATES: dict[str, Callable[..., Iterator[str]]] = {
    "thresholds": _thresholds,
    "recovery": _recovery,
}
