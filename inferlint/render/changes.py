"""What breaks a caller, and what a conversion did, for people."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from click import style

from inferlint.compare.breaking import Break
from inferlint.compare.summary import Pairs, Summary
from inferlint.render.table import titled
from inferlint.text.amounts import in_bytes, in_short
from inferlint.text.spelling import first_few
from inferlint.text.terminal import aligned, printable

_COSTS = {
    "macs": ("MACs", in_short),
    "parameters": ("parameters", in_short),
    "weight_bytes": ("weights", in_bytes),
    "peak_bytes": ("peak activations", in_bytes),
}


def breaking(found: Sequence[Break]) -> str:
    lines = [f"{style('breaking', 'red', bold=True)}: {printable(each.message)}" for each in found]
    return "\n".join(lines) or "Nothing breaks a caller."


def summary(changes: Summary) -> str:
    """One screen. Each section has so many rows, and counts the rest."""
    counts = {f"{name} values": pair for name, pair in changes.value_dtypes.items()}
    counts |= {f"{name} constants": pair for name, pair in changes.weight_dtypes.items()}
    losses = [
        (name, f"became {became}", "" if example is None else f"from {example:g}")
        for name, became, example in changes.losses
    ]
    sizes = first_few([f"{name} = {size}" for name, size in changes.sizes.items()], 4)
    sections = {
        "Interface and versions": _few(_rows({**changes.interface, **changes.versions}, "none"), 5),
        "Operators": _few(_rows(changes.operators, "0"), 10),
        "Dtypes": _few(_rows(counts, "0"), 7),
        "Constants": _few(losses, 4),
        f"Cost at {sizes}" if sizes else "Cost": list(
            aligned(_cost(name, *pair) for name, pair in changes.cost.items())
        ),
    }
    return titled(sections)


def _rows(pairs: Pairs, nothing: str) -> list[tuple[str, ...]]:
    def shown(value: object) -> str:
        return nothing if value is None else str(value)

    return [(name, shown(a), "->", shown(b)) for name, (a, b) in pairs.items()]


def _few(rows: Sequence[Iterable[str]], most: int) -> list[str]:
    if len(rows) <= most:
        return list(aligned(map(tuple, rows)))
    return [*aligned(map(tuple, rows[: most - 1])), f"and {len(rows) - most + 1:,} more"]


def _cost(name: str, a: int, b: int) -> tuple[str, ...]:
    title, rounded = _COSTS[name]
    change = "the same" if a == b else f"{(b - a) / a:+.2%}" if a else ""
    return title, rounded(a), "->", rounded(b), change
