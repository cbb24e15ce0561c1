"""A simulated questionnaire, whose network is known. Each person is drawn from their own seed."""

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.roster import Roster
from cohortgraph.data.simulated.series import simulated_ids

ITEMS = [f"{scale}{number}" for scale in ("mood", "fear") for number in range(1, 6)]
RING = (0.4, 0.3, 0.2, 0.3, 0.35)  # the partial correlations around each scale
BRIDGES = {"patient": 0.25, "control": 0.0}  # between mood3 and fear3
CUTS = (-0.8, 0, 0.7, 1.4)
MISSING_SHARE = 0.01


def true_network(group: str) -> pd.DataFrame:
    ring = np.roll(np.diag(RING), 1, axis=1)
    network = pd.DataFrame(np.kron(np.eye(2), ring), ITEMS, ITEMS)
    network.loc["mood3", "fear3"] = BRIDGES[group]
    return network + network.T


def group_of(person: str) -> str:
    return list(BRIDGES)[int(person.removeprefix("sim")) % 2]


def simulate_respondents(count: int) -> Roster:
    ids = pd.Series(simulated_ids(count))
    table = pd.DataFrame({"id": ids, "group": ids.map(group_of)})
    return Roster.of_frame("the simulated cohort", table)


def simulate_answers(ids: list[str], seed: int) -> pd.DataFrame:
    """Individuals by items, answered from 1 to 5."""
    factors = {group: _factor(true_network(group).to_numpy()) for group in BRIDGES}
    answers = np.empty((len(ids), len(ITEMS)))
    for row, person in zip(answers, ids, strict=True):
        random = np.random.default_rng([seed, *person.encode()])
        latent = factors[group_of(person)] @ random.normal(size=len(ITEMS))
        row[:] = 1 + np.searchsorted(CUTS, latent)
        row[random.random(len(ITEMS)) < MISSING_SHARE] = np.nan
    return pd.DataFrame(answers, ids, ITEMS)


def _factor(partial: Floats) -> Floats:
    """Turns independent normal values into standardised ones with these partial correlations."""
    factor = np.linalg.cholesky(np.linalg.inv(np.eye(len(partial)) - partial))
    return factor / np.linalg.norm(factor, axis=1, keepdims=True)
