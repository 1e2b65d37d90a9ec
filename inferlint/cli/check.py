"""`inferlint check`."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inferlint.cli.batch import check_all
from inferlint.cli.failures import complain, warn
from inferlint.cli.files import models_in
from inferlint.cli.idle import idle_settings
from inferlint.cli.options import PATH, Options, assertion_option, model_options
from inferlint.cli.signals import tidy_on_termination
from inferlint.cli.status import FAILED, FINDINGS
from inferlint.codes import SEVERITIES, Severity, at_least
from inferlint.errors import InferlintError
from inferlint.project.names import refuse_unused
from inferlint.project.settings import checked_code

if TYPE_CHECKING:
    from inferlint.project.baseline import Baseline

_FORMATS = {
    "text": ("text", "full"),
    "concise": ("text", "concise"),
    "json": ("json", "document"),
    "sarif": ("sarif", "log"),
    "github": ("github", "commands"),
}
"""The module of `inferlint.render` that writes each, and its function."""


def _codes(flag: str, lists: Sequence[str]) -> tuple[str, ...]:
    try:
        return tuple(checked_code(code.strip()) for codes in lists for code in codes.split(","))
    except InferlintError as error:
        raise click.BadParameter(str(error), param_hint=repr(flag)) from error


def _refuse_bad_targets(options: Options) -> None:
    """Once, and not for each model."""
    overrides = (override.settings for override in options.config.overrides)
    settings = (options.flags, options.config.settings, *overrides)
    for target in (*options.targets, *(each.target for each in settings)):
        if target is not None:
            from inferlint.targets.load import load

            load(target)


def _baseline(path: Path | None, update: bool) -> Baseline | None:
    if path is None:
        if update:
            raise click.UsageError("--update-baseline needs --baseline, or baseline in the config")
        return None
    from inferlint.project.baseline import Baseline

    return Baseline(path, may_be_new=update)


@click.command("check")
@click.argument("paths", nargs=-1, required=True, type=PATH)
@model_options
@click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="NAME|FILE",
    help="A backend that must be able to run it. With several, a table compares them.",
)
@click.option(
    "--scan-weights",
    is_flag=True,
    help="Read the large weights too, and look for infinity and NaN.",
)
@click.option(
    "--require-static",
    is_flag=True,
    default=None,
    help="Report the inputs and nodes that keep a model dynamic.",
)
@assertion_option
@click.option(
    "--select",
    multiple=True,
    metavar="CODES",
    help="Report only these codes, separated by commas.",
)
@click.option(
    "--ignore",
    multiple=True,
    metavar="CODES",
    help="Do not report these codes.",
)
@click.option(
    "--fail-on",
    type=click.Choice(SEVERITIES),
    help="The least severity that gives exit status 1. The default is error.",
)
@click.option(
    "--baseline", type=PATH, metavar="FILE", help="Count only the findings that this file lacks."
)
@click.option("--update-baseline", is_flag=True, help="Accept all findings into the baseline.")
@click.option("--format", "form", type=click.Choice(_FORMATS), default="text", show_default=True)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many files to check at once. By default one for each CPU, when that pays.",
)
@click.option(
    "--only-nets",
    is_flag=True,
    help="Pass over named files that are excluded or are no nets, as in a folder.",
)
def command(
    paths: tuple[Path, ...],
    options: Options,
    targets: tuple[str, ...],
    scan_weights: bool,
    require_static: bool | None,
    severity: dict[str, Severity],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    fail_on: Severity | None,
    baseline: Path | None,
    update_baseline: bool,
    form: str,
    jobs: int | None,
    only_nets: bool,
) -> None:
    """Report the faults in models, or in folders of them."""
    select, ignore = _codes("--select", select), _codes("--ignore", ignore)
    target, several = (targets[0], ()) if len(targets) == 1 else (None, (*dict.fromkeys(targets),))
    options = options.flagged(
        target=target,
        severity=severity,
        select=frozenset(select) or None,
        ignore=ignore,
        require_static=require_static or None,
    )._replace(scan_weights=scan_weights, targets=several)
    _refuse_bad_targets(options)
    models = models_in(paths, options.config, only_nets=only_nets)
    if not models and not only_nets:
        raise InferlintError(f"there are no models to check in {', '.join(map(str, paths))}")
    if options.flags.init_net and len(models) > 1:
        raise InferlintError("--init-net is for one net; for several, set init-net in the config")
    accepted = _baseline(baseline or options.config.baseline, update_baseline)
    results = check_all(models, options, jobs)
    outcomes = [outcome for outcome, _ in results]
    failures = [outcome.failure for outcome in outcomes if outcome.failure]
    for failure in failures:
        complain(failure)
    if not failures and not only_nets:
        refuse_unused(options.flags, [names for _, names in results if names])
        checked = {outcome.path: names for outcome, names in results if names}
        for line in idle_settings(options.config, checked, paths):
            warn(f"{options.config.path}: {line}")
    if accepted:
        from inferlint.cli.baseline import sifted

        with tidy_on_termination():
            outcomes = sifted(outcomes, accepted, update=update_baseline)
    module, function = _FORMATS[form]
    if output := getattr(importlib.import_module(f"inferlint.render.{module}"), function)(outcomes):
        click.echo(output)
    failing = at_least(fail_on or options.config.fail_on)
    if failures:
        raise SystemExit(FAILED)
    if any(found.severity in failing for outcome in outcomes for found in outcome.diagnostics):
        raise SystemExit(FINDINGS)
