"""`inferlint targets`."""

from __future__ import annotations

import click

from inferlint.targets.catalog import names
from inferlint.targets.load import load, versions
from inferlint.text.terminal import aligned


@click.command("targets")
def command() -> None:
    """List the shipped targets, their versions, and how each was checked."""
    rows = [("Name", "Versions", "Backend", "Checked")]
    for name in names():
        target = load(name)
        checked = ": ".join(filter(None, target.checked or ()))
        rows.append((name, _span(versions(name)), target.description, checked))
    click.echo("\n".join(aligned(rows)))


def _span(known: list[str]) -> str:
    return f"{known[0]} to {known[-1]}" if len(known) > 2 else ", ".join(known)
