"""dmfind and mND, which smooth a score for each gene."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from cohortgraph.analyses.ranking.inputs import Inputs, Module, Ranked, Walk, edges_among
from cohortgraph.analyses.ranking.neighbours import omega, top_neighbours
from cohortgraph.analyses.ranking.significance import Null, empirical_p
from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import InputError, suggestion

REASSIGNMENTS = 99
CLASSES = np.array(["neither", "isolated", "linker", "module"])


def dmfind(
    inputs: Inputs,
    null: Null,
    walk: Walk,
    seeds: Sequence[Floats],
    epsilon: float,
    sizes: tuple[int, int],
    weight_by_p: bool,
) -> Ranked:
    """The smoothing index of one set of seeds, or that of a second class minus the first's."""
    diffuse = walk(inputs.undirected)

    def index(order: Integers) -> Floats:
        *reference, own = (diffuse(each[order]) / (each[order] + epsilon) for each in seeds)
        return own - sum(reference)

    observed, draws = null.draw(index)
    ranked = null.judge(observed, draws)
    if weight_by_p and null.permutations:
        ranked = replace(ranked, score=-observed * np.log10(ranked.p_value))
        for some in np.array_split(draws, 1 + draws.size // 10**6):
            some *= -np.log10(rankdata(-some, "max", axis=1) / some.shape[1])
    modules = _top_module(inputs, np.maximum(draws, 0), sizes)
    return replace(ranked, details={"smoothing_index": observed}, modules=modules)


def _highest(scores: Floats, count: int) -> Integers:
    """The highest first, and ties in their order."""
    some = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return some[np.argsort(-scores[some], kind="stable")[:count]]


def _top_module(inputs: Inputs, draws: Floats, sizes: tuple[int, int]) -> tuple[Module, ...]:
    """The authors' cut. Smoothed noise passes their test too, so ours redoes the ranking."""
    most = min(sizes[1], len(draws) // 2)
    least = min(sizes[0], max(most // 2, 1))

    tops = np.array([_highest(scores, most) for scores in np.ascontiguousarray(draws.T)])
    scores, genes = np.take_along_axis(draws.T, tops, axis=1), tops[0]
    reassigned = np.tile(scores[0][:, None], REASSIGNMENTS + 1)
    reassigned[:, 1:] = np.random.default_rng(inputs.seed).permuted(reassigned[:, 1:], axis=0)
    same_genes = np.tile(genes, (REASSIGNMENTS + 1, 1))
    local_p = empirical_p(omega(inputs.undirected, same_genes, reassigned.T).T)
    rise = np.diff(np.log(local_p), append=np.log(local_p[-1]))
    candidates = np.flatnonzero((local_p < 0.05) & (np.arange(1, most + 1) >= least))
    size = candidates[rise[candidates].argmax()] + 1 if len(candidates) else least

    curves = omega(inputs.undirected, tops, scores)[:, least - 1 :]
    excess = (curves - curves.mean(axis=0)) / np.maximum(curves.std(axis=0), 1e-30)
    p_value = empirical_p(np.r_[excess[0, size - least], excess[1:].max(axis=1)])
    edges = edges_among(inputs.interactome, genes[:size][draws[genes[:size], 0] > 0])
    facts = {"cut_at_rank": size, "reassignment_p_value": local_p[size - 1]}
    members = np.union1d(edges["source"], edges["target"])
    return (Module(members, edges, float(p_value), facts=facts),) if len(edges) else ()


def mnd(
    inputs: Inputs,
    null: Null,
    walk: Walk,
    layers: Mapping[str, Floats],
    neighbours: int,
    high: Mapping[str, float],
    top: int | None,
    weight_by_p: bool,
) -> Ranked:
    """A gene's own diffused scores times those of its best neighbours, each summed over layers."""
    for name in high.keys() - layers.keys():
        raise InputError(f"`high` names {name!r}, which is no layer. {suggestion(name, layers)}")
    diffuse = walk(inputs.undirected)

    def scores(order: Integers) -> Floats:
        own = [diffuse(seeds[order]) for seeds in layers.values()]
        own = [each / each.max(axis=0) for each in own]
        near = [top_neighbours(inputs.undirected, each, neighbours) for each in own]
        return np.stack([sum(own) * sum(near), *near])

    observed, draws = null.draw(scores)
    ranked, p_values = null.judge(observed[0], draws[0]), empirical_p(draws)
    weighted = -observed * np.log10(p_values) if weight_by_p and null.permutations else observed
    details = {"mnd": observed[0]}
    for place, (name, seeds) in enumerate(layers.items(), 1):
        is_high = seeds > high[name] if name in high else _highest_tenth(seeds)
        is_near = (rankdata(-weighted[place], "min") <= (top or is_high.sum())) & (
            weighted[place] > 0
        )
        details[f"neighbours_{name}"] = observed[place]
        details[f"neighbours_p_value_{name}"] = p_values[place]
        details[f"class_{name}"] = CLASSES[is_high + 2 * is_near]
    return replace(ranked, score=weighted[0], details=details)


def _highest_tenth(seeds: Floats) -> Array:
    return (seeds > 0) & (seeds >= np.quantile(seeds, 0.9))
