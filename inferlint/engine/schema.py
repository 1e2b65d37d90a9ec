"""Checks a node against its operator's signature."""

from __future__ import annotations

from collections.abc import Sequence

from inferlint.engine.state import RuleError
from inferlint.ir.graph import Operator
from inferlint.ir.values import UNKNOWN, Unranked, Value
from inferlint.signatures import (
    UNBOUNDED,
    Signature,
    history,
    newest_opset,
    parameter_at,
    role,
    signature_at,
)
from inferlint.text.spelling import counted, one_of


def require_import(operator: Operator) -> None:
    if operator.version is None:
        domain = operator.domain or "ai.onnx"
        message = f"the domain {domain!r} is used here, but not imported"
        raise RuleError("opset-mismatch", message, cause=operator.domain)


def is_beyond_the_tables(operator: Operator) -> bool:
    """What does not fit the last known signature may be right in an opset yet to come."""
    newest = newest_opset(operator.domain)
    return newest is not None and (operator.version or 0) > newest


def find_signature(operator: Operator) -> Signature | None:
    """The operator's signature, if it has one, after checking its opset, attributes and outputs."""
    domain, name, opset = operator.domain, operator.type, operator.version or 0
    signature = signature_at(domain, name, opset)
    later = [s for s in history(domain, name) if s.since > opset and not s.deprecated]
    if signature is None:
        if later:
            message = f"{name} needs opset {later[0].since} or later, but the model imports {opset}"
            hint = "convert the model to a newer opset"
            raise RuleError("opset-mismatch", message, cause=operator.key, help=hint)
        return None
    if operator.is_literal and later:  # onnxruntime makes it a weight, whatever the opset.
        signature = later[-1]
    if signature.deprecated and not later:  # A version that was only superseded still runs.
        message = f"{name} was withdrawn in opset {signature.since}, and the model imports {opset}"
        raise RuleError("opset-mismatch", message, cause=operator.key)
    _check_count(name, "output", operator.outputs, *signature.output_count)
    for index in operator.omitted:
        output = parameter_at(signature.outputs, index)
        if output and output.option == "single":
            message = f"{name} needs a name for its output {output.name}"
            raise RuleError("invalid-node", message, cause=(operator.key, index))
    for key, attribute in signature.attributes.items():
        if attribute.required and key not in operator.attributes:
            raise _attribute_error(operator, key, f"needs the attribute {key!r}")
    for key, kind in operator.kinds.items():
        expected = signature.attributes.get(key)
        if expected is None and not signature.takes_any_attribute and not key.startswith("__"):
            raise _attribute_error(operator, key, f"has no attribute {key!r} in opset {opset}")
        if expected and expected.kind != kind:
            need = f"needs the attribute {key!r} to be {expected.kind}, not {kind}"
            raise _attribute_error(operator, key, need)
    return signature


def _attribute_error(operator: Operator, key: str, predicate: str) -> RuleError:
    cause = operator.key, key, operator.kinds.get(key)
    return RuleError("invalid-node", f"{operator.type} {predicate}", cause=cause)


def _check_count(name: str, what: str, count: int, least: int, most: int) -> None:
    if least <= count <= most:
        return
    if most == UNBOUNDED:
        number = f"at least {counted(least, what)}"
    else:
        number = counted(most, what) if least == most else f"{least} to {counted(most, what)}"
    message = f"{name} takes {number}, but has {count}"
    raise RuleError("invalid-node", message, cause=(name, what, count))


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
            if parameter.option != "optional":
                raise RuleError("invalid-node", f"{name} needs its input {role(signature, index)}")
            continue
        actual, allowed = value.type_name, signature.types[parameter.type]
        if not _may_be(actual, allowed):
            need = f"{role(signature, index)} to be {one_of(allowed)}"
            raise RuleError("dtype-mismatch", f"{name} needs {need}, but it is {actual}")
        if "unknown" in actual:
            continue
        first = binders.setdefault(parameter.type, index)
        if parameter.option != "mixed" and bound.setdefault(parameter.type, actual) != actual:
            roles = f"{role(signature, first)} and {role(signature, index)}"
            types = f"{bound[parameter.type]} and {actual}"
            message = f"{name} needs {roles} to have one type, but they are {types}"
            raise RuleError(
                "dtype-mismatch", message, help="insert a Cast, or correct the one before"
            )
    return bound


def _may_be(actual: str, allowed: Sequence[str]) -> bool:
    """`sequence(unknown)` may be any sequence, but no tensor."""
    if actual in allowed:
        return True
    known, unknown, _ = actual.partition("unknown")
    return bool(unknown) and any(name.startswith(known) for name in allowed)


def check_outputs(operator: Operator, signature: Signature, outputs: Sequence[Value]) -> None:
    """Attributes and subgraphs can ask for a type that the operator cannot give."""
    for index, value in enumerate(outputs):
        parameter, actual = parameter_at(signature.outputs, index), value.type_name
        if parameter is None or index in operator.omitted:
            continue
        if not _may_be(actual, allowed := signature.types[parameter.type]):
            need = f"its output {parameter.name} to be {one_of(allowed)}, but it is {actual}"
            raise RuleError("dtype-mismatch", f"{operator.type} needs {need}")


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
