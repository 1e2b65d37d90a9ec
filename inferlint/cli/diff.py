"""`inferlint diff`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import click

from inferlint.cli.failures import complain, failure
from inferlint.cli.options import PATH, Job, Options, model_options
from inferlint.cli.pairs import Pair, in_folders, since
from inferlint.cli.status import FAILED, FINDINGS
from inferlint.compare.breaking import Break, breaks
from inferlint.compare.nets import compare
from inferlint.compare.summary import summarize
from inferlint.errors import InferlintError
from inferlint.render import as_json, changes, differences
from inferlint.report import FORMAT
from inferlint.text.spelling import counted
from inferlint.text.terminal import printable


class _Answer(NamedTuple):
    fails: bool
    text: str
    document: dict[str, Any]


def _of_breaks(found: list[Break]) -> _Answer:
    document = {"format": FORMAT, "breaking": [each._asdict() for each in found]}
    return _Answer(bool(found), changes.breaking(found), document)


def _answer(a: Job, b: Job, *, interface: bool, breaking: bool, summary: bool) -> _Answer:
    """With both, the summary is printed, and what breaks decides the exit status."""
    if not (breaking or summary):
        found = compare(a.check(), b.check(), interface=interface)
        return _Answer(not found.same, differences.text(found), found.to_dict())
    old, new = a.analyze(), b.analyze()
    if not summary:
        return _of_breaks(breaks(old, new))
    counts = summarize(old, new)
    answer = _Answer(not counts.same, changes.summary(counts), counts.to_dict())
    if not breaking:
        return answer
    gate = _of_breaks(breaks(old, new))
    return _Answer(gate.fails, f"{answer.text}\n\n{gate.text}", answer.document | gate.document)


@click.command("diff")
@click.argument("paths", nargs=-1, type=PATH, metavar="A B")
@click.option("--interface", is_flag=True, help="Compare only inputs, outputs and input sizes.")
@click.option("--breaking", is_flag=True, help="Fail only on what breaks a caller of A.")
@click.option("--summary", is_flag=True, help="Count what changed, in one screen.")
@click.option(
    "--against",
    metavar="GIT_REV",
    help="Compare the models at any paths, by default here, with this revision of them.",
)
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
@model_options
def command(
    paths: tuple[Path, ...], against: str | None, form: str, options: Options, **modes: bool
) -> None:
    """Compare two nets by their dataflow, or the nets of two folders.

    Their names and the order of their nodes do not count.
    """
    if modes["interface"] and (modes["breaking"] or modes["summary"]):
        raise click.UsageError("--interface goes with neither --breaking nor --summary")
    if against is None and len(paths) != 2:
        raise click.UsageError("give two models, two folders, or --against GIT_REV")
    if against is None and not any(path.is_dir() for path in paths):
        a, b = options.jobs(*paths)
        answer = _answer(a, b, **modes)
        click.echo(as_json(answer.document) if form == "json" else answer.text)
        raise SystemExit(FINDINGS if answer.fails else 0)
    if against is None:
        pairs = in_folders(paths[0], paths[1], options)
    else:
        pairs = since(against, paths or [Path()], options)
    _compare_all(pairs, options, form, lambda a, b: _answer(a, b, **modes))


def _compare_all(
    pairs: Iterable[Pair], options: Options, form: str, answer: Callable[[Job, Job], _Answer]
) -> None:
    """One that cannot be read does not stop the others."""
    answers, failed = {}, False
    for name, old, new, like in pairs:
        try:
            if new is None:
                answers[name] = _of_breaks([Break("model", None, "the model is gone")])
            else:
                answers[name] = answer(options.job(old, like), options.job(new))
        except InferlintError as error:
            complain(f"{name}: {failure(error)}")
            failed = True
    failing = {name: each for name, each in answers.items() if each.fails}
    if form == "json":
        files = [{"path": name, **each.document} for name, each in answers.items()]
        click.echo(as_json({"format": FORMAT, "files": files}))
    else:
        blocks = [f"{click.style(printable(n), bold=True)}\n{a.text}" for n, a in failing.items()]
        ending = f"Compared {counted(len(answers), 'model')}: {len(failing) or 'none'} failed."
        click.echo("\n\n".join([*blocks, ending]))
    raise SystemExit(FAILED if failed else FINDINGS if failing else 0)
