"""What can be said of a call in the language of limits: the causes that a refusal may have."""

from __future__ import annotations

import ast
import json
from collections.abc import Collection, Iterator
from functools import cache
from itertools import combinations
from keyword import iskeyword
from typing import Any, NamedTuple

from inferlint.ir.graph import Operator
from inferlint.ir.values import Tensor
from inferlint.signatures import history, signature_of
from inferlint.signatures.signature import Parameter
from inferlint.targets.conditions import Scope, holds, scope_of
from inferlint.targets.operands import Operand, Operands
from scripts.targets.changes import DTYPE_ATTRIBUTES

OPSET = "the opset"
EMPTY = "empty"
MAX_RANK = 9


class Trait(NamedTuple):
    """`subject` is `state`, and a limit would need it to be `opposite`."""

    condition: str
    subject: str
    state: str
    opposite: str
    cost: float
    """Of two traits that explain the same, the cheaper is the likelier cause."""
    term: str = ""
    value: Any = None
    """With `term`, for a trait that says `term == value`. For the opset, a key of a limit."""
    is_unusual: bool = False
    """Whether most calls lack it, so that it may be what another trait gets the blame for."""


class Question(NamedTuple):
    """A condition, with the words for when it holds and for when it does not."""

    condition: str
    subject: str
    yes: str
    no: str
    cost: float = 2
    guard: str = ""
    """What must hold for the question to be asked."""
    about: tuple[str, ...] = ()
    """The operands without which it has no answer."""
    is_usually_so: bool = False


_OPPOSITES = {
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.GtE: ast.Lt, ast.Lt: ast.GtE,
    ast.LtE: ast.Gt, ast.Gt: ast.LtE, ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip
_TESTS = [
    (">= 0", "free of negative numbers", "partly negative"),
    ("== 0", "all 0", "not all 0"),
    ("== 1", "all 1", "not all 1"),
    ("!= 0", "free of zeros", "partly 0"),
]

_HALVES = "zip(pads, pads[len(pads) // 2:])"
_OF_WINDOWS = [
    Question(f"all(a == b for a, b in {_HALVES})", "pads", "symmetric", "asymmetric"),
    Question(
        "all(p < k for p, k in zip(pads, kernel_shape))", "pads", "below the kernel", "that large"
    ),
]
_OF_SCALES = [
    Question(f"Y.shape[{axis}] == X.shape[{axis}]", f"axis {axis}", "kept", "resized", 1.5, guard)
    for axis, guard in ((0, "static(X) and static(Y)"), (1, "static(X) and static(Y)"))
] + [
    Question(
        "all(b >= a for a, b in zip(X.shape, Y.shape))",
        *("each axis", "kept or enlarged", "free to shrink", 2, "static(X) and static(Y)"),
    )
]
_BRANCHES = "for a, b in zip(then_branch, else_branch))"
_OF_BODIES = Question(
    "all(stored(v) for v in captured)",
    *("each outer value that it reads", "an initializer", "computed", 1),
)
_SPECIAL = {
    "Attention": [
        Question(
            "Q.shape[1] == K.shape[1]",
            *("the number of heads", "the same in Q and K", "grouped", 2),
            "Q.rank == 4 and static(Q) and static(K)",
        ),
        Question("q_num_heads == kv_num_heads", "kv_num_heads", "q_num_heads", "smaller"),
        Question(
            "V.shape[-1] == K.shape[-1]",
            *("the head size", "the same in K and V", "different in K and V", 2),
            "static(K) and static(V)",
        ),
    ],
    "AveragePool": _OF_WINDOWS,
    "Conv": _OF_WINDOWS,
    "ConvTranspose": _OF_WINDOWS,
    "Einsum": [Question('"..." in equation', "an ellipsis", "used", "left out", 1)],
    "If": [
        Question(
            f"all(a.rank == b.rank {_BRANCHES}", "the rank", "alike in both branches", "not", 1
        ),
        _OF_BODIES,
    ],
    "Loop": [_OF_BODIES],
    "LpPool": _OF_WINDOWS,
    "MaxPool": _OF_WINDOWS,
    "Resize": _OF_SCALES,
    "Scan": [_OF_BODIES],
    "Upsample": _OF_SCALES,
}


def traits_of(call: Operands) -> frozenset[Trait]:
    """Each trait that any call of the operator can have is there, if it is true of this one."""
    scope, operator = scope_of(call), call.operator
    found = [*_of_opset(operator), *_of_attributes(operator, scope)]
    operands = dict(_operands(call))
    for name, operand in operands.items():
        found += _of_operand(name, operand, _penalty(operator.domain, operator.type, name))
    for question in _questions(operator.domain, operator.type):
        if question.about and not all(operands.get(name) for name in question.about):
            continue
        if not question.guard or _is_true(question.guard, scope):
            yes, no = _answers(question)
            if _is_true(question.condition, scope):
                found.append(yes)
            elif holds(question.condition, scope, if_unknown=True) is False:
                found.append(no)
    return frozenset(found)


def has_all(call: Operands, traits: Collection[Trait]) -> bool:
    scope, of_opset = scope_of(call), {*_of_opset(call.operator)}
    return all(_is_true(it.condition, scope) if it.condition else it in of_opset for it in traits)


def _is_true(condition: str, scope: Scope) -> bool:
    return holds(condition, scope, if_unknown=False) is True


def negated(condition: str) -> str:
    match ast.parse(condition, mode="eval").body:
        case ast.UnaryOp(operand=operand):
            return ast.get_source_segment(condition, operand)
        case ast.Call():
            return f"not {condition}"
        case ast.Compare(ops=[op]) as comparison:
            comparison.ops = [_OPPOSITES[type(op)]()]
            return ast.unparse(comparison).replace("'", '"')
    return f"not ({condition})"


@cache
def _answers(question: Question) -> tuple[Trait, Trait]:
    """A runtime is likelier to refuse the answer that is no."""
    condition, subject, yes, no, cost, guard, _, is_usually_so = question
    before = guard and f"{guard} and "
    return (
        Trait(before + condition, subject, yes, no, cost + 0.6),
        Trait(before + negated(condition), subject, no, yes, cost, is_unusual=is_usually_so),
    )


@cache
def _names(domain: str, op_type: str) -> dict[str, bool]:
    """Those of the operands in any version, each with whether it is an input."""
    names = {}
    for is_input in (True, False):
        for signature in history(domain, op_type)[::-1]:
            for parameter in signature.inputs if is_input else signature.outputs:
                names |= dict.fromkeys(_spelled(parameter), is_input)
    return names


@cache
def _penalty(domain: str, op_type: str, name: str) -> float:
    return list(_names(domain, op_type)).index(name) / 50


def _spelled(parameter: Parameter) -> list[str]:
    """A variadic one is there by its first items."""
    if not _is_usable(parameter.name):
        return []
    is_list = parameter.option in ("variadic", "mixed")
    return [f"{parameter.name}[{index}]" for index in (0, 1)] if is_list else [parameter.name]


def _operands(call: Operands) -> Iterator[tuple[str, Operand | None]]:
    signature = signature_of(call.operator)
    for parameters, given in ((signature.inputs, call.inputs), (signature.outputs, call.outputs)):
        for index, parameter in enumerate(parameters):
            yield from zip(_spelled(parameter), given[index:], strict=False)


def _is_usable(name: str) -> bool:
    return name.isidentifier() and not iskeyword(name)


@cache
def _equal(term: str, subject: str, value: Any, cost: float) -> Trait:
    return Trait(f"{term} == {json.dumps(value)}", subject, str(value), "", cost, term, value)


@cache
def _bounds(term: str, subject: str, number: int, most: int, cost: float) -> list[Trait]:
    """Of bounds that explain the same, the tightest is cheapest."""
    traits = []
    for n in range(most):
        few, many = f"{n} or less" if n else "0", f"{n + 1} or more"
        if number > n:
            traits.append(Trait(f"{term} >= {n + 1}", subject, many, few, cost - n / 1000))
        else:
            traits.append(Trait(f"{term} <= {n}", subject, few, many, cost + n / 1000))
    return traits


def _of_opset(operator: Operator) -> Iterator[Trait]:
    starts = {it.since for it in history(operator.domain, operator.type)}
    for n in starts | ({7} if not operator.domain and min(starts) < 7 else set()):
        later, earlier = f"{n} or more", f"{n - 1} or less"
        if operator.version >= n:
            yield Trait("", OPSET, later, earlier, 1.2 - n / 1000, "min-opset", n)
        else:
            yield Trait("", OPSET, earlier, later, 1.2 + n / 1000, "max-opset", n - 1)


def _of_operand(name: str, operand: Operand | None, penalty: float) -> Iterator[Trait]:
    if operand is None or not isinstance(operand.value, Tensor):
        return
    yield _equal(f"{name}.dtype", name, operand.value.dtype, 1 + penalty)
    if operand.value.ranked:
        rank, subject = operand.value.rank, f"the rank of {name}"
        yield from _bounds(f"{name}.rank", subject, rank, MAX_RANK, 1.1 + penalty)


def _of_attributes(operator: Operator, scope: Scope) -> Iterator[Trait]:
    for name, (kind, _, _) in signature_of(operator).attributes.items():
        value = scope.get(name)
        if value is None or isinstance(value, Operand) or name in DTYPE_ATTRIBUTES:
            continue
        if kind in ("INT", "STRING"):
            yield _equal(
                name, name, value, 1.6 if "axis" in name else 1 if kind == "STRING" else 1.1
            )
        if kind == "INT" and "axis" not in name and value >= 0:
            yield from _bounds(name, name, value, 3, 1.3)
        if kind in ("INTS", "FLOATS", "STRINGS"):
            yield from _bounds(f"len({name})", f"the length of {name}", len(value), 5, 1.8)


@cache
def _questions(domain: str, op_type: str) -> list[Question]:
    names, versions = _names(domain, op_type), history(domain, op_type)
    questions = [*(() if domain else _SPECIAL.get(op_type, ()))]
    for name, is_input in names.items():
        found = _about_tensor(name, is_input, _penalty(domain, op_type, name))
        questions += (question._replace(about=(name,)) for question in found)
    inputs = [name for name in names if names[name]]
    for pair in combinations([*inputs[:4], *[it for it in names if not names[it]][:1]], 2):
        questions += (question._replace(about=pair) for question in _about_pair(*pair))
    for signature in versions:
        for name, _, option in (*signature.inputs, *signature.outputs):
            if option == "optional" and name in names:
                question = Question(f"not given({name})", name, "left out", "given", 0.95)
                questions.append(question._replace(is_usually_so=names[name]))
            elif option in ("variadic", "mixed") and _is_usable(name):
                count, subject = f"len({name})", f"the number of {name}"
                questions.append(Question(f"{count} >= 2", subject, "2 or more", "1", 1.3))
                questions.append(Question(f"{count} <= 2", subject, "2 or less", "3 or more", 1.3))
        for name, (kind, is_required, default) in signature.attributes.items():
            if default is None and not is_required and kind != "GRAPH":
                question = Question(f"not given({name})", name, "left out", "given", 1.15)
                questions.append(question._replace(is_usually_so=True))
            questions += _about_attribute(name, kind, default, inputs[0] if inputs else None)
    return list(dict.fromkeys(questions))


def _about_pair(a: str, b: str) -> Iterator[Question]:
    yield Question(f"{a}.dtype == {b}.dtype", b, f"of the dtype of {a}", "of another dtype", 1.5)
    for low, high in ((a, b), (b, a)):
        states = f"at most that of {high}", f"above that of {high}"
        yield Question(f"{low}.rank <= {high}.rank", f"the rank of {low}", *states)
    states = f"of the shape of {a}", f"of another shape than {a}"
    yield Question(f"{a}.shape == {b}.shape", b, *states, 2.2, f"static({a}) and static({b})")


def _about_tensor(name: str, is_input: bool, penalty: float) -> Iterator[Question]:
    static, cost = f"static({name})", 1 + penalty
    yield Question(f"constant({name})", name, "constant", "variable", cost + (not is_input) / 2)
    yield Question(
        static, f"the shape of {name}", "static", "dynamic", cost + 0.1, is_usually_so=is_input
    )
    yield Question(f"{name}.size >= 1", name, "not empty", EMPTY, cost + 0.2, static)
    yield Question(
        f"not exposed({name})", name, "inside the model", "at the model's edge", cost + 0.5
    )
    if is_input:
        yield Question(f"stored({name})", name, "an initializer", "computed", cost + 0.3)
        yield Question(f"{name}.size <= 1", name, "one number", "several", cost + 0.7, static)
        guard = f"{static} and {name}.rank >= 2"
        yield Question(f"{name}.shape[0] == 1", f"axis 0 of {name}", "1", "not 1", 2.4, guard)
        yield from _about_items(f"{name}.elements", name, f"stored({name}) and {name}.rank <= 1")


def _about_items(items: str, name: str, guard: str = "") -> Iterator[Question]:
    for test, yes, no in _TESTS:
        yield Question(
            f"all(n {test} for n in {items})", name, yes, no, 1.6, guard, is_usually_so=True
        )


def _about_attribute(name: str, kind: str, default: Any, first: str | None) -> Iterator[Question]:
    if kind == "INTS":
        yield from _about_items(name, name)
    elif kind == "FLOAT":
        for number in sorted({0.0, 1.0, default} - {None}):
            yield Question(f"{name} == {number!r}", name, f"{number:g}", f"not {number:g}", 1.3)
    elif kind == "INT" and "axis" in name and first:
        yield Question(f"{name} >= 0", name, "0 or more", "negative", 1.5)
        yield Question(f"{name} in [-1, {first}.rank - 1]", name, "the last", "not the last", 1.3)
        for axis, word in enumerate(("the first", "the second")):
            condition = f"{name} in [{axis}, {axis} - {first}.rank]"
            yield Question(condition, name, word, f"not {word}", 1.4)
