"""Caffe2's schemas give no types, so a node is checked against the annotations of its rule."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, TypeVar

from inferlint.rules import Context, Graph, Tensor, Value

T = TypeVar("T")

_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "int": ((int,), "an integer"),
    "bool": ((int,), "0 or 1"),
    "float": ((int, float), "a number"),
    "str": ((str,), "a string"),
    "Graph": ((Graph,), "a net"),
}
_TENSOR = ("Tensor", "Tensor | None")


def checked(rule: Callable[..., Any]) -> Callable[..., Any]:
    """The rule, with a check that a node has the kinds that it names, and no surplus output."""
    annotations = rule.__annotations__

    @wraps(rule)
    def check(c: Context, *inputs: Value | None, **arguments: Any) -> Any:
        names = _input_names(rule)
        for index, value in enumerate(inputs):
            name = names[min(index, len(names) - 1)]
            if value and not isinstance(value, Tensor) and annotations.get(name) in _TENSOR:
                need = f"input {index} to be a tensor, but it is of type {value}"
                c.fail(need, code="dtype-mismatch")
        typed = {n: _typed(c, n, v, str(annotations.get(n))) for n, v in arguments.items()}
        outputs = rule(c, *inputs, **typed)
        count = 1 if isinstance(outputs, Value) else len(outputs)
        if count < c.output_count:
            require_outputs(c, count)
        return outputs

    return check


@cache
def _input_names(rule: Callable[..., Any]) -> list[str]:
    """The last one may stand for any number of inputs."""
    _, *parameters = inspect.signature(rule).parameters.values()
    return [p.name for p in parameters if p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]


def integer(c: Context, name: str, default: int = 0) -> int:
    """An argument that the rule does not name as a parameter."""
    value: int = _typed(c, name, c.attributes.get(name, default), "int")
    return value


def integers(c: Context, name: str) -> Sequence[int]:
    """A list argument that the rule does not name as a parameter."""
    values: Sequence[int] = _typed(c, name, c.attributes.get(name, ()), "Sequence[int]")
    return values


def floats(c: Context, name: str) -> Sequence[float]:
    """As `integers`, for a list of any numbers."""
    values: Sequence[float] = _typed(c, name, c.attributes.get(name, ()), "Sequence[float]")
    return values


def from_front(c: Context, axes: Sequence[int], name: str = "axes") -> Sequence[int]:
    """Axes that an operator does not count from the end."""
    c.require_attribute(min(axes, default=0) >= 0, f"{name} of 0 or more, not {list(axes)}")
    return axes


def require_outputs(c: Context, count: int) -> None:
    """Require as many outputs as the inputs or the arguments call for."""
    need = f"{count} {'output' if count == 1 else 'outputs'}, but has {c.output_count}"
    c.require_attribute(c.output_count == count, need)


def in_groups(c: Context, inputs: Sequence[T], size: int) -> list[Sequence[T]]:
    """Inputs that come as several groups of one size."""
    whole = len(inputs) >= size and len(inputs) % size == 0
    c.require_attribute(whole, f"inputs in groups of {size}, but has {len(inputs)}")
    return [inputs[start : start + size] for start in range(0, len(inputs), size)]


def _typed(c: Context, name: str, value: Any, annotation: str) -> Any:
    """As in Caffe2, a single value of the wrong type is an error, and a list is taken as empty."""
    singles, lists = _alternatives(annotation)
    if type(value) is tuple:
        fits = any(not value or isinstance(value[0], _KINDS[kind][0]) for kind in lists)
    else:
        fits = any(isinstance(value, _KINDS[kind][0]) for kind in singles)
    if fits or not (singles or lists):
        return value
    actual = f"{list(value) if type(value) is tuple else value!r:.60}"
    if singles:
        c.fail(f"{name} to be {_KINDS[singles[0]][1]}, but it is {actual}", code="invalid-node")
    need = f"a list in which each is {_KINDS[lists[0]][1]}"
    c.warn("suspicious-call", f"{c.op_type} ignores {name}, which is {actual} and not {need}")
    return ()


@cache
def _alternatives(annotation: str) -> tuple[list[str], list[str]]:
    """The kinds that an annotation allows alone, and in a list. None, if it is not understood."""
    singles, lists = [], []
    for alternative in annotation.removesuffix(" | None").split(" | "):
        items = re.fullmatch(r"(?:Sequence|tuple)\[(\w+)(?:, \.\.\.)?\]", alternative)
        if (items[1] if items else alternative) not in _KINDS:
            return [], []
        if items:
            lists.append(items[1])
        else:
            singles.append(alternative)
    return singles, lists
