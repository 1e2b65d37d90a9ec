"""`inferlint explain`."""

from __future__ import annotations

from pathlib import Path

import click

from inferlint.cli.options import PATH
from inferlint.codes import CODES
from inferlint.engine.plugins import load_file, load_installed
from inferlint.project.settings import checked_code
from inferlint.render.codes import page
from inferlint.text.terminal import aligned


@click.command("explain")
@click.argument("code", required=False)
@click.option(
    "--rules",
    multiple=True,
    type=PATH,
    metavar="FILE.py",
    help="A file of rules with codes of its own.",
)
def command(code: str | None, rules: tuple[Path, ...]) -> None:
    """Say what a diagnostic code means, with an example. With no CODE, list them all."""
    for file in rules:
        load_file(file)
    if code is None:
        load_installed()
        rows = ((name, entry.severity, entry.summary) for name, entry in CODES.items())
        click.echo("\n".join(aligned(rows)))
    else:
        click.echo(page(checked_code(code)).rstrip())
