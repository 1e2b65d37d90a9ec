"""The table of shapes, with the model's contract under it."""

from __future__ import annotations

from click import style

from inferlint.report import Report
from inferlint.text.terminal import aligned


def shapes(report: Report) -> str:
    rows = aligned(
        (name, info.type) for name, info in [*report.inputs.items(), *report.values.items()]
    )
    lines = list(rows)
    contract = aligned((expr, f"needed by {node}") for expr, node in report.constraints)
    sections = {
        "Inputs": lines[: len(report.inputs)],
        "Values": lines[len(report.inputs) :],
        "The model runs only if": list(contract),
    }
    return "\n\n".join(
        "\n  ".join([style(title, bold=True), *body]) for title, body in sections.items() if body
    )
