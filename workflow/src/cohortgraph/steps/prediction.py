"""Draw the sample and its splits, and fit features and models on each training fold."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from cohortgraph.analyses.prediction import folds, permutation
from cohortgraph.analyses.prediction.fitting import Fits, predict_at_each_threshold
from cohortgraph.analyses.prediction.scoring import Scorer
from cohortgraph.analyses.sample import ExtraColumns, Sample
from cohortgraph.data.batches import Screened, open_batches, write_batch
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.timing import counted
from cohortgraph.errors import about
from cohortgraph.models import state
from cohortgraph.models.task import Task
from cohortgraph.steps.cohorts import PlannedTable, layer_checks
from cohortgraph.steps.handover import Data, Selection, keep, kept
from cohortgraph.study.features.methods import Features
from cohortgraph.study.models.methods import Model
from cohortgraph.study.models.regressions import RidgeModel
from cohortgraph.study.prediction.validation import Splitting
from cohortgraph.validation.splits import Split


class Work(Data):
    """One job's share of an analysis: every `parts`-th split, and the data that it needs."""

    sample: Path
    part: int = 0
    parts: int = 1
    fitted: dict[str, Path] = {}

    @cached_property
    def _prepared(self) -> tuple[Sample, Task]:
        return kept(self.sample)

    @property
    def drawn(self) -> Sample:
        return self._prepared[0]

    @property
    def task(self) -> Task:
        return self._prepared[1]

    def individuals(self, sample: Sample) -> Individuals:
        return sample.individuals(*self.opened())

    def splits(self) -> Iterator[tuple[int, Split, Individuals]]:
        """With each split, the features that were fitted on its training fold."""
        X = self.individuals(self.drawn)
        for place in counted(range(self.part, len(self.drawn.splits), self.parts)):
            fitted = {key: open_batches([path / str(place)]) for key, path in self.fitted.items()}
            yield place, self.drawn.splits[place], replace(X, stored={**X.stored, **fitted})


def prepare_sample(output: Path, *, selection: Selection, splitting: Splitting, seed: int) -> None:
    with about(f"The analysis of {selection.question.outcome.label()}"):
        sample, _ = selection.select()
        if splitting.shuffle_outcome:
            sample.shuffle_outcome(seed)
        folds.require_splittable(sample, splitting.drawn_folds or 2)
        sample.splits = splitting.splits(sample, seed)
        folds.require_scorable(sample, splitting.inner_folds, seed)
    outcome = sample.outcome
    task = Task(outcome.family, sample.covariates, splitting.inner_folds, seed, outcome.horizon)
    keep(output, (sample, task))


def extend_sample(output: Path, *, sample: Path, table: PlannedTable, extra: ExtraColumns) -> None:
    drawn, task = kept(sample)
    drawn = drawn.extended(table.roster(), extra)
    for column in extra.harmonised:
        folds.require_sites_in_training(drawn, column)
    keep(output, (drawn, task))


def fit_features(output: Path, *, features: Features, work: Work, name: str) -> None:
    output.mkdir()
    with about(f"The features {name!r}"):
        for place, split, X in work.splits():
            block, layer = features.build(), features.layer_name
            source, train = block.source, block.measurable(X[split.train])
            test = block.measurable(X[split.test]).unseen()
            source.learn(train)
            values = itertools.chain(source.rows(train, trained=True), source.rows(test))
            rows = zip(train.ids + test.ids, map(Screened, values), strict=True)
            write_batch(output / str(place), source.labels(X.variables(layer)), rows)


def fit_model(output: Path, *, model: Model, work: Work, name: str) -> None:
    (output / "state").mkdir(parents=True)
    built, fits, sample = model.build(work.task), Fits(), work.drawn
    with about(f"The model {name!r} for {sample.outcome.column}"):
        for place, split, X in work.splits():
            fits.add_split(built, X, sample.y, place, split)
        if work.part == work.parts - 1:
            scorer = Scorer(model.build(work.task), model.columns)
            fits.tables = scorer.fit(work.individuals(sample), sample.y)
            state.write_state(scorer, output / "state")
    keep(output / "fits", fits)


def profile_thresholds(output: Path, *, features: Features, work: Work, name: str) -> None:
    settings = RidgeModel(method="ridge", features=[features], thresholds="best", penalty=[1])
    chain = settings.build_on(work.task, {features.key: features.build()})
    grid = np.array(features.grid)
    with about(f"The regression at each threshold of {name!r}"):
        predictions = {
            place: predict_at_each_threshold(chain, X, work.drawn.y, split, grid)
            for place, split, X in work.splits()
        }
    keep(output, Fits(predictions))


def permute_layers(
    output: Path,
    *,
    model: Model,
    work: Work,
    name: str,
    table: PlannedTable,
    site: str | None,
    numbers: list[int],
) -> None:
    sample, built = work.drawn, model.build(work.task)
    sites = table.roster().only(sample.table.index).categories(site) if site else None
    X, seed = work.individuals(sample), work.task.seed
    with about(f"A permutation for the model {name!r}"):
        donors = (permutation.donors(sample, sites, seed, number) for number in counted(numbers))
        keep(output, [permutation.permuted_score(built, sample, X, donor) for donor in donors])


def predict_external(
    output: Path,
    *,
    cohort: str,
    selection: Selection,
    work: Work,
    models: dict[str, tuple[Model, Path]],
    extra: ExtraColumns,
) -> None:
    """From the models as they are saved, so that what is validated is what users get."""
    with about(f"The external cohort {cohort!r}"):
        roster, checks = selection.table.roster(), layer_checks(selection.layers)
        sample, _ = selection.question.build().select_external(roster, checks, work.drawn, extra)
        X, by_fit = work.individuals(sample), {}
        for fit, model in {fit: model for model, fit in models.values()}.items():
            scorer = Scorer(model.build(work.task), model.columns)
            state.read_state(scorer, fit / "state")
            by_fit[fit] = [scorer.model.predict(X)]
    keep(output, (sample, {name: by_fit[fit] for name, (_, fit) in models.items()}))
