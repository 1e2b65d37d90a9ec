"""From a checked model to its page, and from several to their index."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from inferlint.codes import SEVERITIES
from inferlint.costing import Cost
from inferlint.diagnostics import Diagnostic, details, joined
from inferlint.dims import Predicate, substitute
from inferlint.engine.workspace import workspace
from inferlint.ir.analysis import Analysis
from inferlint.passes.contract import contract
from inferlint.passes.cost import shares
from inferlint.passes.cost.memory import memory
from inferlint.passes.indices import limits
from inferlint.passes.usual import usual_sizes
from inferlint.render.html import drawing
from inferlint.render.html.data import Data
from inferlint.text.amounts import in_bytes, in_short
from inferlint.text.spelling import counted
from inferlint.text.terminal import printable
from inferlint.version import __version__

MAX_DRAWN = 200


class Verdict(NamedTuple):
    level: str
    """The worst severity, or `clean`."""
    text: str

    @classmethod
    def of(cls, diagnostics: Iterable[Diagnostic]) -> Verdict:
        counts = Counter(found.severity for found in diagnostics)
        present = [severity for severity in SEVERITIES if counts[severity]]
        words = [counted(counts[severity], severity) for severity in present]
        text = ", ".join(words if counts["error"] else ["No errors", *words])
        return cls(present[0] if present and present[0] != "note" else "clean", text)


class Entry(NamedTuple):
    """A line of the index. A model that could not be read has no link and no cost."""

    name: str
    verdict: Verdict
    link: str | None = None
    cost: Cost | None = None


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("inferlint.render.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"printable": printable, "in_bytes": in_bytes, "in_short": in_short}
    environment.globals |= {"version": __version__, "geometry": drawing, "joined": joined}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def index(title: str, entries: Sequence[Entry]) -> str:
    return _templates().get_template("index.html").render(title=title, entries=entries)


@workspace()
def page(title: str, analysis: Analysis, diagnostics: Sequence[Diagnostic]) -> str:
    main, shown, data = analysis.main, analysis.model.shown, Data(analysis)
    worst_first = sorted(diagnostics, key=lambda found: SEVERITIES.index(found.severity))
    inputs = [name for name in analysis.inputs.values if name not in main.graph.defaults]
    return (
        _templates()
        .get_template("page.html")
        .render(
            title=title,
            verdict=Verdict.of(diagnostics),
            data=data,
            sizes=usual_sizes(analysis),
            inputs=[(shown(name), analysis.inputs.values[name]) for name in inputs],
            outputs=[(shown(name), main.type_of(name)) for name in main.graph.outputs],
            contract=[(_widened(each), need.step.node.label) for each, need in contract(analysis)],
            ranges=[(shown(name), limit) for name, limit in limits(analysis).items()],
            findings=[_finding(analysis, found, n) for n, found in enumerate(worst_first)],
            cost=Cost(analysis),
            whole=shares.whole(analysis),
            peaks=[(data.formula(size), step.node.label) for size, step in memory(analysis).peaks],
            modules=_tree(analysis),
            operators=shares.by_operator(analysis),
        )
    )


def _widened(condition: Predicate) -> Predicate:
    """In the symbols of the inputs, so that it has a value at every size."""
    wide = substitute(condition, {each.name: each.original.dim for each in condition.symbols})
    return wide if isinstance(wide, Predicate) else condition


def _finding(analysis: Analysis, found: Diagnostic, number: int) -> dict[str, Any]:
    step = drawing.step_at(analysis, found.path) if number < MAX_DRAWN else None
    drawn = step and drawing.around(analysis, step)
    return {"found": found, "details": list(details(found)), "drawing": drawn}


def _tree(analysis: Analysis) -> list[dict[str, Any]]:
    parts = shares.by_module(analysis)
    nodes: dict[tuple[str, ...], dict[str, Any]] = {
        path: {"name": path[-1], "part": part, "children": []} for path, part in parts.items()
    }
    nodes[()] = {"children": []}
    for path in parts:
        nodes[path[:-1]]["children"].append(nodes[path])
    roots: list[dict[str, Any]] = nodes[()]["children"]
    return roots
