"""`inferlint shapes`."""

from __future__ import annotations

from pathlib import Path

import click

from inferlint.cli.options import PATH, Options, assertion_option, model_options
from inferlint.cli.status import FINDINGS
from inferlint.codes import Severity
from inferlint.render import as_json, table, text
from inferlint.report import Report


@click.command("shapes")
@click.argument("model", type=PATH)
@model_options
@assertion_option
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
def command(model: Path, options: Options, severity: dict[str, Severity], form: str) -> None:
    """Print the dtype and shape of every value.

    The sizes at which the model runs follow them.
    """
    [job] = options.flagged(severity=severity).jobs(model)
    analysis, diagnostics = job.check()
    report = Report(job.request, analysis, job.settings.judge(diagnostics))
    if form == "json":
        click.echo(as_json(report.to_dict(), indent=None))
    else:
        click.echo(table.shapes(report))
        for found in report.diagnostics:
            if found.severity != "note":
                click.echo(f"\n{text.block(found)}", err=True)
    if any(found.severity == "error" for found in report.diagnostics):
        raise SystemExit(FINDINGS)
