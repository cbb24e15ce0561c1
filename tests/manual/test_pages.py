"""Every command, study file and line of Python in the manual runs."""

import runpy
from pathlib import Path

import pytest
from pages import PAGES, Reader, blocks_of, code_in, commands_in
from support import ROOT

# Commands that install, take minutes or need a cluster, with what runs them.
RUN_ELSEWHERE = {
    "uv run snakemake --cores 2": "tests/workflow/test_demo.py",
    "uv run pytest": ".ci/run",
    "cohortgraph run study.yaml --profile slurm --default-resources slurm_account=lab": (
        "tests/deployment/test_slurm.py"
    ),
}


@pytest.mark.parametrize("page", [p for p in PAGES if blocks_of(p)], ids=lambda page: page.stem)
def test_a_reader_can_follow_the_page(page, tmp_path):
    if (files := Path(__file__).with_name("files") / f"{page.stem}.py").exists():
        runpy.run_path(files)["write"](tmp_path)
    Reader(tmp_path, RUN_ELSEWHERE).follow(page)


def test_what_is_run_elsewhere_is_in_the_manual():
    shown = {each for page in PAGES for code in code_in(page, "sh") for each in commands_in(code)}
    assert set(RUN_ELSEWHERE) <= shown
    assert all((ROOT / path).exists() for path in RUN_ELSEWHERE.values())


@pytest.mark.parametrize(
    "block", ["sh\nfalse", "python\n1 / 0", "yaml\nname: x\nsed: 1", "yaml\n# x.yaml", "toml\n"]
)
def test_a_wrong_block_fails(block, tmp_path):
    (page := tmp_path / "page.md").write_text(f"```{block}\n```\n")
    with pytest.raises(Exception, match=r"false|division|sed|never used|toml"):
        Reader(tmp_path).follow(page)
