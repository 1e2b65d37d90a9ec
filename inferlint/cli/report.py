"""`inferlint report`."""

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import quote

import click

from inferlint.cli.failures import complain, failure
from inferlint.cli.files import models_in
from inferlint.cli.options import PATH, Job, Options, model_options
from inferlint.cli.signals import tidy_on_termination
from inferlint.cli.status import FAILED
from inferlint.costing import Cost
from inferlint.errors import InferlintError
from inferlint.project.names import refuse_unused
from inferlint.render.html.page import Entry, Verdict, index, page
from inferlint.serving import check_served
from inferlint.text.spelling import counted
from inferlint.text.terminal import printable
from inferlint.writer.drafts import replacing


@click.command("report")
@click.argument("path", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The page to write, FILE.html.")
@click.option("--target", metavar="NAME|FILE", help="A backend that must be able to run it.")
@model_options
def command(path: Path, output: Path, target: str | None, options: Options) -> None:
    """Write a page about a model, which needs no network or server.

    For a folder the page is an index, with the page of each model in a folder beside it.
    """
    if output.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError(f"the output is a page; name it .html, not {output.name!r}")
    options = options.flagged(target=target)
    with tidy_on_termination():
        if path.is_dir():
            _report_folder(path, output, options)
        else:
            (job,) = options.jobs(path)
            entry = _report(job, path.name, output)
            click.echo(printable(f"Wrote {output}. {entry.verdict.text}."))


def _report(job: Job, name: str, output: Path) -> Entry:
    analysis, found = job.check(job.settings.target)
    diagnostics = job.settings.judge([*found, *check_served(job.model)])
    _write(output, page(name, analysis, diagnostics))
    return Entry(name, Verdict.of(diagnostics), cost=Cost(analysis))


def _report_folder(folder: Path, output: Path, options: Options) -> None:
    if not (models := models_in([folder], options.config, only_nets=True)):
        raise InferlintError(f"there are no models to report on in {folder}")
    entries, names = [], []
    for model in models:
        name = model.relative_to(folder).as_posix()
        link = f"{output.stem}_models/{name}.html"
        try:
            job = options.job(model)
            (output.parent / link).parent.mkdir(parents=True, exist_ok=True)
            entry = _report(job, name, output.parent / link)
        except InferlintError as error:
            complain(failure(error))
            entries.append(Entry(name, Verdict("error", f"Not checked: {error}")))
        else:
            entries.append(entry._replace(link=quote(os.fsencode(link))))
            names.append(job.names)
    _write(output, index(folder.resolve().name, entries))
    click.echo(printable(f"Wrote {output}, with {counted(len(names), 'model')}."))
    if len(names) < len(models):
        raise SystemExit(FAILED)
    refuse_unused(options.flags, names)


def _write(path: Path, text: str) -> None:
    with replacing(Path(os.path.realpath(path))) as file:
        file.write(text.encode(errors="backslashreplace"))
