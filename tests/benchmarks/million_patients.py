"""Time and peak memory of planning, reading and featurising a large cohort of health records.

python tests/benchmarks/million_patients.py [--patients 1000000] [--suffix csv|parquet]

The records are simulated and written as one long table. Each stage is a process of its own.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import yaml
from cohortgraph.data.batches import open_batches
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.features.events.indicators import CodeIndicators
from cohortgraph.steps.__main__ import run
from cohortgraph.study.run.jobs import Plan
from cohortgraph.study.run.plan import plan_study

RESULTS = "results/large"


def study(suffix):
    layer = {
        "kind": "events",
        "format": "long",
        "path": f"events.{suffix}",
        "id": "id",
        "time": "date",
        "system": "sim",
        "index": {"date": "2020-01-01"},
        "horizon": {"days": 365},
        "follow_up": "none",
        "outcomes": {"disease": {"sim": ["Z1.01"]}},
    }
    analysis = {
        "kind": "prediction",
        "cohort": "main",
        "outcome": {"kind": "binary", "column": "disease", "positive": 1},
        "covariates": ["visits"],
        "models": ["ridge"],
        "validation": {"folds": 5, "repeats": 1},
    }
    return {
        "name": "large",
        "cohorts": {"main": {"layers": {"codes": layer}}},
        "features": {"codes": {"method": "codes", "layer": "codes"}},
        "models": {"ridge": {"method": "ridge", "features": ["codes"]}},
        "analyses": {"disease": analysis},
    }


def simulate(options):
    records = simulate_records(options.patients)
    events = pd.concat([records.history.frame(), records.later.frame()])
    dates = pa.array(events["time"].to_numpy("int32") + 18262, pa.date32())  # from 2020-01-01
    codes = events["code"].cat.rename_categories(lambda label: label.removeprefix("sim:"))
    table = pa.table({"id": events["id"], "date": dates, "code": codes})
    write = {"csv": pyarrow.csv.write_csv, "parquet": pyarrow.parquet.write_table}[options.suffix]
    write(table, f"events.{options.suffix}")
    print(f"{options.patients:,} patients, {len(table):,} events")


def plan(options):
    settings = study(options.suffix)
    Path("study.yaml").write_text(yaml.safe_dump(settings))
    plan_study(settings, Path("study.yaml").absolute()).save()


def job(rule):
    def run_it(options):
        (found,) = [each for name, each in Plan.load(RESULTS).jobs.items() if name.startswith(rule)]
        run(Path(found["arguments"]), list(map(Path, found["outputs"])))

    return run_it


def code_matrix(options):
    """The vocabulary of four fifths of the patients, and everyone's sparse indicators."""
    layer = open_batches(list(Path(RESULTS, ".work/read_history").iterdir()))
    everyone, source = Individuals.of_layer("codes", layer), CodeIndicators("codes", 2)
    source.learn(everyone[: len(everyone) * 4 // 5])
    assert source.histories(everyone).matrix().shape[0] == options.patients


RULES = ("read_history", "screen_cohort", "prepare_sample")
STAGES = {"simulate": simulate, "plan": plan, "plan_again": plan}
STAGES |= {rule: job(rule) for rule in RULES} | {"code_matrix": code_matrix}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=1_000_000)
    parser.add_argument("--suffix", choices=["csv", "parquet"], default="csv")
    parser.add_argument("--stage", choices=STAGES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.stage:
        STAGES[options.stage](options)
        return
    with tempfile.TemporaryDirectory() as folder:
        for stage in STAGES:
            command = [sys.executable, Path(__file__).absolute(), *sys.argv[1:], "--stage", stage]
            _, failed, used = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
            assert not failed, stage
            seconds, peak = used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6
            print(f"{stage:<16}{seconds:7.1f} CPU s{peak:7.2f} GB", flush=True)


if __name__ == "__main__":
    main()
