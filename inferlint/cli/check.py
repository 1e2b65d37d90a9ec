"""`inferlint check`."""

from pathlib import Path

import click

from inferlint.cli.options import FINDINGS, PATH, Options, model_options
from inferlint.render import printable


@click.command("check")
@click.argument("paths", nargs=-1, required=True, type=PATH)
@model_options
def command(paths: tuple[Path, ...], options: Options) -> None:
    """Report the faults in models."""
    found = [d for path in paths for d in options.analyze(path).diagnostics]
    for d in found:
        click.echo(printable(f"{d.severity}[{d.code}]: {d.node}: {d.message}"))
    if any(d.severity == "error" for d in found):
        raise SystemExit(FINDINGS)
