"""What tells the subtypes apart, and how they relate to groups that were known before."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import stats

from cohortgraph.analyses.subtypes.assignment import members
from cohortgraph.analyses.subtypes.consensus import adjusted_rand
from cohortgraph.arrays import Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError
from cohortgraph.features.labels import feature_labels
from cohortgraph.networks.standardise import known_mean, z_scores

MOST_MARKERS = 1000  # for each subtype and layer
FEWEST_MEASURED = 3
FEWEST_EXPECTED, DRAWN_TABLES = 5, 9999
COLUMNS = ["subtype", "feature", "individuals", "mean", "mean_of_others", "auc"]

GeneSets = Callable[[pd.DataFrame], Mapping[str, Integers]]  # from labels to each set's columns


def markers(profile: pd.DataFrame, subtypes: Integers) -> pd.DataFrame:
    """Each subtype against the rest, strongest first, among those who have the feature.

    `auc` is the chance that a member's value is the higher of two. There is no p-value: the
    subtypes were made from these features, so a test would reject even on noise.
    """
    values = profile.to_numpy(float)[subtypes >= 0]
    groups = members(subtypes[subtypes >= 0], subtypes.max() + 1).T
    ranks = pd.DataFrame(values).rank().fillna(0).to_numpy()
    own, sums = groups @ ~np.isnan(values), groups @ np.nan_to_num(values)
    rest = own.sum(axis=0) - own
    with np.errstate(invalid="ignore", divide="ignore"):
        auc = (groups @ ranks - own * (own + 1) / 2) / (own * rest)
        means = sums / own, (sums.sum(axis=0) - sums) / rest
    subtype, feature = np.nonzero(np.minimum(own, rest) >= FEWEST_MEASURED)
    found = [each[subtype, feature] for each in (own.astype(int), *means, auc)]
    table = pd.DataFrame(
        dict(zip(COLUMNS, [subtype + 1, profile.columns[feature], *found], strict=True))
    )
    order = np.lexsort((-(table["auc"] - 0.5).abs().round(12), table["subtype"]))
    return table.iloc[order].groupby("subtype").head(MOST_MARKERS)


def marker_tables(
    profiles: Mapping[str, pd.DataFrame], subtypes: Integers, gene_sets: GeneSets | None
) -> Iterator[tuple[str, pd.DataFrame]]:
    def by_layer(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        parts = [markers(values, subtypes).assign(layer=name) for name, values in tables.items()]
        return pd.concat(parts or [pd.DataFrame()]).reindex(columns=["layer", *COLUMNS])

    yield "markers", by_layer(profiles)
    if gene_sets:
        found = matching_sets(gene_sets, {name: list(each) for name, each in profiles.items()})
        scores = {name: pathway_scores(profiles[name], sets) for name, sets in found.items()}
        yield "pathways", by_layer(scores)


def matching_sets(
    gene_sets: GeneSets, variables: Mapping[str, list[str]]
) -> dict[str, Mapping[str, Integers]]:
    """The sets of each layer that has some. It is a fault only if no layer has."""
    found, faults = {}, []
    for name, nodes in variables.items():
        try:
            found[name] = gene_sets(feature_labels(metric="value", node=nodes))
        except InputError as error:
            faults.append(f"For {name!r}: {error}")
    if not found:
        raise InputError(" ".join(["The `pathways` fit none of the layers.", *faults]))
    return found


def pathway_scores(profile: pd.DataFrame, sets: Mapping[str, Integers]) -> pd.DataFrame:
    """Patients by sets: the mean of the standardised values that they have."""
    standard = z_scores(profile.to_numpy(float)).T
    scores = {name: known_mean(standard[columns]) for name, columns in sets.items()}
    return pd.DataFrame(scores, profile.index)


def independence_p_value(counts: Integers) -> float:
    """Pearson's test. With a rare group its chi-squared tail is far too thin, so it is drawn."""
    is_sparse = stats.contingency.expected_freq(counts).min() < FEWEST_EXPECTED
    drawn = stats.MonteCarloMethod(DRAWN_TABLES, batch=500, rng=0) if is_sparse else None
    return float(stats.chi2_contingency(counts, correction=False, method=drawn).pvalue)


def against_known(known: pd.DataFrame, subtypes: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each column of labels: the counts by subtype, the agreement and a chi-squared test."""
    for name, labels in known.items():
        both = labels.notna() & subtypes.notna()
        counts = pd.crosstab(labels[both].rename("level"), subtypes[both].rename("subtype"))
        if min(counts.shape) < 2:
            continue
        row = {
            "variable": name,
            "individuals": both.sum(),
            "agreement": adjusted_rand(pd.factorize(labels[both])[0], subtypes[both].to_numpy(int)),
            "p_value": independence_p_value(counts.to_numpy()),
        }
        yield "known", pd.DataFrame([row])
        yield "crossed", counts.stack().rename("count").reset_index().assign(variable=name)


def against_layers(X: Individuals, subtypes: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
    """Subtypes that follow who was measured may say more about the study than about biology."""
    has = {name: X.table.index.isin(list(layer.arrays)) for name, layer in X.layers.items()}
    for name, table in against_known(pd.DataFrame(has, X.table.index), subtypes):
        if name == "known":
            yield "measured", table.rename(columns={"variable": "layer"})
