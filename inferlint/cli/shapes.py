"""`inferlint shapes`."""

import json
from pathlib import Path

import click

from inferlint.cli.options import PATH, Options, model_options
from inferlint.render import printable


@click.command("shapes")
@click.argument("model", type=PATH)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@model_options
def command(model: Path, form: str, options: Options) -> None:
    """Print the dtype and shape of every value."""
    report = options.analyze(model)
    if form == "json":
        click.echo(json.dumps(report.to_dict()))
        return
    for name, info in {**report.inputs, **report.values}.items():
        click.echo(printable(f"{name}  {info.type}"))
