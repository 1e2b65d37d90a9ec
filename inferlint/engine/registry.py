"""Which rule infers which operator, at which opset."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from inferlint.engine.plugins import load_installed

Rule: TypeAlias = Callable[..., Any]
R = TypeVar("R", bound=Rule)

_rules: dict[tuple[str, str], dict[int, Rule]] = {}
_loaded: set[str] = set()


def rule(*op_types: str, since: int = 1, domain: str = "") -> Callable[[R], R]:
    """Make a function the inference rule of operators, from opset `since` until a later rule's.

    It gets a `Context`, then the node's inputs (None for one that is left out), then those of the
    node's attributes that it names as keyword-only parameters. An attribute named like a positional
    parameter arrives there as a constant tensor, so one rule serves an operator whose attribute
    became an input. It returns a value, or one for each output; any extra ones are dropped.

    The latest rule for an operator and version wins, and built-in rules are always the earliest.
    """
    if not op_types or not all(isinstance(op_type, str) for op_type in op_types):
        raise TypeError('rule needs the names of operators, as in @rule("Relu")')
    domain = "" if domain == "ai.onnx" else domain

    def register(function: R) -> R:
        for op_type in op_types:
            _rules.setdefault((domain, op_type), {})[since] = function
        return function

    return register


def find_rule(domain: str, op_type: str, opset: int) -> Rule | None:
    _load(domain)
    if (domain, op_type) not in _rules:
        load_installed()
    versions = _rules.get((domain, op_type), {})
    return versions.get(max((since for since in versions if since <= opset), default=0))


def all_rules() -> dict[tuple[str, str], dict[int, Rule]]:
    """By domain and operator, its rules by first opset."""
    for domain in _dialects():
        _load(domain)
    load_installed()
    return _rules


def _dialects() -> dict[str, str]:
    dialects: dict[str, str] = importlib.import_module("inferlint_rules").DIALECTS
    return dialects


def _load(domain: str) -> None:
    """Import every module of the domain's built-in dialect, once. Rules from outside stay."""
    dialect = _dialects().get(domain)
    if dialect and dialect not in _loaded:
        _loaded.add(dialect)
        earlier = {operator: dict(versions) for operator, versions in _rules.items()}
        for file in sorted(os.listdir(importlib.import_module(dialect).__path__[0])):
            if file.endswith(".py") and not file.startswith("_"):
                importlib.import_module(f"{dialect}.{file.removesuffix('.py')}")
        for operator, versions in earlier.items():
            _rules[operator].update(versions)
