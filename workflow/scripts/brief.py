"""Snakemake without its account of every job: warnings, and what the workflow itself says."""

import io
import logging
import sys
from contextlib import redirect_stderr

from snakemake.cli import args_to_api, parse_args
from snakemake.exceptions import CliException
from snakemake.logging import logger

# The workflow ends with the cause of a failed job, so these add nothing.
ABOUT_FAILED_JOBS = (
    "RuleException",
    "Error in rule",
    "Shutting down",
    "Exiting because",
    "WorkflowError:\nAt least one job",
)


def is_shown(record: logging.LogRecord) -> bool:
    text = str(record.msg)
    if record.levelno >= logging.WARNING:
        return not text.startswith(ABOUT_FAILED_JOBS)
    return hasattr(record, "for_user") or text.startswith("Nothing to be done")


logger.addFilter(is_shown)
try:
    with redirect_stderr(io.StringIO()) as said:  # which profiles it uses, or what is wrong
        parser, options = parse_args(sys.argv[1:])
except CliException as error:
    sys.exit(str(error))
except SystemExit:
    sys.exit(said.getvalue().splitlines()[-1])
sys.exit(not args_to_api(options, parser))
