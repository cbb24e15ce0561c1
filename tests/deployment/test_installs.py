"""The main job from each kind of install. They fetch packages, so plain `pytest` skips them."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, results_in, save

OWN_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, env=OWN_ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout + done.stderr


def install(folder, *what):
    """With the locked libraries, so that the results are comparable."""
    locked = call("uv", "export", "--frozen", "--no-emit-project", "--no-hashes", "-q", cwd=ROOT)
    (folder / "locked.txt").write_text(locked)
    call("uv", "venv", "--seed", "--python", sys.executable, folder / "an env")
    pip = ["uv", "pip", "install", "--python", folder / "an env", "--compile-bytecode"]
    call(*pip, "--constraint", folder / "locked.txt", *what)
    return folder / "an env"


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call("uv", "build", "--out-dir", folder, cwd=ROOT)  # the wheel is built from the sdist
    return install(folder, *folder.glob("*.whl"))


def run_study(command, folder, two_cohorts, *options):
    study, expected = two_cohorts
    console = call(*command, "run", save(folder, study), *options, cwd=folder)
    found = results_in(folder / "results/small")
    assert found.keys() == expected.keys()
    return console, found


def test_a_read_only_install_of_the_wheel(tmp_path, from_wheel, two_cohorts):
    if sys.platform != "linux" or os.geteuid():
        call("chmod", "-R", "a-w", from_wheel)
        guard = []
    else:  # permissions do not stop root
        script = 'mount --bind -o ro "$0" "$0" && exec "$@"'
        guard = ["unshare", "--mount", "sh", "-c", script, from_wheel]
    _, found = run_study([*guard, from_wheel / "bin/cohortgraph"], tmp_path, two_cohorts)
    call("chmod", "-R", "u+w", from_wheel)
    # The page and model.json list the libraries, of which this install lacks the extras.
    assert all(found[name] == two_cohorts[1][name] for name in found if name.endswith(".tsv"))
    assert not [*from_wheel.rglob("cohortgraph/**/*.nbi")]


def test_pip_install_of_a_git_url(tmp_path, from_wheel, two_cohorts):
    pip = [from_wheel / "bin/python", "-m", "pip", "install", "--force-reinstall", "--no-deps"]
    call(*pip, f"git+{ROOT.as_uri()}@{call('git', 'rev-parse', 'HEAD', cwd=ROOT).strip()}")
    call(from_wheel / "bin/cohortgraph", "init", cwd=tmp_path)
    call(from_wheel / "bin/cohortgraph", "init", "bfi.yaml", "--recipe", "bfi", cwd=tmp_path)
    assert "method: lioness" in call(from_wheel / "bin/cohortgraph", "manual", "lioness")
    call(from_wheel / "bin/cohortgraph", "run", "study.yaml", cwd=tmp_path)
    assert "beat" in (tmp_path / "results/first/report.html").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("conda"), reason="it needs conda")
def test_rules_in_their_conda_environment(tmp_path, from_wheel, two_cohorts):
    command = [from_wheel / "bin/cohortgraph"]
    console, found = run_study(command, tmp_path, two_cohorts, "--sdm", "conda")
    assert "Activating conda environment" in console
    assert found["features/main/curves.tsv"] == two_cohorts[1]["features/main/curves.tsv"]
