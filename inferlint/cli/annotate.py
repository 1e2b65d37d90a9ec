"""`inferlint annotate`."""

from pathlib import Path

import click

from inferlint.cli.options import PATH, Options, model_options
from inferlint.cli.signals import tidy_on_termination
from inferlint.cli.status import FINDINGS
from inferlint.fixes.declare import declare
from inferlint.text.spelling import counted
from inferlint.text.terminal import printable
from inferlint.writer import files
from inferlint.writer.document import Document


@click.command("annotate")
@click.argument("model", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The model to write; may be MODEL.")
@click.option("--fix", is_flag=True, help="Also replace the declarations that are false.")
@model_options
def command(model: Path, output: Path, fix: bool, options: Options) -> None:
    """Write the inferred shapes into a copy of an ONNX model."""
    if options.flags.assume or options.flags.values:
        raise click.UsageError("a model cannot declare --assume or --value; fix a size with --dim")
    (job,) = options.jobs(model)
    document = Document(model)
    analysis = job._replace(settings=job.settings._replace(assume=(), values={})).analyze()
    tally = declare(document.proto, analysis, fix=fix)
    with tidy_on_termination():
        lines = [f"Copied the weights to {copy}." for copy in files.save(document, output)]
    fixed = f", and fixed {counted(tally['fixed'], 'declaration')}" if tally["fixed"] else ""
    lines.append(f"Wrote {output} with the types of {counted(tally['declared'], 'value')}{fixed}.")
    if tally["false"]:
        lines.append(f"Left {counted(tally['false'], 'false declaration')}; --fix replaces them.")
    if tally["unknown"]:
        lines.append(f"Could not infer {counted(tally['unknown'], 'value')}; `check` says why.")
    click.echo("\n".join(map(printable, lines)))
    if tally["false"] or tally["unknown"]:
        raise SystemExit(FINDINGS)
