"""Each neural model against the baselines, on simulated records whose signal lies in graphs.

python tests/benchmarks/neural_records.py [training patients] [seed] [row ...]
"""

import resource
import sys
import time

import numpy as np
from cohortgraph.data.events.stored import individuals_of
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.models.families import Binomial
from cohortgraph.models.task import Task
from cohortgraph.study.models.methods import Model
from pydantic import TypeAdapter
from sklearn.metrics import roc_auc_score

SCORED = 3000
CODES = {"method": "codes", "layer": "codes"}
LAYERS = ("gcn", "chebnet", "graphsage", "gat", "gin", "mpnn", "gae", "vgae")
MODELS = {
    "covariates": {"method": "linear", "features": []},
    "ridge": {"method": "ridge", "features": CODES},
    "ridge_with_ancestors": {"method": "ridge", "features": CODES | {"ancestors": True}},
    **{name: {"method": name, "bipartite": CODES} for name in LAYERS},
    "gcn_with_ontology": {"method": "gcn", "bipartite": CODES, "code_graph": "ontology"},
    "gcn_on_patients": {"method": "gcn", "projection": CODES},
    "gcn_without_edges": {"method": "gcn", "bipartite": CODES, "edges": False},
    **{
        name: {"method": name, "codes": CODES}
        for name in ("gram", "gndp", "hcnn", "vgnn", "dx2vec")
    },
    "gram_without_edges": {"method": "gram", "codes": CODES, "edges": False},
}

if __name__ == "__main__":
    count, seed = [*map(int, sys.argv[1:3]), *[1500, 7][len(sys.argv) - 1 :]]
    cohort = simulate_records(count + SCORED, seed)
    X = individuals_of(cohort.history, cohort.table[["age", "sex"]])
    y, new = cohort.table["disease"].to_numpy(), np.arange(len(X)) >= count
    print(f"{'true risk':22} {roc_auc_score(y[new], cohort.table['risk'][new]):.3f}")
    for name in sys.argv[3:] or MODELS:
        settings = TypeAdapter(Model).validate_python(MODELS[name])
        model, start = settings.build(Task(Binomial, ["age", "sex"])), time.process_time()
        model.fit(X[~new], y[~new])
        seconds, auc = time.process_time() - start, roc_auc_score(y[new], model.predict(X[new]))
        print(f"{name:22} {auc:.3f} {seconds:6.1f} s", flush=True)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
