"""`inferlint fix`."""

from __future__ import annotations

from pathlib import Path

import click

from inferlint.cli.options import PATH, Options, model_options
from inferlint.cli.signals import tidy_on_termination
from inferlint.cli.status import FINDINGS
from inferlint.fixes.pipeline import Order, fix
from inferlint.fixes.result import RefusedError
from inferlint.readers.sources import resolved
from inferlint.text.spelling import counted
from inferlint.text.terminal import printable
from inferlint.writer.document import Document


@click.command("fix")
@click.argument("model", type=PATH)
@click.option("-o", "--output", type=PATH, help="The model to write; may be MODEL.")
@click.option("--fold", is_flag=True, help="Fold constants, and drop nodes that do nothing.")
@click.option("--target", metavar="NAME|FILE", help="A backend that must be able to run it.")
@click.option("--unsafe", is_flag=True, help="Also apply the fixes that change results.")
@click.option("--dry-run", is_flag=True, help="Print the edits, and write nothing.")
@model_options
def command(
    model: Path,
    output: Path | None,
    fold: bool,
    target: str | None,
    unsafe: bool,
    dry_run: bool,
    options: Options,
) -> None:
    """Repair an ONNX model, free its frozen sizes, or make it static.

    --input frees or changes an input's sizes, and --dim and --value fix them. Only flags do so: the
    sizes in a config say how to check a model, not how to change it.
    """
    if output is None and not dry_run:
        raise click.UsageError("give the model to write with -o, or use --dry-run")
    flags = options.flags
    if flags.assume:
        raise click.UsageError("a model cannot hold --assume; fix a size with --dim")
    order = Order(flags.inputs, flags.dims, flags.values, flags.batch, target, fold, unsafe)
    try:
        with tidy_on_termination():
            repair = fix(Document(resolved(model)), order, None if dry_run else output)
    except RefusedError as refusal:
        click.echo(f"{click.style('refused', 'red', bold=True)}: {refusal}", err=True)
        raise SystemExit(FINDINGS) from refusal
    edits = counted(len(repair.changes), "edit")
    lines = [
        *map(str, repair.changes),
        *(f"assumed: {assumption}" for assumption in repair.assumptions),
        *(f"Copied the weights to {copy}." for copy in repair.copies),
        f"Would make {edits}; wrote nothing." if dry_run else f"Wrote {output} with {edits}.",
    ]
    click.echo("\n".join(map(printable, lines)))
