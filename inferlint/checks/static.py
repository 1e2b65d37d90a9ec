"""What keeps a model from having one shape for every value. It is checked only on request."""

from __future__ import annotations

from collections.abc import Iterator

from inferlint.dims import Kind, Symbol, symbols_of
from inferlint.ir.analysis import Analysis
from inferlint.ir.findings import Finding
from inferlint.ir.sizes import sizes_in
from inferlint.ir.steps import Step, Variable
from inferlint.ir.values import Unranked
from inferlint.text.spelling import each_of

_OF_DATA = "give it a result of a fixed size, such as a mask or a padded top-k, and export again"


def check(analysis: Analysis) -> Iterator[Finding]:
    """Each symbol is reported where it first is in a shape, and not in all that inherit it."""
    seen = {symbol.name for symbol in analysis.inputs.symbols}
    for name in analysis.inputs.values:
        if own := _as_declared(analysis, name):
            flags = " ".join(f"--dim {each}=SIZE" for each in own)
            message = f"the input {name!r} is {analysis.inputs.values[name]}"
            yield Finding("not-static", message, cause=name, help=f"`inferlint fix {flags} --fold`")
    for name, value in analysis.inputs.values.items():
        if isinstance(value, Unranked):
            hint = f"give its type with --input '{name}={value.dtype}[...]'"
            yield Finding("not-static", f"the input {name!r} has no shape", cause=name, help=hint)
    for step in _inner_first(analysis):
        for result in filter(None, step.results):
            if new := [each for each in _symbols(result) if each.name not in seen]:
                seen.update(each.name for each in new)
                yield _of_step(step, result, new)


def _as_declared(analysis: Analysis, name: str) -> list[Symbol]:
    """Those that first occur in an input. To a runtime, one that has only one size is dynamic."""
    return [s for s in analysis.inputs.symbols if analysis.inputs.axes[s.name][0] == name]


def _symbols(variable: Variable) -> list[Symbol]:
    sizes = (size.settled for size in sizes_in(variable) if size.part == "axis")
    found = {s.original for size in sizes for s in symbols_of(size) if s.kind != Kind.UNKNOWN}
    return sorted(found, key=lambda symbol: symbol.seniority)


def _inner_first(analysis: Analysis) -> Iterator[Step]:
    """A size that arises in a subgraph or a function is blamed on a node in there."""
    met, pending = {analysis.main.record}, [(step, False) for step in analysis.main.steps][::-1]
    while pending:
        step, is_opened = pending.pop()
        bodies = [body for body in step.bodies if body.record not in met]
        if is_opened or not bodies:
            yield step
            continue
        met.update(body.record for body in bodies)
        pending.append((step, True))
        pending += reversed([(inner, False) for body in bodies for inner in body.steps])


def _of_step(step: Step, result: Variable, symbols: list[Symbol]) -> Finding:
    names = each_of(symbol.name for symbol in symbols)
    message = f"{step.node.operator.type} gives {result.type}, and only a run can tell {names}"
    switches = [f"--value {each}=VALUE" for each in symbols if each.kind == Kind.INPUT]
    hint = f"`inferlint fix {' '.join(switches)} --fold`" if switches else _OF_DATA
    return Finding("not-static", message, step, help=hint)
