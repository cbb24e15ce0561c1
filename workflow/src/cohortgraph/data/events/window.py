"""Cut each patient's records at an index. One rule holds for everyone, whatever their outcome."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.data.events.cut import NO_INDEX, NO_VISIT, Cut
from cohortgraph.data.events.groups import CodeSet, code_table, rolled_up
from cohortgraph.data.events.histories import Histories, changes, offsets
from cohortgraph.data.events.log import DATES, YEAR, EventLog
from cohortgraph.data.reading.cells import Table
from cohortgraph.errors import InputError, about


class Timeline:
    """All visits in the order of patient and time. What happens at one moment is one visit."""

    def __init__(self, log: EventLog) -> None:
        self.log, events = log, log.events[log.events["time"].notna()]
        self.codes, self.code = events["code"].cat.categories, events["code"].cat.codes.to_numpy()
        self.patient, self.time = events["patient"].to_numpy(), events["time"].to_numpy()
        patient = np.concatenate([self.patient, log.visits["patient"]], dtype=np.int64)
        time = np.concatenate([self.time, log.visits["time"]])
        moment, moments = pd.factorize(time, sort=True)
        order = np.argsort(keys := patient * len(moments) + moment, kind="stable")
        begins = changes(keys.take(order))
        visit, firsts = np.empty_like(order), order[begins]
        visit[order] = begins.cumsum() - 1
        self.visit = visit[: len(events)]
        self.visit_patient, self.visit_time = patient[firsts], time[firsts]
        self.counts = np.bincount(self.visit_patient, minlength=len(log.patients))
        self.starts = offsets(self.counts)[:-1]

    def time_of(self, numbers: Integers | int) -> Floats:
        """Of each patient's visit with this number, from 0. Missing if they have no such visit."""
        has = (numbers >= 0) & (numbers < self.counts)
        return np.append(self.visit_time, np.nan)[np.where(has, self.starts + numbers, -1)]

    def visits_until(self, times: Floats) -> Integers:
        reached = self.visit_time <= times[self.visit_patient]
        return np.bincount(self.visit_patient[reached], minlength=len(self.counts))

    def first_of(self, codes: CodeSet, after: Floats | None = None) -> Floats:
        """When each patient first had one of these codes; infinite if never."""
        rows = codes.holds(self.codes)[self.code]
        if after is not None:
            rows &= self.time > after[self.patient]
        first = np.full(len(self.counts), np.inf)
        np.minimum.at(first, self.patient[rows], self.time[rows])
        return first


IndexRule = Callable[[Timeline], Floats]  # each patient's index; not finite if they have none


def at_visit(number: int) -> IndexRule:
    return lambda line: line.time_of(number - 1 if number > 0 else line.counts + number)


def at_date(day: float) -> IndexRule:
    return lambda line: np.full(len(line.counts), day)


def after_days(days: float) -> IndexRule:
    return lambda line: line.time_of(0) + days


def at_first(codes: CodeSet) -> IndexRule:
    return lambda line: line.first_of(codes)


def as_listed(line: Timeline) -> Floats:
    return line.log.patients["index"].to_numpy(float)


@dataclass(frozen=True)
class Span:
    """Neither is set for a span without end."""

    days: float | None = None
    visits: int | None = None


@dataclass(frozen=True)
class Window:
    index: IndexRule = field(default_factory=lambda: at_visit(1))
    look_back: Span = Span()
    horizon: Span = Span()
    outcomes: Mapping[str, CodeSet] = field(default_factory=dict)
    follow_up: str = "whole"
    excludes_prevalent: bool = True
    roll_up: str | None = None

    def cut(self, log: EventLog) -> Cut:
        return _Cutting(self, Timeline(log)).cut()


class _Cutting:
    def __init__(self, window: Window, line: Timeline) -> None:
        self.window, self.line, self.patients = window, line, line.log.patients
        with about("The index"):
            index = window.index(line)
        self.index = np.where(np.isfinite(index), index, np.nan)
        self.seen = line.visits_until(self.index)
        self.death, self.end = (self.patients[name].to_numpy(float) for name in ("death", "end"))
        self.rolled = rolled_up(line.codes, window.roll_up)

    def cut(self) -> Cut:
        line, look_back, reasons = self.line, self.window.look_back, self._exclusions()
        if not (stays := (reasons == "").to_numpy()).any():
            counts = reasons.value_counts().items()
            raise InputError(
                f"No patient is left ({'; '.join(f'{n:,}: {why}' for why, n in counts)}). "
                "Check `index`, and that the times are dates if it is one."
            )
        since = np.fmax(self.index - (look_back.days or np.inf), self._earliest(look_back.visits))
        at, time = line.visit_patient, line.visit_time
        history = self._histories(stays, (time >= since[at]) & (time <= self.index[at]))
        later = self._histories(stays, (time > self.index[at]) & (time <= self.until[at]))
        columns = self.patients.drop(columns=DATES).dropna(axis="columns", how="all")
        if self.patients["birth"].notna().any():
            columns["age"] = ((self.index - self.patients["birth"]) / YEAR).round(2)
        columns["visits"] = self.seen - line.visits_until(np.nextafter(since, -np.inf))
        for name, codes in self.window.outcomes.items():
            columns = columns.assign(**self._outcome(name, codes))
        return Cut(
            history,
            later.take(np.diff(later.starts) > 0),
            columns.reset_index(),
            code_table(line.log.events, self.rolled),
            reasons[~stays],
            self._why_missing(),
            self._at_index(),
            pd.Series(self.index, self.patients.index)[stays],
            (line.log.dated, line.log.on_calendar),
        )

    @cached_property
    def until(self) -> Floats:
        """The end of each patient's horizon; infinite if their records stop short of a visit."""
        horizon = self.window.horizon
        if horizon.visits:
            last = self.line.time_of(self.seen + horizon.visits - 1)
            return np.where(np.isnan(last), np.inf, last)
        return self.index + (horizon.days or np.inf)

    @cached_property
    def followed_until(self) -> Floats:
        last = self.line.time_of(self.line.counts - 1)
        end = np.where(np.isnan(self.end), last, self.end)
        # A stay's codes may be dated a little after a death in it.
        return np.where(self.death < end, np.fmax(self.death, np.fmin(last, end)), end)

    @cached_property
    def is_followed(self) -> Array:
        horizon, returned = self.window.horizon, self.line.counts > self.seen
        whole = self.line.counts >= self.seen + (horizon.visits or 1)
        if horizon.days:
            died = (self.death <= self.until) & ~(self.end < self.death)  # and had not left before
            whole = (self.followed_until >= self.until) | died
        everyone = np.ones_like(returned)
        return {"whole": whole, "any": returned, "none": everyone}[self.window.follow_up]

    def _earliest(self, visits: int | None) -> Floats | float:
        return self.line.time_of(self.seen - visits) if visits else -np.inf

    def _exclusions(self) -> pd.Series:
        failed = {
            NO_INDEX: np.isnan(self.index),
            NO_VISIT: self.seen == 0,
            "had died by the index": self.death <= self.index,
            "was no longer followed at the index": self.end < self.index,
        }
        for name, codes in self.window.outcomes.items():
            with about(f"The outcome {name!r}"):
                prevalent = self.line.first_of(codes) <= self.index
            failed[f"had {name} by the index"] = prevalent & self.window.excludes_prevalent
        first = np.select(list(failed.values()), range(len(failed)), len(failed))
        return pd.Series(pd.array([*failed, ""], "str").take(first), self.patients.index)

    def _histories(self, stays: Array, visits: Array) -> Histories:
        line = self.line
        events = np.flatnonzero((visits & stays[line.visit_patient]).take(line.visit))
        places, labels = pd.factorize(self.rolled["counted_as"].astype("str"), sort=True)
        code, patient = places.take(line.code[events]), line.patient[events].astype(np.intp)
        used = np.bincount(code, minlength=len(labels)) > 0
        code = (used.cumsum() - 1).take(code)
        visit = line.visit[events] - line.starts[patient]
        dated = line.log.dated
        time = line.time[events] - self.index[patient] if dated else visit + 1 - self.seen[patient]
        ids, row = self.patients.index[stays], np.cumsum(stays)[patient] - 1
        return Histories.gathered(ids, labels[used], row, visit, code, time, dated)

    def _outcome(self, name: str, codes: CodeSet) -> dict[str, Floats]:
        onset = self.line.first_of(codes, after=self.index)
        happened = np.isfinite(onset) & (onset <= self.until)
        columns = {name: np.where(self.is_followed, happened, np.nan)}
        if self.line.log.dated:
            assumed = self.window.follow_up == "none" and self.window.horizon.days
            end = np.fmin(self.until, self.death if assumed else self.followed_until)
            end = np.fmin(end, self.end)
            happened &= ~(onset > self.end)
            days = np.where(happened, onset, end) - self.index
            columns[f"{name}_days"] = np.where(days > 0, days.round(6), np.nan)
            columns[f"{name}_event"] = np.where(days > 0, happened, np.nan)
        return columns

    def _why_missing(self) -> dict[str, str]:
        unseen = "was not followed after the index"
        horizon = self.window.horizon
        is_whole = self.window.follow_up == "whole" and (horizon.days or horizon.visits)
        short = "was not followed to the end of the horizon" if is_whole else unseen
        return {
            f"{name}{suffix}": unseen if suffix else short
            for name in self.window.outcomes
            for suffix in ("", "_days", "_event")
        }

    def _at_index(self) -> Table | None:
        """The rows of each patient's last listed visit by the index."""
        log = self.line.log
        if log.at_visits is None:
            return None
        visits = log.visits[log.visits["time"] <= self.index[log.visits["patient"]]]
        visits = visits[visits["time"] == visits.groupby("patient")["time"].transform("max")]
        ids = pd.Series(self.patients.index[visits["patient"]], visits.index)
        return log.at_visits.rows(log.at_visits.cells.index.isin(ids.index)).with_column("", ids)
