"""The command line. Each command is the `command` of the module that has its name."""

from __future__ import annotations

import importlib
from typing import Any

import click

from inferlint import __version__
from inferlint.cli.options import FAILED, complain
from inferlint.errors import InferlintError

COMMANDS = ("check", "shapes", "why", "annotate", "diff", "ops", "explain")


class _Commands(click.Group):
    """Imports only the command that runs, and turns its `InferlintError` into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InferlintError as error:
            complain(error)
            ctx.exit(FAILED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="inferlint %(version)s")
def cli() -> None:
    """Infer the dtypes and shapes in ONNX and Caffe2 nets, and find their faults.

    Exit status: 0 clean, 1 findings, 2 could not do the job.
    """


def main() -> None:
    cli(prog_name="inferlint")
