"""`inferlint cost`."""

from __future__ import annotations

from pathlib import Path

import click

from inferlint.cli.options import PATH, Options, checked, model_options
from inferlint.cli.status import FINDINGS
from inferlint.costing import Cost, read_bytes
from inferlint.render import as_json, costs
from inferlint.text.terminal import printable


@click.command("cost")
@click.argument("model", type=PATH)
@model_options
@click.option(
    "--budget",
    metavar="BYTES",
    callback=checked(lambda text: None if text is None else read_bytes(text)),
    help="Find the most that the one open size can be within so much memory, as in 2GiB.",
)
@click.option("--depth", type=click.IntRange(min=0), default=2, help="How many levels of modules.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
def command(model: Path, options: Options, budget: int | None, depth: int, form: str) -> None:
    """Print a model's MACs, parameters and memory, as formulas in its input sizes."""
    (job,) = options.jobs(model)
    analysis = job.analyze()
    cost = Cost(analysis)
    fit = None if budget is None else cost.within(budget)
    if form == "json":
        click.echo(as_json(cost.to_dict() | ({"budget": fit._asdict()} if fit else {})))
    else:
        click.echo(costs.text(cost.as_meant(), depth, fit))
    if faults := analysis.faults:
        problem = f"the figures are incomplete, since the model has an error: {faults[0].message}"
        click.echo(printable(f"{model}: {problem}"), err=True)
    if faults or (fit and fit.size is None):
        raise SystemExit(FINDINGS)
