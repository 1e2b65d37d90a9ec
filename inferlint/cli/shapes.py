"""`inferlint shapes`."""

from __future__ import annotations

from pathlib import Path

import click

from inferlint.cli.options import PATH, Options, assertion_option, model_options
from inferlint.cli.serving import SERVING_FORMATS, print_settings
from inferlint.cli.status import FINDINGS
from inferlint.codes import Severity
from inferlint.render import as_json, table, text
from inferlint.report import Report


@click.command("shapes")
@click.argument("model", type=PATH)
@model_options
@assertion_option
@click.option("--interface", is_flag=True, help="Only the inputs, the outputs and the contract.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", *SERVING_FORMATS]),
    default="text",
    show_default=True,
    help="triton writes a config.pbtxt, and trtexec the flags of an optimization profile.",
)
def command(
    model: Path, options: Options, severity: dict[str, Severity], interface: bool, form: str
) -> None:
    """Print the dtype and shape of every value.

    The sizes at which the model runs follow them.
    """
    [job] = options.flagged(severity=severity).jobs(model)
    if form in SERVING_FORMATS:
        print_settings(job, form)
        return
    analysis, diagnostics = job.check()
    report = Report(job.request, analysis, job.settings.judge(diagnostics))
    if form == "json":
        click.echo(as_json(report.to_dict() | ({"values": {}} if interface else {}), indent=None))
    else:
        click.echo(table.shapes(report, interface=interface))
        for found in report.diagnostics:
            if found.severity != "note":
                click.echo(f"\n{text.block(found)}", err=True)
    if any(found.severity == "error" for found in report.diagnostics):
        raise SystemExit(FINDINGS)
