"""What would make a target take a call that it refuses."""

from __future__ import annotations

from collections.abc import Callable

from inferlint.ir.dtypes import bit_width, is_float, is_integer
from inferlint.signatures import parameter_at, signature_at, signature_of
from inferlint.targets import Limit, Target
from inferlint.targets.conditions import condition_of, scope_of
from inferlint.targets.match import Call, Type
from inferlint.targets.operands import Operands

FREEZE = "fix the sizes of the inputs, as with `inferlint fix --dim NAME=SIZE --fold`"
FOLD = "store what follows from constants, with `inferlint fix --fold`"
_FLOATS = ("float32", "float64", "float16")
_INTEGERS = ("int32", "int64")


def stand_ins(dtype: str) -> list[str]:
    """The usual dtypes to cast to, those that lose nothing first."""
    if "(" in dtype or not (is_float(dtype) or is_integer(dtype) or dtype == "bool"):
        return []
    kin = sorted(_FLOATS if is_float(dtype) else _INTEGERS, key=lambda it: _narrows(dtype, it))
    return [it for it in dict.fromkeys([*kin, "float32"]) if it != dtype]


def cast_to(dtype: str, other: str, what: str) -> str:
    loses = _narrows(dtype, other) or is_float(other) != is_float(dtype)
    return f"Cast {what} from {dtype} to {other}" + (", if that holds its values" if loses else "")


def _narrows(dtype: str, other: str) -> bool:
    spare = bit_width(other) - bit_width(dtype)
    return spare < 0 or (spare == 0 and other != dtype)


def for_call(target: Target, call: Call, takes: Callable[[Call], bool]) -> str | None:
    """A Cast, or else another opset, that `takes` says would do."""
    operator = call.operator
    for dtype in dict.fromkeys(filter(None, (it.name for it in call.inputs))):
        for other in stand_ins(dtype):
            cast = call.cast({dtype: other})
            if _is_valid(cast) and takes(cast):
                return cast_to(dtype, other, f"the input of {operator.type}")
    opset = operator.version or 1
    newest = target.max_opsets.get(operator.domain, opset)
    for version in (*range(min(opset - 1, newest), 0, -1), *range(opset + 1, newest + 1)):
        moved = call._replace(operator=operator.at_version(version))
        if _is_valid(moved) and _keeps_attributes(call, version) and takes(moved):
            return f"export the model at opset {version}, where {target.name} takes this node"
    return None


def for_limit(limit: Limit, call: Operands) -> str | None:
    """Its own help, or else whether folding would meet it."""
    if limit.help:
        return limit.help
    inputs = tuple(
        it._replace(origin="stored") if it and it.origin == "folded" else it for it in call.inputs
    )
    is_met = condition_of(limit, scope_of(call._replace(inputs=inputs))) is True
    return FOLD if is_met else None


def _is_valid(call: Call) -> bool:
    """Whether the standard has the operator, with these types."""
    signature = signature_of(call.operator)
    if signature is None or signature.deprecated:
        return False
    sides: tuple[tuple[Type, ...], ...] = call.inputs, call.outputs
    for parameters, types in zip((signature.inputs, signature.outputs), sides, strict=True):
        for index, (name, _, _) in enumerate(types):
            parameter = parameter_at(parameters, index)
            if name and not (parameter and name in signature.types.get(parameter.type, [name])):
                return False
    return True


def _keeps_attributes(call: Call, opset: int) -> bool:
    """Whether that version has each attribute which the call sets to other than its default."""
    own = signature_of(call.operator)
    other = signature_at(call.operator.domain, call.operator.type, opset)
    if own is None or other is None:
        return False
    return all(
        name in other.attributes or (name in own.attributes and own.attributes[name].default == it)
        for name, it in call.operator.attributes.items()
    )
