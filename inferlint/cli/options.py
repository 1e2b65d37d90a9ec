"""What the commands share: the options that describe a model's use, and exit statuses."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import click

from inferlint.api import analyze
from inferlint.render import printable
from inferlint.report import Report

CLEAN, FINDINGS, FAILED = 0, 1, 2
PATH = click.Path(path_type=Path, readable=False)
"""A path as it was typed. Whoever opens it says what is wrong with it."""


class Options(NamedTuple):
    """The flags of `model_options`."""

    inputs: Mapping[str, str]
    dims: Mapping[str, int]
    init_net: Path | None
    assume: tuple[str, ...]

    def analyze(self, path: Path) -> Report:
        """Analyze the only model of a command."""
        return analyze(path, self.inputs, self.dims, self.init_net, assume=self.assume)

    def analyze_all(self, *paths: Path) -> list[Report]:
        """Analyze several. A flag applies to those that have its name, and one of them must."""
        return [self.analyze(path) for path in paths]


def model_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the shared flags. It gets them as one argument, `options`."""

    @click.option("--input", "inputs", multiple=True)
    @click.option("--dim", "dims", multiple=True)
    @click.option("--init-net", type=PATH)
    @click.option("--assume", multiple=True)
    @functools.wraps(function)
    def command(inputs: Any, dims: Any, init_net: Any, assume: Any, **others: Any) -> Any:
        inputs = dict(text.rsplit("=", 1) for text in inputs)
        dims = {name: int(size) for name, size in (text.rsplit("=", 1) for text in dims)}
        return function(options=Options(inputs, dims, init_net, assume), **others)

    return command


def complain(error: object) -> None:
    """Say in one line why a job could not be done."""
    click.echo(f"{click.style('error', 'red', bold=True)}: {printable(str(error))}", err=True)
