"""One NBS factorisation, and the neighbours of its penalty, against their dense formulations.

The data are 80% of the TCGA ovarian tumours on HumanNet. Needs COHORTGRAPH_DATA, and 2 GB.
"""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
from cohortgraph import diffuse
from cohortgraph.analyses.subtypes.genes.nbs import mean_quantiles, with_quantiles
from cohortgraph.analyses.subtypes.genes.smooth_factors import FLOOR, random_start, smooth_factors
from cohortgraph.graph.diffusion.influence import influence_neighbours
from cohortgraph.study.networks.interactomes import FileNetwork
from scipy.optimize import nnls
from threadpoolctl import threadpool_limits

SUBTYPES, PENALTY, ROUNDS, NEIGHBOURS = 4, 200, 250, 11


def dense_factors(values, neighbours, start):
    """Dense graph matrices and SciPy's solver for each patient, as in pyNBS, less its residuals."""
    near, degrees = neighbours.toarray(), np.diag(neighbours.sum(axis=1))
    factors, loadings = start
    for _ in range(ROUNDS):
        up = values @ loadings.T + PENALTY * (near @ factors) + FLOOR
        down = factors @ (loadings @ loadings.T) + PENALTY * (degrees @ factors) + FLOOR
        factors = np.maximum(factors * up / down, FLOOR)
        factors /= factors.sum(axis=0)
        loadings = np.maximum([nnls(factors, patient)[0] for patient in values.T], FLOOR).T
    return factors, loadings


def dense_neighbours(adjacency):
    system = -adjacency.toarray()
    np.fill_diagonal(system, adjacency.sum(axis=1) + 0.01)
    return [
        np.argsort(-row.round(10), kind="stable")[: min(NEIGHBOURS, (row > 1e-12).sum())]
        for row in np.linalg.inv(system)
    ]


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def main():
    folder = Path(os.environ["COHORTGRAPH_DATA"], "tcga_nbs")
    path = folder / "Network_Files/HumanNet90_Symbol.txt.gz"
    network = FileNetwork(method="file", path=path, names=["a", "b", "score"]).interactome()
    pairs = pd.read_csv(folder / "Mutation_Files/OV_sm_data.txt.gz", sep="\t", names=["id", "gene"])
    mutated = pd.crosstab(pairs["gene"], pairs["id"]).clip(0, 1)
    mutated = mutated.loc[:, mutated.sum() >= 10].sample(frac=0.8, axis="columns", random_state=1)
    heat = diffuse(network.adjacency, mutated.reindex(network.genes, fill_value=0).to_numpy()).T
    values = with_quantiles(heat, mean_quantiles(heat)).T
    start = random_start(values, SUBTYPES, np.random.default_rng(1))

    near, ours = timed(influence_neighbours, network.adjacency)
    nearest, dense = timed(dense_neighbours, network.adjacency)
    expected = {(min(a, b), max(a, b)) for a, row in enumerate(nearest) for b in row if a != b}
    differing = len(expected ^ {(a, b) for a, b in zip(*near.nonzero(), strict=True) if a < b})
    print(f"{values.shape[0]:,} genes, {values.shape[1]} patients, {SUBTYPES} subtypes")
    print(f"neighbours     {ours:6.2f} s, dense {dense:6.1f} s, {dense / ours:4.0f} times", end="")
    print(f"; {differing} of {len(expected):,} pairs differ")

    smooth_factors(values, near, start, PENALTY, 1)  # compiles
    (_, found), ours = timed(smooth_factors, values, near, start, PENALTY, ROUNDS)
    (_, loadings), dense = timed(dense_factors, values, near, start)
    print(f"factorisation  {ours:6.2f} s, dense {dense:6.1f} s, {dense / ours:4.0f} times", end="")
    print(f"; the loadings differ by {np.abs(found - loadings).max():.0e}")
    assert np.allclose(found, loadings, atol=1e-6)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
