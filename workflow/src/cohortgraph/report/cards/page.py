"""One page about one individual's score."""

import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.report.blocks import render
from cohortgraph.report.cards.context import context_tables
from cohortgraph.report.words import number
from cohortgraph.study.saved import SavedModel

MOST_DRIVERS = 10


def shown_column(saved: SavedModel, predicted: Floats) -> int:
    """The likeliest class; or else the last column, which for survival is the risk."""
    return int(predicted.argmax()) if saved.outcome.kind == "categorical" else len(predicted) - 1


def card_page(
    saved: SavedModel,
    person: str,
    predicted: Floats,
    average: Floats,
    drivers: pd.Series,
    warnings: list[str],
    context: dict[str, pd.DataFrame],
) -> str:
    kind, column, outcome = (
        saved.outcome.kind,
        shown_column(saved, predicted),
        saved.outcome.label(),
    )
    is_chance, scale = kind != "continuous", max(abs(average[column]), abs(predicted[column]))

    def value(of: float) -> str:
        if not is_chance:
            return number(of, scale)
        return "below 1%" if of < 0.005 else "above 99%" if of > 0.995 else f"{of:.0%}"

    meaning = {
        "continuous": lambda: f"Predicted {outcome}",
        "binary": lambda: f"Probability of {outcome}",
        "categorical": lambda: f"Probability of {outcome} = {saved.classes[column]}, the likeliest",
        "survival": lambda: (
            f"Risk of the event ({saved.outcome.columns[1]}) by time {saved.horizon:g} "
            f"({saved.outcome.columns[0]})"
        ),
    }[kind]()
    shown = drivers.head(MOST_DRIVERS)
    return render(
        "card.html",
        person=person,
        saved=saved,
        meaning=meaning,
        score=value(predicted[column]),
        average=value(average[column]),
        classes=list(zip(saved.classes, map(value, predicted), strict=False))
        * (kind == "categorical"),
        drivers=[
            {
                "name": name,
                "effect": f"{number(100 * effect, 10, '+')} points"
                if is_chance
                else number(effect, scale, "+"),
                "width": 50 * abs(effect) / shown.abs().max(),
                "raises": effect > 0,
            }
            for name, effect in shown.items()
        ],
        warnings=warnings,
        context=context_tables(saved, context),
    )
