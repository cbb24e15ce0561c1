"""An entry for every registered method, on the cohort of `write_cohort`."""

from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import pandas as pd
from pydantic import BaseModel
from support import write_cohort

OWN = Path(__file__).with_name("own_methods.py")
BAND = {"sampling_rate": 20, "band": [3, 6]}
FROM_SERIES = {
    "pearson": {},
    "spearman": {},
    "own": {"code": f"{OWN}:covariance"},
    "fisher_z_correlation": {},
    "shrunk_correlation": {},
    "partial_correlation": {},
    "smoothed_correlation": {"fwhm": 2, "coordinates": {f"r{n}": [n, 0] for n in range(1, 9)}},
    "graphical_lasso": {"penalty": 0.02},
    "group_graphical_lasso": {"penalty": 0.02},
    "ebic_glasso": {"gamma": 0, "penalties": 10, "allow_empty": True},
    "graphical_elastic_net": {"gamma": 0, "penalties": 10, "allow_empty": True},
    "graphical_ridge": {},
    "ising": {"split": "median", "gamma": 0, "rule": "or", "allow_empty": True},
    "tmfg": {},
    "logo": {},
    "pmfg": {},
    "spanning_tree": {},
    "eco": {},
    "disparity": {"significance": 0.4},
    "edge_frequency": {"window": 20, "density": 0.2},
    "mutual_information": {},
    "generalised_association": {},
    "jensen_shannon": {},
    "kullback_leibler": {},
    "var": {},
    "graphical_var": {"network": "contemporaneous", "penalties": 3, "allow_empty": True},
    "dynamic_time_warping": {"max_shift": 3},
    "segment_warping": {"node": "r2", "length": 8},
    "visibility_graph": {"node": "r2"},
    "coherence": BAND,
    "phase_lag_index": BAND,
    "synchronisation_likelihood": BAND,
}
NETWORKS = {
    **{name: {"method": name, "layer": "signal", **more} for name, more in FROM_SERIES.items()},
    "given": {"method": "given", "layer": "tracts"},
    "coexpression": {"method": "pearson", "layer": "genes"},
    "gene_ranks": {"method": "spearman", "layer": "genes"},
    "polychoric": {"method": "polychoric", "layer": "items"},
    "ordinal": {"method": "lioness", "of": "polychoric"},
    "links": {"method": "file", "path": "links.tsv"},
    "symptoms": {"method": "file", "path": "symptoms.tsv"},
    "planted": {"method": "simulated", "genes": 90},
    "lioness": {"method": "lioness", "of": "coexpression"},
    "listed": {"method": "lioness", "of": "gene_ranks", "interactome": "links"},
    "perturbation": {
        "method": "perturbation",
        "of": "coexpression",
        "reference": {"diagnosis": "control"},
    },
    "conditional": {
        "method": "conditional",
        "layer": "genes",
        "covariates": ["unrelated", "sex"],
        "penalty": 0.01,
    },
    "modules": {"method": "modules", "of": "pearson", "clusters": 4},
    "gene_modules": {"method": "modules", "of": "lioness", "clusters": 4},
}
NO_EDGE_FEATURES = {"segment_warping", "visibility_graph", "coexpression", "gene_ranks", "links"}
NO_EDGE_FEATURES |= {"planted", "symptoms", "polychoric"}
BETWEEN_PATIENTS = {
    "near": {"method": "scaled_euclidean", "features": "genes", "neighbours": 8},
    "profiles": {"method": "patient_pearson", "features": "tangent"},
    "cosines": {"method": "svd_cosine", "layer": "tracts", "dimensions": 3},
    "apart": {"method": "normalised_difference", "features": "curves", "each_variable": True},
    "clinical": {"method": "mixed_variables", "columns": ["unrelated", "sex"]},
    "mutated": {"method": "shared_mutations", "layer": "genes"},
    "alike": {"method": "given_similarity", "layer": "alike"},
}
EMBEDDED = {"networks": list(BETWEEN_PATIENTS), "neighbours": 8, "dimensions": 3}
WALKS = {"walks": 5, "dimensions": 4}
KNOWLEDGE = {"method": "knowledge", "network": "symptoms", "system": "icd10"}
OF_RECORDS = {
    "code_centralities": {"graph": ["comorbidity", "progression"], "snapshots": [30]},
    "patient_centralities": {"metrics": ["strength", "closeness", "clustering"]},
    "temporal_phenotypes": {"phenotypes": 3},
    "match_scores": {},
    "node2vec": {"graph": ["patient_code", "ontology"], **WALKS},
    "metapath2vec": {"graph": KNOWLEDGE, "metapath": ["code", "concept", "code"], **WALKS},
}
HAS_TORCH = bool(find_spec("torch_geometric"))
GRID = {"method": "density", "grid": [0.3, 0.4, 0.5, 0.6]}


def graph(network="pearson", sparsify=GRID, **more):
    return {"method": "graph", "network": network, "sparsify": sparsify, **more}


FEATURES = {
    **{
        name: {"method": "edges", "network": name}
        for name in NETWORKS
        if name not in NO_EDGE_FEATURES
    },
    "curves": graph(metrics=["clustering", "path_length"]),
    "by_weight": graph(sparsify={"method": "weight", "grid": [0.1, 0.2, 0.3]}),
    "own_metric": graph("pearson", own_metrics={"hub": f"{OWN}:highest_degree"}),
    "small_world": graph(
        "smoothed_correlation", metrics=["clustering", "small_worldness"], nulls=3
    ),
    "tree": graph(sparsify={"method": "spanning_tree", "grid": [0, 0.4]}),
    "neighbours": graph(sparsify={"method": "nearest_neighbours", "grid": [2, 3]}),
    "planar": graph(sparsify=[{"method": "pmfg"}, {"method": "tmfg"}], weighted=True),
    "backbone": graph(
        sparsify=[{"method": "disparity", "threshold": 0.6}, {"method": "eco"}], weighted=True
    ),
    "tested": graph(sparsify={"method": "significance", "threshold": 0.2}),
    "consensus": graph(
        sparsify=[
            {"method": "density", "threshold": 0.5},
            {"method": "group_mask", "grid": [0.2, 0.5]},
        ]
    ),
    "group": graph(sparsify={"method": "group_density", "grid": [0.4]}, weighted=True),
    "nodes": graph(metrics=[], node_metrics=["degree"]),
    "directed": graph("var"),
    "lioness_graph": graph("lioness", weighted=True),
    "segments": graph("segment_warping"),
    "visible": graph("visibility_graph", "none"),
    "tangent": {"method": "tangent", "layer": "signal"},
    "codes": {"method": "codes", "layer": "codes", "counts": True, "ancestors": True},
    "genes": {"method": "values", "layer": "genes"},
    "diffused": {"method": "diffused", "layer": "genes", "interactome": "links"},
    "alike": {"method": "similarities", "layer": "alike"},
    **{name: {"method": name, "layer": "codes", **more} for name, more in OF_RECORDS.items()},
    **{name: {"method": name, **EMBEDDED} for name in ("snf", "nemo", "mashup")},
    **({"deep": {"method": "deep_fusion", "epochs": 3, **EMBEDDED}} if HAS_TORCH else {}),
}
BOTH = {"features": ["curves", "genes"]}
LEARNERS = {
    "linear": {"features": ["curves"]},
    "mixed": {"features": ["curves"], "groups": "site"},
    "ridge": BOTH,
    "lasso": BOTH,
    "elastic_net": BOTH | {"lasso_share": 0.5},
    "svm": BOTH | {"kernel": "rbf", "cost": [0.3, 3]},
    "multiple_kernel": BOTH | {"over": "thresholds", "cost": 1},
    "random_forest": BOTH | {"trees": 8},
    "boosting": BOTH | {"trees": 8, "depth": 2},
    "decision_tree": BOTH | {"depth": [1, 2], "leaf_size": 4},
    "nearest_neighbours": BOTH | {"neighbours": [20, 100]},
    "naive_bayes": BOTH,
    "neural_network": BOTH | {"units": 3, "penalty": 10},
}
STRATEGIES = ("average", "integral", "best", "all", "functional", "mean_network")
SELECTIONS = {
    "univariate": {"keep": [2, 4]},
    "backward": {},
    "recursive": {"keep": 3},
    "lasso": {"keep": 3},
    "index": {},
}
ADJUSTMENTS = {
    "combat": {"site": "sex", "columns": ["age"]},
    "regression": {"columns": ["unrelated"]},
}


def linear(*features, **more):
    return {"method": "linear", "features": list(features), **more}


MODELS = {
    **{name: {"method": name, **more} for name, more in LEARNERS.items()},
    **{name: linear("curves", thresholds=name) for name in STRATEGIES},
    **{
        f"select_{n}": linear("genes", select={"method": n, **more})
        for n, more in SELECTIONS.items()
    },
    **{
        f"adjust_{n}": linear("curves", adjust={"method": n, **more})
        for n, more in ADJUSTMENTS.items()
    },
    "small_world": linear("small_world", thresholds="small_world"),
    "dense": linear("by_weight", thresholds="best", network_covariates=["size", "density"]),
    "weighted_ridge": {
        "method": "ridge",
        "features": ["curves", "tangent"],
        "thresholds": "functional",
    },
    "stsvm": {"method": "stsvm", "features": ["genes"], "interactome": "links", "cost": 1},
    "netdx": {"method": "netdx", "networks": list(BETWEEN_PATIENTS), "min_score": [5, 9]},
    "own": {
        "method": "own",
        **BOTH,
        "code": f"{OWN}:LeastSquaresClassifier",
        "tune": {"penalty": [1, 9]},
    },
    "stack": {"method": "stack", "models": ["best", "weighted_ridge", "svm"]},
    "choice": {"method": "choice", "models": ["linear", "ridge"]},
}
EVERY_MODEL = MODELS | {
    f"on_{name}": {"method": "ridge", "features": [name], "penalty": 5, "thresholds": "all"}
    for name in FEATURES
}
BRIEF = {"units": 4, "epochs": 2, "folds": 2}
NEURAL = {
    "gcn": {"networks": ["near", "cosines"], "fusion": "snf", "neighbours": 8},
    "mpnn": {"networks": list(BETWEEN_PATIENTS), "select": {"method": "univariate", "keep": 5}},
    "vgae": {"projection": "codes"},
    "mgnn": {"bipartite": ["codes", "genes"], "code_graph": ["ontology", "progression"]},
    "dx2vec": {"codes": "codes", "embedding": {"walks": 2, "dimensions": 4}},
    **{name: {"codes": "codes"} for name in ("gram", "gndp", "hcnn", "vgnn")},
}
EVERY_MODEL |= {n: {"method": n, **more, **BRIEF} for n, more in NEURAL.items() if HAS_TORCH}
EVERY_MODEL["nbs2"] = {"method": "nbs2", "layer": "variants", "interactome": "links", "rounds": 5}
OUTCOMES = {
    "continuous": {"kind": "continuous", "column": "severity"},
    "binary": {"kind": "binary", "column": "diagnosis", "positive": "case"},
    "categorical": {"kind": "categorical", "column": "stage"},
    "survival": {"kind": "survival", "time": "years", "event": "relapse", "horizon": 3},
}


def full_cohort(folder, count, seed=1):
    """`write_cohort` with 8 nodes, more kinds of layer, and a column of fixed splits."""
    cohort = write_cohort(folder, count, nodes=8, seed=seed)
    (folder / "tracts").mkdir(exist_ok=True)
    for path in folder.glob("series/*.tsv"):
        pd.read_csv(path, sep="\t").cov().abs().round(4).to_csv(
            folder / "tracts" / f"{path.stem}.csv"
        )
    cohort["layers"]["tracts"] = {"kind": "connectome", "path": str(folder / "tracts" / "{id}.csv")}
    genes = pd.read_csv(folder / "genes.tsv", sep="\t", index_col=0)
    everyone = [f"sim{number:05}" for number in range(121)]
    genes.T.corr().reindex(columns=everyone).round(5).to_csv(folder / "alike.csv")
    cohort["layers"]["alike"] = {
        "kind": "similarity",
        "path": str(folder / "alike.csv"),
        "id": "id",
    }
    genes.round().clip(-2, 2).to_csv(folder / "items.csv")
    cohort["layers"]["items"] = {"kind": "table", "path": str(folder / "items.csv"), "id": "id"}
    people = pd.read_csv(folder / "people.csv", dtype=str)
    people["split"] = ["test" if row < 16 else "train" for row in range(count)]
    people.to_csv(folder / "people.csv", index=False)
    raised = pd.read_csv(folder / "genes.tsv", sep="\t", index_col=0).rename_axis(columns="gene")
    raised.stack().loc[lambda value: value > 0.5].to_csv(folder / "variants.csv")
    cohort["layers"]["variants"] = {
        "kind": "mutations",
        "path": str(folder / "variants.csv"),
        "id": "id",
        "gene": "gene",
        "sequenced": {"path": str(folder / "people.csv"), "id": "id"},
    }
    strong = raised.stack().rename("value").reset_index().query("value > -0.3")
    days = (strong["value"] * 7).round().clip(upper=30) * 10
    codes = strong["gene"].map(lambda gene: f"I{20 + 3 * int(gene[1])}.{gene[1]}")
    seen = pd.DataFrame({"id": raised.index, "day": -100, "code": "Z00.0"})
    events = pd.DataFrame({"id": strong["id"], "day": days, "code": codes})
    pd.concat([seen, events]).to_csv(folder / "events.csv", index=False)
    cohort["layers"]["codes"] = {
        "kind": "events",
        "format": "long",
        "path": str(folder / "events.csv"),
        "time": "day",
        "index": {"visit": -1},
    }
    symptoms = "".join(f"I{20 + 3 * n}.{n}\tsymptom {n % 3}\n" for n in range(10))
    (folder / "symptoms.tsv").write_text(f"code\tsymptom\n{symptoms}")
    (folder / "links.tsv").write_text("a\tb\ng0\tg1\ng2\tg9\ng8\tg9\n")
    return cohort


def full_study(cohorts, models, outcome, **validation):
    analysis = {
        "kind": "prediction",
        "cohort": "main",
        "outcome": OUTCOMES[outcome],
        "covariates": ["age", "sex"],
        "models": list(models),
        "validation": {"given": "split", "inner_folds": 3, **validation},
    }
    sections = {"networks": NETWORKS | BETWEEN_PATIENTS, "features": FEATURES, "models": models}
    return {"name": "full", "cohorts": cohorts, **sections, "analyses": {"main": analysis}}


def registered(annotation):
    """The `method` of every settings class that an annotation admits, nested ones too."""
    seen, waiting = set(), [annotation]
    for each in waiting:
        if isinstance(each, type) and issubclass(each, BaseModel) and each not in seen:
            seen.add(each)
            each.model_rebuild()
            waiting += [field.annotation for field in each.model_fields.values()]
        waiting += get_args(each)
    return {each for each in seen if "method" in each.model_fields}
