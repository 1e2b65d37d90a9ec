"""From a target's name or file to a `Target`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, get_args

from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.readers.toml import (
    Reader,
    at,
    choice,
    fields,
    list_of,
    parse,
    string,
    table_of,
    typed,
)
from inferlint.signatures import history, newest_opset
from inferlint.signatures import operators as standard_operators
from inferlint.targets import (
    FORMAT,
    SHIPPED,
    STANDARD_DOMAIN,
    Interval,
    Kernel,
    Support,
    Target,
    Tensors,
)
from inferlint.text.spelling import did_you_mean

_TYPE_WORDS = {*ONNX_DTYPES.values(), "sequence", "optional", "map"}
_NICKNAMES = {"onnx": STANDARD_DOMAIN, "onnx_ml": "ai.onnx.ml", "microsoft": "com.microsoft"}


def load(target: str | os.PathLike[str]) -> Target:
    """A string with no suffix and no folder names a shipped target. Anything else is a path."""
    if not isinstance(target, str | os.PathLike):
        raise InferlintError(f"expected the name or the path of a target, not {target!r}")
    path = Path(target)
    if isinstance(target, str) and not path.suffix and path.name == target:
        return _shipped(choice("target", target, [file.stem for file in SHIPPED.glob("*.toml")]))
    return _read(path)


@cache
def _shipped(name: str) -> Target:
    return _read(SHIPPED / f"{name}.toml")


def _read(path: Path) -> Target:
    target: Target = at(str(path), _target, parse(path), path.stem)
    return target


def _target(table: dict[str, Any], name: str) -> Target:
    version = table.pop("format", None)
    if version is None:
        raise InferlintError(f"a target starts with `format = {FORMAT}`")
    if at("format", _number, version) != FORMAT:
        raise InferlintError(f"it has format {version}, and this inferlint reads format {FORMAT}")
    readers: dict[str, Reader] = {
        "name": lambda given: string(given) or name,
        "unlisted": _support,
        "max-opsets": table_of(_domain, _number),
        "casts": table_of(_type, _type),
        "expands-functions": lambda flag: typed(flag, bool, "true or false"),
        "tensors": _tensors,
        "kernels": _kernels,
    }
    values: dict[str, Any] = {"name": name, "kernels": {}} | fields(table, readers)
    return Target(domains=frozenset(domain for domain, _ in values["kernels"]), **values)


def _tensors(table: Any) -> Tensors:
    values = fields(table, _LIMITS | {"otherwise": _support})
    ranks = _interval(values, "rank")
    return Tensors(ranks=ranks, **values)


def _kernels(tables: Any) -> dict[tuple[str, str], list[Kernel]]:
    kernels: dict[tuple[str, str], list[Kernel]] = {}
    for number, table in enumerate(typed(tables, list, "[[kernels]] tables"), 1):
        domain, operators, kernel = at(f"entry {number}", _entry, table)
        for operator in operators:
            kernels.setdefault((domain, operator), []).append(kernel)
    return kernels


def _entry(table: Any) -> tuple[str, Sequence[str], Kernel]:
    readers: dict[str, Reader] = {
        "domain": _domain,
        "operators": list_of(string),
        "min-opset": _number,
        "max-opset": _number,
        "types": table_of(str, _some(_type)),
        "attributes": table_of(str, _some(_attribute)),
        "support": _support,
    }
    values = fields(table, _LIMITS | readers)
    domain, operators = values.pop("domain", ""), values.pop("operators", ())
    if not operators:
        raise InferlintError('it needs the operators that it is for, as in operators = ["Conv"]')
    opsets, ranks = _interval(values, "opset"), _interval(values, "rank")
    kernel = Kernel(opsets=opsets, ranks=ranks, **values)
    for operator in operators:
        at(operator, _check_names, domain, operator, kernel)
    return domain, operators, kernel


def _check_names(domain: str, operator: str, kernel: Kernel) -> None:
    """A mistyped name would limit nothing, unnoticed. Only the standard's names are all known."""
    versions = history(domain, operator)
    if newest_opset(domain):
        if not versions:
            hint = did_you_mean(operator, standard_operators(domain)) or "; give its `domain`"
            raise InferlintError(f"{domain or STANDARD_DOMAIN} has no such operator{hint}")
        attributes = {name for version in versions for name in version.attributes}
        for name in kernel.attributes:
            choice("attribute", name, attributes)
    variables = {name for version in versions for name in version.types}
    if kernel.types and not variables:
        raise InferlintError("it has no type variables; use `dtypes`")
    for name in kernel.types:
        choice("type variable", name, variables)


def _interval(values: dict[str, Any], noun: str) -> Interval:
    """Take a pair of limits out of the values of a table."""
    interval = Interval(values.pop(f"min_{noun}", 0), values.pop(f"max_{noun}", None))
    if not interval.has(interval.least):
        raise InferlintError(f"min-{noun} is {interval.least}, above max-{noun}, {interval.most}")
    return interval


def _some(read: Reader) -> Reader:
    def read_some(items: Any) -> Any:
        if items == []:
            raise InferlintError("expected a list of one item or more")
        return list_of(read)(items)

    return read_some


def _number(value: Any) -> int:
    if typed(value, int, "a whole number") < 0:
        raise InferlintError(f"expected 0 or more, not {value}")
    return int(value)


def _type(name: Any) -> str:
    if "(" not in string(name):
        return choice("dtype", name, ONNX_DTYPES.values())
    for word in re.findall(r"\w+", name):
        choice("type", word, _TYPE_WORDS)
    return str(name).replace(" ", "")


def _attribute(value: Any) -> object:
    if isinstance(value, list):
        return tuple(map(_attribute, value))
    return value if isinstance(value, str) else typed(value, int, "a string or a whole number")


def _domain(name: Any) -> str:
    """Any name can be a custom domain, but for the short ones that `inferlint ops` takes."""
    if meant := _NICKNAMES.get(string(name).lower()):
        raise InferlintError(f"{name!r} is not a domain; did you mean {meant!r}?")
    return "" if name == STANDARD_DOMAIN else str(name)


def _support(word: Any) -> str:
    return choice("kind of support", word, get_args(Support))


_LIMITS: dict[str, Reader] = {"dtypes": _some(_type), "min-rank": _number, "max-rank": _number}
