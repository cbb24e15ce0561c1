"""Networks of correlations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from cohortgraph.study.networks.base import EstimatedNetwork, MayBeEmpty

if TYPE_CHECKING:
    from cohortgraph.networks.base import Estimator, NetworkSource
    from cohortgraph.networks.psychometric.matrices import Rule

Shrinkage = Literal["ledoit_wolf"] | Annotated[float, Field(ge=0, lt=1)]


class Correlation(EstimatedNetwork):
    @property
    def holds_correlations(self) -> bool:
        return True


class OfAnswers(Correlation):
    """Starts from correlations that allow for missing values."""

    missing: Literal["pairwise", "listwise"] | None = Field(
        None,
        description="Whether a pair uses all rows that have both values, or only complete rows. "
        "By default `pairwise` on a table, and `listwise` on a time series.",
    )

    def correlating(self) -> dict[str, Any]:
        """The arguments that say how to correlate."""
        named = self.model_dump(include={"correlation", "missing", "max_levels"})
        return {
            "correlation": self.plain()["method"],
            **named,
            "missing": self.missing or "pairwise",
        }

    def estimator(self) -> Estimator:
        from cohortgraph.networks.correlation import FromCorrelations

        return FromCorrelations(**self.correlating())

    def build(self) -> NetworkSource:
        from cohortgraph.networks.base import EstimatedAlone

        of_series = self.model_copy(update={"missing": self.missing or "listwise"})
        return EstimatedAlone(self.layer, of_series.estimator(), by_label=True)

    def missing_in_words(self) -> str:
        if self.missing == "listwise":
            return super().missing_in_words()
        return (
            "Each correlation used all cases with both answers, and the sample size was the mean "
            "of their numbers."
        )

    def correlations_in_words(self) -> str:
        how = self.correlating()
        kind = {
            "pearson": "Pearson correlations",
            "spearman": "Spearman correlations",
            "polychoric": "polychoric correlations [@olsson1979] (polyserial or Pearson for nodes "
            f"with more than {how.get('max_levels')} levels)",
        }[how["correlation"]]
        deletion = f", with {self.missing} deletion" * bool(self.missing)
        return f"{kind} between the nodes of the layer {self.layer}{deletion}"

    def describe(self) -> str:
        return self.correlations_in_words()


class Pearson(OfAnswers):
    """Pearson's correlation, unshrunk."""

    method: Literal["pearson"]


class Spearman(OfAnswers):
    """Spearman's rank correlation."""

    method: Literal["spearman"]


class MayBeOrdinal(OfAnswers):
    max_levels: int = Field(
        7,
        ge=2,
        le=100,
        description="For polychoric correlations: a node with more different values is continuous.",
    )


class Polychoric(MayBeOrdinal):
    """The correlation of the normal variables behind ordinal items; polyserial for mixed pairs."""

    method: Literal["polychoric"]


class OfCorrelations(MayBeOrdinal):
    """A rule that makes a network of any correlation matrix."""

    correlation: Literal["pearson", "spearman", "polychoric"] = Field(
        "pearson", description="The correlations that it starts from."
    )

    def options(self) -> dict[str, Any]:
        return {k: v for k, v in super().options().items() if k not in self.correlating()}

    def rule(self) -> Rule:
        raise NotImplementedError

    def estimator(self) -> Estimator:
        from cohortgraph.networks.correlation import FromCorrelations

        return FromCorrelations(self.rule(), **self.correlating())


class FisherZ(EstimatedNetwork):
    """Fisher's z (atanh) of Pearson's correlation."""

    method: Literal["fisher_z_correlation"]

    def describe(self) -> str:
        return (
            f"Fisher z values of Pearson correlations between the nodes of the layer {self.layer}"
        )


class ShrunkCorrelation(MayBeEmpty, Correlation):
    """Pearson's correlation, shrunk towards zero."""

    method: Literal["shrunk_correlation"]
    shrinkage: Shrinkage = Field(
        "ledoit_wolf", description="A share below 1, or `ledoit_wolf` to estimate each one's."
    )

    def describe(self) -> str:
        return (
            f"Pearson correlations between the nodes of the layer {self.layer}"
            f"{_shrinking(self.shrinkage)}{self.empty_in_words()}"
        )


class PartialCorrelation(MayBeEmpty, Correlation):
    """The correlation of each pair of nodes, given all the others."""

    method: Literal["partial_correlation"]
    shrinkage: Shrinkage = Field(
        "ledoit_wolf",
        description="Of the correlations, before they are inverted: `ledoit_wolf`, or a share "
        "below 1. With 0, short or filtered series have no inverse, or one of mere rounding.",
    )

    def describe(self) -> str:
        return (
            f"partial correlations between the nodes of the layer {self.layer}"
            f"{_shrinking(self.shrinkage)}{self.empty_in_words()}"
        )


def _shrinking(shrinkage: float | str) -> str:
    if isinstance(shrinkage, str):
        return ", with Ledoit-Wolf shrinkage [@ledoit2004]"
    return f", with a shrinkage of {shrinkage:g}" if shrinkage else ""
