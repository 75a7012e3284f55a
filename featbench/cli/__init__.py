"""The command line: it parses and prints, and imports the rest only when a command runs."""

import gc
import io
import logging
import os
import sys

from featbench.cli.deferred_stats import defer_scipy_stats
from featbench.errors import FeatbenchError, InputError

ROWS_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main() -> None:
    # featbench brings its own threads, and OpenBLAS starts up sooner without any.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage; collecting it would be a tenth of a short run.
    gc.set_threshold(50_000)
    defer_scipy_stats()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("featbench")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        from featbench.cli.app import app

        app(prog_name="featbench")
    except FeatbenchError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else ROWS_FAILED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()
