"""`inferlint why`."""

from pathlib import Path

import click

from inferlint.cli.options import PATH, Options, model_options
from inferlint.describe.why import why
from inferlint.render import chains

_FORMATS = {"text": chains.text, "mermaid": chains.mermaid, "dot": chains.dot}


@click.command("why")
@click.argument("model", type=PATH)
@click.argument("value")
@click.option("--axis", type=int, metavar="K", help="Trace only this axis; -1 is the last.")
@click.option(
    "--format",
    "form",
    type=click.Choice(list(_FORMATS)),
    default="text",
    help="List the nodes, or draw them with the shapes on the edges.",
)
@model_options
def command(model: Path, value: str, axis: int | None, form: str, options: Options) -> None:
    """Show the nodes that gave a value its shape, or that lost it."""
    [job] = options.jobs(model)
    click.echo(_FORMATS[form](why(job.analyze(), value, axis)))
