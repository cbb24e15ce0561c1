"""What the plans of analyses share."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from cohortgraph.analyses.description import characteristics, known_columns
from cohortgraph.analyses.sample import ExtraColumns, Sample
from cohortgraph.data.files import digest
from cohortgraph.study.analyses import Associations
from cohortgraph.study.faults import Faults, at
from cohortgraph.study.prediction.questions import OutcomeAnalysis, QuestionSettings
from cohortgraph.study.run.jobs import Plan
from cohortgraph.study.run.plan_cohort import CohortPlan
from cohortgraph.study.study import Study


class SamplePlan:
    """An analysis's sample in one cohort, checked as far as its table allows."""

    def __init__(
        self, analysis: OutcomeAnalysis, cohort: CohortPlan, question: QuestionSettings
    ) -> None:
        self.analysis, self.cohort, self.question = analysis, cohort, question
        self.layers = {layer: cohort.layers[layer] for layer in analysis.layers}
        self.inputs = [*cohort.downloads, *(b for layer in self.layers.values() for b in layer)]
        self.sample: Sample | None = None
        self._modelled = self._described = ""

    @property
    def arguments(self) -> dict[str, Any]:
        return {
            "table": self.cohort.source,
            "question": self.question.plain(),
            "layers": self.layers,
        }

    def identity(self, described: bool) -> list[Any]:
        """Of what the models read, or of all that the report says about the cohort too."""
        content = (
            [self._modelled, self._described * described] if self.sample else self.cohort.identity
        )
        return [self.question.plain(), self.layers, self.cohort.known_or(content)]

    def select(self, like: tuple[Sample, ExtraColumns] | None = None) -> None:
        """Without the exclusions that only reading the layers can show."""
        if not (roster := self.cohort.roster):
            return
        checks = self.cohort.unread_checks(self.layers)
        question, named = self.question.build(), self.analysis.named_columns()
        self.sample, flow = (
            question.select_external(roster, checks, *like)
            if like
            else question.select(roster, checks)
        )
        known = known_columns(self.sample, roster)
        groups = None if self.sample.groups is None else self.sample.groups.tolist()
        self._modelled = digest(known.to_csv(), self.sample.table.to_csv(), groups)
        included = roster.only(flow.remaining)
        more = [
            included.text(name).to_csv() for name in named.get("validation", []) if roster.has(name)
        ]
        self._described = digest(
            flow.table.to_csv(), characteristics(roster, flow, known).to_csv(), more
        )


def require_columns(name: str, analysis: OutcomeAnalysis, cohort: CohortPlan) -> None:
    faults = Faults()
    for setting, columns in analysis.named_columns().items():
        for column in columns:
            with faults.at("analyses", name, setting):
                if cohort.roster:
                    cohort.roster.only([]).text(column)
    faults.stop()


def publish_summary(
    plan: Plan, name: str, step: str, arguments: dict[str, Any], results: Sequence[str]
) -> list[str]:
    """Plan the job that writes an analysis's `results` from those of other jobs alone."""
    outputs = [f"analyses/{name}/{result}" for result in results]
    identity = json.dumps(arguments)  # the order of its entries is that of the tables
    return plan.publish(step, arguments, identity, plan.results_in(arguments), [name], outputs)


def publish_figures(plan: Plan, name: str, kind: str, outcome: str, tables: list[str]) -> None:
    drawn = {"folder": f"{plan.results}/analyses/{name}", "kind": kind, "outcome": outcome}
    plan.publish("report.draw_figures", drawn, drawn, tables, [name], [f"analyses/{name}/figures"])


def plan_associations(
    study: Study, name: str, analysis: Associations, cohorts: Mapping[str, CohortPlan], plan: Plan
) -> None:
    cohort = cohorts[analysis.cohort]
    require_columns(name, analysis, cohort)
    sample = SamplePlan(analysis, cohort, analysis.question())
    with at("analyses", name):
        sample.select()
    features = {
        each.name or each.method: {"features": each.plain(), "batches": cohort.measured(each)}
        for each in analysis.features
    }
    arguments = {"features": features, "correction": analysis.correction, "cohort": cohort.name}
    tables = plan.publish(
        "associations.find_associations",
        arguments | {"selection": sample.arguments},
        [arguments, list(features), sample.identity(described=True)],
        [*sample.inputs, *(batch for each in analysis.features for batch in cohort.measured(each))],
        [name],
        [f"analyses/{name}/{result}" for result in ("associations.tsv", "details")],
    )
    publish_figures(plan, name, analysis.kind, analysis.outcome.label(), tables)
