"""What an analysis changes in the process, and puts back when the last one ends."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from inferlint.dims.memo import trim
from inferlint.engine.limits import MAX_NESTING

_FRAMES_PER_LEVEL = 16

_lock = Lock()
_limits: list[int] = []
"""The recursion limit that each piece of work in progress found, in any thread."""


@contextmanager
def workspace() -> Iterator[None]:
    """Let Python recurse as deep as `MAX_NESTING` takes it, and let `dims` remember its answers."""
    with _lock:
        _limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_limits[-1], _FRAMES_PER_LEVEL * MAX_NESTING))
    try:
        yield
    finally:
        with _lock:
            sys.setrecursionlimit(_limits.pop())
            if not _limits:
                trim()
