"""Drops the steps that do nothing, or that do what another has done."""

from __future__ import annotations

from collections.abc import Hashable

from inferlint.fixes.arithmetic import constant_target
from inferlint.fixes.constants import Constants, bytes_of, is_leaf
from inferlint.fixes.draft import Draft
from inferlint.fixes.fold import SMALL, count_nodes, editable_bodies
from inferlint.ir.steps import Body, Step, Variable
from inferlint.ir.values import Shape, Tensor
from inferlint.text.spelling import counted


def simplify(draft: Draft) -> None:
    before, constants = count_nodes(draft), Constants(draft)
    for body in editable_bodies(draft):
        _Simplifier(draft, constants, body).run()
    draft.commit(sweep=True)
    if gone := before - count_nodes(draft):
        reason = "they changed nothing, repeated another, or only reshaped for a Reshape"
        draft.note(None, f"{counted(gone, 'node')} dropped", reason)


class _Simplifier:
    """Readers are pointed at an equal value. A node that is then unread goes at the commit."""

    def __init__(self, draft: Draft, constants: Constants, body: Body) -> None:
        self._editor, self._constants, self._body = draft.editor(body.graph), constants, body
        self._same: dict[str, str] = {}
        self._first: dict[Hashable, Step] = {}
        self._equal_constants: dict[Hashable, str] = {}
        self._sources: dict[str, str] = {}  # The value that has a result's elements, in order.

    def run(self) -> None:
        for step in self._body.steps:
            message = self._editor[step.node]
            message.input[:] = [self._stand_in(each) if each else "" for each in step.operands]
            axes = self._constants.axes(step)
            if axes.copies is not None and not any(map(_is_read, step.results[1:])):
                self._shorten(step, message.input[axes.copies], is_reshape=axes.regroups)
            if axes.is_pure and step.node.outputs[0] not in self._same:
                self._share(step)
        for name in self._body.graph.outputs:
            self._return_directly(name)

    def _stand_in(self, variable: Variable) -> str:
        is_small = is_leaf(variable) and bytes_of(variable.type) <= SMALL
        if is_small and (array := self._constants.array(variable)) is not None:
            key = array.dtype, array.shape, array.tobytes()
            return self._equal_constants.setdefault(key, variable.name)
        return self._same.get(variable.name, variable.name)

    def _shorten(self, step: Step, operand: str, *, is_reshape: bool) -> None:
        """A chain of reshapes is one Reshape, or none."""
        result, source = step.node.outputs[0], self._sources.get(operand, operand)
        shape = self._shape(result)
        if is_reshape:
            self._sources[result] = source
        if equal := [name for name in (source, operand) if self._shape(name) == shape]:
            self._same[result] = equal[0]
            return
        has_constant_operands = all(is_leaf(each) for each in step.operands[1:] if each)
        is_direct = source == operand and has_constant_operands
        target = constant_target(self._shape(source), shape)
        if not is_reshape or is_direct or target is None or _fails_if_empty(target):
            return
        if (step.node.operator.version or 0) >= 5:  # Before that, the target is an attribute.
            self._editor.cursor = step.node
            self._editor.replace(
                step.node, "Reshape", source, self._editor.constant(target, "int64")
            )

    def _share(self, step: Step) -> None:
        message = self._editor[step.node]
        attributes = [each.SerializeToString() for each in message.attribute]
        written = tuple(map(bool, step.node.outputs))
        key = message.domain, message.op_type, written, *attributes, *message.input
        if (first := self._first.setdefault(key, step)) is not step:
            self._same.update(zip(step.node.outputs, first.node.outputs, strict=True))

    def _return_directly(self, output: str) -> None:
        """An output that only repeats a value gives that value its name."""
        body, source = self._body, self._same.get(output, "")
        node = body.producers.get(output)
        is_own = source in body.producers and source not in body.graph.outputs
        if node and is_own and len(node.outputs) == 1:
            self._editor.remove(node)
            self._editor.rename(source, output)
            self._same = {old: new for old, new in self._same.items() if new != source}

    def _shape(self, name: str) -> Shape:
        value = self._body.type_of(name)
        assert isinstance(value, Tensor)
        return value.shape


def _is_read(result: Variable | None) -> bool:
    return result is not None and bool(result.readers or result.name in result.body.graph.outputs)


def _fails_if_empty(target: list[int]) -> bool:
    """A -1 cannot be worked out beside a copied size of 0."""
    return 0 in target and -1 in target
