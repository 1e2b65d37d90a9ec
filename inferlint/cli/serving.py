"""The formats of `inferlint shapes` that are settings for a server."""

from __future__ import annotations

import importlib

import click

from inferlint.cli.options import Job
from inferlint.cli.status import FINDINGS
from inferlint.engine.workspace import workspace
from inferlint.errors import InferlintError
from inferlint.render import text
from inferlint.request import Request
from inferlint.text.terminal import printable

SERVING_FORMATS = ("triton", "trtexec")
"""Each is written by the `settings` of the module of `inferlint.serving` that has its name."""


def print_settings(job: Job, form: str) -> None:
    """Only they go to stdout. An assumption is a bound here, so not every size in it must run."""
    if job.model.ir_version is None:
        raise InferlintError(f"{job.path}: --format {form} is for ONNX models, not Caffe2 nets")
    analysis, diagnostics = job.check()
    severity = {**job.settings.severity, "assumption-violated": "warning"}
    shown = job.settings._replace(severity=severity).judge(diagnostics)
    for found in shown:
        if found.severity != "note":
            click.echo(f"{text.block(found)}\n", err=True)
    if not analysis.faults:
        write = importlib.import_module(f"inferlint.serving.{form}").settings
        with workspace(), job.naming_the_file():
            settings, remarks = write(analysis, Request(job.model).analyze())
        for remark in remarks:
            click.echo(f"note: {printable(remark)}", err=True)
        click.echo(settings, nl=bool(settings))
    if analysis.faults or any(found.severity == "error" for found in shown):
        raise SystemExit(FINDINGS)
