"""What would make a target take a call or a value that it refuses. Each change is tried first."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from inferlint.dims import Kind, symbols_of
from inferlint.ir.dtypes import bit_width, is_float, is_integer
from inferlint.ir.values import Tensor
from inferlint.signatures import parameter_at, signature_at, signature_of
from inferlint.targets import Target, Tensors
from inferlint.targets.conditions import condition_of, scope_of
from inferlint.targets.match import DYNAMIC, Call, Type, match, unfit
from inferlint.targets.operands import Operand, Operands

FREEZE = "fix the sizes of the inputs, with `inferlint fix --dim NAME=SIZE --fold`"
FOLD = "store what follows from constants, with `inferlint fix --fold`"
INLINE = "inline its functions, with `inferlint fix --fold`"
_FLOATS = ("float32", "float64", "float16")
_INTEGERS = ("int32", "int64")


def for_value(target: Target, tensors: Tensors, value: Type, what: str) -> str | None:
    if unfit(target, tensors, value) == DYNAMIC:
        return FREEZE
    dtype = value.name or ""
    for other in _stand_ins(dtype):
        if not unfit(target, tensors, value._replace(name=other)):
            return f"make {what} {other}" + _caveat(dtype, other)
    return None


def for_call(target: Target, call: Operands) -> str | None:
    return next((hint for other, hint in _changes(target, call) if _takes(target, other)), None)


def _changes(target: Target, call: Operands) -> Iterator[tuple[Operands, str]]:
    """Those that keep the results come first."""
    operator = call.operator
    yield _each(call, _stored), FOLD
    yield _each(call, _frozen), FREEZE
    dtypes = (it.value.type_name for it in call.inputs if it and isinstance(it.value, Tensor))
    for dtype in dict.fromkeys(dtypes):
        for other in _stand_ins(dtype):
            if _is_valid(cast := _each(call, _cast(dtype, other))):
                hint = f"Cast the input of {operator.type} from {dtype} to {other}"
                yield cast, hint + _caveat(dtype, other)
    opset = operator.version or 1
    newest = target.max_opsets.get(operator.domain, opset)
    for version in (*range(min(opset - 1, newest), 6, -1), *range(opset + 1, newest + 1)):
        moved = call._replace(operator=operator.at_version(version))
        if _is_valid(moved) and _keeps_attributes(call, version):
            yield moved, f"export the model at opset {version}, where {target.name} takes this node"


def _takes(target: Target, call: Operands) -> bool:
    operator, types = call.operator, Call.of_operands(call)
    if match(target, types).support != "supported":
        return False
    if any(unfit(target, target.tensors, it) for it in types.outputs):
        return False
    scope = scope_of(call)
    return all(
        condition_of(limit, scope) is True
        for limit in target.limits.get((operator.domain, operator.type), ())
        if limit.opsets.has(operator.version or 1)
    )


def _each(call: Operands, change: Callable[[Operand], Operand]) -> Operands:
    sides = call.inputs, call.outputs, call.captured
    inputs, outputs, captured = (tuple(it and change(it) for it in side) for side in sides)
    return call._replace(inputs=inputs, outputs=outputs, captured=captured)


def _stored(operand: Operand) -> Operand:
    return operand._replace(origin="stored") if operand.origin == "folded" else operand


def _frozen(operand: Operand) -> Operand:
    """As it would be if the inputs had fixed sizes, whichever those are."""
    value = operand.value
    if not isinstance(value, Tensor) or not value.ranked:
        return operand
    if value.elements and all(map(_follows_from_sizes, value.elements)):
        operand = operand._replace(origin="stored")
    if all(map(_follows_from_sizes, value.shape)):
        operand = operand._replace(is_static=True)
    return _stored(operand)


def _follows_from_sizes(term: object) -> bool:
    return term is not None and all(symbol.kind == Kind.INPUT for symbol in symbols_of(term))


def _cast(dtype: str, other: str) -> Callable[[Operand], Operand]:
    def cast(operand: Operand) -> Operand:
        value = operand.value
        if isinstance(value, Tensor) and value.dtype == dtype:
            return operand._replace(value=value.with_dtype(other))
        return operand

    return cast


def _stand_ins(dtype: str) -> list[str]:
    """The usual dtypes to cast to, those that lose nothing first."""
    if "(" in dtype or not (is_float(dtype) or is_integer(dtype) or dtype == "bool"):
        return []
    kin = sorted(_FLOATS if is_float(dtype) else _INTEGERS, key=lambda it: _narrows(dtype, it))
    return [it for it in dict.fromkeys([*kin, "float32"]) if it != dtype]


def _narrows(dtype: str, other: str) -> bool:
    return bit_width(other) <= bit_width(dtype) and other != dtype


def _caveat(dtype: str, other: str) -> str:
    loses = _narrows(dtype, other) or is_float(other) != is_float(dtype)
    return ", if that holds its values" if loses else ""


def _is_valid(call: Operands) -> bool:
    """Whether the standard has the operator, with these types."""
    signature = signature_of(call.operator)
    if signature is None or signature.deprecated:
        return False
    if len(call.inputs) < signature.input_count[0]:
        return False
    for parameters, side in ((signature.inputs, call.inputs), (signature.outputs, call.outputs)):
        for index, operand in enumerate(side):
            name = Type.of(operand.value).name if operand else None
            parameter = parameter_at(parameters, index)
            if name and not (parameter and name in signature.types.get(parameter.type, [name])):
                return False
    return True


def _keeps_attributes(call: Operands, opset: int) -> bool:
    """Whether that version has each attribute which the call sets to other than its default."""
    own = signature_of(call.operator)
    other = signature_at(call.operator.domain, call.operator.type, opset)
    if own is None or other is None:
        return False
    return all(
        name in other.attributes or (name in own.attributes and own.attributes[name].default == it)
        for name, it in call.operator.attributes.items()
    )
