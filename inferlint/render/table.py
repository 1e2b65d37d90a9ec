"""The table of shapes, with the model's contract under it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from click import style

from inferlint.report import Constraint, Report
from inferlint.text.terminal import aligned, printable


def shapes(report: Report, *, interface: bool = False) -> str:
    groups = report.inputs, {} if interface else report.values, report.outputs
    rows = aligned((name, info.type) for group in groups for name, info in group.items())
    inputs, values, outputs = (list(islice(rows, len(group))) for group in groups)
    sections = {
        "Inputs": inputs,
        "Values": values,
        "Outputs": outputs,
        "Taken from the names of axes": list(map(printable, report.relations)),
        "The model runs only if": needs(report.constraints),
        "Elements that every place of an input can take": list(
            aligned(
                (f"{least} <= {name} <= {greatest}", f"indexes {table} in {node}")
                for name, (least, greatest, node, table) in report.ranges.items()
            )
        ),
        "Tokens that fit": list(
            aligned(
                (
                    f"at most {most} ones in a row of {name}",
                    f"their count indexes {table} in {node}",
                )
                for name, (_, most, node, table) in report.counts.items()
            )
        ),
    }
    for when, constraints in report.branches.items():
        sections["And only if" if when == "True" else f"And when {when}, only if"] = needs(
            constraints
        )
    return titled(sections)


def needs(constraints: Iterable[Constraint]) -> list[str]:
    return list(aligned((expr, f"needed by {node}") for expr, node in constraints))


def titled(sections: Mapping[str, Sequence[str]]) -> str:
    """Printable lines under their titles. A section with no lines is left out."""
    return "\n\n".join(
        "\n  ".join([style(printable(title), bold=True), *body])
        for title, body in sections.items()
        if body
    )
