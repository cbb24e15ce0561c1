"""A run that is killed, meets a full disk or fails, and is then resumed, equals a clean one."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from pathlib import Path

import pytest
from cohortgraph.errors import InputError
from cohortgraph.steps.__main__ import run
from cohortgraph.study.run.upkeep import Run
from support import (
    jobs_in,
    plan,
    results_in,
    run_steps,
    save,
    small_study,
    snakemake,
    snakemake_command,
    write_cohort,
)

RESULTS = "results/small"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    study = small_study(write_cohort(folder)) | {"batch_size": 32}
    del study["cohorts"]["main"]["layers"]["genes"]
    snakemake(folder, "--cores", "1", study=study)
    return study, results_in(folder / RESULTS)


def test_killed_at_several_points_and_resumed_on_two_cores(tmp_path, clean):
    study, expected = clean
    moments = [".work/scratch/*/0", "features/*/*.tsv", ".work/scratch/*/0/state", "*/*/pe*.tsv"]
    for moment in moments:
        command = snakemake_command(tmp_path, study=study)
        with subprocess.Popen(
            command, cwd=tmp_path, stderr=subprocess.DEVNULL, start_new_session=True
        ) as running:
            while not [*(tmp_path / RESULTS).glob(moment)]:
                assert running.poll() is None, moment
                time.sleep(0.002)
            os.killpg(running.pid, signal.SIGKILL)
        assert results_in(tmp_path / RESULTS).items() < expected.items()
    assert "read_layer" not in jobs_in(snakemake(tmp_path, study=study))
    assert results_in(tmp_path / RESULTS) == expected
    assert not [*tmp_path.glob(f"{RESULTS}/.work/scratch/*")]


@contextmanager
def small_disk(folder):
    """Yields a function that sets how many kilobytes it holds."""

    def mount(options):
        return subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder]).returncode

    if sys.platform != "linux" or os.geteuid() or mount("size=1k"):
        pytest.skip("only root on Linux can make a small disk")
    try:
        yield lambda size: mount(f"remount,size={size}k")
    finally:
        subprocess.run(["umount", folder], check=True)


def test_a_full_disk_is_named_and_spoils_nothing(tmp_path, clean):
    study, expected = clean
    (tmp_path / "results").mkdir()
    with small_disk(tmp_path / "results") as resize:
        for kilobytes in (16, 300, 800):
            resize(kilobytes)
            console = snakemake(tmp_path, study=study, succeeds=False)
            assert console.splitlines()[-1].startswith("The disk is full"), console
            assert results_in(tmp_path / RESULTS).items() < expected.items()
        resize(50_000)
        snakemake(tmp_path, study=study)
        assert results_in(tmp_path / RESULTS) == expected


def test_the_command_runs_from_any_folder_and_changes_no_input(tmp_path, clean):
    study, expected = clean
    folder = tmp_path / "my $HOME; 'studies' #1 {x} é"
    cohort = write_cohort(folder)
    del cohort["layers"]["genes"]
    file = save(folder, study | {"cohorts": {"main": cohort}, "seed": 9, "analyses": {}})
    file.write_text(file.read_text("utf-8"), "utf-16")
    inputs = results_in(folder)
    command = [sys.executable, "-m", "cohortgraph.cli", "run", file.name, "--config", "name=other"]
    said = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stderr
    first, *progress, last = filter(None, said.splitlines())
    assert first.startswith("Running ")
    assert all(line.startswith("Progress: ") for line in progress)
    assert last == f"The report: {folder}/results/other/report.html"
    curves = "features/main/curves.tsv"
    assert results_in(folder / "results/other")[curves] == expected[curves]
    shutil.rmtree(folder / "results")
    shutil.rmtree(folder / ".snakemake")
    assert results_in(folder) == inputs


def test_after_a_failure_no_old_result_stands_as_current(tmp_path, study):
    run_steps(tmp_path, study)
    before = results_in(tmp_path / RESULTS)
    study["seed"] = 2
    (cause := tmp_path / RESULTS / "logs/gather_curves/main/curves.cause").parent.mkdir(
        parents=True
    )
    cause.write_text("Of an earlier failure")
    with chdir(tmp_path):
        failing = Run(plan(tmp_path, study))
        failing.start()
        assert "Of an earlier failure" not in failing.causes()
        with pytest.raises(InputError, match="Another run"):
            Run(failing.plan).start()
    kept, aside = results_in(tmp_path / RESULTS), results_in(tmp_path / RESULTS / "outdated")
    assert {name.split("/")[0] for name in kept} == {"cohorts", "features"}
    assert kept | aside == before


def test_a_job_that_outlives_its_run_publishes_nothing(tmp_path, study, monkeypatch):
    run_steps(tmp_path, study)
    job = plan(tmp_path, study).jobs["gather_curves/main/curves"]
    study["features"]["curves"]["metrics"] = ["clustering"]

    def overtaken(table: Path, summary: Path, *, batches: list, metrics: list):
        table.touch(), summary.touch()
        Run(plan(tmp_path, study)).start()

    monkeypatch.setattr("cohortgraph.steps.features.gather_curves", overtaken)
    with chdir(tmp_path), pytest.raises(InputError, match="A later run"):
        run(Path(job["arguments"]), list(map(Path, job["outputs"])))
    assert not (tmp_path / job["outputs"][0]).exists()
