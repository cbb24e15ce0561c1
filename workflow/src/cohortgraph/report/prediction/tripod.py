"""The TRIPOD+AI checklist (Collins et al. 2024), filled in as far as a program can know it."""

from cohortgraph.report.blocks import Finding, Table
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import title
from cohortgraph.study.analyses import Prediction
from cohortgraph.study.base import in_words

# Each item's number and topic, in the checklist's order.
ITEMS = {
    **{"1": "Title", "2": "Abstract", "3a": "Context", "3b": "Target population and purpose"},
    **{"3c": "Health inequalities", "4": "Objectives", "5a": "Sources of data", "5b": "Dates"},
    **{"6a": "Setting", "6b": "Eligibility", "6c": "Treatments", "7": "Data preparation"},
    **{"8a": "Outcome", "8b": "Outcome assessors", "8c": "Blinding of the outcome"},
    **{"9a": "Choice of predictors", "9b": "Definition of predictors", "9c": "Predictor assessors"},
    **{"10": "Sample size", "11": "Missing data", "12a": "Use and partition of the data"},
    **{"12b": "Handling of predictors", "12c": "Model, tuning and internal validation"},
    **{"12d": "Heterogeneity across clusters", "12e": "Measures of performance"},
    **{"12f": "Model updating", "12g": "How predictions were computed", "13": "Class imbalance"},
    **{"14": "Fairness", "15": "Model output", "16": "Training against evaluation data"},
    **{"17": "Ethical approval", "18a": "Funding", "18b": "Conflicts of interest"},
    **{"18c": "Protocol", "18d": "Registration", "18e": "Data sharing", "18f": "Code sharing"},
    **{"19": "Patient and public involvement", "20a": "Flow of participants"},
    **{"20b": "Characteristics", "20c": "Evaluation data beside development data"},
    **{"21": "Participants and events", "22": "Model specification", "23a": "Performance"},
    **{"23b": "Heterogeneity of performance", "24": "Results of updating"},
    **{"25": "Interpretation", "26": "Limitations", "27a": "Poor or absent inputs"},
    **{"27b": "Users and their expertise", "27c": "Next steps"},
}
DRAFTS = {"1", "2", "5b", "6b", "8a", "9b", "10", "14", "16", "18f", "27a"}
OUTPUTS = {
    "continuous": "The expected value.",
    "binary": "A probability.",
    "categorical": "A probability for each class, and the likeliest.",
    "survival": "A log relative hazard, and the risk of an event by the horizon.",
}


def checklist(name: str, analysis: Prediction, results: AnalysisResults, answer: Finding) -> Table:
    known = _known(name, analysis, results, answer)
    rows = [
        [f"{item}. {topic}", known.get(item, ""), _status(item, item in known)]
        for item, topic in ITEMS.items()
    ]
    note = "The items are those of Collins et al., BMJ 2024;385:e078378. Add your own reasons."
    return Table("TRIPOD+AI checklist", ["Item", "What is known", "State"], rows, note, folded=True)


def _status(item: str, known: bool) -> str:
    return ("Draft" if item in DRAFTS else "Filled in") if known else "Yours"


def _known(
    name: str, analysis: Prediction, results: AnalysisResults, answer: Finding
) -> dict[str, str]:
    facts, validation, outcome = results.facts, analysis.validation, analysis.outcome.label()
    sets = in_words(list(dict.fromkeys(each.name for each in analysis.feature_sets))) or "none"
    models, external = (
        in_words([each.name for each in analysis.models]),
        in_words(validation.external),
    )
    counted = {
        "survival": "events",
        "binary": "in the rarer class",
        "categorical": "in the rarest class",
    }
    events = f", {facts['events']:,} {counted[facts['kind']]}" if facts["kind"] in counted else ""
    horizon = f", with a horizon of {facts['horizon']:g}" if facts["kind"] == "survival" else ""
    cutoff = f" Cases were called from {facts['cutoff']:.3g}." if facts["kind"] == "binary" else ""
    measures = in_words([title(each) for each in results["performance"]["measure"].unique()])
    by = in_words(list(results.grouped("subgroups", "variable")))
    lacked = "a layer" if analysis.missing_layers == "exclude" else "every layer"
    known = {
        "1": f"Development and {'external' if external else 'internal'} validation of a model that "
        f"predicts {outcome}.",
        "2": f"{results.size:,} individuals{events}. {answer.headline} {answer.gist}",
        "6b": f"Conditions on: {in_words(list(analysis.where)) or 'no column'} in this analysis; "
        "see “Who took part”.",
        "7": "Files were joined by id and node label. The rule for unusable data is under "
        "Methods, by layer.",
        "8a": f"{outcome} ({facts['kind']}){horizon}.",
        "9a": "Any selection was done within each training fold; see Methods, by model.",
        "9b": f"Feature sets: {sets}. Covariates: {in_words(analysis.used_covariates) or 'none'}.",
        "10": f"All {results.size:,} eligible individuals were used{events}.",
        "11": f"Individuals who lacked the outcome or {lacked} were left out. Missing features and "
        "covariates got their training mean, except in networks between patients.",
        "12a": validation.splitting().describe().replace(" [@airola2011]", ""),
        "12b": "Covariates entered linearly, with categories as indicators. Features were "
        "standardised in the training fold where the model needs it.",
        "12c": f"{models}, beside two baselines; see Methods.",
        "12e": f"{measures}, with 95% intervals; calibration curves; paired differences.",
        "12f": "No model was updated after its evaluation.",
        "12g": "Each prediction came from a model that had not seen that individual.",
        "13": "No class was resampled. Tuning used the deviance, and "
        "scores of machine learning models were calibrated.",
        "15": OUTPUTS[facts["kind"]] + cutoff,
        "18f": "The study file and provenance.json, with its versions and checksums, reproduce "
        "the analysis.",
        "20a": "See “Who took part”.",
        "20b": "See “Who they are”.",
        "21": f"{results.size:,} individuals{events}.",
        "22": f"Each model is saved in analyses/{name}/models, for `cohortgraph predict`.",
        "23a": "See “All measures”.",
        "24": "No model was updated.",
        "27a": "New individuals with unusable data get no score, and those outside the training "
        "data get a warning.",
    }
    if by:
        known["14"] = f"Performance is given by {by}."
    if analysis.site in results.grouped("subgroups", "variable"):
        known |= dict.fromkeys(["12d", "23b"], f"Performance is given by {analysis.site}.")
    if external:
        known["16"] = f"The models learnt from {results.cohort} and were evaluated in {external}."
        known["20c"] = "See “Who they are”, for each cohort."
    return known
