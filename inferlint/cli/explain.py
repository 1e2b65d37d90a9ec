"""`inferlint explain`."""

from __future__ import annotations

import click

from inferlint.config import checked_code
from inferlint.diagnostics import CODES
from inferlint.explain.codes import page
from inferlint.render import aligned


@click.command("explain")
@click.argument("code", required=False)
def command(code: str | None) -> None:
    """Say what a diagnostic code means, with an example. With no CODE, list them all."""
    if code is None:
        rows = ((name, entry.severity, entry.summary) for name, entry in CODES.items())
        click.echo("\n".join(aligned(rows)))
    else:
        click.echo(page(checked_code(code)).rstrip())
