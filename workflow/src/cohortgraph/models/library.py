"""Learners from scikit-learn and scikit-survival, behind one interface."""

import pkgutil
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.models.columns import standardised
from cohortgraph.models.design import Design, Learner
from cohortgraph.models.families import Family
from cohortgraph.validation.splits import Split

Grid = Mapping[str, tuple[str, Sequence[Any]]]  # by setting: the library's name, and the values
SMALLEST_CHANCE, SMALLEST_HAZARD = 1e-3, 0.02
PERIODS = 25  # a log-rank split takes time in proportion to the distinct times


def _standard_residuals(outcome: Family) -> Array:
    return standardised(outcome.residuals())[0][:, 0]


def _classes(outcome: Family) -> Array | None:
    return outcome.strata(outcome.y)


def _survival_records(outcome: Family, periods: int = 0) -> Array:
    """With ranks, since no learner here uses more than the order and some refuse a time of zero.

    The ranks may be those of `periods` with equal numbers of events.
    """
    time, event = outcome.y[:, 0], outcome.y[:, 1] > 0
    ends = np.quantile(time[event], np.arange(1, periods + 1) / periods) if periods else time
    ranks = np.searchsorted(np.unique(ends), time) + 1.0
    return np.array(list(zip(event, ranks, strict=True)), [("event", bool), ("time", float)])


def _contrasts(logs: Floats) -> Floats:
    is_binary = logs.shape[1] == 2
    return logs[:, 1:] - logs[:, :1] if is_binary else logs - logs.mean(axis=1, keepdims=True)


def _pairwise_margins(estimator: Any, X: Floats) -> Floats:
    """Each class's summed margins against the others. scikit-learn's own sum counts votes, which
    jump from one fit to the next. A margin favours the first class of its pair, but for two."""
    margins, classes = estimator.decision_function(X), np.eye(len(estimator.classes_))
    first, second = np.triu_indices(len(classes), 1)
    return margins if len(classes) == 2 else margins @ (classes[first] - classes[second])


def _log_mean_hazard(estimator: Any, X: Floats) -> Floats:
    """The library sums over the event times, which are more in the last fit than in a fold."""
    return np.log(estimator.predict(X) / estimator.is_event_time_.sum() + SMALLEST_HAZARD)


# By role: what the estimator is fitted to, and how its score is read.
ROLES: dict[str, tuple[Callable[[Family], Any], Callable[[Any, Floats], Floats]]] = {
    "regressor": (_standard_residuals, lambda fitted, X: fitted.predict(X)),
    "classifier": (
        _classes,
        lambda fitted, X: _contrasts(np.log(fitted.predict_proba(X) + SMALLEST_CHANCE)),
    ),
    # Over many features its chances are 0 and 1, but its log odds still rank individuals.
    "bayes": (_classes, lambda fitted, X: _contrasts(fitted.predict_joint_log_proba(X))),
    "margin": (_classes, lambda fitted, X: fitted.decision_function(X)),
    "pairwise": (_classes, _pairwise_margins),
    "log_hazard": (_survival_records, lambda fitted, X: fitted.predict(X)),
    "hazard": (lambda outcome: _survival_records(outcome, PERIODS), _log_mean_hazard),
}


class Library(Learner):
    """An estimator on the standardised covariates and features, tuned over a grid."""

    needs_calibration = True
    # An SVM's intercept is barely determined at a low cost. The calibration would take its jumps
    # between fits for signal, so scores are then counted from their mean in training.
    centres_scores = False

    def __init__(
        self, estimator: str, role: str, fixed: Mapping[str, Any], grid: Grid, seed: int
    ) -> None:
        self.estimator = estimator
        self.role = role
        self.fixed = fixed
        self.grid = grid
        self.seed = seed

    @property
    def holds_individuals(self) -> bool:  # type: ignore[override]
        """Neighbours keep everyone, and a tree's splits and leaves may single individuals out."""
        return not any(name in self.estimator for name in ("naive_bayes", "neural_network"))

    def candidate_count(self) -> int:
        return len(self._candidates())

    def fit(self, design: Design, outcome: Family, candidate: int) -> None:
        inputs = self._learn_inputs(design, outcome, np.arange(len(outcome.y)))
        self._fit_estimator(inputs, outcome, self._candidates()[candidate], {})

    def predict(self, design: Design) -> Floats:
        return self._scores(self._inputs(design))

    def held_out(self, design: Design, outcome: Family, split: Split) -> Floats:
        train, scores = split.train, []
        inputs = self._learn_inputs(design, known := outcome.rows(train), train)
        grown: dict[str, Any] = {}
        for chosen in self._candidates():
            self._fit_estimator(inputs[train], known, chosen, grown)
            scores.append(self._scores(inputs[split.test]))
        return np.array(scores)

    def choices(self) -> list[dict[str, Any]]:
        tuned = [name for name, (_, values) in self.grid.items() if len(values) > 1]
        return [{"setting": name, "value": self.chosen_[name]} for name in tuned]

    def _scores(self, inputs: Floats) -> Floats:
        if self.estimator_ is None:
            return np.zeros((len(inputs), len(self.offset_)))
        return ROLES[self.role][1](self.estimator_, inputs).reshape(len(inputs), -1) - self.offset_

    def _candidates(self) -> list[dict[str, Any]]:
        rows = product(*(values for _, values in self.grid.values()))
        return [dict(zip(self.grid, row, strict=True)) for row in rows]

    def _learn_inputs(self, design: Design, outcome: Family, training: Integers) -> Floats:
        """Everyone's inputs. `outcome` is that of the `training` rows."""
        standard, self.centre_, self.scale_ = design.once(
            Library, lambda: standardised(np.hstack([design.covariates, design.values]))
        )
        return standard

    def _inputs(self, design: Design) -> Floats:
        return (np.hstack([design.covariates, design.values]) - self.centre_) / self.scale_

    def _new_estimator(self, settings: dict[str, Any], individuals: int) -> Any:
        if "n_neighbors" in settings:
            settings["n_neighbors"] = min(settings["n_neighbors"], individuals)
        return pkgutil.resolve_name(self.estimator)(**self.fixed, **settings)

    def _fit_estimator(
        self, inputs: Floats, outcome: Family, chosen: dict[str, Any], grown: dict[str, Any]
    ) -> None:
        """`grown` holds ensembles on the same inputs, to which more trees can be added."""
        self.chosen_, self.estimator_, self.offset_ = chosen, None, np.zeros(outcome.width)
        if (inputs == inputs[0]).all():  # as after a selection that kept nothing
            return
        settings = {self.grid[name][0]: value for name, value in chosen.items()}
        estimator = self._new_estimator(settings, len(inputs))
        seeds = [name for name in estimator.get_params() if name.endswith("random_state")]
        estimator.set_params(**dict.fromkeys(seeds, self.seed))
        if self.fixed.get("warm_start"):
            trees, others = estimator.n_estimators, repr(settings | {"n_estimators": 0})
            if others in grown and grown[others].n_estimators < trees:
                estimator = grown[others].set_params(n_estimators=trees)
            grown[others] = estimator
        with warnings.catch_warnings():
            # A budget of iterations is part of these models; validation shows what it is worth.
            warnings.simplefilter("ignore", ConvergenceWarning)
            estimator.fit(inputs, ROLES[self.role][0](outcome))
        self.estimator_ = estimator
        if self.centres_scores:
            self.offset_ = self._scores(inputs).mean(axis=0)
