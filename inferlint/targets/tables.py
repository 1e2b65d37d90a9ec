"""The keys and tables of one target file, each checked as it is read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

from inferlint.errors import InferlintError
from inferlint.ir.dtypes import ONNX_DTYPES
from inferlint.readers.toml import (
    Reader,
    at,
    boolean,
    choice,
    fields,
    list_of,
    parse,
    string,
    table_of,
    typed,
    whole_number,
)
from inferlint.signatures import history, newest_opset
from inferlint.signatures import operators as standard_operators
from inferlint.targets import (
    FORMAT,
    STANDARD_DOMAIN,
    Checked,
    Interval,
    Kernel,
    Limit,
    Support,
    Tensors,
)
from inferlint.targets.grammar import Names, check_condition, parse_condition
from inferlint.text.spelling import did_you_mean

_ANY = Interval()
_TYPE_WORDS = {*ONNX_DTYPES.values(), "sequence", "optional", "map"}
_NICKNAMES = {"onnx": STANDARD_DOMAIN, "onnx_ml": "ai.onnx.ml", "microsoft": "com.microsoft"}


def read_keys(table: dict[str, Any], path: Path, is_trusted: bool) -> dict[str, Any]:
    """What a file states. The conditions of a trusted one are parsed when a model needs them."""
    version = table.pop("format", None)
    if version is None:
        raise InferlintError(f"a target starts with `format = {FORMAT}`")
    if at("format", _number, version) != FORMAT:
        raise InferlintError(f"it has format {version}, and this inferlint reads format {FORMAT}")
    read_limits = partial(_limits, is_trusted=is_trusted)
    readers: dict[str, Reader] = {
        "name": string,
        "description": string,
        "version": string,
        "checked": _checked,
        "extends": string,
        "removes": table_of(_domain, list_of(string)),
        "lifts": list_of(string),
        "host": string,
        "unlisted": _support,
        "max-opsets": table_of(_domain, _number),
        "casts": table_of(_type, _type),
        "expands-functions": boolean,
        "folds-constants": boolean,
        "min-ir-version": _number,
        "max-ir-version": _number,
        "local-functions": boolean,
        "needs-all-function-outputs": boolean,
        "tensors": _tensors,
        "inputs": _tensors,
        "outputs": _tensors,
        "kernels": _kernels,
        "limits": read_limits,
        "include": list_of(lambda name: _included(path.parent / string(name), read_limits)),
    }
    values = fields(table, readers)
    limits: dict[tuple[str, str], list[Limit]] = {}
    for entries in (*values.pop("include", ()), values.pop("limits", ())):
        for key, limit in entries:
            limits.setdefault(key, []).append(limit)
    return values | {"limits": limits}


def _checked(table: Any) -> Checked:
    ways = "measured", "documented", "example"
    values = fields(table, {"how": lambda word: choice("way", word, ways), "source": string})
    if "how" not in values:
        raise InferlintError('it needs `how`, as in how = "measured"')
    if values["how"] != "example" and not values.get("source"):
        raise InferlintError("it needs the `source` that was asked or read, with its version")
    return Checked(**values)


def _included(path: Path, read_limits: Reader) -> Any:
    return at(str(path), fields, parse(path), {"limits": read_limits}).get("limits", ())


def _tensors(table: Any) -> Tensors:
    kinds = list_of(lambda word: choice("type", word, _TYPE_WORDS))
    values = fields(
        table, _OF_TENSORS | {"without": kinds, "static": boolean, "otherwise": _support}
    )
    ranks = take_interval(values, "rank")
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
        "types": table_of(str, _some(_type)),
        "attributes": table_of(str, _some(_attribute)),
        "support": _support,
    }
    values = fields(table, _SUBJECT | _OF_TENSORS | readers)
    domain, operators = _subject(values)
    opsets, ranks = take_interval(values, "opset"), take_interval(values, "rank")
    kernel = Kernel(opsets=opsets, ranks=ranks, **values)
    for operator in operators:
        at(operator, _check_names, domain, operator, kernel)
    return domain, operators, kernel


def _subject(values: dict[str, Any]) -> tuple[str, Sequence[str]]:
    """Take the domain and the operators out of the values of a table."""
    domain, operators = values.pop("domain", ""), values.pop("operators", ())
    if not operators:
        raise InferlintError('it needs the operators that it is for, as in operators = ["Conv"]')
    for operator in operators:
        if newest_opset(domain) and not history(domain, operator):
            hint = did_you_mean(operator, standard_operators(domain)) or "; give its `domain`"
            where = domain or STANDARD_DOMAIN
            raise InferlintError(f"{operator}: {where} has no such operator{hint}")
    return domain, operators


def _limits(tables: Any, is_trusted: bool) -> list[tuple[tuple[str, str], Limit]]:
    limits: list[tuple[tuple[str, str], Limit]] = []
    for number, table in enumerate(typed(tables, list, "[[limits]] tables"), 1):
        domain, operators, limit = at(f"entry {number}", _limit, table, is_trusted)
        limits += (((domain, operator), limit) for operator in operators)
    return limits


def _limit(table: Any, is_trusted: bool) -> tuple[str, Sequence[str], Limit]:
    readers: dict[str, Reader] = {
        "when": string,
        "needs": string,
        "reason": string,
        "even-expanded": boolean,
        "otherwise": lambda word: choice("kind of support", word, ("fallback", "unsupported")),
        "help": string,
    }
    values = fields(table, _SUBJECT | readers)
    domain, operators = _subject(values)
    if "needs" not in values:
        raise InferlintError('it needs a condition, as in needs = "X.rank <= 4"')
    opsets = take_interval(values, "opset")
    reason = values.pop("reason", "") or " ".join(values["needs"].split())
    limit = Limit(reason=reason, opsets=opsets, **values)
    if not is_trusted:
        for operator in operators:
            at(operator, _check_conditions, limit, _names(domain, operator, opsets))
    return domain, operators, limit


def _check_conditions(limit: Limit, names: Names) -> None:
    for key, text in (("when", limit.when), ("needs", limit.needs)):
        at(key, check_condition, at(key, parse_condition, text), names)


def _names(domain: str, operator: str, opsets: Interval) -> Names:
    """Those of each version of an operator that is in force at one of these opsets."""
    versions = history(domain, operator)
    first = max((v.since for v in versions if v.since <= opsets.least), default=0)
    versions = [v for v in versions if v.since == first or opsets.has(v.since)]
    parameters = [parameter for v in versions for parameter in (*v.inputs, *v.outputs)]
    lists = {p.name for p in parameters if p.option in ("variadic", "mixed")}
    kinds = {name: it.kind for version in versions for name, it in version.attributes.items()}
    graphs = {name for name, kind in kinds.items() if kind == "GRAPH"}
    attributes = kinds.keys() - graphs
    return Names(
        operands={parameter.name for parameter in parameters} - lists,
        lists={"inputs", "constants", "outputs", "captured", *lists, *graphs},
        values=attributes,
        is_open=not kinds and not newest_opset(domain),
    )


def _check_names(domain: str, operator: str, kernel: Kernel) -> None:
    """A mistyped name would limit nothing, unnoticed. Only the standard's names are all known."""
    versions = history(domain, operator)
    if newest_opset(domain):
        attributes = {name for version in versions for name in version.attributes}
        for name in kernel.attributes:
            choice("attribute", name, attributes)
    variables = {name for version in versions for name in version.types}
    if kernel.types and not variables:
        raise InferlintError("it has no type variables; use `dtypes`")
    for name in kernel.types:
        choice("type variable", name, variables)


def take_interval(values: dict[str, Any], noun: str, base: Interval = _ANY) -> Interval:
    """Take a pair of limits out of the values of a table. `base` has those that it leaves out."""
    key = noun.replace("-", "_")
    interval = Interval(values.pop(f"min_{key}", base.least), values.pop(f"max_{key}", base.most))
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
    if whole_number(value) < 0:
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


_OF_TENSORS: dict[str, Reader] = {"dtypes": _some(_type), "min-rank": _number, "max-rank": _number}
_SUBJECT: dict[str, Reader] = {
    "domain": _domain,
    "operators": list_of(string),
    "min-opset": _number,
    "max-opset": _number,
}
