"""The whole study file."""

from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import (
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from cohortgraph.errors import InputError, listing, suggestion
from cohortgraph.study.analyses import BASELINES, Analysis, Prediction
from cohortgraph.study.base import Name, Settings, Several, fault
from cohortgraph.study.cohorts.cohort import Cohort
from cohortgraph.study.faults import StudyError, study_error
from cohortgraph.study.features.methods import Features, NamedFeatures
from cohortgraph.study.models.methods import Model
from cohortgraph.study.networks.checks import check_networks
from cohortgraph.study.networks.interactomes import Shared
from cohortgraph.study.networks.methods import Individual
from cohortgraph.study.networks.patients import BetweenPatients
from cohortgraph.study.networks.pictures import Pictures
from cohortgraph.study.study_file import read_study_file
from cohortgraph.study.variants import as_typed, expand_variants

Network = Annotated[Individual | Shared | BetweenPatients, Field(discriminator="method")]
NAMED_SECTIONS = ("networks", "features", "models")


class Study(Settings):
    """The top level of a study file."""

    name: Name = Field(description="Results go to `results/<name>/`.")
    seed: int = Field(1, ge=0, description="Decides the folds and the resamples.")
    cohorts: dict[Name, Cohort] = Field({}, description="Groups of individuals.")
    networks: dict[Name, Network] = Field({}, description="Networks, each from a layer.")
    features: dict[Name, Features] = Field(
        {}, description="Feature sets. Those that learn nothing are written for every cohort."
    )
    models: dict[Name, Model] = Field({}, description="Models, each on some feature sets.")
    analyses: dict[Name, Analysis] = Field({}, description="Questions, each about a cohort.")
    write_fitted: Several[NamedFeatures] = Field(
        [],
        description="Fitted feature sets to write too: fitted on everyone, for description only.",
    )
    pictures: dict[Name, Pictures] = Field({}, description="Networks to draw and to export.")
    batch_size: int | None = Field(
        None,
        ge=1,
        description="The most individuals in one reading or feature job. By default 4,096 where "
        "each has one row of a table, and else 256.",
    )
    folds_per_job: int | None = Field(
        None,
        ge=1,
        description="The most outer folds in one model job. By default 25 for up to 200 "
        "individuals, and fewer for more, down to one from 2,500.",
    )
    permutations_per_job: int = Field(20, ge=1, description="The most permutations in one job.")

    @field_validator("cohorts")
    @classmethod
    def _remember_layers(cls, cohorts: dict[str, Cohort], info: ValidationInfo) -> Any:
        if cohorts and info.context is not None:
            info.context["layers"] = {
                name: layer for each in cohorts.values() for name, layer in each.layers.items()
            }
        return cohorts

    @field_validator(*NAMED_SECTIONS, mode="wrap")
    @classmethod
    def _remember_names(
        cls, entries: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        if not isinstance(entries, dict) or info.context is None:
            return validate(entries or {})
        known = info.context.setdefault(info.field_name, {})
        for given in entries.items():  # one by one, since an entry may name one above it
            for name, entry in validate(dict([given])).items():
                entry._name, known[name] = name, entry
        return known

    @model_validator(mode="after")
    def _refers_to_what_exists(self) -> Self:
        if not (self.cohorts or self.analyses):
            raise fault("The setting 'cohorts' is needed here. Add it.")
        layers = {layer for cohort in self.cohorts.values() for layer in cohort.layers}
        users = {
            ("networks", name): each.layer_name for name, each in self.individual_networks.items()
        }
        users |= {("features", name): each.layer_name for name, each in self.features.items()}
        for place, layer in users.items():
            if layer not in layers:
                hint = suggestion(layer, layers)
                raise fault(f"No cohort has a layer {layer!r}. {hint}", *place, "layer")
        sets = {("features", name): each for name, each in self.features.items()}
        for name, network in self.networks.items():
            if isinstance(network, BetweenPatients) and network.features:
                sets["networks", name] = network.features
        for place, features in sets.items():
            for cohort in self.cohorts.values():
                found = cohort.layers.get(features.layer_name)
                if found and found.holds not in features.layer_kinds:
                    raise fault(_wrong_kind(features, found.holds), *place)
        for name in self.models.keys() & BASELINES:
            raise fault("Every analysis adds a model of this name. Rename yours.", "models", name)
        for name, analysis in self.analyses.items():
            for cohort_name, setting in analysis.cohorts.items():
                if cohort_name not in self.cohorts:
                    hint = suggestion(cohort_name, self.cohorts)
                    text = f"There is no {cohort_name!r} under `cohorts`. {hint}"
                    raise fault(text, "analyses", name, *setting)
                for layer in set(analysis.layers) - set(self.cohorts[cohort_name].layers):
                    text = f"The analysis needs the layer {layer!r}, which {cohort_name!r} lacks."
                    hint = suggestion(layer, self.cohorts[cohort_name].layers)
                    raise fault(f"{text} {hint}", "analyses", name, *setting)
        check_networks(self)
        return self

    @model_validator(mode="after")
    def _names_different_files(self) -> Self:
        for section, entries in self:
            files = {f"{each.name}.descriptive".casefold(): each.name for each in self.write_fitted}
            for name in entries if isinstance(entries, dict) else ():
                if (other := files.setdefault(name.casefold(), name)) != name:
                    text = f"Its results would take the place of those of {other!r}. Rename one."
                    raise fault(text, section, name)
        return self

    @property
    def individual_networks(self) -> dict[str, Individual]:
        return {name: each for name, each in self.networks.items() if isinstance(each, Individual)}

    @property
    def predictions(self) -> list[Prediction]:
        return [each for each in self.analyses.values() if isinstance(each, Prediction)]

    def by_name(self) -> dict[str, Any]:
        """A study file that means the same, with every default filled in."""
        return self.model_dump(mode="json", context="by name")


def _wrong_kind(features: Features, found: str) -> str:
    remedy = {
        "table": "A table gives one network for the cohort; `lioness` gives each individual one.",
        "connectome": "Take it with `{method: given}`.",
        "directed connectome": "Take it with `{method: given, edges: directed}`.",
    }.get(found, "Name another layer.")
    return (
        f"These features need a layer of the kind {' or '.join(features.layer_kinds)}, but "
        f"{features.layer_name!r} is a {found}. {remedy}"
    )


def _learn_feature_sets(given: dict[str, Any], context: dict[str, Any]) -> None:
    """A network between patients may name a feature set, although those stand below it."""
    if not isinstance(networks := given.get("networks"), dict):
        return
    others = {
        name: each
        for name, each in networks.items()
        if not (isinstance(each, dict) and "features" in each)
    }
    if len(others) < len(networks):
        first = {key: given[key] for key in ("name", "cohorts", "features") if key in given}
        if isinstance(sets := first.get("features"), dict):  # an embedding names such networks
            first["features"] = {
                name: each
                for name, each in sets.items()
                if not (isinstance(each, dict) and "networks" in each)
            }
        Study.model_validate(first | {"networks": others}, context=context)


def _homes() -> dict[str, str]:
    def methods(annotation: Any) -> list[str]:
        if field := getattr(annotation, "model_fields", {}).get("method"):
            return list(get_args(field.annotation))
        return [method for each in get_args(annotation) for method in methods(each)]

    unions = zip(NAMED_SECTIONS, (Network, Features, Model), strict=True)
    return {method: section for section, union in unions for method in methods(union)}


def load_study(given: Any, folder: Path) -> Study:
    """Check the settings. Paths in them are taken from `folder`."""
    given = expand_variants(given)
    context = {"folder": folder}
    try:
        _learn_feature_sets(given, context)
        return Study.model_validate(given, context=context)
    except ValidationError as error:
        sections = [*NAMED_SECTIONS, "analyses", "write_fitted", "pictures"]
        found = study_error(error, given, sections, _homes())
        found.faults = [(as_typed(place), text) for place, text in found.faults]
        found.meant = {as_typed(place): key for place, key in found.meant.items()}
        raise found from None


def read_cohort(file: Path, name: str | None) -> Cohort:
    """One cohort of a study file. The file's other sections are not read, and may be absent."""
    cohorts = read_study_file(file).get("cohorts", {})
    try:
        found = load_study({"name": "new", "cohorts": cohorts}, file.absolute().parent).cohorts
    except StudyError as error:
        error.file = file
        raise
    if name is None and len(found) > 1:
        raise InputError(f"{file} has the cohorts {listing(found)}. Name one with --cohort.")
    if name is not None and name not in found:
        raise InputError(f"{file} has no cohort {name!r}. {suggestion(name, found)}")
    return found[name or next(iter(found))]
