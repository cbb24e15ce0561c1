"""What a job asks for, and what a run says of its progress."""

import os
import re
from contextlib import chdir
from pathlib import Path

from cohortgraph.data.timing import Timing, counted, timed
from cohortgraph.study.run.progress import Progress, progress_line
from cohortgraph.study.run.resources import Demands
from support import ROOT, plan, run_steps


def test_every_rule_declares_threads_memory_and_time():
    text = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    rules = re.split(r"(?m)^rule ", text)[1:]
    assert len(rules) > 30
    wanted = ("threads: threads_for", "mem_mb=memory_for", "runtime=minutes_for")
    assert not [rule.split(":")[0] for rule in rules if not all(map(rule.__contains__, wanted))]


def test_requests_grow_with_the_input_and_with_each_attempt(tmp_path, study):
    run_steps(tmp_path, study)
    planned = plan(tmp_path, study)
    fit = next(job for name, job in planned.jobs.items() if name.startswith("fit_model"))
    features = next(path for path in fit["inputs"] if "measure_batch" in path)
    with chdir(tmp_path):
        small = Demands(planned)
        assert (small.threads(fit), small.memory_mb(fit, 1), small.minutes(fit, 1)) == (1, 1000, 20)
        os.truncate(Path(features, "values"), 1200 * 10**6)
        large = Demands(planned)
        assert (large.threads(fit), large.memory_mb(fit, 1)) == (3, 1000 + 7 * 1200)
        assert [large.minutes(fit, attempt) for attempt in (1, 2, 3)] == [60, 120, 240]
        assert large.memory_mb(fit, 3) == 4 * large.memory_mb(fit, 1)


def test_the_time_left_follows_from_jobs_of_the_same_rule():
    timings = {
        "read/a": Timing(0, seconds=100, share=1),
        "read/b": Timing(0, seconds=100, share=0.25),  # 300 s are left
        "read/c": None,  # 250 s, the mean of the two
        "fit/d": None,
    }
    assert progress_line(timings, elapsed=100) == (  # two jobs have run at once
        "Progress: 1 of 4 jobs after 100 s; about 5 min left, and then 1 of a kind not yet timed."
    )


def test_a_long_job_notes_how_far_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr("cohortgraph.data.timing.SECONDS_BETWEEN_NOTES", -1)
    with timed(note := tmp_path / "note.json"):
        shares = [Timing.read(note).share for _ in counted("abcd")]
    assert [*shares, Timing.read(note).share] == [0, 0.25, 0.5, 0.75, 1]


def test_progress_counts_this_runs_jobs_and_the_report_all(tmp_path, study):
    run_steps(tmp_path, study, report=True)
    study["models"]["average"]["thresholds"] = "best"
    with chdir(tmp_path):
        progress = Progress(planned := plan(tmp_path, study))
        assert progress.line().startswith("Progress: 0 of 5 jobs")
        timings = run_steps(tmp_path, study, report=True)("timings.tsv")
        assert progress.line().startswith("Progress: 5 of 5 jobs")
    assert timings["job"].tolist() == list(planned.jobs)[:-1]
    assert "Where the time went" in (tmp_path / "results/small/report.html").read_text("utf-8")
