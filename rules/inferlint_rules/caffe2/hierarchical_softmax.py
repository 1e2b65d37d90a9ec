"""Softmax over the classes at the leaves of a tree."""

from __future__ import annotations

from typing import Any

from inferlint.rules import Context, Dim, Tensor, equal, unequal
from inferlint_rules.caffe2._dialect import DOMAIN, rule
from inferlint_rules.caffe2._operands import expect_count, require_floats
from inferlint_rules.caffe2._ragged import known
from inferlint_rules.families.costs import uncounted
from inferlint_rules.families.layout import flattened

# Field numbers in Caffe2's HierarchyProto, PathProto and PathNodeProto.
_PATHS = 2
_WORD, _NODES = 1, 2
_CHOICES = 2


def _examples(c: Context, x: Tensor, w: Tensor, b: Tensor) -> Dim:
    """The batch size, after checking the linear layer. A vector is one example."""
    require_floats(c, X=x, W=w, b=b)
    c.require_min_rank(w, 2, "W")
    rows, features = flattened(x, int(x.rank > 1)).shape
    nodes, inputs = flattened(w, 1).shape
    c.require_equal(features, inputs, "the size of one example")
    c.require_shape(b, (nodes,), "b")
    return rows


@rule("HSoftmax")
def h_softmax(c: Context, x: Tensor, w: Tensor, b: Tensor, labels: Tensor) -> list[Tensor]:
    """The second output has two numbers for each choice on the way to each label."""
    rows = _examples(c, x, w, b)
    c.require_dtype(labels, "int32", "labels")
    expect_count(c, rows, labels=labels)
    words = known(labels)
    if words is None or c.decide(unequal(len(words), rows)):
        return [x.with_shape((rows,)), x.with_shape((c.data_dependent(),))]
    c.assume(equal(len(words), rows))
    choices = _choices(c)
    for word in words:
        c.require(word in choices, f"labels that are in its hierarchy, but one is {word}")
    return [x.with_shape((rows,)), x.with_shape((2 * sum(choices[word] for word in words),))]


def _choices(c: Context) -> dict[Any, int]:
    """For each word of the hierarchy, the number of children of the nodes on its path."""
    from google.protobuf.message import DecodeError

    try:
        return {
            sum(_field(path, _WORD)): sum(sum(_field(n, _CHOICES)) for n in _field(path, _NODES))
            for path in _field(c.attributes.get("hierarchy", b""), _PATHS)
        }
    except (DecodeError, TypeError):
        c.fail("its hierarchy to be a serialized HierarchyProto", code="invalid-node")


def _field(message: bytes, number: int) -> list[Any]:
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.unknown_fields import UnknownFieldSet

    fields: Any = UnknownFieldSet(Empty.FromString(message))
    return [field.data for field in fields if field.field_number == number]


@rule("HSoftmaxGradient")
def h_softmax_gradient(
    c: Context, x: Tensor, w: Tensor, b: Tensor, labels: Tensor, intermediate: Tensor, dy: Tensor
) -> list[Tensor]:
    require_floats(c, X=x, W=w, intermediate=intermediate, dY=dy)
    c.require_dtype(labels, "int32", "labels")
    expect_count(c, labels.size, dY=dy)
    return [each.with_dtype(x.dtype) for each in (x, w, b, intermediate)]


@rule("HSoftmaxSearch")
def h_softmax_search(c: Context, x: Tensor, w: Tensor, b: Tensor, *, topN: int = 5) -> list[Tensor]:
    c.require_rank(w, 2, "W")
    c.require_attribute(topN >= 0, f"a topN of 0 or more, not {topN}")
    shape = _examples(c, x, w, b), topN
    return [Tensor("string", shape), x.with_shape(shape)]


@rule("HuffmanTreeHierarchy")
def huffman_tree_hierarchy(c: Context, labels: Tensor) -> Tensor:
    c.require_dtype(labels, "int64", "labels")
    c.require_rank(labels, 1, "labels")
    return Tensor("string", (1,))


uncounted("HSoftmax", "HSoftmaxGradient", "HSoftmaxSearch", domain=DOMAIN)
