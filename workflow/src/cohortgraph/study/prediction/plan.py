"""The jobs of one prediction analysis."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from cohortgraph.analyses.prediction.folds import require_splittable
from cohortgraph.analyses.sample import ExtraColumns
from cohortgraph.errors import InputError, about
from cohortgraph.networks.patients.affinity import require_neighbours
from cohortgraph.study.analyses import BASELINES, Prediction
from cohortgraph.study.base import settings_in
from cohortgraph.study.faults import at
from cohortgraph.study.features.embeddings import EmbeddingFeatures
from cohortgraph.study.features.graph import GraphFeatures
from cohortgraph.study.features.methods import Features
from cohortgraph.study.models.methods import ChoiceModel, Model
from cohortgraph.study.models.netdx import NetDxModel
from cohortgraph.study.networks.patients import PatientNetwork
from cohortgraph.study.run.jobs import Plan, shares
from cohortgraph.study.run.plan_analysis import SamplePlan, publish_figures, require_columns
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.run.resources import FITTING
from cohortgraph.study.study import Study

RESULTS = ("performance.tsv", "comparisons.tsv", "predictions.tsv", "details")


class PredictionPlan:
    def __init__(
        self,
        study: Study,
        name: str,
        analysis: Prediction,
        cohorts: Mapping[str, CohortPlan],
        plan: Plan,
    ) -> None:
        self.study, self.name, self.analysis, self.plan = study, name, analysis, plan
        self.cohorts, self.cohort = cohorts, cohorts[analysis.cohort]
        require_columns(name, analysis, self.cohort)
        self.extra = _extra_columns(analysis.models, analysis.feature_sets)
        splitting = analysis.validation.splitting()
        with at("analyses", name):
            self.own = own = self._select()
            if own.sample:
                require_splittable(own.sample, splitting.drawn_folds or 2)
                self._require_neighbours(own.sample.table.index, splitting.drawn_folds)
        how = {"splitting": splitting.plain(), "seed": study.seed}
        self.sample = plan.add(
            "prediction.prepare_sample",
            {"selection": own.arguments, **how},
            [how, own.identity(described=False)],
            own.inputs,
        )
        size = max((len(self.cohort.with_data[layer]) for layer in own.layers), default=0)
        self.size = size
        at_once = study.folds_per_job or max(5000 // max(size, 200), 1)
        self.parts = -(-splitting.expected_splits(size) // at_once)
        self.models = analysis.all_models(self.cohort.cohort)
        self.fits = {label: self._fit(label, model) for label, model in self.models.items()}
        self._save_models()
        self._summarise()

    def _select(self) -> SamplePlan:
        """A model's sites or groups bear on the shared sample only if someone lacks one."""
        question, roster = self.analysis.question(), self.cohort.roster
        plan = SamplePlan(self.analysis, self.cohort, question)
        plan.select()
        lacking = list(self.extra.labels)
        if plan.sample and roster and not self.cohort.downloads:
            included = roster.only(plan.sample.table.index)
            lacking = [name for name in lacking if included.text(name).hasnans]
        if lacking:
            plan.question = question.model_copy(update={"required": lacking})
            plan.select()
        return plan

    def _require_neighbours(self, ids: pd.Index, folds: int | None) -> None:
        """However the folds fall, one has no more patients to learn from than is counted here."""

        def trained(layers: Sequence[str]) -> int:
            count = len(set(ids).intersection(*(self.cohort.with_data[each] for each in layers)))
            return count - math.ceil(count / (folds or len(ids)))

        for network in settings_in(self.analysis.models, PatientNetwork):
            network.require_patients(trained(network.layers))
        for model in settings_in(self.analysis.models, NetDxModel):
            with about(f"The model {model.name!r}"):
                require_neighbours(max(model.neighbours, default=0), trained([]))
        for features in settings_in(self.analysis.models, EmbeddingFeatures):
            with about(f"The features {features.name!r}"):
                require_neighbours(features.neighbours, trained([]))

    def _select_external(self, cohort: CohortPlan) -> SamplePlan:
        changes = {
            "groups": None,
            "given": None,
            "required": self.extra.labels,
            "is_external": True,
        }
        plan = SamplePlan(
            self.analysis, cohort, self.analysis.question().model_copy(update=changes)
        )
        with at("analyses", self.name, "validation", "external"):
            _require_other_people(self.cohort, cohort, list(plan.layers))
            if self.own.sample and self.cohort.roster and not self.cohort.downloads:
                plan.select((self.own.sample.extended(self.cohort.roster, self.extra), self.extra))
        return plan

    def _sample_with(self, extra: ExtraColumns) -> str:
        if not any(vars(extra).values()):
            return self.sample
        content = self.cohort.content_of([*extra.columns, *extra.labels, *extra.training_only])
        arguments = {"sample": self.sample, "extra": vars(extra)}
        return self.plan.add(
            "prediction.extend_sample",
            arguments | {"table": self.cohort.source},
            [arguments, content],
            [self.sample, *self.cohort.downloads],
        )

    def _sample_for(self, model: Model) -> str:
        return self._sample_with(_extra_columns([model], model.feature_sets))

    def _summarise(self) -> None:
        analysis, validation = self.analysis, self.analysis.validation
        external = {name: self._select_external(self.cohorts[name]) for name in validation.external}
        arguments = {
            "cohort": analysis.cohort,
            "sample": self.sample,
            "models": {name: self._results(name, model) for name, model in self.models.items()},
            "curves": {f.name or f.method: self._profile(f) for f in analysis.curve_sets},
            "external": {name: self._predict_external(each) for name, each in external.items()},
            "site": analysis.site,
            "subgroups": validation.subgroups,
            "cutoff": analysis.cutoff,
            "seed": self.study.seed,
        }
        samples = {analysis.cohort: self.own, **external}
        tables = self.plan.publish(
            "summary.summarise_analysis",
            {"selections": {name: each.arguments for name, each in samples.items()}, **arguments},
            [
                arguments,
                list(self.models),
                [each.identity(described=True) for each in samples.values()],
            ],
            [
                *self.plan.results_in(arguments),
                *(path for s in samples.values() for path in s.inputs),
            ],
            [self.name],
            [f"analyses/{self.name}/{result}" for result in RESULTS],
        )
        publish_figures(self.plan, self.name, analysis.kind, analysis.outcome.columns[-1], tables)

    def _results(self, name: str, model: Model) -> dict[str, Any]:
        variants = model.variants if isinstance(model, ChoiceModel) else {}
        return {
            "fits": self.fits[name],
            "sets": {each.key: each.name or each.method for each in model.feature_sets},
            "members": list(variants) or [part.name for part in model.parts],
            "variants": {label: self._fit(each.name, each) for label, each in variants.items()},
            "permutations": [] if name == BASELINES[0] else self._permute(name, model),
        }

    def _save_models(self) -> None:
        layers = self.cohort.cohort.layers
        arguments = {
            "outcome": self.analysis.outcome.plain(),
            "layers": {
                name: {"kind": layers[name].holds, **layers[name].preparation()}
                for name in self.own.layers
            },
            "needs_every_layer": self.analysis.question().needs_every_layer,
            "shuffled": self.analysis.validation.shuffle_outcome,
            "models": {
                name: {
                    "settings": model.plain(),
                    "feature_names": [each.name or each.method for each in model.feature_sets],
                    "sample": self._sample_for(model),
                    "fit": self.fits[name][-1],
                }
                for name, model in self.models.items()
            },
        }
        inputs, outputs = self.plan.results_in(arguments), [f"analyses/{self.name}/models"]
        self.plan.publish("saving.save_models", arguments, arguments, inputs, [self.name], outputs)

    def _fit(self, name: str, model: Model) -> list[str]:
        """The last job also fits on everyone."""
        parts = [
            self._share(part, self._sample_for(model), model.feature_sets)
            for part in range(self.parts)
        ]
        indicators = [each for each in model.feature_sets if each.method == "codes"]
        cells = sum(self.cohort.patients_by_codes(each.layer_name) for each in indicators)
        # Sparse indicators are allowed a tenth of the room.
        copies = FITTING.copies / (10 if model.keeps_codes_sparse else 1)
        with self.plan.needing(model.memory(self.size) + 8 * copies * cells):
            return [self._add("fit_model", name, model=model.plain(), work=each) for each in parts]

    def _profile(self, features: GraphFeatures) -> dict[str, Any]:
        parts = (self._share(part, self.sample, [features]) for part in range(self.parts))
        return {
            "features": features.plain(),
            "batches": self.cohort.measured(features),
            "parts": [
                self._add("profile_thresholds", features.name, features=features.plain(), work=work)
                for work in parts
                if not features.has_local_values  # too many for one light penalty
            ],
        }

    def _permute(self, name: str, model: Model) -> list[str]:
        count = self.analysis.validation.permutations
        at_once = max(self.study.permutations_per_job // self.parts, 1)
        sample, roster, site = self.own.sample, self.cohort.roster, self.analysis.site
        sites = (
            roster.only(sample.table.index).text(site).to_csv()
            if sample and roster and site
            else ""
        )
        return [
            self._add(
                "permute_layers",
                name,
                identity=self.cohort.known_or(sites),
                table=self.cohort.source,
                model=model.plain(),
                work={"sample": self._sample_for(model), **_data(self.cohort, model.feature_sets)},
                site=site,
                numbers=list(numbers),
            )
            for numbers in shares(count, at_once)
        ]

    def _predict_external(self, external: SamplePlan) -> str:
        sets = [each for model in self.models.values() for each in model.feature_sets]
        arguments = {
            "cohort": external.cohort.name,
            "work": {"sample": self._sample_with(self.extra), **_data(external.cohort, sets)},
            "models": {
                name: (each.plain(), self.fits[name][-1]) for name, each in self.models.items()
            },
            "extra": vars(self.extra),
        }
        return self.plan.add(
            "prediction.predict_external",
            {"selection": external.arguments, **arguments},
            [arguments, external.identity(described=False)],
            [*self.plan.results_in(arguments), *external.inputs],
        )

    def _share(self, part: int, sample: str, uses: list[Features]) -> dict[str, Any]:
        """What a job needs to work through every `parts`-th split."""
        share, fitted = {"part": part, "parts": self.parts}, {}
        for each in (each for each in uses if each.is_stored_by_fold):
            own = self._sample_with(_extra_columns([], [each]))
            work = {"sample": own, **share, **_data(self.cohort, [each])}
            fitted[each.key] = self._add(
                "fit_features", each.name, features=each.plain(), work=work
            )
        return {"sample": sample, **share, **_data(self.cohort, uses), "fitted": fitted}

    def _add(self, rule: str, name: str, identity: Any = None, **arguments: Any) -> str:
        """The `name` is for messages and stays out of the key: identical chains are fitted once."""
        inputs = self.plan.results_in(arguments)
        key = [arguments | {"table": None}, identity]
        return self.plan.add(f"prediction.{rule}", arguments | {"name": name}, key, inputs)


def _extra_columns(models: Sequence[Model], sets: Sequence[Features]) -> ExtraColumns:
    return ExtraColumns(
        sorted({name for each in (*models, *sets) for name in each.columns}),
        sorted({name for model in models for name in model.labels}),
        sorted({name for model in models for name in model.harmonised_sites}),
        sorted({name for each in sets for name in each.training_columns}),
    )


def _data(cohort: CohortPlan, uses: list[Features]) -> dict[str, Any]:
    uses = [each for features in uses for each in [features, *features.inputs]]
    return {
        "layers": {f.layer_name: cohort.layers[f.layer_name] for f in uses},
        "stored": {f.key: cohort.measured(f) for f in uses if not f.fitted},
    }


def _require_other_people(own: CohortPlan, external: CohortPlan, layers: list[str]) -> None:
    for layer in layers:
        if external.cohort.layers[layer].preparation() != own.cohort.layers[layer].preparation():
            raise InputError(
                f"The layer {layer!r} is prepared otherwise in {external.name!r} than in "
                f"{own.name!r}. Give both the same transform and cleaning."
            )
        if not (own.roster and external.roster):
            continue
        seen, new = (each.fingerprints(layer) for each in (own, external))
        shared = sorted(new.keys() & seen.keys())
        same = [person for person in shared if new[person] == seen[person]]
        # The answers to a few items also agree by chance, as they then do within a cohort.
        if same and (len(set(seen.values())) == len(seen) or 2 * len(same) > len(shared)):
            raise InputError(
                f"{same[0]!r} is in both {own.name!r} and {external.name!r}, with the same "
                "data. Separate the cohorts with `where` in their tables of individuals."
            )
