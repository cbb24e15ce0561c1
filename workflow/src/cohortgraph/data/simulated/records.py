"""Simulated health records whose signal lies in the order of codes and in communities of rare ones.

Codes look like sim:C2.07, for chapter C, block 2 and code 7. Chapters A to F hold ordinary
conditions, a block each. Chapter G holds four communities of rare codes, and H three pairs of
common codes that say nothing but by their order.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from cohortgraph.arrays import Array
from cohortgraph.data.events.histories import Histories

BLOCKS, ORDINARY, RARE, PAIRS = 24, 10, 80, 3  # the last three count a block's codes, or pairs
COMMUNITY_EFFECTS = np.array([1.3, 1.3, -1.3, -1.3, 0])  # the last is that of having none
ORDER_EFFECT, AGE_EFFECT = 1.0, 0.3
FIRST_RARE = BLOCKS * ORDINARY
FIRST_PAIRED = FIRST_RARE + 4 * RARE
CODES = pd.Index(
    [f"sim:{c}{b}.{n:02}" for c in "ABCDEF" for b in "1234" for n in range(1, ORDINARY + 1)]
    + [f"sim:G{block}.{n:02}" for block in "1234" for n in range(1, RARE + 1)]
    + [f"sim:H{pair + 1}.{n:02}" for pair in range(PAIRS) for n in (1, 2)]
    + ["sim:Z1.01"],  # the disease
    dtype="str",
)
FOLLOW_UP, MEAN_GAP = 365, 60  # days


@dataclass(frozen=True)
class SimulatedRecords:
    history: Histories
    later: Histories  # one more visit
    table: pd.DataFrame  # by id: age, sex, disease, and the true risk of it


def simulate_records(individuals: int, seed: int = 1) -> SimulatedRecords:
    random, everyone = np.random.default_rng(seed), np.arange(individuals)
    ids = pd.Index("p" + pd.Series(everyone + 1).astype("str").str.zfill(7), name="id")
    visits = 2 + random.binomial(4, 0.4, individuals)
    conditions = _skewed(random, BLOCKS, (individuals, 2), 0.5)
    community = random.choice(5, individuals, p=[0.2] * 5)

    who = np.repeat(everyone, visits)  # each visit has a code, and some have more
    when = np.arange(len(who)) - np.repeat(np.cumsum(visits) - visits, visits)
    copies = 1 + random.poisson(0.8, len(who))
    who, when = np.repeat(who, copies), np.repeat(when, copies)
    parts = [(who, when, _ordinary(random, conditions, who))]

    who = np.repeat(everyone, (1 + random.poisson(1.5, individuals)) * (community < 4))
    rare = FIRST_RARE + community[who] * RARE + random.integers(RARE, size=len(who))
    parts.append((who, random.integers(visits[who]), rare))

    order = random.choice([-1, 0, 1], (PAIRS, individuals), p=[0.3, 0.4, 0.3])
    for pair, direction in enumerate(order):
        who = np.flatnonzero(direction)
        early = random.integers(visits[who] - 1)
        late, backwards = random.integers(early + 1, visits[who]), direction[who] < 0
        parts.append((who, early, FIRST_PAIRED + 2 * pair + backwards))
        parts.append((who, late, FIRST_PAIRED + 2 * pair + ~backwards))

    who, when, code = map(np.concatenate, zip(*parts, strict=True))
    gaps = 1 + random.poisson(MEAN_GAP - 1, (individuals, visits.max()))
    days = np.cumsum(gaps, axis=1, dtype=np.float32)
    time = days[who, when] - days[who, visits[who] - 1]
    history = Histories.gathered(ids, CODES, who, when, code, time)

    age = random.normal(size=individuals)
    eta = COMMUNITY_EFFECTS[community] + ORDER_EFFECT * order.sum(axis=0) + AGE_EFFECT * age
    risk = expit(eta - 1)
    disease = random.random(individuals) < risk
    columns = {
        "age": (60 + 12 * age).round(),
        "sex": random.choice(["female", "male"], individuals),
        "disease": disease.astype(int),
        "risk": risk,
    }
    later = _next_visit(random, ids, conditions, disease)
    return SimulatedRecords(history, later, pd.DataFrame(columns, ids))


def _next_visit(
    random: np.random.Generator, ids: pd.Index, conditions: Array, disease: Array
) -> Histories:
    """A condition returns, or leads on to the one that is five blocks further."""
    who = np.repeat(np.arange(len(ids)), 1 + random.poisson(1.5, len(ids)))
    progressed = np.hstack([conditions, (conditions + 5) % BLOCKS])
    code = np.append(_ordinary(random, progressed, who), [len(CODES) - 1] * disease.sum())
    who = np.append(who, np.flatnonzero(disease))
    time = random.integers(1, FOLLOW_UP + 1, len(ids)).astype(float)[who]
    return Histories.gathered(ids, CODES, who, np.zeros_like(who), code.astype(int), time)


def _ordinary(random: np.random.Generator, conditions: Array, who: Array) -> Array:
    """Four in five codes belong to one of the patient's conditions."""
    own = conditions[who, random.integers(conditions.shape[1], size=len(who))]
    block = np.where(random.random(len(who)) < 0.8, own, random.integers(BLOCKS, size=len(who)))
    return block * ORDINARY + _skewed(random, ORDINARY, len(who), 1)


def _skewed(
    random: np.random.Generator, kinds: int, size: int | tuple[int, int], power: float
) -> Array:
    weights = np.arange(1.0, kinds + 1) ** -power
    return random.choice(kinds, size, p=weights / weights.sum())
