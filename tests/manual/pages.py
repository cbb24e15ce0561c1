"""Follow a page of the manual as its reader would: each block in order, in one folder.

| Block | What is done |
|---|---|
| First line `# NAME.yaml` or `# NAME.py` | Saved as that file, for a later block to use |
| Other `yaml` with a `name` | A new study, saved as study.yaml and run |
| Other `yaml` | Its entries join the study above, in the place of any with the same name |
| Other `python` | Executed, with the names that earlier blocks made |
| `sh` | Given to bash |
"""

import json
import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import yaml
from cohortgraph.study.study_file import read_study_file
from support import ROOT, run_steps

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md")), ROOT / "config/README.md"]


def blocks_of(page):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", (ROOT / page).read_text("utf-8"))


def code_in(page, language):
    return [code for each, code in blocks_of(page) if each == language]


def commands_in(code):
    lines = (re.sub(r"(^| +)#.*", "", line) for line in code.replace("\\\n", "").splitlines())
    return [line for line in lines if line]


class Reader:
    def __init__(self, folder, run_elsewhere=()):
        self.folder, self.run_elsewhere = folder, run_elsewhere
        self.study, self.unrun, self.names = {}, False, {}

    def follow(self, page):
        blocks = blocks_of(page)
        for place, (language, code) in enumerate(blocks):
            if named := re.match(r"# ([\w.-]+\.(?:yaml|py))\n", code):
                assert any(named[1] in later for _, later in blocks[place + 1 :]), "never used"
                (self.folder / named[1]).write_text(code, "utf-8")
            elif language not in ("text", "snakemake"):
                getattr(self, language)(code)
        self.run_study()

    def yaml(self, code):
        if re.search("(?m)^name:", code):
            self.run_study()
            self.study = {}
        (file := self.folder / "study.yaml").write_text(code, "utf-8")
        for section, entries in json.loads(json.dumps(read_study_file(file))).items():
            known = self.study.get(section, {})
            self.study[section] = known | entries if isinstance(entries, dict) else entries
        file.write_text(yaml.safe_dump(self.study, sort_keys=False), "utf-8")
        self.unrun = True

    def python(self, code):
        self.run_study()
        with chdir(self.folder):
            exec(code, self.names)

    def sh(self, code):
        # The tests' own environment is the one that `uv run` would make.
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self.unrun &= "cohortgraph run study.yaml" not in code
        self.run_study()
        for command in commands_in(code):
            if command not in self.run_elsewhere:
                done = subprocess.run(
                    ["bash", "-c", command.removeprefix("uv run ")],
                    cwd=self.folder,
                    env=os.environ | {"PATH": path},
                    capture_output=True,
                    text=True,
                )
                assert done.returncode == 0, f"{command}\n{(done.stdout + done.stderr)[-3000:]}"

    def run_study(self):
        if self.unrun:
            run_steps(self.folder, self.study)
        self.unrun = False
