"""Where the time went."""

import pandas as pd

from cohortgraph.report.blocks import Table
from cohortgraph.study.run.progress import in_time_words


def time_taken(timings: pd.DataFrame) -> Table:
    rules = timings.groupby(timings["job"].map(lambda job: job.partition("/")[0]))
    totals, whole = rules["seconds"].sum(), timings["seconds"].sum()
    rows = [
        [
            str(rule).replace("_", " ").capitalize(),
            f"{len(jobs):,}",
            in_time_words(totals[rule]),
            f"{totals[rule] / (whole or 1):.0%}",
            in_time_words(jobs["seconds"].max()),
            f"{jobs['memory_mb'].max():,} MB",
        ]
        for rule, jobs in sorted(rules, key=lambda group: -totals[group[0]])
    ]
    return Table(
        f"Where the time went: {in_time_words(whole)} of work in {len(timings):,} jobs",
        ["Step", "Jobs", "Time", "Share", "Longest job", "Most memory"],
        rows,
        "Each job counts as it ran when its result was made. `timings.tsv` lists them.",
        folded=True,
    )
