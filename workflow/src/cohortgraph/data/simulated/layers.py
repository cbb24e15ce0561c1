"""Simulated patients in three subtypes, of which each layer sets just one apart."""

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.data.roster import Roster
from cohortgraph.data.simulated.series import simulated_ids

SUBTYPES, SHARES, HAZARDS = "ABC", (0.4, 0.35, 0.25), (1, 2, 4)
# By layer, in the order of the subtypes that they set apart: the variables' prefix and number.
LAYERS = {"expression": ("g", 120), "methylation": ("cg", 60), "protein": ("p", 30)}
MARKERS = 12  # the first variables of each layer


def _generator(person: str, seed: int, stream: int) -> np.random.Generator:
    return np.random.default_rng([seed, int(person.removeprefix("sim")), stream])


def _subtype(person: str, seed: int) -> int:
    return int(_generator(person, seed, 0).choice(len(SHARES), p=SHARES))


def simulate_patients(count: int, seed: int) -> Roster:
    """Ten more years of age multiply the hazard by 1.35, whatever the subtype."""
    rows = []
    for person in simulated_ids(count):
        generator, subtype = _generator(person, seed, 1), _subtype(person, seed)
        age = generator.normal()
        death = generator.exponential(12 / HAZARDS[subtype] / 1.35**age)
        censoring = generator.uniform(3, 12)
        rows.append(
            {
                "id": person,
                "subtype": SUBTYPES[subtype],
                "age": round(60 + 10 * age, 1),
                "sex": generator.choice(["female", "male"]),
                "years": round(min(death, censoring), 2),
                "death": int(death < censoring),
            }
        )
    return Roster.of_frame("the simulated cohort", pd.DataFrame(rows))


def measured_in(layer: str, count: int, lacking: float, seed: int) -> list[str]:
    """A share of the patients lacks one layer, at random."""
    chances = {person: _generator(person, seed, 2).random() for person in simulated_ids(count)}
    place, step = list(LAYERS).index(layer), lacking / len(LAYERS)
    return [person for person, u in chances.items() if not place * step <= u < (place + 1) * step]


def variables_of(layer: str) -> list[str]:
    prefix, count = LAYERS[layer]
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def simulate_values(person: str, layer: str, separation: float, seed: int) -> Floats:
    """Standard normal noise. The markers are higher by `separation` in the layer's subtype."""
    place = list(LAYERS).index(layer)
    values = _generator(person, seed, 3 + place).normal(size=LAYERS[layer][1])
    values[:MARKERS] += separation * (_subtype(person, seed) == place)
    return values
