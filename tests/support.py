"""Small cohorts on disk, and two ways to run a study on them."""

import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from cohortgraph.data.results import read_result
from cohortgraph.data.simulated.series import simulate_roster, simulate_series
from cohortgraph.steps.__main__ import run
from cohortgraph.study.run.plan import plan_study

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests" / "reference"


def real_data(name):
    """A real cohort's folder, or a skip."""
    if not (data := os.environ.get("COHORTGRAPH_DATA")):
        pytest.skip("COHORTGRAPH_DATA does not name the folder of real cohorts")
    return Path(data).absolute() / name


def write_cohort(folder, count=48, nodes=12, seed=1):
    """people.csv, series/{id}.tsv and genes.tsv of a simulated cohort. Returns its settings."""
    people = simulate_roster(count, 0.6, seed).sheets[0].table.cells
    (folder / "series").mkdir(parents=True, exist_ok=True)
    people.to_csv(folder / "people.csv", index=False)
    for person in people["id"]:
        series = simulate_series(person, nodes, 80, seed).round(5)
        series.to_csv(folder / "series" / f"{person}.tsv", sep="\t", index=False)
    noise = np.random.default_rng(seed).normal(size=(count, 10))
    genes = noise + np.outer(people["trait"].astype(float), np.linspace(0, 1.5, 10))
    names = [f"g{number}" for number in range(10)]
    pd.DataFrame(genes.round(4), people["id"], names).to_csv(folder / "genes.tsv", sep="\t")
    return {
        "individuals": {"path": str(folder / "people.csv"), "id": "id"},
        "layers": {
            "signal": {"kind": "timeseries", "path": str(folder / "series" / "{id}.tsv")},
            "genes": {"kind": "table", "path": str(folder / "genes.tsv"), "id": "id"},
        },
    }


def small_study(cohort, **analysis):
    return {
        "name": "small",
        "cohorts": {"main": cohort},
        "networks": {"pearson": {"method": "pearson", "layer": "signal"}},
        "features": {
            "curves": {
                "method": "graph",
                "network": "pearson",
                "sparsify": {"method": "density", "grid": [0.1, 0.2, 0.3, 0.4]},
                "metrics": ["clustering", "path_length"],
            }
        },
        "models": {"average": {"method": "linear", "features": ["curves"]}},
        "analyses": {
            "severity": {
                "kind": "prediction",
                "cohort": "main",
                "outcome": {"kind": "continuous", "column": "severity"},
                "covariates": ["age"],
                "models": ["average"],
                "validation": {"folds": 3, "repeats": 1},
                **analysis,
            }
        },
    }


def save(folder, study):
    path = folder / "study.yaml"
    path.write_text(yaml.safe_dump(study, sort_keys=False), encoding="utf-8")
    return path


def plan(folder, study):
    with chdir(folder):
        return plan_study(study, save(folder, study))


def run_steps(folder, study, report=False):
    """Run the planned jobs in this process, which is quick. Returns a reader of result tables."""
    planned = plan(folder, study)
    with chdir(folder):
        for name, job in planned.jobs.items():
            outputs = list(map(Path, job["outputs"]))
            wanted = report or not name.startswith(("draw_figures", "write_report"))
            if wanted and not (job["outputs"][0].startswith(planned.work) and outputs[0].exists()):
                run(Path(job["arguments"]), outputs)
    return lambda path: read_result(folder / planned.results / path)


def results_in(folder):
    """The content of every result of a study, by its path, but for what records paths or times."""
    return {
        str(name): re.sub(rb'(?s)<section id="time">.*?</section>', b"", path.read_bytes())
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and (name := path.relative_to(folder)).parts[0] not in (".work", "logs", "outdated")
        and path.name not in ("provenance.json", "timings.tsv", ".snakemake_timestamp")
    }


def snakemake_command(folder, *options, study=None, root=ROOT):
    given = ["--configfile", save(folder, study)] if study else []
    snakefile = ["--snakefile", root / "Snakefile"]
    return [sys.executable, "-m", "snakemake", *snakefile, "--cores", "2", *options, *given]


def snakemake(folder, *options, study=None, root=ROOT, succeeds=True):
    """Really run the workflow. Returns what it printed."""
    command = snakemake_command(folder, *options, study=study, root=root)
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-4000:]
    return done.stdout


def jobs_in(console):
    """How many jobs of each rule a run or a dry run printed."""
    rules = re.findall(r"^(?:local)?rule (\w+):$", console, re.MULTILINE)
    return {rule: rules.count(rule) for rule in rules if rule != "all"}


def abide_study():
    """The ABIDE recipe, reading the copy among the real cohorts instead of downloading."""
    study, data = (
        yaml.safe_load((ROOT / "config/studies/abide.yaml").read_bytes()),
        real_data("abide"),
    )
    cohort = study["cohorts"]["abide"]
    del cohort["download"]
    cohort["individuals"]["path"] = str(data / "Phenotypic_V1_0b_preprocessed1.csv")
    cohort["layers"]["bold"]["path"] = str(data / "series/{id}_rois_ho.1D.gz")
    return study
