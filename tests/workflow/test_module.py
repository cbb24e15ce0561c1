"""The workflow inside someone else's, as docs/extending.md shows it."""

import re

from support import ROOT, jobs_in, run_steps, save, snakemake


def test_as_a_module_with_a_prefix(tmp_path, study):
    study |= {"analyses": {}}
    del study["cohorts"]["main"]["layers"]["genes"]
    (example,) = re.findall(r"(?s)```snakemake\n(.*?)```", (ROOT / "docs/extending.md").read_text())
    (tmp_path / "Snakefile").write_text(example.replace("path/to/cohortgraph", str(ROOT)))
    for metrics in (["clustering", "global_efficiency"], ["clustering"]):
        study["features"]["curves"]["metrics"] = metrics
        save(tmp_path, study)
        jobs = jobs_in(snakemake(tmp_path, root=tmp_path))
        assert (jobs["count_rows"], jobs["cohortgraph_measure_batch"]) == (1, 1)
        assert int((tmp_path / "rows.txt").read_text()) == 1 + 48 * 4 * len(metrics)
    assert "cohortgraph_read_layer" not in jobs
    run_steps(tmp_path, study)
    curves = "results/small/features/main/curves.tsv"
    assert (tmp_path / "networks" / curves).read_text() == (tmp_path / curves).read_text()
