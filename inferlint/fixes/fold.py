"""Puts constants in the place of the steps that compute them, and branches in that of Ifs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from onnx import inliner, numpy_helper

from inferlint.fixes import protos
from inferlint.fixes.constants import Array, Constants, bytes_of, is_leaf, known_integers
from inferlint.fixes.draft import Draft
from inferlint.ir.steps import Body, Step, Variable
from inferlint.text.spelling import counted

SMALL = 4096
"""A constant of so many bytes may take the place of any nodes. A larger one must save room."""

BUDGET = 64 << 20
"""The bytes of all new constants together, which stay in memory until the model is written."""


def editable_bodies(draft: Draft) -> list[Body]:
    """Those that may run, and whose graph was walked with just one set of types."""
    bodies = [body for body in draft.analysis.bodies if not _is_in_a_function(body)]
    walks = Counter(body.graph for body in bodies)
    return [body for body in bodies if walks[body.graph] == 1]


def _is_in_a_function(body: Body) -> bool:
    return body.caller is not None and (body.outer is None or _is_in_a_function(body.outer))


def inline_functions(draft: Draft) -> None:
    if count := len(draft.model.functions):
        proto = draft.document.proto
        proto.CopyFrom(inliner.inline_local_functions(proto))
        draft.commit()
        draft.note(None, f"{counted(count, 'function')} inlined", "each call has its own sizes")


def inline_branches(draft: Draft) -> None:
    """From the outside in, since a branch is moved as a whole."""
    while True:
        decided = (list(_decided(body)) for body in editable_bodies(draft))
        if not (steps := next(filter(None, decided), None)):
            return
        for step in steps:
            _inline(draft, step, step.bodies[0])
        draft.commit()


def _decided(body: Body) -> Iterator[Step]:
    for node, calls in body.record.calls.items():
        if len(node.operator.graphs) == 2 and len(Step(body, node).bodies) == 1:
            taken = next(call for call in calls if call.trips != 0)
            if taken.trips == 1 and not taken.record.graph.inputs:
                yield Step(body, node)


def _inline(draft: Draft, step: Step, branch: Body) -> None:
    editor, message = draft.editor(step.body.graph), draft.messages[branch.graph]
    editor.cursor = step.node
    own = [*branch.constant_names, *branch.producers]
    names = {name: draft.fresh(name) for name in sorted(own)}
    copies = []
    for inner, outer in zip(branch.graph.outputs, step.node.outputs, strict=True):
        if inner in branch.producers and names[inner] not in step.node.outputs and outer:
            names[inner] = outer
        elif outer:
            copies.append((inner, outer))
    protos.rename(message, names)
    for tensor in message.initializer:
        editor.define(tensor.name, tensor)
    for node in message.node:
        node.name = node.name and draft.fresh(node.name)
        editor.insert(node)
    for inner, outer in copies:
        editor.add("Identity", names.get(inner, inner), output=outer)
    editor.remove(step.node)
    draft.note(step, f"replaced by its branch {branch.graph.name!r}", "no other is ever taken")


def fold_sizes(draft: Draft) -> None:
    """Only the arithmetic on sizes, which inference has done already."""
    _fold(draft, "shape arithmetic", only_sizes=True)


def fold_constants(draft: Draft) -> None:
    _fold(draft, "shape arithmetic and constant subgraphs", only_sizes=False)


def _fold(draft: Draft, what: str, *, only_sizes: bool) -> None:
    before, folder = count_nodes(draft), _Folder(draft, only_sizes)
    for body in editable_bodies(draft):
        folder.fold(body)
    draft.commit(sweep=not only_sizes)
    if gone := before - count_nodes(draft):
        draft.note(None, f"{counted(gone, 'node')} folded or dropped", f"{what}, or unused")


def count_nodes(draft: Draft) -> int:
    return sum(1 for _ in draft.model.graph.all_nodes())


class _Folder:
    def __init__(self, draft: Draft, only_sizes: bool) -> None:
        self._draft, self._only_sizes = draft, only_sizes
        self._constants, self._room = Constants(draft), BUDGET

    def fold(self, body: Body) -> None:
        """From the outputs back, so that only the last step of a constant subgraph is computed."""
        editor, needed = self._draft.editor(body.graph), set(body.graph.outputs)
        for step in reversed(list(body.steps)):
            results = [result for result in step.results if result and result.name in needed]
            tensors = list(map(self._tensor, results))
            if results and all(tensor is not None for tensor in tensors):
                editor.remove(step.node)
                for result, tensor in zip(results, tensors, strict=True):
                    editor.define(result.name, tensor)
            elif results:
                needed.update(step.node.reads)

    def _tensor(self, variable: Variable) -> Any | None:
        if is_leaf(variable) and self._only_sizes:
            return None
        if is_leaf(variable) and (stored := self._constants.stored(variable)) is not None:
            return stored
        array = known_integers(variable.type) if self._only_sizes else self._worth_it(variable)
        return None if array is None else numpy_helper.from_array(array)

    def _worth_it(self, variable: Variable) -> Array | None:
        size = bytes_of(variable.type)
        if size > self._room or not self._constants.is_constant(variable):
            return None
        if size > SMALL and size > _bytes_freed(variable):
            return None
        if (array := self._constants.array(variable)) is not None:
            self._room -= array.nbytes
        return array


def _bytes_freed(variable: Variable) -> float:
    """Those of the leaves that nothing else needs."""
    freed, pending = 0.0, [variable]
    while pending:
        if is_leaf(each := pending.pop()):
            freed += bytes_of(each.type)
        elif step := each.producer:
            pending += (read for read in set(step.reads) if len(read.readers) == 1)
    return freed
