"""A simulated interactome, and tumours whose subtype is the pathway that drives them.

Two tumours of a subtype share few mutated genes, but their mutations are close in the network.
"""

from functools import cache

import numpy as np
import pandas as pd

from cohortgraph.data.genes.interactome import Interactome
from cohortgraph.data.roster import Roster
from cohortgraph.data.simulated.series import simulated_ids

PATHWAYS, PATHWAY_SIZE = 6, 15
SUBTYPES = {"A": 0.5, "B": 1.0, "C": 3.0}  # with their relative hazards
PASSENGERS = 10  # in an average tumour


def gene_names(genes: int) -> pd.Index:
    return pd.Index([f"g{number}" for number in range(1, genes + 1)], dtype="str")


@cache
def simulate_interactome(genes: int, seed: int) -> Interactome:
    """Dense pathways in a sparse background that has hubs."""
    generator = np.random.default_rng(seed)
    appeal = generator.permutation(np.arange(1, genes + 1) ** -0.6)
    partners = generator.choice(genes, 2 * genes, p=appeal / appeal.sum())
    ends = [np.array([np.arange(2 * genes) // 2, partners])]
    pairs = np.array(np.triu_indices(PATHWAY_SIZE, 1))
    for pathway in range(PATHWAYS):
        ends.append(pathway * PATHWAY_SIZE + pairs[:, generator.random(pairs.shape[1]) < 0.5])
    names, (source, target) = gene_names(genes), np.hstack(ends)
    return Interactome.of(pd.DataFrame({"source": names[source], "target": names[target]}))


def _generator(seed: int, person: str, stream: int) -> tuple[np.random.Generator, int]:
    """An individual's own random numbers, and their subtype."""
    own = [seed, int(person.removeprefix("sim"))]
    subtype = int(np.random.default_rng(own).integers(len(SUBTYPES)))
    return np.random.default_rng([*own, stream]), subtype


def simulate_patients(count: int, seed: int) -> Roster:
    rows = []
    for person in simulated_ids(count):
        generator, number = _generator(seed, person, 1)
        subtype, hazard = list(SUBTYPES.items())[number]
        death, censoring = generator.exponential(5 / hazard), generator.uniform(2, 12)
        age = round(generator.normal(60, 10), 1)
        rows.append((person, subtype, age, round(min(death, censoring), 3), int(death < censoring)))
    columns = ["id", "subtype", "age", "years", "death"]
    return Roster.of_frame("the simulated tumours", pd.DataFrame(rows, columns=columns))


def simulate_mutations(person: str, genes: int, drivers: int, seed: int) -> pd.Series:
    """`drivers` genes of the subtype's pathway, and passengers anywhere."""
    generator, subtype = _generator(seed, person, 2)
    mutated = generator.random(genes) < PASSENGERS / genes
    mutated[subtype * PATHWAY_SIZE + generator.choice(PATHWAY_SIZE, drivers, replace=False)] = True
    return pd.Series(mutated, gene_names(genes), dtype=float)


def simulate_expression(person: str, genes: int, drivers: int, seed: int) -> pd.Series:
    """Standard normal noise. Each driver raises its whole pathway by 0.4."""
    generator, subtype = _generator(seed, person, 3)
    raised = np.arange(genes) // PATHWAY_SIZE == subtype
    return pd.Series(generator.normal(size=genes) + 0.4 * drivers * raised, gene_names(genes))


LAYERS = {"mutations": simulate_mutations, "expression": simulate_expression}
