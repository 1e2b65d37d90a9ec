"""`inferlint ops`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import click

from inferlint.cli.options import PATH, Options, model_options
from inferlint.cli.status import FINDINGS
from inferlint.engine.registry import find_rule, known_operators
from inferlint.ir.graph import Graph, Model
from inferlint.readers.toml import choice
from inferlint.text.spelling import counted
from inferlint.text.terminal import aligned

_DIALECTS = {"onnx": "ai.onnx", "onnx_ml": "ai.onnx.ml", "microsoft": "com.microsoft"}
"""Short names for domains."""


@click.command("ops")
@click.option(
    "--dialect",
    metavar="NAME",
    help="Only onnx, onnx_ml, microsoft or caffe2, or a domain such as com.example.",
)
@click.option(
    "--missing",
    type=PATH,
    metavar="MODEL",
    help="List the operators of this model that have no rule.",
)
@model_options
def command(dialect: str | None, missing: Path | None, options: Options) -> None:
    """List the operators that have rules, or that lack one."""
    if missing:
        lacking = _without_rules(options.jobs(missing)[0].model)
        notes = {operator: counted(count, "node") for operator, count in lacking.items()}
    else:
        notes = dict.fromkeys(known_operators(), "")
    rows = sorted((domain or "ai.onnx", name, note) for (domain, name), note in notes.items())
    if dialect:
        known = {*_DIALECTS, *(d or "ai.onnx" for d, _ in [*known_operators(), *notes])}
        domain = _DIALECTS.get(choice("dialect", dialect, known), dialect)
        rows = [row for row in rows if row[0] == domain]
    if rows:
        click.echo("\n".join(aligned(rows)))
    if missing and rows:
        raise SystemExit(FINDINGS)


def _without_rules(model: Model) -> Counter[tuple[str, str]]:
    """How many nodes each such operator has, in subgraphs and in the functions that are called."""
    lacking: Counter[tuple[str, str]] = Counter()
    graphs: list[Graph] = [model.graph]
    uncalled = dict(model.functions)
    for graph in graphs:
        for node in graph.nodes:
            operator = node.operator
            graphs += operator.graphs
            key = operator.key
            if key in uncalled:
                graphs.append(uncalled.pop(key).body)
            elif key not in model.functions and not find_rule(operator):
                lacking[key[:2]] += 1
    return lacking
