"""The commands. Each is the `command` of the module that has its name."""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

import click

from inferlint.cli.failures import complain, failure
from inferlint.cli.status import FAILED, INTERRUPTED, PIPE_CLOSED
from inferlint.text.spelling import did_you_mean
from inferlint.text.terminal import printable
from inferlint.version import __version__

COMMANDS = (
    "check",
    "fix",
    "cost",
    "report",
    "shapes",
    "why",
    "annotate",
    "diff",
    "link",
    "ops",
    "targets",
    "explain",
)


class _Commands(click.Group):
    """Imports only the command that runs, and ends it without a traceback whatever happens."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            hint = did_you_mean(cmd_name, COMMANDS) or f"; the commands are {', '.join(COMMANDS)}"
            ctx.fail(f"unknown command {cmd_name!r}{hint}")
        command: click.Command = importlib.import_module(f"inferlint.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
            ctx.color = False
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # For the last flush.
            ctx.exit(PIPE_CLOSED)
        except click.UsageError as error:  # It may quote a file name from a glob.
            raise click.UsageError(printable(error.format_message()), error.ctx) from error
        except click.exceptions.Exit:
            raise
        except Exception as error:
            complain(failure(error))
            ctx.exit(FAILED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="inferlint %(version)s")
def cli() -> None:
    """Infer the dtypes and shapes in ONNX and Caffe2 nets, and find their faults.

    Exit status: 0 clean, 1 findings, 2 could not do the job.
    """
