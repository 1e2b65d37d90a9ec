"""What a command that writes files does when it is told to stop."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from inferlint.cli.status import TERMINATED


@contextmanager
def tidy_on_termination() -> Iterator[None]:
    """SIGTERM unwinds the stack, as Ctrl-C does, so that drafts are removed."""
    before = signal.signal(signal.SIGTERM, lambda _number, _frame: sys.exit(TERMINATED))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
