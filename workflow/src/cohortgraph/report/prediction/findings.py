"""A prediction analysis's answer, in plain words."""

import pandas as pd

from cohortgraph.report.blocks import Finding, Table, joined
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.rivals import Contest
from cohortgraph.report.words import number, p_text, title, with_interval
from cohortgraph.study.analyses import BASELINES, Prediction
from cohortgraph.study.base import in_words
from cohortgraph.study.prediction.validation import Validation

MEANINGS = {
    "binary": "The AUC is the chance that a case gets a higher score than someone who is not: "
    "0.5 is guessing and 1 is perfect.",
    "categorical": "The AUC is the chance that a member of a class gets a higher probability for "
    "it than someone who is not, averaged over the classes: 0.5 is guessing and 1 is perfect.",
    "continuous": "R² is the share of the outcome's variance that is predicted for new "
    "individuals: 0 is no better than the average and 1 is perfect.",
    "survival": "Concordance is the chance that whoever of two has the event first has the higher "
    "score: 0.5 is guessing and 1 is perfect.",
}
SHUFFLED = "A control with shuffled outcomes, which no model should predict."


def finding(analysis: Prediction, results: AnalysisResults) -> Finding:
    measure, comparisons = title(results.measure), results["comparisons"]
    plain = "the covariates alone" if analysis.used_covariates else "a constant guess"
    contest = Contest(
        results.scores,
        comparisons[comparisons["measure"] == results.measure].set_index(["model", "baseline"]),
        dict(zip(BASELINES, (plain, "the ridge baseline"), strict=True)),
        "model",
    )
    tested_on = results.size if results.is_external else results.facts["tested"]
    size = f"{tested_on:,} of {results.size:,}" if tested_on < results.size else f"{results.size:,}"
    outcome = analysis.outcome.label()
    if analysis.outcome.kind == "survival":
        outcome = f"the time to the event ({analysis.outcome.columns[1]})"
    best, are_several = contest.best, len(contest.own) > 1
    explanation = [
        f"{f'The highest of your models, {best},' if are_several else best} has "
        f"{'a concordance' if results.measure == 'concordance' else f'an {measure}'} "
        f"of {with_interval(results.scores.loc[best])}"
        f"{'; being picked afterwards flatters it a little' * are_several}.",
        "The ridge baseline is a ridge regression that uses no graph method.",
        _alone(analysis, results.scores["estimate"]),
        MEANINGS[analysis.outcome.kind] * (not results.is_external),
    ]
    header, rows = contest.header(measure), contest.rows(results.twins)
    if not results.is_external and len(tests := results["permutations"]):
        p_values = tests.set_index("model")["p_value"].map(p_text)
        header.append("Permutation p")
        rows = {model: [*row, p_values.get(model, "")] for model, row in rows.items()}
    return Finding(
        f"Predicting {outcome} in {size} individuals of "
        f"{'the external cohort ' * results.is_external}{results.cohort}"
        + _scheme(analysis.validation)
        * (not results.is_external),
        joined([SHUFFLED * analysis.validation.shuffle_outcome, _headline(contest, results.twins)]),
        joined(explanation),
        Table("", header, list(rows.values()), source="comparisons.tsv"),
        contest.gist(measure),
    )


def _scheme(validation: Validation) -> str:
    if validation.groups:
        return f", tested on unseen groups of {validation.groups}"
    return f", in the splits of {validation.given}" if validation.given else ", cross-validated"


def _headline(contest: Contest, twins: dict[str, str]) -> str:
    """The ridge baseline gets the credit where it alone, under whatever name, has earned it."""
    simple, ridge = BASELINES
    winners = [name for name in contest.judged("better", simple) if twins.get(name) != ridge]
    if winners or contest.against["verdict"][ridge, simple] != "better":
        return contest.headline()
    same = in_words([name for name in contest.own if twins.get(name) == ridge])
    return (
        f"Only the ridge baseline{f' (the same as {same})' * bool(same)}, which uses no graph "
        f"method, beats {contest.baselines[simple]}.{contest.losses()}"
    )


def _alone(analysis: Prediction, estimates: pd.Series) -> str:
    """The covariates against the models that go without them."""
    covariates = set(analysis.used_covariates)
    without = (m for m in analysis.models if not (m.takes_covariates or covariates & {*m.columns}))
    apart = estimates[[model.name for model in without]]
    lower = apart[apart < estimates[BASELINES[0]]]
    if lower.empty or not covariates:
        return ""
    return (
        f"By themselves, {in_words(analysis.used_covariates)} ({number(estimates[BASELINES[0]])}) "
        f"scored above {in_words([f'{name} ({number(value)})' for name, value in lower.items()])}, "
        "which went without them."
    )
