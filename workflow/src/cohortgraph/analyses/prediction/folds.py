"""The outer splits of a sample, refused beforehand if one cannot be fitted or most not scored."""

import numpy as np

from cohortgraph.analyses.sample import Sample
from cohortgraph.data.reading.text import is_among
from cohortgraph.errors import InputError
from cohortgraph.validation import splits
from cohortgraph.validation.splits import Split

FEWEST_IN_CLASS = 4  # so that every inner training set still has some


def require_splittable(sample: Sample, folds: int) -> None:
    """What can be told before the folds are drawn."""
    units = len(sample.y) if sample.groups is None else sample.groups.nunique()
    if units < folds:
        kind = "individuals" if sample.groups is None else f"groups in {sample.groups.name!r}"
        raise InputError(f"There are {units} {kind} for {folds} folds. Use fewer folds.")
    sample.outcome.require_scorable(sample.y)
    for name, count in sample.outcome.counts(sample.y).items():
        if count < (needed := max(folds, FEWEST_IN_CLASS)):
            raise InputError(
                f"Only {count} individuals are in the class {name!r}, and the folds need "
                f"{needed}. Use fewer folds, or merge or leave out the class."
            )


def k_fold(sample: Sample, folds: int, repeats: int, seed: int) -> list[Split]:
    strata = sample.outcome.family.strata(sample.y)
    return splits.k_fold(len(sample.y), strata, sample.group_labels, folds, repeats, seed)


def leave_one_out(sample: Sample, seed: int) -> list[Split]:
    comparable = sample.outcome.comparable_sets(sample.y, np.random.default_rng(seed))
    return splits.leave_one_out(len(sample.y), comparable)


def leave_one_group_out(sample: Sample, seed: int) -> list[Split]:
    return splits.by_label(np.asarray(sample.group_labels))


def given(sample: Sample, column: str) -> list[Split]:
    """A fold for each label; or, if they are `train` and `test`, that one split."""
    labels = sample.table[column]
    if labels.nunique() < 2:
        raise InputError(f"The column {column!r} needs at least two folds, or train and test.")
    if sample.groups is not None:
        spread = labels.groupby(sample.groups).nunique()
        for group in spread.index[spread > 1][:1]:
            raise InputError(
                f"The group {group!r} of {sample.groups.name!r} lies in several folds of "
                f"{column!r}. Mend the folds, or remove `groups`."
            )
    is_test, is_training = is_among(labels, ["test"]), is_among(labels, ["train", "training"])
    if (is_test | is_training).any():
        for other in labels[~(is_test | is_training)][:1]:
            raise InputError(
                f"The column {column!r} has {other!r} beside train and test. Tuning has its own "
                "inner folds, so recode it to one of the two with `derive`."
            )
        if is_test.sum() < FEWEST_IN_CLASS:
            raise InputError(f"The column {column!r} leaves only {is_test.sum()} to test on.")
        return [Split(1, 1, len(labels), np.flatnonzero(is_test))]
    return splits.by_label(labels.to_numpy())


def require_scorable(sample: Sample, inner_folds: int, seed: int) -> None:
    outcome, groups = sample.outcome, sample.group_labels
    for split in sample.splits:
        train = sample.y[split.train]
        inherited = None if groups is None else groups[split.train]
        strata = outcome.family.strata(train)
        inner = splits.inner_splits(len(train), strata, inherited, inner_folds, seed)
        _require_classes(sample, split, "its training set", train)
        for each in inner:
            _require_classes(sample, split, "one of its inner training sets", train[each.train])
    name, unranked = next(iter(outcome.measures())), _unranked(sample)
    if 2 * len(unranked) > len(sample.splits):
        raise _cannot(
            unranked[0],
            f"its test set has no pair that the {name} could compare, as in {len(unranked)} of "
            f"the {len(sample.splits)} folds",
        )


def unranked_notes(sample: Sample) -> list[str]:
    if not (unranked := _unranked(sample)):
        return []
    return [
        f"In {len(unranked)} of the {len(sample.splits)} test folds, a class is absent or no pair "
        f"can be compared. The {next(iter(sample.outcome.measures()))} is the mean of the others; "
        "the Brier score and calibration use all."
    ]


def _unranked(sample: Sample) -> list[Split]:
    """The folds in which the main measure is undefined, whatever a model predicts."""
    measure, y = next(iter(sample.outcome.measures().values())), sample.y
    if not measure.within_folds or sample.splits[-1].for_ranking:
        return []
    with np.errstate(invalid="ignore"):
        return [
            split
            for split in sample.splits
            if np.isnan(measure.function(test := y[split.test], 0 * test, np.ones((len(test), 1))))
        ]


def require_sites_in_training(sample: Sample, column: str) -> None:
    sites = sample.table[column]
    for split in sample.splits:
        counts = sites.iloc[split.train].value_counts().reindex(sites.unique(), fill_value=0)
        if counts.min() < 2:
            raise InputError(
                f"ComBat needs 2 training individuals a site, but fold {split.fold} has "
                f"{counts.min()} of {column} {counts.idxmin()!r}. Merge small sites with "
                "`derive`, or leave them out with `where`."
            )


def _require_classes(sample: Sample, split: Split, part: str, y: np.ndarray) -> None:
    for label, count in sample.outcome.counts(y).items():
        if not count:
            raise _cannot(split, f"{part} has nobody in the class {label!r}")


def _cannot(split: Split, cause: str) -> InputError:
    return InputError(
        f"Fold {split.fold} of repeat {split.repeat} cannot be scored: {cause}. Use fewer folds, "
        "or merge small groups or classes with `derive`."
    )
