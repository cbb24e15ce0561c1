"""A change renames the jobs that depend on it, and no others."""

import os
import shutil
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest
from cohortgraph.study.run.jobs import batches
from support import plan, small_study, write_cohort

PAGE = {"summarise_analysis": 1, "draw_figures": 1, "write_report": 1}
REFIT = {"fit_model": 1, "save_models": 1, **PAGE}
REFIT_ALL = REFIT | {"prepare_sample": 1, "fit_model": 3, "profile_thresholds": 1}


@pytest.fixture
def changed(tmp_path, study):
    """Counts the jobs, by rule, that are new since the study was first planned."""
    study["batch_size"] = 16
    before = {job["arguments"] for job in plan(tmp_path, study).jobs.values()}

    def new_jobs():
        jobs = plan(tmp_path, study).jobs.items()
        return Counter(name.split("/")[0] for name, job in jobs if job["arguments"] not in before)

    return new_jobs


def edit_table(folder, change):
    table = pd.read_csv(folder / "people.csv", dtype=str)
    change(table).to_csv(folder / "people.csv", index=False)


def test_touched_files_and_reordered_keys_change_nothing(tmp_path, study, changed):
    (tmp_path / "series" / "sim00001.tsv").touch()
    study["features"]["curves"] = dict(reversed(study["features"]["curves"].items()))
    assert changed() == {}


def test_a_model_setting_refits_that_model_alone(study, changed):
    study["models"]["average"]["thresholds"] = "best"
    assert changed() == REFIT


def test_the_seed_leaves_the_features(study, changed):
    study["seed"] = 5
    assert changed() == REFIT_ALL


def test_a_grid_leaves_the_reading_and_the_baselines(study, changed):
    study["features"]["curves"]["sparsify"]["grid"] = [0.1, 0.5]
    found = changed()
    assert found["fit_model"] == found["gather_curves"] == 1
    assert "read_layer" not in found


def test_unused_columns_row_order_and_moved_files_only_change_the_record(tmp_path, study, changed):
    edit_table(tmp_path, lambda table: table.assign(unrelated="0")[::-1])
    shutil.move(tmp_path / "series", tmp_path / "moved")
    study["cohorts"]["main"]["layers"]["signal"]["path"] = "moved/{id}.tsv"
    assert changed() == {"write_report": 1}


def test_a_covariate_value_refits_the_models_only(tmp_path, changed):
    edit_table(tmp_path, lambda table: table.assign(age=["33", *table["age"][1:]]))
    assert changed() == REFIT_ALL


def test_a_file_replaced_under_its_old_date_and_size_is_noticed(tmp_path, changed):
    path = tmp_path / "series" / "sim00007.tsv"
    before = path.stat()
    path.write_text(path.read_text().replace("77", "11"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    found = changed()
    assert (found["read_layer"], found["measure_batch"]) == (1, 2)  # curves, and baseline edges


def test_one_more_person_changes_one_or_two_batches():
    ids = [f"person{number}" for number in range(400)]
    for count in range(150, 400):
        before, after = batches(ids[:count], 32), batches(ids[: count + 1], 32)
        assert sum(batch not in before for batch in after) in (1, 2)
        assert max(map(len, after)) <= 32
        assert sorted(person for batch in after for person in batch) == sorted(ids[: count + 1])


def test_a_model_equal_to_a_baseline_is_fitted_once(tmp_path, study):
    study["features"]["edges"] = {"method": "edges", "network": "pearson"}
    study["models"]["average"] = {"method": "ridge", "features": ["edges"]}
    assert sum(name.startswith("fit_model") for name in plan(tmp_path, study).jobs) == 2


def test_jobs_fan_out_over_cohorts_and_grids(tmp_path):
    study = small_study(write_cohort(tmp_path / "a", 20)) | {"batch_size": 8, "analyses": {}}
    study["cohorts"]["other"] = write_cohort(tmp_path / "b", 5, seed=2)
    weights = {"sparsify": {"method": "weight", "grid": [0.2]}}
    study["features"]["weights"] = study["features"]["curves"] | weights
    rules = Counter(name.split("/")[0] for name in plan(tmp_path, study).jobs)
    count = len(batches([f"sim{number:05d}" for number in range(1, 21)], 8)) + 1
    assert (rules["measure_batch"], rules["gather_curves"]) == (2 * count, 4)


def test_settings_import_no_heavy_library():
    code = (
        "import sys, cohortgraph.study.study, cohortgraph.study.run.jobs\n"
        "print({'numpy', 'pandas', 'numba', 'sklearn', 'scipy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_model_that_reads_another_column_refits_no_other(study, changed):
    study["models"]["mixed"] = {"method": "mixed", "features": ["curves"], "groups": "site"}
    study["analyses"]["severity"]["models"].append("mixed")
    assert changed() == {"extend_sample": 1, **REFIT}
