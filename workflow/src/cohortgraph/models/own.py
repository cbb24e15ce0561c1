"""A user's own scikit-learn estimator, in the place of a library's."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from cohortgraph.arrays import Floats
from cohortgraph.data.own_code import OwnFunction
from cohortgraph.errors import InputError
from cohortgraph.models.library import Library

KNOWN_LIBRARIES = ("sklearn", "sksurv")


class OwnLearner(Library):
    def __init__(
        self, make: OwnFunction, kind: str, tune: Mapping[str, Sequence[Any]], seed: int
    ) -> None:
        grid = {name: (name, tune[name]) for name in sorted(tune)}
        super().__init__("own", _role(make, kind), {}, grid, seed)
        self.make, self.kind, self.tune = make, kind, tune
        self.centres_scores = self.role == "pairwise"

    def trusts(self, name: str) -> bool:
        """Whether a saved estimator may hold this type."""
        module = self.make.module()
        listed = getattr(module, "TRUSTED_TYPES", ())
        return name in listed or name.partition(".")[0] in (module.__name__, *KNOWN_LIBRARIES)

    def _new_estimator(self, settings: dict[str, Any], individuals: int) -> Any:
        estimator = clone(self.make())
        shapes = _shapes(estimator) if self.role == "pairwise" else []
        return estimator.set_params(**settings | dict.fromkeys(shapes, "ovo"))

    def _fit_estimator(self, *arguments: Any) -> None:
        with self.make.blamed():
            super()._fit_estimator(*arguments)

    def _scores(self, inputs: Floats) -> Floats:
        with self.make.blamed():
            scores = super()._scores(inputs).reshape(len(inputs), len(self.offset_)).astype(float)
        if not np.isfinite(scores).all():
            raise InputError(
                f"{self.make} predicted NaN or infinity. It must score everyone; its inputs are "
                "standardised, and so can be negative."
            )
        return scores


def _shapes(estimator: Any) -> list[str]:
    """The setting that marks one of libsvm's classifiers, alone or at the end of a pipeline."""
    last, prefix = estimator, ""
    if isinstance(estimator, Pipeline):
        last, prefix = estimator[-1], f"{estimator.steps[-1][0]}__"
    return [f"{prefix}decision_function_shape"] * hasattr(last, "decision_function_shape")


def _role(make: OwnFunction, kind: str) -> str:
    made, wants_classes = make(), kind in ("binary", "categorical")
    if not (hasattr(made, "fit") and hasattr(made, "get_params")):
        raise InputError(f"{make} must return a scikit-learn estimator, but returned {made!r}.")
    if is_classifier(made) != wants_classes:
        wanted = "a classifier" if wants_classes else "no classifier"
        raise InputError(f"A {kind} outcome needs {wanted}, but {make} returned {made!r}.")
    for name, value in made.get_params().items():
        if "<" in getattr(value, "__qualname__", ""):
            raise InputError(
                f"{make} has a lambda or a nested function as {name!r}, which a saved model could "
                "not find again. Define it with `def`, at the top level of the file."
            )
    if wants_classes:
        if not (hasattr(made, "predict_proba") or hasattr(made, "decision_function")):
            raise InputError(
                f"{make} only predicts classes. Give it `predict_proba` or `decision_function`."
            )
        if hasattr(made, "predict_proba"):
            return "classifier"
        return "pairwise" if _shapes(made) else "margin"
    return "log_hazard" if kind == "survival" else "regressor"
