"""The methods text, written from the settings in force."""

import re

from cohortgraph import __version__
from cohortgraph.study.citations import CITATIONS
from cohortgraph.study.models.base import ModelMethod
from cohortgraph.study.study import Study
from cohortgraph.validation.intervals import RESAMPLES

COMPARISON = (
    "Each model was compared, on the same individuals and folds, with a regression on the "
    "covariates alone (baseline_covariates) and with a ridge regression [@hoerl1970] on the "
    "covariates and the plain data of each layer, which are its columns, edges or codes, or all "
    "Fisher-z Pearson "
    f"correlations (baseline_ridge). Intervals are percentiles of {RESAMPLES:,} resamples of the "
    "held-out predictions, the same for all models and repeats, and widened in cross-validation "
    "to allow for the variation of the fitted models and, by the jackknife, of a few sites that "
    "were held out. A model beats a baseline if the "
    "interval of their difference excludes zero, after a Bonferroni correction for the number of "
    "models compared."
)


def methods_text(study: Study) -> tuple[list[tuple[str, str]], list[str]]:
    """Paragraphs, each with its lead-in, and the references in the order of their numbers."""
    paragraphs = [
        (f"Layer {layer_name} of {name}", layer.describe())
        for name, cohort in study.cohorts.items()
        for layer_name, layer in cohort.layers.items()
    ]
    paragraphs += [(f"Features {name}", each.describe()) for name, each in study.features.items()]
    used = {m.name: m for each in study.predictions for top in each.models for m in _within(top)}
    paragraphs += [(f"Model {name}", model.describe()) for name, model in used.items()]
    paragraphs += [(f"Analysis {name}", each.describe()) for name, each in study.analyses.items()]
    paragraphs += [("Baselines and intervals", COMPARISON)] * bool(study.predictions)
    software = (
        f"cohortgraph {__version__}, run by Snakemake [@molder2021] with the seed {study.seed}."
    )
    cited: dict[str, int] = {}

    def number(match: re.Match[str]) -> str:
        return f"[{cited.setdefault(match[1], len(cited) + 1)}]"

    marker = re.compile(rf"\[@({'|'.join(CITATIONS)})\]")
    numbered = [
        (lead, marker.sub(number, text)) for lead, text in [*paragraphs, ("Software", software)]
    ]
    return numbered, [CITATIONS[key] for key in cited]


def _within(model: ModelMethod) -> list[ModelMethod]:
    return [*(each for part in model.parts for each in _within(part)), model]
