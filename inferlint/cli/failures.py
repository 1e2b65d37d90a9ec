"""The one line that says why a job could not be done."""

from __future__ import annotations

from pathlib import Path

import click

from inferlint.errors import InferlintError
from inferlint.text.terminal import printable


def failure(error: Exception) -> str:
    """Why a job could not be done."""
    if isinstance(error, InferlintError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"a bug in inferlint: {error!r} at {Path(frame.filename).name}:{frame.lineno}"


def warn(message: str) -> None:
    click.echo(f"{click.style('warning', 'yellow', bold=True)}: {printable(message)}", err=True)


def complain(message: str) -> None:
    click.echo(f"{click.style('error', 'red', bold=True)}: {printable(message)}", err=True)
