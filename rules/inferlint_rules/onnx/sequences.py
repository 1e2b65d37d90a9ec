"""Sequences of tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from inferlint.rules import (
    MAX_ELEMENTS,
    VARIES,
    Context,
    Dim,
    Graph,
    SequenceOf,
    Tensor,
    Unranked,
    Value,
    ceil_div,
    common_type,
    equal,
    minimum,
    rule,
    scalar,
)
from inferlint_rules.families.elements import is_small, span_of
from inferlint_rules.families.layout import concatenated, replaced, split_into, squeezed, unsqueezed
from inferlint_rules.families.tolerance import expect_choice, first_element


@rule("SequenceEmpty")
def sequence_empty(c: Context, *, dtype: int = 1) -> SequenceOf:
    return _empty(c.dtype(dtype))


@rule("SequenceConstruct")
def sequence_construct(c: Context, *inputs: Tensor) -> SequenceOf:
    return _listing(inputs)


@rule("SequenceLength")
def sequence_length(c: Context, sequence: SequenceOf) -> Tensor:
    return scalar("int64", sequence.length)


@rule("SequenceAt")
def sequence_at(c: Context, sequence: SequenceOf, position: Tensor) -> Value:
    return _item(c, sequence, _index(c, sequence, position))


@rule("SequenceInsert")
def sequence_insert(
    c: Context, sequence: SequenceOf, tensor: Tensor, position: Tensor | None = None
) -> SequenceOf:
    c.require_dtype(tensor, _tensor(c, sequence.item).dtype, "the new item")
    length, items = sequence.length, _items(c, sequence)
    index = length if position is None else _index(c, sequence, position, past_end=True)
    if length == 0:
        return _listing([tensor])
    if items and isinstance(index, int):
        return _listing([*items[:index], tensor, *items[index:]])
    return SequenceOf(common_type(sequence.item, tensor), length + 1)


@rule("SequenceErase")
def sequence_erase(c: Context, sequence: SequenceOf, position: Tensor | None = None) -> SequenceOf:
    index, items = _index(c, sequence, position or scalar("int64", -1)), _items(c, sequence)
    if not (items and isinstance(index, int)):
        return SequenceOf(sequence.item, sequence.length - 1)
    del items[index]
    return _listing(items) if items else _empty(sequence.item.type_name)


@rule("SplitToSequence")
def split_to_sequence(
    c: Context, x: Tensor, split: Tensor | None = None, *, axis: int = 0, keepdims: int = 1
) -> SequenceOf:
    axis = c.axis(axis, x.rank)
    size = x.shape[axis]
    if split is not None:
        c.require_rank(split, (0, 1), "split")
    if split is not None and split.rank == 1:
        if is_small(split.shape):
            parts = split_into(c, x, axis, c.elements(split))
            return _listing(parts) if parts else _empty(x.dtype)
        span = span_of(split)
        each = span[0] if span and span[0] == span[1] else VARIES
        return SequenceOf(x.with_shape(replaced(x.shape, {axis: each})), split.size)
    chunk = 1 if split is None else c.element(split, "split")
    c.require(chunk >= 1, f"a split of 1 or more, not {chunk}", sizes=(chunk,))
    count = ceil_div(size, chunk)
    if split is not None and not keepdims:
        message = "SplitToSequence has a scalar split and keepdims=0: onnxruntime drops the axis"
        c.warn("runtimes-disagree", f"{message}, and the ONNX spec keeps it")

    def finished(part: Tensor) -> Tensor:
        return part if keepdims else squeezed(c, part, (axis,))

    if isinstance(count, int) and 0 < count <= MAX_ELEMENTS:
        lengths = [minimum(chunk, size - i * chunk) for i in range(count)]
        return _listing([finished(part) for part in split_into(c, x, axis, lengths)])
    width = chunk if c.decide(equal(size % chunk, 0)) else VARIES
    return SequenceOf(finished(x.with_shape(replaced(x.shape, {axis: width}))), count)


@rule("ConcatFromSequence")
def concat_from_sequence(
    c: Context, sequence: SequenceOf, *, axis: int, new_axis: int = 0
) -> Tensor:
    expect_choice(c, new_axis, (0, 1), "new_axis")
    c.require(sequence.length >= 1, "a sequence that is not empty")
    items = _items(c, sequence) or [_tensor(c, sequence.item)]
    axis = c.axis(axis, items[0].rank + bool(new_axis))
    if new_axis:
        items = [unsqueezed(c, item, (axis,)) for item in items]
    if sequence.items:
        return concatenated(c, items, axis)
    size = items[0].shape[axis]
    shape = replaced(items[0].shape, {axis: size if size == VARIES else size * sequence.length})
    return _settled(c, items[0].with_shape(shape))


@rule("SequenceMap")
def sequence_map(c: Context, sequence: SequenceOf, *others: Value, body: Graph) -> list[SequenceOf]:
    need = f"body to give {c.output_count} outputs, not {len(body.outputs)}"
    c.require_attribute(len(body.outputs) == c.output_count, need)
    inputs, length = (sequence, *others), sequence.length
    for index, value in enumerate(inputs):
        if isinstance(value, SequenceOf):
            length = c.require_equal(value.length, length, f"the length of input {index}")

    def apply(read: Callable[[SequenceOf], Value]) -> list[Value]:
        return c.call(body, [read(x) if isinstance(x, SequenceOf) else x for x in inputs])

    if sequence.items and all(x.items for x in inputs if isinstance(x, SequenceOf)):
        rows = [apply(partial(_item, c, index=i)) for i in range(len(sequence.items))]
        return [_listing(column) for column in zip(*rows, strict=True)]
    each = c.loop(lambda _: apply(partial(_item, c)), ())
    each.runs(length)
    items = each.extras(alike=False)
    return [SequenceOf(item, length, () if length == 0 else None) for item in items]


def _empty(dtype: str) -> SequenceOf:
    return SequenceOf(Unranked(dtype), 0, ())


def _listing(items: Sequence[Value]) -> SequenceOf:
    """A sequence of one or more known items."""
    return SequenceOf(
        common_type(*items), len(items), items if len(items) <= MAX_ELEMENTS else None
    )


def _tensor(c: Context, item: Value) -> Tensor:
    if not isinstance(item, Tensor):
        c.give_up("the type of the items of its sequence is not known")
    return item


def _items(c: Context, sequence: SequenceOf) -> list[Tensor]:
    """Each item, or none if they are not known one by one."""
    return [_tensor(c, item) for item in sequence.items or ()]


def _item(c: Context, sequence: SequenceOf, index: Dim | None = None) -> Value:
    """The item at an index, or any item."""
    if sequence.items and isinstance(index, int):
        return sequence.items[index]
    return _settled(c, _tensor(c, sequence.item))


def _settled(c: Context, item: Tensor) -> Tensor:
    """One tensor of an item type: each dim that varies gets a symbol of its own."""
    if not item.ranked:
        return item
    return item.with_shape(c.data_dependent() if dim == VARIES else dim for dim in item.shape)


def _index(c: Context, sequence: SequenceOf, position: Tensor, *, past_end: bool = False) -> Dim:
    index, length = first_element(c, position, "position"), sequence.length
    need = f"the position {index} to lie within a sequence of length {length}"
    c.require((index >= -length) & (index < length + int(past_end)), need, sizes=(index, length))
    return index
