"""Peers in R, which take their own time so that starting R is not counted."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from benchmarks.frame.case import Timed

SCRIPT = """
suppressMessages(library({package}))
{reading}
{setup}
.call <- function() {{ {call} }}
.took <- function(times) {{
  sum(system.time(for (i in seq_len(times)) result <<- .call())[c(1, 2)]) / times
}}
.seconds <- .took(1)
if (.seconds < 1) .seconds <- .took(ceiling(0.1 / max(.seconds, 0.001)))
write.table(as.matrix({keep}), "result", row.names = FALSE, col.names = FALSE)
write(.seconds, "seconds")
"""


def in_r(package, call, setup="", keep="result", **matrices):
    """Time `call`, whose value is `result`, and return the numbers of `keep`.

    >>> in_r("qgraph", "EBICglasso(r, n)", r=correlation, n=500)  # doctest: +SKIP
    """
    if not shutil.which("Rscript"):
        raise ModuleNotFoundError(name="Rscript")
    reading = [f'{name} <- drop(as.matrix(read.table("{name}.in")))' for name in matrices]
    script = SCRIPT.format(
        package=package, reading="\n".join(reading), setup=setup, call=call, keep=keep
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, values in matrices.items():
            np.savetxt(Path(folder, f"{name}.in"), np.atleast_1d(values))
        Path(folder, "peer.R").write_text(script)
        done = subprocess.run(["Rscript", "peer.R"], cwd=folder, capture_output=True, text=True)
        if "there is no package called" in done.stderr:
            raise ModuleNotFoundError(name=package)
        assert done.returncode == 0, done.stderr
        result = np.genfromtxt(Path(folder, "result"), missing_values="NA")
        return Timed(float(Path(folder, "seconds").read_text()), result)
