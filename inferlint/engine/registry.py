"""Which rule says what of which operator, at which opset."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable
from contextvars import ContextVar
from threading import Lock
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from inferlint.engine.plugins import load_installed
from inferlint.ir.graph import Operator

Rule: TypeAlias = Callable[..., Any]
R = TypeVar("R", bound=Rule)

Aspect: TypeAlias = Literal["shape", "rows", "range", "axes", "resize", "respell", "cost"]
"""The kinds of rule. Where an operator lacks one, that aspect of it is unknown."""


class Subject(NamedTuple):
    """What a rule is about."""

    aspect: Aspect
    domain: str
    op_type: str


class _Entry(NamedTuple):
    since: int
    is_outside: bool
    """Of two rules for one opset, the one from outside wins, whichever came first."""


class Registry:
    """Rules by subject and first opset. Any thread may add and find them."""

    def __init__(self) -> None:
        self._rules: dict[Subject, dict[_Entry, Rule]] = {}
        self._lock = Lock()

    def add(self, subject: Subject, since: int, function: Rule, *, is_built_in: bool) -> None:
        entry = _Entry(since, not is_built_in)
        with self._lock:
            versions = self._rules.get(subject, {})
            if is_built_in and entry in versions:
                aspect, domain, op_type = subject
                name = f"{domain or 'ai.onnx'}.{op_type}"
                raise ValueError(f"{name} already has a built-in {aspect} rule since opset {since}")
            self._rules[subject] = versions | {entry: function}  # Readers hold no lock.

    def find(self, subject: Subject, opset: int) -> Rule | None:
        versions = self._rules.get(subject, {})
        usable = [entry for entry in versions if entry.since <= opset]
        return versions[max(usable)] if usable else None

    def is_built_in(self, subject: Subject) -> bool:
        return any(not entry.is_outside for entry in self._rules.get(subject, ()))

    def subjects(self) -> list[Subject]:
        with self._lock:
            return list(self._rules)

    def __contains__(self, subject: Subject) -> bool:
        return subject in self._rules


RULES = Registry()
_loaded: set[str] = set()
_loading_built_ins = ContextVar("loading_built_ins", default=False)


def registrar(
    aspect: Aspect, op_types: tuple[str, ...], since: int, domain: str
) -> Callable[[R], R]:
    """The decorator for one kind of rule."""
    if not op_types or not all(isinstance(op_type, str) for op_type in op_types):
        raise TypeError('rule needs the names of operators, as in @rule("Relu")')

    def register(function: R) -> R:
        for op_type in op_types:
            subject = Subject(aspect, "" if domain == "ai.onnx" else domain, op_type)
            RULES.add(subject, since, function, is_built_in=_loading_built_ins.get())
        return function

    return register


def rule(*op_types: str, since: int = 1, domain: str = "") -> Callable[[R], R]:
    """Make a function the inference rule of operators, from opset `since` until a later rule's.

    It gets a `Context`, then the node's inputs (None for one that is left out), then those of the
    node's attributes that it names as keyword-only parameters. An attribute named like a positional
    parameter arrives there as a constant tensor, so one rule serves an operator whose attribute
    became an input. It returns a value, or one for each output; any extra ones are dropped.

    The latest rule for an operator and version wins, and built-in rules are always the earliest.
    """
    return registrar("shape", op_types, since, domain)


def find_rule(operator: Operator, aspect: Aspect = "shape") -> Rule | None:
    _load(operator.domain)
    if Subject("shape", operator.domain, operator.type) not in RULES:
        load_installed()
    return RULES.find(Subject(aspect, operator.domain, operator.type), operator.version or 1)


def is_built_in(operator: Operator) -> bool:
    _load(operator.domain)
    return RULES.is_built_in(Subject("shape", operator.domain, operator.type))


def known_operators() -> list[tuple[str, str]]:
    """The domain and the type of each operator that has an inference rule."""
    for domain in _dialects():
        _load(domain)
    load_installed()
    return [(domain, op_type) for aspect, domain, op_type in RULES.subjects() if aspect == "shape"]


def _dialects() -> dict[str, str]:
    dialects: dict[str, str] = importlib.import_module("inferlint_rules").DIALECTS
    return dialects


def _load(domain: str) -> None:
    """Import every module of the domain's built-in dialect.

    It counts as loaded only afterwards, so another thread waits for the same imports.
    """
    dialect = _dialects().get(domain)
    if dialect is None or dialect in _loaded:
        return
    token = _loading_built_ins.set(True)
    try:
        for file in sorted(os.listdir(importlib.import_module(dialect).__path__[0])):
            if file.endswith(".py") and not file.startswith("_"):
                importlib.import_module(f"{dialect}.{file.removesuffix('.py')}")
    finally:
        _loading_built_ins.reset(token)
    _loaded.add(dialect)
