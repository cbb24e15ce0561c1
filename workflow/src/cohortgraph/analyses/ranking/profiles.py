"""What the methods share that infer a network from genes' values in individuals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cohortgraph.analyses.ranking.inputs import Ranked
from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.genes.interactome import Interactome
from cohortgraph.errors import InputError
from cohortgraph.networks.standardise import known_mean

FEWEST_GENES, FEWEST_INDIVIDUALS = 10, 5


def usable_genes(tables: Sequence[Floats], most: int) -> Integers:
    """Those that vary in every table of genes by individuals: at `most`, the most variable."""
    if (size := min(table.shape[1] for table in tables)) < FEWEST_INDIVIDUALS:
        raise InputError(
            f"A network would be inferred from {size} individuals, and needs at least "
            f"{FEWEST_INDIVIDUALS}. Leave small groups out with `where`."
        )
    frames = [pd.DataFrame(table) for table in tables]
    varies = np.all([frame.max(axis=1) > frame.min(axis=1) for frame in frames], axis=0)
    if len(genes := np.flatnonzero(varies)) < FEWEST_GENES:
        raise InputError(
            f"Only {len(genes)} genes vary in all the data that the networks are inferred from. "
            "Check that the layers name their genes alike."
        )
    variability = np.sum([frame.var(axis=1)[genes].rank() for frame in frames], axis=0)
    return np.sort(genes[np.argsort(-variability, kind="stable")[:most]])


def centred_rows(profiles: Floats) -> Floats:
    """A gap takes its gene's mean."""
    return np.nan_to_num(profiles - known_mean(profiles.T)[:, None])


def unit_rows(profiles: Floats) -> Floats:
    centred = centred_rows(profiles)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)


def spread_over(ranked: Ranked, genes: Integers, network: Interactome) -> Ranked:
    """From a ranking of some `genes` to one of the network, where the others have no score."""

    def placed(values: Floats) -> Floats:
        return pd.Series(values, genes).reindex(range(len(network.genes))).to_numpy()

    note = f"It inferred {len(network.edges):,} edges among {len(genes):,} genes."
    note += " With none, its ranking says nothing." * network.edges.empty
    return Ranked(
        placed(ranked.score),
        placed(ranked.z),
        placed(ranked.p_value),
        placed(ranked.fdr),
        details={name: placed(values) for name, values in ranked.details.items()},
        notes=(note,),
        network=network,
    )
