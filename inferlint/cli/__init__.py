"""The command line. This module imports next to nothing, so that `main` is the first to run."""

import gc
import io
import sys

from inferlint.cli.status import INTERRUPTED


def main() -> None:
    """The program. An analysis makes many objects and drops few, so the collector stays off."""
    gc.disable()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from inferlint.cli.group import cli

        cli(prog_name="inferlint")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # Spares the collections at exit.
