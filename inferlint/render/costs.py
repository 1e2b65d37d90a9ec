"""The cost of a net, for people."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from inferlint.costing import Cost, Figure, Share
from inferlint.passes.cost.budget import Fit
from inferlint.passes.cost.modules import Module
from inferlint.render.table import titled
from inferlint.text.amounts import in_bytes, in_short
from inferlint.text.spelling import first_few
from inferlint.text.terminal import aligned, printable

MAX_CHILDREN = 8
"""Of a module, the dearest so many are listed."""

MAX_PEAKS = 3

_MORE = "A runtime needs more than this: for its arena, its copies of weights and its workspaces."


def text(cost: Cost, depth: int, fit: Fit | None) -> str:
    sections = {
        "Cost": list(aligned(_totals(cost))),
        "By operator": _table([(name, share) for name, share in cost.by_operator.items()]),
        "By module": _table(list(_tree(cost.by_module, (), depth))),
        "Not counted": list(_uncounted(cost)),
        "Notes": list(map(printable, cost.notes)),
        "Budget": [printable(_verdict(fit)), _MORE] if fit else [],
    }
    return titled(sections)


def _totals(cost: Cost) -> Iterator[tuple[str, str]]:
    yield "MACs", _exact(cost.macs, in_short)
    yield "parameters", _exact(cost.parameters, in_short)
    yield "weights", _exact(cost.weight_bytes, in_bytes)
    for index, (size, node) in enumerate(cost.peaks[:MAX_PEAKS]):
        title = "  or, if greater" if index else "peak activations"
        yield title, f"{_exact(size, in_bytes, ' bytes')} at {node}"
    if others := cost.peaks[MAX_PEAKS:]:
        yield "", f"at some sizes it is at one of {len(others)} more nodes; --dim tells which"
    if cost.cache_bytes_per_token != 0:
        yield "cache per token", _exact(cost.cache_bytes_per_token, in_bytes, " bytes")


def _exact(figure: Figure, rounded: Callable[[int], str], unit: str = "") -> str:
    if isinstance(figure, str):
        return figure + unit
    return rounded(figure) if figure < 1000 else f"{rounded(figure)} ({figure:,})"


def _table(rows: list[tuple[str, Share]]) -> list[str]:
    """Formulas are long, so they come last."""
    cells = [
        (name, in_short(count), in_bytes(size), in_short(macs) if isinstance(macs, int) else macs)
        for name, (macs, count, size) in rows
    ]
    return list(aligned([("", "parameters", "weights", "MACs"), *cells])) if rows else []


def _tree(
    modules: Mapping[Module, Share], parent: Module, depth: int
) -> Iterator[tuple[str, Share]]:
    """A module with one child takes no level."""
    children = [path for path in modules if path[:-1] == parent] if depth else []
    for path in children[:MAX_CHILDREN]:
        yield "/".join(path), modules[path]
        yield from _tree(modules, path, depth - (len(children) > 1))
    if others := children[MAX_CHILDREN:]:
        shares = [modules[path] for path in others]
        numbers = [share.macs for share in shares if isinstance(share.macs, int)]
        macs = sum(numbers) if len(numbers) == len(shares) else "..."
        sizes = sum(s.parameters for s in shares), sum(s.weight_bytes for s in shares)
        yield "/".join([*parent, f"({len(others):,} more)"]), Share(macs, *sizes)


def _uncounted(cost: Cost) -> Iterator[str]:
    nodes: dict[str, list[str]] = {}
    for node, reason in cost.uncounted.items():
        nodes.setdefault(reason, []).append(node)
    return (printable(f"{first_few(each, 3)}: {reason}") for reason, each in nodes.items())


def _verdict(fit: Fit) -> str:
    within = f"within {in_bytes(fit.bytes)} of weights and activations"
    if fit.size is None:
        return f"No {fit.symbol} at which the model runs is {within}."
    limit = ", and the model takes no more" if fit.is_limited_by_contract else ""
    return f"{fit.symbol} = {fit.size} is {'' if limit else 'the most that is '}{within}{limit}."
