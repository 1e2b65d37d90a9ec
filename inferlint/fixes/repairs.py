"""Applies the edits that findings carry."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np
from onnx import numpy_helper

from inferlint.checks import findings
from inferlint.fixes.arithmetic import Sizes, described
from inferlint.fixes.constants import Constants
from inferlint.fixes.draft import Draft
from inferlint.fixes.free import free
from inferlint.fixes.result import RefusedError
from inferlint.ir import edits
from inferlint.ir.edits import Edit
from inferlint.ir.findings import Finding
from inferlint.ir.steps import Body, Step

MAX_ROUNDS = 100
"""A repair lets the analysis get further, where there may be more to repair."""

_LAST = (edits.Redeclare, edits.Free)
"""Each of these waits for all other edits: it must not hide a fault, or build on one."""


def all_findings(draft: Draft, target: str | os.PathLike[str] | None) -> list[Finding]:
    if target is None:
        return list(findings(draft.analysis))
    from inferlint.checks import target as of_target

    analysis, more = of_target.check(draft.analysis, target)
    return [*findings(analysis), *more]


def repair(
    draft: Draft,
    target: str | os.PathLike[str] | None,
    batch: str | None,
    *,
    unsafe: bool,
    skip: Collection[type] = (),
) -> None:
    """Until no finding has an edit, but for those of the kinds to `skip`."""
    for _ in range(MAX_ROUNDS):
        todo: dict[Hashable, tuple[Step | Body, Edit, Finding]] = {}
        for finding in all_findings(draft, target):
            if finding.fix is None or not (finding.fix.is_safe or unsafe):
                continue
            for at, edit in finding.fix.edits:
                place = at or finding.step or draft.analysis.main
                if type(edit) not in skip:
                    todo.setdefault(_identity(place, edit), (place, edit, finding))
        if not todo:
            return
        _apply(draft, list(todo.values()), batch)


def _identity(place: Step | Body, edit: Edit) -> Hashable:
    """A node of a function is one node, whichever call led to it."""
    is_of_a_node = isinstance(place, Step) and isinstance(edit, edits.Restate | edits.PassThrough)
    where = place.node if isinstance(place, Step) and is_of_a_node else _body(place).graph
    return where, repr(edit)


def _body(place: Step | Body) -> Body:
    return place.body if isinstance(place, Step) else place


def _apply(
    draft: Draft, todo: Sequence[tuple[Step | Body, Edit, Finding]], batch: str | None
) -> None:
    first = [each for each in todo if not isinstance(each[1], _LAST)]
    frozen = {edit.symbol: edit.size for _, edit, _ in todo if isinstance(edit, edits.Free)}
    if first:
        for place, edit, finding in first:
            step = place if isinstance(place, Step) else None
            reason = edit.reason if isinstance(edit, edits.Restate) else finding.message
            draft.note(*_edit(draft, _body(place), step, edit), reason)
        draft.commit()
    elif frozen:
        _free(draft, frozen, batch)
    else:
        for _, edit, finding in todo:
            assert isinstance(edit, edits.Redeclare)
            draft.note(finding.step, f"{edit.name} is declared as inferred", finding.message)
        draft.redeclare()


def _free(draft: Draft, frozen: dict[str, int], batch: str | None) -> None:
    """An axis goes by the name that it is declared with, and gets one if it has none."""
    inputs, names = draft.analysis.inputs, {}
    wanted = dict(draft.model.graph.inputs)
    for symbol, size in frozen.items():
        name, axis = inputs.axes[symbol]
        shape = list(wanted[name].shape or ())
        assert axis is not None
        shape[axis] = declared = str(shape[axis] or symbol)
        wanted[name], names[declared] = wanted[name]._replace(shape=tuple(shape)), size
        draft.note(None, f"{declared} is freed", f"it is declared dynamic, but was baked as {size}")
    try:
        free(draft, wanted, names, batch)
    except RefusedError as refusal:
        flags = " ".join(f"--dim {name}={size}" for name, size in names.items())
        hint = f"export the model again, or declare the one size that works with {flags}"
        raise RefusedError(refusal.summary, refusal.obstacles, hint) from refusal


def _edit(draft: Draft, body: Body, step: Step | None, edit: Edit) -> tuple[Step | None, str]:
    """Gives the step that was changed, if it was one, and how."""
    editor, model = draft.editor(body.graph), draft.document.proto
    match edit:
        case edits.Restate() if step:
            editor.cursor = step.node
            Sizes(editor, {}).restate(step, edit)
            return step, described(step, edit)
        case edits.Clamp(name, limit):
            _clamp(draft, body, name, limit)
            return None, f"{name} is clamped to {limit:g}"
        case edits.SortNodes():
            editor.order = body.nodes
            return None, f"the nodes of {body.graph.name!r} are sorted"
        case edits.RenameNodes():
            return None, f"{_rename_nodes(draft, body)} of the nodes of {body.graph.name!r} renamed"
        case edits.PassThrough(name) if step:
            _pass_through(draft, step, name)
            return step, f"{name} is returned through an Identity"
        case edits.Import(domain, version):
            model.opset_import.add(domain=domain, version=version)
            return None, f"opset {version} of {domain or 'ai.onnx'} is imported"
        case edits.Stamp(version):
            model.ir_version = version
            return None, f"the IR version is {version}"
    raise TypeError(f"{edit} needs a step")


def _clamp(draft: Draft, body: Body, name: str, limit: float) -> None:
    tensor: Any = Constants(draft).stored(body.variable(name))
    array = numpy_helper.to_array(draft.document.with_data(tensor) or tensor)
    clamped = numpy_helper.from_array(
        np.clip(array, -limit, limit).astype(array.dtype), tensor.name
    )
    clamped.doc_string = tensor.doc_string
    clamped.metadata_props.extend(tensor.metadata_props)
    tensor.CopyFrom(clamped)


def _rename_nodes(draft: Draft, body: Body) -> int:
    editor, taken, count = draft.editor(body.graph), set(), 0
    for node in body.graph.nodes:
        if node.name in taken:
            editor[node].name, count = draft.fresh(node.name), count + 1
        elif node.name:
            taken.add(node.name)
    return count


def _pass_through(draft: Draft, step: Step, name: str) -> None:
    for graph in step.node.operator.graphs:
        editor = draft.editor(graph)
        for output in editor.proto.output:
            if output.name == name and name in graph.free_names:
                output.name = editor.add("Identity", name)
