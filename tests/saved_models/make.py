"""Write format<N>.tar.xz: small saved models, three new people's files, and their scores.

Run it once for each new format version. An archive of a released format is never made again.
"""

import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import cohortgraph as cg
import pandas as pd
from cohortgraph.study.saved import FORMAT_VERSION
from examples import EVERY_MODEL, MODELS, OUTCOMES, full_cohort, full_study
from support import run_steps, save

FOR_EVERY_OUTCOME = ("functional", "mixed", "lasso", "svm", "random_forest", "boosting")
WITHOUT_OWN_CODE = {name: model for name, model in EVERY_MODEL.items() if "own" not in name}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        trained, kept = Path(scratch, "trained"), Path(scratch, "kept")
        cohorts = {"main": full_cohort(trained, 64)}
        new = full_cohort(kept, 3, seed=2)
        study, scores = save(kept, {"cohorts": {"new": new}}), []
        study.write_text(study.read_text().replace(f"{kept}/", ""))
        for outcome in OUTCOMES:
            some = {name: MODELS[name] for name in FOR_EVERY_OUTCOME}
            models = WITHOUT_OWN_CODE if outcome == "binary" else some
            run_steps(trained, full_study(cohorts, models, outcome))
            for name in models:
                folder = kept / "models" / f"{outcome}-{name}"
                shutil.copytree(trained / "results/full/analyses/main/models" / name, folder)
                description = folder / "model.json"
                description.write_text(description.read_text().replace(str(trained), ""))
                table = cg.predict(folder, study).table
                scores.append({"model": folder.name, **dict(enumerate(table.iloc[:, -1]))})
        pd.DataFrame(scores).to_csv(kept / "scores.csv", index=False)
        with tarfile.open(
            Path(__file__).with_name(f"format{FORMAT_VERSION}.tar.xz"), "w:xz"
        ) as tar:
            tar.add(kept, ".")


if __name__ == "__main__":
    main()
