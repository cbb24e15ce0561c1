"""Every claim has a rival: how predictions, links and rankings are set beside their baselines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from cohortgraph.report.blocks import Cell, Row
from cohortgraph.report.palette import COLOURS
from cohortgraph.report.words import number, some, with_interval
from cohortgraph.study.base import in_words

VERDICTS = {"better": "Beats it", "unclear": "No clear difference", "worse": "Worse"}
BEAT = ("beats", "beat")


@dataclass(frozen=True)
class Contest:
    """The main measure of each model or method, beside the baselines'."""

    scores: pd.DataFrame  # by name
    against: pd.DataFrame  # by name and baseline
    baselines: Mapping[str, str]  # and their words, the plainer first
    noun: str  # model or method
    scale: float = 1  # as for `number`

    @property
    def own(self) -> list[str]:
        return [name for name in self.scores.index if name not in self.baselines]

    @property
    def best(self) -> str:
        return str(self.scores["estimate"][self.own].fillna(-float("inf")).idxmax())

    def judged(self, verdict: str, baseline: str) -> list[str]:
        return [name for name in self.own if self.against["verdict"][name, baseline] == verdict]

    def headline(self, task: str = "") -> str:
        """Who beats whom, and who does worse than the plainer baseline."""
        wins = {words: self.judged("better", name) for name, words in self.baselines.items()}
        return f"{self._wins(wins, task)}{self.losses()}"

    def _wins(self, wins: Mapping[str, list[str]], task: str) -> str:
        plural = f"{self.noun}s"
        if over_all := [name for name in self.own if all(name in each for each in wins.values())]:
            rivals = "both " * (len(wins) > 1) + in_words(list(wins))
            return f"{some(over_all, plural, BEAT)} {rivals}{task}."
        for rival, names in wins.items():
            if names:
                others = " or ".join(each for each in wins if each != rival) + "," * bool(task)
                return f"{some(names, plural, BEAT)} {rival}, but not {others}{task}."
        return f"No {self.noun} is shown to beat {' or '.join(wins)}{task}."

    def losses(self) -> str:
        plainer, words = next(iter(self.baselines.items()))
        behind = self.judged("worse", plainer)
        return f" {some(behind, f'{self.noun}s', ('does', 'do'))} worse than {words}." * bool(
            behind
        )

    def gist(self, measure: str) -> str:
        named = {self.best: self.best} | dict(self.baselines)
        found = self.scores["estimate"]
        reached = [f"{number(found[n], self.scale)} for {named[n]}" for n in named if n in found]
        return f"{measure}: {', '.join(reached)}."

    def header(self, measure: str) -> list[str]:
        against = (f"Against {words}" for words in self.baselines.values())
        return [self.noun.capitalize(), f"{measure} (95% interval)", *against]

    def rows(self, twins: Mapping[str, str] | None = None) -> dict[str, Row]:
        """By name, the highest first. `twins` are the same as another, by its name."""
        order = self.scores.sort_values("estimate", ascending=False, kind="stable")
        return {
            str(name): [
                str(name),
                with_interval(score, scale=self.scale),
                *(self._verdict(str(name), each, twins or {}) for each in self.baselines),
            ]
            for name, score in order.iterrows()
        }

    def _verdict(self, name: str, baseline: str, twins: Mapping[str, str]) -> Cell:
        if (name, baseline) not in self.against.index:
            return Cell("")
        if twins.get(name) == baseline:
            return Cell("The same model")
        row = self.against.loc[name, baseline]
        return Cell(
            VERDICTS[row["verdict"]], with_interval(row, "difference", self.scale), row["verdict"]
        )


def leading(scores: pd.Series, baselines: Sequence[str]) -> tuple[list[str], str]:
    """The names to draw as lines, in their given order, and a sentence if some are left out."""
    own = scores.drop(list(baselines), errors="ignore")
    dropped = own.sort_values(ascending=False, kind="stable").index[len(COLOURS) :]
    note = f" Only the {len(COLOURS)} highest of {len(own)} are drawn, beside the baselines."
    return list(scores.index.drop(dropped)), note * (len(dropped) > 0)
