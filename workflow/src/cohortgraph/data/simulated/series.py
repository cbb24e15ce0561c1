"""A simulated cohort with a known truth.

Everyone has a hidden standard normal trait. It sets how tightly the nodes of each module move
together, and with age it sets the outcomes. Each person is drawn from their own seed.
"""

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.roster import Roster

MODULES = 4
BY_AGE = 0.15  # the share of the variance of `severity`


def simulated_ids(count: int) -> list[str]:
    return [f"sim{number:05d}" for number in range(1, count + 1)]


def _generator(seed: int, person: str) -> tuple[np.random.Generator, float]:
    generator = np.random.default_rng([seed, int(person.removeprefix("sim"))])
    return generator, generator.normal()


def simulate_roster(count: int, network_share: float, seed: int) -> Roster:
    """The trait explains `network_share` of the variance of `severity`, and age `BY_AGE`."""
    rows = []
    for person in simulated_ids(count):
        generator, trait = _generator(seed, person)
        age, noise, unrelated = generator.normal(size=3)
        shares = np.array([network_share, BY_AGE, 1 - network_share - BY_AGE])
        severity = np.sqrt(shares) @ [trait, age, noise]
        rows.append(
            {
                "id": person,
                "age": round(50 + 10 * age, 1),
                "sex": generator.choice(["female", "male"]),
                "site": generator.choice(["north", "east", "south", "west", "centre"]),
                "severity": round(20 + 5 * severity, 2),
                "diagnosis": "case" if severity > 0 else "control",
                "unrelated": round(unrelated, 3),
                "trait": round(trait, 3),
                "stage": ["mild", "moderate", "severe"][np.searchsorted([-0.43, 0.43], severity)],
                **_follow_up(generator, severity),
            }
        )
    return Roster.of_frame("the simulated cohort", pd.DataFrame(rows))


def _follow_up(generator: np.random.Generator, severity: float) -> dict[str, float]:
    """One standard deviation of severity multiplies the hazard of a relapse by e."""
    relapse, censoring = generator.exponential(5 * np.exp(-severity)), generator.uniform(2, 12)
    return {"years": round(min(relapse, censoring), 2), "relapse": int(relapse < censoring)}


def simulate_series(person: str, nodes: int, time_points: int, seed: int) -> pd.DataFrame:
    """Time points by nodes: a module's signal, a signal common to all, and noise."""
    generator, trait = _generator(seed, person)
    generator = generator.spawn(1)[0]
    module = np.arange(nodes) * MODULES // nodes
    within = 0.5 * np.exp(0.3 * trait)
    common = generator.uniform(0.3, 0.6) * np.linspace(0.4, 1.6, nodes)
    values: Floats = (
        within * generator.normal(size=(time_points, MODULES))[:, module]
        + common * generator.normal(size=(time_points, 1))
        + generator.normal(size=(time_points, nodes))
    )
    return pd.DataFrame(values, columns=[f"r{node}" for node in range(1, nodes + 1)])
