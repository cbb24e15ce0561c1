"""Models from scikit-learn and scikit-survival. A setting with several values is tuned."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, JsonValue, PositiveFloat, model_validator

from cohortgraph.study.base import Several, fault, in_words
from cohortgraph.study.models.base import ChainMethod
from cohortgraph.study.models.steps import Counts, one_or_tuned
from cohortgraph.study.own_code import Code

if TYPE_CHECKING:
    from cohortgraph.models.design import Learner
    from cohortgraph.models.library import Grid
    from cohortgraph.models.task import Task

Amounts = Annotated[Several[PositiveFloat], Field(min_length=1)]
CALIBRATED = (
    "Its score was calibrated by a regression, together with the covariates, on predictions from "
    "the inner loop."
)


class Form(NamedTuple):
    """The estimator for one kind of outcome."""

    estimator: str
    role: str
    fixed: dict[str, Any] = {}


def forms(regressor: Form | None, classifier: Form, survival: Form | None) -> dict[str, Form]:
    kinds = {"continuous": regressor, "binary": classifier, "categorical": classifier}
    return {kind: form for kind, form in (kinds | {"survival": survival}).items() if form}


class LibraryModel(ChainMethod):
    words: ClassVar[str]
    by_outcome: ClassVar[dict[str, Form]]
    library_names: ClassVar[dict[str, str]] = {}  # of our settings

    @property
    def outcome_kinds(self) -> set[str]:
        return set(self.by_outcome)

    def grid(self, task: Task) -> Grid:
        return {ours: (theirs, getattr(self, ours)) for ours, theirs in self.library_names.items()}

    def learner(self, task: Task) -> Learner:
        from cohortgraph.models.library import Library

        return Library(*self.by_outcome[task.family.kind], self.grid(task), task.seed)

    def learner_in_words(self) -> str:
        settings = [
            f"{name.replace('_', ' ')} {one_or_tuned(getattr(self, name))}"
            for name in self.library_names
        ]
        return (
            f"The model was {self.words}{', with ' * bool(settings)}{in_words(settings)} "
            f"[@pedregosa2011]. {CALIBRATED}"
        )


class RandomForest(LibraryModel):
    """Each split tries the square root of the number of inputs."""

    method: Literal["random_forest"]
    trees: Counts = Field([200], description="How many trees.")
    leaf_size: Counts = Field([3, 10], description="The fewest individuals in a leaf.")

    words = "a random forest [@breiman2001]"
    library_names = {"trees": "n_estimators", "leaf_size": "min_samples_leaf"}
    by_outcome = forms(
        Form("sklearn.ensemble:RandomForestRegressor", "regressor", {"max_features": "sqrt"}),
        Form("sklearn.ensemble:RandomForestClassifier", "classifier"),
        Form("sksurv.ensemble:RandomSurvivalForest", "hazard", {"low_memory": True}),
    )


_STOCHASTIC = {"subsample": 0.5, "max_features": "sqrt", "min_samples_leaf": 5, "warm_start": True}


class Boosting(LibraryModel):
    """Gradient-boosted trees, each on half of the individuals."""

    method: Literal["boosting"]
    trees: Counts = Field([50, 200], description="How many trees.")
    depth: Counts = Field([1, 3], description="The depth of each.")
    learning_rate: Amounts = Field([0.05], description="What each tree is shrunk by.")

    words = "gradient boosting [@friedman2001]"
    library_names = {
        "trees": "n_estimators",
        "depth": "max_depth",
        "learning_rate": "learning_rate",
    }
    by_outcome = forms(
        Form("sklearn.ensemble:GradientBoostingRegressor", "regressor", _STOCHASTIC),
        Form("sklearn.ensemble:GradientBoostingClassifier", "margin", _STOCHASTIC),
        Form("sksurv.ensemble:GradientBoostingSurvivalAnalysis", "log_hazard", _STOCHASTIC),
    )


class DecisionTree(LibraryModel):
    """A single tree."""

    method: Literal["decision_tree"]
    depth: Counts = Field([1, 2, 3, 5], description="Its greatest depth.")
    leaf_size: Counts = Field([10], description="The fewest individuals in a leaf.")

    words = "a decision tree"
    library_names = {"depth": "max_depth", "leaf_size": "min_samples_leaf"}
    by_outcome = forms(
        Form("sklearn.tree:DecisionTreeRegressor", "regressor"),
        Form("sklearn.tree:DecisionTreeClassifier", "classifier"),
        Form("sksurv.tree:SurvivalTree", "hazard", {"low_memory": True}),
    )


_AVERAGED = Form("sklearn.neighbors:KNeighborsRegressor", "regressor", {"algorithm": "brute"})


class NearestNeighbours(LibraryModel):
    """By Euclidean distance. For survival it averages martingale residuals."""

    method: Literal["nearest_neighbours"]
    neighbours: Counts = Field([5, 15, 45], description="How many neighbours.")

    words = "nearest neighbours"
    library_names = {"neighbours": "n_neighbors"}
    by_outcome = forms(
        _AVERAGED,
        Form("sklearn.neighbors:KNeighborsClassifier", "classifier", {"algorithm": "brute"}),
        _AVERAGED,
    )


class NaiveBayes(LibraryModel):
    """Gaussian naive Bayes, for binary and categorical outcomes."""

    method: Literal["naive_bayes"]

    words = "Gaussian naive Bayes"
    by_outcome = forms(
        None, Form("sklearn.naive_bayes:GaussianNB", "bayes", {"var_smoothing": 0.01}), None
    )


_FULL_BATCH = {"solver": "lbfgs", "max_iter": 100}
_PERCEPTRON = Form("sklearn.neural_network:MLPRegressor", "regressor", _FULL_BATCH)


class NeuralNetwork(LibraryModel):
    """One hidden layer of rectified units. For survival it fits martingale residuals."""

    method: Literal["neural_network"]
    units: Counts = Field([16], description="The size of the hidden layer.")
    penalty: Amounts = Field([1, 10, 30], description="The weight decay.")

    words = "a neural network with one hidden layer"
    library_names = {"units": "hidden_layer_sizes", "penalty": "alpha"}
    by_outcome = forms(
        _PERCEPTRON,
        Form("sklearn.neural_network:MLPClassifier", "classifier", _FULL_BATCH),
        _PERCEPTRON,
    )


_CLASSIFYING = {
    "kernel": "precomputed",
    "class_weight": "balanced",
    "decision_function_shape": "ovo",
}


class KernelModel(LibraryModel):
    kernel: Literal["linear", "rbf"] = Field(
        "linear", description="Scaled by the number of inputs, which are standardised."
    )
    cost: Amounts = Field(
        [0.03, 0.3, 3, 30],
        description="The cost of errors, often called C. For survival, that of a "
        "misordered pair is this over the number of individuals.",
    )

    library_names = {"cost": "C"}
    by_outcome = forms(
        Form("sklearn.svm:SVR", "regressor", {"kernel": "precomputed"}),
        Form("sklearn.svm:SVC", "pairwise", _CLASSIFYING),
        Form("sksurv.svm:FastKernelSurvivalSVM", "log_hazard", {"kernel": "precomputed"}),
    )

    def kernels_by(self) -> list[str]:
        return []

    def grid(self, task: Task) -> Grid:
        return {"cost": ("alpha" if task.family.kind == "survival" else "C", self.cost)}

    def learner(self, task: Task) -> Learner:
        from cohortgraph.models.kernels import KernelMachine

        form = self.by_outcome[task.family.kind]
        return KernelMachine(*form, self.grid(task), task.seed, self.kernel, self.kernels_by())

    def learner_in_words(self) -> str:
        return f"{super().learner_in_words()} The kernel was {self.kernel}."


class SupportVectorMachine(KernelModel):
    """A support vector machine, with the classes weighted equally."""

    method: Literal["svm"]

    words = "a support vector machine"


class MultipleKernel(KernelModel):
    """A support vector machine on a learnt mix of kernels."""

    method: Literal["multiple_kernel"]
    over: Literal["features", "thresholds"] = Field(
        "features", description="A kernel for each feature set, or for each of its thresholds too."
    )

    words = "a support vector machine on kernels mixed by centred alignment [@cortes2012]"

    @model_validator(mode="before")
    @classmethod
    def _keeps_thresholds_apart(cls, given: Any) -> Any:
        apart = isinstance(given, dict) and given.get("over") == "thresholds"
        return {"thresholds": "all", **given} if apart else given

    @model_validator(mode="after")
    def _has_thresholds(self) -> Self:
        if self.over == "thresholds" and self.thresholds != "all":
            raise fault("A kernel for each threshold needs `thresholds: all`.", "thresholds")
        return self

    def kernels_by(self) -> list[str]:
        return ["set", "threshold"] if self.over == "thresholds" else ["set"]


class OwnModel(ChainMethod):
    """Your own scikit-learn estimator, on the standardised covariates and features."""

    method: Literal["own"]
    code: Code = Field(description="A class, or a function that returns the estimator.")
    tune: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = Field(
        {}, description="Its parameters, each with the values for the inner loop to choose from."
    )

    def learner(self, task: Task) -> Learner:
        from cohortgraph.models.own import OwnLearner

        return OwnLearner(self.code.build(), task.family.kind, self.tune, task.seed)

    def learner_in_words(self) -> str:
        tuned = f", with {in_words(list(self.tune))} tuned in the inner loop" * bool(self.tune)
        return f"The model was {self.code.in_words()}{tuned}. {CALIBRATED}"
