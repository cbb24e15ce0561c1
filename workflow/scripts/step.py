"""A rule's command: run its job, or hand it to one of the run's workers."""

import gc
import importlib
import json
import os
import socket
import sys


def hand_over(address: str) -> int:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        connection.sendall(f"{json.dumps([sys.argv[1:], dict(os.environ)])}\n".encode())
        status = int(connection.makefile().readline() or 1)
    if status < 0:
        print(f"The job was killed by signal {-status}.", file=sys.stderr)
    return abs(status)


def run_here() -> int:
    """With the workflow's own copy of the package, in whatever environment the rule has."""
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    # Only for this import: beside an installed package lie libraries that conda must not see.
    sys.path.insert(0, os.environ["COHORTGRAPH_SOURCE"])
    importlib.import_module("cohortgraph")
    del sys.path[0]
    status: int = importlib.import_module("cohortgraph.steps.__main__").main()
    gc.freeze()  # or Python would spend a fifth of a short job on its last collection
    return status


address = os.getenv("COHORTGRAPH_WORKERS")
# A worker is this script without a job. Its libraries have fixed their threads at one.
is_for_a_worker = sys.argv[1:] and os.getenv("NUMBA_NUM_THREADS") == "1"
try:
    sys.exit(hand_over(address) if address and is_for_a_worker else run_here())
except KeyboardInterrupt:
    from pathlib import Path

    for log in map(Path, sys.argv[2:3]):
        log.with_suffix(".cause").write_text("It was interrupted. Run it again to go on.", "utf-8")
    sys.exit(1)
