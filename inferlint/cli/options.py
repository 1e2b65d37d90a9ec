"""What the commands share: the flags that say how a model is used, and the config."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click

from inferlint.engine.plugins import load_file
from inferlint.errors import InferlintError
from inferlint.ir.analysis import Analysis
from inferlint.ir.graph import Model
from inferlint.project import config
from inferlint.project.config import Config
from inferlint.project.names import Names, refuse_unused
from inferlint.project.settings import (
    Settings,
    checked_assumption,
    checked_size,
    checked_spec,
    checked_value,
)
from inferlint.readers import read
from inferlint.request import Request, Result

_ASSERTION_VARIABLE = "INFERLINT_ASSERT_SHAPEINFERENCE"

PATH = click.Path(path_type=Path, readable=False)
"""A path as it was typed. Whoever opens it says what is wrong with it."""


class Job(NamedTuple):
    """A model that was read, and those of the settings that apply to it."""

    path: Path
    model: Model
    names: Names
    settings: Settings

    @property
    def request(self) -> Request:
        return self.settings.request(self.model)

    def analyze(self) -> Analysis:
        with self.naming_the_file():
            return self.request.analyze()

    def check(self, target: str | Path | None = None) -> Result:
        with self.naming_the_file():
            return self.settings.request(self.model, target).check()

    @contextmanager
    def naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except InferlintError as error:
            raise InferlintError(f"{self.path}: {error}") from error


class Options(NamedTuple):
    """The flags of `model_options`, and the config beneath them."""

    flags: Settings
    config: Config
    rules: tuple[Path, ...]
    scan_weights: bool = False
    targets: tuple[str, ...] = ()
    """Those of a repeated `--target`. A single one is among the flags."""

    def jobs(self, *paths: Path) -> list[Job]:
        """Read models. A flag applies to those that have its name, and one of them must."""
        jobs = [self.job(path) for path in paths]
        refuse_unused(self.flags, [job.names for job in jobs])
        return jobs

    def job(self, path: Path, like: Path | None = None) -> Job:
        """Read one of many models. The overrides for it, or for the file `like`, must fit it."""
        self.load_rules()  # A worker process may start without them.
        own = self.config.overrides_for(like or path)
        configured = self.config.settings.under(own)
        settings = configured.under(self.flags)
        model = read(path, settings.init_net, settings.inputs, scan=self.scan_weights)
        try:
            refuse_unused(own, [Names.of(model, configured.inputs)])
        except InferlintError as error:
            raise InferlintError(f"{path}: an override in {self.config.path}: {error}") from error
        names = Names.of(model, settings.inputs)
        return Job(path, model, names, names.applicable(settings))

    def load_rules(self) -> None:
        for file in (*self.config.rules, *self.rules):
            load_file(file)

    def flagged(self, **flags: Any) -> Options:
        """With the settings that a command has flags of its own for."""
        return self._replace(flags=self.flags.under(Settings(**flags)))


def checked(read: Callable[[Any], Any]) -> Callable[..., Any]:
    """A callback that reads a flag's value, and makes an `InferlintError` a usage error."""

    def callback(_ctx: click.Context, _flag: click.Parameter, value: Any) -> Any:
        try:
            return read(value)
        except InferlintError as error:
            raise click.BadParameter(str(error)) from error

    return callback


def _assignments(example: str, read: Callable[[str], Any]) -> Callable[..., Any]:
    def pairs(texts: Sequence[str]) -> dict[str, Any]:
        values = {}
        for text in texts:
            name, _, value = text.rpartition("=")
            if not name:
                raise InferlintError(f"{text!r} is not of the form {example}")
            values[name.strip()] = read(value.strip())
        return values

    return checked(pairs)


def _size(text: str) -> int:
    return checked_size(int(text) if text.isdecimal() and len(text) < 20 else text)


def _value(text: str) -> int:
    if re.fullmatch(r"-?[0-9]{1,19}", text):
        return int(text)
    return checked_value({"true": True, "false": False}.get(text.lower(), text))


def _severities(asserted: bool | None) -> dict[str, str]:
    """The variable is read here, since click 8.2 takes a false one for none."""
    if asserted is None and (word := os.environ.get(_ASSERTION_VARIABLE)):
        asserted = click.BOOL.convert(word, None, None)
    return {} if asserted is None else {"not-inferred": "error" if asserted else "warning"}


assertion_option = click.option(
    "--assert-inferred/--no-assert-inferred",
    "severity",
    default=None,
    callback=checked(_severities),
    help="Whether an output that was not inferred is an error, as by default, or a warning. "
    f"{_ASSERTION_VARIABLE}=0 makes it a warning too.",
)


def model_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the shared flags. It gets them as one argument, `options`."""

    @click.option(
        "--input",
        "inputs",
        multiple=True,
        metavar="NAME=TYPE",
        callback=_assignments("x=float32[batch,3,224,224]", checked_spec),
        help="The type of an input, as in 'x=float32[batch,3,224,224]'.",
    )
    @click.option(
        "--dim",
        "dims",
        multiple=True,
        metavar="NAME=SIZE",
        callback=_assignments("batch=4", _size),
        help="Fix a dynamic axis, as in batch=4.",
    )
    @click.option(
        "--value",
        "values",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_assignments("use_cache_branch=true", _value),
        help="Fix an input of one boolean or integer, as in use_cache_branch=true.",
    )
    @click.option(
        "--assume",
        multiple=True,
        metavar="CONDITION",
        callback=checked(lambda texts: tuple(map(checked_assumption, texts))),
        help="The sizes that you ship, as in 'seq <= 512', or the bounds of an input's elements.",
    )
    @click.option("--batch", metavar="NAME", help="The axis that is the batch, or 'none'.")
    @click.option("--init-net", type=PATH, metavar="FILE", help="The init net of a Caffe2 model.")
    @click.option(
        "--rules",
        multiple=True,
        type=PATH,
        metavar="FILE.py",
        help="A Python file of inference rules.",
    )
    @click.option(
        "--config",
        "file",
        type=PATH,
        metavar="FILE",
        help="The config file, in place of the nearest.",
    )
    @click.option("--no-config", is_flag=True, help="Read no config file.")
    @functools.wraps(function)
    def command(file: Path | None, no_config: bool, rules: tuple[Path, ...], **others: Any) -> Any:
        shared = ("inputs", "dims", "values", "assume", "batch", "init_net")
        flags = Settings(**{name: others.pop(name) for name in shared})
        found = Config() if no_config else config.load(file) if file else config.find(Path.cwd())
        options = Options(flags, found, rules)
        options.load_rules()
        found.refuse_unknown_codes()
        return function(options=options, **others)

    return command
