"""The table of each model against each target."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from inferlint.render import Outcome
from inferlint.text.spelling import counted
from inferlint.text.terminal import aligned

if TYPE_CHECKING:
    from inferlint.standings import Standing


def table(outcomes: Sequence[Outcome]) -> str:
    """Empty without several targets."""
    rows = [
        (str(outcome.path), each.target, each.checked or "", _result(each))
        for outcome in outcomes
        for each in outcome.standings
    ]
    return "\n".join(aligned([("Model", "Target", "Rests on", "Result"), *rows])) if rows else ""


def _result(standing: Standing) -> str:
    result = {
        "runs": "runs",
        "falls back": f"runs with {standing.partitions or 'a fallback to the CPU'}",
        "refused": f"refused, with {counted(standing.errors, 'error')}",
        "faulty": "the model has errors of its own",
    }[standing.verdict]
    oldest = standing.oldest
    return f"{result}; the oldest release that loads it is {oldest}" if oldest else result


def entry(standing: Standing) -> dict[str, Any]:
    """Its JSON form."""
    parts = standing.partitions
    counts = {"cpu_nodes": parts.on_cpu if parts else 0, "partitions": parts and parts.on_device}
    return standing._asdict() | counts
