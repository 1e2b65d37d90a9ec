"""Turns a node into a call of its rule, by the rule's own parameters."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from inferlint.engine.registry import Rule
from inferlint.engine.state import RuleError
from inferlint.ir.graph import Operator
from inferlint.ir.values import Tensor, Value, scalar, vector

Bound: TypeAlias = Callable[[Any, Sequence[Value | None]], Any]
"""A rule as a function of a context and the inputs."""

_DTYPES = {int: "int64", float: "float32", str: "string"}


class Parameters(NamedTuple):
    """What a rule takes after its context."""

    inputs: Sequence[str]
    attributes: Sequence[str]
    defaults: Mapping[str, Any]
    takes_more_inputs: bool
    takes_any_attribute: bool


@lru_cache(4096)
def parameters_of(rule: Rule) -> Parameters:
    every = list(inspect.signature(rule).parameters.values())
    kinds = {p.kind for p in every}
    return Parameters(
        [p.name for p in every if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)][1:],
        [p.name for p in every if p.kind is p.KEYWORD_ONLY],
        {p.name: p.default for p in every if p.default is not p.empty},
        inspect.Parameter.VAR_POSITIONAL in kinds,
        inspect.Parameter.VAR_KEYWORD in kinds,
    )


def bind(rule: Rule, operator: Operator) -> Bound:
    """The rule with the operator's attributes filled in."""
    takes, given = parameters_of(rule), operator.attributes
    for name in takes.attributes:
        if name not in given and name not in takes.defaults:
            message = f"{operator.type} needs the attribute {name!r}"
            raise RuleError("invalid-node", message, cause=(operator.key, name))
    accepted = given.keys() - takes.inputs if takes.takes_any_attribute else takes.attributes
    keywords = {name: given[name] for name in accepted if name in given}
    fallbacks = [
        _as_tensor(given[name]) if name in given else takes.defaults.get(name)
        for name in takes.inputs
    ]
    most = None if takes.takes_more_inputs else len(takes.inputs)

    def call(context: Any, inputs: Sequence[Value | None]) -> Any:
        for name in takes.inputs[len(inputs) :]:
            if name not in given and name not in takes.defaults:
                raise RuleError("invalid-node", f"{operator.type} needs {name!r}")
        arguments = [*inputs[:most], *fallbacks[len(inputs) :]]
        for index, fallback in enumerate(fallbacks):
            if arguments[index] is None:
                arguments[index] = fallback
        return rule(context, *arguments, **keywords)

    return call


def _as_tensor(attribute: Any) -> Any:
    if type(attribute) is tuple:
        return vector(_DTYPES[type(attribute[0])] if attribute else "int64", attribute)
    return (
        attribute if isinstance(attribute, Tensor) else scalar(_DTYPES[type(attribute)], attribute)
    )
