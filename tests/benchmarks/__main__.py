"""The timing table: python tests/benchmarks --help"""

import importlib
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    for library in ("OPENBLAS", "OMP", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    sys.path[0] = str(Path(__file__).parents[1])
    sys.exit(importlib.import_module("benchmarks.frame.command").main())
