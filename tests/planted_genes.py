"""Data for each ranking method, with a planted signal or as pure noise."""

import cohortgraph as cg
import numpy as np
import pandas as pd
from cohortgraph.analyses.ranking.evaluation import share_in_top
from cohortgraph.data.simulated.tumours import gene_names, simulate_interactome

GENES, PEOPLE = 400, 60
NAMES = gene_names(GENES)
PLANTED = NAMES[:15]  # one of the interactome's six dense pathways
SILENT = "g15"  # belongs to it, but is no more often altered than any gene
GROUPS = pd.Series(np.arange(PEOPLE) % 2)
MODULES = {"expression": "expression", "prior": "mutations"}
METHODS = {
    "dmfind": {"scores": "mutations", "sizes": (10, 40)},
    "mnd": {"scores": ["mutations", "outliers"]},
    "netics": {"aberrations": "mutations", "changes": "targets"},
    "tiedie": {"sources": "sources", "targets": "targets", "size": 0.5},
    "ruffalo": {"mutations": "mutations", "changes": "outliers", "folds": 3},
    "shi": {"mutations": "mutations", "changes": "outliers"},
    "epu": {"features": ["mutations", "outliers"], "folds": 3},
    **{
        f"m_module {search}": MODULES | {"search": search, "factors": 4}
        for search in ("entropy", "modularity", "factorisation", "joint_factorisation")
    },
    "emdn": {"layers": ["expression", "methylation"], "significance": ["mutations", "outliers"]},
    "regnet": {
        "expression": "regulated",
        "copy_number": "copies",
        "targets": "regulon",
        "folds": 3,
    },
}


def case(signal, seed):
    """The network, the evidence and the known genes. Hubs are altered more often, signal or not."""
    generator, network = np.random.default_rng(seed), simulate_interactome(GENES, 1)
    planted = NAMES.isin(PLANTED)[:, None] * signal
    altered = planted * (NAMES != SILENT)[:, None]
    appeal = np.sqrt(network.degree / network.degree.mean())

    def calls():
        return generator.random((GENES, PEOPLE)) < 0.03 * appeal[:, None] + 0.2 * altered

    def correlated():
        return generator.normal(size=(GENES, PEOPLE)) + 1.5 * planted * generator.normal(
            size=PEOPLE
        )

    def listed(places):
        chosen = (
            places if signal else generator.choice(GENES, len(places), False, appeal / appeal.sum())
        )
        return pd.Series(1.0, NAMES[chosen])

    copies, regulated = generator.normal(size=(2, GENES, PEOPLE))
    regulated += copies / 2
    regulated[1:15] += signal * regulated[0]
    tables = {"mutations": calls(), "outliers": calls(), "copies": copies, "regulated": regulated}
    tables |= {"expression": correlated(), "methylation": correlated()}
    evidence = {name: pd.DataFrame(values * 1.0, NAMES) for name, values in tables.items()}
    evidence |= {"sources": listed(range(4)), "targets": listed(range(4, 9))}
    evidence["regulon"] = listed(range(1, 15))
    return network.labelled_edges(), evidence, listed(range(15)).index


def ranked(name, signal, seed, **changes):
    network, evidence, known = case(signal, seed)
    settings = METHODS[name] | {"known": known, "groups": GROUPS, "seed": seed} | changes
    return cg.rank_genes(network, evidence, name.split()[0], **settings)


def planted_in_top(result):
    """Among the first 15. Ties are shared, since the planted genes come first by name."""
    return share_in_top(result.genes["score"], 15) @ result.genes.index.isin(PLANTED)


def findings(result):
    """The genes at an FDR of 5%, and the members of each significant module."""
    modules = result.modules.query("adjusted_p_value <= 0.05") if len(result.modules) else {}
    return set(result.genes.index[result.genes["fdr"] <= 0.05]), [
        set(result.members["gene"][result.members["module"] == number])
        for number in modules.get("module", [])
    ]
