"""From what a walk kept to an `Analysis`, which nothing changes any more."""

from __future__ import annotations

from collections import defaultdict
from types import MappingProxyType

from inferlint.dims import Facts
from inferlint.engine.plans import Plans
from inferlint.engine.state import Entry, Found, Frame, Scope, Site
from inferlint.engine.symbols import Fresh
from inferlint.ir.analysis import Analysis, Inputs
from inferlint.ir.edits import Edit
from inferlint.ir.findings import Finding, Fix
from inferlint.ir.graph import Node
from inferlint.ir.steps import Body, Call, Need, Premise, Record, Requirement, Step


def freeze(plans: Plans, inputs: Inputs, shipped: Facts, main: Frame, fresh: Fresh) -> Analysis:
    scope, freezer = main.scope, _Freezer(plans, main.scope)
    frames = [main, *(entry.frame for entry in scope.entries)]
    remarks = [
        Found(_site_of(node, frames), Finding(code, message, cause=index, fix=_safe(edit)))
        for index, (code, message, node, edit) in enumerate(plans.model.remarks)
    ]
    return Analysis(
        plans.model,
        inputs,
        shipped,
        freezer.body(main),
        scope.facts,
        tuple(Requirement(freezer.step(site), *need) for site, need in scope.needs),
        tuple(Premise(freezer.step(site), taken) for taken, site in scope.premises.items()),
        tuple(map(freezer.finding, (*remarks, *scope.found))),
        fresh.count,
        plans.defaults,
        frozenset(fresh.counts),
    )


def _safe(edit: Edit | None) -> Fix | None:
    return None if edit is None else Fix.safe(edit)


def _site_of(node: Node | None, frames: list[Frame]) -> Site | None:
    """Where a node was first walked, if it was."""
    if node is None:
        return None
    holders = (f for f in frames if node in f.graph.nodes[node.index : node.index + 1])
    return next((Site(frame, node) for frame in holders), None)


class _Freezer:
    def __init__(self, plans: Plans, scope: Scope) -> None:
        self._plans = plans
        self._entries: dict[Frame, list[Entry]] = defaultdict(list)
        for entry in scope.entries:
            self._entries[entry.site.frame].append(entry)
        self._needs: dict[Scope, dict[Frame, dict[Node, tuple[Need, ...]]]] = {}
        self._records: dict[Frame, Record] = {}
        self._bodies: dict[Frame, Body] = {}

    def finding(self, found: Found) -> Finding:
        if found.site is None:
            return found.finding
        step = self.step(found.site)
        lost = tuple(filter(None, step.body.variables(found.lost)))
        return found.finding._replace(step=step, lost=lost)

    def step(self, site: Site) -> Step:
        return Step(self.body(site.frame), site.node)

    def body(self, frame: Frame) -> Body:
        """On the call path where it was walked."""
        if frame not in self._bodies:
            record = self._record(frame)
            called = (
                self.body(frame.site.frame).inner[frame.site.node] if frame.site else [Body(record)]
            )
            self._bodies[frame] = next(body for body in called if body.record is record)
        return self._bodies[frame]

    def _record(self, frame: Frame) -> Record:
        if frame not in self._records:
            calls: dict[Node, tuple[Call, ...]] = {}
            for entry in self._entries[frame]:
                node, call = entry.site.node, Call(self._record(entry.frame), entry.trips)
                calls[node] = (*calls.get(node, ()), call)
            self._records[frame] = Record(
                frame.graph,
                frame.nodes,
                MappingProxyType(frame.copy()),
                frame.scope.settle,
                MappingProxyType(self._needs_in(frame.scope)[frame]),
                MappingProxyType(calls),
                MappingProxyType(frame.doubts),
                frame.outer is not None,
                frame.caller,
                self._plans.with_defaults,
            )
        return self._records[frame]

    def _needs_in(self, scope: Scope) -> dict[Frame, dict[Node, tuple[Need, ...]]]:
        if scope not in self._needs:
            by_frame = self._needs[scope] = defaultdict(dict)
            for (frame, node), need in scope.needs:
                by_frame[frame][node] = (*by_frame[frame].get(node, ()), need)
        return self._needs[scope]
