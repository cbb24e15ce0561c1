"""Two cases that show how to declare one."""

import cohortgraph as cg
import numpy as np
from benchmarks import cohorts
from benchmarks.frame import Case, Inputs, Peer, SharedStudy, close

SERIES = Inputs(
    cohorts.series, {"nodes": 50, "time_points": 200}, {"nodes": 400, "time_points": 1200}
)


def example(folder, individuals, nodes):
    layers = {"bold": cohorts.write_series(folder, individuals, nodes, 100)}
    people = cohorts.write_people(folder, individuals)
    return {
        "cohorts": {"main": {"individuals": people, "layers": layers}},
        "features": {
            "base": {"method": "edges", "network": {"method": "fisher_z", "layer": "bold"}}
        },
        "models": {"base": {"method": "ridge", "features": ["base"]}},
        "analyses": {"score": cohorts.prediction(["base"])},
    }


STUDY = SharedStudy(example, {"individuals": 40, "nodes": 20}, {"individuals": 100, "nodes": 50})


def with_scipy(series):
    from scipy.stats import spearmanr

    return spearmanr(series).statistic


def off_diagonal(ours, theirs):
    upper = np.triu_indices(len(theirs), 1)
    close(1e-9)(ours[upper], theirs[upper])


CASES = [
    Case(
        "example.spearman",
        SERIES,
        cg.spearman,
        Peer("SciPy", with_scipy),
        off_diagonal,
        study=(
            STUDY,
            {
                "networks": {"ranks": {"method": "spearman", "layer": "bold"}},
                "features": {"ranks": {"method": "edges", "network": "ranks"}},
                "models": {"ranks": {"method": "ridge", "features": ["ranks"]}},
                "analyses": {"score": {"models": ["ranks"]}},
            },
        ),
    ),
    Case(
        "example.pearson",
        SERIES,
        cg.pearson,
        Peer("NumPy", lambda x: np.corrcoef(x.T)),
        off_diagonal,
    ),
]
