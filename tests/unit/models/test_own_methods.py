"""A user's own estimator, metric and model, as docs/extending.md shows them."""

import re
import shutil
from collections import Counter
from contextlib import nullcontext

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.cli import main
from cohortgraph.errors import InputError
from cohortgraph.study.study_file import read_study_file
from support import ROOT, plan, run_steps, save

PAGE = (ROOT / "docs/extending.md").read_text("utf-8")
CODE, SETTINGS = (re.search(rf"(?s)```{kind}\n(.*?)```", PAGE)[1] for kind in ("python", "yaml"))


@pytest.fixture
def own(tmp_path, study):
    (tmp_path / "my_methods.py").write_text(CODE)
    (tmp_path / "more.yaml").write_text(SETTINGS)
    more = read_study_file(tmp_path / "more.yaml")
    tune = more["models"]["components"]["tune"]
    tune["logisticregression__C"] = list(map(float, tune["logisticregression__C"]))
    for section in ("networks", "features", "models"):
        study[section] |= more[section]
    outcome = {"kind": "binary", "column": "diagnosis", "positive": "case"}
    study["analyses"]["severity"] |= {"outcome": outcome, "models": ["average", "components"]}
    return study


def test_the_example_runs_and_its_saved_model_needs_the_same_file(tmp_path, own, capsys):
    result = run_steps(tmp_path, own, report=True)
    exec(CODE, names := {})
    series = pd.read_csv(tmp_path / "series/sim00004.tsv", sep="\t").to_numpy()
    weights = np.triu(names["quadrant_correlation"](series, power=3), 1)
    curves = result("features/main/spectrum.tsv").query("id == 'sim00004' and metric == 'radius'")
    graph = cg.sparse_network(weights + weights.T, {"method": "density", "threshold": 0.3}) != 0
    assert curves["value"].iloc[-1] == pytest.approx(np.linalg.eigvalsh(1.0 * graph)[-1])
    choices = result("analyses/severity/details/choices.tsv").query("model == 'components'")
    assert set(choices["setting"]) == {"pca__n_components", "logisticregression__C"}
    assert "own quadrant_correlation" in (tmp_path / "results/small/report.html").read_text("utf-8")

    model, file = (
        tmp_path / "results/small/analyses/severity/models/components",
        save(tmp_path, own),
    )
    moved = shutil.move(tmp_path / "my_methods.py", tmp_path / "elsewhere.py")
    command = ["predict", str(model), str(file), "--output", str(tmp_path / "scores.tsv")]
    assert main(command) == 1
    assert "name it with --code" in capsys.readouterr().err
    assert main([*command, "--code", str(moved)]) == 0
    moved.write_text(CODE + "raise SystemExit")
    with pytest.raises(InputError, match="other contents"):
        cg.predict(model, file, code=[moved])


def test_an_edit_reruns_what_depends_on_it(tmp_path, own):
    before = {job["arguments"] for job in plan(tmp_path, own).jobs.values()}
    (tmp_path / "my_methods.py").write_text(CODE.replace("[-1]", "[-2]"))
    jobs = plan(tmp_path, own).jobs.items()
    new = Counter(name.split("/")[0] for name, job in jobs if job["arguments"] not in before)
    assert (new["measure_batch"], new["fit_model"], new["read_layer"]) == (1, 1, 0)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(signs.T) **", "(sings.T) **", "my_methods.py, line 12, .*NameError"),
        ("import numpy as np", "import neighbour", "line 2, .*ModuleNotFoundError"),
        ("(signs.T) **", "(series) **", "must return 12 by 12"),
        ("np.corrcoef(signs.T)", "np.triu(np.corrcoef(signs.T))", "`edges: directed`"),
        ("(graph)[-1]", "(graph)", "radius must be one finite number"),
        ("def spectral_radius", "def spectral_radious", "Did you mean 'spectral_radious'"),
        ("PCA(), LogisticRegression()", "PCA()", "binary outcome needs a classifier"),
        ("PCA(), Logistic", "Logistic", "Invalid parameter 'pca'"),
        ("return np.linalg.eigvalsh(graph)[-1]", "raise SystemExit", "line 17, .*SystemExit"),
    ],
)
def test_a_fault_in_it_is_explained(tmp_path, own, old, new, message):
    (tmp_path / "my_methods.py").write_text(CODE.replace(old, new))
    own["analyses"]["severity"]["models"] = ["components"]
    with pytest.raises(InputError, match=message):
        run_steps(tmp_path, own)


MODEL = """
import numpy as np
from sklearn.base import BaseEstimator

class Mine(BaseEstimator):
    def __init__(self, change={change}):
        self.change = change
    def fit(self, X, y):
        self.weights_ = np.linalg.lstsq(X, y)[0]
    def predict(self, X):
        return {prediction}
"""


@pytest.mark.parametrize(
    ("change", "prediction", "message"),
    [
        (None, "X @ self.weights_[:, None]", None),
        (None, "X @ self.wieghts_", "mine.py, line 11, .*AttributeError"),
        (None, "X[:, 0] * np.nan", "predicted NaN"),
        ("lambda x: x", "X[:, 0]", "a lambda .* as 'change'"),
    ],
)
def test_a_model_written_from_scratch(tmp_path, study, change, prediction, message):
    (tmp_path / "mine.py").write_text(MODEL.format(change=change, prediction=prediction))
    study["features"] = {"genes": {"method": "values", "layer": "genes"}}
    study["models"]["average"] = {"method": "own", "features": ["genes"], "code": "mine.py:Mine"}
    with pytest.raises(InputError, match=message) if message else nullcontext():
        scores = run_steps(tmp_path, study)("analyses/severity/performance.tsv")
        assert scores.query("model == 'average' and measure == 'r2'")["estimate"].item() > 0.1


def test_check_finds_slips_without_running_the_file(tmp_path, own):
    file = tmp_path / "my_methods.py"
    file.write_text(CODE.replace("def spectral_radius", "def radius") + "raise SystemExit")
    (problem,) = cg.check(save(tmp_path, own)).problems
    assert re.search("features.spectrum: .* has no 'spectral_radius'", problem)
    file.write_text(CODE.replace("(graph):", "(graph)"))
    assert "my_methods.py, line 15: expected ':'" in cg.check(save(tmp_path, own)).problems[0]
