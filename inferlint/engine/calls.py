"""Checks a node against its operator's signature, and turns it into a call of the rule."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from inferlint import signatures
from inferlint.engine.registry import Rule
from inferlint.engine.state import RuleError
from inferlint.ir.graph import Operator
from inferlint.ir.values import UNKNOWN, Tensor, Unranked, Value, scalar, vector
from inferlint.signatures import UNBOUNDED, Signature, parameter_at

_VARARGS, _VARKEYWORDS = 0x04, 0x08
_DTYPES = {int: "int64", float: "float32", str: "string"}


def find_signature(operator: Operator) -> Signature | None:
    """The operator's signature, if it has one, after checking its opset, attributes and outputs."""
    domain, name, opset = operator.domain, operator.type, operator.version
    where = f"the domain {domain or 'ai.onnx'!r}"
    if opset is None:
        raise RuleError("opset-mismatch", f"the model uses {where}, but does not import it")
    signature = signatures.signature_at(domain, name, opset)
    later = [s for s in signatures.history(domain, name) if s.since > opset and not s.deprecated]
    if signature is None:
        if later:
            message = f"{name} needs opset {later[0].since} or later, but the model imports {opset}"
            raise RuleError("opset-mismatch", message, help="convert the model to a newer opset")
        return None
    if signature.deprecated and not later:  # A version that was only superseded still runs.
        message = f"{name} was withdrawn in opset {signature.since}, and the model imports {opset}"
        raise RuleError("opset-mismatch", message)
    _check_count(name, "output", operator.outputs, *signature.output_count)
    for key, attribute in signature.attributes.items():
        if attribute.required and key not in operator.attributes:
            raise RuleError("invalid-node", f"{name} needs the attribute {key!r}")
    for key, kind in operator.kinds.items():
        expected = signature.attributes.get(key)
        if expected is None and not signature.vendor and not key.startswith("__"):
            raise RuleError("invalid-node", f"{name} has no attribute {key!r} in opset {opset}")
        if expected and expected.kind != kind:
            message = f"{name} needs the attribute {key!r} to be {expected.kind}, not {kind}"
            raise RuleError("invalid-node", message)
    return signature


def _check_count(name: str, what: str, count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        number = f"at least {least}" if most == UNBOUNDED else f"{least} to {most}"
        number = str(least) if least == most else number
        plural = "s" * (number.split()[-1] != "1")
        raise RuleError("invalid-node", f"{name} takes {number} {what}{plural}, but has {count}")


def check_inputs(name: str, signature: Signature, inputs: Sequence[Value | None]) -> dict[str, str]:
    """Check the number and types of the inputs. Returns the type that each variable stands for."""
    _check_count(name, "input", len(inputs), *signature.input_count)
    bound: dict[str, str] = {}
    binders: dict[str, int] = {}
    for index, value in enumerate(inputs):
        parameter = parameter_at(signature.inputs, index)
        if parameter is None or value is UNKNOWN:
            continue
        if value is None:
            if parameter.option in ("single", "variadic"):
                raise RuleError("invalid-node", f"{name} needs its input {role(signature, index)}")
            continue
        actual, allowed = value.type_name, signature.types[parameter.type]
        if actual not in allowed and "unknown" not in actual:
            need = f"{role(signature, index)} to be {one_of(allowed)}"
            raise RuleError("dtype-mismatch", f"{name} needs {need}, but it is {actual}")
        first = binders.setdefault(parameter.type, index)
        if parameter.option != "mixed" and bound.setdefault(parameter.type, actual) != actual:
            roles = f"{role(signature, first)} and {role(signature, index)}"
            types = f"{bound[parameter.type]} and {actual}"
            message = f"{name} needs {roles} to have one type, but they are {types}"
            raise RuleError(
                "dtype-mismatch", message, help="insert a Cast, or correct the one before"
            )
    return bound


def role(signature: Signature | None, index: int) -> str:
    """What the operator calls one of its inputs."""
    parameter = signature and parameter_at(signature.inputs, index)
    if not signature or not parameter:
        return f"input {index}"
    if parameter.option in ("variadic", "mixed"):
        return f"{parameter.name}[{index - len(signature.inputs) + 1}]"
    return parameter.name


def one_of(choices: Sequence[object]) -> str:
    *others, last = map(str, choices)
    return f"{', '.join(others)} or {last}" if others else last


def dtypes_only(signature: Signature | None, bound: dict[str, str], count: int) -> list[Value]:
    """The outputs as far as the signature alone tells them."""
    outputs: list[Value] = []
    for index in range(count):
        parameter = signature and parameter_at(signature.outputs, index)
        dtype = None
        if signature and parameter and parameter.option != "mixed":
            only, *others = signature.types[parameter.type]
            dtype = bound.get(parameter.type) if others else only
        outputs.append(Unranked(dtype) if dtype and "(" not in dtype else UNKNOWN)
    return outputs


def bind(rule: Rule, operator: Operator) -> Callable[[Any, Sequence[Value | None]], Any]:
    """The rule as a function of a context and inputs, with the operator's attributes filled in."""
    function = getattr(rule, "__wrapped__", rule)
    code, attributes = function.__code__, operator.attributes
    positional = code.co_varnames[1 : code.co_argcount]
    named = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    accepted = attributes.keys() - positional if code.co_flags & _VARKEYWORDS else named
    keywords = {name: attributes[name] for name in accepted if name in attributes}
    for name in named:
        if name not in keywords and name not in (function.__kwdefaults__ or ()):
            raise RuleError("invalid-node", f"{operator.type} needs the attribute {name!r}")
    defaults = function.__defaults__ or ()
    required = len(positional) - len(defaults)
    fallbacks = [*[None] * required, *defaults]
    for index, name in enumerate(positional):
        if name in attributes:
            fallbacks[index] = _as_tensor(attributes[name])
    most = None if code.co_flags & _VARARGS else len(positional)

    def call(context: Any, inputs: Sequence[Value | None]) -> Any:
        arguments = [*inputs[:most], *fallbacks[len(inputs) :]]
        for index, fallback in enumerate(fallbacks):
            if arguments[index] is None:
                arguments[index] = fallback
                if fallback is None and len(inputs) <= index < required:
                    raise RuleError("invalid-node", f"{operator.type} needs {positional[index]!r}")
        return rule(context, *arguments, **keywords)

    return call


def _as_tensor(attribute: Any) -> Any:
    if type(attribute) is tuple:
        return vector(_DTYPES[type(attribute[0])] if attribute else "int64", attribute)
    return (
        attribute if isinstance(attribute, Tensor) else scalar(_DTYPES[type(attribute)], attribute)
    )
