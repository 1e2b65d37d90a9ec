"""`inferlint link`."""

from pathlib import Path

import click

from inferlint.cli.options import PATH, Options, model_options
from inferlint.cli.status import FINDINGS
from inferlint.linking.link import link
from inferlint.render import as_json, links


@click.command("link")
@click.argument("models", type=PATH, nargs=-1, required=True)
@click.option(
    "--wire",
    "wires",
    multiple=True,
    metavar="OUT=IN",
    help="Feed an output to an input, as in 'present.*=past.*'. Either may be MODEL:NAME.",
)
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
@model_options
def command(models: tuple[Path, ...], wires: tuple[str, ...], form: str, options: Options) -> None:
    """Check that models fit together.

    An output feeds the inputs of its name in later models, or those that it is wired to.
    """
    found = link([job.analyze() for job in options.jobs(*models)], wires)
    click.echo(as_json(found.to_dict()) if form == "json" else links.text(found))
    if not found.fits:
        raise SystemExit(FINDINGS)
