"""Give each model that was fitted on everyone its own folder and description."""

import json
import shutil
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cohortgraph import __version__
from cohortgraph.analyses.sample import Sample
from cohortgraph.steps.handover import kept
from cohortgraph.study.models.methods import Model
from cohortgraph.study.prediction.outcomes import OutcomeSettings
from cohortgraph.study.run.jobs import library_versions
from cohortgraph.study.saved import FORMAT_VERSION, SavedModel


class Fitted(BaseModel):
    settings: Model
    feature_names: list[str]
    sample: Path
    fit: Path


def save_models(
    folder: Path,
    *,
    outcome: OutcomeSettings,
    layers: dict[str, dict[str, Any]],
    needs_every_layer: bool,
    shuffled: bool,
    models: dict[str, Fitted],
) -> None:
    for name, fitted in models.items():
        drawn: Sample = kept(fitted.sample)[0]
        shutil.copytree(fitted.fit / "state", folder / name)
        model, state = fitted.settings, json.loads((folder / name / "state.json").read_bytes())
        covariates = list(drawn.covariates) * model.takes_covariates
        description = SavedModel(
            format_version=FORMAT_VERSION,
            name=name,
            versions={"cohortgraph": __version__, **library_versions()},
            contains_individual_data=state["contains_individual_data"],
            training_individuals=len(drawn.y),
            shuffled_outcome=shuffled,
            outcome=outcome,
            classes=drawn.outcome.classes,
            horizon=drawn.outcome.horizon,
            covariates=covariates,
            levels={
                column: levels
                if column in [*covariates, *model.columns, *model.harmonised_sites]
                else []
                for column, levels in drawn.levels.items()
                if column in [*covariates, *model.columns, *model.labels]
            },
            layers={name: layers[name] for each in model.feature_sets for name in each.layers_read},
            needs_every_layer=needs_every_layer,
            feature_names=fitted.feature_names,
            model=model,
        )
        (folder / name / "model.json").write_text(description.model_dump_json(indent=1), "utf-8")
