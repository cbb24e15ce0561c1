"""Turn a prediction analysis's fits into its result tables."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from cohortgraph.analyses import description
from cohortgraph.analyses.prediction import performance, permutation
from cohortgraph.analyses.prediction.diagnostics import diagnostic_tables
from cohortgraph.analyses.prediction.fitting import Fits
from cohortgraph.analyses.prediction.folds import unranked_notes
from cohortgraph.analyses.prediction.network_scores import class_names
from cohortgraph.analyses.sample import Sample
from cohortgraph.data.batches import open_batches
from cohortgraph.data.results import read_result
from cohortgraph.networks.exchange import write_network
from cohortgraph.steps.cohorts import layer_checks
from cohortgraph.steps.handover import Selection, Tables, described, kept, labelled, write_tables
from cohortgraph.study.analyses import BASELINES
from cohortgraph.study.features.graph import GraphFeatures
from cohortgraph.validation.intervals import HeldOut


class ModelResults(BaseModel):
    fits: tuple[Path, ...]
    sets: dict[str, str]  # the feature sets' names, by key
    members: list[str]
    variants: dict[str, tuple[Path, ...]]
    permutations: list[Path]


class CurveResults(BaseModel):
    features: GraphFeatures
    batches: list[Path]
    parts: list[Path]


def summarise_analysis(
    performance_path: Path,
    comparisons_path: Path,
    predictions_path: Path,
    details: Path,
    *,
    cohort: str,
    selections: dict[str, Selection],
    sample: Path,
    models: dict[str, ModelResults],
    curves: dict[str, CurveResults],
    external: dict[str, Path],
    site: str | None,
    subgroups: list[str],
    cutoff: float | None,
    seed: int,
) -> None:
    drawn: Sample = kept(sample)[0]
    fits = cache(lambda paths: _merged(path / "fits" for path in paths))
    predictions = cache(lambda paths: fits(paths).held_out)  # one list for identical chains
    held_out = {name: predictions(each.fits) for name, each in models.items()}
    by = list(dict.fromkeys([*filter(None, [site]), *subgroups]))

    asked = selections[cohort].question
    coded = {*asked.categorical, *filter(None, [site, asked.groups])}

    def tables() -> Tables:
        tested = {cohort: (drawn, held_out)} | {name: kept(path) for name, path in external.items()}
        for name, (each, predicted) in tested.items():
            selection = selections[name]
            roster, question = selection.table.roster(), selection.question.build()
            flow = question.flow(roster, layer_checks(selection.layers))
            yield from described(each, flow, roster, name)
            yield from _judged(each, predicted, name, cutoff, seed)
            groups = description.subgroups(roster.only(each.table.index), by, coded)
            for table in performance.subgroup_tables(each, predicted, groups, name, seed):
                yield "subgroups", table
        yield from _about_the_analysis(drawn, models, cutoff)
        for name, results in models.items():
            for kind, table in fits(results.fits).all_tables(drawn.splits).items():
                yield kind, _named(table, name, results, class_names(drawn.outcome))
            if variants := {label: predictions(paths) for label, paths in results.variants.items()}:
                yield "sensitivity", labelled(_sensitivity(drawn, variants, seed), model=name)
            if results.permutations:
                test = _tested(drawn, held_out[name], held_out[BASELINES[0]], results, site)
                yield "permutations", labelled(test, model=name)
        for name, curve in curves.items():
            for kind, table in _curve_tables(drawn, curve, seed):
                yield kind, labelled(table, features=name, sparsify=curve.features.sparsify.method)

    paths = performance_path, comparisons_path, predictions_path
    main = dict(zip(("performance", "comparisons", "predictions"), paths, strict=True))
    write_tables(tables(), details, main)
    _export_pathway_maps(details)


def _export_pathway_maps(details: Path) -> None:
    if not (details / "pathways.tsv").exists():
        return
    pathways, links = (
        read_result(details / f"{name}.tsv") for name in ("pathways", "pathway_links")
    )
    for model, nodes in pathways.groupby("model"):
        names = nodes["part"] + " (" + nodes["network"] + ", " + nodes["class"].astype(str) + ")"
        named, edges = (
            dict(zip(nodes["number"], names, strict=True)),
            links[links["model"] == model],
        )
        write_network(
            details / f"pathways-{model}",
            nodes.set_axis(names).drop(columns=["model", "number"]),
            edges[["overlap"]].assign(
                source=edges["first"].map(named), target=edges["second"].map(named)
            ),
            name=f"Pathways of {model}",
            colour="class",
        )


def _merged(paths: Iterable[Path]) -> Fits:
    fits = Fits()
    for path in paths:
        fits.merge(kept(path))
    return fits


def _judged(
    sample: Sample, models: Mapping[str, HeldOut], cohort: str, cutoff: float | None, seed: int
) -> Tables:
    measures = sample.outcome.measures(cutoff)
    found = performance.resampling(sample, seed).estimates(models, measures)
    yield "performance", performance.performance_table(found, cohort=cohort)
    yield "comparisons", performance.comparison_table(found, measures, BASELINES, cohort)
    yield "predictions", performance.prediction_table(sample, models, cohort)
    if sample.splits[-1].for_ranking:
        yield "pairs", performance.prediction_table(sample, models, cohort, for_ranking=True)
    for name, held_out in models.items():
        for kind, table in diagnostic_tables(sample, held_out, seed):
            yield kind, labelled(table, model=name, cohort=cohort)


def _about_the_analysis(
    sample: Sample, models: Mapping[str, ModelResults], cutoff: float | None
) -> Tables:
    notes = [*unranked_notes(sample), *performance.resampling_notes(sample)]
    yield "notes", pd.DataFrame({"note": notes})
    last_with = {each.fits: name for name, each in models.items()}
    twins = [(name, last_with[each.fits]) for name, each in models.items()]
    yield "models", pd.DataFrame(twins, columns=["model", "same_as"])
    outcome = sample.outcome
    facts = {
        "kind": outcome.family.kind,
        "individuals": len(sample.y),
        "tested": len(np.unique(np.concatenate([split.test for split in sample.splits]))),
        "events": outcome.family(sample.y).information,
        "horizon": outcome.horizon,
        "cutoff": cutoff or getattr(outcome, "prevalence", None),
    }
    yield "outcome", pd.DataFrame([facts])


def _named(table: pd.DataFrame, name: str, model: ModelResults, classes: list[str]) -> pd.DataFrame:
    """Chains know things by key or by place, so that equal chains can share their fits."""
    table = table.reset_index(drop=True)
    for column, names in (("class", classes), ("member", model.members)):
        if column in table:
            table[column] = table[column].map(dict(enumerate(names)))
    sets = {"features": table.pop("set").map(model.sets)} if "set" in table else {}
    return labelled(table, model=name, **sets)


def _sensitivity(sample: Sample, variants: Mapping[str, HeldOut], seed: int) -> pd.DataFrame:
    resampled, measure = performance.resampling(sample, seed), performance.main_measure(sample)
    table = performance.performance_table(resampled.estimates(variants, measure))
    return table.rename(columns={"model": "variant"})


def _tested(
    sample: Sample, model: HeldOut, baseline: HeldOut, results: ModelResults, site: str | None
) -> pd.DataFrame:
    observed, covariates = (performance.main_score(sample, each) for each in (model, baseline))
    permuted = np.concatenate([kept(path) for path in results.permutations])
    row = {
        "measure": next(iter(performance.main_measure(sample))),
        "gain": observed - covariates,
        "mean_permuted_gain": permuted.mean() - covariates,
        "permutations": len(permuted),
        "within": site,
        "p_value": permutation.p_value(observed, permuted),
    }
    return pd.DataFrame([row])


def _curve_tables(sample: Sample, results: CurveResults, seed: int) -> Tables:
    curves = description.curves_by_outcome(sample, open_batches(results.batches))
    curves = curves[curves["metric"].isin(results.features.written_metrics())]
    yield "curves", curves.assign(fitted_on_everyone=results.features.fitted)
    if by_split := _merged(results.parts).held_out:
        yield (
            "thresholds",
            performance.threshold_table(sample, results.features.grid, by_split, seed),
        )
