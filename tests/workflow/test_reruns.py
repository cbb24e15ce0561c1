"""What Snakemake really does after a change or a failure."""

import shutil

import pandas as pd
import pytest
from support import ROOT, jobs_in, run_steps, small_study, snakemake, write_cohort

CURVES = "results/small/features/main/curves.tsv"


@pytest.fixture
def features_only(study):
    del study["models"], study["analyses"], study["cohorts"]["main"]["layers"]["genes"]
    return study | {"batch_size": 32}


def test_changes_rerun_what_depends_on_them(tmp_path, study):
    del study["cohorts"]["main"]["layers"]["genes"]
    snakemake(tmp_path, study=study)
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["small"]
    assert not (tmp_path / "results/small/cohorts/simulated").exists()  # nothing from the demo
    table = tmp_path / "results/small/analyses/severity/performance.tsv"
    first, features_written = table.read_text(), (tmp_path / CURVES).stat().st_mtime_ns

    study["models"]["average"]["thresholds"] = "best"
    expected = {
        "fit_model": 1,
        "save_models": 1,
        "summarise_analysis": 1,
        "draw_figures": 1,
        "write_report": 1,
    }
    assert jobs_in(snakemake(tmp_path, "--dry-run", study=study)) == expected
    study["models"]["average"]["thresholds"] = "average"
    assert jobs_in(snakemake(tmp_path, study=study)) == {}  # the dry run spoilt nothing

    # Snakemake's own records are not needed to notice a change, or its undoing.
    for thresholds in ("best", "average"):
        shutil.rmtree(tmp_path / ".snakemake")
        study["models"]["average"]["thresholds"] = thresholds
        assert jobs_in(snakemake(tmp_path, study=study)) == expected
        assert (table.read_text() == first) == (thresholds == "average")
    assert (tmp_path / CURVES).stat().st_mtime_ns == features_written

    study["analyses"] = {}
    snakemake(tmp_path, study=study)
    assert not table.exists()
    assert (tmp_path / "results/small/outdated/analyses/severity" / table.name).read_text() == first
    assert not list(tmp_path.glob("results/small/.work/fit_model/*"))
    assert not (tmp_path / "results/small/logs/fit_model").exists()


def test_new_people_and_new_code(tmp_path, features_only):
    root = tmp_path / "clone"
    for folder in ("workflow", "envs"):
        shutil.copytree(ROOT / folder, root / folder)
    shutil.copy(ROOT / "Snakefile", root)
    run = {"study": features_only, "root": root}
    assert jobs_in(snakemake(tmp_path, **run))["measure_batch"] == 2

    write_cohort(tmp_path, count=49)
    assert jobs_in(snakemake(tmp_path, **run))["measure_batch"] == 1
    run_steps(tmp_path / "series", features_only | {"batch_size": 100})
    assert (tmp_path / CURVES).read_text() == (tmp_path / "series" / CURVES).read_text()

    for file, reruns in (("report/page.py", 0), ("graph/kernels.py", 2)):
        with (root / "workflow/src/cohortgraph" / file).open("a") as source:
            source.write("# edited\n")
        jobs = jobs_in(snakemake(tmp_path, "--dry-run", **run))
        assert (jobs["write_report"], jobs.get("measure_batch", 0)) == (1, reruns)


def test_a_failed_jobs_cause_comes_last_and_leaves_nothing(tmp_path, features_only):
    path = tmp_path / "series" / "sim00003.tsv"
    series = pd.read_csv(path, sep="\t", dtype=str)
    series.loc[4, "r7"] = "oops"
    series.to_csv(path, sep="\t", index=False)
    console = snakemake(tmp_path, study=features_only, succeeds=False)
    assert "sim00003.tsv, line 6, column 'r7': 'oops' is not a number" in console.splitlines()[-1]
    assert "Traceback" not in console
    assert len(list(tmp_path.glob("results/small/.work/read_layer/*"))) <= 1
    assert not list(tmp_path.glob("results/small/.work/scratch/*"))


def test_a_wrong_key_stops_before_any_job(tmp_path):
    study = small_study({"simulate": {}})
    study["cohort"] = study.pop("cohorts")
    console = snakemake(tmp_path, study=study, succeeds=False)
    assert "There is no setting 'cohort'. Did you mean 'cohorts'?" in console.splitlines()[-1]
    assert "Traceback" not in console
    assert not (tmp_path / "results").exists()


def test_after_the_work_is_deleted_no_result_is_lost(tmp_path):
    """Snakemake would take the other cohort's tables as done, while the run sets them aside."""
    people = {"path": "people.csv", "id": "id"}
    study = {"name": "small", "cohorts": {name: {"individuals": people} for name in "ab"}}
    (tmp_path / "people.csv").write_text("id,age\nx,30\ny,40\n")
    snakemake(tmp_path, study=study)
    shutil.rmtree(tmp_path / "results/small/.work")
    study["cohorts"]["a"] = {"individuals": people | {"where": {"id": "x"}}}
    snakemake(tmp_path, study=study)
    assert (tmp_path / "results/small/cohorts/b/individuals.tsv").exists()
