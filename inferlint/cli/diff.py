"""`inferlint diff`."""

from pathlib import Path

import click

from inferlint.cli.options import PATH, Options, model_options
from inferlint.cli.status import FINDINGS
from inferlint.compare.nets import compare
from inferlint.render import as_json, differences


@click.command("diff")
@click.argument("a", type=PATH)
@click.argument("b", type=PATH)
@click.option("--interface", is_flag=True, help="Compare only inputs, outputs and input sizes.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
@model_options
def command(a: Path, b: Path, interface: bool, form: str, options: Options) -> None:
    """Compare two nets by their dataflow.

    Their names and the order of their nodes do not count.
    """
    found = compare(*(job.check() for job in options.jobs(a, b)), interface=interface)
    click.echo(as_json(found.to_dict()) if form == "json" else differences.text(found))
    if not found.same:
        raise SystemExit(FINDINGS)
