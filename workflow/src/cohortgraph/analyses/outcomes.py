"""Each kind of outcome: how it is read, coded, modelled, judged and written down."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.batches import node_order
from cohortgraph.data.conditions import matching
from cohortgraph.data.reading.text import canonical, is_among
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError, listing
from cohortgraph.models import families
from cohortgraph.validation import calibration, classification, measures, survival
from cohortgraph.validation.classification import of_confusion
from cohortgraph.validation.measures import Function, Measure, pooled_ranks, ranking

MOST_CLASSES = 30
Part = tuple[Floats, Floats, Floats | float]  # observed, predicted, and the individuals' weights


@dataclass
class Outcome:
    """The first sample that is coded settles the classes, for external cohorts too."""

    column: str
    classes: list[str] = field(default_factory=list, kw_only=True)  # names the family's strata
    horizon: float | None = field(default=None, kw_only=True)

    family: ClassVar[type[families.Family]]

    def read(self, roster: Roster) -> pd.DataFrame:
        """Its columns by id, with NaN where it is unknown."""
        return roster.categories(self.column).to_frame()

    def encode(self, known: pd.DataFrame) -> Floats:
        """`y` for the family."""
        raise NotImplementedError

    def counts(self, y: Floats) -> dict[str, int]:
        """The size of each class that every fold must have."""
        if (strata := self.family.strata(y)) is None:
            return {}
        return dict(
            zip(self.classes, np.bincount(strata, minlength=len(self.classes)), strict=True)
        )

    def require_scorable(self, y: Floats) -> None:
        for name in (name for name, count in self.counts(y).items() if not count):
            raise InputError(
                f"Nobody here is in the class {name!r}, so performance cannot be measured. "
                "Leave that class out of both cohorts with `where`, or use `cohortgraph predict`."
            )

    def comparable_sets(self, y: Floats, generator: np.random.Generator) -> list[Integers]:
        """For leave-one-out: sets of one from each class; everyone is in two or more."""
        if (strata := self.family.strata(y)) is None:
            return []
        members = [np.flatnonzero(strata == code) for code in range(len(self.classes))]
        rounds = [
            [generator.permutation(rows) for _ in range(2 * len(y) // len(rows) + 1)]
            for rows in members
        ]
        return list(
            np.sort(np.column_stack([np.concatenate(each)[: 2 * len(y)] for each in rounds]))
        )

    def for_measures(self, y: Floats) -> Floats:
        return y

    def parts(self, y: Floats, predicted: Floats) -> dict[str, Part]:
        """The outcome as one column, or as a yes or no for each class. Takes `for_measures(y)`."""
        return {"": (y, predicted, 1)}

    def measures(self, cutoff: float | None = None) -> dict[str, Measure]:
        """The first is the one by which models are judged."""
        raise NotImplementedError

    def observed(self, y: Floats) -> dict[str, Any]:
        return {"observed": y[:, 0]}

    def predicted(self, predictions: Floats) -> dict[str, Any]:
        return {"predicted": predictions[:, 0]}

    def display_groups(self, y: Floats) -> pd.Categorical:
        """The groups whose feature curves are drawn apart."""
        return pd.Categorical.from_codes(self.family.strata(y), self.classes)

    def _over_parts(self, function: Function) -> Function:
        return lambda y, predicted, weights: np.mean(
            [function(a, b, weights * w) for a, b, w in self.parts(y, predicted).values()], axis=0
        )

    def _calibration(self) -> dict[str, Measure]:
        slope, intercept = calibration.logistic_slope, calibration.logistic_intercept
        return {
            "calibration_slope": Measure(self._over_parts(slope), 0, needs_spread=True),
            "calibration_intercept": Measure(self._over_parts(intercept), 0),
        }

    def _require_variation(self, values: pd.Series) -> None:
        if values.nunique() < 2:
            raise InputError(
                f"The outcome {values.name!r} is {listing(values.unique())} for all "
                f"{len(values)} individuals, so there is nothing to predict. Check `where`."
            )

    def _codes(self, labels: pd.Series) -> Integers:
        places = {canonical(name): place for place, name in enumerate(self.classes)}
        codes = labels.map(canonical).map(places)
        if codes.isna().any():
            raise InputError(
                f"The outcome {self.column!r} has {listing(labels[codes.isna()].unique())} here, "
                f"but the model knows {listing(self.classes)}. Recode it with `derive`."
            )
        return codes.to_numpy(int)


def thirds(values: Floats) -> pd.Categorical:
    cuts = np.unique(np.nanquantile(values, [1 / 3, 2 / 3], method="lower"))
    low, high = (f"{float(f'{cut:.4g}'):.12g}" for cut in cuts[[0, -1]])
    names = [f"up to {low}", f"{low} to {high}"][: len(cuts)]
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
    return pd.Categorical.from_codes(codes, [*names, f"above {high}"])


@dataclass
class Continuous(Outcome):
    family = families.Gaussian

    def read(self, roster: Roster) -> pd.DataFrame:
        return roster.numbers(self.column).to_frame()

    def encode(self, known: pd.DataFrame) -> Floats:
        self._require_variation(known[self.column])
        return known.to_numpy(float)

    def measures(self, cutoff: float | None = None) -> dict[str, Measure]:
        return {
            "r2": Measure(measures.r2, 1, lowest=-np.inf),
            "rmse": Measure(measures.rmse, -1, sensitivity=0.5),
            "calibration_slope": Measure(calibration.linear_slope, 0, needs_spread=True),
            "calibration_intercept": Measure(calibration.linear_intercept, 0),
        }

    def display_groups(self, y: Floats) -> pd.Categorical:
        return thirds(y[:, 0])


@dataclass
class Binary(Outcome):
    positive: str
    prevalence: float = 0.5

    family = families.Binomial

    def encode(self, known: pd.DataFrame) -> Floats:
        labels = known[self.column]
        self._require_variation(labels)
        if labels.nunique() > 2:
            raise InputError(
                f"The binary outcome {self.column!r} has the values "
                f"{listing(sorted(labels.unique()))}. List codes for unknown values under "
                "`missing`, keep two values with `where`, or use `kind: categorical`."
            )
        if not self.classes:
            is_case = matching(labels, [self.positive])
            self.classes = [labels[~is_case].iloc[0], labels[is_case].iloc[0]]
            self.prevalence = float(is_case.mean())
        return self._codes(labels)[:, None] * 1.0

    def measures(self, cutoff: float | None = None) -> dict[str, Measure]:
        of_counts = {
            "sensitivity": lambda counts: classification.recall(counts)[1],
            "specificity": lambda counts: classification.recall(counts)[0],
            "positive_predictive_value": lambda counts: classification.precision(counts)[1],
            "negative_predictive_value": lambda counts: classification.precision(counts)[0],
            "accuracy": classification.accuracy,
            "balanced_accuracy": classification.balanced_accuracy,
            "f1": lambda counts: classification.f1(counts)[1],
        }
        cutoff = cutoff or self.prevalence
        return {
            "auc": ranking(measures.auc),
            "brier": Measure(measures.squared_error, -1),
            **self._calibration(),
            "average_precision": pooled_ranks(classification.average_precision),
            **{name: pooled_ranks(of_confusion(each, cutoff)) for name, each in of_counts.items()},
            "matthews": pooled_ranks(of_confusion(classification.matthews, cutoff), lowest=-1),
        }


def _of_class(function: Function, place: int) -> Function:
    return lambda y, predicted, weights: function(y[:, [place]], predicted[:, [place]], weights)


@dataclass
class Categorical(Outcome):
    family = families.Multinomial

    def encode(self, known: pd.DataFrame) -> Floats:
        labels = known[self.column]
        self._require_variation(labels)
        self.classes = self.classes or node_order(labels.unique())
        if not 2 < len(self.classes) <= MOST_CLASSES:
            raise InputError(
                f"The outcome {self.column!r} has {len(self.classes)} values, and a categorical "
                f"one has 3 to {MOST_CLASSES}. Use `kind: binary` or `kind: continuous`."
            )
        return np.eye(len(self.classes))[self._codes(labels)]

    def parts(self, y: Floats, predicted: Floats) -> dict[str, Part]:
        return {name: (y[:, [k]], predicted[:, [k]], 1) for k, name in enumerate(self.classes)}

    def measures(self, cutoff: float | None = None) -> dict[str, Measure]:
        return {
            "auc": ranking(self._over_parts(measures.auc)),
            "brier": Measure(measures.squared_error, -1),
            "calibration_slope": self._calibration()["calibration_slope"],
            # Averaged over the classes, intercepts would cancel.
            **{
                f"calibration_intercept_{name}": Measure(
                    _of_class(calibration.logistic_intercept, k), 0
                )
                for k, name in enumerate(self.classes)
            },
            "average_precision": pooled_ranks(self._over_parts(classification.average_precision)),
            "accuracy": pooled_ranks(of_confusion(classification.accuracy)),
            "balanced_accuracy": pooled_ranks(of_confusion(classification.balanced_accuracy)),
            "f1": pooled_ranks(of_confusion(lambda counts: classification.f1(counts).mean(axis=0))),
            "matthews": pooled_ranks(of_confusion(classification.matthews), lowest=-1),
        }

    def observed(self, y: Floats) -> dict[str, Any]:
        return {"observed": np.array(self.classes)[y.argmax(axis=1)]}

    def predicted(self, predictions: Floats) -> dict[str, Any]:
        chances = zip(self.classes, predictions.T, strict=True)
        likeliest = np.array(self.classes)[predictions.argmax(axis=1)]
        return {"predicted": likeliest, **{f"probability_{name}": p for name, p in chances}}


@dataclass
class Survival(Outcome):
    """`column` holds the time."""

    event: str
    positive: str | None = None

    family = families.Cox

    def read(self, roster: Roster) -> pd.DataFrame:
        return pd.concat([roster.numbers(self.column), roster.categories(self.event)], axis=1)

    def encode(self, known: pd.DataFrame) -> Floats:
        time, labels = known[self.column], known[self.event]
        self._require_variation(time)
        for person in time.index[time < 0][:1]:
            raise InputError(
                f"{self.column} is {time[person]:g} for {person!r}. A time cannot be negative: "
                "correct it, or list it under `missing`."
            )
        if not self.positive:  # cBioPortal writes 1:DECEASED
            labels = labels.str.replace(r"(?<=^[01]):[A-Za-z].*", "", regex=True)
        coded = is_among(labels, ["0", "1", "true", "false"]).all()
        if labels.nunique() > 2 or not (coded or self.positive):
            raise InputError(
                f"The event column {self.event!r} has the values "
                f"{listing(sorted(labels.unique()))}. "
                "It needs two at most (see `derive` and `missing`): 0 and 1, or else the one "
                "that marks an event given as `positive`."
            )
        event = (
            matching(labels, [self.positive]) if self.positive else is_among(labels, ["1", "true"])
        )
        if not event.any():
            raise InputError(
                f"Nobody has an event in {self.event!r}, so there is nothing to predict."
            )
        self.classes = ["censored", "event"]
        self.horizon = self.horizon or float(f"{time[event].median():.2g}")
        return np.column_stack([time, event]).astype(float)

    def counts(self, y: Floats) -> dict[str, int]:
        return {"event": int(y[:, 1].sum())}

    def require_scorable(self, y: Floats) -> None:
        first, last = y[y[:, 1] > 0, 0].min(), y[:, 0].max()
        if not first <= (self.horizon or 0) < last:
            raise InputError(
                f"The horizon {self.horizon:g} must lie between the first event, at {first:g}, "
                f"and the end of follow-up, at {last:g}. Set `horizon`."
            )

    def comparable_sets(self, y: Floats, generator: np.random.Generator) -> list[Integers]:
        """Pairs drawn evenly from all in which one's event came before the other's time."""
        order = np.argsort(y[:, 0], kind="stable")
        first_later = np.searchsorted(y[order, 0], y[:, 0], "right")
        partners = (len(y) - first_later) * y[:, 1]
        events = generator.choice(len(y), 2 * len(y), p=partners / partners.sum())
        later = order[generator.integers(first_later[events], len(y))]
        return list(np.sort(np.column_stack([events, later])))

    def for_measures(self, y: Floats) -> Floats:
        return survival.with_status_at(y, self.horizon or 0)

    def parts(self, y: Floats, predicted: Floats) -> dict[str, Part]:
        return {"": (y[:, 2:3], predicted[:, 1:], y[:, 3:])}

    def measures(self, cutoff: float | None = None) -> dict[str, Measure]:
        return {
            "concordance": ranking(survival.concordance),
            "brier": Measure(self._over_parts(measures.squared_error), -1),
            **self._calibration(),
            "time_dependent_auc": ranking(self._over_parts(measures.auc)),
        }

    def observed(self, y: Floats) -> dict[str, Any]:
        return {"observed": y[:, 0], "event": y[:, 1].astype(int)}

    def predicted(self, predictions: Floats) -> dict[str, Any]:
        return {"predicted": predictions[:, 0], "risk": predictions[:, 1]}
