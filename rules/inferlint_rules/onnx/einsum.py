"""Einstein summation."""

from __future__ import annotations

import re

from inferlint.rules import (
    AxesContext,
    Context,
    CostContext,
    Dim,
    Shape,
    Tensor,
    axes_rule,
    broadcast,
    cost_rule,
    equal,
    product,
    rule,
)
from inferlint_rules.families.broadcast import broadcast_shapes

_TERM = r"[a-zA-Z]*(\.\.\.[a-zA-Z]*)?"
_EQUATION = rf"{_TERM}(,{_TERM})*(->{_TERM})?"


@rule("Einsum")
def einsum(c: Context, *inputs: Tensor, equation: str) -> Tensor:
    text = equation.replace(" ", "")
    need = f"an equation such as 'ij,...jk->...ik', not {equation!r}"
    c.require_attribute(re.fullmatch(_EQUATION, text) is not None, need)
    left, arrow, result = text.partition("->")
    terms = left.split(",")
    need = f"{len(terms)} inputs for {equation!r}, but has {len(inputs)}"
    c.require_attribute(len(terms) == len(inputs), need)

    sizes: dict[str, Dim] = {}
    ellipses: list[Shape] = []
    for index, (term, x) in enumerate(zip(terms, inputs, strict=True)):
        labelled, rest = _label(c, term, x, f"input {index} ({term!r})")
        if "..." in term:
            ellipses.append(rest)
        for label, size in labelled.items():
            other = sizes.get(label, 1)
            need = f"the sizes {other} and {size} of {label!r} to be equal, or one of them to be 1"
            agree = equal(other, size) | equal(other, 1) | equal(size, 1)
            c.require(agree, need, sizes=(other, size))
            sizes[label] = broadcast(other, size)

    counts = [len(rest) for rest in ellipses]
    if len(set(counts)) > 1:
        c.fail(f"each ellipsis to stand for the same number of axes, but they stand for {counts}")
    batch = broadcast_shapes(c, (), *ellipses)

    before, ellipsis, after = (result if arrow else _implied_result(left)).partition("...")
    if batch and not ellipsis:
        c.fail(f"an ellipsis in the output of {equation!r}, as its inputs have axes under one")
    for label in before + after:
        c.require_attribute(label in sizes, f"an input with the output's label {label!r}")
        c.require_attribute(
            (before + after).count(label) == 1, f"the label {label!r} once in its output"
        )
    front, back = ([sizes[label] for label in labels] for labels in (before, after))
    return inputs[0].with_shape((*front, *batch, *back))


@axes_rule("Einsum")
def einsum_axes(a: AxesContext, *inputs: Tensor, equation: str) -> None:
    left, arrow, result = equation.replace(" ", "").partition("->")
    terms = [_spelled_out(term, x.rank) for term, x in zip(left.split(","), inputs, strict=True)]
    labels = _spelled_out(result if arrow else _implied_result(left), len(a.shape))
    for label in dict.fromkeys(each for term in terms for each in term):
        if all(term.count(label) <= 1 for term in terms):
            axes = {x: t.index(label) for x, t in zip(inputs, terms, strict=True) if label in t}
            a.tie(axes, labels.index(label) if label in labels else (), broadcasts=True)


def _implied_result(left: str) -> str:
    return "..." + "".join(
        sorted(each for each in left if each.isalpha() and left.count(each) == 1)
    )


def _spelled_out(term: str, rank: int) -> list[str | int]:
    """A label for each axis. Those under the ellipsis are numbered."""
    before, _, after = term.partition("...")
    return [*before, *range(rank - len(before + after)), *after]


def _label(c: Context, term: str, x: Tensor, name: str) -> tuple[dict[str, Dim], Shape]:
    """The size of each label of a term, and the dims that its ellipsis stands for."""
    before, ellipsis, after = term.partition("...")
    (c.require_min_rank if ellipsis else c.require_rank)(x, len(before + after), name)
    start, end = len(before), x.rank - len(after)
    sizes: dict[str, Dim] = {}
    for label, size in zip(before + after, x.shape[:start] + x.shape[end:], strict=True):
        sizes[label] = c.require_equal(size, sizes.get(label, size), f"each {label!r} of {name}")
    return sizes, x.shape[start:end]


@cost_rule("Einsum")
def einsum_cost(c: CostContext, *inputs: Tensor, equation: str) -> Dim:
    """From left to right. A pair has products to count if it sums over a label that both have."""
    left, arrow, result = equation.replace(" ", "").partition("->")
    terms = [_spelled_out(term, x.rank) for term, x in zip(left.split(","), inputs, strict=True)]
    wanted = set(_spelled_out(result if arrow else _implied_result(left), len(c.shape)))
    sizes: dict[str | int, Dim] = {}
    for term, x in zip(terms, inputs, strict=True):
        for label, size in zip(term, x.shape, strict=True):
            sizes[label] = broadcast(sizes.get(label, 1), size)
    macs: Dim = 0
    held = set(terms[0])
    for index, term in enumerate(terms[1:], 2):
        kept = wanted.union(*terms[index:])
        summed = held.intersection(term) - kept
        held = held.union(term) & kept
        macs += product(sizes[label] for label in held | summed) if summed else 0
    return macs
